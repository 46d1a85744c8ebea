import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { open } from 'execworld'

export const root = fileURLToPath(new URL('../../..', import.meta.url))

export function scratch(t) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'execworld-node-')))
  t.after(() => rmSync(directory, { recursive: true, force: true }))
  return directory
}

export async function world(t, options) {
  const opened = await open({ workspace: scratch(t), ...options })
  t.after(() => opened.close().catch(() => undefined))
  return opened
}

/** A Node program of its own, in a project that has the package, and in a process group of its own. */
export function host(t, source, flags = []) {
  const cwd = scratch(t)
  mkdirSync(join(cwd, 'node_modules'))
  symlinkSync(root, join(cwd, 'node_modules/execworld'))
  const child = spawn(process.execPath, [...flags, '--input-type=module', '-e', source],
    { cwd, detached: true, stdio: ['pipe', 'pipe', 'inherit'], timeout: 120000, killSignal: 'SIGKILL' })
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  return {
    child,
    exited: once(child, 'exit').then(([code, signal]) => code ?? signal),
    line: async () => (await lines.next()).value,
    async output() {
      let text = ''
      for await (const line of lines) text += `${line}\n`
      return text
    },
  }
}

/** Settles once that process has gone. */
export async function gone(pid) {
  const wait = `import os, select
try: assert select.select([os.pidfd_open(${Number(pid)})], [], [], 60)[0]
except ProcessLookupError: pass`
  const [code] = await once(spawn('python3', ['-c', wait], { stdio: 'inherit' }), 'exit')
  if (code) throw new Error(`process ${pid} is still running`)
}
