import { LaplaceError } from '../../base/errors.js'
import { withRoom } from '../../base/growth.js'
import { ABSENT, type Chunk, type Column } from '../column.js'
import { EntryIds, isRepetitive } from '../dictionary.js'
import { packChunk } from './pack-column.js'
import { BAD_KEY, hashOf, isInteger, NO_KEY, PackedKeys, sizeOf, TEXT, unpackText } from './packed-keys.js'
import { PREFETCHED_KEYS, Prefetcher } from './prefetch.js'

/** The most keys or tuples, whether listed in one dimension or found in the data. */
export const MOST_KEYS: number = 2 ** 24
/** In place of an id: this is not a key at all. */
export const NOT_A_KEY = -2

/** Every text starts below this, so its start and `TEXT` fit in one word. */
const MOST_TEXT_WORDS = 2 ** 29 - 1
/** A table with more keys than this has outgrown the second-level cache. */
const CACHED_KEYS = 2 ** 15
/** A smaller table is at most a quarter full. Each extra probe is a branch that the processor guesses wrongly. */
const SPARSE_KEYS = 2 ** 14
/** Fewer keys than this come a block at a time, to a table that is in the cache already if it fits. */
const SWEPT_KEYS = 2 ** 10
const ONE_ID = /* @__PURE__ */ new Int32Array(1)
const NO_WORDS = /* @__PURE__ */ new Int32Array(0)

/**
 * Numbers distinct keys, or distinct pairs of integers, from 0 in the order first seen.
 *
 * A `Map` stops at 2²⁴ entries, and a string cut from a file would keep that whole file alive in it. This table lives
 * in typed arrays and copies its text. A hash only finds candidates: keys are told apart by value.
 */
export class KeyTable {
  size = 0
  readonly #limit: number
  readonly #refusal: string
  readonly #seed: number
  /** Open addressing with linear probing, at most half full. A slot holds an id plus 1. */
  #slots: Int32Array = new Int32Array(16)
  /** Two words an id: the halves of an integer or a pair, or a text's hash and `TEXT` plus its start. */
  #entries: Int32Array = new Int32Array(16)
  /** Each text's tag and bytes. */
  #texts: Int32Array = NO_WORDS
  #textsUsed = 0
  #sought: PackedKeys | undefined
  #prefetcher: Prefetcher | undefined
  /** One dictionary may serve many batches. */
  #dictionaries: WeakMap<object, { mayAdd: boolean; size: number; ids: EntryIds }> | undefined
  /** The word at which the next of the packed keys starts. */
  #at = 0

  /**
   * `refusal` is the message for an entry past `limit`. Ids never depend on the seed. It varies so that no file can be
   * prepared to make every key collide.
   */
  constructor(limit: number, refusal: string, seed: number = (Date.now() ^ (performance.now() * 1e6)) | 0) {
    this.#limit = limit
    this.#refusal = refusal
    this.#seed = seed
  }

  /** The id of a key, `ABSENT` or `NOT_A_KEY`. A new key is given the next id if `mayAdd`. */
  idOf(key: unknown, mayAdd: boolean): number {
    const keys = this.#emptyKeys()
    keys.addValue(key)
    this.findPacked(keys.words, ONE_ID, 0, 1, mayAdd)
    return ONE_ID[0]
  }

  idOfInteger(key: number, mayAdd: boolean): number {
    return this.idOfPair(key | 0, Math.floor(key / 2 ** 32) | 0, mayAdd)
  }

