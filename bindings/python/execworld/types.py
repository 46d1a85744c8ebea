# Generated from `execworld schema` by scripts/generate. Do not edit.
# flake8: noqa: E501
"""The results, and the params that nest."""
from __future__ import annotations

from ._record import HasText, Record, RunConveniences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, Literal

    from ._codec import Signature, Text


class Path(Record):
    path: str
    """An absolute path that a process in this world can open."""
    uri: str
    """Its file: URI."""


class Stat(Record):
    type: Literal['absent', 'file', 'directory', 'symlink', 'fifo', 'socket', 'device', 'unknown']
    """What is there."""
    path: str
    """The canonical path."""
    uri: str
    """Its file: URI."""
    version: str | None
    """An opaque token for guards such as if_version."""
    bytes: int
    """The size."""
    mtime_ns: int
    """The time of the last change, in nanoseconds since 1970."""
    mode: int
    """The permission bits."""
    links: int
    """The number of hard links."""


class Content(HasText):
    eof: bool
    """The data reaches the end of the file."""
    data: bytes | None
    """The content. Text is UTF-8, with its line endings untouched."""
    version: str
    """An opaque token for guards such as if_version."""
    encoding: str | None
    """For text: what the file is stored in."""
    bom: bool
    """The file starts with a BOM, which the data leaves out."""
    path: str | None
    """The file's canonical path. Null from an older provider."""


class Line(Record):
    cut: bool
    """The line was too long, and its rest is left out."""
    offset: int
    """Where it starts in the page's data, in bytes."""
    length: int
    """Its length in bytes, with its line ending."""


class Page(HasText):
    eof: bool
    """No line follows."""
    data: bytes
    """The lines, as UTF-8."""
    lines: list[Line]
    """Where each line lies in the data."""
    first: int
    """The number of the first line."""
    version: str
    """An opaque token for guards such as if_version."""
    encoding: str
    """What the file is stored in."""
    path: str | None
    """The file's canonical path. Null from an older provider."""


class Entry(Record):
    type: Literal['absent', 'file', 'directory', 'symlink', 'fifo', 'socket', 'device', 'unknown']
    """What it is. Symlinks are not followed."""
    name: str
    """Its name in the directory."""
    version: str | None
    """An opaque token for guards such as if_version."""
    bytes: int
    """Its size."""
    mtime_ns: int
    """The time of its last change, in nanoseconds since 1970."""
    mode: int
    """Its permission bits."""


class Listing(Record):
    entries: list[Entry]
    """The entries, in byte order."""
    cursor: str | None
    """Pass it back to get more. Null after the last entry."""


class WatchChange(Record):
    kind: Literal['changed', 'created', 'removed']
    """How it differs from the time of the last result."""
    path: str
    """Its canonical path."""
    directory: bool
    """It is a directory, or was when it was removed."""


class WatchEvents(Record):
    rescan: bool
    """Events were lost: look at everything again."""
    paths: list[str]
    """What was created, changed or removed since the last result."""
    changes: list[WatchChange] | None
    """In a tree: what happened to each of the paths."""
    unwatched: list[str] | None
    """In a tree: the directories that cannot be read, whose changes go unseen."""


class Policy(Record):
    mode: Literal['default', 'full', 'workspace_write', 'read_only'] | None = None
    """What may be changed. The default is full for a world, and the world's mode for a call."""
    no_network: bool | None = None
    """No network, io_uring or connections to Unix sockets."""
    allow_ptys: bool | None = None
    """Let confined programs open further PTYs, the user's too."""
    workspace: Text | None = None
    """The writable directory. By default the world's workspace, or its cwd."""
    roots: Sequence[Text] | None = None
    """Further writable directories or files."""
    hide: Sequence[Text] | None = None
    """Paths that cannot be read or changed, or patterns for names in the workspace, such as *.pem."""
    protect: Sequence[Text] | None = None
    """Paths that cannot be changed, even inside a writable root."""
    hide_credentials: bool | None = None
    """Also hide ~/.ssh, ~/.aws and the other usual stores."""
    protect_git: Literal['none', 'hooks', 'all'] | None = None
    """Protect the hooks and config of the workspace's repository, or its whole git directory."""
    writable_git: bool | None = None
    """Make that git directory a writable root, as a worktree needs."""
    loopback: bool | None = None
    """No network but a private loopback."""
    allow_hosts: Sequence[Text] | None = None
    """That loopback, and these through a proxy: host, *.domain or an address, each with an optional :port."""
    max_processes: int | None = None
    """Kill a command's tree when it has more processes."""
    max_memory_bytes: int | None = None
    """Kill a command's tree when it has more memory in all."""


class Range(Record):
    line: int
    """The line of its start, counted from 1."""
    offset: int
    """Where it starts in the new text, in bytes of UTF-8."""
    length: int
    """Its length there."""
    old_length: int
    """The length of what it replaced."""


class Change(Record):
    created: bool
    """The file did not exist."""
    version: str | None
    """The file's new version. Null only at the end of a stream that is no file."""
    replacements: int
    """How many matches an edit replaced."""
    ranges: list[Range]
    """What an edit wrote. The 1,000th covers all the rest."""
    link_split: bool
    """Other hard links keep the old content."""
    owner_lost: bool
    """The old owner or group could not be kept."""
    path: str | None
    """The file's canonical path. Null from an older provider."""
    diff: str | None
    """A unified diff, if it was asked for and is at most 16 MiB."""
    old_data: str | None
    """The old file's exact bytes, if they were asked for and are at most 16 MiB."""


class Replacement(Record):
    old_text: Text
    """The literal text to find. LF also matches CRLF."""
    new_text: Text
    """What replaces it, in the line endings of the old text."""
    all: bool | None = None
    """Replace every match, in place of exactly one."""


class Copied(Record):
    path: str
    """The copy's canonical path."""
    entries: int
    """How many files, directories and links were copied."""
    bytes: int
    """The size of the files together."""


class FoundEntry(Record):
    type: Literal['absent', 'file', 'directory', 'symlink', 'fifo', 'socket', 'device', 'unknown']
    """What it is."""
    path: str
    """Its path."""
    bytes: int
    """Its size."""
    mtime_ns: int
    """When it was last changed, in nanoseconds since 1970."""


