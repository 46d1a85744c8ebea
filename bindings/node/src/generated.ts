// Generated from `execworld schema` by scripts/generate. Do not edit.
import { type CallOptions, Handle, Namespace, bind } from './handle.js'
import type { Signature } from './codec.js'
import type { Forward, Frames, Lsp, Process, Shell, Terminal, Watch } from './handles.js'
import type { WorldStream } from './stream.js'

/** Why a call failed. */
export type LibraryCode = 'invalid' | 'no_memory' | 'unsupported' | 'cancelled' | 'timed_out' | 'closed' | 'busy' | 'limit' | 'not_found' | 'exists' | 'not_directory' | 'not_regular' | 'not_empty' | 'not_text' | 'too_large' | 'no_space' | 'permission_denied' | 'policy_denied' | 'sandbox_unavailable' | 'stale_version' | 'no_match' | 'ambiguous' | 'exec_not_found' | 'exec_failed' | 'protocol' | 'disconnected' | 'outcome_unknown' | 'io' | 'refused'

export interface Path {
  /** An absolute path that a process in this world can open. */
  path: string
  /** Its file: URI. */
  uri: string
}

export interface Stat {
  /** What is there. */
  type: 'absent' | 'file' | 'directory' | 'symlink' | 'fifo' | 'socket' | 'device' | 'unknown'
  /** The canonical path. */
  path: string
  /** Its file: URI. */
  uri: string
  /** An opaque token for guards such as `if_version`. */
  version: string | null
  /** The size. */
  bytes: number
  /** The time of the last change, in nanoseconds since 1970. */
  mtimeNs: bigint
  /** The permission bits. */
  mode: number
  /** The number of hard links. */
  links: number
}

export interface Content {
  /** The data reaches the end of the file. */
  eof: boolean
  /** The content. Text is UTF-8, with its line endings untouched. */
  data: Buffer | null
  /** An opaque token for guards such as `if_version`. */
  version: string
  /** For text: what the file is stored in. */
  encoding: string | null
  /** The file starts with a BOM, which the data leaves out. */
  bom: boolean
  /** The file's canonical path. Null from an older provider. */
  path: string | null
  /** The data as text. What is not UTF-8 shows as U+FFFD. */
  readonly text: string
}

export interface Line {
  /** The line was too long, and its rest is left out. */
  cut: boolean
  /** Where it starts in the page's data, in bytes. */
  offset: number
  /** Its length in bytes, with its line ending. */
  length: number
}

export interface Page {
  /** No line follows. */
  eof: boolean
  /** The lines, as UTF-8. */
  data: Buffer
  /** Where each line lies in the data. */
  lines: Line[]
  /** The number of the first line. */
  first: number
  /** An opaque token for guards such as `if_version`. */
  version: string
  /** What the file is stored in. */
  encoding: string
  /** The file's canonical path. Null from an older provider. */
  path: string | null
  /** The data as text. What is not UTF-8 shows as U+FFFD. */
  readonly text: string
}

export interface Entry {
  /** What it is. Symlinks are not followed. */
  type: 'absent' | 'file' | 'directory' | 'symlink' | 'fifo' | 'socket' | 'device' | 'unknown'
  /** Its name in the directory. */
  name: string
  /** An opaque token for guards such as `if_version`. */
  version: string | null
  /** Its size. */
  bytes: number
  /** The time of its last change, in nanoseconds since 1970. */
  mtimeNs: bigint
  /** Its permission bits. */
  mode: number
}

export interface Listing {
  /** The entries, in byte order. */
  entries: Entry[]
  /** Pass it back to get more. Null after the last entry. */
  cursor: string | null
}

export interface WatchChange {
  /** How it differs from the time of the last result. */
  kind: 'changed' | 'created' | 'removed'
  /** Its canonical path. */
  path: string
  /** It is a directory, or was when it was removed. */
  directory: boolean
}

export interface WatchEvents {
  /** Events were lost: look at everything again. */
  rescan: boolean
  /** What was created, changed or removed since the last result. */
  paths: string[]
  /** In a tree: what happened to each of the paths. */
  changes: WatchChange[] | null
  /** In a tree: the directories that cannot be read, whose changes go unseen. */
  unwatched: string[] | null
}

export interface Policy {
  /** What may be changed. The default is full for a world, and the world's mode for a call. */
  mode?: 'default' | 'full' | 'workspace_write' | 'read_only' | undefined
  /** No network, `io_uring` or connections to Unix sockets. */
  noNetwork?: boolean | undefined
  /** Let confined programs open further PTYs, the user's too. */
  allowPtys?: boolean | undefined
  /** The writable directory. By default the world's workspace, or its cwd. */
  workspace?: string | null | undefined
  /** Further writable directories or files. */
  roots?: readonly string[] | null | undefined
  /** Paths that cannot be read or changed, or patterns for names in the workspace, such as *.pem. */
  hide?: readonly string[] | null | undefined
  /** Paths that cannot be changed, even inside a writable root. */
  protect?: readonly string[] | null | undefined
  /** Also hide ~/.ssh, ~/.aws and the other usual stores. */
  hideCredentials?: boolean | undefined
  /** Protect the hooks and config of the workspace's repository, or its whole git directory. */
  protectGit?: 'none' | 'hooks' | 'all' | undefined
  /** Make that git directory a writable root, as a worktree needs. */
  writableGit?: boolean | undefined
  /** No network but a private loopback. */
  loopback?: boolean | undefined
  /** That loopback, and these through a proxy: host, *.domain or an address, each with an optional :port. */
  allowHosts?: readonly string[] | null | undefined
  /** Kill a command's tree when it has more processes. */
  maxProcesses?: number | undefined
  /** Kill a command's tree when it has more memory in all. */
  maxMemoryBytes?: number | undefined
}

export interface Range {
  /** The line of its start, counted from 1. */
  line: number
  /** Where it starts in the new text, in bytes of UTF-8. */
  offset: number
  /** Its length there. */
  length: number
  /** The length of what it replaced. */
  oldLength: number
}

export interface Change {
  /** The file did not exist. */
  created: boolean
  /** The file's new version. Null only at the end of a stream that is no file. */
  version: string | null
  /** How many matches an edit replaced. */
  replacements: number
  /** What an edit wrote. The 1,000th covers all the rest. */
  ranges: Range[]
  /** Other hard links keep the old content. */
  linkSplit: boolean
  /** The old owner or group could not be kept. */
  ownerLost: boolean
  /** The file's canonical path. Null from an older provider. */
  path: string | null
  /** A unified diff, if it was asked for and is at most 16 MiB. */
  diff: string | null
  /** The old file's exact bytes, if they were asked for and are at most 16 MiB. */
  oldData: string | null
}

export interface Replacement {
  /** Replace every match, in place of exactly one. */
  all?: boolean | undefined
  /** The literal text to find. LF also matches CRLF. */
  oldText: string
  /** What replaces it, in the line endings of the old text. */
  newText: string
}

export interface Copied {
  /** The copy's canonical path. */
  path: string
  /** How many files, directories and links were copied. */
  entries: number
  /** The size of the files together. */
  bytes: number
}

export interface FoundEntry {
  /** What it is. */
  type: 'absent' | 'file' | 'directory' | 'symlink' | 'fifo' | 'socket' | 'device' | 'unknown'
  /** Its path. */
  path: string
  /** Its size. */
  bytes: number
  /** When it was last changed, in nanoseconds since 1970. */
  mtimeNs: bigint
}

export interface Problem {
  /** The kind of failure. */
  code: 'ok' | 'invalid' | 'no_memory' | 'unsupported' | 'cancelled' | 'timed_out' | 'closed' | 'busy' | 'limit' | 'not_found' | 'exists' | 'not_directory' | 'not_regular' | 'not_empty' | 'not_text' | 'too_large' | 'no_space' | 'permission_denied' | 'policy_denied' | 'sandbox_unavailable' | 'stale_version' | 'no_match' | 'ambiguous' | 'exec_not_found' | 'exec_failed' | 'protocol' | 'disconnected' | 'outcome_unknown' | 'io' | 'refused'
  /** What could not be read. */
  path: string
  /** The cause. */
  message: string
}

export interface Found {
  /** There are more entries. */
  truncated: boolean
  /** What was found. */
  entries: FoundEntry[]
  /** Pass it back to get more. Null unless truncated. */
  cursor: string | null
  /** The first 100 things that could not be read. */
  problems: Problem[]
  /** How many problems are not in that list. */
  moreProblems: number
}

export interface MatchRange {
  /** The byte offset in the text. */
  start: number
  /** The offset just past it. */
  end: number
}

export interface ContextLine {
  /** The line goes on past the text. */
  cutAfter: boolean
  /** Its number, from 1. */
  line: number
  /** The line, without its ending. */
  text: string
}

export interface Match {
  /** The file. */
  path: string
  /** The line's number, from 1. */
  line: number
  /** Where in the line the first range starts, in bytes from 1. */
  column: number
  /** The line, or the lines that a match spans. */
  text: string
  /** The line was too long, and its start is left out. */
  cutBefore: boolean
  /** The line was too long, and its end is left out. */
  cutAfter: boolean
  /** Where in the text it matches. */
  ranges: MatchRange[]
  /** The lines before, if not given already. */
  before: ContextLine[] | null
  /** The lines after, up to the next match. */
  after: ContextLine[] | null
  /** With counts, how many matches the file has. */
  count: number
}

export interface Matches {
  /** There are more matches. */
  truncated: boolean
  /** What matched. */
  matches: Match[]
  /** Pass it back to get more. Null unless truncated. */
  cursor: string | null
  /** The first 100 things that could not be read. */
  problems: Problem[]
  /** How many problems are not in that list. */
  moreProblems: number
}

export interface Hunk {
  /** The old lines are the last of the file. */
  atEnd?: boolean | undefined
  /** Its lines as in a unified diff, each after a space, - or +. */
  data?: string | Uint8Array | null | undefined
  /** Where the old lines are expected, counted from 1. The nearest wins. */
  line?: number | undefined
  /** Lines that come before the old lines, in this order. */
  anchors?: readonly string[] | null | undefined
}

export interface RangeEdit {
  /** The first line, counted from 0. */
  startLine?: number | undefined
  /** The first column, counted from 0. */
  startColumn?: number | undefined
  /** The line of the end. */
  endLine?: number | undefined
  /** The column of the end, which is not included. */
  endColumn?: number | undefined
  /** What replaces the range, in the file's line endings. */
  newText?: string | null | undefined
}

export interface FileChange {
  /** What to do. A write creates or replaces, and a check has only `if_version`. */
  action?: 'edit' | 'create' | 'replace' | 'write' | 'remove' | 'rename' | 'copy' | 'chmod' | 'mkdir' | 'symlink' | 'check' | undefined
  /** What to do it to. */
  path: string
  /** The target of a rename or a copy, or what a symlink holds. */
  to?: string | null | undefined
  /** Fail with `stale_version` unless the file had this version before the set. "absent" is the version of no file. */
  ifVersion?: string | null | undefined
  /** The content as text, to be stored in the file's encoding. */
  text?: string | null | undefined
  /** The content as exact bytes, in place of text. */
  data?: string | Uint8Array | null | undefined
  /** The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM. */
  encoding?: string | null | undefined
  /** An edit by literal text. */
  replacements?: readonly Replacement[] | null | undefined
  /** An edit by lines, in the file's order. For a removal, they must leave it empty. */
  hunks?: readonly Hunk[] | null | undefined
  /** An edit by positions in the old text. */
  ranges?: readonly RangeEdit[] | null | undefined
  /** What the columns of ranges count. */
  unit?: 'utf-16' | 'utf-8' | 'utf-32' | undefined
  /** Hunks match and write exact bytes, whatever the file holds. */
  binary?: boolean | undefined
  /** Exact permission bits. By default the old ones, or what the umask leaves. */
  mode?: number | undefined
  /** 1 lets whoever may read the file run it, and -1 lets nobody. */
  executable?: number | undefined
  /** Remove a directory with all that is in it. */
  recursive?: boolean | undefined
  /** After a removal or a rename, remove up to this many parents if they are empty. */
  prune?: number | undefined
  /** A rename or a copy replaces a file or a link. */
  overwrite?: boolean | undefined
  /** Skip a create, rename or copy whose target exists, or the removal of nothing. */
  optional?: boolean | undefined
}

export interface ChangedFile {
  /** What became of it. A renamed file may be modified too. */
  change: 'modified' | 'created' | 'removed' | 'renamed'
  /** Its canonical path, relative to cwd if it is beneath that. */
  path: string
  /** The old path of a renamed file. */
  from: string | null
  /** Its version before, or "absent". */
  oldVersion: string
  /** Its version after, or "absent". */
  version: string
  /** The lines that the diff adds. */
  addedLines: number
  /** The lines that the diff removes. */
  removedLines: number
  /** What had to be ignored for its loosest hunk to match. */
  match: 'exact' | 'trailing_space' | 'surrounding_space' | 'typography'
  /** The diff does not show its content, which is not text, too large or unreadable. */
  binary: boolean
  /** Other hard links keep the old content. */
  linkSplit: boolean
  /** The old owner or group could not be kept. */
  ownerLost: boolean
}

export interface Applied {
  /** The files and links that changed, by path. */
  files: ChangedFile[]
  /** A unified diff as git writes one, unless it was left out. */
  diff: string | null
  /** The changes that take these back, for fs.apply. A dry run gives none. */
  undo: FileChange[] | null
  /** Why there is no undo, or would be none. */
  noUndoReason: string | null
  /** The version of the whole set, for `if_version`. */
  version: string
}

