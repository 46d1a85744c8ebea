// The harness confines a command by wrapping its argv. Here the wrapping only carries the policy to
// the subprocess service, which hands it to the world.
import type { Context } from '@deepseek-ai/cordis'
import { type ConfinedArgv, type SandboxExecutionPolicy, type SandboxPolicy, SandboxProvider, SandboxUnavailableError } from '@deepseek-ai/dsh-sandbox'
import type { Policy } from 'execworld'

/** No file can have this path, so any other way of spawning the argv fails, and runs nothing unconfined. */
const MARKER = '/dev/null/execworld-confined'

export function policyOf({ mode, workspaceRoot }: SandboxExecutionPolicy): Policy | undefined {
  if (mode === 'danger-full-access') return undefined
  return mode === 'read-only' ? { mode: 'read_only' } : { mode: 'workspace_write', workspace: workspaceRoot }
}

export function unwrap(argv: readonly string[]): { argv: readonly string[], confined?: SandboxPolicy } {
  const [first, policy = '', ...rest] = argv
  return first === MARKER ? { argv: rest, confined: JSON.parse(policy) as SandboxPolicy } : { argv }
}

export class WorldSandbox extends SandboxProvider {
  constructor(ctx: Context, private readonly available: boolean) {
    super(ctx)
  }

  confine(argv: readonly string[], { mode, workspaceRoot }: SandboxPolicy): ConfinedArgv {
    if (!this.available) throw new SandboxUnavailableError(mode, "the world's kernel cannot confine a program; `execworld doctor` says why")
    return {
      argv: [MARKER, JSON.stringify({ mode, workspaceRoot }), ...argv],
      enforcement: 'full',
      denialSignatures: ['permission denied', 'read-only file system'],
      runnerFailureRules: [], // A policy that cannot be enforced fails the spawn itself.
    }
  }
}
