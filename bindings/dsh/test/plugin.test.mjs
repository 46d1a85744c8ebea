// The plugin under the harness's published consumers. The platforms stage runs it beside the built tarballs.
import assert from 'node:assert/strict'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import test from 'node:test'
import { Context } from '@deepseek-ai/cordis'
import BashLocal from '@deepseek-ai/dsh-bash-local'
import BashSandbox from '@deepseek-ai/dsh-bash-sandbox'
import SandboxPolicy from '@deepseek-ai/dsh-sandbox-policy'
import SystemPrompt from '@deepseek-ai/dsh-system-prompt'
import Terminals from '@deepseek-ai/dsh-terminal'
import * as terminalBash from '@deepseek-ai/dsh-terminal-bash'
import * as toolFs from '@deepseek-ai/dsh-tool-fs'
import Tools from '@deepseek-ai/dsh-tools'
import { executable } from 'execworld'
import * as plugin from 'execworld-dsh'

process.env.DSH_FAKE = process.env.FAKE_API_KEY = 'a fake secret'

async function harness(t, config, ...consumers) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), 'execworld-dsh-')))
  const cwd = join(top, 'work')
  mkdirSync(cwd)
  const ctx = new Context()
  await ctx.plugin(SandboxPolicy, { mode: 'workspace-write', workspaceRoot: cwd })
  const fiber = await ctx.plugin(plugin, { ...config, cwd })
  for (const consumer of consumers) await ctx.plugin(consumer, {})
  t.after(async () => {
    await fiber.dispose()
    rmSync(top, { recursive: true })
  })
  const run = (command, more) => ctx.shell.run(ctx.shell.resolve({ command, workdir: cwd, ...more }))
  return { ctx, cwd, fiber, run }
}