export interface Rlimit {
  /** An RLIMIT_ name in lower case, such as cpu or nofile. */
  resource: string
  /** The soft and hard limit, or -1 for unlimited. */
  value?: number | undefined
}

export interface Spawned {
  /** The root's process id in the world. */
  pid: number
}

export interface Denial {
  /** What was refused. Appeared means that a hidden or protected path was missing at the start, and is there now. */
  kind: 'read' | 'write' | 'network' | 'appeared'
  /** The path, or the host and port. */
  target: string
  /** It was read from an error message of the program's. */
  inferred: boolean
}

export interface Status {
  /** The root's exit code, or -1 if a signal ended it. */
  exitCode: number
  /** The signal that ended the root, or 0. */
  signal: number
  /** The timeout passed while the root ran. */
  timedOut: boolean
  /** Nothing is left running, and the usage is set. */
  quiescent: boolean
  /** The user and system time of all its processes, in microseconds. */
  cpuUs: number
  /** The peak memory of its largest process. */
  peakRssBytes: number
  /** How many processes outlived the root's own exit, and had to be ended. */
  leftovers: number
  /** The policy's limit that it was killed for passing. */
  cap: 'none' | 'processes' | 'memory'
  /** What the policy kept it from. */
  denials: Denial[]
}

export interface Member {
  /** Its process id. */
  pid?: number | undefined
  /** Its program's name. */
  name?: string | undefined
}

export interface Members {
  /** The live processes. */
  members: Member[]
}

export interface Output {
  /** The stream has ended at `next_offset`. */
  eof: boolean
  /** The output that is kept. */
  data: Buffer
  /** How many bytes in this span are no longer kept. */
  dropped: number
  /** Where in the data they would have been, in bytes. */
  gap: number
  /** Where to go on. */
  nextOffset: number
  /** How many bytes the stream has produced so far. */
  total: number
  /** A file with the whole stream, if one was asked for and kept. */
  spillPath: string | null
  /** The data as text. What is not UTF-8 shows as U+FFFD. */
  readonly text: string
}

export interface Chunk {
  /** The stream has ended, and there is no data. */
  eof: boolean
  /** The next bytes. A chunk can end inside a character. */
  data: Buffer
  /** The data as text. What is not UTF-8 shows as U+FFFD. */
  readonly text: string
}

export interface Written {
  /** How many bytes went in, also after a failure. */
  bytes: number
}

export interface TerminalState {
  /** The foreground process group. */
  group: number
  /** The name of that group's leader. */
  program: string | null
  /** The terminal echoes what is typed. */
  echo: boolean
  /** It passes input on a line at a time. */
  canonical: boolean
  /** Whether a program waits for input. */
  inputWait: 'unknown' | 'no' | 'yes'
  /** What the kernel showed, if one does. */
  evidence: 'none' | 'read' | 'poll' | 'echo_off'
  /** The height. */
  rows: number
  /** The width. */
  columns: number
  /** How much output there had been. Read that far to have the prompt. */
  outputBytes: number
  /** Some of that was still unread, so there may be more. */
  outputBehind: boolean
  /** The name of the program that waits, if one was seen. */
  waiter: string | null
}

export interface Signalled {
  /** The process group that got the signal. */
  group: number
}

export interface Denials {
  /** What was denied. */
  denials: Denial[]
  /** From sandbox.`denied_hosts`: the after that goes on from here. */
  next: number
}

export interface Listening {
  /** The port's number. */
  port: number
  /** The address that it is bound to. */
  address: string
  /** The first process that holds it. */
  pid: number
}

export interface Ports {
  /** The ports, lowest first. */
  ports: Listening[]
}

export interface SpawnOptions {
  /** Whether leftovers end with the root process, or live until terminate or close. */
  lifetime?: 'root' | 'handle' | undefined
  /** The program, looked up in the child's PATH, and its arguments. */
  argv?: readonly string[] | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** Variables to set, each as NAME=value. */
  env?: Readonly<Record<string, string | undefined>> | readonly string[] | undefined
  /** Names to take out of the base environment. */
  unset?: readonly string[] | null | undefined
  /** The environment to start from. Scrubbed is the world's without credentials. */
  envBase?: 'scrubbed' | 'whole' | 'empty' | undefined
  /** Give the child a duplex stream on descriptor 7. */
  control?: boolean | undefined
  /** Where stdin comes from. By default input, or else nothing. */
  stdinMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Where stdout goes. By default it is collected, or on a terminal is a stream. */
  stdoutMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Where stderr goes. By default it is collected. Merge sends it into stdout. */
  stderrMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Also keep each collected stream whole in a private file. */
  spill?: boolean | undefined
  /** All of stdin. */
  input?: string | Uint8Array | null | undefined
  /** How much to collect from the start, or -1 for none. By default 65,536. */
  headBytes?: number | undefined
  /** How much to collect from the end, or -1 for none. By default 1,048,576. */
  tailBytes?: number | undefined
  /** A longer stream withdraws its spill file. By default 268,435,456. */
  spillBytes?: number | undefined
  /** Terminate it all after this time. By default never. */
  timeoutMs?: number | undefined
  /** The time from TERM to KILL, or -1 for none. By default 2,000. */
  graceMs?: number | undefined
  /** Resource limits for each process. */
  rlimits?: readonly Rlimit[] | null | undefined
  /** When the handle closes, leave each spill file whose path was given. */
  keepSpill?: boolean | undefined
  /** The height of a terminal. By default 24. */
  rows?: number | undefined
  /** The width of a terminal. By default 80. */
  columns?: number | undefined
  /** A terminal's TERM. By default xterm-256color. */
  term?: string | null | undefined
  /** As spill, but only for a stream that outgrows its head and tail. */
  spillOverflow?: boolean | undefined
  /** In place of `head_bytes`, for stderr. */
  stderrHeadBytes?: number | undefined
  /** In place of `tail_bytes`, for stderr. */
  stderrTailBytes?: number | undefined
  /** In place of `spill_bytes`, for stderr. */
  stderrSpillBytes?: number | undefined
}

export interface RunResult extends Status {
  /** The first thing that ended the command. */
  cause: 'exited' | 'timed_out' | 'cancelled'
  /** How it ended. */
  status: Status
  /** Its stdout. */
  out: Output
  /** Its stderr. */
  err: Output
  /** Its stdout as text. `out.data` has the exact bytes. */
  stdout: string
  /** Its stderr as text. */
  stderr: string
  /** How many bytes were dropped from the middle of both. */
  dropped: number
}

export interface ShellReply {
  /** The command still runs, is done or waits for input, or the shell itself has exited. */
  state: 'running' | 'done' | 'waiting' | 'exited'
  /** The command's when done, the shell's when exited, else -1. */
  exitCode: number
  /** When waiting: the terminal echoes what is sent. */
  echo: boolean
  /** When waiting: what the kernel showed. */
  evidence: 'none' | 'read' | 'poll' | 'echo_off'
  /** When waiting: which program. */
  program: string | null
  /** The directory, as of the last command that ended. */
  cwd: string
  /** The text since the last reply, as UTF-8 without escapes. */
  output: string
  /** How many bytes of that text are no longer kept. */
  dropped: number
  /** Where in the output they would have been, in bytes. */
  gap: number
  /** A file with the whole text, if some was dropped and the shell spills. */
  spillPath: string | null
  /** Bash has exited since the last reply, and this is a new one. */
  restarted: boolean
  /** The text that was waited for has appeared. */
  matched: boolean
  /** A full-screen program is drawing: see the screen. */
  fullScreen: boolean
}

export interface Screen {
  /** A full-screen program has switched to the alternate screen. */
  alternate: boolean
  /** One for each row, without trailing blanks. */
  lines: string[]
  /** The cursor's row, from 0. */
  cursorRow: number
  /** The cursor's column, from 0. */
  cursorColumn: number
}

export interface Scrollback {
  /** How many lines the page has. */
  lines: number
  /** The page. */
  text: string
  /** Its first line: later than was asked for, if that is no longer kept. */
  firstLine: number
  /** How many lines there have been. */
  totalLines: number
}

export interface LspServer {
  /** What the server's columns count. */
  unit: 'utf-16' | 'utf-8' | 'utf-32'
  /** Its InitializeResult. */
  result: unknown
  /** The URI of its workspace folder. */
  rootUri: string
  /** Its process id in the world. */
  pid: number
}

export interface LspReply {
  /** The server's answer. */
  result: unknown
  /** After a failure: the server's error object. */
  error: unknown
}

export interface LspEvent {
  /** A message, a line on its stdout that was none, or a document that cannot be read any more. */
  kind: 'notification' | 'request' | 'stray' | 'withdrawn'
  /** The method of a notification or request. */
  method: string | null
  /** Its parameters. */
  params: unknown
  /** A request's id, for lsp.respond. */
  id: string | null
  /** The stray line, or which document and why. */
  text: string | null
  /** How many events just before this one gave way in a full queue. */
  dropped: number
}

export interface LspDocument {
  /** The version that the server knows. */
  version: number
  /** The canonical path. */
  path: string
  /** The URI to use in requests. */
  uri: string
  /** The text of that version. */
  text: string
}

export interface LspDiagnosis {
  /** Why they count as current: the server was asked, named this version, or has merely been quiet since. */
  basis: 'pulled' | 'versioned' | 'quiet'
  /** An array of the protocol's Diagnostic objects. */
  diagnostics: unknown
  /** The text that they are about. */
  document: LspDocument
}

export interface LspEnding {
  /** It answered shutdown, and then left by itself. */
  orderly: boolean
  /** Its exit code, or -1 if a signal ended it. */
  exitCode: number
  /** The signal that ended it, or 0. */
  signal: number
}

export interface Frame {
  /** The channel ended between two frames. */
  eof: boolean
  /** The payload. */
  data: Buffer
  /** The data as text. What is not UTF-8 shows as U+FFFD. */
  readonly text: string
}

export interface Forwarding {
  /** The port on the host's 127.0.0.1. */
  port: number
}

export interface ForwardFailure {
  /** Why, such as refused. */
  code: 'ok' | 'invalid' | 'no_memory' | 'unsupported' | 'cancelled' | 'timed_out' | 'closed' | 'busy' | 'limit' | 'not_found' | 'exists' | 'not_directory' | 'not_regular' | 'not_empty' | 'not_text' | 'too_large' | 'no_space' | 'permission_denied' | 'policy_denied' | 'sandbox_unavailable' | 'stale_version' | 'no_match' | 'ambiguous' | 'exec_not_found' | 'exec_failed' | 'protocol' | 'disconnected' | 'outcome_unknown' | 'io' | 'refused'
  /** The same in words. */
  message: string
  /** How many clients were failed since the last result. This is the latest. */
  count: number
}

export interface Link {
  /** Lost is for good. */
  state: 'up' | 'reconnecting' | 'lost'
  /** How often the state has changed. */
  changes: number
  /** How long the far side has agreed to wait. */
  resumeMs: number
  /** Why the link is not up. */
  reason: string
}

export interface Held {
  /** Where it is held. */
  point: 'either' | 'before' | 'after'
  /** The op's number on this world. */
  id: number
  /** Its method. */
  name: string
}

export interface HeldList {
  /** The ops, in the order issued. */
  held: Held[]
}

export interface Info {
  /** A name for display. It grants nothing. */
  label: string | null
  /** The operating system: linux. */
  os: string
  /** The architecture, as uname -m gives it. */
  arch: string
  /** Where relative paths start. */
  cwd: string
  /** What ~ stands for. */
  home: string
  /** The temp directory under the world's own policy. */
  temp: string
  /** The private TMPDIR of everything confined. */
  sandboxTemp: string
  /** The user's preferred shell. */
  shell: string
  /** What the world can do, such as terminal or sandbox. */
  capabilities: string[]
  /** The variables that a scrubbed environment leaves out. */
  droppedEnv: string[]
  /** The ceiling, with its defaults filled in. */
  policy: Policy
  /** That of a call without one, if it is not the ceiling. */
  defaultPolicy: Policy | null
  /** The largest arguments or result of one call, or 0 for any. */
  maxMessageBytes: number
}

export interface MethodList {
  /** Their names. An older server lacks the later ones. */
  methods: string[]
}

export interface FsResolveOptions extends CallOptions {
  /** If the last component is a symlink, mean the link itself. */
  noFollow?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
}

export interface FsStatOptions extends CallOptions {
  /** If the last component is a symlink, mean the link itself. */
  noFollow?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
}

export interface FsReadOptions extends CallOptions {
  /** Give the exact bytes, in place of text. */
  binary?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM. */
  encoding?: string | null | undefined
  /** A larger result is `too_large`. By default 64 MiB, or no limit for a stream. */
  maxBytes?: number | undefined
  /** With binary: start here. */
  offset?: number | undefined
  /** With binary: stop after this many bytes. */
  length?: number | undefined
}

export interface FsOpenReadOptions extends CallOptions {
  /** Give the exact bytes, in place of text. */
  binary?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM. */
  encoding?: string | null | undefined
  /** A larger result is `too_large`. By default 64 MiB, or no limit for a stream. */
  maxBytes?: number | undefined
  /** With binary: start here. */
  offset?: number | undefined
  /** With binary: stop after this many bytes. */
  length?: number | undefined
}

export interface FsReadLinesOptions extends CallOptions {
  /** A longer line is cut. By default 65,536. */
  maxLineBytes?: number | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM. */
  encoding?: string | null | undefined
  /** The first line, counted from 1. By default 1. */
  first?: number | undefined
  /** How many lines. By default 2,000. */
  count?: number | undefined
  /** The page ends early to stay within this. By default 4,194,304. */
  maxBytes?: number | undefined
}

