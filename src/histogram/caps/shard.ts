import { LaplaceError } from '../../base/errors.js'
import { withRoom } from '../../base/growth.js'
import type { KeyTable } from '../keys/key-table.js'
import type { KeyedRows } from './buffers.js'
import type { GroupedRows } from './reservoirs.js'

/** Room for more rows than this is given back once they have been sampled. */
const LASTING_ROOM = 2 ** 15
/** So that every count of rows, and every place among them, is a 32-bit integer. */
const MOST_ROWS = 2 ** 31 - 2
const NO_INTEGERS = /* @__PURE__ */ new Int32Array(0)
const NO_REALS = /* @__PURE__ */ new Float64Array(0)

/** Some of the units, numbered, and those of their rows that wait to be sampled. */
export class Shard {
  readonly units: KeyTable
  /** How many rows wait. */
  length = 0
  /** How many rows have come and gone. */
  #cleared = 0
  #ids: Int32Array = NO_INTEGERS
  #cells: Int32Array = NO_INTEGERS
  #values: Float64Array[]

  constructor(units: KeyTable, valueColumns: number) {
    this.units = units
    this.#values = Array.from({ length: valueColumns }, () => NO_REALS)
  }

  /** Refuses `count` more rows if they would be too many to count. */
  checkRoomFor(count: number): void {
    if (this.#cleared + this.length + count > MOST_ROWS) throw tooManyRows()
  }

  /**
   * Gives each shard that is empty room for `count` rows, from one allocation. With many, V8 would stop more than once
   * to walk the caller's whole heap, which takes long if that holds millions of strings.
   */
  static makeRoom(shards: readonly Shard[], count: number): void {
    const needy = shards.filter((shard) => shard.length === 0 && shard.#cells.length < count)
    const columns = shards[0].#values.length
    const { buffer } = withRoom(NO_REALS, needy.length * count * (1 + columns))
    for (const [index, shard] of needy.entries()) {
      const start = 8 * index * count * (1 + columns)
      shard.#ids = new Int32Array(buffer, start, count)
      shard.#cells = new Int32Array(buffer, start + 4 * count, count)
      shard.#values = shard.#values.map(
        (_, column) => new Float64Array(buffer, start + 8 * count * (1 + column), count),
      )
    }
  }

  #reserve(count: number): void {
    const length = this.length + count
    this.#ids = withRoom(this.#ids, length)
    this.#cells = withRoom(this.#cells, length)
    this.#values = this.#values.map((column) => withRoom(column, length))
  }

  /** Copies rows, and numbers their units unless `words` are their ids already. If it throws, no row was added. */
  add({ words, cells, values }: KeyedRows, areNumbered: boolean): void {
    const start = this.length
    this.#reserve(cells.length)
    if (areNumbered) this.#ids.set(words, start)
    else this.units.findPacked(words, this.#ids, start, start + cells.length, true)
    this.#cells.set(cells, start)
    for (const [column, given] of values.entries()) this.#values[column].set(given, start)
    this.length += cells.length
  }

  /** The rows from `start` on, grouped by unit. */
  from(start: number): GroupedRows {
    return {
      groups: this.#ids.subarray(start, this.length),
      cells: this.#cells.subarray(start, this.length),
      values: this.#values.map((column) => column.subarray(start, this.length)),
    }
  }

  /** Forgets the rows, and keeps their units. */
  clear(): void {
    this.#cleared += this.length
    this.length = 0
    if (this.#cells.length <= LASTING_ROOM) return
    this.#ids = this.#cells = NO_INTEGERS
    this.#values.fill(NO_REALS)
  }

  /** Forgets the rows from `length` on, and those of the units from `unitCount` on that no remaining row has. */
  truncate(length: number, unitCount: number): void {
    this.length = Math.min(this.length, length)
    // Ids are given in the order of the rows, so the older rows have the lowest.
    let size = unitCount
    for (let row = 0; row < this.length; row++) size = Math.max(size, this.#ids[row] + 1)
    this.units.truncate(size)
  }
}

export function tooManyRows(): LaplaceError {
  const message = 'There are too many rows to hold in memory. Lower the cap, or use laplace-dp/sql.'
  return new LaplaceError('LIMIT_EXCEEDED', message)
}
