import { withRoom } from '../../base/growth.js'
import { NO_KEY, type PackedKeys, sizeOf } from '../../columns/numbering/packed-keys.js'
import type { Rows } from '../rows.js'
import { NO_INTEGERS, NO_REALS, scatterValues } from './moves.js'

/** Rows whose units are still packed keys, end to end in `words`. */
export interface KeyedRows extends Rows {
  readonly words: Int32Array
}

/** Why dealing stopped: the shard whose buffer was full, and the word at which the key that did not fit starts. */
export interface Stop {
  shard: number
  keyAt: number
}

/**
 * The words of a shard's cursor: where its next cell goes, where its next key does, and where its keys must end. The
 * build puts the values of an enum in place, where a constant would be loaded and checked for every row.
 */
enum Cursor {
  Cell = 0,
  Key = 1,
  KeysEnd = 2,
  Size = 4,
}

/**
 * One buffer of a fixed size for each shard. A row waits here until there are enough to repay fetching its shard's
 * table of units into the cache. Dealing stops at a row whose buffer is full, so that the caller can empty it.
 */
export class Buffers {
  readonly stop: Stop = { shard: 0, keyAt: 0 }
  readonly #shards: number
  readonly #rowRoom: number
  /** All the cursors, then the cells, then the keys. V8 checks each array that a loop uses at every turn. */
  readonly #words: Int32Array
  /** A row's values have the same index as its cell. Index 0 takes those of rows that are left out. */
  readonly #values: readonly Float64Array[]
  /** The cursors at the last `mark`. */
  readonly #marked: Int32Array
  /** The index that each row of a deal was given, if there are values. */
  #places: Int32Array = NO_INTEGERS

  /** A buffer has two words of keys for each row, which is the least that a key takes, so its keys fill it first. */
  constructor(shards: number, rowRoom: number, valueColumns: number) {
    this.#shards = shards
    this.#rowRoom = rowRoom
    this.#words = withRoom(NO_INTEGERS, this.#firstKeyOf(shards))
    this.#values = Array.from({ length: valueColumns }, () => withRoom(NO_REALS, this.#firstCellOf(shards)))
    this.#marked = new Int32Array(Cursor.Size * shards)
    for (let shard = 0; shard < shards; shard++) {
      this.#marked.set(
        [this.#firstCellOf(shard), this.#firstKeyOf(shard), this.#firstKeyOf(shard + 1)],
        Cursor.Size * shard,
      )
    }
    this.rollBack()
  }

  lengthOf(shard: number): number {
    return this.#words[Cursor.Size * shard + Cursor.Cell] - this.#firstCellOf(shard)
  }

