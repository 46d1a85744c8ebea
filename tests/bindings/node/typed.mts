// Compiled and not run: the package's declarations must accept this, and refuse each marked line.
import { ExecworldError, type RunResult, open } from 'execworld'

await using world = await open({ workspace: '.', sandbox: 'workspace-write', noNetwork: true })
const result: RunResult = await world.run(['make'], { timeoutMs: 1, env: process.env, signal: AbortSignal.timeout(1) })
const { text, version }: { text: string, version: string } = await world.fs.read('a')
await world.fs.edit('a', text, result.stdout, { ifVersion: version })
await using shell = await world.shell()
const state: 'running' | 'done' | 'waiting' | 'exited' = (await shell.send('y', { keys: ['Enter'] })).state
const child = await world.spawn(['cat'])
child.stdout?.pipe(process.stdout)
await child.signal('SIGINT', { target: 'range' })
for await (const { paths } of await world.fs.watch('.')) console.log(paths.length, state, ExecworldError)

// @ts-expect-error The option is timeoutMs.
await world.run('make', { timeout: 1 })
// @ts-expect-error There is no such mode.
await open({ sandbox: 'none' })
