// One `execworld rpc` child, and the calls that are pending on it.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { Socket } from 'node:net'
import { type Effect, type ErrorCode, ExecworldError } from './errors.js'

const LAST_WORDS = 4000
const NEWLINE = 10
const MOST_MIB = 128 // What `execworld rpc` takes in one request.

type Fields = Record<string, unknown>

/** An answer as it comes, and the bytes that followed its line in the pieces in which they were read. */
export interface Answer {
  id: number
  result?: Fields
  error?: { message: string, data: { code: ErrorCode, effect: Effect, errno?: string, denial?: Fields, result?: Fields } }
  content?: number
  pieces?: Buffer[]
}

export interface Request {
  method: string
  params: Fields
  raw?: boolean
  content?: Buffer | undefined
  signal?: AbortSignal | undefined
}

const cancels = new WeakMap<AbortSignal, Set<() => void>>()

function cancelAll(this: AbortSignal): void {
  for (const cancel of cancels.get(this) ?? []) cancel()
}

/** All calls share one listener, since Node warns of a leak at the eleventh. Gives the way to undo it. */
function onAbort(signal: AbortSignal, cancel: () => void): () => void {
  const all = cancels.get(signal) ?? new Set()
  cancels.set(signal, all.add(cancel))
  signal.addEventListener('abort', cancelAll)
  return () => {
    all.delete(cancel)
    if (!all.size) signal.removeEventListener('abort', cancelAll)
  }
}

function tooLarge(method: string, size: number): ExecworldError {
  return new ExecworldError(`${method}: ${String(size)} bytes are too many for one call, which takes ${String(MOST_MIB)} MiB; ` +
    "write them to a stream, from `fs.openWrite` or a process's `stdin`", 'too_large', 'none')
}

export class Connection {
  private readonly child: ChildProcessWithoutNullStreams
  private readonly pending = new Map<number, (answer: Answer | ExecworldError) => void>()
  private readonly exited: Promise<void>
  private readonly holds: { ref(): void, unref(): void }[]
  private lastId = 0
  private words = ''
  private ending: ExecworldError | undefined
  private readonly partialLine: Buffer[] = []
  private filling: Answer | undefined
  private missing = 0

  constructor(executable: string) {
    // In a session of its own, Ctrl-C at the host's terminal does not reach it. It ends everything
    // when the host's end of its pipes closes, however the host went.
    this.child = spawn(executable, ['rpc'], { detached: true })
    this.exited = new Promise((resolve) => {
      this.child.on('error', (error) => {
        this.fail(new ExecworldError(`cannot start execworld: ${error.message}`, 'exec_failed', 'none', { cause: error }))
        resolve()
      })
      this.child.on('close', (code, signal) => {
        const words = this.words.trim()
        const how = signal ? `was ended by ${signal}` : `exited with ${String(code)}`
        this.fail(new ExecworldError(`execworld ${how}${words && `: ${words}`}`, 'outcome_unknown', 'unknown'))
        resolve()
      })
    })
    this.child.stdin.on('error', () => undefined) // The child has gone, and `close` will say why.
    this.child.stdout.on('data', (chunk: Buffer) => { this.receive(chunk) })
    this.child.stderr.setEncoding('utf8').on('data', (text: string) => { this.words = (this.words + text).slice(-LAST_WORDS) })
    this.holds = [this.child, ...[this.child.stdout, this.child.stderr].filter((pipe) => pipe instanceof Socket)]
    this.keepHostAlive(false)
  }

  get open(): boolean {
    return !this.ending
  }

  /** Settles with the call's true outcome, also after its signal has fired. */
  request({ method, params, raw, content, signal }: Request): Promise<Answer> {
    if (this.ending) return Promise.reject(new ExecworldError(this.ending.message, this.ending.code, 'none'))
    const id = ++this.lastId
    const line = JSON.stringify({ jsonrpc: '2.0', id, method, params, raw, content: content?.length })
    const size = Buffer.byteLength(line) + 1 + (content?.length ?? 0)
    if (size > MOST_MIB << 20) return Promise.reject(tooLarge(method, size))
    const cancel = (): void => { this.notify('$/cancelRequest', { id }) }
    const unwatch = signal && onAbort(signal, cancel)
    if (!this.pending.size) this.keepHostAlive(true)
    // The copy is what lets the caller reuse its buffer at once.
    this.child.stdin.write(content ? Buffer.concat([Buffer.from(`${line}\n`), content]) : `${line}\n`)
    return new Promise((resolve, reject) => {
      this.pending.set(id, (answer) => {
        unwatch?.()
        if (answer instanceof ExecworldError) reject(answer)
        else resolve(answer)
      })
    })
  }

  notify(method: string, params: Fields): void {
    if (!this.ending) this.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', method, params })}\n`)
  }

  /** Settles once the child has gone, and with it all that it started. */
  close(): Promise<void> {
    this.ending ??= new ExecworldError('the world is closed', 'closed', 'none')
    this.keepHostAlive(true)
    this.child.stdin.end()
    return this.exited
  }

  private keepHostAlive(wanted: boolean): void {
    for (const each of this.holds) {
      if (wanted) each.ref()
      else each.unref()
    }
  }

  private fail(error: ExecworldError): void {
    this.ending ??= error.effect === 'none' ? error : new ExecworldError(error.message, 'disconnected', 'none')
    for (const settle of this.pending.values()) settle(error)
    this.pending.clear()
  }

  private deliver(answer: Answer): void {
    const settle = this.pending.get(answer.id)
    this.pending.delete(answer.id)
    if (!this.pending.size && !this.ending) this.keepHostAlive(false)
    settle?.(answer)
  }

  private receive(chunk: Buffer): void {
    for (let at = 0; at < chunk.length;) {
      if (this.filling) {
        const piece = chunk.subarray(at, at + this.missing)
        this.filling.pieces?.push(piece)
        this.missing -= piece.length
        at += piece.length
      } else {
        const end = chunk.indexOf(NEWLINE, at)
        if (end < 0) {
          this.partialLine.push(chunk.subarray(at))
          return
        }
        this.filling = JSON.parse(this.takeLine(chunk, at, end)) as Answer
        this.missing = this.filling.content ?? 0
        if (this.filling.content !== undefined) this.filling.pieces = []
        at = end + 1
      }
      if (!this.missing) {
        const answer = this.filling
        this.filling = undefined
        this.deliver(answer)
      }
    }
  }

  private takeLine(chunk: Buffer, start: number, end: number): string {
    if (!this.partialLine.length) return chunk.toString('utf8', start, end)
    return Buffer.concat([...this.partialLine.splice(0), chunk.subarray(start, end)]).toString()
  }
}
