// `execworld mcp` beside the reference filesystem server, through the same bare client.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'

const READS = 1000
const directory = mkdtempSync(join(tmpdir(), 'execworld-bench-'))
const path = join(directory, 'small.txt')
writeFileSync(path, 'a short line of text\n'.repeat(20))
const reference = fileURLToPath(new URL('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js', import.meta.url))
const servers = [[process.env.EXECWORLD_EXECUTABLE, ['mcp'], 'read'], [process.execPath, [reference, directory], 'read_text_file']]

/** In MiB, with that of the processes it has started. */
function memory(pid) {
  const children = readdirSync(`/proc/${pid}/task`).flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').split(' ').filter(Boolean))
  return children.reduce((sum, child) => sum + memory(child), /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024)
}

async function measure([command, args, tool]) {
  const began = performance.now()
  const child = spawn(command, args, { cwd: directory, stdio: ['pipe', 'pipe', 'ignore'] })
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  const ask = async (method, params) => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`)
    const { result } = JSON.parse((await lines.next()).value)
    if (!result || result.isError) throw new Error(`${method} failed on ${command}`)
  }
  await ask('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'bench', version: '1' } })
  await ask('tools/list', {})
  const started = performance.now()
  for (let i = 0; i < READS; i++) await ask('tools/call', { name: tool, arguments: { path } })
  const read = (performance.now() - started) / READS
  const figures = [started - began, memory(child.pid), read]
  child.stdin.end()
  await once(child, 'exit')
  return figures
}

const runs = [[], []]
for (let run = 0; run < 7; run++) for (const [side, server] of servers.entries()) runs[side].push(await measure(server))
rmSync(directory, { recursive: true })
for (const [index, [name, unit, target]] of [['start, to the tool list', 'ms', 0.05], ['memory', 'MiB', 0.2], ['a small read', 'ms', 0.25]].entries()) {
  const [our, their] = runs.map((side) => side.map((figures) => figures[index]).sort((a, b) => a - b)[side.length >> 1])
  if (our / their > target) process.exitCode = 1
  console.log(`| MCP: ${name} | ${our.toFixed(3)} ${unit} | server-filesystem | ${their.toFixed(3)} ${unit} | ${(our / their).toFixed(3)} | <= ${target} ${our / their > target ? 'MISSED' : 'met'} |`)
}
