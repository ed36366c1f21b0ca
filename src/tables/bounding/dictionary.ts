// A unit column that is a dictionary names each unit once, so each need be looked up only once.
import { ABSENT, ByteStrings, type Chunk } from '../../columns/chunks.js'

/** The dictionary that all of a column's chunks share, if there is one and the rows repeat its entries. */
export function sharedDictionary(chunks: readonly Chunk[], rows: number): ByteStrings | undefined {
  const entries = chunks[0]?.entries
  if (!(entries instanceof ByteStrings) || rows < 2 * entries.length) return undefined
  return chunks.every((chunk) => chunk.entries === entries && chunk.indices) ? entries : undefined
}

/**
 * For each entry, its own index if a row that has a cell holds it, and `ABSENT` if not. Rows that have a cell but hold
 * no entry go to `onNull`.
 */
export function entriesInUse(
  chunks: readonly Chunk[],
  size: number,
  cells: Int32Array,
  onNull: (row: number) => void,
): Int32Array {
  const isUsed = new Uint8Array(size)
  let row = 0
  for (const chunk of chunks) {
    const indices = chunk.indices as Int32Array
    for (let at = 0; at < indices.length; at++, row++) {
      if (cells[row] === ABSENT) continue
      if (indices[at] >= 0 && indices[at] < size) isUsed[indices[at]] = 1
      else onNull(row)
    }
  }
  const used = new Int32Array(size)
  for (let index = 0; index < size; index++) used[index] = isUsed[index] ? index : ABSENT
  return used
}

/** Sets `found` to what `table` has at each of `indices`. It reads entry 0 for a row that holds none. */
export function lookUp(table: Int32Array, indices: Int32Array, found: Int32Array): Int32Array {
  for (let at = 0; at < indices.length; at++) {
    const index = indices[at]
    found[at] = table[index >= 0 && index < table.length ? index : 0]
  }
  return found.subarray(0, indices.length)
}

/** The factor by which an address hashes to its own shard. */
export const BY_ADDRESS: number = 1 << 25

/** One word for a unit: its shard, which is below 2⁷, and its id there, which is below 2²⁵. */
export function addressOf(shard: number, id: number): number {
  return (id << 7) | shard
}

/** Sets `ids` to those in some addresses, which are packed as integers. */
export function idsAt(words: Int32Array, ids: Int32Array): void {
  for (let row = 0; row < ids.length; row++) ids[row] = words[2 * row + 1] >>> 7
}
