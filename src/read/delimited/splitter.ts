// The short cut past the parser for plain text, in assembly/splitter.ts. It makes no string. Any block that is not plain
// is handed over whole, so the result is the parser's either way.
import { type ByteStrings, byteStringsOf, type Chunk } from '../../columns/column.js'
import type { Header } from './header.js'
import { SPACES } from './parser.js'
import { SPLITTER_BYTES } from './splitter.generated.js'

type Limit = 'CAPACITY' | 'LONGEST_NAME' | 'MOST_DICTIONARIES' | 'DICTIONARY_SIZE' | 'FULL'
type Address = 'SOLID' | 'NAME' | 'BLOCK' | 'OFFSETS' | 'FIELDS' | 'DICTIONARIES' | 'ENTRY_OFFSETS' | 'ENTRY_BYTES'
type Exports = Record<Limit | Address, WebAssembly.Global> & {
  readonly memory: WebAssembly.Memory
  split(length: number, separator: number, quote: number, width: number, nameLength: number): number
  gather(place: number, width: number, rows: number): void
  encode(place: number, width: number, rows: number, dictionary: number, seed: number): number
  isAscii(): number
}

export interface PlainRows {
  readonly rows: number
  /** If not, the block has yet to be checked for valid UTF-8. */
  readonly isAscii: boolean
  readonly columns: Chunk[]
}

/** Gives some columns of a block of whole lines, or undefined if the block is not plain. */
export type Splitter = (block: Uint8Array) => PlainRows | undefined

const QUOTE = 0x22
const NOT_IN_UTF8 = 0xff
/** All that `trim` removes, but for the control codes. */
const WHITE_SPACE =
  ' \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000\ufeff'
/** Keys are read four bytes at a time, up to this far past their end. */
const SPARE_BYTES = 3

/** A failure is kept too: under a content security policy, every attempt to compile sends a report. */
let compiled: Promise<WebAssembly.Module | undefined> | undefined

async function compile(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(new Uint8Array(JSON.parse(SPLITTER_BYTES) as number[]))
}

/** Undefined where WebAssembly or its SIMD is absent or forbidden, or this layout is one that it does not take. */
export async function splitterFor(
  { separator, quotes, names }: Header,
  places: readonly number[],
): Promise<Splitter | undefined> {
  const encoder = new TextEncoder()
  const [separatorByte, name] = [separator.charCodeAt(0), encoder.encode(names[0])]
  if (separator === SPACES || separatorByte > 0x7f || name.includes(QUOTE)) return undefined
  compiled ??= compile().catch(() => undefined)
  // Each file has a memory of its own, so that its private bytes go when it does.
  const instance = await compiled.then((module) => module && WebAssembly.instantiate(module)).catch(() => undefined)
  if (instance === undefined) return undefined
  const exports = instance.exports as Exports
  if (name.length > exports.LONGEST_NAME.value) return undefined

  const bytes = new Uint8Array(exports.memory.buffer)
  const solid = bytes.subarray(exports.SOLID.value).fill(1, 0x21, 0x100)
  for (const byte of [QUOTE, separatorByte, ...encoder.encode(WHITE_SPACE)]) solid[byte] = 0
  bytes.set(name, exports.NAME.value)
  const quote = quotes === 'none' ? NOT_IN_UTF8 : QUOTE

  const readers = places.map((place, column) => columnReader(exports, place, names.length, column))

  return (block) => {
    if (block.length === 0 || block.length > exports.CAPACITY.value) return undefined
    bytes.set(block, exports.BLOCK.value)
    const rows = exports.split(block.length, separatorByte, quote, names.length, name.length)
    if (rows < 0) return undefined
    return { rows, isAscii: Boolean(exports.isAscii()), columns: readers.map((read) => read(rows)) }
  }
}

/**
 * Copies a column out of the block that was split. For as long as it has had few distinct fields, it comes as indices
 * into one dictionary, so that each of those is trimmed and looked up once in all.
 */
function columnReader(exports: Exports, place: number, width: number, column: number): (rows: number) => Chunk {
  const { buffer } = exports.memory
  const dictionary = exports.DICTIONARIES.value + column * exports.DICTIONARY_SIZE.value
  // It varies so that no file can be prepared to make every field collide.
  const seed = (Date.now() ^ (performance.now() * 1e6)) | 0
  let hasRoom = column < exports.MOST_DICTIONARIES.value
  let entries: ByteStrings | undefined

  const integersAt = (address: number, count: number): Int32Array => new Int32Array(buffer, address, count).slice()
  function stringsAt(bytes: number, offsets: number, count: number): ByteStrings {
    const bounds = integersAt(offsets, count + 1)
    return byteStringsOf(new Uint8Array(buffer, bytes, bounds[count] + SPARE_BYTES).slice(), bounds)
  }

  return (rows) => {
    const count = hasRoom ? exports.encode(place, width, rows, dictionary, seed) : exports.FULL.value
    hasRoom = count !== exports.FULL.value
    if (count < 0) {
      exports.gather(place, width, rows)
      return { type: 'text', rows, entries: stringsAt(exports.FIELDS.value, exports.OFFSETS.value, rows) }
    }
    if (entries === undefined || entries.length < count) {
      entries = stringsAt(dictionary + exports.ENTRY_BYTES.value, dictionary + exports.ENTRY_OFFSETS.value, count)
    }
    return { type: 'text', rows, entries, indices: integersAt(exports.OFFSETS.value, rows) }
  }
}
