import assert from 'node:assert/strict'
import { getEventListeners } from 'node:events'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import test from 'node:test'
import { ExecworldError, executable, open } from 'execworld'
import { gone, host, root, world } from './support.mjs'

const kinds = { local: {}, delayed: { delay: 1 }, remote: { via: [executable(), 'serve'] } }

for (const [kind, options] of Object.entries(kinds)) {
  test(`files, commands, streams and the shell work in a ${kind} world`, async (t) => {
    const w = await world(t, options)
    await w.fs.write('a.txt', 'h\u00e9\n')
    const { text, version } = await w.fs.read('a.txt')
    assert.equal(text, 'h\u00e9\n')
    await w.fs.edit('a.txt', { replacements: [{ oldText: 'h', newText: 'H' }], ifVersion: version })
    assert.equal(typeof (await w.fs.stat('a.txt')).mtimeNs, 'bigint')

    const ran = await w.run('cat a.txt; echo $X >&2; sleep 60 & exit 3', { env: { X: 'a b', Y: undefined } })
    assert.deepEqual([ran.exitCode, ran.stdout, ran.stderr, ran.leftovers], [3, 'H\u00e9\n', 'a b\n', 1])

    const cat = await w.spawn(['cat'])
    cat.stdin.end('through')
    assert.equal(await cat.stdout.text(), 'through')

    const shell = await w.shell()
    await shell.run('mkdir src && cd src')
    const { state, output } = await shell.run('basename $PWD')
    assert.deepEqual([state, output], ['done', 'src\n'])
  })
}

test('require and import give the same classes', () => {
  assert.equal(createRequire(import.meta.url)('execworld').ExecworldError, ExecworldError)
})

test('bytes are exact, and a name that is not UTF-8 can be passed back', async (t) => {
  const w = await world(t)
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte))
  await w.fs.write('bytes', bytes)
  assert.deepEqual((await w.fs.read('bytes', { binary: true })).data, bytes)
  assert.deepEqual((await w.run(['cat'], { input: bytes })).out.data, bytes)
  await w.run(String.raw`mv bytes "$(printf 'gr\374n\360\237\222\251')"`)
  const [{ name }] = (await w.fs.list('.')).entries
  assert.equal(name, 'gr\udcfcn\u{1f4a9}')
  assert.equal((await w.fs.stat(name)).bytes, 256)
})

test('dropped output and a timeout show in the result', async (t) => {
  const w = await world(t)
  assert.equal((await w.run('seq 1000', { headBytes: 10, tailBytes: 10 })).dropped, 3873)
  assert.equal((await w.run('sleep 60', { timeoutMs: 1 })).timedOut, true)
  await assert.rejects(w.run('sleep 60', { timeoutMs: 1, check: true }), { code: 'command_failed', message: /timed out/ })
})

test('an error has its code, its effect and its cause', async (t) => {
  const w = await world(t, { sandbox: 'read-only' })
  await assert.rejects(w.fs.read('missing'), { name: 'ExecworldError', code: 'not_found', effect: 'none', errno: 'ENOENT' })
  await assert.rejects(w.fs.write('a', ''), { code: 'policy_denied' })
  await assert.rejects(w.run('true', { timeout: 5 }), { code: 'invalid', message: /`timeout`.*timeout_ms/ })
  await assert.rejects(w.run('true', { timeoutMs: NaN }), { code: 'invalid' })
  await assert.rejects(w.run(['no-such-program']), { code: 'exec_not_found' })
  await assert.rejects(open({ workspace: '/no/such/place' }), { code: 'not_found' })
  await assert.rejects(open({ ssh: 'a', via: 'b' }), { code: 'invalid' })
  await w.close()
  await assert.rejects(w.run('true'), { code: 'closed', effect: 'none' })
})

test('a slip in plain JavaScript is named, and wipes no file', async (t) => {
  const w = await world(t)
  await w.fs.write('a', 'kept')
  for (const content of [undefined, null, 5]) await assert.rejects(w.fs.write('a', content), { code: 'invalid', message: /content must be/ })
  await assert.rejects(w.fs.read('a', 'utf8'), { code: 'invalid', message: /options must be an object, not "utf8"/ })
  await assert.rejects(w.run('ls', ['-l']), { code: 'invalid', message: /options must be an object/ })
  await assert.rejects(open('.'), { code: 'invalid', message: /options must be an object/ })
  await assert.rejects(w.run('true', { signal: 'SIGTERM' }), { code: 'invalid', message: /AbortSignal/ })
  assert.equal((await w.run('cat a; echo "[$A]"', { env: { A: null } })).stdout, 'kept[]\n')
})

