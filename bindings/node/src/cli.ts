#!/usr/bin/env node
// The `execworld` command, for npx and for package scripts.
import { spawn } from 'node:child_process'
import { constants } from 'node:os'
import { executable } from './executable.js'

const child = spawn(executable(), process.argv.slice(2), { stdio: 'inherit' })
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const) process.on(signal, () => child.kill(signal))
child.on('exit', (code, signal) => { process.exitCode = signal ? 128 + constants.signals[signal] : code ?? 1 })
