// Between this package's values and the library's JSON, as the generated tables say.
import { isUtf8 } from 'node:buffer'
import { constants } from 'node:os'
import { ExecworldError } from './errors.js'
import { derivesText, structs } from './generated.js'

export type Fields = Record<string, unknown>
type Table = Record<string, string>

/** A method's params, its result, the class that it opens, and its raw field in each direction. */
export type Signature = [params: Table, result: string | null, opens: string | null, sends: string | null, gets: string | null]

const signalNumbers: Record<string, number | undefined> = constants.signals
const layouts = new Map<string, [property: string, name: string, kind: string][]>()

function layoutOf(struct: string): [property: string, name: string, kind: string][] {
  let known = layouts.get(struct)
  if (known) return known
  known = Object.entries(structs[struct] ?? {}).map(([name, kind]) => [camel(name), name, kind])
  layouts.set(struct, known)
  return known
}

function camel(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase())
}

export function snake(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)
}

// A name that is not UTF-8 must survive being handed back. As in Python, each stray byte stands for
// itself as a lone surrogate, U+DC00 plus the byte.
const STRAY = 0xdc00

function textOf(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString()
  let text = ''
  for (let at = 0; at < bytes.length;) {
    const length = [1, 2, 3, 4].find((count) => isUtf8(bytes.subarray(at, at + count)))
    text += length ? bytes.toString('utf8', at, at + length) : String.fromCharCode(STRAY + bytes.readUInt8(at))
    at += length ?? 1
  }
  return text
}

export function bytesOf(value: string | Uint8Array): Buffer {
  if (typeof value !== 'string') return Buffer.from(value.buffer, value.byteOffset, value.byteLength)
  if (value.isWellFormed()) return Buffer.from(value)
  const parts = value.split(/([\udc80-\udcff])/u)
  return Buffer.concat(parts.map((part, index) => index % 2 ? Buffer.of(part.charCodeAt(0) - STRAY) : Buffer.from(part)))
}

function encodeValue(kind: string, value: unknown): unknown {
  if (kind === 'json') return JSON.stringify(value)
  if (Array.isArray(value)) return value.map((item) => encodeValue(kind, item))
  if (typeof value === 'bigint') return kind === 'wide' ? String(value) : Number(value)
  if (value instanceof Uint8Array || (typeof value === 'string' && !value.isWellFormed()))
    return { base64: bytesOf(value).toString('base64') }
  const table = structs[kind]
  return table && typeof value === 'object' && value ? encode(table, value as Fields) : value
}

/** The library names whatever is unknown or of the wrong type, so that is passed on as it is. */
export function encode(table: Table, given: Fields): Fields {
  const params: Fields = {}
  for (const [key, original] of Object.entries(given)) {
    let value = original
    if (value === undefined) continue
    if (key === 'env' && value && !Array.isArray(value))
      value = Object.entries(value).flatMap(([name, text]) => text === undefined || text === null ? [] : `${name}=${String(text)}`)
    else if (key === 'signal' && typeof value === 'string')
      value = signalNumbers[value] ?? value
    else if (typeof value === 'number' && !Number.isFinite(value))
      throw new ExecworldError(`\`${key}\` is ${String(value)}, which is not an integer`, 'invalid', 'none')
    else if (typeof value === 'number' && key.endsWith('Ms'))
      value = value > 0 ? Math.ceil(value) : Math.floor(value) // Never to 0, which is no limit.
    const name = snake(key)
    const spread = !(name in table) && table.spawn ? structs[table.spawn] : undefined
    const into = spread?.[name] ? (params.spawn ??= {}) as Fields : params
    into[name] = encodeValue(spread?.[name] ?? table[name] ?? 'plain', value)
  }
  return params
}

function decodeValue(kind: string, value: unknown): unknown {
  if (kind === 'plain' || value === null || value === undefined) return value
  if (Array.isArray(value)) return value.map((item) => decodeValue(kind, item))
  if (kind in structs) return decode(kind, value as Fields)
  if (kind === 'wide') return BigInt(value as string)
  const sent = value as string | Buffer | { base64: string }
  const content = typeof sent === 'string' || Buffer.isBuffer(sent) ? sent : Buffer.from(sent.base64, 'base64')
  if (kind === 'bytes') return typeof content === 'string' ? Buffer.from(content) : content
  const text = typeof content === 'string' ? content : textOf(content)
  return kind === 'json' ? JSON.parse(text) : text
}

/** Bulk data that nobody reads as text is never decoded. */
function lazyText(this: { data: Buffer | null }): string {
  const value = this.data?.toString() ?? ''
  Object.defineProperty(this, 'text', { value })
  return value
}

export function decode(struct: string, sent: Fields): Fields {
  const result: Fields = {}
  for (const [property, name, kind] of layoutOf(struct)) result[property] = decodeValue(kind, sent[name])
  if (derivesText.has(struct)) Object.defineProperty(result, 'text', { get: lazyText, enumerable: true, configurable: true })
  return result
}