  /** The id of two 32-bit integers. A table holds either pairs or keys, never both. */
  idOfPair(first: number, second: number, mayAdd: boolean): number {
    const slots = this.#slots
    const entries = this.#entries
    const mask = slots.length - 1
    for (let slot = hashOf(second, first, this.#seed) & mask; ; slot = (slot + 1) & mask) {
      const id = slots[slot] - 1
      if (id < 0) return mayAdd ? this.#add(slot, first, second) : ABSENT
      if (entries[2 * id] === first && entries[2 * id + 1] === second) return id
    }
  }

  /**
   * Sets `ids` to what `idOf` gives for each key, and to `ABSENT` where `among` is. It stops once one is `NOT_A_KEY`
   * and gives the first such row, or else −1.
   */
  findAll(column: Column, ids: Int32Array, mayAdd: boolean, among?: Int32Array): number {
    let first = 0
    for (const chunk of column) {
      const areKeys = isRepetitive(chunk)
        ? this.#findThroughDictionary(chunk, ids.subarray(first), mayAdd, among?.subarray(first))
        : this.#findEach(chunk, first, ids, mayAdd, among)
      if (!areKeys) return ids.indexOf(NOT_A_KEY)
      first += chunk.rows
    }
    return -1
  }

  /**
   * Sets `ids` from `start` to `end` to those of keys packed under this table's seed. It stops after the first that is
   * `NOT_A_KEY`, and returns false.
   */
  findPacked(words: Int32Array, ids: Int32Array, start: number, end: number, mayAdd: boolean): boolean {
    this.#at = 0
    const isSwept = end - start > SWEPT_KEYS && 4 * (end - start) > this.size
    if (isSwept) ids[start] = this.#sweep()
    if (isSwept || this.size <= CACHED_KEYS) return this.#findRun(words, ids, start, end, mayAdd)
    for (let row = start; row < end; row += PREFETCHED_KEYS) {
      const count = Math.min(PREFETCHED_KEYS, end - row)
      this.#prefetch(words, count)
      if (!this.#findRun(words, ids, row, row + count, mayAdd)) return false
    }
    return true
  }

  /** Replaces each of `seconds` by the id of its pair, or by `ABSENT` where either of the two is. */
  findPairs(firsts: Int32Array, seconds: Int32Array, mayAdd: boolean): void {
    for (let start = 0; start < seconds.length; start += PREFETCHED_KEYS) {
      const end = Math.min(start + PREFETCHED_KEYS, seconds.length)
      if (this.size > CACHED_KEYS) this.#prefetchPairs(firsts, seconds, start, end)
      for (let row = start; row < end; row++) {
        const isAbsent = firsts[row] === ABSENT || seconds[row] === ABSENT
        seconds[row] = isAbsent ? ABSENT : this.idOfPair(firsts[row], seconds[row], mayAdd)
      }
    }
  }

  /** As `findPacked`, from the key at `#at`. */
  #findRun(words: Int32Array, ids: Int32Array, start: number, end: number, mayAdd: boolean): boolean {
    for (let row = start; row < end; row++) {
      if (words[this.#at] < TEXT) row = this.#findIntegers(words, ids, row, end, mayAdd)
      if (row < end && words[this.#at] >= TEXT) row = this.#findTexts(words, ids, row, end, mayAdd)
      if (row === end) break
      // What those leave: an integer that follows a text or needs more room, and what is no key.
      const tag = words[this.#at]
      ids[row] = tag > NO_KEY ? this.idOfPair(words[this.#at + 1], tag, mayAdd) : tag === NO_KEY ? ABSENT : NOT_A_KEY
      if (tag === BAD_KEY) return false
      this.#at += 2
    }
    return true
  }

  firstOf(id: number): number {
    return this.#entries[2 * id]
  }

  secondOf(id: number): number {
    return this.#entries[2 * id + 1]
  }

  /** The text of a key, as `keyText` gives it. */
  textOf(id: number): string {
    const start = this.#textStartOf(id)
    if (start >= 0) return unpackText(this.#texts[start], this.#texts, start + 1)
    return String(this.secondOf(id) * 2 ** 32 + (this.firstOf(id) >>> 0))
  }

  /** Forgets every id from `size` on. Newest first, so no probe for an older entry ever crossed an emptied slot. */
  truncate(size: number): void {
    this.#dictionaries = undefined
    while (this.size > size) {
      const id = --this.size
      this.#slots[this.#slotHolding(id, id + 1)] = 0
      if (this.#textStartOf(id) >= 0) this.#textsUsed = this.#textStartOf(id)
    }
  }

  #findEach(chunk: Chunk, first: number, ids: Int32Array, mayAdd: boolean, among?: Int32Array): boolean {
    const keys = this.#emptyKeys()
    return packChunk(chunk, first, among, keys, (start, end) => this.findPacked(keys.words, ids, start, end, mayAdd))
  }

  /** Looks up only the entries that these rows are the first to hold. */
  #findThroughDictionary(chunk: Chunk, ids: Int32Array, mayAdd: boolean, among?: Int32Array): boolean {
    this.#dictionaries ??= new WeakMap()
    let known = this.#dictionaries.get(chunk.entries)
    // A key that was absent may since have been added.
    if (known === undefined || known.mayAdd !== mayAdd || (!mayAdd && known.size !== this.size)) {
      known = { mayAdd, size: this.size, ids: new EntryIds(chunk.entries.length) }
      this.#dictionaries.set(chunk.entries, known)
    }
    return known.ids.fill(chunk, ids, among, (entries, found) =>
      this.#findEach({ ...chunk, rows: entries.length, indices: entries }, 0, found, mayAdd),
    )
  }

  #emptyKeys(): PackedKeys {
    this.#sought ??= new PackedKeys(this.#seed)
    return this.#sought.clear()
  }

  /**
   * Finds integers from `#at` on. Returns the row of the first key that is none, or that is new and cannot be
   * added here. Each turn of the loop is one probe, which is faster than a loop within a loop.
   */
  #findIntegers(words: Int32Array, ids: Int32Array, start: number, stop: number, mayAdd: boolean): number {
    const slots = this.#slots
    const entries = this.#entries
    const seed = this.#seed | 0
    const mask = (slots.length - 1) | 0
    const room = mayAdd ? Math.min(entries.length >> 1, this.#limit) | 0 : 0
    const end = stop | 0
    let size = this.size | 0
    let row = start | 0
    let at = this.#at | 0
    for (let probes = 0; row < end; ) {
      const tag = words[at]
      const word = words[(at + 1) | 0]
      if (!isInteger(tag)) break
      const slot = (hashOf(tag, word, seed) + probes) & mask
      let id = (slots[slot] - 1) | 0
      if (id < 0) {
        if (size >= room) break
        id = size
        slots[slot] = ++size
        entries[id << 1] = word
        entries[(id << 1) | 1] = tag
      } else if (entries[id << 1] !== word || entries[(id << 1) | 1] !== tag) {
        probes++
        continue
      }
      ids[row++] = id
      at = (at + 2) | 0
      probes = 0
    }
    this.size = size
    this.#at = at
    return row
  }

  /** The same for texts. It stops only at another kind of key. */
  #findTexts(words: Int32Array, ids: Int32Array, start: number, end: number, mayAdd: boolean): number {
    for (let row = start; ; row++) {
      row = this.#findKnownTexts(words, ids, row, end)
      const at = this.#at
      if (row === end || words[at] < TEXT) return row
      ids[row] = mayAdd ? this.#addText(ids[row], words, at) : ABSENT
      this.#at += sizeOf(words[at])
    }
  }

  /** It also stops at a text that is new, and leaves in `ids` the slot for it. With no call in the loop, V8 keeps it tight. */
  #findKnownTexts(words: Int32Array, ids: Int32Array, start: number, stop: number): number {
    const slots = this.#slots
    const entries = this.#entries
    const texts = this.#texts
    const mask = (slots.length - 1) | 0
    const leastText = TEXT | 0
    const end = stop | 0
    let at = this.#at | 0
    let row = start | 0
    for (let probes = 0; row < end; ) {
      const tag = words[at]
      const hash = words[(at + 1) | 0]
      if (tag < leastText) break
      const slot = (hash + probes) & mask
      const id = (slots[slot] - 1) | 0
      if (id < 0) {
        ids[row] = slot
        break
      }
      if (entries[id << 1] !== hash || !isSameText(texts, (entries[(id << 1) | 1] - leastText) | 0, words, at)) {
        probes++
        continue
      }
      ids[row++] = id
      at = (at + sizeOf(tag)) | 0
      probes = 0
    }
    this.#at = at
    return row
  }

  /** Brings the whole table into the cache. No result depends on this. */
  #sweep(): number {
    return (
      touch(this.#slots, this.#slots.length) ^ touch(this.#entries, 2 * this.size) ^ touch(this.#texts, this.#textsUsed)
    )
  }

  /** Brings into the cache what the next `count` packed keys will need. */
  #prefetch(words: Int32Array, count: number): void {
    this.#prefetcher ??= new Prefetcher()
    const { hashes, firsts } = this.#prefetcher
    for (let key = 0, at = this.#at; key < count; key++, at += sizeOf(words[at])) {
      hashes[key] = words[at] < TEXT ? hashOf(words[at], words[at + 1], this.#seed) : words[at + 1]
      firsts[key] = words[at + 1]
    }
    this.#prefetcher.run(count, this.#slots, this.#entries, this.#texts)
  }

  #prefetchPairs(firsts: Int32Array, seconds: Int32Array, start: number, end: number): void {
    this.#prefetcher ??= new Prefetcher()
    const prefetcher = this.#prefetcher
    for (let row = start; row < end; row++) {
      prefetcher.hashes[row - start] = hashOf(seconds[row], firsts[row], this.#seed)
      prefetcher.firsts[row - start] = firsts[row]
    }
    prefetcher.run(end - start, this.#slots, this.#entries, NO_WORDS)
  }

  #addText(slot: number, words: Int32Array, at: number): number {
    const start = this.#textsUsed
    const size = sizeOf(words[at]) - 1
    if (start + size > MOST_TEXT_WORDS) {
      const message = 'The distinct keys or units of one column hold over 2 GB of text. Give them shorter ids.'
      throw new LaplaceError('LIMIT_EXCEEDED', message)
    }
    const texts = withRoom(this.#texts, Math.max(start + size, 512), MOST_TEXT_WORDS)
    this.#texts = texts
    texts[start] = words[at]
    for (let word = 1; word < size; word++) texts[start + word] = words[at + word + 1]
    const id = this.#add(slot, words[at + 1], TEXT + start)
    this.#textsUsed += size
    return id
  }

  /** `slot` is the empty one at which the search for this entry ended. */
  #add(slot: number, first: number, second: number): number {
    const id = this.size
    if (id === this.#limit) throw new LaplaceError('LIMIT_EXCEEDED', this.#refusal)
    const isFull = 2 * id === this.#entries.length
    if (isFull) this.#grow()
    this.#entries[2 * id] = first
    this.#entries[2 * id + 1] = second
    this.#slots[isFull ? this.#slotHolding(id, 0) : slot] = id + 1
    return this.size++
  }

  /** A small table grows in long steps, as making arrays is most of its cost. */
  #grow(): void {
    const room = Math.max((this.size < SPARSE_KEYS / 2 ? 4 : 2) * this.size, 128)
    const slots = withRoom(NO_WORDS, (room <= SPARSE_KEYS ? 4 : 2) * room)
    this.#entries = withRoom(this.#entries, 2 * room)
    this.#slots = slots
    for (let id = 0; id < this.size; id++) slots[this.#slotHolding(id, 0)] = id + 1
  }

  /** Where an id's text starts, or −1 if it has none. */
  #textStartOf(id: number): number {
    return this.#texts.length > 0 && this.secondOf(id) >= TEXT ? this.secondOf(id) - TEXT : -1
  }

  /** The first slot on the probe path of `id` that holds `content`. */
  #slotHolding(id: number, content: number): number {
    const slots = this.#slots
    const mask = slots.length - 1
    const first = this.firstOf(id)
    let slot = (this.#textStartOf(id) < 0 ? hashOf(this.secondOf(id), first, this.#seed) : first) & mask
    while (slots[slot] !== content) slot = (slot + 1) & mask
    return slot
  }
}

/** Reads one word in each line of the cache, which fetches them far faster than misses at random would. */
export function touch(words: Int32Array, length: number): number {
  let sum = 0
  for (let at = 0; at < length; at += 16) sum ^= words[at]
  return sum
}

/** Whether there is a text at `start`, and it is that of the packed key at `at`. The tags hold the lengths. */
function isSameText(texts: Int32Array, start: number, words: Int32Array, at: number): boolean {
  const tag = words[at]
  if (start < 0 || texts[start] !== tag) return false
  const size = sizeOf(tag)
  if (size === 2) return true
  // The first, middle and last words are all of a short text. A turn of a loop costs more than a comparison.
  const middle = (size + 1) >> 1
  let difference =
    (texts[(start + 1) | 0] ^ words[(at + 2) | 0]) |
    (texts[(start + middle - 1) | 0] ^ words[(at + middle) | 0]) |
    (texts[(start + size - 2) | 0] ^ words[(at + size - 1) | 0])
  for (let low = 3, high = (size - 2) | 0; low < high; low++, high--) {
    difference |=
      (texts[(start + low - 1) | 0] ^ words[(at + low) | 0]) | (texts[(start + high - 1) | 0] ^ words[(at + high) | 0])
  }
  return difference === 0
}

/** Runs `work`. If it throws, the tables forget whatever it added to them. */
export function allOrNone(tables: readonly KeyTable[], work: () => void): void {
  const sizes = tables.map((table) => table.size)
  try {
    work()
  } catch (error) {
    for (const [index, table] of tables.entries()) table.truncate(sizes[index])
    throw error
  }
}