class Problem(Record):
    code: Literal['ok', 'invalid', 'no_memory', 'unsupported', 'cancelled', 'timed_out', 'closed', 'busy', 'limit', 'not_found', 'exists', 'not_directory', 'not_regular', 'not_empty', 'not_text', 'too_large', 'no_space', 'permission_denied', 'policy_denied', 'sandbox_unavailable', 'stale_version', 'no_match', 'ambiguous', 'exec_not_found', 'exec_failed', 'protocol', 'disconnected', 'outcome_unknown', 'io', 'refused']
    """The kind of failure."""
    path: str
    """What could not be read."""
    message: str
    """The cause."""


class Found(Record):
    truncated: bool
    """There are more entries."""
    entries: list[FoundEntry]
    """What was found."""
    cursor: str | None
    """Pass it back to get more. Null unless truncated."""
    problems: list[Problem]
    """The first 100 things that could not be read."""
    more_problems: int
    """How many problems are not in that list."""


class MatchRange(Record):
    start: int
    """The byte offset in the text."""
    end: int
    """The offset just past it."""


class ContextLine(Record):
    cut_after: bool
    """The line goes on past the text."""
    line: int
    """Its number, from 1."""
    text: str
    """The line, without its ending."""


class Match(Record):
    path: str
    """The file."""
    line: int
    """The line's number, from 1."""
    column: int
    """Where in the line the first range starts, in bytes from 1."""
    text: str
    """The line, or the lines that a match spans."""
    cut_before: bool
    """The line was too long, and its start is left out."""
    cut_after: bool
    """The line was too long, and its end is left out."""
    ranges: list[MatchRange]
    """Where in the text it matches."""
    before: list[ContextLine] | None
    """The lines before, if not given already."""
    after: list[ContextLine] | None
    """The lines after, up to the next match."""
    count: int
    """With counts, how many matches the file has."""


class Matches(Record):
    truncated: bool
    """There are more matches."""
    matches: list[Match]
    """What matched."""
    cursor: str | None
    """Pass it back to get more. Null unless truncated."""
    problems: list[Problem]
    """The first 100 things that could not be read."""
    more_problems: int
    """How many problems are not in that list."""


class Hunk(Record):
    at_end: bool | None = None
    """The old lines are the last of the file."""
    data: str | bytes | None = None
    """Its lines as in a unified diff, each after a space, - or +."""
    line: int | None = None
    """Where the old lines are expected, counted from 1. The nearest wins."""
    anchors: Sequence[Text] | None = None
    """Lines that come before the old lines, in this order."""


class RangeEdit(Record):
    start_line: int | None = None
    """The first line, counted from 0."""
    start_column: int | None = None
    """The first column, counted from 0."""
    end_line: int | None = None
    """The line of the end."""
    end_column: int | None = None
    """The column of the end, which is not included."""
    new_text: Text | None = None
    """What replaces the range, in the file's line endings."""


class FileChange(Record):
    path: Text
    """What to do it to."""
    action: Literal['edit', 'create', 'replace', 'write', 'remove', 'rename', 'copy', 'chmod', 'mkdir', 'symlink', 'check'] | None = None
    """What to do. A write creates or replaces, and a check has only if_version."""
    to: Text | None = None
    """The target of a rename or a copy, or what a symlink holds."""
    if_version: Text | None = None
    """Fail with stale_version unless the file had this version before the set. 'absent' is the version of no file."""
    text: Text | None = None
    """The content as text, to be stored in the file's encoding."""
    data: str | bytes | None = None
    """The content as exact bytes, in place of text."""
    encoding: Text | None = None
    """The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM."""
    replacements: Sequence[Replacement | Mapping[str, Any]] | None = None
    """An edit by literal text."""
    hunks: Sequence[Hunk | Mapping[str, Any]] | None = None
    """An edit by lines, in the file's order. For a removal, they must leave it empty."""
    ranges: Sequence[RangeEdit | Mapping[str, Any]] | None = None
    """An edit by positions in the old text."""
    unit: Literal['utf-16', 'utf-8', 'utf-32'] | None = None
    """What the columns of ranges count."""
    binary: bool | None = None
    """Hunks match and write exact bytes, whatever the file holds."""
    mode: int | None = None
    """Exact permission bits. By default the old ones, or what the umask leaves."""
    executable: int | None = None
    """1 lets whoever may read the file run it, and -1 lets nobody."""
    recursive: bool | None = None
    """Remove a directory with all that is in it."""
    prune: int | None = None
    """After a removal or a rename, remove up to this many parents if they are empty."""
    overwrite: bool | None = None
    """A rename or a copy replaces a file or a link."""
    optional: bool | None = None
    """Skip a create, rename or copy whose target exists, or the removal of nothing."""


class ChangedFile(Record):
    change: Literal['modified', 'created', 'removed', 'renamed']
    """What became of it. A renamed file may be modified too."""
    path: str
    """Its canonical path, relative to cwd if it is beneath that."""
    from_: str | None
    """The old path of a renamed file."""
    old_version: str
    """Its version before, or 'absent'."""
    version: str
    """Its version after, or 'absent'."""
    added_lines: int
    """The lines that the diff adds."""
    removed_lines: int
    """The lines that the diff removes."""
    match: Literal['exact', 'trailing_space', 'surrounding_space', 'typography']
    """What had to be ignored for its loosest hunk to match."""
    binary: bool
    """The diff does not show its content, which is not text, too large or unreadable."""
    link_split: bool
    """Other hard links keep the old content."""
    owner_lost: bool
    """The old owner or group could not be kept."""


class Applied(Record):
    files: list[ChangedFile]
    """The files and links that changed, by path."""
    diff: str | None
    """A unified diff as git writes one, unless it was left out."""
    undo: list[FileChange] | None
    """The changes that take these back, for fs.apply. A dry run gives none."""
    no_undo_reason: str | None
    """Why there is no undo, or would be none."""
    version: str
    """The version of the whole set, for if_version."""


class Rlimit(Record):
    resource: Text
    """An RLIMIT_ name in lower case, such as cpu or nofile."""
    value: int | None = None
    """The soft and hard limit, or -1 for unlimited."""


class Spawned(Record):
    pid: int
    """The root's process id in the world."""


class Denial(Record):
    kind: Literal['read', 'write', 'network', 'appeared']
    """What was refused. Appeared means that a hidden or protected path was missing at the start, and is there now."""
    target: str
    """The path, or the host and port."""
    inferred: bool
    """It was read from an error message of the program's."""


