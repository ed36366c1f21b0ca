// V8 checks an array once for a whole loop only if the loop holds no other loop and no call. So the loops that every
// row passes through, here and in the rest of the cap, are kept flat.
import { withRoom } from '../../base/growth.js'
import { NO_KEY, type PackedKeys, sizeOf } from '../keys/packed-keys.js'
import { ABSENT, type Rows } from '../records/rows.js'

/** Rows whose units are still packed keys, end to end in `words`. */
export interface KeyedRows extends Rows {
  readonly words: Int32Array
}

/**
 * One buffer of a fixed size for each shard, all in the same few arrays. A row waits here until there are enough to
 * repay fetching its shard's table of units into the cache.
 */
export class Buffers {
  readonly rowRoom: number
  readonly wordRoom: number
  readonly #words: Int32Array
  readonly #cells: Int32Array
  readonly #values: readonly Float64Array[]
  /** For each shard, where its next row goes and where its next key does. */
  readonly #next: Int32Array
  readonly #marked: Int32Array
  /** Where each row of a block went, and where its key did. */
  #places: Int32Array = new Int32Array(0)

  constructor(shards: number, rowRoom: number, wordRoom: number, valueColumns: number) {
    this.rowRoom = rowRoom
    this.wordRoom = wordRoom
    this.#words = withRoom(this.#places, shards * wordRoom)
    // One more place takes the values of rows that have no unit.
    this.#cells = withRoom(this.#places, shards * rowRoom + 1)
    this.#values = Array.from({ length: valueColumns }, () => withRoom(new Float64Array(0), this.#cells.length))
    this.#next = new Int32Array(2 * shards)
    for (let shard = 0; shard < shards; shard++) this.empty(shard)
    this.#marked = this.#next.slice()
  }

  lengthOf(shard: number): number {
    return this.#next[2 * shard] - shard * this.rowRoom
  }

  /** The first shard from `start` on whose buffer lacks room for this many rows and words, or −1. */
  firstFull(start: number, rows: number, words: number): number {
    const { rowRoom, wordRoom } = this
    const next = this.#next
    for (let shard = start; 2 * shard < next.length; shard++) {
      if (next[2 * shard] + rows > (shard + 1) * rowRoom || next[2 * shard + 1] + words > (shard + 1) * wordRoom)
        return shard
    }
    return -1
  }

  /**
   * Copies each row from `start` to `end` that has a key to its shard's buffer, and returns how many had none. Every
   * buffer must have room for them all.
   */
  deal(keys: PackedKeys, { cells, values }: Rows, start: number, end: number): number {
    this.#places = withRoom(this.#places, 2 * (end - start))
    const keyless = this.#dealKeys(keys, cells, start, end)
    if (keys.used > 2 * (end - start)) copyTexts(keys.words, end - start, this.#places, this.#words)
    this.#dealValues(values, start, end)
    return keyless
  }

  /** The same for the commonest units, which are packed on the way. That of row `start` is the first of `units`. */
  dealInt32(units: Int32Array, seed: number, { cells, values }: Rows, start: number): number {
    this.#places = withRoom(this.#places, 2 * units.length)
    const keyless = this.#dealIntegers(units, seed, cells.subarray(start, start + units.length))
    this.#dealValues(values, start, start + units.length)
    return keyless
  }

  /** The same for units that have been numbered, each given by `addressOf`. In place of a key, a row gets its id. */
  dealNumbered(addresses: Int32Array, { cells, values }: Rows, start: number): number {
    this.#places = withRoom(this.#places, 2 * addresses.length)
    const keyless = this.#dealAddresses(addresses, cells.subarray(start, start + addresses.length))
    this.#dealValues(values, start, start + addresses.length)
    return keyless
  }

  rowsOf(shard: number): KeyedRows {
    const [start, end] = [shard * this.rowRoom, this.#next[2 * shard]]
    return {
      words: this.#words.subarray(shard * this.wordRoom, this.#next[2 * shard + 1]),
      cells: this.#cells.subarray(start, end),
      values: this.#values.map((column) => column.subarray(start, end)),
    }
  }

  empty(shard: number): void {
    this.#next[2 * shard] = shard * this.rowRoom
    this.#next[2 * shard + 1] = shard * this.wordRoom
  }

  mark(): void {
    this.#marked.set(this.#next)
  }

  /** Forgets the rows dealt to a shard since `mark`. It must not have been emptied since. */
  rollBack(shard: number): void {
    this.#next.set(this.#marked.subarray(2 * shard, 2 * shard + 2), 2 * shard)
  }

  #dealValues(values: readonly Float64Array[], start: number, end: number): void {
    for (const [column, given] of values.entries()) scatter(given, start, end, this.#places, this.#values[column])
  }

  #dealIntegers(units: Int32Array, seed: number, cells: Int32Array): number {
    const allWords = this.#words
    const allCells = this.#cells
    const next = this.#next
    const places = this.#places
    const mask = next.length - 2
    const hasValues = this.#values.length > 0
    let keyless = 0
    for (let row = 0; row < units.length; row++) {
      const cell = cells[row]
      if (cell <= ABSENT) {
        places[2 * row] = allCells.length - 1
        keyless++
        continue
      }
      const unit = units[row]
      const cursor = (shardOf(unit >> 31, unit, seed) << 1) & mask
      const place = next[cursor]
      const to = next[cursor | 1]
      next[cursor] = place + 1
      next[cursor | 1] = to + 2
      if (hasValues) places[2 * row] = place
      allCells[place] = cell
      allWords[to] = unit >> 31
      allWords[(to + 1) | 0] = unit
    }
    return keyless
  }

  #dealAddresses(addresses: Int32Array, cells: Int32Array): number {
    const allWords = this.#words
    const allCells = this.#cells
    const next = this.#next
    const places = this.#places
    let keyless = 0
    for (let row = 0; row < addresses.length; row++) {
      if (cells[row] <= ABSENT) {
        places[2 * row] = allCells.length - 1
        keyless++
        continue
      }
      const cursor = (addresses[row] & 127) << 1
      const place = next[cursor]++
      places[2 * row] = place
      allCells[place] = cells[row]
      allWords[next[cursor | 1]++] = addresses[row] >>> 7
    }
    return keyless
  }