  /** Deals the rows from `start` to `end` that have a key, the first at `keyAt`. Returns the row at which it stopped. */
  deal({ words, seed }: PackedKeys, { cells, values }: Rows, start: number, end: number): number {
    const places = this.#placesFor(end - start)
    const stop =
      start + dealKeys(words, cells.subarray(start, end), this.#words, places, this.#shards - 1, seed, this.stop)
    this.#dealValues(values, start, stop)
    return stop
  }

  /** The same for the commonest units, which are packed on the way. That of row `start` is the first of `units`. */
  dealInt32(units: Int32Array, factor: number, { cells, values }: Rows, start: number): number {
    const places = this.#placesFor(units.length)
    const own = cells.subarray(start, start + units.length)
    const stop = start + dealIntegers(units, own, this.#words, places, this.#shards - 1, factor, this.stop)
    this.#dealValues(values, start, stop)
    return stop
  }

  /**
   * Hands `take` a shard's rows from before the last `mark`, with `areEarlier` set, or all if there are none such.
   * Unless it throws, they then leave the buffer.
   */
  drain(shard: number, take: (rows: KeyedRows, areEarlier: boolean) => void): void {
    const words = this.#words
    const cursor = Cursor.Size * shard
    const [firstCell, firstKey] = [this.#firstCellOf(shard), this.#firstKeyOf(shard)]
    const areEarlier = this.#marked[cursor + Cursor.Cell] > firstCell
    const [cell, key] = (areEarlier ? this.#marked : words).subarray(cursor)
    const values = this.#values.map((column) => column.subarray(firstCell, cell))
    take({ words: words.subarray(firstKey, key), cells: words.subarray(firstCell, cell), values }, areEarlier)
    for (const column of [words, ...this.#values]) column.copyWithin(firstCell, cell, words[cursor + Cursor.Cell])
    words.copyWithin(firstKey, key, words[cursor + Cursor.Key])
    words[cursor + Cursor.Cell] -= cell - firstCell
    words[cursor + Cursor.Key] -= key - firstKey
    this.#marked.set([firstCell, firstKey], cursor)
  }

  mark(): void {
    this.#marked.set(this.#words.subarray(0, this.#marked.length))
  }

  /** Forgets the rows dealt since `mark`. */
  rollBack(): void {
    this.#words.set(this.#marked)
  }

  #firstCellOf(shard: number): number {
    return Cursor.Size * this.#shards + shard * this.#rowRoom
  }

  #firstKeyOf(shard: number): number {
    return this.#firstCellOf(this.#shards) + 2 * shard * this.#rowRoom
  }

  #placesFor(count: number): Int32Array | undefined {
    if (this.#values.length === 0) return undefined
    this.#places = withRoom(this.#places, count).fill(0, 0, count)
    return this.#places
  }

  #dealValues(values: readonly Float64Array[], start: number, end: number): void {
    for (let column = 0; column < values.length; column++) {
      scatterValues(values[column].subarray(start, end), this.#places, this.#values[column])
    }
  }
}

function dealKeys(
  keys: Int32Array,
  cells: Int32Array,
  words: Int32Array,
  places: Int32Array | undefined,
  mask: number,
  seed: number,
  stop: Stop,
): number {
  const count = cells.length | 0
  let at = stop.keyAt | 0
  let shard = 0
  let row = 0
  for (; row < count; row++) {
    const tag = keys[at]
    const word = keys[(at + 1) | 0]
    const size = sizeOf(tag)
    if (tag > NO_KEY) {
      shard = shardOf(tag, word, seed) & mask
      const cursor = Math.imul(shard, Cursor.Size)
      const to = words[cursor | Cursor.Key]
      if (((to + size) | 0) > words[cursor | Cursor.KeysEnd]) break
      const place = words[cursor | Cursor.Cell]
      words[cursor | Cursor.Cell] = place + 1
      words[cursor | Cursor.Key] = to + size
      words[place] = cells[row]
      if (places !== undefined) places[row] = place
      words[to] = tag
      words[(to + 1) | 0] = word
      if (size > 2) copyText(keys, at, words, to, size)
    }
    at = (at + size) | 0
  }
  stop.shard = shard
  stop.keyAt = at
  return row
}

/** Copies the words of a key past its first two. The first, middle and last are all of a short one, and need no loop. */
function copyText(keys: Int32Array, at: number, words: Int32Array, to: number, size: number): void {
  const middle = (size + 1) >> 1
  words[(to + 2) | 0] = keys[(at + 2) | 0]
  words[(to + middle) | 0] = keys[(at + middle) | 0]
  words[(to + size - 1) | 0] = keys[(at + size - 1) | 0]
  for (let low = 3, high = (size - 2) | 0; low < high; low++, high--) {
    words[(to + low) | 0] = keys[(at + low) | 0]
    words[(to + high) | 0] = keys[(at + high) | 0]
  }
}

function dealIntegers(
  units: Int32Array,
  cells: Int32Array,
  words: Int32Array,
  places: Int32Array | undefined,
  shardMask: number,
  factor: number,
  stop: Stop,
): number {
  const count = cells.length | 0
  const mask = shardMask | 0
  const salt = factor | 0
  let shard = 0
  let row = 0
  for (; row < count; row++) {
    const cell = cells[row]
    if (cell < 0) continue
    const unit = units[row]
    shard = (Math.imul(unit, salt) >>> 25) & mask
    const cursor = Math.imul(shard, Cursor.Size)
    const to = words[cursor | Cursor.Key]
    if (((to + 2) | 0) > words[cursor | Cursor.KeysEnd]) break
    const place = words[cursor | Cursor.Cell]
    words[cursor | Cursor.Cell] = place + 1
    words[cursor | Cursor.Key] = to + 2
    words[place] = cell
    words[to] = unit >> 31
    words[(to + 1) | 0] = unit
    if (places !== undefined) places[row] = place
  }
  stop.shard = shard
  return row
}

/** Multiply-shift hashing, to 7 bits. For a 32-bit integer only the first product counts. */
function shardOf(tag: number, word: number, seed: number): number {
  return (Math.imul(word, seed | 1) + Math.imul(tag ^ (word >> 31), Math.imul(seed | 1, seed ^ 0x2c1b3c6c) | 1)) >>> 25
}
