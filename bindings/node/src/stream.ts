// A stream of a world as a Node stream. Nothing is read until it is asked for, so a slow consumer
// holds the writer back.
import { Duplex, type DuplexOptions } from 'node:stream'
import type { Change, Stream } from './generated.js'

const CHUNK_BYTES = 1 << 20

/** A pipe, a terminal's output, a file or a connection. It closes its handle when it ends or is destroyed. */
export class WorldStream extends Duplex {
  /** For a streamed file, once it has finished: what the write changed. */
  change: Change | undefined
  readonly #reads: Promise<Buffer[]>[] = []
  #pieces: Buffer[] = []
  #bulky = false

  /** @internal */
  constructor(
    /** The same stream with the library's own methods. Do not read or write through both. */
    readonly handle: Stream, readable: boolean, writable: boolean,
  ) {
    super({ readable, writable } as DuplexOptions)
  }

  override _read(): void {
    const piece = this.#pieces.shift()
    if (piece) {
      this.push(piece)
      return
    }
    // A second read keeps bulk data flowing while the first is on its way.
    while (this.#reads.length < (this.#bulky ? 2 : 1)) {
      const read = this.handle.link.readPieces(this.handle, CHUNK_BYTES)
      read.catch(() => undefined) // Only the first failure is reported.
      this.#reads.push(read)
    }
    this.#reads.shift()?.then((pieces) => {
      this.#bulky = pieces.reduce((bytes, { length }) => bytes + length, 0) >= this.readableHighWaterMark
      this.#pieces = pieces
      this.push(pieces.shift() ?? null)
    }, (error: unknown) => { this.#fail(error) })
  }

  override _write(chunk: Buffer, _: BufferEncoding, done: (error?: Error) => void): void {
    this.#write(chunk).then(() => { done() }, done)
  }

  override _writev(chunks: { chunk: Buffer }[], done: (error?: Error) => void): void {
    this._write(Buffer.concat(chunks.map(({ chunk }) => chunk)), 'binary', done)
  }

  override _final(done: (error?: Error) => void): void {
    this.handle.end().then((change) => {
      this.change = change.version ? change : undefined
      done()
    }, done)
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.handle.close().then(() => { done(error) }, done)
  }

  /** Reads all the rest, as text. */
  async text(): Promise<string> {
    return Buffer.concat(await this.toArray() as Buffer[]).toString()
  }

  async #write(data: Buffer): Promise<void> {
    for (let at = 0; at < data.length; at += CHUNK_BYTES) await this.handle.write(data.subarray(at, at + CHUNK_BYTES))
  }

  // Closing the world is the host's own doing, and must not throw at a listener that it never added.
  #fail(error: unknown): void {
    this.destroy((error as { code?: string }).code === 'closed' ? undefined : error as Error)
  }
}
