// What the official clients would never send, and what they cannot show.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import test from 'node:test'
import { gone, scratch } from '../bindings/node/support.mjs'
import { execworld } from './support.mjs'

function start(t, ...args) {
  const cwd = scratch(t)
  const child = spawn(execworld, [...args, 'mcp'], { cwd, env: { PATH: process.env.PATH, HOME: cwd }, stdio: ['pipe', 'pipe', 'inherit'] })
  const exited = once(child, 'exit')
  t.after(() => child.stdin.end() && exited)
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  const say = async (line) => {
    child.stdin.write(`${line}\n`)
    return JSON.parse((await lines.next()).value)
  }
  const ask = (method, params) => say(JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }))
  const bash = async (command, more) => (await ask('tools/call', { name: 'bash', arguments: { command, ...more } })).result.content[0].text
  return { child, cwd, exited, say, ask, bash }
}

const asVersion = (version) => ({ _meta: { 'io.modelcontextprotocol/protocolVersion': version, 'io.modelcontextprotocol/clientCapabilities': {} } })

test('each generation of the protocol gets its own answers', async (t) => {
  const { ask } = start(t)
  for (const [asked, agreed] of [['2024-11-05', '2024-11-05'], ['2025-06-18', '2025-06-18'], ['1999-01-01', '2025-11-25']])
    assert.equal((await ask('initialize', { protocolVersion: asked })).result.protocolVersion, agreed)
  const { result } = await ask('server/discover', asVersion('2026-07-28'))
  assert.deepEqual([result.resultType, result.supportedVersions[0], result.cacheScope], ['complete', '2026-07-28', 'private'])
  const { error } = await ask('tools/list', asVersion('2099-01-01'))
  assert.deepEqual([error.code, error.data.requested, error.data.supported], [-32022, '2099-01-01', result.supportedVersions])
  assert.equal((await ask('tools/list')).result.resultType, undefined)
})

test('a broken line does not stop the next', async (t) => {
  const { say, ask } = start(t)
  assert.equal((await say('{"broken')).error.code, -32700)
  assert.equal((await ask('resources/list')).error.code, -32601)
  assert.equal((await ask('tools/call', { name: 'nope' })).error.code, -32602)
  assert.equal((await ask('tools/call')).error.code, -32602)
  assert.deepEqual((await ask('ping')).result, {})
})

test('a read that was cancelled does not count as seen, even if its answer was on its way', async (t) => {
  const { child, cwd, say, ask } = start(t)
  const read = { name: 'read', arguments: { path: 'a' } }
  const write = { name: 'write', arguments: { path: 'a', content: 'mine' } }
  await ask('tools/call', write)
  writeFileSync(join(cwd, 'a'), 'theirs')
  await say(JSON.stringify({ jsonrpc: '2.0', id: 'dropped', method: 'tools/call', params: read }))
  child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 'dropped' } })}\n`)
  assert.equal((await ask('tools/call', write)).result.structuredContent.error, 'stale_version')
  await ask('tools/call', read)
  assert.equal((await ask('tools/call', write)).result.isError, false)
})

test('a command can neither read nor write the transport', async (t) => {
  const { child, bash, ask } = start(t)
  const forged = `'{"jsonrpc":"2.0","id":1,"result":"forged"}'`
  const reached = await bash(`for fd in /proc/${child.pid}/fd/{0..30} /dev/fd/{3..9}; do (echo ${forged} >$fd) 2>/dev/null && echo reached $fd; done`)
  assert.doesNotMatch(reached, /reached \/proc/)
  assert.deepEqual((await ask('ping')).result, {})
})

test('when the client goes, so does every command', async (t) => {
  const { child, exited, bash } = start(t, '--sandbox', 'full')
  const pids = [await bash('setsid sleep 100 & echo pid $!'), await bash('echo pid $$; exec sleep 100', { background: true, until: '\n' })]
  child.stdout.destroy()
  child.stdin.destroy()
  assert.deepEqual(await exited, [0, null])
  for (const text of pids) await gone(/pid (\d+)/.exec(text)[1])
})
