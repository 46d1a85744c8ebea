import { join } from 'node:path'
import { ExecworldError } from './errors.js'

const architectures: Record<string, string | undefined> = { x64: 'x86_64', arm64: 'aarch64' }

/** The `execworld` command that this package holds, or the one that EXECWORLD_EXECUTABLE names. */
export function executable(): string {
  if (process.env.EXECWORLD_EXECUTABLE) return process.env.EXECWORLD_EXECUTABLE
  const architecture = architectures[process.arch]
  if (process.platform !== 'linux' || !architecture)
    throw new ExecworldError(`execworld runs on Linux, on x64 or arm64; this is ${process.platform} on ${process.arch}`, 'unsupported', 'none')
  return join(__dirname, 'bin', `execworld-linux-${architecture}`)
}
