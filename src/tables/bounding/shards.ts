// With a million units, a row's unit is almost never in the processor's cache. So units are split by hash into shards,
// each small enough for the cache, and a row waits in a buffer until its shard has many to deal with at once. All the
// rows of a unit go to one shard, and the chances of its rows do not depend on which.
import { LaplaceError } from '../../base/errors.js'
import { withRoom } from '../../base/growth.js'
import { ABSENT, type Chunk } from '../../columns/column.js'
import { entriesInUse, lookUp, sharedDictionary } from '../../columns/dictionary.js'
import { KeyTable } from '../../columns/numbering/key-table.js'
import { int32sOf } from '../../columns/numbering/pack-column.js'
import { PackedKeys, sizeOf } from '../../columns/numbering/packed-keys.js'
import { packUnits, type UnitColumn } from '../../columns/units.js'
import type { Rows } from '../rows.js'
import { addressOf, BY_ADDRESS, idsAt } from './addresses.js'
import { Buffers, type KeyedRows } from './buffers.js'
import type { Choices } from './choices.js'
import { Log } from './log.js'
import { copyRows, NO_INTEGERS, type NumberedRows } from './moves.js'
import type { Slots } from './slots.js'

const MOST_UNITS = 2 ** 25
const TOO_MANY_UNITS = `There are more than ${MOST_UNITS} units. Cap and count them in a database, with laplace-dp/sql.`
/** So that every count of a shard's rows, and every place among them, is a 32-bit integer. */
const MOST_ROWS = 2 ** 31 - 2
/** Each shard's buffer. A power of two would make all the buffers compete for the same few lines of the cache. */
const ROW_ROOM = 16_400
const LONE_ROW_ROOM = 256
/** How many integer units are dealt in one call. */
const BLOCK = 4096

/** Some of the units, numbered, and their rows. */
export interface Shard {
  readonly units: KeyTable
  /** If it has these, rows go straight to them, and none wait. */
  slots: Slots | undefined
  /** The rows that wait to be sampled. */
  readonly waiting: NumberedRows[]
  /** How many rows it has ever been given. */
  given: number
}

/** For rows that are sampled as they come: the empty slots that each shard copies, and what chooses among them. */
export interface SlotSettings {
  readonly slots: Slots
  readonly choices: Choices
}

/** Sends each row to the shard of its unit. */
export class Shards {
  readonly count: number
  readonly seed: number
  readonly hasSlots: boolean
  /** How many rows have ever been added. */
  added = 0
  readonly #shards: readonly Shard[]
  readonly #valueColumns: number
  readonly #keys: PackedKeys
  readonly #buffers: Buffers
  readonly #choices: Choices | undefined
  #ids: Int32Array = NO_INTEGERS
  #log: Log
  /** How many rows the log has yet to take, at most, from the buffers and from the batch. */
  #expected = 0
  /** Whether the buffers hold addresses in place of keys, as they do only within `#addByEntry`. */
  #areNumbered = false
  /** While the rows in the buffers are the entries of a dictionary, where their addresses go. */
  #addresses: Int32Array | undefined
  /** For each shard that the batch has changed, what puts it back. */
  readonly #undoings: Map<Shard, () => void> = new Map()

