// A long-lived host of the Node package. Its rounds alternate between a sandbox and a remote world.
import assert from 'node:assert/strict'
import { createInterface } from 'node:readline'
import { setImmediate } from 'node:timers/promises'
import { executable, open } from 'execworld'

async function files(world, name) {
  const watch = await world.fs.watch('.')
  const { version } = await world.fs.write(name, 'one\n'.repeat(1000))
  await world.fs.edit(name, 'one', 'two', { all: true, ifVersion: version })
  const { undo } = await world.patch(`--- /dev/null\n+++ b/new/${name}\n@@ -0,0 +1 @@\n+three\n`)
  assert.equal((await world.fs.search('thre+')).matches.length, 1)
  await world.fs.apply(undo)
  assert.equal((await (await world.fs.openRead(name)).text()).length, 4000)
  await world.fs.remove(name)
  await assert.rejects(world.fs.read(name), { code: 'not_found' })
  await watch.next()
  await watch.close()
}

async function processes(world) {
  assert.equal((await world.run('sleep 60 & seq 20000')).leftovers, 1)
  await assert.rejects(world.run('sleep 60', { signal: AbortSignal.timeout(10) }), { code: 'timed_out' })
  const cat = await world.spawn(['cat'])
  cat.stdin.end(Buffer.alloc(1 << 20))
  assert.equal((await cat.stdout.text()).length, 1 << 20)
  await cat.close()
  const terminal = await world.terminal(['head', '-n', '1'])
  await terminal.write('typed\n')
  assert.match(await terminal.stdout.text(), /typed/)
  await terminal.close()
  await world.spawn(['sleep', '60']) // Dropped, for the collector to close.
}

async function commands(shell) {
  assert.equal((await shell.run('seq 2000; read line; echo "<$line>"')).state, 'waiting')
  assert.match((await shell.send('typed\n')).output, /<typed>/)
}

const worlds = [await open({ sandbox: 'workspace-write' }), await open({ via: [executable(), 'serve'] })]
// A scrollback grows until it is full, so it is one that fills while the host warms up.
const shells = await Promise.all(worlds.map((world) => world.shell({ scrollbackBytes: 1 << 16 })))
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]()
for (let round = 0; !(await lines.next()).done; round++) {
  const world = worlds[round % 2]
  await Promise.all([files(world, `file-${round}`), processes(world), commands(shells[round % 2])])
  await (await open()).close()
  globalThis.gc()
  await setImmediate() // Buffers are freed after the collection that finds them.
  globalThis.gc()
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  console.log(String((heapUsed + arrayBuffers) >> 10))
}
await Promise.all(worlds.map((world) => world.close()))
