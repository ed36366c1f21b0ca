// Apache Arrow is recognised by its shape, so that it is no dependency. The libraries apache-arrow and Flechette keep
// the same buffers but convert them differently, so numbers, text and bytes are read from the buffers.
import type { TypedArray } from '../base/arrays.js'
import { ByteStrings, type Chunk, type Column, chunkOf, columnOf, NULL, valueAt } from './chunks.js'

interface ArrowType {
  readonly typeId: number
  /** Of a float. */
  readonly precision?: number
  /** Of a decimal. */
  readonly scale?: number
  readonly bitWidth?: number
  /** Of a dictionary: the type of its values. */
  readonly dictionary?: ArrowType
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
const TIMESTAMP = 10
const FIXED_SIZE_BINARY = 15
const BINARIES = [4, 19, FIXED_SIZE_BINARY]
const TEXTS = [5, 20]
const HALF = 0
const SINGLE = 1

export function isArrowTable(value: unknown): value is ArrowTable {
  const table = value as ArrowTable | null | undefined
  return typeof table?.getChild === 'function' && typeof table.numRows === 'number'
}

export function isArrowVector(value: unknown): value is ArrowVector {
  const vector = value as ArrowVector | null | undefined
  return typeof vector?.toArray === 'function' && typeof vector.type?.typeId === 'number'
}

export function isFloat32Vector({ type }: ArrowVector): boolean {
  const { typeId, precision } = type.dictionary ?? type
  return typeId === FLOAT && precision === SINGLE
}

/** The values that the same data would have in plain JavaScript. 32-bit floats stay such, with NaN for null. */
export function arrowColumn(vector: ArrowVector): Column {
  const chunks = arrowChunks(vector)
  const areNumbers = chunks.every(({ entries, indices }) => !indices && ArrayBuffer.isView(entries))
  if (areNumbers && chunks.length > 1) return joined(chunks, vector.length)
  const column = columnOf(chunks)
  if (!isFloat32Vector(vector) || ArrayBuffer.isView(column)) return column
  return Float32Array.from(column, (value) => (value ?? Number.NaN) as number)
}

/** The same values, left in their buffers where the type allows. */
export function arrowChunks(vector: ArrowVector): Chunk[] {
  const { type } = vector
  const parts = Array.isArray(vector.data) ? vector.data.filter(({ length }) => length > 0) : undefined
  if (parts && type.dictionary) {
    const dictionaries = new Map<unknown, Chunk[]>()
    return parts.map((data) => {
      const dictionary = data.dictionary as ArrowVector
      if (!dictionaries.has(dictionary)) dictionaries.set(dictionary, arrowChunks(dictionary))
      return throughDictionary(indicesOf(data, data.values), dictionaries.get(dictionary) as Chunk[])
    })
  }
  const read = entryReader(type)
  // An offset is held in 32 bits.
  if (parts && read && parts.every(({ values }) => values.length < 2 ** 31)) {
    return parts.map((data) => ({
      rows: data.length,
      entries: read(data),
      indices: data.nullCount > 0 ? indicesOf(data) : undefined,
    }))
  }
  const { typeId } = type.dictionary ?? type
  const isTime = typeId === DATE || typeId === TIMESTAMP
  return [chunkOf(Array.from(vector, (value) => (isTime && typeof value === 'number' ? new Date(value) : value)))]
}

function entryReader(type: ArrowType): ((data: ArrowData) => Chunk['entries']) | undefined {
  const { typeId, precision, bitWidth = 128, scale = 0 } = type
  if (typeId === INT || (typeId === FLOAT && precision !== HALF)) return (data) => data.values.subarray(0, data.length)
  if (typeId === DECIMAL) return (data) => decimals(data, bitWidth / 8, scale)
  return TEXTS.includes(typeId) || BINARIES.includes(typeId) ? (data) => byteStrings(data, typeId) : undefined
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

function throughDictionary(indices: Int32Array, dictionary: readonly Chunk[]): Chunk {
  const rows = indices.length
  if (dictionary.length === 1 && !dictionary[0].indices) return { rows, entries: dictionary[0].entries, indices }
  // The dictionary has nulls, or came in parts. Only the entries that these rows use are read.
  const places = new Map<number, number>([[NULL, NULL]])
  const entries: unknown[] = []
  for (const index of indices) {
    if (places.has(index)) continue
    let [part, row] = [0, index]
    while (part < dictionary.length && row >= dictionary[part].rows) row -= dictionary[part++].rows
    places.set(index, entries.push(part < dictionary.length ? valueAt(dictionary[part], row) : null) - 1)
  }
  return { rows, entries, indices: indices.map((index) => places.get(index) as number) }
}

function byteStrings({ length, values, stride = 0, valueOffsets, offsets }: ArrowData, typeId: number): ByteStrings {
  const stored = typeId === FIXED_SIZE_BINARY ? undefined : (valueOffsets ?? offsets)
  const bounds =
    stored instanceof Int32Array
      ? stored.subarray(0, length + 1)
      : new Int32Array(length + 1).map((_, row) => (stored ? Number(stored[row]) : row * stride))
  return new ByteStrings(values as Uint8Array, bounds, TEXTS.includes(typeId))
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

/** Chunks that are typed arrays of one type, as one such array. */
function joined(chunks: readonly Chunk[], rows: number): Column {
  const column = new (chunks[0].entries.constructor as Float64ArrayConstructor)(rows)
  let start = 0
  for (const { entries } of chunks) {
    column.set(entries as Float64Array, start)
    start += entries.length
  }
  return column
}
