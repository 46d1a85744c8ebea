import assert from 'node:assert/strict'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Client as ModernClient } from '@modelcontextprotocol/client'
import { StdioClientTransport as ModernTransport } from '@modelcontextprotocol/client/stdio'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { scratch } from '../bindings/node/support.mjs'

export const execworld = process.env.EXECWORLD_EXECUTABLE

/** A server on a new workspace, with a home of its own, behind one of the official clients. */
export async function connect(t, { modern = false, world = [], own = [], files = {}, env = {} } = {}) {
  const top = scratch(t)
  const at = (path) => join(top, 'work', path)
  const put = (path, content) => {
    mkdirSync(dirname(at(path)), { recursive: true })
    writeFileSync(at(path), content)
  }
  mkdirSync(at('.'))
  put('../home/.ssh/id_fake', 'a fake secret')
  for (const [path, content] of Object.entries(files)) put(path, content)
  const server = { command: execworld, args: [...world, 'mcp', ...own], cwd: at('.'), env: { PATH: process.env.PATH, HOME: at('../home'), ...env } }
  const about = { name: 'test', version: '1' }
  const client = modern ? new ModernClient(about, { versionNegotiation: { mode: { pin: '2026-07-28' } } }) : new Client(about)
  await client.connect(new (modern ? ModernTransport : StdioClientTransport)(server))
  t.after(() => client.close())

  const call = (name, args = {}, options = {}) => client.callTool({ name, arguments: args }, ...modern ? [options] : [undefined, options])
  const expect = (isError) => async (name, args, options) => {
    const result = await call(name, args, options)
    assert.equal(result.isError, isError, JSON.stringify(result.content))
    assert.equal(result.structuredContent.text, result.content[0].text)
    return result.structuredContent
  }
  const ok = expect(false)
  return { client, call, ok, fails: expect(true), at, put, get: (path) => readFileSync(at(path), 'utf8'),
    bash: (command, more) => ok('bash', { command, ...more }) }
}
