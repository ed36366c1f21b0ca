// A column as it is stored. Keys and units are read from this form, so that no string need be made for a row.
import { decodeUtf8 } from './utf8.js'

/** A column with one JavaScript value a row. */
export type Column = ArrayLike<unknown>

/** In place of an index: the row is null. */
export const NULL = -1

/** In place of a cell or an id: the key is missing or outside the domain, so the row is left out. */
export const ABSENT = -1

/** Some consecutive rows of a column. Row r holds entry `indices[r]`, or entry r if there are no indices. */
export interface Chunk {
  readonly rows: number
  readonly entries: Column | ByteStrings
  readonly indices?: Int32Array
}

/** A whole column. It is a class so that no array from the caller can pass for one. */
export class Chunks implements Iterable<Chunk> {
  readonly #chunks: readonly Chunk[]

  constructor(chunks: readonly Chunk[]) {
    this.#chunks = chunks
  }

  [Symbol.iterator](): Iterator<Chunk> {
    return this.#chunks.values()
  }
}

/** Strings of bytes, end to end. Entry i runs from `offsets[i]` to `offsets[i + 1]`. */
export class ByteStrings {
  readonly bytes: Uint8Array
  readonly offsets: Int32Array
  /** Whether the entries are UTF-8 text, and not binary. */
  readonly isText: boolean
  readonly length: number

  constructor(bytes: Uint8Array, offsets: Int32Array, isText: boolean) {
    this.bytes = bytes
    this.offsets = offsets
    this.isText = isText
    this.length = Math.max(offsets.length - 1, 0)
  }

  at(index: number): string | Uint8Array {
    const bytes = this.bytes.subarray(this.offsets[index], this.offsets[index + 1])
    return this.isText ? decodeUtf8(bytes) : bytes
  }
}

export function chunkOf(column: Column): Chunk {
  return { rows: column.length, entries: column }
}

export function valueAt({ entries, indices }: Chunk, row: number): unknown {
  const index = indices ? indices[row] : row
  if (index === NULL) return null
  return entries instanceof ByteStrings ? entries.at(index) : entries[index]
}

/** The value of every row. An entry that many rows share is decoded once. */
export function columnOf(chunks: readonly Chunk[]): Column {
  const [first] = chunks
  if (chunks.length === 1 && !first.indices && !(first.entries instanceof ByteStrings)) return first.entries
  const column: unknown[] = []
  for (const chunk of chunks) {
    const { rows, entries, indices } = chunk
    const decoded: unknown[] | undefined = entries.length < rows ? new Array(entries.length) : undefined
    for (let row = 0; row < rows; row++) {
      const isShared = decoded !== undefined && indices !== undefined && indices[row] !== NULL
      if (isShared) decoded[indices[row]] ??= valueAt(chunk, row)
      column.push(isShared ? decoded[indices[row]] : valueAt(chunk, row))
    }
  }
  return column
}