test('any number of calls share a signal, and leave no listener on it', async (t) => {
  const w = await world(t)
  const controller = new AbortController()
  const sleeper = await w.spawn(['sleep', '100'])
  const waits = Array.from({ length: 30 }, () => sleeper.wait({ signal: controller.signal }).catch(({ code }) => code))
  await w.run('true', { signal: controller.signal })
  assert.equal(getEventListeners(controller.signal, 'abort').length, 1)
  controller.abort()
  assert.deepEqual(new Set(await Promise.all(waits)), new Set(['cancelled']))
  assert.equal(getEventListeners(controller.signal, 'abort').length, 0)
})

test('too much for one call is refused with the way to send it', async (t) => {
  const w = await world(t)
  const data = Buffer.alloc(128 << 20)
  const refusal = { code: 'too_large', effect: 'none', message: /128 MiB.*fs\.openWrite/ }
  await assert.rejects(w.fs.write('a', data), refusal)
  await assert.rejects(w.run('cat', { input: data }), refusal)
})

test('a signal cancels a call, which still tells what happened', async (t) => {
  const w = await world(t)
  await assert.rejects(w.fs.mkdir('a', { signal: AbortSignal.abort('why') }), { code: 'cancelled', effect: 'none', cause: 'why' })
  await w.run('mkfifo started')
  const controller = new AbortController()
  const running = w.run('echo so far; echo >started; exec sleep 60', { signal: controller.signal })
  await w.run('cat started')
  controller.abort()
  await assert.rejects(running, (error) => error.effect === 'partial' && error.result.stdout === 'so far\n')
  assert.equal((await w.fs.stat('a')).type, 'absent')
})

test('a stream that is not read holds its writer back, and loses nothing', async (t) => {
  const w = await world(t)
  const size = 64 << 20
  const writer = await w.spawn(['sh', '-c', `head -c ${size} /dev/zero; touch done`])
  let total = 0
  for await (const chunk of writer.stdout) {
    if (!total) assert.equal((await w.run('test -e done')).exitCode, 1)
    total += chunk.length
  }
  assert.equal(total, size)
})

test('a streamed file is published by its end, and not by a failure', async (t) => {
  const w = await world(t)
  const stream = await w.fs.openWrite('a')
  await pipeline(Readable.from(['one ', 'two']), stream)
  assert.equal(stream.change.created, true)
  const failing = async function* () {
    yield 'half'
    throw new Error('the source failed')
  }
  await assert.rejects(pipeline(failing, await w.fs.openWrite('a')), /the source failed/)
  assert.equal(await (await w.fs.openRead('a')).text(), 'one two')
})

test('closing a process waits until it is gone, and ends its streams', async (t) => {
  const w = await world(t)
  const sleeper = await w.spawn(['sleep', '60'])
  sleeper.stdout.resume()
  await sleeper[Symbol.asyncDispose]()
  assert.throws(() => process.kill(sleeper.pid, 0), { code: 'ESRCH' })
  assert.equal(sleeper.stdout.destroyed, true)
  await sleeper.close()
  const other = await w.terminal(['sleep', '60'])
  await other.signal('SIGUSR1')
  assert.equal((await other.wait()).signal, 10)
})

test('a server in a private loopback is waited for, connected to and forwarded', async (t) => {
  const w = await world(t, { ...kinds.remote, policy: { loopback: true } })
  const source = "require('http').createServer((_, reply) => reply.end('up')).listen(3000, '::1')"
  await assert.rejects(w.port.connect(3000), { code: 'refused', errno: 'ECONNREFUSED' })
  const server = await w.spawn([process.execPath, '-e', source], { timeoutMs: 60000 })
  const { ports } = await server.ports({ wait: true })
  assert.deepEqual(ports.map(({ address, port }) => [address, port]), [['::1', 3000]])

  const socket = await w.port.connect(3000)
  socket.end('GET / HTTP/1.0\r\n\r\n')
  assert.match(await socket.text(), /up$/)

  const forward = await w.port.forward(3000)
  const get = async () => (await fetch(`http://127.0.0.1:${forward.port}`, { headers: { connection: 'close' } })).text()
  assert.equal(await get(), 'up')
  await server.close()
  await assert.rejects(get())
  for await (const { code } of forward) {
    assert.equal(code, 'refused')
    await forward.close()
  }
})

