// Under a small cap on rows, every unit has a slot for each row that it may keep, so rows are sampled as they come, by
// Algorithm R (Vitter, 1985): a unit's nth row takes slot n − 1. Past the cap it draws one from 0 to n − 1, and is
// dropped if there is none such.
import { withRoom } from '../../base/growth.js'
import type { Rows } from '../records/rows.js'
import type { Choices } from './choices.js'
import type { Log } from './log.js'
import { copyOf, gatherRows, NO_INTEGERS, NO_REALS, scatterCells, scatterValues } from './moves.js'

/** Under a larger cap, too many slots could stay empty. */
export const MOST_SLOTS = 4

/** The rows that the units of one shard keep. */
export class Slots {
  readonly #cap: number
  /** How many rows each unit has been offered. */
  #seen: Int32Array = NO_INTEGERS
  /** Unit u has the places from 1 + u · cap on. Place 0 takes the rows that are dropped, which saves a branch. */
  #cells: Int32Array = NO_INTEGERS
  #values: readonly Float64Array[]

  constructor(cap: number, valueColumns: number) {
    this.#cap = cap | 0
    this.#values = Array.from({ length: valueColumns }, () => NO_REALS)
  }

  copy(): Slots {
    const copy = new Slots(this.#cap, 0)
    copy.#seen = copyOf(this.#seen)
    copy.#cells = copyOf(this.#cells)
    copy.#values = this.#values.map((column) => copyOf(column))
    return copy
  }

  /** Offers each row to the unit that `ids` gives it, which is below `unitCount`. If it throws, nothing changed. */
  offer(ids: Int32Array, { cells, values }: Rows, unitCount: number, choices: Choices): void {
    const cap = this.#cap
    const room = 2 ** (32 - Math.clz32(unitCount - 1))
    this.#seen = withRoom(this.#seen, room)
    this.#cells = withRoom(this.#cells, 1 + room * cap, 0)
    this.#values = this.#values.map((column) => withRoom(column, 1 + room * cap, 0))
    try {
      const { halves, places } = choices.forRows(ids.length)
      placeRows(ids, halves, this.#seen, cap, places, choices)
      scatterCells(cells, places, this.#cells)
      for (const [column, given] of values.entries()) scatterValues(given, places, this.#values[column])
    } finally {
      choices.wipe()
    }
  }

  /** The rows that are kept, in `room`. */
  kept(unitCount: number, room: Log): Required<Rows> {
    const units = { ends: new Int32Array(unitCount), isCapped: new Uint8Array(unitCount) }
    const { ids: places } = room.takeAgain(unitCount * this.#cap)
    const count = listPlaces(this.#seen, this.#cap, places, units.ends, units.isCapped)
    const rows = room.takeAgain(count)
    return { ...gatherRows({ cells: this.#cells, values: this.#values }, rows.ids, rows), units }
  }
}

/** Counts the rows in `seen` and sets their `places`, from 16 random bits each. If it throws, none is counted. */
function placeRows(
  ids: Int32Array,
  halves: Uint16Array,
  seen: Int32Array,
  most: number,
  places: Int32Array,
  choices: Choices,
): void {
  const cap = most | 0
  const length = ids.length | 0
  let row = 0
  try {
    for (; row < length; row++) {
      const id = ids[row]
      const earlier = seen[id]
      const count = (earlier + 1) | 0
      const product = Math.imul(halves[row], count)
      let drawn = product >>> 16
      if ((product & 0xffff) < count) drawn = choices.settle(product, count) | 0
      // These masks are all ones or all zeros. A branch on either could not be predicted.
      const slot = drawn ^ ((drawn ^ earlier) & ((earlier - cap) >> 31))
      places[row] = (1 + Math.imul(id, cap) + slot) & ((slot - cap) >> 31)
      seen[id] = count
    }
  } catch (error) {
    for (const id of ids.subarray(0, row)) seen[id]--
    throw error
  }
}

/** Lists the places that are filled, and returns how many. */
function listPlaces(seen: Int32Array, cap: number, places: Int32Array, ends: Int32Array, isCapped: Uint8Array): number {
  let count = 0
  for (let unit = 0; unit < ends.length; unit++) {
    const offered = seen[unit]
    for (let slot = 0; slot < cap && slot < offered; slot++) places[count++] = 1 + unit * cap + slot
    ends[unit] = count
    isCapped[unit] = (cap - offered) >>> 31
  }
  return count
}
