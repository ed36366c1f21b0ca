import { withRoom } from '../../base/growth.js'
import type { Batch } from '../../columns/batch.js'
import { ABSENT } from '../../columns/column.js'
import { allOrNone, KeyTable } from '../../columns/numbering/key-table.js'
import type { Need, Target } from '../../columns/target.js'
import { unitsIn } from '../../columns/units.js'
import { CellFinder } from '../keys/cell-finder.js'
import type { Domain } from '../keys/domain.js'

const MOST_UNITS = 2 ** 25

/** For each number of rows, how many units have just that many. It is secret. */
export type UnitSizes = ReadonlyMap<number, number>

/** Counts each unit's rows in a domain, and keeps none of them. */
export class UnitCounter implements Target {
  readonly needs: readonly Need[]
  readonly #units = new KeyTable(
    MOST_UNITS,
    `There are more than ${MOST_UNITS} units. Count them with laplace-dp choose-cap --engine duckdb.`,
  )
  readonly #cells: CellFinder
  #rows: Float64Array = new Float64Array(0)

  constructor(
    private readonly unit: string,
    domain: Domain,
    private readonly skipsMissing: boolean,
  ) {
    this.#cells = new CellFinder(domain)
    this.needs = [...this.#cells.needs, { column: unit, as: 'unit' }]
  }

  add(batch: Batch): void {
    const units = unitsIn(batch, this.unit, this.skipsMissing)
    allOrNone([this.#units, ...this.#cells.tables], () => {
      const [cells, ids] = [this.#cells.find(batch, true), new Int32Array(batch.rows)]
      const badRow = this.#units.findAll(units.column, ids, true, cells)
      if (badRow >= 0) throw units.refusal(badRow)
      const nameless = ids.includes(ABSENT) ? ids.findIndex((id, row) => id === ABSENT && cells[row] !== ABSENT) : -1
      if (nameless >= 0) units.checkMissing(nameless)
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
