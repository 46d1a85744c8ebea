import assert from 'node:assert/strict'
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs'
import test from 'node:test'
import { gone, scratch } from '../bindings/node/support.mjs'
import { connect, execworld } from './support.mjs'

const project = {
  'src/sum.c': 'int sum(int a, int b)\n{\n    return a - b;\n}\n\nint main(void)\n{\n    return sum(40, 2);\n}\n',
  '.github/ci.yml': 'run: make sum\n',
  '.gitignore': 'ignored/\n',
  'ignored/sum.c': 'int sum;\n',
}

const routes = {
  'with the handshake': {},
  'without one, through a carrier': { modern: true, world: ['--via', `'${execworld}' serve`] },
}

for (const [route, options] of Object.entries(routes)) {
  test(`an agent finds, patches, builds, debugs and undoes, ${route}`, async (t) => {
    const { client, ok, bash, get } = await connect(t, { ...options, files: project })
    const { tools } = await client.listTools()
    assert.deepEqual(tools.map(({ name }) => name), ['bash', 'bash_input', 'read', 'write', 'edit', 'patch', 'undo', 'glob', 'grep'])
    assert.deepEqual(tools.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name), ['read', 'glob', 'grep'])

    assert.equal((await ok('glob', { pattern: '*.{c,yml}' })).text, '.github/ci.yml\nsrc/sum.c\n')
    assert.equal((await ok('grep', { pattern: 'a - \\w' })).text, 'src/sum.c:3:    return a - b;\n')
    assert.match((await ok('read', { path: 'src/sum.c', offset: 3, limit: 1 })).text, /^3\t {4}return a - b;\n.*offset 4/)
    const patch = '*** Begin Patch\n*** Update File: src/sum.c\n@@\n-    return a - b;\n+    return a + b;\n*** End Patch\n'
    assert.match((await ok('patch', { patch })).text, /^\+ {4}return a \+ b;$/m)

    const built = await bash('cd src && cc -g sum.c -o sum && ./sum')
    assert.deepEqual([built.state, built.exit_code, built.changed_files], ['done', 42, ['src/sum']])
    assert.equal((await bash('gdb -q -nx ./sum', { until: '(gdb) ' })).state === 'done', false)
    await ok('bash_input', { text: 'break sum\n', until: 'line 3' })
    await ok('bash_input', { text: 'run\n', until: 'return a + b' })
    assert.match((await ok('bash_input', { text: 'print a * b\n', until: '$1 = 80' })).text, /= 80/)
    assert.equal((await ok('bash_input', { action: 'kill' })).exit_code, 137)
    assert.match((await bash('pwd')).text, /work\/src\n/)

    await ok('undo')
    assert.equal(get('src/sum.c'), project['src/sum.c'])
  })
}

test('a timeout kills nothing, and a command can be typed to, seen and interrupted', async (t) => {
  const { ok, fails, bash } = await connect(t)
  await fails('bash_input', { text: 'y\n' })
  const asked = await bash('read -p "Sure? " answer; echo "got $answer"; sleep 60')
  assert.deepEqual([asked.state, asked.text.startsWith('Sure? ')], ['waiting', true])
  assert.equal((await ok('bash_input', { text: 'y', keys: ['Enter'], until: 'got y' })).state, 'running')
  assert.match((await ok('bash_input', { timeout_seconds: 0.01 })).text, /nothing was killed/)
  assert.match((await ok('bash_input', { action: 'screen' })).text, /Sure\? y\ngot y/)
  assert.equal((await ok('bash_input', { action: 'interrupt' })).exit_code, 130)
  assert.match((await bash('export KEPT=1; set -e; false')).text, /shell exited/)
  assert.match((await bash('echo $KEPT')).text, /^1\n/)
})

