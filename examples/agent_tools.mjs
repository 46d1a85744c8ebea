// An agent's tool layer on the Node package: each tool takes a model's arguments and gives it text.
//
//     node agent_tools.mjs [SSH-HOST]
import { ExecworldError, open } from 'execworld'

async function toolsFor(world) {
  const shell = await world.shell()
  const seen = new Map() // The version of each file, as the model last saw it.
  const describe = ({ state, exitCode, program, output }) => output + {
    done: `[exit ${exitCode}]`,
    waiting: `[${program} waits for input]`,
    running: '[still running]',
    exited: '[the shell has exited]',
  }[state]

  const tools = {
    bash: async ({ command }, signal) => describe(await shell.run(command, { timeoutMs: 60000, signal })),
    type: async ({ text }, signal) => describe(await shell.send(text, { timeoutMs: 60000, signal })),
    async read({ path }, signal) {
      const { text, version } = await world.fs.read(path, { signal })
      seen.set(path, version)
      return text
    },
    async edit({ path, oldText, newText }, signal) {
      const { version } = await world.fs.edit(path, oldText, newText, { ifVersion: seen.get(path), signal })
      seen.set(path, version)
      return 'edited'
    },
  }

  // A failure's message names its cause, which is what the model needs in order to go on.
  return (name, args, signal) => tools[name](args, signal).catch((error) => {
    if (error instanceof ExecworldError) return `[${error.code}] ${error.message}`
    throw error
  })
}

const world = await open({ sandbox: 'workspace-write', ssh: process.argv[2] })
const use = await toolsFor(world)
console.log(await use('bash', { command: 'read -p "Word? " word; echo $word >word.txt' }))
console.log(await use('type', { text: 'one\n' }))
console.log(await use('read', { path: 'word.txt' }))
console.log(await use('edit', { path: 'word.txt', oldText: 'one', newText: 'two' }))
await use('bash', { command: 'echo three >>word.txt' })
console.log(await use('edit', { path: 'word.txt', oldText: 'two', newText: 'four' }))
await world.close()
