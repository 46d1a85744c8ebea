// The harness's filesystem service on a world. A target's key is its canonical path there.
import { posix } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Context } from '@deepseek-ai/cordis'
import {
  FileSystem, type FsDirEntry, type FsEditOutcome, type FsEditRequest, FsError, type FsErrorCode, type FsInfo, type FsPathInfo, type FsTarget,
  FsTargetKey, FsVersion, type FsWriteIntent, type FsWriteOutcome,
} from '@deepseek-ai/dsh-fs'
import type { SandboxExecutionPolicy, SandboxMode } from '@deepseek-ai/dsh-sandbox'
import type {} from '@deepseek-ai/dsh-sandbox-policy'
import { type Change, type Entry, type ErrorCode, ExecworldError, type Stat, type World } from 'execworld'
import { policyOf } from './sandbox.js'

const CODES: Partial<Record<ErrorCode, FsErrorCode>> = {
  not_found: 'FS_NOT_FOUND', not_directory: 'FS_NOT_DIRECTORY', not_text: 'FS_NOT_TEXT', not_regular: 'FS_NOT_REGULAR_FILE',
  too_large: 'FS_TOO_LARGE', permission_denied: 'FS_PERMISSION_DENIED', policy_denied: 'FS_SANDBOX_DENIED',
  stale_version: 'FS_STALE_VERSION', exists: 'FS_NOT_OBSERVED', ambiguous: 'FS_AMBIGUOUS_EDIT', no_match: 'FS_EDIT_NOT_FOUND',
  cancelled: 'FS_ABORTED', timed_out: 'FS_ABORTED',
}

/** The most that the library hands back of a file's old content. */
const EDITABLE_BYTES = 16 << 20

function rethrow(error: unknown): never {
  throw error instanceof ExecworldError ? new FsError(error.message, CODES[error.code] ?? 'FS_IO_ERROR', { cause: error }) : error
}

function typeOf({ type }: Stat | Entry): FsInfo['type'] {
  return type === 'file' || type === 'directory' ? type : 'other'
}

function infoOf(found: Stat | Entry): FsInfo | undefined {
  return found.version === null ? undefined : { version: FsVersion(found.version), type: typeOf(found), ...found.type === 'file' && { size: found.bytes } }
}

const withLf = (text: string): string => text.replaceAll('\r\n', '\n')

/** The old content as a diff would start from it; null if it was no text. */
function textBefore({ oldData }: Change): string | null {
  if (oldData === null) return null
  // A byte that is not UTF-8 arrives as a lone surrogate.
  return oldData.isWellFormed() && !oldData.includes('\0') ? withLf(oldData.replace(/^\ufeff/, '')) : null
}

export class WorldFileSystem extends FileSystem {
  /** For each file that was changed here: the version that the harness got, and the hash of what was written. */
  private readonly written = new Map<string, { version: string | null, hash: string | null }>()

  constructor(ctx: Context, private readonly world: World) {
    super(ctx)
  }

  override get sandboxMode(): SandboxMode {
    return this.ctx.sandboxPolicy.defaultMode
  }

  async resolve(path: string, { cwd, signal }: { cwd?: string, signal?: AbortSignal } = {}): Promise<FsTarget> {
    const resolved = await this.world.fs.resolve(path, { cwd, signal }).catch(rethrow)
    const spelled = posix.isAbsolute(path) || (cwd && !path.startsWith('~')) ? posix.resolve(cwd ?? '/', path) : resolved.path
    return { targetKey: FsTargetKey(resolved.path), displayPath: spelled }
  }

  processPath(target: FsTarget): string {
    return target.targetKey
  }

  fileUrl(target: FsTarget): string {
    return pathToFileURL(target.targetKey).href
  }

  contains(parent: FsTarget, child: FsTarget): boolean {
    return posix.join(child.targetKey, '/').startsWith(posix.join(parent.targetKey, '/'))
  }

  async stat(target: FsTarget, signal?: AbortSignal): Promise<FsInfo | undefined> {
    return infoOf(await this.world.fs.stat(target.targetKey, { signal }).catch(rethrow))
  }

  async lstat(path: string, { cwd }: { cwd?: string } = {}, signal?: AbortSignal): Promise<FsPathInfo | undefined> {
    const found = await this.world.fs.stat(path, { cwd, noFollow: true, signal }).catch(rethrow)
    const info = infoOf(found)
    return info && found.type === 'symlink' ? { ...info, type: 'symlink' } : info
  }