class Status(Record):
    exit_code: int
    """The root's exit code, or -1 if a signal ended it."""
    signal: int
    """The signal that ended the root, or 0."""
    timed_out: bool
    """The timeout passed while the root ran."""
    quiescent: bool
    """Nothing is left running, and the usage is set."""
    cpu_us: int
    """The user and system time of all its processes, in microseconds."""
    peak_rss_bytes: int
    """The peak memory of its largest process."""
    leftovers: int
    """How many processes outlived the root's own exit, and had to be ended."""
    cap: Literal['none', 'processes', 'memory']
    """The policy's limit that it was killed for passing."""
    denials: list[Denial]
    """What the policy kept it from."""


class Member(Record):
    pid: int | None = None
    """Its process id."""
    name: Text | None = None
    """Its program's name."""


class Members(Record):
    members: list[Member]
    """The live processes."""


class Output(HasText):
    eof: bool
    """The stream has ended at next_offset."""
    data: bytes
    """The output that is kept."""
    dropped: int
    """How many bytes in this span are no longer kept."""
    gap: int
    """Where in the data they would have been, in bytes."""
    next_offset: int
    """Where to go on."""
    total: int
    """How many bytes the stream has produced so far."""
    spill_path: str | None
    """A file with the whole stream, if one was asked for and kept."""


class Chunk(HasText):
    eof: bool
    """The stream has ended, and there is no data."""
    data: bytes
    """The next bytes. A chunk can end inside a character."""


class Written(Record):
    bytes: int
    """How many bytes went in, also after a failure."""


class TerminalState(Record):
    group: int
    """The foreground process group."""
    program: str | None
    """The name of that group's leader."""
    echo: bool
    """The terminal echoes what is typed."""
    canonical: bool
    """It passes input on a line at a time."""
    input_wait: Literal['unknown', 'no', 'yes']
    """Whether a program waits for input."""
    evidence: Literal['none', 'read', 'poll', 'echo_off']
    """What the kernel showed, if one does."""
    rows: int
    """The height."""
    columns: int
    """The width."""
    output_bytes: int
    """How much output there had been. Read that far to have the prompt."""
    output_behind: bool
    """Some of that was still unread, so there may be more."""
    waiter: str | None
    """The name of the program that waits, if one was seen."""


class Signalled(Record):
    group: int
    """The process group that got the signal."""


class Denials(Record):
    denials: list[Denial]
    """What was denied."""
    next: int
    """From sandbox.denied_hosts: the after that goes on from here."""


class Listening(Record):
    port: int
    """The port's number."""
    address: str
    """The address that it is bound to."""
    pid: int
    """The first process that holds it."""


class Ports(Record):
    ports: list[Listening]
    """The ports, lowest first."""


class SpawnOptions(Record):
    lifetime: Literal['root', 'handle'] | None = None
    """Whether leftovers end with the root process, or live until terminate or close."""
    argv: Sequence[Text] | None = None
    """The program, looked up in the child's PATH, and its arguments."""
    cwd: Text | None = None
    """Where relative paths start. By default the world's cwd."""
    policy: Policy | Mapping[str, Any] | None = None
    """The policy for this call, within the world's."""
    env: Mapping[str, Text] | Sequence[str] | None = None
    """Variables to set, each as NAME=value."""
    unset: Sequence[Text] | None = None
    """Names to take out of the base environment."""
    env_base: Literal['scrubbed', 'whole', 'empty'] | None = None
    """The environment to start from. Scrubbed is the world's without credentials."""
    control: bool | None = None
    """Give the child a duplex stream on descriptor 7."""
    stdin_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None
    """Where stdin comes from. By default input, or else nothing."""
    stdout_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None
    """Where stdout goes. By default it is collected, or on a terminal is a stream."""
    stderr_mode: Literal['default', 'null', 'stream', 'collect', 'inherit', 'merge'] | None = None
    """Where stderr goes. By default it is collected. Merge sends it into stdout."""
    spill: bool | None = None
    """Also keep each collected stream whole in a private file."""
    input: str | bytes | None = None
    """All of stdin."""
    head_bytes: int | None = None
    """How much to collect from the start, or -1 for none. By default 65,536."""
    tail_bytes: int | None = None
    """How much to collect from the end, or -1 for none. By default 1,048,576."""
    spill_bytes: int | None = None
    """A longer stream withdraws its spill file. By default 268,435,456."""
    timeout: float | None = None
    """Terminate it all after this time. By default never. In seconds."""
    grace: float | None = None
    """The time from TERM to KILL, or -1 for none. In seconds. By default 2."""
    rlimits: Sequence[Rlimit | Mapping[str, Any]] | None = None
    """Resource limits for each process."""
    keep_spill: bool | None = None
    """When the handle closes, leave each spill file whose path was given."""
    rows: int | None = None
    """The height of a terminal. By default 24."""
    columns: int | None = None
    """The width of a terminal. By default 80."""
    term: Text | None = None
    """A terminal's TERM. By default xterm-256color."""
    spill_overflow: bool | None = None
    """As spill, but only for a stream that outgrows its head and tail."""
    stderr_head_bytes: int | None = None
    """In place of head_bytes, for stderr."""
    stderr_tail_bytes: int | None = None
    """In place of tail_bytes, for stderr."""
    stderr_spill_bytes: int | None = None
    """In place of spill_bytes, for stderr."""


class RunResult(RunConveniences):
    cause: Literal['exited', 'timed_out', 'cancelled']
    """The first thing that ended the command."""
    status: Status
    """How it ended."""
    out: Output
    """Its stdout."""
    err: Output
    """Its stderr."""

    @property
    def exit_code(self) -> int:
        """The root's exit code, or -1 if a signal ended it."""
        return self.status.exit_code

    @property
    def signal(self) -> int:
        """The signal that ended the root, or 0."""
        return self.status.signal

    @property
    def timed_out(self) -> bool:
        """The timeout passed while the root ran."""
        return self.status.timed_out

    @property
    def quiescent(self) -> bool:
        """Nothing is left running, and the usage is set."""
        return self.status.quiescent

    @property
    def cpu_us(self) -> int:
        """The user and system time of all its processes, in microseconds."""
        return self.status.cpu_us

    @property
    def peak_rss_bytes(self) -> int:
        """The peak memory of its largest process."""
        return self.status.peak_rss_bytes

    @property
    def leftovers(self) -> int:
        """How many processes outlived the root's own exit, and had to be ended."""
        return self.status.leftovers

    @property
    def cap(self) -> Literal['none', 'processes', 'memory']:
        """The policy's limit that it was killed for passing."""
        return self.status.cap

    @property
    def denials(self) -> list[Denial]:
        """What the policy kept it from."""
        return self.status.denials


