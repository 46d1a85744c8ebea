// A process that the harness gets at once, while the world is still starting it.
import { PassThrough, type Readable } from 'node:stream'
import { finished } from 'node:stream/promises'
import type { SubprocessHandle, SubprocessOutcome, SubprocessOutputMode, SubprocessSpawnSpec } from '@deepseek-ai/dsh-subprocess'
import { constants } from 'node:os'
import type { Process, Status } from 'execworld'
import { Mirror } from './output.js'

export const ignore = (): undefined => undefined

export function outcomeOf({ exitCode, signal }: Status): SubprocessOutcome {
  if (!signal) return { exitCode, signal: null }
  const name = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0]
  return name ? { exitCode: null, signal: name as NodeJS.Signals } : { exitCode: 128 + signal, signal: null }
}

function pipeFor(mode: unknown): PassThrough | undefined {
  return mode === 'pipe' ? new PassThrough().on('error', ignore) : undefined
}

function mirrorFor(channel: 'stdout' | 'stderr', mode: SubprocessOutputMode): Record<string, Mirror> {
  return typeof mode === 'object' ? { [channel]: new Mirror(channel, mode.maxBytes) } : {}
}

/** Settles when the source has ended. One of the harness's own streams stays open. */
function connect(source: Readable | null, pipe: PassThrough | undefined, inherited: NodeJS.WriteStream): Promise<void> {
  if (!source) return Promise.resolve()
  source.pipe(pipe ?? inherited, { end: Boolean(pipe) })
  pipe?.on('close', () => source.destroy())
  return finished(source).catch((error: unknown) => { pipe?.destroy(error as Error) })
}

export class WorldProcess implements SubprocessHandle {
  /** NaN until the world has started it. Unlike -1 or 0, that cannot be passed to `kill`. */
  pid = NaN
  readonly stdin: PassThrough | undefined
  readonly stdout: PassThrough | undefined
  readonly stderr: PassThrough | undefined
  readonly collected: { stdout?: Mirror, stderr?: Mirror }
  readonly done: Promise<SubprocessOutcome>
  readonly #started: Promise<Process>
  readonly #gone: Promise<unknown>

  constructor(started: Promise<Process>, { stdio, signal }: SubprocessSpawnSpec) {
    this.#started = started
    this.stdin = pipeFor(stdio.stdin)
    this.stdout = pipeFor(stdio.stdout)
    this.stderr = pipeFor(stdio.stderr)
    this.collected = { ...mirrorFor('stdout', stdio.stdout), ...mirrorFor('stderr', stdio.stderr) }
    this.#gone = started.then((child) => child.wait({ event: 'quiescent' }), ignore)
    this.done = started.then((child) => this.#attend(child), (error: unknown) => {
      for (const pipe of [this.stdin, this.stdout, this.stderr]) pipe?.end()
      throw error
    })
    const terminate = (): void => { this.terminate() }
    signal?.addEventListener('abort', terminate, { once: true })
    void this.#gone.catch(ignore).then(() => signal?.removeEventListener('abort', terminate))
    this.done.catch(ignore)
  }

  terminate(): void {
    this.#started.then((child) => child.terminate()).catch(ignore)
  }

  /** Rejects if the world was lost, since then nobody has seen the tree gone. */
  waitForExit(signal?: AbortSignal): Promise<boolean> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => { resolve(false) }
      signal?.addEventListener('abort', giveUp, { once: true })
      this.#gone.then(() => { resolve(true) }, reject).finally(() => signal?.removeEventListener('abort', giveUp))
      if (signal?.aborted) queueMicrotask(giveUp)
    })
  }

  async #attend(child: Process): Promise<SubprocessOutcome> {
    this.pid = child.pid
    if (child.stdin && this.stdin) this.stdin.pipe(child.stdin).on('error', (error) => this.stdin?.destroy(error))
    const mirrors = Object.values(this.collected)
    const outcome = child.wait({ event: 'output_end' }).then(async (status) => {
      await Promise.all(mirrors.map((mirror) => mirror.update(child, 'now')))
      return outcomeOf(status)
    })
    const uses = [outcome, this.#gone, ...mirrors.map((mirror) => mirror.follow(child)),
      connect(child.stdout, this.stdout, process.stdout), connect(child.stderr, this.stderr, process.stderr)]
    Promise.allSettled(uses).then(() => child.close()).catch(ignore)
    return outcome
  }
}
