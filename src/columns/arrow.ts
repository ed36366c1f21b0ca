// Apache Arrow is recognised by its shape, so that it is no dependency. The libraries apache-arrow and Flechette keep
// the same buffers but convert them differently, so numbers, text, bytes and times are read from the buffers.
import type { TypedArray } from '../base/arrays.js'
import {
  type ByteStrings,
  byteStringsOf,
  type Chunk,
  type Column,
  chunkOf,
  type Entries,
  entryAt,
  isFloat32,
  NULL,
} from './column.js'
import { pickRows } from './dictionary.js'
import { DAY } from './time/calendar.js'
import { type StoredTimes, storedTimesOf } from './time/stored.js'
import { Form } from './time/time.js'

interface ArrowType {
  readonly typeId: number
  /** Of a float. */
  readonly precision?: number
  /** Of a decimal. */
  readonly scale?: number
  readonly bitWidth?: number
  /** Of a dictionary: the type of its values. */
  readonly dictionary?: ArrowType
  /** Of a date, a time or a timestamp. */
  readonly unit?: number
  readonly timezone?: string | null
  /** Of runs: their ends, and their values. */
  readonly children?: readonly { readonly type: ArrowType }[]
}

/** One record batch's part of a vector. Of two names for one thing, the first is apache-arrow's. */
interface ArrowData {
  readonly length: number
  readonly nullCount: number
  readonly values: TypedArray
  /** The bytes in each value of a fixed size. */
  readonly stride?: number
  readonly dictionary?: ArrowVector
  readonly valueOffsets?: Int32Array | BigInt64Array
  readonly offsets?: Int32Array | BigInt64Array
  readonly children?: readonly (ArrowData & Iterable<unknown>)[]
  getValid?(row: number): boolean
  isValid?(row: number): boolean
}

export interface ArrowVector extends Iterable<unknown> {
  readonly type: ArrowType
  readonly length: number
  readonly data?: readonly ArrowData[]
  toArray(): ArrayLike<unknown>
}

export interface ArrowTable {
  readonly numRows: number
  readonly schema: { readonly fields: readonly { readonly name: string }[] }
  getChild(name: string): ArrowVector | null
}

// Type ids and precisions of the Arrow format.
const INT = 2
const FLOAT = 3
const DECIMAL = 7
const DATE = 8
const TIME = 9
const TIMESTAMP = 10
const FIXED_SIZE_BINARY = 15
const RUN_END_ENCODED = 22
const BINARIES = [4, 19, FIXED_SIZE_BINARY]
const TEXTS = [5, 20]
const HALF = 0

export function isArrowTable(value: unknown): value is ArrowTable {
  const table = value as ArrowTable | null | undefined
  return typeof table?.getChild === 'function' && typeof table.numRows === 'number'
}

export function isArrowVector(value: unknown): value is ArrowVector {
  const vector = value as ArrowVector | null | undefined
  return typeof vector?.toArray === 'function' && typeof vector.type?.typeId === 'number'
}

/** The values that the same data would have in plain JavaScript, left in their buffers where the type allows. */
export function arrowColumn(vector: Pick<ArrowVector, 'type' | 'data' | typeof Symbol.iterator>): Column {
  const { type } = vector
  const parts = Array.isArray(vector.data) ? (vector.data as ArrowData[]).filter(({ length }) => length > 0) : undefined
  if (parts && type.dictionary) {
    const dictionaries = new Map<unknown, Column>()
    return parts.map((data) => {
      const dictionary = data.dictionary as ArrowVector
      if (!dictionaries.has(dictionary)) dictionaries.set(dictionary, arrowColumn(dictionary))
      return throughDictionary(indicesOf(data, data.values), dictionaries.get(dictionary) as Column)
    })
  }
  if (parts && type.typeId === RUN_END_ENCODED) return parts.map((data) => throughRuns(data, type))
  const read = entriesReader(type)
  // An offset is held in 32 bits.
  if (!parts || !read || parts.some(({ values }) => values.length >= 2 ** 31)) return [chunkOf(Array.from(vector))]
  return parts.map((data) => ({
    ...read(data),
    rows: data.length,
    indices: data.nullCount > 0 ? indicesOf(data) : undefined,
  }))
}

function entriesReader(type: ArrowType): ((data: ArrowData) => Entries) | undefined {
  const { typeId, precision, bitWidth = 128, scale = 0 } = type
  if (typeId === INT || (typeId === FLOAT && precision !== HALF)) {
    return (data) => ({ type: 'values', entries: data.values.subarray(0, data.length) })
  }
  if (typeId === DECIMAL) return (data) => ({ type: 'values', entries: decimals(data, bitWidth / 8, scale) })
  if ([DATE, TIME, TIMESTAMP].includes(typeId)) return (data) => ({ type: 'time', entries: times(data, type) })
  if (TEXTS.includes(typeId)) return (data) => ({ type: 'text', entries: byteStrings(data, typeId) })
  return BINARIES.includes(typeId) ? (data) => ({ type: 'binary', entries: byteStrings(data, typeId) }) : undefined
}