  async readText(target: FsTarget, signal?: AbortSignal): Promise<string> {
    return (await this.world.fs.read(target.targetKey, { signal }).catch(rethrow)).text
  }

  async streamText(target: FsTarget, signal?: AbortSignal): Promise<AsyncIterable<string>> {
    const { handle } = await this.world.fs.openRead(target.targetKey, { signal }).catch(rethrow)
    return (async function* () {
      const decoder = new TextDecoder('utf-8', { ignoreBOM: true })
      try {
        for (let chunk; !(chunk = await handle.read({ signal }).catch(rethrow)).eof;) yield decoder.decode(chunk.data, { stream: true })
      } finally {
        await handle.close()
      }
    })()
  }

  async readBytes(target: FsTarget, signal: AbortSignal | undefined, maxBytes: number): Promise<Uint8Array> {
    // To the library a limit of 0 is the default one.
    const { data } = await this.world.fs.read(target.targetKey, { binary: true, maxBytes: Math.max(maxBytes, 1), signal }).catch(rethrow)
    if (data && data.length > maxBytes) throw new FsError(`${target.displayPath} is not empty`, 'FS_TOO_LARGE')
    return data ?? new Uint8Array()
  }

  async listDir(target: FsTarget, signal?: AbortSignal): Promise<FsDirEntry[]> {
    const entries: Entry[] = []
    for (let cursor: string | null | undefined; cursor !== null;) {
      const page = await this.world.fs.list(target.targetKey, { cursor, signal }).catch(rethrow)
      entries.push(...page.entries)
      cursor = page.cursor
    }
    return Promise.all(entries.map((entry) => this.child(target, entry, signal)))
  }

  async writeText(target: FsTarget, content: string, expected?: FsWriteIntent, signal?: AbortSignal,
    policy?: SandboxExecutionPolicy): Promise<FsWriteOutcome> {
    const change = await this.world.fs.write(target.targetKey, content.includes('\0') ? Buffer.from(content) : content, {
      ifAbsent: expected?.kind === 'createIfAbsent',
      ...this.guarded(target, expected?.kind === 'replaceIfVersion' ? expected : undefined, signal, policy),
    }).catch(rethrow)
    return { operation: change.created ? 'create' : 'update', version: await this.versionAfter(target, change), before: textBefore(change), after: withLf(content) }
  }

  async editText(target: FsTarget, { oldString, newString, replaceAll }: FsEditRequest, expected?: { version: FsVersion },
    signal?: AbortSignal, policy?: SandboxExecutionPolicy): Promise<FsEditOutcome> {
    const change = await this.world.fs.edit(target.targetKey, oldString, newString,
      { all: replaceAll, maxBytes: EDITABLE_BYTES, encoding: 'UTF-8', ...this.guarded(target, expected, signal, policy) }).catch(rethrow)
    const before = textBefore(change) ?? ''
    return { version: await this.versionAfter(target, change), before, after: before.replaceAll(withLf(oldString), () => withLf(newString)) }
  }

  /** A symlink stands for its target, or is `other` if that cannot be reached. */
  private async child(parent: FsTarget, entry: Entry, signal?: AbortSignal): Promise<FsDirEntry> {
    const path = posix.join(parent.targetKey, entry.name)
    const followed = entry.type === 'symlink' ? await this.world.fs.stat(path, { signal }).catch(() => undefined) : undefined
    const target = { targetKey: FsTargetKey(followed?.path ?? path), displayPath: posix.join(parent.displayPath, entry.name) }
    return { name: entry.name, type: 'other', target, ...infoOf(followed ?? entry) }
  }

  private guarded(target: FsTarget, expected: { version: FsVersion } | undefined, signal?: AbortSignal, policy?: SandboxExecutionPolicy) {
    const last = this.written.get(target.targetKey)
    const ifVersion = last && last.version === expected?.version ? last.hash : expected?.version
    return { ifVersion, signal, withOld: true, policy: policyOf(policy ?? this.ctx.sandboxPolicy.resolve()) }
  }

  /** The harness compares this with its next `stat`, so it is one. Another writer could come in before it,
   * so the next change that names it is guarded by the hash of what was really written. */
  private async versionAfter(target: FsTarget, change: Change): Promise<FsVersion> {
    const version = await this.world.fs.stat(target.targetKey).then((found) => found.version, () => null) ?? change.version
    this.written.set(target.targetKey, { version, hash: change.version })
    return FsVersion(version ?? '')
  }
}
