// All that follows a chunk's indices to its entries. Other code reads entries, and leaves dictionaries and nulls to this.
import { ABSENT, type Chunk, type Column, chunkOf, NULL } from './column.js'

/**
 * Sets `out` to what `read` gives for each row's entry. A null, or a row that is `ABSENT` in `among`, gets `empty`.
 * Where rows repeat their entries, each is read once, for the first row that holds it. One that no row holds is never
 * read, so it can cause no error.
 */
export function mapRows<Out extends Int32Array | Float64Array>(
  { rows, entries: { length }, indices }: Chunk,
  out: Out,
  empty: number,
  read: (entry: number, row: number) => number,
  among?: Int32Array,
): Out {
  if (indices === undefined && among === undefined) {
    for (let row = 0; row < rows; row++) out[row] = read(row, row)
    return out
  }
  // For each entry, 1 more than the first row that held it.
  const firstRows = indices !== undefined && 2 * length <= rows ? new Int32Array(length) : undefined
  for (let row = 0; row < rows; row++) {
    const entry = indices === undefined ? row : indices[row]
    if (entry >>> 0 >= length || (among !== undefined && among[row] === ABSENT)) out[row] = empty
    else if (firstRows === undefined) out[row] = read(entry, row)
    else if (firstRows[entry] > 0) out[row] = out[firstRows[entry] - 1]
    else {
      out[row] = read(entry, row)
      firstRows[entry] = row + 1
    }
  }
  return out
}

/** Whether it is quicker to look each of a chunk's entries up once than each of its rows. */
export function isRepetitive({ rows, entries, indices }: Chunk): boolean {
  return indices !== undefined && 2 * entries.length <= rows
}

/** In `EntryIds`, for an entry that no row has held yet. No id is so low. */
const UNKNOWN = -(2 ** 30)

/** The id of each entry of a dictionary, which is found when a row first holds it. */
export class EntryIds {
  readonly #ids: Int32Array

  constructor(length: number) {
    this.#ids = new Int32Array(length).fill(UNKNOWN)
  }

  /**
   * Sets `out` to each row's id, and to `ABSENT` for a null or where `among` is. `find` is given the new entries, in the
   * order of their first rows. If it returns false or throws, they stay new.
   */
  fill(
    { indices }: Chunk,
    out: Int32Array,
    among: Int32Array | undefined,
    find: (entries: Int32Array, ids: Int32Array) => boolean,
  ): boolean {
    const [ids, held] = [this.#ids, indices as Int32Array]
    if (copyKnown(ids, held, out, among)) return true
    const [isListed, fresh] = [new Uint8Array(ids.length), new Int32Array(ids.length)]
    let count = 0
    for (let row = 0; row < held.length; row++) {
      if (out[row] !== UNKNOWN || isListed[held[row]]) continue
      isListed[held[row]] = 1
      fresh[count++] = held[row]
    }
    const [entries, found] = [fresh.subarray(0, count), new Int32Array(count)]
    const isWhole = find(entries, found)
    for (let at = 0; at < entries.length; at++) ids[entries[at]] = found[at]
    copyKnown(ids, held, out, among)
    if (!isWhole) for (const entry of entries) ids[entry] = UNKNOWN
    return isWhole
  }
}

/** Returns false if some are `UNKNOWN`. */
function copyKnown(ids: Int32Array, indices: Int32Array, out: Int32Array, among: Int32Array | undefined): boolean {
  let isWhole = true
  for (let row = 0; row < indices.length; row++) {
    const entry = indices[row]
    const id = entry >>> 0 >= ids.length || (among !== undefined && among[row] === ABSENT) ? ABSENT : ids[entry]
    if (id === UNKNOWN) isWhole = false
    out[row] = id
  }
  return isWhole
}

/** A chunk of the listed rows of another, with a null for each `NULL`. It shares the other's entries. */
export function pickRows(chunk: Chunk, rows: Int32Array): Chunk {
  const { indices } = chunk
  return { ...chunk, rows: rows.length, indices: indices ? lookUp(indices, rows, new Int32Array(rows.length)) : rows }
}

/** A chunk of the rows from `start` to `end` of another. */
export function sliceRows(chunk: Chunk, start: number, end: number): Chunk {
  const rows = end - start
  if (chunk.indices) return { ...chunk, rows, indices: chunk.indices.subarray(start, end) }
  if (chunk.type === 'values') {
    const { entries } = chunk
    return chunkOf(Array.isArray(entries) ? entries.slice(start, end) : (entries as Int32Array).subarray(start, end))
  }
  if (chunk.type === 'time') {
    const { width, words } = chunk.entries
    return {
      ...chunk,
      rows,
      entries: { ...chunk.entries, length: rows, words: words.subarray(width * start, width * end) },
    }
  }
  const { bytes, starts, ends } = chunk.entries
  return {
    ...chunk,
    rows,
    entries: { length: rows, bytes, starts: starts.subarray(start, end), ends: ends.subarray(start, end) },
  }
}

/** Sets `found` to what `table` has at each of `indices`, or to `NULL` where it has nothing. */
export function lookUp(table: Int32Array, indices: Int32Array, found: Int32Array): Int32Array {
  for (let at = 0; at < indices.length; at++) {
    const index = indices[at]
    found[at] = index >>> 0 < table.length ? table[index] : NULL
  }
  return found.subarray(0, indices.length)
}

/** The dictionary of strings that all of a column's chunks share, as a chunk, if the rows repeat its entries. */
export function sharedDictionary(column: Column, rows: number): Chunk | undefined {
  const [first] = column
  if ((first?.type !== 'text' && first?.type !== 'binary') || rows < 2 * first.entries.length) return undefined
  const isShared = column.every(({ entries, indices }) => entries === first.entries && indices)
  return isShared ? { ...first, rows: first.entries.length, indices: undefined } : undefined
}

/**
 * For each entry of a shared dictionary, its own index if a row that is not `ABSENT` in `among` holds it, and `ABSENT`
 * if not. Such rows that are null go to `onNull`.
 */
export function entriesInUse(column: Column, among: Int32Array, onNull: (row: number) => void): Int32Array {
  const size = column[0].entries.length
  const isUsed = new Uint8Array(size)
  let row = 0
  for (const chunk of column) {
    const indices = chunk.indices as Int32Array
    for (let at = 0; at < indices.length; at++, row++) {
      if (among[row] === ABSENT) continue
      if (indices[at] >= 0 && indices[at] < size) isUsed[indices[at]] = 1
      else onNull(row)
    }
  }
  const used = new Int32Array(size)
  for (let index = 0; index < size; index++) used[index] = isUsed[index] ? index : ABSENT
  return used
}
