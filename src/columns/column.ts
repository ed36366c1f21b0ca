// A column as it is stored, whether it came from an array, from Arrow or from a file. It is plain data, so that the
// CommonJS and ES module builds can pass it to each other.
import { typedArrayName } from '../base/arrays.js'
import { type StoredTimes, storedTimeAt } from './time/stored.js'
import { decodeUtf8 } from './utf8.js'

/** In place of an index: the row is null. */
export const NULL = -1

/** In place of a cell or an id: the key is missing or outside the domain, so the row is left out. */
export const ABSENT = -1

/** Strings of bytes in one buffer. Entry i runs from `starts[i]` to `ends[i]`. */
export interface ByteStrings {
  readonly length: number
  readonly bytes: Uint8Array
  readonly starts: Int32Array
  readonly ends: Int32Array
}

/** What a chunk holds: JavaScript values or a typed array, UTF-8 text, binary strings, or times as numbers. */
export type Entries =
  | { readonly type: 'values'; readonly entries: ArrayLike<unknown> }
  | { readonly type: 'text' | 'binary'; readonly entries: ByteStrings }
  | { readonly type: 'time'; readonly entries: StoredTimes }

/**
 * Some consecutive rows of a column. Row r holds entry `indices[r]`, or entry r if there are no indices. Indices serve
 * for a dictionary, for nulls and for rows that a filter picked.
 */
export type Chunk = Entries & { readonly rows: number; readonly indices?: Int32Array | undefined }

/** Chunks of one type, end to end. */
export type Column = readonly Chunk[]

export function chunkOf(values: ArrayLike<unknown>): Chunk {
  return { type: 'values', entries: values, rows: values.length }
}

/** Strings that lie end to end, with string i from `offsets[i]` to `offsets[i + 1]`. */
export function byteStringsOf(bytes: Uint8Array, offsets: Int32Array): ByteStrings {
  return { length: offsets.length - 1, bytes, starts: offsets.subarray(0, -1), ends: offsets.subarray(1) }
}

/** An entry as a JavaScript value. This is the definition, which the loops over bytes and numbers agree with. */
export function entryAt({ type, entries }: Entries, entry: number): unknown {
  if (type === 'values') return entries[entry]
  if (type === 'time') return storedTimeAt(entries, entry)
  const bytes = entries.bytes.subarray(entries.starts[entry], entries.ends[entry])
  return type === 'text' ? decodeUtf8(bytes) : bytes
}

export function valueAt(column: Column, row: number): unknown {
  let at = row
  for (const chunk of column) {
    if (at < chunk.rows) {
      const entry = chunk.indices ? chunk.indices[at] : at
      return entry === NULL ? null : entryAt(chunk, entry)
    }
    at -= chunk.rows
  }
  return undefined
}

/** Calls `visit` with each chunk, the part of `out` that belongs to its rows, and the number of its first row. */
export function forEachChunk<Out extends Int32Array | Float64Array>(
  column: Column,
  out: Out,
  visit: (chunk: Chunk, out: Out, first: number) => void,
): Out {
  let first = 0
  for (const chunk of column) {
    visit(chunk, out.subarray(first, first + chunk.rows) as Out, first)
    first += chunk.rows
  }
  return out
}

/** A chunk's values, if they lie one a row in an array or a typed array. */
export function plainValuesOf(chunk: Chunk): ArrayLike<unknown> | undefined {
  return chunk.type === 'values' && chunk.indices === undefined ? chunk.entries : undefined
}

/** Whether a column's type is that of 32-bit floats, to which public keys and edges are then rounded. */
export function isFloat32([first]: Column): boolean {
  return typedArrayName(first?.entries) === 'Float32Array'
}