class ShellReply(Record):
    state: Literal['running', 'done', 'waiting', 'exited']
    """The command still runs, is done or waits for input, or the shell itself has exited."""
    exit_code: int
    """The command's when done, the shell's when exited, else -1."""
    echo: bool
    """When waiting: the terminal echoes what is sent."""
    evidence: Literal['none', 'read', 'poll', 'echo_off']
    """When waiting: what the kernel showed."""
    program: str | None
    """When waiting: which program."""
    cwd: str
    """The directory, as of the last command that ended."""
    output: str
    """The text since the last reply, as UTF-8 without escapes."""
    dropped: int
    """How many bytes of that text are no longer kept."""
    gap: int
    """Where in the output they would have been, in bytes."""
    spill_path: str | None
    """A file with the whole text, if some was dropped and the shell spills."""
    restarted: bool
    """Bash has exited since the last reply, and this is a new one."""
    matched: bool
    """The text that was waited for has appeared."""
    full_screen: bool
    """A full-screen program is drawing: see the screen."""


class Screen(Record):
    alternate: bool
    """A full-screen program has switched to the alternate screen."""
    lines: list[str]
    """One for each row, without trailing blanks."""
    cursor_row: int
    """The cursor's row, from 0."""
    cursor_column: int
    """The cursor's column, from 0."""


class Scrollback(Record):
    lines: int
    """How many lines the page has."""
    text: str
    """The page."""
    first_line: int
    """Its first line: later than was asked for, if that is no longer kept."""
    total_lines: int
    """How many lines there have been."""


class LspServer(Record):
    unit: Literal['utf-16', 'utf-8', 'utf-32']
    """What the server's columns count."""
    result: Any
    """Its InitializeResult."""
    root_uri: str
    """The URI of its workspace folder."""
    pid: int
    """Its process id in the world."""


class LspReply(Record):
    result: Any
    """The server's answer."""
    error: Any
    """After a failure: the server's error object."""


class LspEvent(Record):
    kind: Literal['notification', 'request', 'stray', 'withdrawn']
    """A message, a line on its stdout that was none, or a document that cannot be read any more."""
    method: str | None
    """The method of a notification or request."""
    params: Any
    """Its parameters."""
    id: str | None
    """A request's id, for lsp.respond."""
    text: str | None
    """The stray line, or which document and why."""
    dropped: int
    """How many events just before this one gave way in a full queue."""


class LspDocument(Record):
    version: int
    """The version that the server knows."""
    path: str
    """The canonical path."""
    uri: str
    """The URI to use in requests."""
    text: str
    """The text of that version."""


class LspDiagnosis(Record):
    basis: Literal['pulled', 'versioned', 'quiet']
    """Why they count as current: the server was asked, named this version, or has merely been quiet since."""
    diagnostics: Any
    """An array of the protocol's Diagnostic objects."""
    document: LspDocument
    """The text that they are about."""


class LspEnding(Record):
    orderly: bool
    """It answered shutdown, and then left by itself."""
    exit_code: int
    """Its exit code, or -1 if a signal ended it."""
    signal: int
    """The signal that ended it, or 0."""


class Frame(HasText):
    eof: bool
    """The channel ended between two frames."""
    data: bytes
    """The payload."""


class Forwarding(Record):
    port: int
    """The port on the host's 127.0.0.1."""


class ForwardFailure(Record):
    code: Literal['ok', 'invalid', 'no_memory', 'unsupported', 'cancelled', 'timed_out', 'closed', 'busy', 'limit', 'not_found', 'exists', 'not_directory', 'not_regular', 'not_empty', 'not_text', 'too_large', 'no_space', 'permission_denied', 'policy_denied', 'sandbox_unavailable', 'stale_version', 'no_match', 'ambiguous', 'exec_not_found', 'exec_failed', 'protocol', 'disconnected', 'outcome_unknown', 'io', 'refused']
    """Why, such as refused."""
    message: str
    """The same in words."""
    count: int
    """How many clients were failed since the last result. This is the latest."""


class Link(Record):
    state: Literal['up', 'reconnecting', 'lost']
    """Lost is for good."""
    changes: int
    """How often the state has changed."""
    resume: float
    """How long the far side has agreed to wait. In seconds."""
    reason: str
    """Why the link is not up."""


class Held(Record):
    point: Literal['either', 'before', 'after']
    """Where it is held."""
    id: int
    """The op's number on this world."""
    name: str
    """Its method."""


class HeldList(Record):
    held: list[Held]
    """The ops, in the order issued."""


class Info(Record):
    label: str | None
    """A name for display. It grants nothing."""
    os: str
    """The operating system: linux."""
    arch: str
    """The architecture, as uname -m gives it."""
    cwd: str
    """Where relative paths start."""
    home: str
    """What ~ stands for."""
    temp: str
    """The temp directory under the world's own policy."""
    sandbox_temp: str
    """The private TMPDIR of everything confined."""
    shell: str
    """The user's preferred shell."""
    capabilities: list[str]
    """What the world can do, such as terminal or sandbox."""
    dropped_env: list[str]
    """The variables that a scrubbed environment leaves out."""
    policy: Policy
    """The ceiling, with its defaults filled in."""
    default_policy: Policy | None
    """That of a call without one, if it is not the ceiling."""
    max_message_bytes: int
    """The largest arguments or result of one call, or 0 for any."""


class MethodList(Record):
    methods: list[str]
    """Their names. An older server lacks the later ones."""