export interface FsListOptions extends CallOptions {
  /** The most entries in one result. By default 10,000. */
  maxEntries?: number | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** Go on from an earlier listing. */
  cursor?: string | null | undefined
}

export interface FsWatchOptions extends CallOptions {
  /** Distinct paths held before they give way to a rescan. By default 1,024, or in a tree 65,536. */
  maxQueued?: number | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** Watch the whole tree, but for .git and what is ignored. */
  recursive?: boolean | undefined
  /** In a tree, heed no ignore rules. */
  noIgnore?: boolean | undefined
}

export interface FsWriteOptions extends CallOptions {
  /** Fail with exists if anything is already there. */
  ifAbsent?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** An iconv name for the text. By default the old file's BOM decides, else UTF-8. */
  encoding?: string | null | undefined
  /** Fail with `stale_version` unless the file still has this version. */
  ifVersion?: string | null | undefined
  /** Put a BOM before the text. */
  bom?: boolean | undefined
  /** Keep the inode. That is not atomic, but the space is reserved first. */
  inPlace?: boolean | undefined
  /** Do not wait for the disk: still atomic, but perhaps lost with the power. */
  noSync?: boolean | undefined
  /** The permission bits of a new file, before the umask. By default 0o666. */
  mode?: number | undefined
  /** Give a unified diff with the result. */
  withDiff?: boolean | undefined
  /** Give the old content with the result. */
  withOld?: boolean | undefined
}

export interface FsOpenWriteOptions extends CallOptions {
  /** Fail with exists if anything is already there. */
  ifAbsent?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** The content as text, to be stored in the file's encoding. */
  text?: string | null | undefined
  /** The content as exact bytes, in place of text. */
  data?: string | Uint8Array | null | undefined
  /** An iconv name for the text. By default the old file's BOM decides, else UTF-8. */
  encoding?: string | null | undefined
  /** Fail with `stale_version` unless the file still has this version. */
  ifVersion?: string | null | undefined
  /** Put a BOM before the text. */
  bom?: boolean | undefined
  /** Keep the inode. That is not atomic, but the space is reserved first. */
  inPlace?: boolean | undefined
  /** Do not wait for the disk: still atomic, but perhaps lost with the power. */
  noSync?: boolean | undefined
  /** The permission bits of a new file, before the umask. By default 0o666. */
  mode?: number | undefined
  /** Give a unified diff with the result. */
  withDiff?: boolean | undefined
  /** Give the old content with the result. */
  withOld?: boolean | undefined
}

export interface FsEditOptions extends CallOptions {
  /** The literal text to find. LF also matches CRLF. */
  oldText?: string | null | undefined
  /** What replaces it, in the line endings of the old text. */
  newText?: string | null | undefined
  /** Keep the inode. That is not atomic, but the space is reserved first. */
  inPlace?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** Several replacements in place of one, each matched in the old content. */
  replacements?: readonly Replacement[] | null | undefined
  /** The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM. */
  encoding?: string | null | undefined
  /** Fail with `stale_version` unless the file still has this version. */
  ifVersion?: string | null | undefined
  /** A larger file is `too_large`. By default 268,435,456. */
  maxBytes?: number | undefined
  /** Replace every match, in place of exactly one. */
  all?: boolean | undefined
  /** Do not wait for the disk: still atomic, but perhaps lost with the power. */
  noSync?: boolean | undefined
  /** Give a unified diff with the result. */
  withDiff?: boolean | undefined
  /** Give the old content with the result. */
  withOld?: boolean | undefined
}

export interface FsMkdirOptions extends CallOptions {
  /** Fail with exists if the directory is already there. */
  ifAbsent?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** The permission bits, before the umask. By default 0o777. */
  mode?: number | undefined
}

export interface FsRemoveOptions extends CallOptions {
  /** Remove a directory with all that is in it. */
  recursive?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** Fail with `stale_version` unless it still has this version. */
  ifVersion?: string | null | undefined
}

export interface FsRenameOptions extends CallOptions {
  /** Fail with exists if anything is at the target. */
  noReplace?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** For a rename: fail with `stale_version` unless the source still has this version. */
  ifVersion?: string | null | undefined
  /** For a rename: between mounts, copy and then remove. */
  acrossMounts?: boolean | undefined
}

export interface FsCopyOptions extends CallOptions {
  /** Fail with exists if anything is at the target. */
  noReplace?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** For a rename: fail with `stale_version` unless the source still has this version. */
  ifVersion?: string | null | undefined
  /** For a rename: between mounts, copy and then remove. */
  acrossMounts?: boolean | undefined
}

export interface FsChmodOptions extends CallOptions {
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
}

export interface FsSymlinkOptions extends CallOptions {
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
}

export interface FsCopyTreeOptions extends CallOptions {
  /** Fail with exists if anything is at the target. */
  noReplace?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** Do not wait for the disk: still atomic, but perhaps lost with the power. */
  noSync?: boolean | undefined
}

export interface FsFindOptions extends CallOptions {
  /** Where to start, which results begin with. By default the cwd. */
  path?: string | null | undefined
  /** The most entries in a page. By default 1,000. */
  maxEntries?: number | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** Only files that match, as in a .gitignore with braces. ! leaves out. */
  globs?: readonly string[] | null | undefined
  /** Go on from an earlier result of the same call. */
  cursor?: string | null | undefined
  /** Also names that start with a dot, except .git. */
  hidden?: boolean | undefined
  /** Also what git's rules and .ignore files leave out. */
  noIgnore?: boolean | undefined
  /** A symlink stands for its target. */
  follow?: boolean | undefined
  /** 1 for the start's own entries. By default no limit. */
  maxDepth?: number | undefined
  /** In path order, or newest first. */
  sort?: 'path' | 'mtime' | undefined
  /** The most threads. By default one for each processor. */
  threads?: number | undefined
  /** A page ends once it takes this much memory. By default 4,194,304. */
  maxBytes?: number | undefined
  /** What to list. */
  type?: 'file' | 'directory' | 'symlink' | 'any' | undefined
  /** Leave sizes and times at 0, which is quicker. */
  pathsOnly?: boolean | undefined
}

export interface FsSearchOptions extends CallOptions {
  /** The most matches in a page. By default 1,000. */
  maxMatches?: number | undefined
  /** Files and directories, in turn. By default the cwd. */
  paths?: readonly string[] | null | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** Only files that match, as in a .gitignore with braces. ! leaves out. */
  globs?: readonly string[] | null | undefined
  /** Go on from an earlier result of the same call. */
  cursor?: string | null | undefined
  /** Also names that start with a dot, except .git. */
  hidden?: boolean | undefined
  /** Also what git's rules and .ignore files leave out. */
  noIgnore?: boolean | undefined
  /** A symlink stands for its target. */
  follow?: boolean | undefined
  /** 1 for the start's own entries. By default no limit. */
  maxDepth?: number | undefined
  /** In path order, or newest first. */
  sort?: 'path' | 'mtime' | undefined
  /** The most threads. By default one for each processor. */
  threads?: number | undefined
  /** A page ends once it takes this much memory. By default 4,194,304. */
  maxBytes?: number | undefined
  /** The pattern is plain text. */
  literal?: boolean | undefined
  /** Upper and lower case are alike, in any script. */
  ignoreCase?: boolean | undefined
  /** No letter, digit or _ may be next to a match. */
  word?: boolean | undefined
  /** A match may span lines. */
  multiline?: boolean | undefined
  /** Lines of context before each match, at most 1,000. */
  before?: number | undefined
  /** Lines of context after each match, at most 1,000. */
  after?: number | undefined
  /** Give only the first match of each file. */
  filesOnly?: boolean | undefined
  /** Give only the first match of each file, with its count. */
  counts?: boolean | undefined
  /** A longer line is cut around its match. By default 1,024. */
  maxLineBytes?: number | undefined
}

export interface FsApplyOptions extends CallOptions {
  /** Check everything and give the result, but change nothing. */
  dryRun?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** The version from a dry run: do exactly what it showed, or fail as `stale_version`. */
  ifVersion?: string | null | undefined
  /** The most that the files to edit or copy may hold together. By default 268,435,456. */
  maxBytes?: number | undefined
  /** The most old content that the undo may hold. By default 16,777,216. */
  maxUndoBytes?: number | undefined
  /** A longer diff is left out. By default 16,777,216. */
  maxDiffBytes?: number | undefined
  /** Whether to give an undo. If one is required and would be too large, nothing changes. */
  undoMode?: 'if_small' | 'required' | 'none' | undefined
  /** Leave out the diff, and the counts of lines. */
  noDiff?: boolean | undefined
  /** Do not wait for the disk: a power cut may then damage the files. */
  noSync?: boolean | undefined
}

export interface ProcessSpawnOptions extends CallOptions {
  /** Whether leftovers end with the root process, or live until terminate or close. */
  lifetime?: 'root' | 'handle' | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** Variables to set, each as NAME=value. */
  env?: Readonly<Record<string, string | undefined>> | readonly string[] | undefined
  /** Names to take out of the base environment. */
  unset?: readonly string[] | null | undefined
  /** The environment to start from. Scrubbed is the world's without credentials. */
  envBase?: 'scrubbed' | 'whole' | 'empty' | undefined
  /** Give the child a duplex stream on descriptor 7. */
  control?: boolean | undefined
  /** Where stdin comes from. By default input, or else nothing. */
  stdinMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Where stdout goes. By default it is collected, or on a terminal is a stream. */
  stdoutMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Where stderr goes. By default it is collected. Merge sends it into stdout. */
  stderrMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Also keep each collected stream whole in a private file. */
  spill?: boolean | undefined
  /** All of stdin. */
  input?: string | Uint8Array | null | undefined
  /** How much to collect from the start, or -1 for none. By default 65,536. */
  headBytes?: number | undefined
  /** How much to collect from the end, or -1 for none. By default 1,048,576. */
  tailBytes?: number | undefined
  /** A longer stream withdraws its spill file. By default 268,435,456. */
  spillBytes?: number | undefined
  /** Terminate it all after this time. By default never. */
  timeoutMs?: number | undefined
  /** The time from TERM to KILL, or -1 for none. By default 2,000. */
  graceMs?: number | undefined
  /** Resource limits for each process. */
  rlimits?: readonly Rlimit[] | null | undefined
  /** When the handle closes, leave each spill file whose path was given. */
  keepSpill?: boolean | undefined
  /** The height of a terminal. By default 24. */
  rows?: number | undefined
  /** The width of a terminal. By default 80. */
  columns?: number | undefined
  /** A terminal's TERM. By default xterm-256color. */
  term?: string | null | undefined
  /** As spill, but only for a stream that outgrows its head and tail. */
  spillOverflow?: boolean | undefined
  /** In place of `head_bytes`, for stderr. */
  stderrHeadBytes?: number | undefined
  /** In place of `tail_bytes`, for stderr. */
  stderrTailBytes?: number | undefined
  /** In place of `spill_bytes`, for stderr. */
  stderrSpillBytes?: number | undefined
}

export interface ProcessWhichOptions extends CallOptions {
  /** The environment to start from. Scrubbed is the world's without credentials. */
  envBase?: 'scrubbed' | 'whole' | 'empty' | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** Variables to set, each as NAME=value. */
  env?: Readonly<Record<string, string | undefined>> | readonly string[] | undefined
  /** Names to take out of the base environment. */
  unset?: readonly string[] | null | undefined
}

export interface ProcessWaitOptions extends CallOptions {
  /** What to wait for: the root's exit, also the end of its output, or also that nothing is left. */
  event?: 'exit' | 'output_end' | 'quiescent' | undefined
}

export interface ProcessSignalOptions extends CallOptions {
  /** The root process alone, or all that descend from it too. */
  target?: 'root' | 'range' | undefined
}

export interface ProcessOutputOptions extends CallOptions {
  /** Either stdout, the default, or stderr. */
  channel?: 'stdin' | 'stdout' | 'stderr' | 'control' | undefined
  /** Where to start in the whole stream: 0, or an earlier `next_offset`. */
  offset?: number | undefined
  /** The most to give. By default all that is kept. */
  maxBytes?: number | undefined
  /** Answer at once, when there is more, or at the end. */
  wait?: 'now' | 'more' | 'end' | undefined
  /** Never cut a UTF-8 character. */
  text?: boolean | undefined
}

export interface StreamReadOptions extends CallOptions {
  /** The most to give at once. By default 65,536. */
  maxBytes?: number | undefined
}

export interface TerminalOpenOptions extends CallOptions {
  /** Whether leftovers end with the root process, or live until terminate or close. */
  lifetime?: 'root' | 'handle' | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** Variables to set, each as NAME=value. */
  env?: Readonly<Record<string, string | undefined>> | readonly string[] | undefined
  /** Names to take out of the base environment. */
  unset?: readonly string[] | null | undefined
  /** The environment to start from. Scrubbed is the world's without credentials. */
  envBase?: 'scrubbed' | 'whole' | 'empty' | undefined
  /** Give the child a duplex stream on descriptor 7. */
  control?: boolean | undefined
  /** Where stdin comes from. By default input, or else nothing. */
  stdinMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Where stdout goes. By default it is collected, or on a terminal is a stream. */
  stdoutMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Where stderr goes. By default it is collected. Merge sends it into stdout. */
  stderrMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Also keep each collected stream whole in a private file. */
  spill?: boolean | undefined
  /** All of stdin. */
  input?: string | Uint8Array | null | undefined
  /** How much to collect from the start, or -1 for none. By default 65,536. */
  headBytes?: number | undefined
  /** How much to collect from the end, or -1 for none. By default 1,048,576. */
  tailBytes?: number | undefined
  /** A longer stream withdraws its spill file. By default 268,435,456. */
  spillBytes?: number | undefined
  /** Terminate it all after this time. By default never. */
  timeoutMs?: number | undefined
  /** The time from TERM to KILL, or -1 for none. By default 2,000. */
  graceMs?: number | undefined
  /** Resource limits for each process. */
  rlimits?: readonly Rlimit[] | null | undefined
  /** When the handle closes, leave each spill file whose path was given. */
  keepSpill?: boolean | undefined
  /** The height of a terminal. By default 24. */
  rows?: number | undefined
  /** The width of a terminal. By default 80. */
  columns?: number | undefined
  /** A terminal's TERM. By default xterm-256color. */
  term?: string | null | undefined
  /** As spill, but only for a stream that outgrows its head and tail. */
  spillOverflow?: boolean | undefined
  /** In place of `head_bytes`, for stderr. */
  stderrHeadBytes?: number | undefined
  /** In place of `tail_bytes`, for stderr. */
  stderrTailBytes?: number | undefined
  /** In place of `spill_bytes`, for stderr. */
  stderrSpillBytes?: number | undefined
}

