// What the usual tools do with awkward commands and files, each with its default options.
import { exec, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { execa } from 'execa'
import { open } from '../../dist/esm.mjs'

const directory = mkdtempSync(join(tmpdir(), 'execworld-compare-'))
const installed = (name, file) => fileURLToPath(new URL(`node_modules/${name}/${file}`, import.meta.url))
const versionOf = (name) => JSON.parse(readFileSync(installed(name, 'package.json'), 'utf8')).version
process.chdir(directory)
process.env.API_KEY = 'not-a-real-one'

async function table(subjects, trials) {
  console.log(`| | ${Object.keys(subjects).join(' | ')} |\n|---|${'---|'.repeat(Object.keys(subjects).length)}`)
  for (const [name, trial] of Object.entries(trials)) {
    const cells = []
    for (const subject of Object.values(subjects)) cells.push(await trial(subject))
    console.log(`| ${name} | ${cells.join(' | ')} |`)
  }
  console.log()
}

// Each runner gives how much output it kept, and whether the command got to its end.
const PYTHON = `
import json, subprocess, sys
try:
    ran = subprocess.run(sys.argv[1], shell=True, capture_output=True, timeout=int(sys.argv[2]) / 1000)
    print(json.dumps({"kept": len(ran.stdout), "finished": ran.returncode == 0}))
except subprocess.TimeoutExpired:
    print("{}")
`
const world = await open()
const runners = {
  execworld: async (command, timeoutMs) => {
    const { stdout, exitCode } = await world.run(command, { timeoutMs })
    return { kept: stdout.length, finished: exitCode === 0 }
  },
  [`Node ${process.versions.node} \`exec\``]: (command, timeout) => new Promise((resolve) => {
    exec(command, { timeout }, (error, stdout) => resolve({ kept: stdout.length, finished: !error }))
  }),
  [`execa ${versionOf('execa')}`]: async (command, timeout) => {
    const { stdout, failed } = await execa(command, { shell: true, timeout, reject: false })
    return { kept: stdout.length, finished: !failed }
  },
  [`${(await execa('python3', ['--version'])).stdout} \`subprocess.run\``]: async (command, timeout) =>
    JSON.parse((await execa('python3', ['-c', PYTHON, command, String(timeout)])).stdout),
}

/** Whether a child of the command goes on to leave a mark, after the command has ended or timed out. */
async function survives(run, command, timeoutMs) {
  rmSync('mark', { force: true })
  await run(command.replace('CHILD', "sh -c 'sleep 1; touch mark' >/dev/null 2>&1"), timeoutMs)
  await sleep(2000)
  return existsSync('mark') ? 'keeps running' : 'is ended'
}

await table(runners, {
  '`sleep 3 & echo hi` returns': async (run) => {
    const began = performance.now()
    await run('sleep 3 & echo hi', 60000)
    return performance.now() - began < 3000 ? 'at once' : 'after the sleep'
  },
  'A daemon that the command starts': (run) => survives(run, 'setsid CHILD &', 60000),
  "After a timeout, the command's child": (run) => survives(run, 'CHILD; true', 300),
  '200 MB of output': async (run) => {
    const { kept, finished } = await run('yes | head -c 200000000', 60000)
    return `${finished ? 'succeeds' : 'fails'}, keeps ${(kept / 1e6).toFixed(0)} MB`
  },
  '`API_KEY` in the environment': async (run) => (await run('printenv API_KEY', 60000)).kept ? 'is passed on' : 'is left out',
})
await world.close()

/** Reads a file through an MCP server, lets `meanwhile` happen, and has the server replace "one" with "two". */
const editor = (argv, read, edit, change) => async (content, meanwhile) => {
  const path = join(directory, 'file.txt')
  rmSync(path, { force: true })
  writeFileSync(path, content, { encoding: 'latin1', mode: 0o755 })
  const child = spawn(argv[0], argv.slice(1), { stdio: ['pipe', 'pipe', 'ignore'] })
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  const ask = async (method, params) => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`)
    return JSON.parse((await lines.next()).value).result
  }
  await ask('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'compare', version: '1' } })
  await ask('tools/call', { name: read, arguments: { path } })
  meanwhile?.(path)
  const { isError } = await ask('tools/call', { name: edit, arguments: { path, ...change } })
  child.stdin.end()
  await once(child, 'exit')
  return { refused: isError, content: readFileSync(path, 'latin1'), mode: statSync(path).mode }
}
const reference = '@modelcontextprotocol/server-filesystem'
const verdict = ({ refused }, kept) => refused ? 'edit refused' : kept ? 'kept' : 'lost'

await table({
  '`execworld mcp`': editor([process.env.EXECWORLD_EXECUTABLE, 'mcp'], 'read', 'edit', { old_text: 'one', new_text: 'two' }),
  [`server-filesystem ${versionOf(reference)}`]: editor([process.execPath, installed(reference, 'dist/index.js'), directory],
    'read_text_file', 'edit_file', { edits: [{ oldText: 'one', newText: 'two' }] }),
}, {
  'CRLF line endings': (edit) => edit('one\r\nend\r\n').then((after) => verdict(after, after.content === 'two\r\nend\r\n')),
  'A Latin-1 byte on another line': (edit) => edit('one\ngr\xfcn\n').then((after) => verdict(after, after.content === 'two\ngr\xfcn\n')),
  'The executable bit': (edit) => edit('one\n').then((after) => verdict(after, after.mode & 0o100)),
  'The old text occurs twice': (edit) => edit('one\none\n').then(({ refused }) => refused ? 'edit refused' : 'edited'),
  'The file has changed since the read': (edit) => edit('one\n', (path) => writeFileSync(path, 'none\n'))
    .then(({ refused }) => refused ? 'edit refused' : 'edited'),
})
rmSync(directory, { recursive: true })