_STRUCTS: dict[str, dict[str, str]] = {
    'path': {'path': 'text', 'uri': 'text'},
    'stat': {'type': 'plain', 'path': 'text', 'uri': 'text', 'version': 'text', 'bytes': 'plain', 'mtime_ns': 'wide', 'mode': 'plain', 'links': 'plain'},
    'content': {'eof': 'plain', 'data': 'bytes', 'version': 'text', 'encoding': 'text', 'bom': 'plain', 'path': 'text'},
    'line': {'cut': 'plain', 'offset': 'plain', 'length': 'plain'},
    'page': {'eof': 'plain', 'data': 'bytes', 'lines': 'line', 'first': 'plain', 'version': 'text', 'encoding': 'text', 'path': 'text'},
    'entry': {'type': 'plain', 'name': 'text', 'version': 'text', 'bytes': 'plain', 'mtime_ns': 'wide', 'mode': 'plain'},
    'listing': {'entries': 'entry', 'cursor': 'text'},
    'watch_change': {'kind': 'plain', 'path': 'text', 'directory': 'plain'},
    'watch_events': {'rescan': 'plain', 'paths': 'text', 'changes': 'watch_change', 'unwatched': 'text'},
    'policy': {'mode': 'plain', 'no_network': 'plain', 'allow_ptys': 'plain', 'workspace': 'text', 'roots': 'text', 'hide': 'text', 'protect': 'text', 'hide_credentials': 'plain', 'protect_git': 'plain', 'writable_git': 'plain', 'loopback': 'plain', 'allow_hosts': 'text', 'max_processes': 'plain', 'max_memory_bytes': 'plain'},
    'range': {'line': 'plain', 'offset': 'plain', 'length': 'plain', 'old_length': 'plain'},
    'change': {'created': 'plain', 'version': 'text', 'replacements': 'plain', 'ranges': 'range', 'link_split': 'plain', 'owner_lost': 'plain', 'path': 'text', 'diff': 'text', 'old_data': 'text'},
    'replacement': {'all': 'plain', 'old_text': 'text', 'new_text': 'text'},
    'copied': {'path': 'text', 'entries': 'plain', 'bytes': 'plain'},
    'found_entry': {'type': 'plain', 'path': 'text', 'bytes': 'plain', 'mtime_ns': 'wide'},
    'problem': {'code': 'plain', 'path': 'text', 'message': 'text'},
    'found': {'truncated': 'plain', 'entries': 'found_entry', 'cursor': 'text', 'problems': 'problem', 'more_problems': 'plain'},
    'match_range': {'start': 'plain', 'end': 'plain'},
    'context_line': {'cut_after': 'plain', 'line': 'plain', 'text': 'text'},
    'match': {'path': 'text', 'line': 'plain', 'column': 'plain', 'text': 'text', 'cut_before': 'plain', 'cut_after': 'plain', 'ranges': 'match_range', 'before': 'context_line', 'after': 'context_line', 'count': 'plain'},
    'matches': {'truncated': 'plain', 'matches': 'match', 'cursor': 'text', 'problems': 'problem', 'more_problems': 'plain'},
    'hunk': {'at_end': 'plain', 'data': 'bytes', 'line': 'plain', 'anchors': 'text'},
    'range_edit': {'start_line': 'plain', 'start_column': 'plain', 'end_line': 'plain', 'end_column': 'plain', 'new_text': 'text'},
    'file_change': {'action': 'plain', 'path': 'text', 'to': 'text', 'if_version': 'text', 'text': 'text', 'data': 'bytes', 'encoding': 'text', 'replacements': 'replacement', 'hunks': 'hunk', 'ranges': 'range_edit', 'unit': 'plain', 'binary': 'plain', 'mode': 'plain', 'executable': 'plain', 'recursive': 'plain', 'prune': 'plain', 'overwrite': 'plain', 'optional': 'plain'},
    'changed_file': {'change': 'plain', 'path': 'text', 'from': 'text', 'old_version': 'text', 'version': 'text', 'added_lines': 'plain', 'removed_lines': 'plain', 'match': 'plain', 'binary': 'plain', 'link_split': 'plain', 'owner_lost': 'plain'},
    'applied': {'files': 'changed_file', 'diff': 'text', 'undo': 'file_change', 'no_undo_reason': 'text', 'version': 'text'},
    'rlimit': {'resource': 'text', 'value': 'plain'},
    'spawned': {'pid': 'plain'},
    'denial': {'kind': 'plain', 'target': 'text', 'inferred': 'plain'},
    'status': {'exit_code': 'plain', 'signal': 'plain', 'timed_out': 'plain', 'quiescent': 'plain', 'cpu_us': 'plain', 'peak_rss_bytes': 'plain', 'leftovers': 'plain', 'cap': 'plain', 'denials': 'denial'},
    'member': {'pid': 'plain', 'name': 'text'},
    'members': {'members': 'member'},
    'output': {'eof': 'plain', 'data': 'bytes', 'dropped': 'plain', 'gap': 'plain', 'next_offset': 'plain', 'total': 'plain', 'spill_path': 'text'},
    'chunk': {'eof': 'plain', 'data': 'bytes'},
    'written': {'bytes': 'plain'},
    'terminal_state': {'group': 'plain', 'program': 'text', 'echo': 'plain', 'canonical': 'plain', 'input_wait': 'plain', 'evidence': 'plain', 'rows': 'plain', 'columns': 'plain', 'output_bytes': 'plain', 'output_behind': 'plain', 'waiter': 'text'},
    'signalled': {'group': 'plain'},
    'denials': {'denials': 'denial', 'next': 'plain'},
    'listening': {'port': 'plain', 'address': 'text', 'pid': 'plain'},
    'ports': {'ports': 'listening'},
    'spawn_options': {'lifetime': 'plain', 'argv': 'text', 'cwd': 'text', 'policy': 'policy', 'env': 'text', 'unset': 'text', 'env_base': 'plain', 'control': 'plain', 'stdin_mode': 'plain', 'stdout_mode': 'plain', 'stderr_mode': 'plain', 'spill': 'plain', 'input': 'bytes', 'head_bytes': 'plain', 'tail_bytes': 'plain', 'spill_bytes': 'plain', 'timeout_ms': 'plain', 'grace_ms': 'plain', 'rlimits': 'rlimit', 'keep_spill': 'plain', 'rows': 'plain', 'columns': 'plain', 'term': 'text', 'spill_overflow': 'plain', 'stderr_head_bytes': 'plain', 'stderr_tail_bytes': 'plain', 'stderr_spill_bytes': 'plain'},
    'run_result': {'cause': 'plain', 'status': 'status', 'out': 'output', 'err': 'output'},
    'shell_reply': {'state': 'plain', 'exit_code': 'plain', 'echo': 'plain', 'evidence': 'plain', 'program': 'text', 'cwd': 'text', 'output': 'text', 'dropped': 'plain', 'gap': 'plain', 'spill_path': 'text', 'restarted': 'plain', 'matched': 'plain', 'full_screen': 'plain'},
    'screen': {'alternate': 'plain', 'lines': 'text', 'cursor_row': 'plain', 'cursor_column': 'plain'},
    'scrollback': {'lines': 'plain', 'text': 'text', 'first_line': 'plain', 'total_lines': 'plain'},
    'lsp_server': {'unit': 'plain', 'result': 'json', 'root_uri': 'text', 'pid': 'plain'},
    'lsp_reply': {'result': 'json', 'error': 'json'},
    'lsp_event': {'kind': 'plain', 'method': 'text', 'params': 'json', 'id': 'text', 'text': 'text', 'dropped': 'plain'},
    'lsp_document': {'version': 'plain', 'path': 'text', 'uri': 'text', 'text': 'text'},
    'lsp_diagnosis': {'basis': 'plain', 'diagnostics': 'json', 'document': 'lsp_document'},
    'lsp_ending': {'orderly': 'plain', 'exit_code': 'plain', 'signal': 'plain'},
    'frame': {'eof': 'plain', 'data': 'bytes'},
    'forwarding': {'port': 'plain'},
    'forward_failure': {'code': 'plain', 'message': 'text', 'count': 'plain'},
    'link': {'state': 'plain', 'changes': 'plain', 'resume_ms': 'plain', 'reason': 'text'},
    'held': {'point': 'plain', 'id': 'plain', 'name': 'text'},
    'held_list': {'held': 'held'},
    'info': {'label': 'text', 'os': 'text', 'arch': 'text', 'cwd': 'text', 'home': 'text', 'temp': 'text', 'sandbox_temp': 'text', 'shell': 'text', 'capabilities': 'text', 'dropped_env': 'text', 'policy': 'policy', 'default_policy': 'policy', 'max_message_bytes': 'plain'},
    'method_list': {'methods': 'text'},
}