export interface TerminalWaitInputOptions extends CallOptions {
  /** Do not count a program that only polls the terminal. */
  noPoll?: boolean | undefined
}

export interface TerminalKillOptions extends CallOptions {
  /** Members to leave alone, with all that belongs to them. */
  spare?: readonly Member[] | null | undefined
}

export interface SandboxDeniedHostsOptions extends CallOptions {
  /** Wait until there is one to tell of. */
  wait?: boolean | undefined
  /** Where to start: 0, or an earlier next. */
  after?: number | undefined
}

export interface SandboxAllowHostOptions extends CallOptions {
  /** The policy of the commands that it is for. By default the world's. */
  policy?: Policy | null | undefined
}

export interface SandboxInferDenialsOptions extends CallOptions {
  /** What a program printed. */
  output?: string | Uint8Array | null | undefined
  /** Where it ran. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy that it ran under. By default the world's. */
  policy?: Policy | null | undefined
}

export interface PortConnectOptions extends CallOptions {
  /** A TCP port on the world's 127.0.0.1, or failing that on its ::1. */
  port?: number | undefined
  /** A Unix socket, in place of a port. */
  path?: string | null | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
}

export interface PortCheckOptions extends CallOptions {
  /** A TCP port on the world's 127.0.0.1, or failing that on its ::1. */
  port?: number | undefined
  /** A Unix socket, in place of a port. */
  path?: string | null | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
}

export interface ProcessPortsOptions extends CallOptions {
  /** Wait until there is one to list. */
  wait?: boolean | undefined
  /** List only this one. By default any. */
  port?: number | undefined
}

export interface RunOptions extends CallOptions {
  /** Run it on a terminal. All output is then in out. */
  pty?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** End it after this time, which is a result and not an error. By default never. */
  timeoutMs?: number | undefined
  /** Keep pagers, editors, colour and credential prompts away. */
  unattended?: boolean | undefined
  /** Give the text that a person would be left looking at. */
  rendered?: boolean | undefined
  /** Whether leftovers end with the root process, or live until terminate or close. */
  lifetime?: 'root' | 'handle' | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** Variables to set, each as NAME=value. */
  env?: Readonly<Record<string, string | undefined>> | readonly string[] | undefined
  /** Names to take out of the base environment. */
  unset?: readonly string[] | null | undefined
  /** The environment to start from. Scrubbed is the world's without credentials. */
  envBase?: 'scrubbed' | 'whole' | 'empty' | undefined
  /** Give the child a duplex stream on descriptor 7. */
  control?: boolean | undefined
  /** Where stdin comes from. By default input, or else nothing. */
  stdinMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Where stdout goes. By default it is collected, or on a terminal is a stream. */
  stdoutMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Where stderr goes. By default it is collected. Merge sends it into stdout. */
  stderrMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Also keep each collected stream whole in a private file. */
  spill?: boolean | undefined
  /** All of stdin. */
  input?: string | Uint8Array | null | undefined
  /** How much to collect from the start, or -1 for none. By default 65,536. */
  headBytes?: number | undefined
  /** How much to collect from the end, or -1 for none. By default 1,048,576. */
  tailBytes?: number | undefined
  /** A longer stream withdraws its spill file. By default 268,435,456. */
  spillBytes?: number | undefined
  /** The time from TERM to KILL, or -1 for none. By default 2,000. */
  graceMs?: number | undefined
  /** Resource limits for each process. */
  rlimits?: readonly Rlimit[] | null | undefined
  /** When the handle closes, leave each spill file whose path was given. */
  keepSpill?: boolean | undefined
  /** The height of a terminal. By default 24. */
  rows?: number | undefined
  /** The width of a terminal. By default 80. */
  columns?: number | undefined
  /** A terminal's TERM. By default xterm-256color. */
  term?: string | null | undefined
  /** As spill, but only for a stream that outgrows its head and tail. */
  spillOverflow?: boolean | undefined
  /** In place of `head_bytes`, for stderr. */
  stderrHeadBytes?: number | undefined
  /** In place of `tail_bytes`, for stderr. */
  stderrTailBytes?: number | undefined
  /** In place of `spill_bytes`, for stderr. */
  stderrSpillBytes?: number | undefined
  /** Fail unless the command exits with 0. */
  check?: boolean | undefined
}

export interface PatchOptions extends CallOptions {
  /** Check everything and give the result, but change nothing. */
  dryRun?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** The files' encoding, by its iconv name, where the patch is UTF-8 and they are not. */
  encoding?: string | null | undefined
  /** The version from a dry run: do exactly what it showed, or fail as `stale_version`. */
  ifVersion?: string | null | undefined
  /** The most that the files to edit or copy may hold together. By default 268,435,456. */
  maxBytes?: number | undefined
  /** The most old content that the undo may hold. By default 16,777,216. */
  maxUndoBytes?: number | undefined
  /** A longer diff is left out. By default 16,777,216. */
  maxDiffBytes?: number | undefined
  /** Whether to give an undo. If one is required and would be too large, nothing changes. */
  undoMode?: 'if_small' | 'required' | 'none' | undefined
  /** Leave out the diff, and the counts of lines. */
  noDiff?: boolean | undefined
  /** Do not wait for the disk: a power cut may then damage the files. */
  noSync?: boolean | undefined
  /** Take the patch back. */
  reverse?: boolean | undefined
  /** Leading components to drop from each name in a unified diff, or -1 for none. By default one is dropped where it is a prefix, as a/ and b/ are. */
  strip?: number | undefined
  /** Match and write exact bytes, whatever the files hold. */
  binary?: boolean | undefined
}

export interface ShellOpenOptions extends CallOptions {
  /** The environment to start from. Scrubbed is the world's without credentials. */
  envBase?: 'scrubbed' | 'whole' | 'empty' | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** Variables to set, each as NAME=value. */
  env?: Readonly<Record<string, string | undefined>> | readonly string[] | undefined
  /** Names to take out of the base environment. */
  unset?: readonly string[] | null | undefined
  /** The bash to run. By default the one in PATH. */
  program?: string | null | undefined
  /** Files to source first, such as ~/.bashrc. */
  startupFiles?: readonly string[] | null | undefined
  /** The time for bash to start and source them. By default 10,000. */
  timeoutMs?: number | undefined
  /** How much to keep from the start of a long reply, or -1 for none. By default 65,536. */
  headBytes?: number | undefined
  /** How much of the latest text to keep. By default 1,048,576. */
  scrollbackBytes?: number | undefined
  /** The height, from 2 to 1,000. By default 24. */
  rows?: number | undefined
  /** The width, from 2 to 1,000. By default 80. */
  columns?: number | undefined
  /** Keep pagers, editors, colour and credential prompts away, and use UTF-8. */
  unattended?: boolean | undefined
  /** Give the text that a person would be left looking at. */
  rendered?: boolean | undefined
  /** When bash exits, go on in a new one with the same directory and exported variables. */
  restart?: boolean | undefined
  /** When a reply drops text, keep all of it in a file. */
  spill?: boolean | undefined
  /** A longer text gets no file. By default 268,435,456. */
  spillBytes?: number | undefined
}

export interface ShellRunOptions extends CallOptions {
  /** Do not count a program that only polls the terminal as waiting. */
  noPoll?: boolean | undefined
  /** Then the state is running, and nothing is killed. By default never. */
  timeoutMs?: number | undefined
  /** Reply once this text appears, and not for a program that polls. */
  until?: string | null | undefined
}

export interface ShellSendOptions extends CallOptions {
  /** Text to type as it is. */
  text?: string | null | undefined
  /** Do not count a program that only polls the terminal as waiting. */
  noPoll?: boolean | undefined
  /** Then the state is running, and nothing is killed. By default never. */
  timeoutMs?: number | undefined
  /** Keys to press after the text, such as Enter, Up, F1 or C-d. */
  keys?: readonly string[] | null | undefined
  /** Mark the text as a paste, if the program has asked for that. */
  paste?: boolean | undefined
  /** Reply once this text appears, and not for a program that polls. */
  until?: string | null | undefined
}

export interface ShellWaitOptions extends CallOptions {
  /** Do not count a program that only polls the terminal as waiting. */
  noPoll?: boolean | undefined
  /** Then the state is running, and nothing is killed. By default never. */
  timeoutMs?: number | undefined
  /** Reply once this text appears, and not for a program that polls. */
  until?: string | null | undefined
  /** The same for any new text. */
  untilOutput?: boolean | undefined
  /** First end a pending turn, as its timeout would. */
  preempt?: boolean | undefined
}

export interface ShellInterruptOptions extends CallOptions {
  /** Do not count a program that only polls the terminal as waiting. */
  noPoll?: boolean | undefined
  /** Then the state is running, and nothing is killed. By default never. */
  timeoutMs?: number | undefined
  /** Reply once this text appears, and not for a program that polls. */
  until?: string | null | undefined
  /** The same for any new text. */
  untilOutput?: boolean | undefined
  /** First end a pending turn, as its timeout would. */
  preempt?: boolean | undefined
}

export interface ShellScrollbackOptions extends CallOptions {
  /** The most lines in the page. By default 200. */
  maxLines?: number | undefined
  /** Counted from 1 at the shell's start. By default the page ends the text. */
  firstLine?: number | undefined
}

export interface ShellKillOptions extends CallOptions {
  /** Do not count a program that only polls the terminal as waiting. */
  noPoll?: boolean | undefined
  /** Then the state is running, and nothing is killed. By default never. */
  timeoutMs?: number | undefined
  /** Reply once this text appears, and not for a program that polls. */
  until?: string | null | undefined
  /** The same for any new text. */
  untilOutput?: boolean | undefined
  /** First end a pending turn, as its timeout would. */
  preempt?: boolean | undefined
}

export interface ShellSpawnOptions extends CallOptions {
  /** Whether leftovers end with the root process, or live until terminate or close. */
  lifetime?: 'root' | 'handle' | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** Variables to set, each as NAME=value. */
  env?: Readonly<Record<string, string | undefined>> | readonly string[] | undefined
  /** Names to take out of the base environment. */
  unset?: readonly string[] | null | undefined
  /** The environment to start from. Scrubbed is the world's without credentials. */
  envBase?: 'scrubbed' | 'whole' | 'empty' | undefined
  /** Give the child a duplex stream on descriptor 7. */
  control?: boolean | undefined
  /** Where stdin comes from. By default input, or else nothing. */
  stdinMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Where stdout goes. By default it is collected, or on a terminal is a stream. */
  stdoutMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Where stderr goes. By default it is collected. Merge sends it into stdout. */
  stderrMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Also keep each collected stream whole in a private file. */
  spill?: boolean | undefined
  /** All of stdin. */
  input?: string | Uint8Array | null | undefined
  /** How much to collect from the start, or -1 for none. By default 65,536. */
  headBytes?: number | undefined
  /** How much to collect from the end, or -1 for none. By default 1,048,576. */
  tailBytes?: number | undefined
  /** A longer stream withdraws its spill file. By default 268,435,456. */
  spillBytes?: number | undefined
  /** Terminate it all after this time. By default never. */
  timeoutMs?: number | undefined
  /** The time from TERM to KILL, or -1 for none. By default 2,000. */
  graceMs?: number | undefined
  /** Resource limits for each process. */
  rlimits?: readonly Rlimit[] | null | undefined
  /** When the handle closes, leave each spill file whose path was given. */
  keepSpill?: boolean | undefined
  /** The height of a terminal. By default 24. */
  rows?: number | undefined
  /** The width of a terminal. By default 80. */
  columns?: number | undefined
  /** A terminal's TERM. By default xterm-256color. */
  term?: string | null | undefined
  /** As spill, but only for a stream that outgrows its head and tail. */
  spillOverflow?: boolean | undefined
  /** In place of `head_bytes`, for stderr. */
  stderrHeadBytes?: number | undefined
  /** In place of `tail_bytes`, for stderr. */
  stderrTailBytes?: number | undefined
  /** In place of `spill_bytes`, for stderr. */
  stderrSpillBytes?: number | undefined
}

export interface ShellPortsOptions extends CallOptions {
  /** Wait until there is one to list. */
  wait?: boolean | undefined
  /** List only this one. By default any. */
  port?: number | undefined
}

