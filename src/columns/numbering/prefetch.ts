// A lookup in a large table waits for several misses of the cache in turn: a slot, its entry, those of further probes,
// and a text. In a loop with no branch the processor waits for many at once. No result depends on any of this.
import { TEXT } from './packed-keys.js'

/** With more at once, the addresses of their pages would be forgotten again before the lookups came. */
export const PREFETCHED_KEYS = 128
/** So few probes are left to the lookups. */
const FEW = 4

export class Prefetcher {
  /** For each key, to be set before `run`: its hash, and the first word of its entry. */
  readonly hashes: Int32Array = new Int32Array(PREFETCHED_KEYS)
  readonly firsts: Int32Array = new Int32Array(PREFETCHED_KEYS)
  readonly #ids = new Int32Array(PREFETCHED_KEYS)
  readonly #starts = new Int32Array(PREFETCHED_KEYS + 1)

  /** Reads what looking up `keys` keys in these arrays of a `KeyTable` will read. */
  run(keys: number, slots: Int32Array, entries: Int32Array, texts: Int32Array): void {
    const { hashes, firsts } = this
    const ids = this.#ids
    const starts = this.#starts
    const mask = slots.length - 1
    let found = 0
    for (let count = keys; count > FEW; ) {
      for (let at = 0; at < count; at++) ids[at] = slots[hashes[at] & mask] - 1
      // An empty slot stands in for id 0.
      let sum = 0
      for (let at = 0; at < count; at++) sum ^= entries[2 * (ids[at] & ~(ids[at] >> 31))]
      starts[PREFETCHED_KEYS] = sum
      // Keys that met another's entry go round again, for the next slot.
      let left = 0
      for (let at = 0; at < count; at++) {
        const id = ids[at]
        const entry = 2 * (id & ~(id >> 31))
        const difference = entries[entry] ^ firsts[at]
        const differs = (difference | (0 - difference)) >>> 31
        hashes[left] = hashes[at] + 1
        firsts[left] = firsts[at]
        left += differs & ~(id >> 31)
        starts[found] = entries[entry + 1] - TEXT
        found += differs ^ 1
      }
      count = left
    }
    if (texts.length === 0) return
    // An integer stands in for the first text.
    for (let at = 0; at < found; at++) starts[at] = texts[starts[at] & ~(starts[at] >> 31)]
  }
}
