// The harness's subprocess service on a world.
import { finished } from 'node:stream/promises'
import { PassThrough } from 'node:stream'
import type { Context } from '@deepseek-ai/cordis'
import { type SandboxPolicy, SandboxUnavailableError } from '@deepseek-ai/dsh-sandbox'
import {
  type SubprocessHandle, type SubprocessOutputMode, SubprocessRuntime, type SubprocessSpawnSpec, type SubprocessTerminalHandle,
  type SubprocessTerminalSpawnSpec,
} from '@deepseek-ai/dsh-subprocess'
import { ExecworldError, type ProcessSpawnOptions, type Terminal, type World } from 'execworld'
import { WorldProcess, ignore, outcomeOf } from './process.js'
import { policyOf, unwrap } from './sandbox.js'

/** To the library 0 is the default, and -1 is none. */
const amount = (bytes: number): number => Math.floor(bytes) || -1

/** As in the harness's own provider, what a command leaves running lasts until it is terminated, or the plugin is. */
function common(spec: SubprocessSpawnSpec | SubprocessTerminalSpawnSpec, confined?: SandboxPolicy): ProcessSpawnOptions {
  const unset = Object.entries(spec.env ?? {}).flatMap(([name, value]) => value === undefined ? [name] : [])
  return { cwd: spec.cwd, env: spec.env, unset, graceMs: amount(Math.ceil(spec.graceMs)), lifetime: 'handle', policy: confined && policyOf(confined) }
}

function collection(mode: SubprocessOutputMode): { mode: 'collect' | 'stream', tail?: number, spill?: number } {
  // A limit of one byte withdraws the file of a stream that asked for none.
  return typeof mode === 'object' ? { mode: 'collect', tail: amount(mode.maxBytes), spill: Math.floor(mode.spill?.maxBytes ?? 1) } : { mode: 'stream' }
}

function stdioOf({ stdio: { stdin, stdout, stderr } }: SubprocessSpawnSpec): ProcessSpawnOptions {
  const [out, err] = [collection(stdout), collection(stderr)]
  const spills = [stdout, stderr].some((mode) => typeof mode === 'object' && mode.spill)
  return {
    ...typeof stdin === 'object' ? { input: stdin.data } : { stdinMode: stdin === 'pipe' ? 'stream' : 'null' },
    stdoutMode: out.mode, stderrMode: err.mode, headBytes: -1, tailBytes: out.tail, stderrTailBytes: err.tail,
    spillOverflow: spills, keepSpill: spills, spillBytes: out.spill, stderrSpillBytes: err.spill,
  }
}

/** As Node reports a failed spawn, which is what the harness looks for. */
function spawnFailure(error: unknown, program: string | undefined, confined?: SandboxPolicy): never {
  if (!(error instanceof ExecworldError)) throw error
  if (confined && error.code === 'sandbox_unavailable') throw new SandboxUnavailableError(confined.mode, error.message)
  const code = error.errno ?? (error.code === 'exec_not_found' ? 'ENOENT' : error.code)
  throw Object.assign(new Error(error.message, { cause: error }), { code, syscall: `spawn ${String(program)}`, path: program })
}

function unlessClosed(error: unknown): undefined {
  if (error instanceof ExecworldError && (error.code === 'closed' || error.code === 'not_found')) return undefined
  throw error
}

function terminalHandle(terminal: Terminal): SubprocessTerminalHandle {
  const output = terminal.stdout ?? new PassThrough().end()
  const done = terminal.wait().then(outcomeOf)
  Promise.allSettled([done, terminal.wait({ event: 'quiescent' }), finished(output)]).then(() => terminal.close()).catch(ignore)
  let terminating: Promise<void> | undefined
  return {
    pid: terminal.pid,
    output,
    done,
    write: async (data) => { await terminal.write(data) },
    async inspectForeground() {
      const state = await terminal.inspect().catch(unlessClosed)
      return state?.group ? { processGroupId: state.group, inputWaiting: state.inputWait === 'yes' } : undefined
    },
    signalForeground: async (signal) => (await terminal.signalForeground(signal)).group,
    terminate: () => terminating ??= terminal.terminate().then(ignore, unlessClosed),
  }
}

export class WorldSubprocess extends SubprocessRuntime {
  constructor(ctx: Context, private readonly world: World) {
    super(ctx)
  }

  async resolveExecutable(command: string, env?: Readonly<Record<string, string>>, signal?: AbortSignal): Promise<string> {
    if (command.includes('/') && !command.startsWith('/'))
      throw new Error(`${command} is a relative path, which has no base here: give an absolute path or a bare name`)
    return (await this.world.which(command, { env, signal })).path
  }

  spawn(spec: SubprocessSpawnSpec): SubprocessHandle {
    spec.signal?.throwIfAborted()
    const { argv, confined } = unwrap(spec.argv)
    const started = this.world.spawn(argv, { ...common(spec, confined), ...stdioOf(spec) })
    return new WorldProcess(started.catch((error: unknown) => spawnFailure(error, argv[0], confined)), spec)
  }

  async spawnTerminal(spec: SubprocessTerminalSpawnSpec): Promise<SubprocessTerminalHandle> {
    const { argv, confined } = unwrap(spec.argv)
    const started = this.world.terminal(argv, { ...common(spec, confined), rows: spec.rows, columns: spec.cols, signal: spec.signal })
    return terminalHandle(await started.catch((error: unknown) => {
      spec.signal?.throwIfAborted()
      return spawnFailure(error, argv[0], confined)
    }))
  }
}
