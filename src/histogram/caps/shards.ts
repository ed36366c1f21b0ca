// With a million units, a row's unit is almost never in the processor's cache. So units are split by hash into shards,
// each small enough for the cache, and a row waits in a buffer until its shard has many to deal with at once. All the
// rows of a unit go to one shard, and nothing but speed depends on which.
import { LaplaceError } from '../../base/errors.js'
import { KeyTable } from '../keys/key-table.js'
import { whyNoKey } from '../keys/key-text.js'
import { BLOCK, int32sOf, packChunk } from '../keys/pack-column.js'
import { BAD_KEY, NO_KEY, PackedKeys, sizeOf } from '../keys/packed-keys.js'
import { type ByteStrings, type Chunk, valueAt } from '../records/chunks.js'
import { RowError } from '../records/row-error.js'
import { ABSENT, type Rows } from '../records/rows.js'
import { addressOf, Buffers, shardOf } from './buffers.js'
import { entriesInUse, lookUp, sharedDictionary } from './dictionary.js'
import { Shard } from './shard.js'

const MOST_UNITS = 2 ** 25
const TOO_MANY_UNITS = `There are more than ${MOST_UNITS} units. Cap and count them in a database, with laplace-dp/sql.`
/** Each shard's buffer. Powers of two would make all the buffers compete for the same few lines of the cache. */
const ROW_ROOM = 16_400
const WORD_ROOM = 49_200

export interface UnitColumn {
  readonly unit: string
  readonly valueColumns: number
  readonly skipsMissing: boolean
}

/** Sends each row to the shard of its unit. */
export class Shards {
  readonly count: number
  readonly seed: number
  /** How many rows there are, in the shards and in their buffers. */
  length = 0
  readonly #shards: readonly Shard[]
  readonly #column: UnitColumn
  readonly #keys: PackedKeys
  #buffers: Buffers
  /** Whether the buffers hold ids in place of keys, as they do only within `#addByEntry`. */
  #areNumbered = false
  /** Three numbers a shard, as they were before the batch: its rows, those in its buffer, and its units. */
  readonly #marks: Int32Array

