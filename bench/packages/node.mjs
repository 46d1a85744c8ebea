// The Node package beside what it replaces. It prints rows of the benchmark's table.
import { execFile, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { execa } from 'execa'
import pty from 'node-pty'

const entry = fileURLToPath(new URL('../../dist/index.js', import.meta.url))
const { open } = await import(entry)
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1]

/** Medians of interleaved runs, each of `count` calls. */
async function row(name, baselineName, target, count, ours, baseline, runs = 9) {
  const times = [[], []]
  for (let run = 0; run <= runs; run++) {
    for (const [side, work] of [ours, baseline].entries()) {
      const start = performance.now()
      for (let i = 0; i < count; i++) await work()
      if (run) times[side].push((performance.now() - start) / count)
    }
  }
  const [our, their] = times.map(median)
  const missed = our / their > target
  if (missed) process.exitCode = 1
  console.log(`| Node: ${name} | ${our.toFixed(3)} ms | ${baselineName} | ${their.toFixed(3)} ms | ${(our / their).toFixed(2)} | <= ${target} ${missed ? 'MISSED' : 'met'} |`)
}

const world = await open()
const runTrue = () => world.run(['/bin/true'])
const execTrue = () => promisify(execFile)('/bin/true')
await row('run `true`', 'execFile', 0.6, 50, runTrue, execTrue)
await row('run `true`', 'execa', 0.6, 50, runTrue, () => execa('/bin/true'))

const directory = mkdtempSync(join(tmpdir(), 'execworld-bench-'))
const file = join(directory, 'small')
writeFileSync(file, 'x'.repeat(4096))
await row('read 4 KiB', 'fs.promises.readFile', 1.5, 1000, async () => (await world.fs.read(file)).text, () => readFile(file, 'utf8'))
rmSync(directory, { recursive: true })

const terminal = await world.terminal(['sh', '-c', 'stty raw -echo; echo; exec cat'])
const theirs = pty.spawn('sh', ['-c', 'stty raw -echo; echo; exec cat'], {})
let echoed
theirs.onData(() => echoed())
await Promise.all([once(terminal.stdout, 'data'), new Promise((resolve) => { echoed = resolve })])
await row("a keystroke's echo", 'node-pty', 2, 1000,
  () => Promise.all([once(terminal.stdout, 'data'), terminal.write('x')]),
  () => new Promise((resolve) => {
    echoed = resolve
    theirs.write('x')
  }))
theirs.kill()
await terminal.close()

const flood = ['-c', String(2 ** 30), '/dev/zero']
const drain = (stream) => once(stream.resume(), 'end')
await row('stream 1 GiB', 'child_process.spawn', 1.66, 1,
  async () => drain((await world.spawn(['head', ...flood])).stdout), () => drain(spawn('head', flood).stdout), 3)
console.log(`| Node: peak memory after that | ${(process.resourceUsage().maxRSS / 1024).toFixed(0)} MiB | | | | |`)

const script = (source) => () => execFileSync(process.execPath, ['-e', source])
await row('a whole script that runs `true`', 'with child_process', 1.5, 3,
  script(`require(${JSON.stringify(entry)}).open().then((world) => world.run(['/bin/true']))`),
  script("require('node:child_process').execFile('/bin/true')"))

const heap = Array.from({ length: 1024 }, () => new Array(2 ** 17).fill(0.5))
await row('run `true` with a 1 GiB heap', 'execFile', 0.1, 10, runTrue, execTrue)
heap.length = 0
await world.close()