  /** Copies the cells, and the first two words of each key. */
  #dealKeys({ words, seed }: PackedKeys, cells: Int32Array, start: number, end: number): number {
    const allWords = this.#words
    const allCells = this.#cells
    const next = this.#next
    const places = this.#places
    const mask = next.length - 2
    let keyless = 0
    for (let row = start | 0, at = 0, dealt = 0; row < end; row++, dealt = (dealt + 2) | 0) {
      const tag = words[at]
      const word = words[(at + 1) | 0]
      const size = sizeOf(tag)
      at = (at + size) | 0
      if (tag <= NO_KEY) {
        places[dealt] = allCells.length - 1
        keyless++
        continue
      }
      const cursor = (shardOf(tag, word, seed) << 1) & mask
      const place = next[cursor]
      const to = next[cursor | 1]
      next[cursor] = place + 1
      next[cursor | 1] = to + size
      places[dealt] = place
      places[dealt | 1] = to
      allCells[place] = cells[row]
      allWords[to] = tag
      allWords[(to + 1) | 0] = word
    }
    return keyless
  }
}

/** Copies the rest of each key. One loop steps through the words of all. */
function copyTexts(words: Int32Array, rows: number, places: Int32Array, target: Int32Array): void {
  for (let at = 0, end = 0, shift = 0, row = 0; at < end || row < rows; ) {
    if (at < end) {
      target[(at + shift) | 0] = words[at]
      at++
    } else {
      end = (at + sizeOf(words[at])) | 0
      shift = (places[2 * row++ + 1] - at) | 0
      at += 2
    }
  }
}

/** One word for a unit: its shard, which is below 2⁷, and its id there, which is below 2²⁵. */
export function addressOf(shard: number, id: number): number {
  return (id << 7) | shard
}

/** A hash from 0 to 255 of a key's first two words, unlike the one by which the shard's table finds it. */
export function shardOf(tag: number, word: number, seed: number): number {
  const hash = Math.imul(word ^ seed, 0x2c1b3c6d) ^ Math.imul(tag, seed | 1)
  return Math.imul(hash ^ (hash >>> 15), 0x297a2d39) >>> 24
}

function scatter(values: Float64Array, start: number, end: number, places: Int32Array, target: Float64Array): void {
  for (let row = start; row < end; row++) target[places[2 * (row - start)]] = values[row]
}