  /** `count` is a power of two, up to 128. A lone shard's buffer is only as large as it needs to be. */
  constructor(count: number, column: UnitColumn, seed: number) {
    const { valueColumns } = column
    this.count = count
    this.seed = seed
    this.#shards = Array.from(
      { length: count },
      () => new Shard(new KeyTable(MOST_UNITS, TOO_MANY_UNITS, seed), valueColumns),
    )
    this.#column = column
    this.#keys = new PackedKeys(seed)
    this.#buffers =
      count > 1 ? new Buffers(count, ROW_ROOM, WORD_ROOM, valueColumns) : new Buffers(1, 0, 0, valueColumns)
    this.#marks = new Int32Array(3 * count)
  }

  /** Runs `work`. If it throws, the shards forget whatever it added to them. */
  allOrNone(work: () => void): void {
    const { length } = this
    const buffers = this.#buffers
    const marks = this.#marks
    buffers.mark()
    for (let index = 0; index < this.count; index++) {
      marks[3 * index] = this.#shards[index].length
      marks[3 * index + 1] = buffers.lengthOf(index)
      marks[3 * index + 2] = this.#shards[index].units.size
    }
    try {
      work()
    } catch (error) {
      for (const [index, shard] of this.#shards.entries()) {
        const [rows, buffered, units] = marks.subarray(3 * index)
        // A buffer that was flushed gave all of its older rows to the shard.
        if (shard.length > rows) this.#buffers.empty(index)
        else this.#buffers.rollBack(index)
        shard.truncate(rows + buffered, units)
      }
      this.length = length
      throw error
    }
  }

  /** Adds the rows that have a cell. A row that is skipped for having no unit loses its cell. */
  add(units: Iterable<Chunk>, rows: Rows): void {
    const share = Math.ceil(rows.cells.length / this.count)
    if (share > ROW_ROOM) Shard.makeRoom(this.#shards, share + (share >> 3))
    const chunks = [...units]
    const dictionary = rows.cells.length > ROW_ROOM ? sharedDictionary(chunks, rows.cells.length) : undefined
    if (dictionary) {
      this.#addByEntry(chunks, dictionary, rows)
    } else {
      for (let at = 0, first = 0; at < chunks.length; first += chunks[at++].rows) {
        const integers = int32sOf(chunks[at])
        if (integers) this.#addIntegers(integers, rows, first)
        else this.length += this.#addChunk(chunks[at], rows, first)
      }
    }
    this.#checkLimits()
  }

  /** The shards, once they have taken every row from their buffers. */
  flushed(): readonly Shard[] {
    for (let index = 0; index < this.count; index++) this.#flush(index)
    return this.#shards
  }

  /** Forgets the rows, and keeps their units. */
  clear(): void {
    for (const shard of this.flushed()) shard.clear()
    this.length = 0
  }

  #flush(index: number): void {
    if (this.#buffers.lengthOf(index) === 0) return
    this.#shards[index].add(this.#buffers.rowsOf(index), this.#areNumbered)
    this.#buffers.empty(index)
  }

  #addIntegers(units: Int32Array, rows: Rows, first: number): void {
    for (let from = 0; from < units.length; from += BLOCK) {
      const block = units.subarray(from, from + BLOCK)
      this.#makeRoom(block.length, 2 * block.length)
      this.length += block.length - this.#buffers.dealInt32(block, this.seed, rows, first + from)
    }
  }

  /** Numbers the entries of a dictionary, and then deals each row by its entry. */
  #addByEntry(chunks: readonly Chunk[], entries: ByteStrings, rows: Rows): void {
    const addresses = entriesInUse(chunks, entries.length, rows.cells, (row) => this.#skip(rows.cells, row))
    // Each entry in use goes to its shard as a row whose cell is its index. Its id is noted, and the row taken back.
    const lengths = this.flushed().map(({ length }) => length)
    this.#addChunk({ rows: entries.length, entries }, { cells: addresses, values: [] }, 0)
    for (const [index, shard] of this.flushed().entries()) {
      const { groups, cells } = shard.from(lengths[index])
      for (let row = 0; row < cells.length; row++) addresses[cells[row]] = addressOf(index, groups[row])
      shard.length = lengths[index]
    }
    const found = new Int32Array(BLOCK)
    this.#areNumbered = true
    try {
      for (let at = 0, first = 0; at < chunks.length; first += chunks[at++].rows) {
        for (let from = 0; from < chunks[at].rows; from += BLOCK) {
          const block = lookUp(addresses, (chunks[at].indices as Int32Array).subarray(from, from + BLOCK), found)
          this.#makeRoom(block.length, block.length)
          this.length += block.length - this.#buffers.dealNumbered(block, rows, first + from)
        }
      }
      this.flushed()
    } finally {
      this.#areNumbered = false
    }
  }

  /** Returns how many rows it added. */
  #addChunk(chunk: Chunk, rows: Rows, first: number): number {
    let added = 0
    const keys = this.#keys
    packChunk(chunk, first, rows.cells, keys, (start, end) => {
      const fits = this.#makeRoom(end - start, keys.used)
      const keyless = fits ? this.#buffers.deal(keys, rows, start, end) : this.#addSingly(rows, start, end)
      if (keyless > 0) this.#checkKeyless(rows.cells, start, end, (row) => valueAt(chunk, row - first))
      added += end - start - keyless
      return true
    })
    return added
  }

  /** Makes room in every buffer for a whole block, and says whether it could. If not, all the buffers are empty. */
  #makeRoom(rows: number, words: number): boolean {
    const buffers = this.#buffers
    for (let full = buffers.firstFull(0, rows, words); full >= 0; full = buffers.firstFull(full + 1, rows, words)) {
      this.#flush(full)
    }
    if (rows <= buffers.rowRoom && words <= buffers.wordRoom) return true
    if (this.count > 1 || words > WORD_ROOM) return false
    this.#buffers = new Buffers(
      1,
      Math.max(rows, buffers.rowRoom),
      Math.max(words, buffers.wordRoom),
      this.#column.valueColumns,
    )
    return true
  }

  /** As `Buffers.deal`, for keys too long for a buffer. */
  #addSingly({ cells, values }: Rows, start: number, end: number): number {
    const { words } = this.#keys
    let keyless = 0
    for (let row = start, at = 0; row < end; row++, at += sizeOf(words[at])) {
      if (words[at] <= NO_KEY) {
        keyless++
        continue
      }
      this.#shards[shardOf(words[at], words[at + 1], this.seed) & (this.count - 1)].add(
        {
          words: words.subarray(at),
          cells: cells.subarray(row, row + 1),
          values: values.map((column) => column.subarray(row, row + 1)),
        },
        false,
      )
    }
    return keyless
  }

  /** Refuses or skips each row of the block that has a cell but no unit. */
  #checkKeyless(cells: Int32Array, start: number, end: number, unitOf: (row: number) => unknown): void {
    const { words } = this.#keys
    for (let row = start, at = 0; row < end; row++, at += sizeOf(words[at])) {
      if (words[at] > NO_KEY || cells[row] === ABSENT) continue
      if (words[at] === BAD_KEY) throw new RowError(this.#column.unit, row, whyNoKey(unitOf(row)))
      this.#skip(cells, row)
    }
  }

  #skip(cells: Int32Array, row: number): void {
    const { unit, skipsMissing } = this.#column
    if (!skipsMissing) throw new RowError(unit, row, 'is missing, so the row has no unit.', true)
    cells[row] = ABSENT
  }

  /** Near the limit on units no row is left in a buffer, so the batch that is refused is the one that passes it. */
  #checkLimits(): void {
    let mostUnits = 0
    for (let index = 0; index < this.count; index++) {
      const buffered = this.#buffers.lengthOf(index)
      this.#shards[index].checkRoomFor(buffered)
      mostUnits += this.#shards[index].units.size + buffered
    }
    if (mostUnits <= MOST_UNITS) return
    const units = this.flushed().reduce((count, shard) => count + shard.units.size, 0)
    if (units > MOST_UNITS) throw new LaplaceError('LIMIT_EXCEEDED', TOO_MANY_UNITS)
  }
}