  /** `count` is a power of two, up to 128. */
  constructor(count: number, valueColumns: number, seed: number, inSlots?: SlotSettings) {
    this.count = count
    this.seed = seed
    this.hasSlots = inSlots !== undefined
    this.#shards = Array.from({ length: count }, () => ({
      units: new KeyTable(MOST_UNITS, TOO_MANY_UNITS, seed),
      slots: inSlots?.slots.copy(),
      waiting: [],
      given: 0,
    }))
    this.#valueColumns = valueColumns
    this.#keys = new PackedKeys(seed)
    this.#buffers = new Buffers(count, count > 1 ? ROW_ROOM : LONE_ROW_ROOM, valueColumns)
    this.#choices = inSlots?.choices
    this.#log = new Log(valueColumns)
  }

  /** Runs `work`. If it throws, the shards forget whatever it added to them. */
  allOrNone(work: () => void): void {
    try {
      work()
      this.#buffers.mark()
    } catch (error) {
      for (const undo of this.#undoings.values()) undo()
      this.#buffers.rollBack()
      this.#count()
      throw error
    } finally {
      this.#undoings.clear()
    }
  }

  /** Adds the rows that have a cell, within `allOrNone`. A row that is skipped for having no unit loses its cell. */
  add(units: UnitColumn, rows: Rows): void {
    const chunks = units.column
    // The dictionary path copies every reservoir, so use it only for large batches.
    const isLarge = rows.cells.length > Math.max(ROW_ROOM, this.hasSlots ? this.#unitCount() : 0)
    const dictionary = isLarge ? sharedDictionary(chunks, rows.cells.length) : undefined
    this.#expected += rows.cells.length
    if (dictionary) {
      this.#addByEntry(units, dictionary, rows)
    } else {
      for (let at = 0, first = 0; at < chunks.length; first += chunks[at++].rows) {
        const integers = int32sOf(chunks[at])
        if (integers) this.#addIntegers(integers, rows, first)
        else this.#addChunk(units, chunks[at], rows, first)
      }
    }
    this.#count()
    this.#checkLimits()
  }

  /** The shards, once they have taken every row from their buffers. */
  flushed(): readonly Shard[] {
    for (let index = 0; index < this.count; index++) while (this.#buffers.lengthOf(index) > 0) this.#flush(index)
    return this.#shards
  }

  /** Forgets the rows that have been flushed, and keeps their units. */
  clear(): void {
    for (const { waiting } of this.#shards) waiting.length = 0
    this.#log = new Log(this.#valueColumns)
  }

  #flush(index: number): void {
    this.#buffers.drain(index, (rows, areEarlier) => this.#give(index, rows, areEarlier))
  }

  /** The rows of earlier batches come before any of this one, and stay whatever becomes of it. */
  #give(index: number, rows: KeyedRows, areEarlier: boolean): void {
    const shard = this.#shards[index]
    if (!areEarlier && !this.#undoings.has(shard)) this.#undoings.set(shard, undoingOf(shard))
    const { length } = rows.cells
    this.#ids = withRoom(this.#ids, length)
    const ids = this.#ids.subarray(0, length)
    if (this.#areNumbered) idsAt(rows.words, ids)
    else shard.units.findPacked(rows.words, ids, 0, length, true)
    if (this.#addresses) {
      for (let row = 0; row < length; row++) this.#addresses[rows.cells[row]] = addressOf(index, ids[row])
      return
    }
    if (shard.slots) {
      shard.slots.offer(ids, rows, shard.units.size, this.#choices as Choices)
    } else {
      const logged = this.#log.take(length, this.#expected)
      logged.ids.set(ids)
      copyRows(rows, logged)
      shard.waiting.push(logged)
    }
    shard.given += length
    this.#expected -= length
  }

  #addIntegers(units: Int32Array, rows: Rows, first: number): void {
    const factor = this.#areNumbered ? BY_ADDRESS : this.seed | 1
    for (let from = 0; from < units.length; ) {
      const block = units.subarray(from, from + BLOCK)
      const dealt = this.#buffers.dealInt32(block, factor, rows, first + from) - (first + from)
      if (dealt < block.length) this.#flush(this.#buffers.stop.shard)
      from += dealt
    }
  }

  /** Numbers the entries of a dictionary, and then deals each row by the address of its entry. */
  #addByEntry(units: UnitColumn, dictionary: Chunk, rows: Rows): void {
    const chunks = units.column
    const addresses = entriesInUse(chunks, rows.cells, (row) => {
      units.checkMissing(row)
      rows.cells[row] = ABSENT
    })
    const found = new Int32Array(BLOCK)
    this.flushed()
    try {
      // Each entry in use goes to its shard as a row whose cell is its index.
      this.#addresses = addresses
      this.#addChunk(units, dictionary, { cells: addresses, values: [] }, 0)
      this.flushed()
      this.#addresses = undefined
      this.#areNumbered = true
      for (let at = 0, first = 0; at < chunks.length; first += chunks[at++].rows) {
        for (let from = 0; from < chunks[at].rows; from += BLOCK) {
          const indices = (chunks[at].indices as Int32Array).subarray(from, from + BLOCK)
          this.#addIntegers(lookUp(addresses, indices, found), rows, first + from)
        }
      }
      this.flushed()
    } finally {
      this.#addresses = undefined
      this.#areNumbered = false
    }
  }

  #addChunk(units: UnitColumn, chunk: Chunk, rows: Rows, first: number): void {
    const keys = this.#keys
    const buffers = this.#buffers
    packUnits(units, chunk, first, rows.cells, keys, (start, end) => {
      buffers.stop.keyAt = 0
      for (let row = buffers.deal(keys, rows, start, end); row < end; row = buffers.deal(keys, rows, row, end)) {
        if (buffers.lengthOf(buffers.stop.shard) > 0) this.#flush(buffers.stop.shard)
        else this.#addLongKey(rows, row++)
      }
    })
  }

  /** Takes a row whose key is too long even for an empty buffer straight to its shard. */
  #addLongKey({ cells, values }: Rows, row: number): void {
    const words = this.#keys.words.subarray(this.#buffers.stop.keyAt)
    this.#buffers.stop.keyAt += sizeOf(words[0])
    const own = values.map((column) => column.subarray(row, row + 1))
    this.#give(this.#buffers.stop.shard, { words, cells: cells.subarray(row, row + 1), values: own }, false)
  }

  #count(): void {
    this.added = this.#expected = 0
    for (let index = 0; index < this.count; index++) {
      this.#expected += this.#buffers.lengthOf(index)
      this.added += this.#shards[index].given + this.#buffers.lengthOf(index)
    }
  }

  #unitCount(): number {
    return this.#shards.reduce((count, { units }) => count + units.size, 0)
  }

  /** Near a limit no row is left in a buffer, so the batch that is refused is the one that passes it. */
  #checkLimits(): void {
    if (this.added <= MOST_UNITS) return
    if (this.#shards.some(({ given }, index) => given + this.#buffers.lengthOf(index) > MOST_ROWS)) throw tooManyRows()
    if (this.#unitCount() + this.#expected > MOST_UNITS) this.flushed()
    if (this.#unitCount() > MOST_UNITS) throw new LaplaceError('LIMIT_EXCEEDED', TOO_MANY_UNITS)
  }
}

/** What puts a shard back as it is now. Slots are changed in place, so the shard goes on with a copy. */
function undoingOf(shard: Shard): () => void {
  const { units, slots, waiting, given } = shard
  const [unitCount, waitingCount] = [units.size, waiting.length]
  shard.slots = slots?.copy()
  return () => {
    units.truncate(unitCount)
    waiting.length = waitingCount
    Object.assign(shard, { slots, given })
  }
}

export function tooManyRows(): LaplaceError {
  const message = 'There are too many rows to hold in memory. Lower the cap, or use laplace-dp/sql.'
  return new LaplaceError('LIMIT_EXCEEDED', message)
}