export interface LspOpenOptions extends CallOptions {
  /** The most calls on the handle at once. By default 1,024. */
  maxPending?: number | undefined
  /** Its workspace folder and cwd. By default the world's cwd. */
  root?: string | null | undefined
  /** ClientCapabilities in place of the default ones. */
  capabilities?: unknown
  /** Its initializationOptions. */
  options?: unknown
  /** The methods of the server's requests that the host answers. */
  handled?: readonly string[] | null | undefined
  /** The time for its answer to initialize. By default 30,000. */
  startMs?: number | undefined
  /** The time for it to leave when asked. By default 2,000. */
  shutdownMs?: number | undefined
  /** The largest message or document. By default 67,108,864. */
  maxMessageBytes?: number | undefined
  /** The room for events that nobody has taken. By default 16,777,216. */
  maxQueuedBytes?: number | undefined
  /** The most documents open at once. By default 1,024. */
  maxDocuments?: number | undefined
  /** The host applies edits: say so to the server, and pass on its workspace/applyEdit. */
  edits?: boolean | undefined
  /** Do not watch the root for changes to files that are not open. */
  noWatch?: boolean | undefined
  /** Whether leftovers end with the root process, or live until terminate or close. */
  lifetime?: 'root' | 'handle' | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** Variables to set, each as NAME=value. */
  env?: Readonly<Record<string, string | undefined>> | readonly string[] | undefined
  /** Names to take out of the base environment. */
  unset?: readonly string[] | null | undefined
  /** The environment to start from. Scrubbed is the world's without credentials. */
  envBase?: 'scrubbed' | 'whole' | 'empty' | undefined
  /** Give the child a duplex stream on descriptor 7. */
  control?: boolean | undefined
  /** Where stdin comes from. By default input, or else nothing. */
  stdinMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Where stdout goes. By default it is collected, or on a terminal is a stream. */
  stdoutMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Where stderr goes. By default it is collected. Merge sends it into stdout. */
  stderrMode?: 'default' | 'null' | 'stream' | 'collect' | 'inherit' | 'merge' | undefined
  /** Also keep each collected stream whole in a private file. */
  spill?: boolean | undefined
  /** All of stdin. */
  input?: string | Uint8Array | null | undefined
  /** How much to collect from the start, or -1 for none. By default 65,536. */
  headBytes?: number | undefined
  /** How much to collect from the end, or -1 for none. By default 1,048,576. */
  tailBytes?: number | undefined
  /** A longer stream withdraws its spill file. By default 268,435,456. */
  spillBytes?: number | undefined
  /** Terminate it all after this time. By default never. */
  timeoutMs?: number | undefined
  /** The time from TERM to KILL, or -1 for none. By default 2,000. */
  graceMs?: number | undefined
  /** Resource limits for each process. */
  rlimits?: readonly Rlimit[] | null | undefined
  /** When the handle closes, leave each spill file whose path was given. */
  keepSpill?: boolean | undefined
  /** The height of a terminal. By default 24. */
  rows?: number | undefined
  /** The width of a terminal. By default 80. */
  columns?: number | undefined
  /** A terminal's TERM. By default xterm-256color. */
  term?: string | null | undefined
  /** As spill, but only for a stream that outgrows its head and tail. */
  spillOverflow?: boolean | undefined
  /** In place of `head_bytes`, for stderr. */
  stderrHeadBytes?: number | undefined
  /** In place of `tail_bytes`, for stderr. */
  stderrTailBytes?: number | undefined
  /** In place of `spill_bytes`, for stderr. */
  stderrSpillBytes?: number | undefined
}

export interface LspRespondOptions extends CallOptions {
  /** The answer. */
  result?: unknown
  /** An error object, in place of a result. */
  error?: unknown
}

export interface LspOpenDocumentOptions extends CallOptions {
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** Its languageId. By default its extension decides. */
  language?: string | null | undefined
  /** The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM. */
  encoding?: string | null | undefined
  /** Unsaved text to use in place of the file's, until it is opened again without any. */
  text?: string | null | undefined
}

export interface LspCloseDocumentOptions extends CallOptions {
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** Its languageId. By default its extension decides. */
  language?: string | null | undefined
  /** The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM. */
  encoding?: string | null | undefined
  /** Unsaved text to use in place of the file's, until it is opened again without any. */
  text?: string | null | undefined
}

export interface LspDiagnosticsOptions extends CallOptions {
  /** Check afresh, after a change to a file that is ignored or outside the root. */
  recheck?: boolean | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** Its languageId, if it is not open yet. */
  language?: string | null | undefined
  /** The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM. */
  encoding?: string | null | undefined
  /** How long to wait for more from a server that gives no better sign. By default 2,000. */
  quietMs?: number | undefined
  /** Give up after this time. By default 60,000. */
  timeoutMs?: number | undefined
}

export interface LspApplyOptions extends CallOptions {
  /** Check everything and give the result, but change nothing. */
  dryRun?: boolean | undefined
  /** The file that an array of TextEdits is for. */
  path?: string | null | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The workspace/applyEdit request to answer with the outcome. */
  id?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** The version from a dry run: do exactly what it showed, or fail as `stale_version`. */
  ifVersion?: string | null | undefined
  /** The most that the files to edit or copy may hold together. By default 268,435,456. */
  maxBytes?: number | undefined
  /** The most old content that the undo may hold. By default 16,777,216. */
  maxUndoBytes?: number | undefined
  /** A longer diff is left out. By default 16,777,216. */
  maxDiffBytes?: number | undefined
  /** Whether to give an undo. If one is required and would be too large, nothing changes. */
  undoMode?: 'if_small' | 'required' | 'none' | undefined
  /** Leave out the diff, and the counts of lines. */
  noDiff?: boolean | undefined
  /** Do not wait for the disk: a power cut may then damage the files. */
  noSync?: boolean | undefined
  /** Apply it although its files have changed, or have a BOM. */
  unchecked?: boolean | undefined
}

export interface FramesOpenOptions extends CallOptions {
  /** The most writes that may be pending. By default 256. */
  maxQueued?: number | undefined
  /** The largest payload, either way. By default 1,048,576. */
  maxBytes?: number | undefined
}

export interface PortForwardOptions extends CallOptions {
  /** A TCP port on the world's 127.0.0.1, or failing that on its ::1. */
  port?: number | undefined
  /** A Unix socket, in place of a port. */
  path?: string | null | undefined
  /** Where relative paths start. By default the world's cwd. */
  cwd?: string | null | undefined
  /** The policy for this call, within the world's. */
  policy?: Policy | null | undefined
  /** The host's port to listen on. By default any that is free. */
  localPort?: number | undefined
}

export interface LocalOpenOptions extends CallOptions {
  /** How many idle keepers to hold for reuse, or -1 for none. By default 4. */
  keeperPool?: number | undefined
  /** The world's directory. By default the policy's workspace, else the host's cwd. */
  cwd?: string | null | undefined
  /** The ceiling for everything in the world. By default full. */
  policy?: Policy | null | undefined
  /** The world's whole environment, each as NAME=value. By default the host's. */
  env?: Readonly<Record<string, string | undefined>> | readonly string[] | undefined
  /** More names to treat as credentials. * is a wildcard. */
  envDrop?: readonly string[] | null | undefined
  /** Names never to treat as credentials. */
  envKeep?: readonly string[] | null | undefined
  /** A URL for children's HTTP_PROXY, HTTPS_PROXY and ALL_PROXY. */
  proxy?: string | null | undefined
  /** A keeper to run in place of the embedded one. */
  keeperPath?: string | null | undefined
  /** The room for all spill files together. By default 1,073,741,824. */
  spillBytes?: number | undefined
  /** The policy of reads, and of calls that name no mode. By default the ceiling. */
  defaultPolicy?: Policy | null | undefined
}

export interface RemoteOpenOptions extends CallOptions {
  /** The most pending calls of each class, up to 8,192. By default 4,096. */
  maxOps?: number | undefined
  /** A destination for the user's ssh. */
  host?: string | null | undefined
  /** In place of a host: a program whose stdin and stdout lead to execworld serve. */
  carrier?: readonly string[] | null | undefined
  /** A file for ssh -F. */
  sshConfig?: string | null | undefined
  /** More arguments for ssh. */
  sshOptions?: readonly string[] | null | undefined
  /** The path of execworld on the host. */
  remoteCommand?: string | null | undefined
  /** The world's directory on the far side. By default the server's. */
  cwd?: string | null | undefined
  /** The ceiling for everything in the world, within the server's own. */
  policy?: Policy | null | undefined
  /** More names to treat as credentials. * is a wildcard. */
  envDrop?: readonly string[] | null | undefined
  /** Names never to treat as credentials. */
  envKeep?: readonly string[] | null | undefined
  /** A URL for children's HTTP_PROXY, HTTPS_PROXY and ALL_PROXY. */
  proxy?: string | null | undefined
  /** The room for all spill files together. By default 1,073,741,824. */
  spillBytes?: number | undefined
  /** The time until the server must have answered. By default 30,000. */
  connectMs?: number | undefined
  /** The silence after which either end gives up. By default 30,000. */
  leaseMs?: number | undefined
  /** The largest arguments or result of one call. By default 134,217,728. */
  maxMessageBytes?: number | undefined
  /** How far each stream reads ahead. By default 4,194,304. */
  windowBytes?: number | undefined
  /** Upload a server if the far side has none. A carrier then leads to a POSIX sh. */
  upload?: boolean | undefined
  /** The directory of the servers to upload. By default this program's. */
  uploadFrom?: string | null | undefined
  /** The policy of reads, and of calls that name no mode. By default the ceiling. */
  defaultPolicy?: Policy | null | undefined
  /** How long the far side waits after the link drops, while it is reconnected. */
  resumeMs?: number | undefined
}

export interface RemoteLinkOptions extends CallOptions {
  /** Wait until it has changed, or the link is lost. */
  wait?: boolean | undefined
  /** Where to count from: 0, or an earlier changes. */
  after?: number | undefined
}

export interface DelayedOpenOptions extends CallOptions {
  /** The wait before each effect. */
  beforeMs?: number | undefined
  /** The wait before each result. */
  afterMs?: number | undefined
  /** Each wait is longer by a random time, up to this. */
  jitterMs?: number | undefined
  /** The same seed gives the nth op the same waits. */
  seed?: bigint | number | undefined
  /** A stream read gives at most this many bytes. */
  maxRead?: number | undefined
  /** Writes go in as pieces of this size. */
  maxWrite?: number | undefined
}

export interface DelayedHeldOptions extends CallOptions {
  /** Only those held at this point. */
  point?: 'either' | 'before' | 'after' | undefined
  /** A method, or a prefix such as fs.*. By default all. */
  name?: string | null | undefined
  /** Wait until so many match. */
  atLeast?: number | undefined
}

export interface DelayedHoldOptions extends CallOptions {
  /** Hold them before their effect, after it, at both points, or no more. */
  points?: 'none' | 'before' | 'after' | 'both' | undefined
  /** A method, or a prefix such as fs.*. By default all. */
  name?: string | null | undefined
  /** A cancel does not end a hold after the effect. */
  pastCancel?: boolean | undefined
}

export interface DelayedReleaseOptions extends CallOptions {
  /** The held op. By default all. */
  id?: number | undefined
}

export interface DelayedFailOptions extends CallOptions {
  /** The failure to report. */
  code?: 'ok' | 'invalid' | 'no_memory' | 'unsupported' | 'cancelled' | 'timed_out' | 'closed' | 'busy' | 'limit' | 'not_found' | 'exists' | 'not_directory' | 'not_regular' | 'not_empty' | 'not_text' | 'too_large' | 'no_space' | 'permission_denied' | 'policy_denied' | 'sandbox_unavailable' | 'stale_version' | 'no_match' | 'ambiguous' | 'exec_not_found' | 'exec_failed' | 'protocol' | 'disconnected' | 'outcome_unknown' | 'io' | 'refused' | undefined
}

export interface DelayedInjectOptions extends CallOptions {
  /** Fail it either before or after its effect. */
  points?: 'none' | 'before' | 'after' | 'both' | undefined
  /** A method, or a prefix such as fs.*. By default all. */
  name?: string | null | undefined
  /** The failure to report. */
  code?: 'ok' | 'invalid' | 'no_memory' | 'unsupported' | 'cancelled' | 'timed_out' | 'closed' | 'busy' | 'limit' | 'not_found' | 'exists' | 'not_directory' | 'not_regular' | 'not_empty' | 'not_text' | 'too_large' | 'no_space' | 'permission_denied' | 'policy_denied' | 'sandbox_unavailable' | 'stale_version' | 'no_match' | 'ambiguous' | 'exec_not_found' | 'exec_failed' | 'protocol' | 'disconnected' | 'outcome_unknown' | 'io' | 'refused' | undefined
  /** Which of the coming ops with that name. By default 1. */
  nth?: number | undefined
}

export class Delayed extends Namespace {
  /** Lists the ops that a delayed world holds. */
  held(options?: DelayedHeldOptions): Promise<HeldList> {
    return this.call('delayed.held', {}, options)
  }

  /** Holds the coming ops of that name until they are released. */
  hold(options?: DelayedHoldOptions): Promise<void> {
    return this.call('delayed.hold', {}, options)
  }

  /** Lets a held op go on. */
  release(options?: DelayedReleaseOptions): Promise<void> {
    return this.call('delayed.release', {}, options)
  }

  /** Fails a held op. */
  fail(id: number, options?: DelayedFailOptions): Promise<void> {
    return this.call('delayed.fail', { id }, options)
  }

  /** Has a coming op fail. */
  inject(options?: DelayedInjectOptions): Promise<void> {
    return this.call('delayed.inject', {}, options)
  }

  /** Loses the connection, for good. */
  disconnect(options?: CallOptions): Promise<void> {
    return this.call('delayed.disconnect', {}, options)
  }
}

export class Fs extends Namespace {
  /** Gives the canonical path, also of a file that is missing. */
  resolve(path: string, options?: FsResolveOptions): Promise<Path> {
    return this.call('fs.resolve', { path }, options)
  }

