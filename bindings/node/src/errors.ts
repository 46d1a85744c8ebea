import type { Denial, LibraryCode, RunResult } from './generated.js'

/** Why a call failed. `command_failed` is from `run` with `check`. */
export type ErrorCode = LibraryCode | 'command_failed'

/** What became of the work. Only after `none` is it safe to try again. */
export type Effect = 'none' | 'partial' | 'done' | 'unknown'

/** Every failure of a call. */
export class ExecworldError<Result = unknown> extends Error {
  override readonly name = 'ExecworldError'
  /** The system error behind it, such as `ENOSPC`, if there was one. */
  declare errno?: string
  /** What the sandbox refused, if that is why it failed. */
  declare denial?: Denial
  /** What the call had to tell despite the failure, such as a cancelled run's output. */
  declare result?: Result

  constructor(message: string, readonly code: ErrorCode, readonly effect: Effect, options?: ErrorOptions) {
    super(message, options)
  }
}

const QUOTED_CHARACTERS = 2000

export function commandFailed(command: unknown, result: RunResult): ExecworldError<RunResult> {
  let ending = `exited with ${String(result.exitCode)}`
  if (result.timedOut) ending = 'timed out'
  else if (result.signal) ending = `was ended by signal ${String(result.signal)}`
  const words = (result.stderr || result.stdout).slice(-QUOTED_CHARACTERS).trimEnd()
  const message = `${JSON.stringify(command)} ${ending}${words && `:\n${words}`}`
  return Object.assign(new ExecworldError<RunResult>(message, 'command_failed', 'done'), { result })
}
