// Where a unit column is a dictionary, each unit is looked up once, and its rows then travel by its address.

/** Multiplying by this moves the shard number into the top seven bits. */
export const BY_ADDRESS: number = 1 << 25

/** One word for a unit: its shard, which is below 2⁷, and its id there, which is below 2²⁵. */
export function addressOf(shard: number, id: number): number {
  return (id << 7) | shard
}

/** Sets `ids` to those in some addresses, which are packed as integers. */
export function idsAt(words: Int32Array, ids: Int32Array): void {
  for (let row = 0; row < ids.length; row++) ids[row] = words[2 * row + 1] >>> 7
}
