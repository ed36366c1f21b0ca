// What the units of one shard keep. Their new rows are put after those kept so far, all are sorted by unit, and each
// unit then chooses among its own.
import type { EntropyPool } from '../../base/entropy.js'
import { withRoom } from '../../base/growth.js'
import type { Rows } from '../rows.js'
import { CellChooser, NO_UNIT_CELLS, type UnitCells } from './cell-chooser.js'
import { Choices } from './choices.js'
import { Log } from './log.js'
import { gatherRows, NO_INTEGERS, sortRows } from './moves.js'
import { Reservoirs } from './reservoirs.js'
import type { Shard } from './shards.js'

export interface Limits {
  /** The most rows that a unit keeps in all, or in each cell if there is `maxCells`. It may be infinite. */
  readonly maxRows: number
  readonly maxCells: number | undefined
}

/** The rows that each unit keeps. It is never changed, so a batch that fails has nothing to undo. */
export interface Sample extends Required<Omit<Rows, 'wholeCells'>> {
  /** How many rows each group has been offered. A group is a unit, or under `maxCells` one of its chosen cells. */
  readonly seen: Int32Array
  /** Empty without `maxCells`. */
  readonly unitCells: UnitCells
}

const NO_FLAGS = /* @__PURE__ */ new Uint8Array(0)
/** No count reaches this, so it stands for any larger limit. */
const NO_LIMIT = 2 ** 31 - 1

export const NO_SAMPLE: Sample = {
  cells: NO_INTEGERS,
  values: [],
  units: { ends: NO_INTEGERS, isCapped: NO_FLAGS },
  seen: NO_INTEGERS,
  unitCells: NO_UNIT_CELLS,
}

/** It has room to work in, which serves one shard after another. Call `wipe` after the last. */
export class RowSampler {
  readonly #choices: Choices
  readonly #reservoirs: Reservoirs
  readonly #chooser: CellChooser | undefined
  readonly #room: Log
  /** The sorted rows by their index. Those that are kept move to the front. */
  #order: Int32Array = NO_INTEGERS

  /** `rowCount` only sizes the buffer of random bits. */
  constructor(settings: Limits & { pool: EntropyPool; valueColumns: number }, rowCount: number, seed: number) {
    const { maxRows, maxCells, pool, valueColumns } = settings
    this.#choices = new Choices(pool, rowCount)
    this.#reservoirs = new Reservoirs(Math.min(maxRows, NO_LIMIT) | 0, this.#choices)
    if (maxCells !== undefined) {
      this.#chooser = new CellChooser(Math.min(maxCells, NO_LIMIT) | 0, this.#choices, this.#reservoirs, seed)
    }
    this.#room = new Log(valueColumns)
  }

  /** What a sample becomes with the rows that wait in its shard. */
  resample(before: Sample, { units, waiting }: Shard): Sample {
    if (waiting.length === 0) return before
    const length = waiting.reduce((sum, { ids }) => sum + ids.length, before.cells.length)
    const rows = this.#room.takeAgain(length)
    const ends = withRoom(NO_INTEGERS, units.size)
    const isCapped = withRoom(NO_FLAGS, units.size)
    isCapped.set(before.units.isCapped)
    const order = withRoom(this.#order, length)
    this.#order = order
    sortRows([{ ...before, ids: unitsOfRows(before, order) }, ...waiting], ends, rows)
    const reservoirs = this.#reservoirs
    const chooser = this.#chooser
    reservoirs.begin(order, chooser ? length : units.size)
    chooser?.begin(before, rows.cells, units.size)
    this.#keepRows(before.seen, ends, isCapped)
    return {
      ...gatherRows(rows, order.subarray(0, reservoirs.keptCount)),
      units: { ends, isCapped },
      seen: reservoirs.seen(),
      unitCells: chooser?.unitCells() ?? NO_UNIT_CELLS,
    }
  }

  /** The random bits and the orders that they made tell which rows were kept. */
  wipe(): void {
    this.#order.fill(0)
    this.#choices.wipe()
    this.#chooser?.wipe()
  }

  /** Moves each unit's end to that of the rows that it keeps, and marks it if those are not all. */
  #keepRows(seen: Int32Array, ends: Int32Array, isCapped: Uint8Array): void {
    const order = this.#order
    const reservoirs = this.#reservoirs
    const chooser = this.#chooser
    for (let unit = 0, start = 0; unit < ends.length; unit++) {
      const end = ends[unit]
      const keptBefore = reservoirs.keptCount
      if (chooser) {
        chooser.keep(unit, start, end)
      } else {
        for (let row = start; row < end; row++) order[row] = row
        reservoirs.keep(order, start, end, unit < seen.length ? seen[unit] : 0)
      }
      ends[unit] = reservoirs.keptCount
      isCapped[unit] |= (reservoirs.keptCount - keptBefore - (end - start)) >>> 31
      start = end
    }
  }
}

/** How many rows and cells a sample holds, which is about what it costs to make it anew. */
export function sizeOfSample({ cells, unitCells }: Sample): number {
  return cells.length + unitCells.cells.length
}

/** The id of each kept row's unit, in `room`. */
function unitsOfRows({ cells, units: { ends } }: Sample, room: Int32Array): Int32Array {
  for (let unit = 0, row = 0; unit < ends.length; unit++) while (row < ends[unit]) room[row++] = unit
  return room.subarray(0, cells.length)
}
