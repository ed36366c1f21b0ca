// Under a small cap on rows, every unit has a slot for each row that it may keep, so rows are sampled as they come, by
// Algorithm R (Vitter, 1985): a unit's nth row takes slot n − 1. Past the cap it draws one from 0 to n − 1, and is
// dropped if there is none such.
import { withRoom } from '../../base/growth.js'
import { touch } from '../../columns/numbering/key-table.js'
import type { Rows } from '../rows.js'
import type { Choices } from './choices.js'
import type { Log } from './log.js'
import { copyOf, gatherValues, NO_INTEGERS, NO_REALS, scatterValues } from './moves.js'

/** Under a larger cap, too many slots could stay empty. */
export const MOST_SLOTS = 4

/** The rows that the units of one shard keep. */
export class Slots {
  readonly #cap: number
  /** For each unit, how many rows it has been offered, and then the cell in each of its slots. */
  #units: Int32Array = NO_INTEGERS
  /** Unit u has the places from 1 + u · cap on. Place 0 takes the rows that are dropped, which saves a branch. */
  #values: readonly Float64Array[]
  /** How many rows of an offer that failed had been taken in. */
  #taken = 0

  constructor(cap: number, valueColumns: number) {
    this.#cap = cap | 0
    this.#values = Array.from({ length: valueColumns }, () => NO_REALS)
  }

  copy(): Slots {
    const copy = new Slots(this.#cap, 0)
    copy.#units = copyOf(this.#units)
    copy.#values = this.#values.map((column) => copyOf(column))
    return copy
  }

  /**
   * Offers each row to the unit that `ids` gives it, which is below `unitCount`. If it throws, the next offer must start
   * with the same rows, and carries on where this one stopped.
   */
  offer(ids: Int32Array, { cells, values }: Rows, unitCount: number, choices: Choices): void {
    const cap = this.#cap
    const room = 2 ** (32 - Math.clz32(unitCount - 1))
    this.#units = withRoom(this.#units, room * (cap + 1))
    this.#values = this.#values.map((column) => withRoom(column, 1 + room * cap, 0))
    const first = this.#taken
    const places = choices.room(values.length > 0 ? ids.length : 1)
    if (4 * ids.length > unitCount) places[0] = touch(this.#units, unitCount * (cap + 1))
    try {
      this.#take(ids, cells, choices.firstTries(ids.length), values.length > 0 ? places : undefined, choices)
    } finally {
      for (const [column, given] of values.entries()) {
        scatterValues(given.subarray(first, this.#taken), places.subarray(first), this.#values[column])
      }
      choices.wipe()
    }
    this.#taken = 0
  }

  /** The rows that are kept, in `room`. */
  kept(unitCount: number, room: Log): Rows & Required<Pick<Rows, 'units'>> {
    const units = { ends: new Int32Array(unitCount), isCapped: new Uint8Array(unitCount) }
    const { ids: places, cells } = room.takeAgain(unitCount * this.#cap)
    const rows = room.takeAgain(listRows(this.#units, this.#cap, cells, places, units.ends, units.isCapped))
    const values = this.#values.map((column, index) => gatherValues(column, rows.ids, rows.values[index]))
    return { cells: rows.cells, values, units }
  }

  /** Counts each row from `#taken` on, and stores its cell. `places` gets where its values go. */
  #take(
    ids: Int32Array,
    cells: Int32Array,
    tries: Uint16Array,
    places: Int32Array | undefined,
    choices: Choices,
  ): void {
    const units = this.#units
    const cap = this.#cap | 0
    const length = ids.length | 0
    for (let row = this.#taken | 0; row < length; row++) {
      const id = ids[row]
      const cell = cells[row]
      const unit = Math.imul(id, (cap + 1) | 0)
      const earlier = units[unit]
      const count = (earlier + 1) | 0
      const product = Math.imul(tries[row], count)
      const drawn = (product & 0xffff) < count ? this.#settle(row, product, count, choices) | 0 : product >>> 16
      // These masks are all ones or all zeros. A branch on either could not be predicted.
      const slot = drawn ^ ((drawn ^ earlier) & ((earlier - cap) >> 31))
      const isKept = (slot - cap) >> 31
      // The cell of a row that is dropped lands on the count, which is written next.
      units[(unit + ((slot + 1) & isKept)) | 0] = cell
      units[unit] = count
      if (places !== undefined) places[row] = (1 + Math.imul(id, cap) + slot) & isKept
    }
    this.#taken = length
  }

  /** Drawing more bits is all that can fail in `#take`, so only this need note how far the offer has come. */
  #settle(row: number, product: number, count: number, choices: Choices): number {
    this.#taken = row
    return choices.settle(product, count)
  }
}

/** Lists the cells that are kept and the places of their values, and returns how many. */
function listRows(
  units: Int32Array,
  cap: number,
  cells: Int32Array,
  places: Int32Array,
  ends: Int32Array,
  isCapped: Uint8Array,
): number {
  let count = 0
  for (let unit = 0; unit < ends.length; unit++) {
    const offered = units[unit * (cap + 1)]
    // Empty slots are listed too, and then overwritten. A loop that stopped at the first could not be predicted.
    for (let slot = 0; slot < cap; slot++) {
      cells[count + slot] = units[unit * (cap + 1) + 1 + slot]
      places[count + slot] = 1 + unit * cap + slot
    }
    const over = (cap - offered) >> 31
    count += (cap & over) | (offered & ~over)
    ends[unit] = count
    isCapped[unit] = over & 1
  }
  return count
}
