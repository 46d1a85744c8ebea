// A long session of an agent with `execworld mcp`, through the official client.
import assert from 'node:assert/strict'
import { createInterface } from 'node:readline'
import { connect } from '../mcp/support.mjs'

const cleanups = []
const { client, call, ok, fails, bash } = await connect({ after: (cleanup) => cleanups.unshift(cleanup) })

async function files(path) {
  await ok('write', { path, content: 'one\n'.repeat(1000) })
  await ok('edit', { path, old_text: 'one', new_text: 'two', all: true })
  await ok('patch', { patch: `--- /dev/null\n+++ b/new/${path}\n@@ -0,0 +1 @@\n+three\n` })
  const [found] = await Promise.all([ok('grep', { pattern: 'thre+' }), ok('glob', { pattern: '*' }), ok('read', { path }), ok('read', { path: '.' })])
  assert.equal(found.count, 1)
  await ok('undo')
  await fails('edit', { path, old_text: 'absent', new_text: '' })
  await fails('write', { path: '../outside', content: '' })
  await bash(`rm ${path}`)
}

async function commands(round) {
  assert.equal((await bash('read line; echo "<$line>"')).state, 'waiting')
  assert.match((await ok('bash_input', { text: 'typed\n' })).text, /<typed>/)
  assert.ok((await bash('seq 10000')).output_file)
  const { job } = await bash('seq 10000; cat', { background: true, until: '10000' })
  await ok('bash_input', { job, text: 'typed\n' })
  await ok('bash_input', { job, action: 'kill' })
  await assert.rejects(call('bash', { command: 'sleep 60' }, { signal: AbortSignal.timeout(20) }))
  await ok('bash_input', { action: 'kill' })
  await bash(round % 10 ? 'true' : 'exit')
}

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]()
for (let round = 0; !(await lines.next()).done; round++) {
  await files(`file-${round}`)
  await commands(round)
  await client.listTools()
  globalThis.gc()
  console.log(String(process.memoryUsage().heapUsed >> 10))
}
for (const cleanup of cleanups) await cleanup()
