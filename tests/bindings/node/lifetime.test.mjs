import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import test from 'node:test'
import { executable, open } from 'execworld'
import { gone, host, scratch, world } from './support.mjs'

const withSleeper = `
  import { open } from 'execworld'
  const world = await open()
  let sleeper = await world.spawn(['sleep', '100'])
  console.log(sleeper.pid)
`

test('an idle world lets its host exit, and leaves nothing running', async (t) => {
  const program = host(t, withSleeper)
  await gone(await program.line())
  assert.equal(await program.exited, 0)
})

test('a host that is killed leaves nothing running', async (t) => {
  const program = host(t, `${withSleeper} await sleeper.wait()`)
  const pid = await program.line()
  program.child.kill('SIGKILL')
  await gone(pid)
})

test("Ctrl-C at the host's terminal leaves the world to the host", async (t) => {
  const program = host(t, `
    const interrupted = new Promise((resolve) => process.on('SIGINT', resolve))
    process.stdin.resume()
    ${withSleeper}
    await interrupted
    console.log((await sleeper.members()).members.length)
    process.exit()`)
  await program.line()
  process.kill(-program.child.pid, 'SIGINT')
  assert.equal(await program.line(), '1')
})

test('a remote world outlasts a blocked loop', async (t) => {
  const leaseMs = 2000
  const w = await world(t, { via: [executable(), 'serve'], leaseMs })
  const running = w.run('seq 200000')
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2.5 * leaseMs)
  assert.equal((await running).out.total, 1288895)
  assert.equal((await w.run('true')).exitCode, 0)
})

test('a world with resumeMs outlasts its carrier', async (t) => {
  // The first `cat` stands for ssh. The server can name it, as the far side is this machine.
  const w = await world(t, { via: `exec 3<&0; sh -c 'echo $$; exec cat' <&3 | { read -r PID; export PID; exec '${executable()}' serve; }`,
    resumeMs: 60_000, leaseMs: 1000 })
  const shell = await w.shell()
  await shell.run('kept=yes')
  const changed = w.remote.link({ wait: true })
  await shell.run('kill $PID')
  assert.equal((await changed).state, 'reconnecting')
  assert.equal((await shell.run('echo $kept')).output, 'yes\n')
  assert.ok((await w.remote.link()).changes >= 2)
})

test('a dropped handle and a dropped world close when they are collected', async (t) => {
  for (const kept of ['world', 'null']) {
    const program = host(t, `
      import { open } from 'execworld'
      async function start() {
        const world = await open()
        console.log((await world.spawn(['sleep', '100'])).pid)
        globalThis.kept = ${kept}
      }
      await start()
      const collecting = setInterval(gc, 10)
      process.stdin.resume().on('end', () => clearInterval(collecting))`, ['--expose-gc'])
    await gone(await program.line())
    assert.equal(program.child.exitCode, null)
    program.child.stdin.end()
    assert.equal(await program.exited, 0)
  }
})

test('terminating a worker thread ends what its world started', async (t) => {
  const source = `(async () => {
    const sleeper = await (await require('execworld').open()).spawn(['sleep', '100'])
    require('node:worker_threads').parentPort.postMessage(sleeper.pid)
    await sleeper.wait()
  })()`
  const program = host(t, `
    import { once } from 'node:events'
    import { Worker } from 'node:worker_threads'
    const worker = new Worker(${JSON.stringify(source)}, { eval: true, execArgv: [] })
    const [pid] = await once(worker, 'message')
    await worker.terminate()
    console.log(pid)
    process.stdin.resume()`)
  await gone(await program.line())
  program.child.stdin.end()
  assert.equal(await program.exited, 0)
})

test('when the child dies, pending calls are outcome_unknown with its last words', async (t) => {
  const directory = scratch(t)
  const real = executable()
  writeFileSync(join(directory, 'wrapper'), `#!/bin/sh\necho $$ >${directory}/pid; echo last words >&2; exec '${real}' "$@"`, { mode: 0o755 })
  t.after(() => { process.env.EXECWORLD_EXECUTABLE = real })
  process.env.EXECWORLD_EXECUTABLE = join(directory, 'wrapper')
  const w = await open({ workspace: directory })
  await assert.rejects(w.run('kill -9 $(cat pid); sleep 60'), { code: 'outcome_unknown', effect: 'unknown', message: /SIGKILL: last words/ })
  await assert.rejects(w.run('true'), { code: 'disconnected', effect: 'none' })
  await w.close()
  process.env.EXECWORLD_EXECUTABLE = join(directory, 'missing')
  await assert.rejects(open(), { code: 'exec_failed', message: /missing/ })
})