for (const [route, config] of Object.entries({ locally: {}, 'through a carrier': { via: [executable(), 'serve'] } })) {
  test(`dsh-bash-local runs, times out and spills, ${route}`, async (t) => {
    const { ctx, cwd, run } = await harness(t, config, BashLocal)
    const ran = await run('cat; echo "[$DSH_FAKE$FAKE_API_KEY$GIVEN]" >&2; exit 3', { stdin: 'in', env: { GIVEN: 'x' } })
    assert.deepEqual([ran.exitCode, ran.stdout, ran.stderr.text], [3, { text: 'in', truncated: false }, '[x]\n'])
    const slow = await run('sleep 60', { timeoutMs: 1 })
    assert.deepEqual([slow.timedOut, slow.exitCode, slow.signal], [true, null, 'SIGTERM'])
    const { stdout } = await run('seq 100000', { stdoutMaxBytes: 7 })
    assert.deepEqual([stdout.text, stdout.truncated, readFileSync(stdout.spillPath).length], ['100000\n', true, 588895])
    const background = ctx.shell.start(ctx.shell.resolve({ command: 'echo early', workdir: cwd }))
    await background.done
    assert.match(JSON.stringify(background.readOutput()), /early/)
  })

  test(`disposing ends even a daemon, ${route}`, async (t) => {
    const { fiber, run } = await harness(t, config, BashLocal)
    const pid = Number((await run('setsid sleep 100 >/dev/null 2>&1 & echo $!')).stdout.text)
    process.kill(pid, 0)
    await fiber.dispose()
    assert.throws(() => process.kill(pid, 0), { code: 'ESRCH' })
  })

  test(`dsh-bash-sandbox confines, and tells a denial, ${route}`, async (t) => {
    const { cwd, run } = await harness(t, config, BashSandbox)
    assert.deepEqual((await run('touch inside')).sandbox, { mode: 'workspace-write', denied: false, enforcement: 'full' })
    assert.equal((await run('touch ../outside')).sandbox.denied, true)
    assert.deepEqual([existsSync(join(cwd, 'inside')), existsSync(join(cwd, '../outside'))], [true, false])
  })

  test(`pipes work, and no placeholder stands for a pid, ${route}`, async (t) => {
    const { ctx, cwd } = await harness(t, config)
    const spawn = (...argv) => ctx.subprocess.spawn({ argv, cwd, graceMs: 1000, stdio: { stdin: 'pipe', stdout: 'pipe', stderr: { maxBytes: 10 } } })
    const cat = spawn(await ctx.subprocess.resolveExecutable('cat'))
    assert.ok(Number.isNaN(cat.pid))
    assert.equal(await cat.waitForExit(AbortSignal.abort()), false)
    cat.stdin.end('through')
    assert.deepEqual([await text(cat.stdout), await cat.done, await cat.waitForExit()], ['through', { exitCode: 0, signal: null }, true])
    assert.ok(cat.pid > 1)
    const missing = spawn('no-such-program')
    await assert.rejects(missing.done, { code: 'ENOENT', syscall: 'spawn no-such-program' })
    assert.ok(Number.isNaN(missing.pid))
    await assert.rejects(ctx.subprocess.resolveExecutable('./cat'), /relative/)
  })

  test(`dsh-terminal-bash keeps its state, and can be interrupted, ${route}`, async (t) => {
    const { ctx } = await harness(t, config, Terminals)
    const owner = { id: 'agent', ctx, session: { id: 'session', events: [], header: {} } }
    ctx.provide('agents', { get: () => owner })
    await ctx.plugin(terminalBash, {})
    const { sessionId } = await ctx.terminals.spawn(owner, { type: ctx.terminals.listBackends()[0] })
    const send = (line) => ctx.terminals.startSend(owner, sessionId, { text: line, submit: true }).done
    await send('word=kept')
    assert.match((await send('echo "<$word>"')).viewport, /<kept>/)
    await send('cat')
    assert.equal((await ctx.terminals.signal(owner, sessionId, 'SIGINT')).delivered, true)
    assert.equal(await ctx.terminals.kill(owner, sessionId), true)
  })

  test(`the file tools write, read and edit, ${route}`, async (t) => {
    const { ctx, cwd } = await harness(t, config, SystemPrompt, Tools, toolFs)
    const use = (name, args) => ctx.tools.execute({ callId: name, name, arguments: args, signal: new AbortController().signal })
    const path = join(cwd, 'a.txt')
    assert.equal((await use('write', { file_path: path, content: 'one\r\ntwo\r\n' })).isError, false)
    assert.match(JSON.stringify((await use('read', { file_path: path })).content), /two/)
    assert.equal((await use('edit', { file_path: path, old_string: 'one\ntwo', new_string: '1\n2' })).isError, false)
    assert.equal(readFileSync(path, 'utf8'), '1\r\n2\r\n')
    assert.match(JSON.stringify(await use('write', { file_path: join(cwd, '../outside'), content: '' })), /FS_SANDBOX_DENIED/)
  })

  test(`versions, outcomes and error codes are the contract's, ${route}`, async (t) => {
    const { ctx: { fs }, cwd } = await harness(t, config)
    const file = await fs.resolve('a', { cwd })
    const made = await fs.writeText(file, 'x x\r\n', { kind: 'createIfAbsent' })
    assert.deepEqual(made, { operation: 'create', version: (await fs.stat(file)).version, before: null, after: 'x x\n' })
    const edit = { oldString: 'x', newString: '$&y', replaceAll: true }
    const edited = await fs.editText(file, edit, made)
    assert.deepEqual(edited, { version: (await fs.stat(file)).version, before: 'x x\n', after: '$&y $&y\n' })
    assert.equal(await text(await fs.streamText(file)), await fs.readText(file))

    symlinkSync('a', join(cwd, 'link'))
    writeFileSync(join(cwd, 'binary'), '\0')
    const directory = await fs.resolve(cwd)
    assert.deepEqual((await fs.listDir(directory)).map(({ name, type, target }) => [name, type, fs.processPath(target)]),
      [['a', 'file', join(cwd, 'a')], ['binary', 'file', join(cwd, 'binary')], ['link', 'file', join(cwd, 'a')]])
    assert.deepEqual([(await fs.lstat('link', { cwd })).type, fs.contains(directory, file), fs.contains(file, directory)], ['symlink', true, false])
    const [missing, binary] = await Promise.all(['missing', 'binary'].map((name) => fs.resolve(name, { cwd })))
    assert.equal(await fs.stat(missing), undefined)
    for (const [code, call] of Object.entries({
      FS_STALE_VERSION: () => fs.editText(file, edit, made),
      FS_NOT_OBSERVED: () => fs.writeText(file, '', { kind: 'createIfAbsent' }),
      FS_AMBIGUOUS_EDIT: () => fs.editText(file, { oldString: 'y', newString: '', replaceAll: false }),
      FS_EDIT_NOT_FOUND: () => fs.editText(file, edit),
      FS_NOT_FOUND: () => fs.readText(missing),
      FS_NOT_TEXT: () => fs.readText(binary),
      FS_NOT_REGULAR_FILE: () => fs.readText(directory),
      FS_NOT_DIRECTORY: () => fs.listDir(file),
      FS_TOO_LARGE: () => fs.readBytes(file, undefined, 2),
      FS_ABORTED: () => fs.readText(file, AbortSignal.abort()),
      FS_SANDBOX_DENIED: () => fs.writeText(file, '', undefined, undefined, { mode: 'read-only', workspaceRoot: cwd }),
    })) await assert.rejects(call, { code })
  })
}
