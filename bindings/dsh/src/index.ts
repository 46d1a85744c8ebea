// The plugin: one world, behind the harness's three services.
import type { Context } from '@deepseek-ai/cordis'
import { type OpenOptions, open } from 'execworld'
import { WorldFileSystem } from './fs.js'
import { WorldSandbox } from './sandbox.js'
import { WorldSubprocess } from './subprocess.js'

export const name = 'execworld'
export const inject = ['sandboxPolicy']

export type Config = OpenOptions

/** The harness promises that a child inherits none of these. */
const NEVER_INHERITED = ['DSH_*', '*KEY*', '*PASSWORD*', '*SECRET*', '*TOKEN*']

export async function apply(ctx: Context, config: Config = {}): Promise<void> {
  const world = await open({ ...config, envDrop: [...NEVER_INHERITED, ...config.envDrop ?? []] })
  ctx.effect(() => () => world.close())
  const { capabilities } = await world.info()
  new WorldFileSystem(ctx, world)
  new WorldSubprocess(ctx, world)
  new WorldSandbox(ctx, capabilities.includes('sandbox'))
}