  /** Describes a path. Absence is a result, not an error. */
  stat(path: string, options?: FsStatOptions): Promise<Stat> {
    return this.call('fs.stat', { path }, options)
  }

  /** Reads a whole file, or a range of its bytes. */
  read(path: string, options?: FsReadOptions): Promise<Content> {
    return this.call('fs.read', { path }, options)
  }

  /** Opens a file as a stream. The result has no data. */
  openRead(path: string, options?: FsOpenReadOptions): Promise<WorldStream> {
    return this.call('fs.open_read', { path }, options)
  }

  /** Reads a page of text lines. */
  readLines(path: string, options?: FsReadLinesOptions): Promise<Page> {
    return this.call('fs.read_lines', { path }, options)
  }

  /** Lists one level of a directory. */
  list(path: string, options?: FsListOptions): Promise<Listing> {
    return this.call('fs.list', { path }, options)
  }

  /** Watches a file, a directory's children or a tree. */
  watch(path: string, options?: FsWatchOptions): Promise<Watch> {
    return this.call('fs.watch', { path }, options)
  }

  /** Creates or replaces a file atomically, and creates its parents. */
  write(path: string, content: string | Uint8Array, options?: FsWriteOptions): Promise<Change> {
    return this.call('fs.write', { path, content }, options)
  }

  /** Writes a file from a stream. Only the stream's end publishes it. */
  openWrite(path: string, options?: FsOpenWriteOptions): Promise<WorldStream> {
    return this.call('fs.open_write', { path }, options)
  }

  /** Replaces literal text, all or nothing. No byte outside a match changes. */
  edit(path: string, oldText: string | null, newText: string | null, options?: FsEditOptions): Promise<Change>
  /** Replaces literal text, all or nothing. No byte outside a match changes. */
  edit(path: string, options?: FsEditOptions): Promise<Change>
  edit(...args: unknown[]): Promise<Change> {
    return this.call('fs.edit', ...bind(["path", "oldText", "newText"], args))
  }

  /** Creates a directory and its parents. */
  mkdir(path: string, options?: FsMkdirOptions): Promise<void> {
    return this.call('fs.mkdir', { path }, options)
  }

  /** Removes a file, a link or a directory. It follows no link and enters no mount. */
  remove(path: string, options?: FsRemoveOptions): Promise<void> {
    return this.call('fs.remove', { path }, options)
  }

  /** Moves a file, a link or a directory. */
  rename(from: string, to: string, options?: FsRenameOptions): Promise<void> {
    return this.call('fs.rename', { from, to }, options)
  }

  /** Copies a file, and publishes the copy as a write does. */
  copy(from: string, to: string, options?: FsCopyOptions): Promise<Change> {
    return this.call('fs.copy', { from, to }, options)
  }

  /** Sets the mode of a file or a directory. */
  chmod(path: string, mode: number, options?: FsChmodOptions): Promise<void> {
    return this.call('fs.chmod', { path, mode }, options)
  }

  /** Creates a symlink and its parents. */
  symlink(path: string, target: string, options?: FsSymlinkOptions): Promise<void> {
    return this.call('fs.symlink', { path, target }, options)
  }

  /** Copies a directory with all that it holds, and keeps modes, times and links. */
  copyTree(from: string, to: string, options?: FsCopyTreeOptions): Promise<Copied> {
    return this.call('fs.copy_tree', { from, to }, options)
  }

  /** Lists the files of a tree, less those that are ignored. */
  find(path: string | null, options?: FsFindOptions): Promise<Found>
  /** Lists the files of a tree, less those that are ignored. */
  find(options?: FsFindOptions): Promise<Found>
  find(...args: unknown[]): Promise<Found> {
    return this.call('fs.find', ...bind(["path"], args))
  }

  /** Searches the text files of a tree, less those that are ignored. */
  search(pattern: string, options?: FsSearchOptions): Promise<Matches> {
    return this.call('fs.search', { pattern }, options)
  }

  /** Changes many files at once, all or nothing, and gives a diff and an undo. */
  apply(changes: readonly FileChange[], options?: FsApplyOptions): Promise<Applied> {
    return this.call('fs.apply', { changes }, options)
  }
}

export class Port extends Namespace {
  /** Connects to a TCP port or a Unix socket in the world, as a program there would. */
  connect(port: number, options?: PortConnectOptions): Promise<WorldStream>
  /** Connects to a TCP port or a Unix socket in the world, as a program there would. */
  connect(options?: PortConnectOptions): Promise<WorldStream>
  connect(...args: unknown[]): Promise<WorldStream> {
    return this.call('port.connect', ...bind(["port"], args))
  }

  /** Fails if the policy would refuse such a connection, but connects to nothing. */
  check(port: number, options?: PortCheckOptions): Promise<void>
  /** Fails if the policy would refuse such a connection, but connects to nothing. */
  check(options?: PortCheckOptions): Promise<void>
  check(...args: unknown[]): Promise<void> {
    return this.call('port.check', ...bind(["port"], args))
  }

  /** Listens on the host's loopback, and joins each client to a server in the world. */
  forward(port: number, options?: PortForwardOptions): Promise<Forward>
  /** Listens on the host's loopback, and joins each client to a server in the world. */
  forward(options?: PortForwardOptions): Promise<Forward>
  forward(...args: unknown[]): Promise<Forward> {
    return this.call('port.forward', ...bind(["port"], args))
  }
}

export class Remote extends Namespace {
  /** Tells the state of a world's link. A local world is always up. */
  link(options?: RemoteLinkOptions): Promise<Link> {
    return this.call('remote.link', {}, options)
  }
}

export class Sandbox extends Namespace {
  /** Lists the hosts that the proxy has refused, also while the commands still run. */
  deniedHosts(options?: SandboxDeniedHostsOptions): Promise<Denials> {
    return this.call('sandbox.denied_hosts', {}, options)
  }

  /** Allows one more host to running and later commands, within the ceiling. */
  allowHost(host: string, options?: SandboxAllowHostOptions): Promise<void> {
    return this.call('sandbox.allow_host', { host }, options)
  }

  /** Finds the denials that a program's error messages point to. */
  inferDenials(options?: SandboxInferDenialsOptions): Promise<Denials> {
    return this.call('sandbox.infer_denials', {}, options)
  }
}

export class ForwardMethods extends Handle {
  /** What opening it gave. */
  declare readonly info: Forwarding

  /** Waits until a client's connection in the world is refused, or breaks. */
  next(options?: CallOptions): Promise<ForwardFailure> {
    return this.call('forward.next', {}, options)
  }

  /** Frees the port, and waits for the replies that are still on their way. */
  drain(options?: CallOptions): Promise<void> {
    return this.call('forward.drain', {}, options)
  }
}

export class FramesMethods extends Handle {
  /** Waits for the next whole frame, or the end. */
  read(options?: CallOptions): Promise<Frame> {
    return this.call('frames.read', {}, options)
  }

  /** Writes one frame. */
  write(data: string | Uint8Array, options?: CallOptions): Promise<void> {
    return this.call('frames.write', { data }, options)
  }

  /** Ends the writing direction. */
  end(options?: CallOptions): Promise<void> {
    return this.call('frames.end', {}, options)
  }
}

export class LspMethods extends Handle {
  /** What opening it gave. */
  declare readonly info: LspServer

  /** Tells the server of every change so far, and sends a request. */
  request(method: string, params?: unknown, options?: CallOptions): Promise<LspReply> {
    return this.call('lsp.request', { method, params }, options)
  }

  /** Sends a notification. */
  notify(method: string, params?: unknown, options?: CallOptions): Promise<void> {
    return this.call('lsp.notify', { method, params }, options)
  }

  /** Waits for the oldest event. A cancelled call loses nothing. */
  next(options?: CallOptions): Promise<LspEvent> {
    return this.call('lsp.next', {}, options)
  }

  /** Answers one of the server's requests. */
  respond(id: string, options?: LspRespondOptions): Promise<void> {
    return this.call('lsp.respond', { id }, options)
  }

  /** Opens a file on the server, whose copy then follows the file. */
  openDocument(path: string, options?: LspOpenDocumentOptions): Promise<LspDocument> {
    return this.call('lsp.open_document', { path }, options)
  }

  /** Closes a document on the server. */
  closeDocument(path: string, options?: LspCloseDocumentOptions): Promise<void> {
    return this.call('lsp.close_document', { path }, options)
  }

  /** Gives a file's current diagnostics. No answer is a timeout, never an empty list. */
  diagnostics(path: string, options?: LspDiagnosticsOptions): Promise<LspDiagnosis> {
    return this.call('lsp.diagnostics', { path }, options)
  }

  /** Applies a server's edit as one change set, if its positions still hold. */
  apply(edit?: unknown, options?: LspApplyOptions): Promise<Applied> {
    return this.call('lsp.apply', { edit }, options)
  }

  /** Asks the server to leave, ends what is left, and waits until it is gone. */
  shutdown(options?: CallOptions): Promise<LspEnding> {
    return this.call('lsp.shutdown', {}, options)
  }
}

export class ProcessMethods extends Handle {
  /** What opening it gave. */
  declare readonly info: Spawned

  /** Waits for the end. A non-zero exit is a result, not an error. */
  wait(options?: ProcessWaitOptions): Promise<Status> {
    return this.call('process.wait', {}, options)
  }

  /** Ends all its processes with TERM, the grace and KILL, and waits until they are gone. */
  terminate(options?: CallOptions): Promise<Status> {
    return this.call('process.terminate', {}, options)
  }

  /** Sends a signal. */
  signal(signal: NodeJS.Signals | number, options?: ProcessSignalOptions): Promise<void> {
    return this.call('process.signal', { signal }, options)
  }

  /** Lists its live processes. */
  members(options?: CallOptions): Promise<Members> {
    return this.call('process.members', {}, options)
  }

  /** Reads collected output, consuming nothing. */
  output(options?: ProcessOutputOptions): Promise<Output> {
    return this.call('process.output', {}, options)
  }

  /** Lists the TCP ports on which its processes listen, or waits for one. */
  ports(options?: ProcessPortsOptions): Promise<Ports> {
    return this.call('process.ports', {}, options)
  }

  /** Takes over a process's control channel, for messages that start with their length. */
  frames(options?: FramesOpenOptions): Promise<Frames> {
    return this.call('frames.open', {}, options)
  }
}

export class ShellMethods extends Handle {
  /** Runs a command, until it is done or waits for input. */
  run(command: string, options?: ShellRunOptions): Promise<ShellReply> {
    return this.call('shell.run', { command }, options)
  }

  /** Types to the running command, and waits again. */
  send(text: string | null, options?: ShellSendOptions): Promise<ShellReply>
  /** Types to the running command, and waits again. */
  send(options?: ShellSendOptions): Promise<ShellReply>
  send(...args: unknown[]): Promise<ShellReply> {
    return this.call('shell.send', ...bind(["text"], args))
  }

  /** Waits again for the running command. */
  wait(options?: ShellWaitOptions): Promise<ShellReply> {
    return this.call('shell.wait', {}, options)
  }

  /** Sends SIGINT to the running command, and waits again. */
  interrupt(options?: ShellInterruptOptions): Promise<ShellReply> {
    return this.call('shell.interrupt', {}, options)
  }

  /** Gives what a person would see. */
  screen(options?: CallOptions): Promise<Screen> {
    return this.call('shell.screen', {}, options)
  }

  /** Gives a page of earlier text, consuming nothing. */
  scrollback(options?: ShellScrollbackOptions): Promise<Scrollback> {
    return this.call('shell.scrollback', {}, options)
  }

  /** Changes the size of the shell's terminal. */
  resize(rows: number, columns: number, options?: CallOptions): Promise<void> {
    return this.call('shell.resize', { rows, columns }, options)
  }

  /** Ends the shell and all that it started, and waits until they are gone. */
  terminate(options?: CallOptions): Promise<void> {
    return this.call('shell.terminate', {}, options)
  }

  /** Kills the running command and all that it started, and keeps the shell and its earlier jobs. */
  kill(options?: ShellKillOptions): Promise<ShellReply> {
    return this.call('shell.kill', {}, options)
  }

  /** Starts a program of its own with the shell's directory and exported variables. */
  spawn(argv: readonly string[], options?: ShellSpawnOptions): Promise<Process> {
    return this.call('shell.spawn', { argv }, options)
  }

  /** Lists the TCP ports on which its commands and jobs listen, or waits for one. */
  ports(options?: ShellPortsOptions): Promise<Ports> {
    return this.call('shell.ports', {}, options)
  }
}

export class Stream extends Handle {
  /** What opening it gave. */
  declare readonly info: Content | undefined

  /** Waits for some bytes, or the end. A cancelled read loses none. */
  read(options?: StreamReadOptions): Promise<Chunk> {
    return this.call('stream.read', {}, options)
  }

  /** Writes bytes, and waits until all are in. */
  write(data: string | Uint8Array, options?: CallOptions): Promise<Written> {
    return this.call('stream.write', { data }, options)
  }

  /** Ends the writing direction. On a streamed file, this publishes it. */
  end(options?: CallOptions): Promise<Change> {
    return this.call('stream.end', {}, options)
  }
}

export class TerminalMethods extends Handle {
  /** What opening it gave. */
  declare readonly info: Spawned

  /** Waits for the end. A non-zero exit is a result, not an error. */
  wait(options?: ProcessWaitOptions): Promise<Status> {
    return this.call('process.wait', {}, options)
  }

  /** Ends all its processes with TERM, the grace and KILL, and waits until they are gone. */
  terminate(options?: CallOptions): Promise<Status> {
    return this.call('process.terminate', {}, options)
  }

