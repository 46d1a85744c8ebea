// Opening a world of any kind from one set of options.
import { type Fields, snake } from './codec.js'
import { Connection } from './connection.js'
import { ExecworldError } from './errors.js'
import { executable } from './executable.js'
import { type DelayedOpenOptions, type LocalOpenOptions, type Policy, type RemoteOpenOptions, structs } from './generated.js'
import { checked } from './handle.js'
import type { World } from './handles.js'
import { Session } from './session.js'

/** A policy's fields, such as `workspace` and `noNetwork`, can be given here directly. */
export interface OpenOptions extends LocalOpenOptions, Omit<RemoteOpenOptions, 'host' | 'carrier'>, Omit<Policy, 'mode'> {
  /** What may be changed. By default anything. */
  sandbox?: 'full' | 'workspace-write' | 'read-only' | undefined
  /** Open the world on this destination of the user's ssh. It needs nothing installed. */
  ssh?: string | undefined
  /** Open it through a command whose stdin and stdout lead to `execworld serve`. */
  via?: string | readonly string[] | undefined
  /** Open it through a command that leads to a POSIX sh, such as `docker exec -i box sh`. */
  viaSh?: string | readonly string[] | undefined
  /** For tests: hold every call back by this many milliseconds, or as these options say. */
  delay?: number | DelayedOpenOptions | undefined
}

function opening({ sandbox, ssh, via, viaSh, policy, ...rest }: OpenOptions): [string, Fields] {
  const rules: Fields = { ...policy, ...sandbox && { mode: sandbox.replace('-', '_') } }
  const params: Fields = { policy: rules }
  for (const [key, value] of Object.entries<unknown>(rest)) {
    if (value !== undefined) (structs.policy?.[snake(key)] ? rules : params)[key] = value
  }
  const routes = [ssh, via, viaSh].filter((route) => route !== undefined)
  if (routes.length > 1) throw new ExecworldError('give only one of `ssh`, `via` and `viaSh`', 'invalid', 'none')
  if (!routes.length) return ['local.open', params]
  // A relative workspace would start from the cwd, which only the far side can resolve.
  if (params.cwd === undefined) [params.cwd, rules.workspace] = [rules.workspace, undefined]
  const line = via ?? viaSh
  params.upload ??= via === undefined
  return ['remote.open', { ...params, host: ssh, carrier: typeof line === 'string' ? ['/bin/sh', '-c', line] : line }]
}

/** Opens a world: on this machine, unless `ssh`, `via` or `viaSh` says otherwise. */
export async function open(given: OpenOptions = {}): Promise<World> {
  const { delay, signal, ...options } = checked('open', given)
  // npm only warns of `engines`, and Debian 12 ships Node 18.
  if (Number.parseInt(process.versions.node) < 20) {
    throw new ExecworldError(`execworld needs Node 20 or later, and this is ${process.versions.node}`, 'unsupported', 'none')
  }
  const [method, params] = opening(options)
  const connection = new Connection(executable())
  try {
    const world = await new Session(connection).call(undefined, method, params, signal) as World
    if (delay === undefined) return world
    return await world.call('delayed.open', typeof delay === 'number' ? { beforeMs: delay, afterMs: delay } : delay, { signal })
  } catch (error) {
    await connection.close()
    throw error
  }
}