test('parallel commands neither fail nor mix, even when one waits for another', async (t) => {
  const { bash } = await connect(t)
  await bash('mkfifo pipe')
  const names = ['a', 'b', 'c', 'd']
  const results = await Promise.all(names.map((name) => bash(`for i in 1 2 3; do echo ${name}$i; done`)))
  for (const [index, name] of names.entries()) assert.match(results[index].text, new RegExp(`^${name}1\n${name}2\n${name}3\n\\[`))
  const [reader, writer] = await Promise.all([bash('cat pipe'), bash('echo through >pipe; echo sent')])
  assert.match(reader.text, /^through\n\[Done/)
  assert.match(writer.text, /^sent\n.*beside/s)
})

test('a job has the state of the shell, its own output and its own end', async (t) => {
  const { ok, fails, bash } = await connect(t, { world: ['--sandbox', 'full'] }) // so that its pid is the machine's
  await bash('export WORD=ready')
  const started = await bash('echo $$ $WORD; while read line; do echo "<$line>"; done', { background: true, until: 'ready' })
  const { job } = started
  assert.doesNotMatch((await bash('echo other')).text, /ready/)
  assert.match((await ok('bash_input', { job, text: 'hi\n' })).text, /^<hi>\n\[Job/)
  assert.equal((await ok('bash_input', { job, action: 'kill' })).exit_code, 137)
  await gone(parseInt(started.text))
  assert.equal((await fails('bash_input', { job })).error, 'not_found')
})

test('long output keeps its head and tail, and names a file that has it all', async (t) => {
  const { client, ok, bash } = await connect(t)
  const long = await bash('seq 100000')
  assert.match(long.text, /^1\n2\n.*bytes left out.*\n100000\n/s)
  assert.ok(long.text.length < 40000)
  assert.match((await ok('read', { path: long.output_file, offset: 54321, limit: 1 })).text, /^54321\t54321\n/)
  assert.equal((await ok('grep', { path: long.output_file, pattern: '^54321$' })).count, 1)
  await client.close()
  assert.equal(existsSync(long.output_file), false)
})

test('a file that has changed since it was read is not overwritten', async (t) => {
  const { ok, fails, put, get } = await connect(t, { files: { a: 'one\n' } })
  await ok('read', { path: './a' })
  put('a', 'one\ntheirs\n')
  for (const [tool, args] of Object.entries({
    write: { path: 'a', content: 'mine' },
    edit: { path: 'a', old_text: 'one', new_text: 'mine' },
    patch: { patch: '--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n-one\n+mine\n theirs\n' },
  })) assert.match((await fails(tool, args)).text, /read it again/)
  assert.equal(get('a'), 'one\ntheirs\n')
  await ok('read', { path: 'a' })
  await Promise.all([['one', 'two'], ['two', 'three']].map(([old_text, new_text]) => ok('edit', { path: 'a', old_text, new_text })))
  assert.equal(get('a'), 'three\ntheirs\n')
})

test('undo goes several deep, and loses no later change', async (t) => {
  const { ok, fails, at, put, get } = await connect(t)
  await ok('write', { path: 'new/a', content: 'x x\n' })
  assert.match((await fails('edit', { path: 'new/a', old_text: 'x', new_text: 'y' })).text, /`all`/)
  await ok('edit', { path: 'new/a', old_text: 'x', new_text: 'y', all: true })
  await ok('write', { path: 'new/a', content: 'z\n' })
  await ok('undo')
  assert.equal(get('new/a'), 'y y\n')
  await ok('undo')
  await ok('undo')
  assert.equal(existsSync(at('new')), false)
  await fails('undo')
  await ok('write', { path: 'b', content: 'mine' })
  put('b', 'theirs')
  assert.equal((await fails('undo')).error, 'stale_version')
  assert.equal(get('b'), 'theirs')
})

test('an undo that a later change has overtaken gives way to the one before it', async (t) => {
  const { ok, fails, at, put, get } = await connect(t, { files: { first: 'old' } })
  await ok('write', { path: 'first', content: 'new' })
  const spoilers = {
    changed: () => put('changed', 'theirs'),
    removed: () => rmSync(at('removed')),
    directory: () => { rmSync(at('directory')); mkdirSync(at('directory')) },
    'parent/file': () => { rmSync(at('parent'), { recursive: true }); put('parent', '') },
  }
  for (const [path, spoil] of Object.entries(spoilers)) {
    await ok('write', { path, content: 'mine' })
    spoil()
    const refused = await fails('undo')
    assert.match(refused.text, /next undo is for the change before/)
    assert.equal(refused.undos_left, 1)
  }
  await ok('undo')
  assert.deepEqual([get('first'), get('changed')], ['old', 'theirs'])
})

test('a directory comes in pages of bounded size', async (t) => {
  const names = Array.from({ length: 400 }, (_, index) => String(index).padStart(250, '0'))
  const { ok } = await connect(t, { files: Object.fromEntries(names.map((name) => [name, ''])) })
  const listed = []
  for (let offset = 1; offset;) {
    const page = await ok('read', { path: '.', offset, limit: 1000 })
    assert.ok(page.text.length < 50000)
    listed.push(...page.text.match(/^\d+$/gm))
    offset = page.next_offset
  }
  assert.deepEqual(listed, names)
})

test('text for a command or a job that has ended is refused, and the end is told', async (t) => {
  const { ok, fails, bash } = await connect(t, { world: ['--sandbox', 'full'] })
  const { job, text } = await bash('echo $$; exec sleep 60', { background: true, until: '\n' })
  process.kill(parseInt(text))
  await gone(parseInt(text))
  const refused = await fails('bash_input', { job, text: 'y\n' })
  assert.match(refused.text, /nothing was typed/)
  assert.equal(refused.exit_code, 143)

  // Only the shell's own directory shows that it has heard of the end, and a job is started there.
  const asked = await bash("sh -c 'echo $$; exec sleep 60'; cd /; false", { until: '\n' })
  process.kill(parseInt(asked.text))
  while (!(await bash('pwd', { background: true, until: '\n' })).text.startsWith('/\n'));
  const late = await fails('bash_input', { text: 'touch typed\n' })
  assert.match(late.text, /nothing was typed/)
  assert.deepEqual([late.state, late.exit_code], ['done', 1])
  assert.equal((await ok('bash', { command: 'true' })).exit_code, 0)
})

test("a job's file of output lasts as long as the job, and none outlasts the server", async (t) => {
  const TMPDIR = scratch(t)
  const { client, ok, call, bash } = await connect(t, { world: ['--sandbox', 'full'], env: { TMPDIR } })
  await bash('mkfifo go printed')
  await bash('read <go; seq 100000; echo >printed; sleep 60', { background: true })
  await bash('echo >go; read <printed')
  const shown = await bash('seq 100000; sleep 60', { background: true, until: '100000' })
  for (let i = 0; i < 17; i++) await bash('seq 10000')
  assert.equal((await ok('grep', { path: shown.output_file, pattern: '^54321$' })).count, 1)
  for (const background of [true, false]) {
    const controller = new AbortController()
    const cancelled = call('bash', { command: 'seq 100000; sleep 60', background, until: 'never' }, { signal: controller.signal, onprogress: () => controller.abort() })
    await assert.rejects(cancelled)
  }
  await client.close()
  assert.deepEqual(readdirSync(TMPDIR, { recursive: true }), [])
})

test('read pages text, lists a directory, shows an image and keeps an encoding', async (t) => {
  const png = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex')
  const files = { 'd/long': `${'x'.repeat(5000)}\r\n`.repeat(100), 'd/e/empty': '', picture: png, latin: Buffer.from('gr\xfcn\n', 'latin1') }
  const { call, ok, fails, bash } = await connect(t, { files })
  const page = await ok('read', { path: 'd/long' })
  assert.ok(page.text.length < 52000 && page.next_offset > 1)
  assert.match(page.text, /^1\tx{1990,2000} \[the rest/)
  assert.equal((await ok('read', { path: 'd' })).text, 'e/\nlong\n')
  assert.match((await ok('read', { path: 'd/e/empty' })).text, /empty/)
  assert.deepEqual((await call('read', { path: 'picture' })).content[0], { type: 'image', mimeType: 'image/png', data: png.toString('base64') })
  assert.match((await fails('read', { path: 'latin' })).text, /encoding/)
  assert.equal((await ok('read', { path: 'latin', encoding: 'latin1' })).text, '1\tgr\u00fcn\n')
  await ok('edit', { path: 'latin', old_text: 'n', new_text: '\u00df' })
  assert.match((await bash('od -An -tx1 latin')).text, /67 72 fc df 0a/)
})

test('glob and grep say when they are capped', async (t) => {
  const { ok, fails } = await connect(t, { files: { a: 'x\n'.repeat(300), b: 'x\n' } })
  assert.deepEqual([(await ok('grep', { pattern: 'x' })).count, (await ok('grep', { pattern: 'x' })).truncated], [100, true])
  assert.match((await ok('glob', { pattern: '*', limit: 1 })).text, /^a\n\[Only the first 1/)
  assert.match((await ok('grep', { pattern: 'y' })).text, /Nothing matches/)
  assert.equal((await fails('grep', { pattern: '(' })).error, 'invalid')
})

test('by default it hides credentials and protects git hooks, and says which option allows more', async (t) => {
  const files = { '.git/HEAD': 'ref: refs/heads/main\n', '.git/config': '', '.git/hooks/sample': '' }
  const { fails, bash, at } = await connect(t, { files })
  assert.match((await fails('read', { path: '~/.ssh/id_fake' })).text, /--show-credentials/)
  assert.match((await fails('write', { path: '../outside', content: '' })).text, /--writable/)
  assert.match((await fails('write', { path: '.git/hooks/pre-commit', content: '' })).text, /--protect-git none/)
  const tried = await bash('cat ~/.ssh/id_fake; touch ../outside .git/hooks/pre-commit')
  assert.doesNotMatch(tried.text, /a fake secret/)
  assert.deepEqual(tried.denials.map(({ kind }) => kind).sort(), ['read', 'write', 'write'])
  assert.equal(existsSync(at('../outside')) || existsSync(at('.git/hooks/pre-commit')), false)
  const open = await connect(t, { own: ['--show-credentials'] })
  assert.match((await open.ok('read', { path: '~/.ssh/id_fake' })).text, /a fake secret/)
})

test('a call reports progress, and cancelling it frees the shell', async (t) => {
  const { call, bash } = await connect(t)
  const controller = new AbortController()
  await assert.rejects(call('bash', { command: 'sleep 60' }, { signal: controller.signal, onprogress: () => controller.abort() }))
  assert.equal((await bash('echo next')).text.includes('next\n[Done, exit code 0]'), true)
})

test('a bad argument is a result that names it', async (t) => {
  const { fails } = await connect(t)
  for (const [tool, args, words] of [
    ['bash', {}, /needs `command`/],
    ['bash', { command: 'true', timeout: 1 }, /"timeout".*timeout_seconds/s],
    ['bash', { command: ['ls'] }, /`command` must be a string/],
    ['write', { path: 'a\0b', content: '' }, /`path`.*NUL/],
    ['read', { path: 'a', offset: -1 }, /`offset` must be a whole number/],
    ['bash_input', { action: 'stop' }, /wait, interrupt, kill, screen/],
    ['bash_input', { keys: [1] }, /list of strings/],
  ]) assert.match((await fails(tool, args)).text, words)
})

test('an optional argument that is empty counts as left out', async (t) => {
  const { ok, fails, bash } = await connect(t, { files: { a: 'x\n' } })
  assert.equal((await ok('read', { path: 'a', encoding: '', offset: 0, limit: null })).text, '1\tx\n')
  assert.equal((await bash('cat', { until: '' })).state, 'waiting')
  assert.match((await fails('bash_input', { keys: ['ctrl-d'], action: '' })).text, /no key "ctrl-d".*after C-/)
  assert.equal((await ok('bash_input', { action: 'kill', text: '', keys: [], until: '', job: 0 })).exit_code, 137)
})

test('the very first commands can wait for each other too', async (t) => {
  const { bash } = await connect(t)
  const [waiter] = await Promise.all([bash('until [ -e sign ]; do sleep 0.05; done', { timeout_seconds: 30 }), bash('touch sign')])
  assert.equal(waiter.state, 'done')
})

test('what a command did after its call returned is told with the next one', async (t) => {
  const { ok, bash, put, at } = await connect(t)
  await bash('until [ -e go ]; do sleep 0.05; done; touch late; seq 100000', { timeout_seconds: 0.01 })
  put('go', '')
  let told = ''
  while (!told.includes('earlier command is done')) {
    const next = await bash('true')
    assert.equal(next.output_file, undefined)
    told += next.text
  }
  assert.ok(existsSync(at('late')))
  assert.match(told, /created late/)
  const [, path] = /read or grep (.*)\]/.exec(told)
  assert.ok((await ok('grep', { path, pattern: '^\\d+$' })).count > 0)
})

test('a refused write names the option that would allow it', async (t) => {
  const { fails } = await connect(t, { world: ['--protect', 'kept'], files: { kept: '' } })
  assert.match((await fails('write', { path: '~/.gitconfig', content: '' })).text, /with --writable/)
  assert.match((await fails('write', { path: 'kept', content: 'x' })).text, /without its --protect/)
  const reader = await connect(t, { world: ['--sandbox', 'read-only'] })
  assert.match((await reader.fails('write', { path: 'a', content: '' })).text, /--sandbox workspace-write/)
})

test('patch takes an encoding', async (t) => {
  const { ok, bash } = await connect(t, { files: { latin: Buffer.from('\xfc\na\n', 'latin1') } })
  await ok('patch', { patch: '--- a/latin\n+++ b/latin\n@@ -1,2 +1,2 @@\n \u00fc\n-a\n+\u00df\n', encoding: 'latin1' })
  assert.match((await bash('od -An -tx1 latin')).text, /fc 0a df 0a/)
})

test('a glob can be a whole path in the workspace', async (t) => {
  const { ok, at } = await connect(t, { files: { 'src/a.c': 'x\n', 'b.c': 'x\n' } })
  assert.equal((await ok('glob', { pattern: at('src/*.c') })).text, 'src/a.c\n')
  assert.equal((await ok('grep', { pattern: 'x', glob: at('src/*.c') })).text, 'src/a.c:1:x\n')
  assert.equal((await ok('grep', { pattern: 'x', glob: '' })).count, 2)
  assert.match((await ok('glob', { pattern: at('../home/*') })).text, /starts from `path`/)
})

test('a language server sees each edit, and its rename can be undone', async (t) => {
  const files = { 'a.h': 'int one(void);\n', 'a.c': '#include "a.h"\nint one(void) { return 1; }\nint two(void) { return one() + 1; }\n' }
  const { client, ok, fails, get } = await connect(t, { files, own: ['--lsp', 'clangd'] })
  assert.ok(JSON.stringify(await client.listTools()).length < 8000)
  const ask = async (action, more) => (await ok('lsp', { action, path: 'a.c', ...more })).text
  const call = { line: 3, column: 24 }
  assert.match(await ask('diagnostics'), /no problems/)
  assert.match(await ask('definition', call), /a\.c:2:5/)
  assert.match(await ask('references', call), /a\.c:3:24/)
  assert.match(await ask('hover', call), /int one/)
  assert.match((await fails('lsp', { action: 'hover', path: 'a.c' })).text, /`line`/)
  assert.match(await ask('rename', { line: 3, column: 5, new_name: 'second' }), /^\+int second/m)
  await ok('undo')
  assert.equal(get('a.c'), files['a.c'])
  await ok('edit', { path: 'a.h', old_text: 'int', new_text: 'long' })
  assert.match(await ask('diagnostics'), /a\.c:2:5.*onflicting types/)
})
