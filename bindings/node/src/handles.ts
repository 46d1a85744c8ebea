// What makes the handles feel native. All their other methods are generated.
import { ExecworldError } from './errors.js'
import {
  type ForwardFailure, ForwardMethods, FramesMethods, type LspEvent, LspMethods, ProcessMethods, ShellMethods,
  TerminalMethods, type WatchEvents, WatchMethods, WorldMethods,
} from './generated.js'
import type { WorldStream } from './stream.js'

/** Goes on until the handle is closed. */
async function* repeat<Item>(next: () => Promise<Item>): AsyncGenerator<Item, void> {
  try {
    for (;;) yield await next()
  } catch (error) {
    if (!(error instanceof ExecworldError && error.code === 'closed')) throw error
  }
}

/** Files and processes over one path namespace. `open` gives one. */
export class World extends WorldMethods {}

/** A program and all that descends from it. A stream is null unless its mode was `stream`. */
export class Process extends ProcessMethods {
  stdin: WorldStream | null = null
  stdout: WorldStream | null = null
  stderr: WorldStream | null = null
  control: WorldStream | null = null

  /** The root's process id, in the world. */
  get pid(): number {
    return this.info.pid
  }
}

/** A process on a terminal. Type with `write`, and read what it shows from `stdout`. */
export class Terminal extends TerminalMethods {
  stdout: WorldStream | null = null
  control: WorldStream | null = null

  /** The root's process id, in the world. */
  get pid(): number {
    return this.info.pid
  }
}

/** A persistent bash. */
export class Shell extends ShellMethods {}

/** Changes to files. Iterate over it until it is closed. */
export class Watch extends WatchMethods {
  [Symbol.asyncIterator](): AsyncGenerator<WatchEvents, void> {
    return repeat(() => this.next())
  }
}

/** A language server. Iterate over it for its events. */
export class Lsp extends LspMethods {
  [Symbol.asyncIterator](): AsyncGenerator<LspEvent, void> {
    return repeat(() => this.next())
  }
}

/** Messages on a control channel. Iterate over it for their payloads. */
export class Frames extends FramesMethods {
  async* [Symbol.asyncIterator](): AsyncGenerator<Buffer, void> {
    for await (const { eof, data } of repeat(() => this.read())) {
      if (eof) return
      yield data
    }
  }
}

/** A port of this machine that leads into the world. Iterate over it for the clients that it failed. */
export class Forward extends ForwardMethods {
  /** The port on this machine's 127.0.0.1. */
  get port(): number {
    return this.info.port
  }

  [Symbol.asyncIterator](): AsyncGenerator<ForwardFailure, void> {
    return repeat(() => this.next())
  }
}
