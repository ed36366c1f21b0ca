import { LaplaceError } from '../../base/errors.js'
import { withRoom } from '../../base/growth.js'
import { ABSENT } from '../records/rows.js'
import { KeyRun, LEFT_OUT, RUN, TEXT } from './key-run.js'
import { integerOfText, isDataKey, isMissing, keyText } from './key-text.js'
import { Texts } from './texts.js'

/** In place of an id: this is not a key at all. */
export const NOT_A_KEY = -2

/** A table of more keys than this has outgrown the second-level cache. */
const CACHED_KEYS = 2 ** 14
const RECENT = 2 ** 15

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
  /** Ids never depend on it. It varies so that no file can be prepared to make every key collide. */
  readonly #seed: number = (Date.now() ^ (performance.now() * 1e6)) | 0
  /** Open addressing with linear probing, at most half full. A slot holds an id plus 1. */
  #slots: Int32Array = new Int32Array(16)
  /** Two words an id: the halves of an integer or a pair, or a text's hash and `TEXT` plus its start. */
  #words: Int32Array = new Int32Array(16)
  /** A short cut for small integers, which need no hash. It holds ids plus 1. */
  #direct: Int32Array = new Int32Array(0)
  readonly #texts: Texts = new Texts()
  /** A first word and an id plus 1, for each of some keys lately found in a bucket. It only suggests candidates. */
  #recent: Int32Array = new Int32Array(0)
  /** Holds the one string that is being looked up. */
  readonly #sought: Texts = new Texts()

  /** `refusal` is the message for an entry past `limit`. */
  constructor(limit: number, refusal: string) {
    this.#limit = limit
    this.#refusal = refusal
  }

  /** The id of a key, `ABSENT` or `NOT_A_KEY`. A new key is given the next id if `mayAdd`. */
  idOf(key: unknown, mayAdd: boolean): number {
    if (typeof key === 'number' && Number.isSafeInteger(key)) return this.idOfInteger(key, mayAdd)
    if (typeof key === 'string') return this.#idOfString(key, mayAdd)
    if (typeof key === 'bigint' && Number.isSafeInteger(Number(key))) return this.idOfInteger(Number(key), mayAdd)
    if (isMissing(key)) return ABSENT
    return isDataKey(key) ? this.#idOfString(keyText(key), mayAdd) : NOT_A_KEY
  }

  idOfInteger(key: number, mayAdd: boolean): number {
    if (key >= 0 && key < this.#direct.length) {
      const known = this.#direct[key | 0]
      if (known !== 0) return known - 1
    }
    const id = this.idOfPair(key | 0, Math.floor(key / 2 ** 32) | 0, mayAdd)
    if (id >= 0 && key >= 0 && key < Math.min(16 * this.size + 4096, 2 * this.#limit)) {
      this.#direct = withRoom(this.#direct, key + 1)
      this.#direct[key | 0] = id + 1
    }
    return id
  }

  /** The id of two 32-bit integers. A table holds either pairs or keys, never both. */
  idOfPair(first: number, second: number, mayAdd: boolean): number {
    const slots = this.#slots
    const words = this.#words
    const mask = slots.length - 1
    for (let slot = this.#hash(first, second) & mask; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const id = slots[slot] - 1
      if (words[2 * id] === first && words[2 * id + 1] === second) return id
    }
    return mayAdd ? this.#add(first, second) : ABSENT
  }

  /**
   * Adds all of `texts`, none of them that of a safe integer, and writes their ids into `ids` from `at` on. Returns
   * where it stopped. It suits a few thousand texts that often repeat: their slots lie all over memory, so it avoids them.
   */
  idsOfTexts(texts: Texts, ids: Int32Array, at: number): number {
    this.#recent = withRoom(this.#recent, 2 * RECENT)
    const recent = this.#recent
    let place = at
    for (let start = 0; start < texts.used; start += texts.sizeOf(start)) {
      const hash = texts.hashOf(start, this.#seed)
      const entry = 2 * (hash & (RECENT - 1))
      let id = recent[entry + 1] - 1
      if (recent[entry] !== hash || id < 0 || !this.#hasText(id, texts, start)) {
        id = this.#idOfText(texts, start, hash, true)
        recent[entry] = hash
        recent[entry + 1] = id + 1
      }
      ids[place++] = id
    }
    return place
  }

  /** As `idsOfTexts`, for safe integers. It writes from the start of `ids`, which may be `integers` itself. */
  idsOfIntegers(integers: Int32Array | Float64Array, ids: Int32Array): void {
    this.#recent = withRoom(this.#recent, 2 * RECENT)
    const recent = this.#recent
    for (let at = 0; at < integers.length; at++) {
      const key = integers[at]
      const direct = this.#direct
      if (key >= 0 && key < direct.length && direct[key | 0] !== 0) {
        ids[at] = direct[key | 0] - 1
        continue
      }
      const entry = 2 * ((Math.imul(key, 0x85ebca6b) >>> 17) & (RECENT - 1))
      let id = recent[entry + 1] - 1
      if (
        recent[entry] !== (key | 0) ||
        id < 0 ||
        this.firstOf(id) !== (key | 0) ||
        this.secondOf(id) !== Math.floor(key / 2 ** 32)
      ) {
        id = this.idOfInteger(key, true)
        recent[entry] = key
        recent[entry + 1] = id + 1
      }
      ids[at] = id
    }
  }

  /**
   * Sets `ids` to what `idOf` gives for each key, and to `ABSENT` where `among` is. It stops at the first that is
   * `NOT_A_KEY` and gives its row, or else −1.
   */
  findAll(column: ArrayLike<unknown>, ids: Int32Array, mayAdd: boolean, among?: Int32Array): number {
    let run: KeyRun | undefined
    for (let start = 0; start < ids.length; start += RUN) {
      const count = Math.min(RUN, ids.length - start)
      // Small integers find their ids directly, with one miss.
      if (this.size > CACHED_KEYS && this.#direct.length < this.size) {
        run ??= new KeyRun()
        run.read(column, start, count, this.#seed)
        this.#prefetch(run, count)
      } else {
        run = undefined
      }
      for (let at = 0, row = start; at < count; at++, row++) {
        if (among !== undefined && among[row] === ABSENT) ids[row] = ABSENT
        else if (run === undefined || run.seconds[at] === LEFT_OUT) ids[row] = this.idOf(column[row], mayAdd)
        else if (run.seconds[at] < TEXT) ids[row] = this.idOfPair(run.firsts[at], run.seconds[at], mayAdd)
        else ids[row] = this.#idOfText(run.texts, run.seconds[at] - TEXT, run.firsts[at], mayAdd)
        if (ids[row] === NOT_A_KEY) return row
      }
    }
    return -1
  }

  /**
   * Reads what the run's lookups will. A lookup waits for three misses of the cache in turn, but in a loop
   * with no branch the processor waits for many at once. No result depends on this.
   */
  #prefetch({ firsts, seconds, places, scratch }: KeyRun, count: number): void {
    const slots = this.#slots
    const words = this.#words
    const mask = slots.length - 1
    for (let at = 0; at < count; at++) places[at] = this.#hash(firsts[at], Math.min(seconds[at], TEXT)) & mask
    for (let at = 0; at < count; at++) scratch[at] = slots[places[at]]
    // The key is nearly always in its first slot or the next. An empty one stands in for id 0.
    for (let at = 0; at < count; at++) {
      const near = scratch[at] - 1
      const far = slots[(places[at] + 1) & mask] - 1
      places[at] = 2 * (far & ~(far >> 31))
      scratch[at] = 2 * (near & ~(near >> 31))
    }
    for (let at = 0; at < count; at++) {
      const difference = words[scratch[at]] ^ firsts[at]
      const isFar = (difference | -difference) >> 31
      scratch[at] = (words[scratch[at] + 1] & ~isFar) | (words[places[at] + 1] & isFar)
    }
    if (this.#texts.used === 0) return
    for (let at = 0; at < count; at++) scratch[at] = scratch[at] >= TEXT ? this.#texts.sizeOf(scratch[at] - TEXT) : 0
  }

  firstOf(id: number): number {
    return this.#words[2 * id]
  }

  secondOf(id: number): number {
    return this.#words[2 * id + 1]
  }

  /** The text of a key, as `keyText` gives it. */
  textOf(id: number): string {
    const second = this.secondOf(id)
    return second >= TEXT ? this.#texts.read(second - TEXT) : String(second * 2 ** 32 + (this.firstOf(id) >>> 0))
  }

  /** Forgets every id from `size` on. Newest first, so no probe for an older entry ever crossed an emptied slot. */
  truncate(size: number): void {
    if (size < this.size) for (const shortCut of [this.#direct, this.#recent]) shortCut.fill(0)
    while (this.size > size) {
      const id = --this.size
      this.#slots[this.#slotHolding(id, id + 1)] = 0
      if (this.secondOf(id) >= TEXT) this.#texts.used = this.secondOf(id) - TEXT
    }
  }

  #idOfString(key: string, mayAdd: boolean): number {
    const integer = integerOfText(key)
    if (!Number.isNaN(integer)) return this.idOfInteger(integer, mayAdd)
    const sought = this.#sought
    sought.used = 0
    sought.write(key)
    return this.#idOfText(sought, 0, sought.hashOf(0, this.#seed), mayAdd)
  }

  #idOfText(texts: Texts, start: number, hash: number, mayAdd: boolean): number {
    const slots = this.#slots
    const words = this.#words
    const mask = slots.length - 1
    for (let slot = this.#hash(hash, TEXT) & mask; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const id = slots[slot] - 1
      if (words[2 * id] === hash && this.#hasText(id, texts, start)) return id
    }
    if (!mayAdd) return ABSENT
    const copy = this.#texts.copy(texts, start)
    try {
      return this.#add(hash, TEXT + copy)
    } catch (error) {
      this.#texts.used = copy
      throw error
    }
  }

  #hasText(id: number, texts: Texts, start: number): boolean {
    const second = this.secondOf(id)
    return second >= TEXT && this.#texts.equals(second - TEXT, texts, start)
  }

  #add(first: number, second: number): number {
    const id = this.size
    if (id === this.#limit) throw new LaplaceError('LIMIT_EXCEEDED', this.#refusal)
    if (2 * id === this.#slots.length) {
      const slots = withRoom(new Int32Array(0), 4 * id)
      this.#words = withRoom(this.#words, 4 * id)
      this.#slots = slots
      for (let older = 0; older < id; older++) slots[this.#slotHolding(older, 0)] = older + 1
    }
    this.#words[2 * id] = first
    this.#words[2 * id + 1] = second
    this.#slots[this.#slotHolding(id, 0)] = id + 1
    return this.size++
  }

  /** The first slot on the probe path of `id` that holds `content`. */
  #slotHolding(id: number, content: number): number {
    const slots = this.#slots
    const mask = slots.length - 1
    let slot = this.#hash(this.firstOf(id), Math.min(this.secondOf(id), TEXT)) & mask
    while (slots[slot] !== content) slot = (slot + 1) & mask
    return slot
  }

  #hash(first: number, second: number): number {
    let hash = Math.imul(first ^ this.#seed, 0x9e3779b1)
    hash = Math.imul(hash ^ (hash >>> 16) ^ second, 0x85ebca6b)
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35)
    return hash ^ (hash >>> 16)
  }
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
