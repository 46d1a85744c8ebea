// Turns a call on a handle into a request, and its answer into a result, an error or a new handle.
import { type Fields, type Signature, bytesOf, decode, encode } from './codec.js'
import type { Answer, Connection } from './connection.js'
import { ExecworldError, commandFailed } from './errors.js'
import { type Denial, type Output, type RunResult, type Status, Stream, signatures } from './generated.js'
import { Handle, type Link } from './handle.js'
import { Forward, Frames, Lsp, Process, Shell, Terminal, Watch, World } from './handles.js'
import { WorldStream } from './stream.js'

const classes: Record<string, typeof Handle | undefined> = {
  world: World, process: Process, terminal: Terminal, stream: Stream, watch: Watch, shell: Shell, lsp: Lsp, frames: Frames,
  forward: Forward,
}

/** What to wait for before a handle is given up, so that its close means that it is gone. */
const endings = new Map<unknown, string>([
  [World, 'world.shutdown'], [Process, 'process.terminate'], [Terminal, 'process.terminate'],
  [Shell, 'shell.terminate'], [Lsp, 'lsp.shutdown'],
])

const UNKNOWN: Signature = [{}, null, null, null, null]

const dropped = new FinalizationRegistry<() => void>((close) => { close() })

/** Where this package's params are not the library's own. */
function adapt(method: string, given: Fields): Fields {
  const { content, ...params } = given
  if (typeof content === 'string') params.text = content
  else if (content instanceof Uint8Array) params.data = content
  // To the library no content is an empty file, so a slip would wipe one.
  else if ('content' in given) throw new ExecworldError(`${method}: the content must be a string or a Uint8Array`, 'invalid', 'none')
  if (method === 'run') {
    const { command } = params
    return { ...params, check: undefined, ...Array.isArray(command) && { command: undefined, argv: command } }
  }
  if (method !== 'process.spawn') return params
  params.stdinMode ??= params.input === undefined ? 'stream' : undefined
  params.stdoutMode ??= 'stream'
  params.stderrMode ??= 'stream'
  return params
}

function present(struct: string, sent: Fields): Fields {
  const result = decode(struct, sent)
  if (struct !== 'run_result') return result
  // After a failure, any of the three may be missing.
  const { status, out, err } = result as { status: Status | null, out: Output | null, err: Output | null }
  return { ...status, stdout: out?.text ?? '', stderr: err?.text ?? '', dropped: (out?.dropped ?? 0) + (err?.dropped ?? 0), ...result }
}

function aborted(message: string, effect: ExecworldError['effect'], signal: AbortSignal): ExecworldError {
  const cause: unknown = signal.reason
  const timedOut = cause instanceof DOMException && cause.name === 'TimeoutError'
  return new ExecworldError(message, timedOut ? 'timed_out' : 'cancelled', effect, { cause })
}

function failure({ message, data }: NonNullable<Answer['error']>, struct: string | null, signal?: AbortSignal): ExecworldError {
  const error = data.code === 'cancelled' && signal?.aborted
    ? aborted(message, data.effect, signal)
    : new ExecworldError(message, data.code, data.effect)
  if (data.errno) error.errno = data.errno
  if (data.denial) error.denial = decode('denial', data.denial) as unknown as Denial
  if (data.result && struct) error.result = present(struct, data.result)
  return error
}

export class Session implements Link {
  constructor(private readonly connection: Connection) {}

  async call(handle: Handle | undefined, method: string, given: Fields, signal?: AbortSignal): Promise<unknown> {
    if (signal?.aborted) throw aborted(`${method}: cancelled before it began`, 'none', signal)
    const [table, struct, opens, sends, gets] = signatures[method] ?? UNKNOWN
    const params = adapt(method, given)
    const bulk = sends ? params[sends] : undefined
    const content = typeof bulk === 'string' || bulk instanceof Uint8Array ? bytesOf(bulk) : undefined
    const encoded = encode(table, content && sends ? { ...params, [sends]: undefined } : params)
    const answer = await this.connection.request({ method, params: { handle: handle?.number, ...encoded }, raw: gets !== null, content, signal })
    if (answer.error) throw failure(answer.error, struct, signal)
    const sent = answer.result ?? {}
    if (answer.pieces && gets) sent[gets] = Buffer.concat(answer.pieces)
    const result = struct ? present(struct, sent) : undefined
    // Using `handle` here also keeps it from being collected while its call is pending.
    if (opens) return this.opened(method, opens, sent.handles as Record<string, number>, result, handle)
    if (method === 'run' && given.check && (result?.exitCode !== 0 || result.timedOut))
      throw commandFailed(given.command, result as unknown as RunResult)
    return handle && result
  }

  async readPieces(stream: Handle, maxBytes: number): Promise<Buffer[]> {
    const { error, pieces } = await this.connection.request({ method: 'stream.read', params: { handle: stream.number, max_bytes: maxBytes }, raw: true })
    if (error) throw failure(error, null)
    return pieces ?? []
  }

  async close(handle: Handle): Promise<void> {
    dropped.unregister(handle)
    const ending = endings.get(handle.constructor)
    try {
      if (ending && this.connection.open) await this.call(handle, ending, {})
    } catch (error) {
      if (!(error instanceof ExecworldError && error.code === 'closed')) throw error
    } finally {
      for (const stream of Object.values(handle)) if (stream instanceof WorldStream) stream.destroy()
      if (handle instanceof World) await this.connection.close()
      else if (this.connection.open) await this.connection.request({ method: 'handle.close', params: { handle: handle.number } })
    }
  }

  private track<Made extends Handle>(made: Made): Made {
    dropped.register(made, this.closer(made.number, made instanceof World), made)
    return made
  }

  /** A method of its own, so that the function holds no handle. */
  private closer(handle: number, world: boolean): () => void {
    return () => {
      if (world) void this.connection.close()
      else this.connection.notify('handle.close', { handle })
    }
  }

  private opened(method: string, kind: string, numbers: Record<string, number>, info: unknown, parent?: Handle): unknown {
    const { [kind === 'terminal' ? 'process' : kind]: number = 0, ...channels } = numbers
    // The delayed world takes the place of the one that it wraps.
    if (method === 'delayed.open' && parent) dropped.unregister(parent)
    const made = this.track(new (classes[kind] ?? Handle)(this, number, parent))
    if (info) Object.assign(made, { info })
    for (const [channel, each] of Object.entries(channels)) {
      const stream = this.track(new Stream(this, each, made))
      Object.assign(made, { [channel]: new WorldStream(stream, channel !== 'stdin', channel === 'stdin' || channel === 'control') })
    }
    return made instanceof Stream ? new WorldStream(made, method !== 'fs.open_write', method !== 'fs.open_read') : made
  }
}