_SIGNATURES: dict[str, Signature] = {
    'fs.resolve': ({'no_follow': 'plain', 'path': 'text', 'cwd': 'text'}, 'path', None, None, None),
    'fs.stat': ({'no_follow': 'plain', 'path': 'text', 'cwd': 'text'}, 'stat', None, None, None),
    'fs.read': ({'binary': 'plain', 'path': 'text', 'cwd': 'text', 'encoding': 'text', 'max_bytes': 'plain', 'offset': 'plain', 'length': 'plain'}, 'content', None, None, 'data'),
    'fs.open_read': ({'binary': 'plain', 'path': 'text', 'cwd': 'text', 'encoding': 'text', 'max_bytes': 'plain', 'offset': 'plain', 'length': 'plain'}, 'content', 'stream', None, 'data'),
    'fs.read_lines': ({'max_line_bytes': 'plain', 'path': 'text', 'cwd': 'text', 'encoding': 'text', 'first': 'plain', 'count': 'plain', 'max_bytes': 'plain'}, 'page', None, None, 'data'),
    'fs.list': ({'max_entries': 'plain', 'path': 'text', 'cwd': 'text', 'cursor': 'text'}, 'listing', None, None, None),
    'fs.watch': ({'max_queued': 'plain', 'path': 'text', 'cwd': 'text', 'recursive': 'plain', 'no_ignore': 'plain'}, None, 'watch', None, None),
    'watch.next': ({}, 'watch_events', None, None, None),
    'watch.poll': ({}, 'watch_events', None, None, None),
    'fs.write': ({'if_absent': 'plain', 'path': 'text', 'cwd': 'text', 'policy': 'policy', 'text': 'text', 'data': 'bytes', 'encoding': 'text', 'if_version': 'text', 'bom': 'plain', 'in_place': 'plain', 'no_sync': 'plain', 'mode': 'plain', 'with_diff': 'plain', 'with_old': 'plain'}, 'change', None, 'data', 'diff'),
    'fs.open_write': ({'if_absent': 'plain', 'path': 'text', 'cwd': 'text', 'policy': 'policy', 'text': 'text', 'data': 'bytes', 'encoding': 'text', 'if_version': 'text', 'bom': 'plain', 'in_place': 'plain', 'no_sync': 'plain', 'mode': 'plain', 'with_diff': 'plain', 'with_old': 'plain'}, None, 'stream', 'data', None),
    'fs.edit': ({'in_place': 'plain', 'path': 'text', 'cwd': 'text', 'policy': 'policy', 'old_text': 'text', 'new_text': 'text', 'replacements': 'replacement', 'encoding': 'text', 'if_version': 'text', 'max_bytes': 'plain', 'all': 'plain', 'no_sync': 'plain', 'with_diff': 'plain', 'with_old': 'plain'}, 'change', None, None, 'diff'),
    'fs.mkdir': ({'if_absent': 'plain', 'path': 'text', 'cwd': 'text', 'policy': 'policy', 'mode': 'plain'}, None, None, None, None),
    'fs.remove': ({'recursive': 'plain', 'path': 'text', 'cwd': 'text', 'policy': 'policy', 'if_version': 'text'}, None, None, None, None),
    'fs.rename': ({'no_replace': 'plain', 'from': 'text', 'to': 'text', 'cwd': 'text', 'policy': 'policy', 'if_version': 'text', 'across_mounts': 'plain'}, None, None, None, None),
    'fs.copy': ({'no_replace': 'plain', 'from': 'text', 'to': 'text', 'cwd': 'text', 'policy': 'policy', 'if_version': 'text', 'across_mounts': 'plain'}, 'change', None, None, 'diff'),
    'fs.chmod': ({'mode': 'plain', 'path': 'text', 'cwd': 'text', 'policy': 'policy'}, None, None, None, None),
    'fs.symlink': ({'path': 'text', 'target': 'text', 'cwd': 'text', 'policy': 'policy'}, None, None, None, None),
    'fs.copy_tree': ({'no_replace': 'plain', 'from': 'text', 'to': 'text', 'cwd': 'text', 'policy': 'policy', 'no_sync': 'plain'}, 'copied', None, None, None),
    'fs.find': ({'max_entries': 'plain', 'path': 'text', 'cwd': 'text', 'globs': 'text', 'cursor': 'text', 'hidden': 'plain', 'no_ignore': 'plain', 'follow': 'plain', 'max_depth': 'plain', 'sort': 'plain', 'threads': 'plain', 'max_bytes': 'plain', 'type': 'plain', 'paths_only': 'plain'}, 'found', None, None, None),
    'fs.search': ({'max_matches': 'plain', 'pattern': 'text', 'paths': 'text', 'cwd': 'text', 'globs': 'text', 'cursor': 'text', 'hidden': 'plain', 'no_ignore': 'plain', 'follow': 'plain', 'max_depth': 'plain', 'sort': 'plain', 'threads': 'plain', 'max_bytes': 'plain', 'literal': 'plain', 'ignore_case': 'plain', 'word': 'plain', 'multiline': 'plain', 'before': 'plain', 'after': 'plain', 'files_only': 'plain', 'counts': 'plain', 'max_line_bytes': 'plain'}, 'matches', None, None, None),
    'fs.apply': ({'dry_run': 'plain', 'changes': 'file_change', 'cwd': 'text', 'policy': 'policy', 'if_version': 'text', 'max_bytes': 'plain', 'max_undo_bytes': 'plain', 'max_diff_bytes': 'plain', 'undo_mode': 'plain', 'no_diff': 'plain', 'no_sync': 'plain'}, 'applied', None, None, 'diff'),
    'process.spawn': ({'lifetime': 'plain', 'argv': 'text', 'cwd': 'text', 'policy': 'policy', 'env': 'text', 'unset': 'text', 'env_base': 'plain', 'control': 'plain', 'stdin_mode': 'plain', 'stdout_mode': 'plain', 'stderr_mode': 'plain', 'spill': 'plain', 'input': 'bytes', 'head_bytes': 'plain', 'tail_bytes': 'plain', 'spill_bytes': 'plain', 'timeout_ms': 'plain', 'grace_ms': 'plain', 'rlimits': 'rlimit', 'keep_spill': 'plain', 'rows': 'plain', 'columns': 'plain', 'term': 'text', 'spill_overflow': 'plain', 'stderr_head_bytes': 'plain', 'stderr_tail_bytes': 'plain', 'stderr_spill_bytes': 'plain'}, 'spawned', 'process', 'input', None),
    'process.which': ({'env_base': 'plain', 'program': 'text', 'cwd': 'text', 'env': 'text', 'unset': 'text'}, 'path', None, None, None),
    'process.wait': ({'event': 'plain'}, 'status', None, None, None),
    'process.terminate': ({}, 'status', None, None, None),
    'process.signal': ({'signal': 'plain', 'target': 'plain'}, None, None, None, None),
    'process.members': ({}, 'members', None, None, None),
    'process.output': ({'channel': 'plain', 'offset': 'plain', 'max_bytes': 'plain', 'wait': 'plain', 'text': 'plain'}, 'output', None, None, 'data'),
    'stream.read': ({'max_bytes': 'plain'}, 'chunk', None, None, 'data'),
    'stream.write': ({'data': 'bytes'}, 'written', None, 'data', None),
    'stream.end': ({}, 'change', None, None, 'diff'),
    'terminal.open': ({'lifetime': 'plain', 'argv': 'text', 'cwd': 'text', 'policy': 'policy', 'env': 'text', 'unset': 'text', 'env_base': 'plain', 'control': 'plain', 'stdin_mode': 'plain', 'stdout_mode': 'plain', 'stderr_mode': 'plain', 'spill': 'plain', 'input': 'bytes', 'head_bytes': 'plain', 'tail_bytes': 'plain', 'spill_bytes': 'plain', 'timeout_ms': 'plain', 'grace_ms': 'plain', 'rlimits': 'rlimit', 'keep_spill': 'plain', 'rows': 'plain', 'columns': 'plain', 'term': 'text', 'spill_overflow': 'plain', 'stderr_head_bytes': 'plain', 'stderr_tail_bytes': 'plain', 'stderr_spill_bytes': 'plain'}, 'spawned', 'terminal', 'input', None),
    'terminal.write': ({'data': 'bytes'}, 'written', None, 'data', None),
    'terminal.resize': ({'rows': 'plain', 'columns': 'plain'}, None, None, None, None),
    'terminal.inspect': ({}, 'terminal_state', None, None, None),
    'terminal.wait_input': ({'no_poll': 'plain'}, 'terminal_state', None, None, None),
    'terminal.signal': ({'signal': 'plain'}, 'signalled', None, None, None),
    'terminal.kill': ({'spare': 'member'}, None, None, None, None),
    'sandbox.denied_hosts': ({'wait': 'plain', 'after': 'plain'}, 'denials', None, None, None),
    'sandbox.allow_host': ({'host': 'text', 'policy': 'policy'}, None, None, None, None),
    'sandbox.infer_denials': ({'output': 'text', 'cwd': 'text', 'policy': 'policy'}, 'denials', None, 'output', None),
    'port.connect': ({'port': 'plain', 'path': 'text', 'cwd': 'text', 'policy': 'policy'}, None, 'stream', None, None),
    'port.check': ({'port': 'plain', 'path': 'text', 'cwd': 'text', 'policy': 'policy'}, None, None, None, None),
    'process.ports': ({'wait': 'plain', 'port': 'plain'}, 'ports', None, None, None),
    'run': ({'pty': 'plain', 'command': 'text', 'argv': 'text', 'cwd': 'text', 'timeout_ms': 'plain', 'spawn': 'spawn_options', 'unattended': 'plain', 'rendered': 'plain'}, 'run_result', None, None, None),
    'patch': ({'dry_run': 'plain', 'text': 'text', 'data': 'bytes', 'cwd': 'text', 'policy': 'policy', 'encoding': 'text', 'if_version': 'text', 'max_bytes': 'plain', 'max_undo_bytes': 'plain', 'max_diff_bytes': 'plain', 'undo_mode': 'plain', 'no_diff': 'plain', 'no_sync': 'plain', 'reverse': 'plain', 'strip': 'plain', 'binary': 'plain'}, 'applied', None, 'data', 'diff'),
    'shell.open': ({'env_base': 'plain', 'cwd': 'text', 'policy': 'policy', 'env': 'text', 'unset': 'text', 'program': 'text', 'startup_files': 'text', 'timeout_ms': 'plain', 'head_bytes': 'plain', 'scrollback_bytes': 'plain', 'rows': 'plain', 'columns': 'plain', 'unattended': 'plain', 'rendered': 'plain', 'restart': 'plain', 'spill': 'plain', 'spill_bytes': 'plain'}, None, 'shell', None, None),
    'shell.run': ({'no_poll': 'plain', 'timeout_ms': 'plain', 'command': 'text', 'until': 'text'}, 'shell_reply', None, None, 'output'),
    'shell.send': ({'no_poll': 'plain', 'timeout_ms': 'plain', 'text': 'text', 'keys': 'text', 'paste': 'plain', 'until': 'text'}, 'shell_reply', None, None, 'output'),
    'shell.wait': ({'no_poll': 'plain', 'timeout_ms': 'plain', 'until': 'text', 'until_output': 'plain', 'preempt': 'plain'}, 'shell_reply', None, None, 'output'),
    'shell.interrupt': ({'no_poll': 'plain', 'timeout_ms': 'plain', 'until': 'text', 'until_output': 'plain', 'preempt': 'plain'}, 'shell_reply', None, None, 'output'),
    'shell.screen': ({}, 'screen', None, None, None),
    'shell.scrollback': ({'max_lines': 'plain', 'first_line': 'plain'}, 'scrollback', None, None, 'text'),
    'shell.resize': ({'rows': 'plain', 'columns': 'plain'}, None, None, None, None),
    'shell.terminate': ({}, None, None, None, None),
    'shell.kill': ({'no_poll': 'plain', 'timeout_ms': 'plain', 'until': 'text', 'until_output': 'plain', 'preempt': 'plain'}, 'shell_reply', None, None, 'output'),
    'shell.spawn': ({'lifetime': 'plain', 'argv': 'text', 'cwd': 'text', 'policy': 'policy', 'env': 'text', 'unset': 'text', 'env_base': 'plain', 'control': 'plain', 'stdin_mode': 'plain', 'stdout_mode': 'plain', 'stderr_mode': 'plain', 'spill': 'plain', 'input': 'bytes', 'head_bytes': 'plain', 'tail_bytes': 'plain', 'spill_bytes': 'plain', 'timeout_ms': 'plain', 'grace_ms': 'plain', 'rlimits': 'rlimit', 'keep_spill': 'plain', 'rows': 'plain', 'columns': 'plain', 'term': 'text', 'spill_overflow': 'plain', 'stderr_head_bytes': 'plain', 'stderr_tail_bytes': 'plain', 'stderr_spill_bytes': 'plain'}, 'spawned', 'process', 'input', None),
    'shell.ports': ({'wait': 'plain', 'port': 'plain'}, 'ports', None, None, None),
    'lsp.open': ({'max_pending': 'plain', 'argv': 'text', 'root': 'text', 'spawn': 'spawn_options', 'capabilities': 'json', 'options': 'json', 'handled': 'text', 'start_ms': 'plain', 'shutdown_ms': 'plain', 'max_message_bytes': 'plain', 'max_queued_bytes': 'plain', 'max_documents': 'plain', 'edits': 'plain', 'no_watch': 'plain'}, 'lsp_server', 'lsp', None, None),
    'lsp.request': ({'method': 'text', 'params': 'json'}, 'lsp_reply', None, None, None),
    'lsp.notify': ({'method': 'text', 'params': 'json'}, None, None, None, None),
    'lsp.next': ({}, 'lsp_event', None, None, None),
    'lsp.respond': ({'id': 'text', 'result': 'json', 'error': 'json'}, None, None, None, None),
    'lsp.open_document': ({'path': 'text', 'cwd': 'text', 'language': 'text', 'encoding': 'text', 'text': 'text'}, 'lsp_document', None, None, 'text'),
    'lsp.close_document': ({'path': 'text', 'cwd': 'text', 'language': 'text', 'encoding': 'text', 'text': 'text'}, None, None, None, None),
    'lsp.diagnostics': ({'recheck': 'plain', 'path': 'text', 'cwd': 'text', 'language': 'text', 'encoding': 'text', 'quiet_ms': 'plain', 'timeout_ms': 'plain'}, 'lsp_diagnosis', None, None, None),
    'lsp.apply': ({'dry_run': 'plain', 'edit': 'json', 'path': 'text', 'cwd': 'text', 'id': 'text', 'policy': 'policy', 'if_version': 'text', 'max_bytes': 'plain', 'max_undo_bytes': 'plain', 'max_diff_bytes': 'plain', 'undo_mode': 'plain', 'no_diff': 'plain', 'no_sync': 'plain', 'unchecked': 'plain'}, 'applied', None, None, 'diff'),
    'lsp.shutdown': ({}, 'lsp_ending', None, None, None),
    'frames.open': ({'max_queued': 'plain', 'max_bytes': 'plain'}, None, 'frames', None, None),
    'frames.read': ({}, 'frame', None, None, 'data'),
    'frames.write': ({'data': 'bytes'}, None, None, 'data', None),
    'frames.end': ({}, None, None, None, None),
    'port.forward': ({'port': 'plain', 'path': 'text', 'cwd': 'text', 'policy': 'policy', 'local_port': 'plain'}, 'forwarding', 'forward', None, None),
    'forward.next': ({}, 'forward_failure', None, None, None),
    'forward.drain': ({}, None, None, None, None),
    'local.open': ({'keeper_pool': 'plain', 'cwd': 'text', 'policy': 'policy', 'env': 'text', 'env_drop': 'text', 'env_keep': 'text', 'proxy': 'text', 'keeper_path': 'text', 'spill_bytes': 'plain', 'default_policy': 'policy'}, None, 'world', None, None),
    'remote.open': ({'max_ops': 'plain', 'host': 'text', 'carrier': 'text', 'ssh_config': 'text', 'ssh_options': 'text', 'remote_command': 'text', 'cwd': 'text', 'policy': 'policy', 'env_drop': 'text', 'env_keep': 'text', 'proxy': 'text', 'spill_bytes': 'plain', 'connect_ms': 'plain', 'lease_ms': 'plain', 'max_message_bytes': 'plain', 'window_bytes': 'plain', 'upload': 'plain', 'upload_from': 'text', 'default_policy': 'policy', 'resume_ms': 'plain'}, None, 'world', None, None),
    'remote.link': ({'wait': 'plain', 'after': 'plain'}, 'link', None, None, None),
    'delayed.open': ({'before_ms': 'plain', 'after_ms': 'plain', 'jitter_ms': 'plain', 'seed': 'wide', 'max_read': 'plain', 'max_write': 'plain'}, None, 'world', None, None),
    'delayed.held': ({'point': 'plain', 'name': 'text', 'at_least': 'plain'}, 'held_list', None, None, None),
    'delayed.hold': ({'points': 'plain', 'name': 'text', 'past_cancel': 'plain'}, None, None, None, None),
    'delayed.release': ({'id': 'plain'}, None, None, None, None),
    'delayed.fail': ({'code': 'plain', 'id': 'plain'}, None, None, None, None),
    'delayed.inject': ({'points': 'plain', 'name': 'text', 'code': 'plain', 'nth': 'plain'}, None, None, None, None),
    'delayed.disconnect': ({}, None, None, None, None),
    'world.info': ({}, 'info', None, None, None),
    'world.methods': ({}, 'method_list', None, None, None),
    'world.shutdown': ({}, None, None, None, None),
    'handle.close': ({}, None, None, None, None),
}
