// The harness reads collected output synchronously, so the tail of each stream is mirrored here.
import type { SubprocessOutputRead, SubprocessOutputReader } from '@deepseek-ai/dsh-subprocess'
import type { Process } from 'execworld'

export class Mirror implements SubprocessOutputReader {
  #tail = Buffer.alloc(0)
  #end = 0
  #spillPath: string | null = null

  constructor(private readonly channel: 'stdout' | 'stderr', private readonly maxBytes: number) {}

  readFrom(fromByte: number): SubprocessOutputRead {
    const start = this.#end - this.#tail.length
    const text = this.#tail.toString('utf8', Math.max(fromByte - start, 0))
    return { text, nextOffset: this.#end, lossy: fromByte < start, ...this.#spillPath && { spillPath: this.#spillPath } }
  }

  /** Fetches what is new, and says whether the stream has ended. Two of these may overlap. */
  async update(process: Process, wait: 'now' | 'more'): Promise<boolean> {
    const { data, nextOffset, spillPath, eof } = await process.output({ channel: this.channel, offset: this.#end, wait })
    const fresh = nextOffset - this.#end
    if (fresh < 0) return eof
    const joined = fresh > data.length ? data : Buffer.concat([this.#tail, data.subarray(data.length - fresh)])
    this.#tail = Buffer.from(joined.subarray(Math.max(joined.length - this.maxBytes, 0)))
    this.#end = nextOffset
    this.#spillPath = spillPath
    return eof
  }

  async follow(process: Process): Promise<void> {
    while (!await this.update(process, 'more'));
  }
}