/** Each row's index in a dictionary, or else its own, and `NULL` for a null. */
function indicesOf(data: ArrowData, stored?: TypedArray): Int32Array {
  const { length, nullCount } = data
  if (stored instanceof Int32Array && nullCount === 0) return stored.subarray(0, length)
  const indices = new Int32Array(length)
  for (let row = 0; row < length; row++) {
    const isNull = nullCount > 0 && !(data.getValid?.(row) ?? data.isValid?.(row))
    indices[row] = isNull ? NULL : stored ? Number(stored[row]) : row
  }
  return indices
}

function throughDictionary(indices: Int32Array, dictionary: Column): Chunk {
  const [first = chunkOf([])] = dictionary
  if (dictionary.length <= 1) return pickRows(first, indices)
  // The dictionary came in parts. Only the entries that these rows use are copied.
  const places = new Map<number, number>([[NULL, NULL]])
  const used: [part: Chunk, entry: number][] = []
  for (const index of indices) {
    if (places.has(index)) continue
    let [part, row] = [0, index]
    while (part < dictionary.length && row >= dictionary[part].rows) row -= dictionary[part++].rows
    const entry = part < dictionary.length ? (dictionary[part].indices?.[row] ?? row) : NULL
    places.set(index, entry === NULL ? NULL : used.push([dictionary[part], entry]) - 1)
  }
  const renumbered = indices.map((index) => places.get(index) as number)
  return { ...copied(first, used), rows: indices.length, indices: renumbered }
}

/** Entries from several parts. Times and 32-bit floats keep their type, which decides how they are read. */
function copied(first: Chunk, used: readonly (readonly [part: Chunk, entry: number])[]): Entries {
  if (first.type === 'time') {
    const { width } = first.entries
    const words = new Int32Array(width * used.length)
    for (const [at, [{ entries }, entry]] of used.entries()) {
      words.set((entries as StoredTimes).words.subarray(width * entry, width * (entry + 1)), width * at)
    }
    return { type: 'time', entries: { ...first.entries, length: used.length, words } }
  }
  const values = used.map(([part, entry]) => entryAt(part, entry))
  return { type: 'values', entries: isFloat32([first]) ? Float32Array.from(values as number[]) : values }
}

/** Runs are read as a dictionary of their values, so that those keep their type. */
function throughRuns({ length, children = [] }: ArrowData, type: ArrowType): Chunk {
  const [ends, values] = children
  const indices = new Int32Array(length)
  for (let run = 0, start = 0; run < ends.length; start = Number(ends.values[run++])) {
    indices.fill(run, start, Number(ends.values[run]))
  }
  const valueType = type.children?.[1].type as ArrowType
  const iterator = (): Iterator<unknown> => values[Symbol.iterator]()
  return throughDictionary(indices, arrowColumn({ type: valueType, data: [values], [Symbol.iterator]: iterator }))
}

function times({ length, values }: ArrowData, { typeId, unit = 0, timezone }: ArrowType): StoredTimes {
  // A date's unit 0 is the day. All else counts seconds, or thousandths of the unit before.
  const isInDays = typeId === DATE && unit === 0
  const width = isInDays || (typeId === TIME && unit < 2) ? 1 : 2
  const form = typeId === DATE ? Form.Date : typeId === TIME ? Form.TimeOfDay : timezone ? Form.Instant : Form.NoZone
  return storedTimesOf(values, length, width, isInDays ? 1 / DAY : 1000 ** unit, form)
}

function byteStrings({ length, values, stride = 0, valueOffsets, offsets }: ArrowData, typeId: number): ByteStrings {
  const stored = typeId === FIXED_SIZE_BINARY ? undefined : (valueOffsets ?? offsets)
  const bounds =
    stored instanceof Int32Array
      ? stored.subarray(0, length + 1)
      : new Int32Array(length + 1).map((_, row) => (stored ? Number(stored[row]) : row * stride))
  return byteStringsOf(values as Uint8Array, bounds)
}

/** Whole decimals may be long ids, whatever their scale, so they keep every digit. Others become the nearest double. */
function decimals({ length, values }: ArrowData, width: number, scale: number): (number | bigint)[] {
  const view = new DataView(values.buffer, values.byteOffset, values.byteLength)
  const power = 10n ** BigInt(Math.abs(scale))
  return Array.from({ length }, (_, row) => {
    // Two's complement, with the lowest word first.
    let at = (row + 1) * width - 4
    let digits = BigInt(view.getInt32(at, true))
    for (at -= 4; at >= row * width; at -= 4) digits = (digits << 32n) | BigInt(view.getUint32(at, true))
    if (scale <= 0) return digits * power
    return digits % power === 0n ? digits / power : Number(`${digits}e${-scale}`)
  })
}