test('frames and a watch can be iterated over until they end', async (t) => {
  const w = await world(t)
  const frames = await (await w.spawn(['sh', '-c', 'cat <&7 >&7'], { control: true })).frames()
  await frames.write('ping')
  await frames.end()
  assert.deepEqual(await Readable.from(frames).map(String).toArray(), ['ping'])
  const watch = await w.fs.watch('.')
  await w.fs.mkdir('a')
  for await (const { paths } of watch) {
    assert.match(paths[0], /\/a$/)
    await watch.close()
  }
})

test('a language server takes and gives JSON values', async (t) => {
  const w = await world(t)
  await w.fs.write('a.c', 'int answer;\n')
  const clangd = await w.lsp(['clangd'])
  const { uri } = await clangd.openDocument('a.c')
  const { result } = await clangd.request('textDocument/documentSymbol', { textDocument: { uri } })
  assert.equal(result[0].name, 'answer')
  for await (const event of clangd) if (event.params?.uri === uri) break
  await clangd.close()
  await gone(clangd.info.pid)
})

test('a delayed world can be steered', async (t) => {
  const w = await world(t, { delay: { seed: 2n ** 63n } })
  await w.delayed.inject({ name: 'fs.write', points: 'before', code: 'no_space' })
  await assert.rejects(w.fs.write('a', ''), { code: 'no_space', effect: 'none' })
})

test("the README's examples print what their comments say", async (t) => {
  const examples = [...readFileSync(join(root, 'bindings/node/README.md'), 'utf8').matchAll(/```js\n(.*?)```/gs)]
  assert.ok(examples.length > 5)
  const words = (text) => text.split(/\s+/).filter(Boolean).join(' ')
  for (const [, source] of examples) {
    const program = host(t, source)
    const printed = words(await program.output())
    assert.equal(await program.exited, 0)
    for (const [, promised] of source.matchAll(/console\.log.* \/\/ ([^,\n]*)/g))
      assert.ok(promised.split(' ').every((word) => printed.includes(word)), `${promised} is not in ${printed}`)
  }
})

test('the tool layer example refuses an edit of a file that has changed', async (t) => {
  const output = await host(t, readFileSync(join(root, 'examples/agent_tools.mjs'), 'utf8')).output()
  assert.match(output, /waits for input.*\[exit 0\]\none\n\nedited\n\[stale_version\]/s)
})

test('the undo of a change set or a patch is handed back as it came', async (t) => {
  const w = await world(t)
  const bytes = Buffer.of(255, 0, 1)
  await w.fs.write('binary', bytes)
  await w.fs.write('empty', '')
  const removed = await w.fs.apply([{ action: 'remove', path: 'binary' }, { action: 'remove', path: 'empty' }])
  const patched = await w.patch('--- /dev/null\n+++ b/new/a\n@@ -0,0 +1 @@\n+one\n')
  for (const { undo } of [patched, removed]) await w.fs.apply(undo)
  assert.deepEqual((await w.fs.find()).entries.map(({ path }) => path), ['binary', 'empty'])
  assert.deepEqual((await w.fs.read('binary', { binary: true })).data, bytes)
})

test('an undefined option leaves the policy in force, and a refusal says what was refused', async (t) => {
  const w = await world(t, { sandbox: 'workspace-write', policy: { protect: ['kept'] }, protect: undefined })
  const target = join((await w.info()).cwd, 'kept')
  await assert.rejects(w.fs.write('kept', ''), { code: 'policy_denied', denial: { kind: 'write', target, inferred: false } })
})

test('a time with a fraction is a limit too', async (t) => {
  const w = await world(t)
  assert.equal((await w.run('sleep 60', { timeoutMs: 0.25 })).timedOut, true)
})