  /** Sends a signal. */
  signal(signal: NodeJS.Signals | number, options?: ProcessSignalOptions): Promise<void> {
    return this.call('process.signal', { signal }, options)
  }

  /** Lists its live processes. */
  members(options?: CallOptions): Promise<Members> {
    return this.call('process.members', {}, options)
  }

  /** Reads collected output, consuming nothing. */
  output(options?: ProcessOutputOptions): Promise<Output> {
    return this.call('process.output', {}, options)
  }

  /** Lists the TCP ports on which its processes listen, or waits for one. */
  ports(options?: ProcessPortsOptions): Promise<Ports> {
    return this.call('process.ports', {}, options)
  }

  /** Takes over a process's control channel, for messages that start with their length. */
  frames(options?: FramesOpenOptions): Promise<Frames> {
    return this.call('frames.open', {}, options)
  }

  /** Types bytes. */
  write(data: string | Uint8Array, options?: CallOptions): Promise<Written> {
    return this.call('terminal.write', { data }, options)
  }

  /** Changes the terminal's size. */
  resize(rows: number, columns: number, options?: CallOptions): Promise<void> {
    return this.call('terminal.resize', { rows, columns }, options)
  }

  /** Says what is in the foreground, and whether it waits for input. */
  inspect(options?: CallOptions): Promise<TerminalState> {
    return this.call('terminal.inspect', {}, options)
  }

  /** Waits until a program waits for input. */
  waitInput(options?: TerminalWaitInputOptions): Promise<TerminalState> {
    return this.call('terminal.wait_input', {}, options)
  }

  /** Sends a signal to the foreground process group. */
  signalForeground(signal: NodeJS.Signals | number, options?: CallOptions): Promise<Signalled> {
    return this.call('terminal.signal', { signal }, options)
  }

  /** Kills the foreground and all other members, except the root and those to spare. */
  kill(options?: TerminalKillOptions): Promise<void> {
    return this.call('terminal.kill', {}, options)
  }
}

export class WatchMethods extends Handle {
  /** Waits until something has changed. A cancelled call loses nothing. */
  next(options?: CallOptions): Promise<WatchEvents> {
    return this.call('watch.next', {}, options)
  }

  /** Gives every change made before the call, without waiting for any. */
  poll(options?: CallOptions): Promise<WatchEvents> {
    return this.call('watch.poll', {}, options)
  }
}

export class WorldMethods extends Handle {
  readonly delayed = new Delayed(this)

  readonly fs = new Fs(this)

  readonly port = new Port(this)

  readonly remote = new Remote(this)

  readonly sandbox = new Sandbox(this)

  /** Starts a program. Its handle stands for it and all that descends from it. */
  spawn(argv: readonly string[], options?: ProcessSpawnOptions): Promise<Process> {
    return this.call('process.spawn', { argv }, options)
  }

  /** Finds the file that a spawn would run. */
  which(program: string, options?: ProcessWhichOptions): Promise<Path> {
    return this.call('process.which', { program }, options)
  }

  /** Starts a program on a new terminal, whose output is its stdout. */
  terminal(argv: readonly string[], options?: TerminalOpenOptions): Promise<Terminal> {
    return this.call('terminal.open', { argv }, options)
  }

  /** Runs a command, and waits until it and all that it started are gone. */
  run(command: string | readonly string[], options?: RunOptions): Promise<RunResult> {
    return this.call('run', { command }, options)
  }

  /** Applies a patch to any number of files, all or nothing. */
  patch(content: string | Uint8Array, options?: PatchOptions): Promise<Applied> {
    return this.call('patch', { content }, options)
  }

  /** Starts a persistent bash, whose directory, variables and jobs last between commands. */
  shell(options?: ShellOpenOptions): Promise<Shell> {
    return this.call('shell.open', {}, options)
  }

  /** Starts and initialises a language server. */
  lsp(argv: readonly string[], options?: LspOpenOptions): Promise<Lsp> {
    return this.call('lsp.open', { argv }, options)
  }

  /** Gives the facts that hold for the world's life. */
  info(options?: CallOptions): Promise<Info> {
    return this.call('world.info', {}, options)
  }

  /** Lists the methods that the world has. */
  methods(options?: CallOptions): Promise<MethodList> {
    return this.call('world.methods', {}, options)
  }

  /** Cancels the world's work and ends its processes, and waits until they are seen to be gone. */
  shutdown(options?: CallOptions): Promise<void> {
    return this.call('world.shutdown', {}, options)
  }
}

/** @internal */
export const structs: Record<string, Record<string, string> | undefined> = {
  "path": {"path": "text", "uri": "text"},
  "stat": {"type": "plain", "path": "text", "uri": "text", "version": "text", "bytes": "plain", "mtime_ns": "wide", "mode": "plain", "links": "plain"},
  "content": {"eof": "plain", "data": "bytes", "version": "text", "encoding": "text", "bom": "plain", "path": "text"},
  "line": {"cut": "plain", "offset": "plain", "length": "plain"},
  "page": {"eof": "plain", "data": "bytes", "lines": "line", "first": "plain", "version": "text", "encoding": "text", "path": "text"},
  "entry": {"type": "plain", "name": "text", "version": "text", "bytes": "plain", "mtime_ns": "wide", "mode": "plain"},
  "listing": {"entries": "entry", "cursor": "text"},
  "watch_change": {"kind": "plain", "path": "text", "directory": "plain"},
  "watch_events": {"rescan": "plain", "paths": "text", "changes": "watch_change", "unwatched": "text"},
  "policy": {"mode": "plain", "no_network": "plain", "allow_ptys": "plain", "workspace": "text", "roots": "text", "hide": "text", "protect": "text", "hide_credentials": "plain", "protect_git": "plain", "writable_git": "plain", "loopback": "plain", "allow_hosts": "text", "max_processes": "plain", "max_memory_bytes": "plain"},
  "range": {"line": "plain", "offset": "plain", "length": "plain", "old_length": "plain"},
  "change": {"created": "plain", "version": "text", "replacements": "plain", "ranges": "range", "link_split": "plain", "owner_lost": "plain", "path": "text", "diff": "text", "old_data": "text"},
  "replacement": {"all": "plain", "old_text": "text", "new_text": "text"},
  "copied": {"path": "text", "entries": "plain", "bytes": "plain"},
  "found_entry": {"type": "plain", "path": "text", "bytes": "plain", "mtime_ns": "wide"},
  "problem": {"code": "plain", "path": "text", "message": "text"},
  "found": {"truncated": "plain", "entries": "found_entry", "cursor": "text", "problems": "problem", "more_problems": "plain"},
  "match_range": {"start": "plain", "end": "plain"},
  "context_line": {"cut_after": "plain", "line": "plain", "text": "text"},
  "match": {"path": "text", "line": "plain", "column": "plain", "text": "text", "cut_before": "plain", "cut_after": "plain", "ranges": "match_range", "before": "context_line", "after": "context_line", "count": "plain"},
  "matches": {"truncated": "plain", "matches": "match", "cursor": "text", "problems": "problem", "more_problems": "plain"},
  "hunk": {"at_end": "plain", "data": "bytes", "line": "plain", "anchors": "text"},
  "range_edit": {"start_line": "plain", "start_column": "plain", "end_line": "plain", "end_column": "plain", "new_text": "text"},
  "file_change": {"action": "plain", "path": "text", "to": "text", "if_version": "text", "text": "text", "data": "bytes", "encoding": "text", "replacements": "replacement", "hunks": "hunk", "ranges": "range_edit", "unit": "plain", "binary": "plain", "mode": "plain", "executable": "plain", "recursive": "plain", "prune": "plain", "overwrite": "plain", "optional": "plain"},
  "changed_file": {"change": "plain", "path": "text", "from": "text", "old_version": "text", "version": "text", "added_lines": "plain", "removed_lines": "plain", "match": "plain", "binary": "plain", "link_split": "plain", "owner_lost": "plain"},
  "applied": {"files": "changed_file", "diff": "text", "undo": "file_change", "no_undo_reason": "text", "version": "text"},
  "rlimit": {"resource": "text", "value": "plain"},
  "spawned": {"pid": "plain"},
  "denial": {"kind": "plain", "target": "text", "inferred": "plain"},
  "status": {"exit_code": "plain", "signal": "plain", "timed_out": "plain", "quiescent": "plain", "cpu_us": "plain", "peak_rss_bytes": "plain", "leftovers": "plain", "cap": "plain", "denials": "denial"},
  "member": {"pid": "plain", "name": "text"},
  "members": {"members": "member"},
  "output": {"eof": "plain", "data": "bytes", "dropped": "plain", "gap": "plain", "next_offset": "plain", "total": "plain", "spill_path": "text"},
  "chunk": {"eof": "plain", "data": "bytes"},
  "written": {"bytes": "plain"},
  "terminal_state": {"group": "plain", "program": "text", "echo": "plain", "canonical": "plain", "input_wait": "plain", "evidence": "plain", "rows": "plain", "columns": "plain", "output_bytes": "plain", "output_behind": "plain", "waiter": "text"},
  "signalled": {"group": "plain"},
  "denials": {"denials": "denial", "next": "plain"},
  "listening": {"port": "plain", "address": "text", "pid": "plain"},
  "ports": {"ports": "listening"},
  "spawn_options": {"lifetime": "plain", "argv": "text", "cwd": "text", "policy": "policy", "env": "text", "unset": "text", "env_base": "plain", "control": "plain", "stdin_mode": "plain", "stdout_mode": "plain", "stderr_mode": "plain", "spill": "plain", "input": "bytes", "head_bytes": "plain", "tail_bytes": "plain", "spill_bytes": "plain", "timeout_ms": "plain", "grace_ms": "plain", "rlimits": "rlimit", "keep_spill": "plain", "rows": "plain", "columns": "plain", "term": "text", "spill_overflow": "plain", "stderr_head_bytes": "plain", "stderr_tail_bytes": "plain", "stderr_spill_bytes": "plain"},
  "run_result": {"cause": "plain", "status": "status", "out": "output", "err": "output"},
  "shell_reply": {"state": "plain", "exit_code": "plain", "echo": "plain", "evidence": "plain", "program": "text", "cwd": "text", "output": "text", "dropped": "plain", "gap": "plain", "spill_path": "text", "restarted": "plain", "matched": "plain", "full_screen": "plain"},
  "screen": {"alternate": "plain", "lines": "text", "cursor_row": "plain", "cursor_column": "plain"},
  "scrollback": {"lines": "plain", "text": "text", "first_line": "plain", "total_lines": "plain"},
  "lsp_server": {"unit": "plain", "result": "json", "root_uri": "text", "pid": "plain"},
  "lsp_reply": {"result": "json", "error": "json"},
  "lsp_event": {"kind": "plain", "method": "text", "params": "json", "id": "text", "text": "text", "dropped": "plain"},
  "lsp_document": {"version": "plain", "path": "text", "uri": "text", "text": "text"},
  "lsp_diagnosis": {"basis": "plain", "diagnostics": "json", "document": "lsp_document"},
  "lsp_ending": {"orderly": "plain", "exit_code": "plain", "signal": "plain"},
  "frame": {"eof": "plain", "data": "bytes"},
  "forwarding": {"port": "plain"},
  "forward_failure": {"code": "plain", "message": "text", "count": "plain"},
  "link": {"state": "plain", "changes": "plain", "resume_ms": "plain", "reason": "text"},
  "held": {"point": "plain", "id": "plain", "name": "text"},
  "held_list": {"held": "held"},
  "info": {"label": "text", "os": "text", "arch": "text", "cwd": "text", "home": "text", "temp": "text", "sandbox_temp": "text", "shell": "text", "capabilities": "text", "dropped_env": "text", "policy": "policy", "default_policy": "policy", "max_message_bytes": "plain"},
  "method_list": {"methods": "text"},
}

