import { withRoom } from '../../base/growth.js'
import { ABSENT } from '../../columns/chunks.js'
import { readBatch } from '../../columns/columns.js'
import { allOrNone, KeyTable } from '../../columns/numbering/key-table.js'
import { RowError } from '../../columns/row-error.js'
import { idsOf } from '../keys/cell-finder.js'

const MOST_UNITS = 2 ** 25

/** For each number of rows, how many units have just that many. It is secret. */
export type UnitSizes = ReadonlyMap<number, number>

/** Counts the rows of each unit, and keeps none of them. */
export class UnitCounter {
  readonly #units = new KeyTable(
    MOST_UNITS,
    `There are more than ${MOST_UNITS} units. Count them with laplace-dp choose-cap --engine duckdb.`,
  )
  #rows: Float64Array = new Float64Array(0)

  constructor(
    private readonly unit: string,
    private readonly skipsMissing: boolean,
  ) {}

  /** Takes in all of a batch, or throws and takes in none of it. */
  add(records: unknown): void {
    const batch = readBatch(records, [this.unit])
    allOrNone([this.#units], () => {
      const ids = idsOf(this.#units, this.unit, batch, true)
      const missing = this.skipsMissing ? -1 : ids.indexOf(ABSENT)
      if (missing >= 0) throw new RowError(this.unit, missing, 'is missing, so the row has no unit.', true)
      this.#rows = withRoom(this.#rows, this.#units.size)
      const rows = this.#rows
      for (let row = 0; row < ids.length; row++) if (ids[row] !== ABSENT) rows[ids[row]]++
    })
  }

  total(): UnitSizes {
    const sizes = new Map<number, number>()
    for (const rows of this.#rows.subarray(0, this.#units.size)) sizes.set(rows, (sizes.get(rows) ?? 0) + 1)
    return sizes
  }
}
