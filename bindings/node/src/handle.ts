// What every handle has: calling, cancelling and closing.
import type { Fields } from './codec.js'
import { ExecworldError } from './errors.js'

/** What every call takes. */
export interface CallOptions {
  /** Cancels the call. It still settles with what really happened, so work that had committed succeeds. */
  signal?: AbortSignal | undefined
}

/** @internal How a handle reaches the library. session.ts has the one implementation. */
export interface Link {
  call(handle: Handle, method: string, given: Fields, signal: AbortSignal | undefined): Promise<unknown>
  /** The next bytes of a stream, in pieces that are not copied together. None at its end. */
  readPieces(stream: Handle, maxBytes: number): Promise<Buffer[]>
  close(handle: Handle): Promise<void>
}

/** @internal Plain JavaScript can pass anything, such as the encoding that Node's own `readFile` takes there. */
export function checked<Options extends CallOptions>(method: string, options: Options): Options {
  const given: unknown = options
  if (typeof given !== 'object' || !given || Array.isArray(given))
    throw new ExecworldError(`${method}: the options must be an object, not ${JSON.stringify(given)}`, 'invalid', 'none')
  if (options.signal && typeof options.signal.addEventListener !== 'function')
    throw new ExecworldError(`${method}: \`signal\` must be an AbortSignal`, 'invalid', 'none')
  return options
}

/** @internal For a method whose later positional params may be left out. */
export function bind(names: string[], args: unknown[]): [Fields, CallOptions] {
  const count = args.findIndex((arg, index) => index === names.length || (typeof arg === 'object' && !Array.isArray(arg) && !(arg instanceof Uint8Array)))
  const given = count < 0 ? args : args.slice(0, count)
  return [Object.fromEntries(given.map((arg, index) => [names[index] ?? '', arg])), args[count] ?? {}]
}

/** Something that is open in a world. If it is dropped without being closed, it closes when it is collected. */
export class Handle implements AsyncDisposable {
  /** @internal */
  declare readonly link: Link
  /** @internal Its number in the child. */
  declare readonly number: number
  /** @internal What it was opened in, which must stay open while this is in use. */
  declare readonly parent: Handle | undefined
  #closing: Promise<void> | undefined

  /** @internal */
  constructor(link: Link, number: number, parent?: Handle) {
    Object.defineProperties(this, { link: { value: link }, number: { value: number }, parent: { value: parent } })
  }

  /** Calls any method on this handle by its name, such as `fs.read`. */
  async call<Result>(method: string, params: object = {}, options: CallOptions = {}): Promise<Result> {
    const { signal, ...rest } = checked(method, options)
    return await this.link.call(this, method, { ...rest, ...params }, signal) as Result
  }

  /** Ends what it stands for, and settles when that is gone. It may be repeated. */
  close(): Promise<void> {
    return this.#closing ??= this.link.close(this)
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }
}

/** A family of a world's methods, such as `world.fs`. */
export class Namespace {
  readonly #world: Handle

  /** @internal */
  constructor(world: Handle) {
    this.#world = world
  }

  protected call<Result>(method: string, params: object, options?: CallOptions): Promise<Result> {
    return this.#world.call(method, params, options)
  }
}