/** @internal */
export const signatures: Record<string, Signature | undefined> = {
  "fs.resolve": [{"no_follow": "plain", "path": "text", "cwd": "text"}, "path", null, null, null],
  "fs.stat": [{"no_follow": "plain", "path": "text", "cwd": "text"}, "stat", null, null, null],
  "fs.read": [{"binary": "plain", "path": "text", "cwd": "text", "encoding": "text", "max_bytes": "plain", "offset": "plain", "length": "plain"}, "content", null, null, "data"],
  "fs.open_read": [{"binary": "plain", "path": "text", "cwd": "text", "encoding": "text", "max_bytes": "plain", "offset": "plain", "length": "plain"}, "content", "stream", null, "data"],
  "fs.read_lines": [{"max_line_bytes": "plain", "path": "text", "cwd": "text", "encoding": "text", "first": "plain", "count": "plain", "max_bytes": "plain"}, "page", null, null, "data"],
  "fs.list": [{"max_entries": "plain", "path": "text", "cwd": "text", "cursor": "text"}, "listing", null, null, null],
  "fs.watch": [{"max_queued": "plain", "path": "text", "cwd": "text", "recursive": "plain", "no_ignore": "plain"}, null, "watch", null, null],
  "watch.next": [{}, "watch_events", null, null, null],
  "watch.poll": [{}, "watch_events", null, null, null],
  "fs.write": [{"if_absent": "plain", "path": "text", "cwd": "text", "policy": "policy", "text": "text", "data": "bytes", "encoding": "text", "if_version": "text", "bom": "plain", "in_place": "plain", "no_sync": "plain", "mode": "plain", "with_diff": "plain", "with_old": "plain"}, "change", null, "data", "diff"],
  "fs.open_write": [{"if_absent": "plain", "path": "text", "cwd": "text", "policy": "policy", "text": "text", "data": "bytes", "encoding": "text", "if_version": "text", "bom": "plain", "in_place": "plain", "no_sync": "plain", "mode": "plain", "with_diff": "plain", "with_old": "plain"}, null, "stream", "data", null],
  "fs.edit": [{"in_place": "plain", "path": "text", "cwd": "text", "policy": "policy", "old_text": "text", "new_text": "text", "replacements": "replacement", "encoding": "text", "if_version": "text", "max_bytes": "plain", "all": "plain", "no_sync": "plain", "with_diff": "plain", "with_old": "plain"}, "change", null, null, "diff"],
  "fs.mkdir": [{"if_absent": "plain", "path": "text", "cwd": "text", "policy": "policy", "mode": "plain"}, null, null, null, null],
  "fs.remove": [{"recursive": "plain", "path": "text", "cwd": "text", "policy": "policy", "if_version": "text"}, null, null, null, null],
  "fs.rename": [{"no_replace": "plain", "from": "text", "to": "text", "cwd": "text", "policy": "policy", "if_version": "text", "across_mounts": "plain"}, null, null, null, null],
  "fs.copy": [{"no_replace": "plain", "from": "text", "to": "text", "cwd": "text", "policy": "policy", "if_version": "text", "across_mounts": "plain"}, "change", null, null, "diff"],
  "fs.chmod": [{"mode": "plain", "path": "text", "cwd": "text", "policy": "policy"}, null, null, null, null],
  "fs.symlink": [{"path": "text", "target": "text", "cwd": "text", "policy": "policy"}, null, null, null, null],
  "fs.copy_tree": [{"no_replace": "plain", "from": "text", "to": "text", "cwd": "text", "policy": "policy", "no_sync": "plain"}, "copied", null, null, null],
  "fs.find": [{"max_entries": "plain", "path": "text", "cwd": "text", "globs": "text", "cursor": "text", "hidden": "plain", "no_ignore": "plain", "follow": "plain", "max_depth": "plain", "sort": "plain", "threads": "plain", "max_bytes": "plain", "type": "plain", "paths_only": "plain"}, "found", null, null, null],
  "fs.search": [{"max_matches": "plain", "pattern": "text", "paths": "text", "cwd": "text", "globs": "text", "cursor": "text", "hidden": "plain", "no_ignore": "plain", "follow": "plain", "max_depth": "plain", "sort": "plain", "threads": "plain", "max_bytes": "plain", "literal": "plain", "ignore_case": "plain", "word": "plain", "multiline": "plain", "before": "plain", "after": "plain", "files_only": "plain", "counts": "plain", "max_line_bytes": "plain"}, "matches", null, null, null],
  "fs.apply": [{"dry_run": "plain", "changes": "file_change", "cwd": "text", "policy": "policy", "if_version": "text", "max_bytes": "plain", "max_undo_bytes": "plain", "max_diff_bytes": "plain", "undo_mode": "plain", "no_diff": "plain", "no_sync": "plain"}, "applied", null, null, "diff"],
  "process.spawn": [{"lifetime": "plain", "argv": "text", "cwd": "text", "policy": "policy", "env": "text", "unset": "text", "env_base": "plain", "control": "plain", "stdin_mode": "plain", "stdout_mode": "plain", "stderr_mode": "plain", "spill": "plain", "input": "bytes", "head_bytes": "plain", "tail_bytes": "plain", "spill_bytes": "plain", "timeout_ms": "plain", "grace_ms": "plain", "rlimits": "rlimit", "keep_spill": "plain", "rows": "plain", "columns": "plain", "term": "text", "spill_overflow": "plain", "stderr_head_bytes": "plain", "stderr_tail_bytes": "plain", "stderr_spill_bytes": "plain"}, "spawned", "process", "input", null],
  "process.which": [{"env_base": "plain", "program": "text", "cwd": "text", "env": "text", "unset": "text"}, "path", null, null, null],
  "process.wait": [{"event": "plain"}, "status", null, null, null],
  "process.terminate": [{}, "status", null, null, null],
  "process.signal": [{"signal": "plain", "target": "plain"}, null, null, null, null],
  "process.members": [{}, "members", null, null, null],
  "process.output": [{"channel": "plain", "offset": "plain", "max_bytes": "plain", "wait": "plain", "text": "plain"}, "output", null, null, "data"],
  "stream.read": [{"max_bytes": "plain"}, "chunk", null, null, "data"],
  "stream.write": [{"data": "bytes"}, "written", null, "data", null],
  "stream.end": [{}, "change", null, null, "diff"],
  "terminal.open": [{"lifetime": "plain", "argv": "text", "cwd": "text", "policy": "policy", "env": "text", "unset": "text", "env_base": "plain", "control": "plain", "stdin_mode": "plain", "stdout_mode": "plain", "stderr_mode": "plain", "spill": "plain", "input": "bytes", "head_bytes": "plain", "tail_bytes": "plain", "spill_bytes": "plain", "timeout_ms": "plain", "grace_ms": "plain", "rlimits": "rlimit", "keep_spill": "plain", "rows": "plain", "columns": "plain", "term": "text", "spill_overflow": "plain", "stderr_head_bytes": "plain", "stderr_tail_bytes": "plain", "stderr_spill_bytes": "plain"}, "spawned", "terminal", "input", null],
  "terminal.write": [{"data": "bytes"}, "written", null, "data", null],
  "terminal.resize": [{"rows": "plain", "columns": "plain"}, null, null, null, null],
  "terminal.inspect": [{}, "terminal_state", null, null, null],
  "terminal.wait_input": [{"no_poll": "plain"}, "terminal_state", null, null, null],
  "terminal.signal": [{"signal": "plain"}, "signalled", null, null, null],
  "terminal.kill": [{"spare": "member"}, null, null, null, null],
  "sandbox.denied_hosts": [{"wait": "plain", "after": "plain"}, "denials", null, null, null],
  "sandbox.allow_host": [{"host": "text", "policy": "policy"}, null, null, null, null],
  "sandbox.infer_denials": [{"output": "text", "cwd": "text", "policy": "policy"}, "denials", null, "output", null],
  "port.connect": [{"port": "plain", "path": "text", "cwd": "text", "policy": "policy"}, null, "stream", null, null],
  "port.check": [{"port": "plain", "path": "text", "cwd": "text", "policy": "policy"}, null, null, null, null],
  "process.ports": [{"wait": "plain", "port": "plain"}, "ports", null, null, null],
  "run": [{"pty": "plain", "command": "text", "argv": "text", "cwd": "text", "timeout_ms": "plain", "spawn": "spawn_options", "unattended": "plain", "rendered": "plain"}, "run_result", null, null, null],
  "patch": [{"dry_run": "plain", "text": "text", "data": "bytes", "cwd": "text", "policy": "policy", "encoding": "text", "if_version": "text", "max_bytes": "plain", "max_undo_bytes": "plain", "max_diff_bytes": "plain", "undo_mode": "plain", "no_diff": "plain", "no_sync": "plain", "reverse": "plain", "strip": "plain", "binary": "plain"}, "applied", null, "data", "diff"],
  "shell.open": [{"env_base": "plain", "cwd": "text", "policy": "policy", "env": "text", "unset": "text", "program": "text", "startup_files": "text", "timeout_ms": "plain", "head_bytes": "plain", "scrollback_bytes": "plain", "rows": "plain", "columns": "plain", "unattended": "plain", "rendered": "plain", "restart": "plain", "spill": "plain", "spill_bytes": "plain"}, null, "shell", null, null],
  "shell.run": [{"no_poll": "plain", "timeout_ms": "plain", "command": "text", "until": "text"}, "shell_reply", null, null, "output"],
  "shell.send": [{"no_poll": "plain", "timeout_ms": "plain", "text": "text", "keys": "text", "paste": "plain", "until": "text"}, "shell_reply", null, null, "output"],
  "shell.wait": [{"no_poll": "plain", "timeout_ms": "plain", "until": "text", "until_output": "plain", "preempt": "plain"}, "shell_reply", null, null, "output"],
  "shell.interrupt": [{"no_poll": "plain", "timeout_ms": "plain", "until": "text", "until_output": "plain", "preempt": "plain"}, "shell_reply", null, null, "output"],
  "shell.screen": [{}, "screen", null, null, null],
  "shell.scrollback": [{"max_lines": "plain", "first_line": "plain"}, "scrollback", null, null, "text"],
  "shell.resize": [{"rows": "plain", "columns": "plain"}, null, null, null, null],
  "shell.terminate": [{}, null, null, null, null],
  "shell.kill": [{"no_poll": "plain", "timeout_ms": "plain", "until": "text", "until_output": "plain", "preempt": "plain"}, "shell_reply", null, null, "output"],
  "shell.spawn": [{"lifetime": "plain", "argv": "text", "cwd": "text", "policy": "policy", "env": "text", "unset": "text", "env_base": "plain", "control": "plain", "stdin_mode": "plain", "stdout_mode": "plain", "stderr_mode": "plain", "spill": "plain", "input": "bytes", "head_bytes": "plain", "tail_bytes": "plain", "spill_bytes": "plain", "timeout_ms": "plain", "grace_ms": "plain", "rlimits": "rlimit", "keep_spill": "plain", "rows": "plain", "columns": "plain", "term": "text", "spill_overflow": "plain", "stderr_head_bytes": "plain", "stderr_tail_bytes": "plain", "stderr_spill_bytes": "plain"}, "spawned", "process", "input", null],
  "shell.ports": [{"wait": "plain", "port": "plain"}, "ports", null, null, null],
  "lsp.open": [{"max_pending": "plain", "argv": "text", "root": "text", "spawn": "spawn_options", "capabilities": "json", "options": "json", "handled": "text", "start_ms": "plain", "shutdown_ms": "plain", "max_message_bytes": "plain", "max_queued_bytes": "plain", "max_documents": "plain", "edits": "plain", "no_watch": "plain"}, "lsp_server", "lsp", null, null],
  "lsp.request": [{"method": "text", "params": "json"}, "lsp_reply", null, null, null],
  "lsp.notify": [{"method": "text", "params": "json"}, null, null, null, null],
  "lsp.next": [{}, "lsp_event", null, null, null],
  "lsp.respond": [{"id": "text", "result": "json", "error": "json"}, null, null, null, null],
  "lsp.open_document": [{"path": "text", "cwd": "text", "language": "text", "encoding": "text", "text": "text"}, "lsp_document", null, null, "text"],
  "lsp.close_document": [{"path": "text", "cwd": "text", "language": "text", "encoding": "text", "text": "text"}, null, null, null, null],
  "lsp.diagnostics": [{"recheck": "plain", "path": "text", "cwd": "text", "language": "text", "encoding": "text", "quiet_ms": "plain", "timeout_ms": "plain"}, "lsp_diagnosis", null, null, null],
  "lsp.apply": [{"dry_run": "plain", "edit": "json", "path": "text", "cwd": "text", "id": "text", "policy": "policy", "if_version": "text", "max_bytes": "plain", "max_undo_bytes": "plain", "max_diff_bytes": "plain", "undo_mode": "plain", "no_diff": "plain", "no_sync": "plain", "unchecked": "plain"}, "applied", null, null, "diff"],
  "lsp.shutdown": [{}, "lsp_ending", null, null, null],
  "frames.open": [{"max_queued": "plain", "max_bytes": "plain"}, null, "frames", null, null],
  "frames.read": [{}, "frame", null, null, "data"],
  "frames.write": [{"data": "bytes"}, null, null, "data", null],
  "frames.end": [{}, null, null, null, null],
  "port.forward": [{"port": "plain", "path": "text", "cwd": "text", "policy": "policy", "local_port": "plain"}, "forwarding", "forward", null, null],
  "forward.next": [{}, "forward_failure", null, null, null],
  "forward.drain": [{}, null, null, null, null],
  "local.open": [{"keeper_pool": "plain", "cwd": "text", "policy": "policy", "env": "text", "env_drop": "text", "env_keep": "text", "proxy": "text", "keeper_path": "text", "spill_bytes": "plain", "default_policy": "policy"}, null, "world", null, null],
  "remote.open": [{"max_ops": "plain", "host": "text", "carrier": "text", "ssh_config": "text", "ssh_options": "text", "remote_command": "text", "cwd": "text", "policy": "policy", "env_drop": "text", "env_keep": "text", "proxy": "text", "spill_bytes": "plain", "connect_ms": "plain", "lease_ms": "plain", "max_message_bytes": "plain", "window_bytes": "plain", "upload": "plain", "upload_from": "text", "default_policy": "policy", "resume_ms": "plain"}, null, "world", null, null],
  "remote.link": [{"wait": "plain", "after": "plain"}, "link", null, null, null],
  "delayed.open": [{"before_ms": "plain", "after_ms": "plain", "jitter_ms": "plain", "seed": "wide", "max_read": "plain", "max_write": "plain"}, null, "world", null, null],
  "delayed.held": [{"point": "plain", "name": "text", "at_least": "plain"}, "held_list", null, null, null],
  "delayed.hold": [{"points": "plain", "name": "text", "past_cancel": "plain"}, null, null, null, null],
  "delayed.release": [{"id": "plain"}, null, null, null, null],
  "delayed.fail": [{"code": "plain", "id": "plain"}, null, null, null, null],
  "delayed.inject": [{"points": "plain", "name": "text", "code": "plain", "nth": "plain"}, null, null, null, null],
  "delayed.disconnect": [{}, null, null, null, null],
  "world.info": [{}, "info", null, null, null],
  "world.methods": [{}, "method_list", null, null, null],
  "world.shutdown": [{}, null, null, null, null],
  "handle.close": [{}, null, null, null, null],
}

/** @internal */
export const derivesText = new Set(["content", "page", "output", "chunk", "frame"])
