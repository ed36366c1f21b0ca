import type { Batch } from '../../columns/batch.js'
import { ABSENT } from '../../columns/column.js'
import { allOrNone } from '../../columns/numbering/key-table.js'
import type { Need } from '../../columns/target.js'
import { CellFinder } from '../keys/cell-finder.js'
import type { Plan } from '../plan/plan.js'
import type { Rows } from '../rows.js'
import { countOutside, readValues } from './values.js'

/** The first stages of a release, whatever then applies the cap: finds each row's cell and values. It is secret. */
export class RowFinder {
  readonly cells: CellFinder
  readonly needs: readonly Need[]
  /** What has become of the rows so far. A complete row has a cell, and every unit and value that it needs. */
  readonly counts = { rows: 0, rowsInDomain: 0, rowsComplete: 0, valuesClipped: 0 }
  readonly #plan: Plan

  constructor(plan: Plan) {
    const { protection, valueColumns, skipsMissing } = plan
    this.#plan = plan
    this.cells = new CellFinder(plan.domain)
    const values = valueColumns.map(
      (column): Need =>
        protection.kind === 'counted' ? { column, as: 'total', least: 0, skipsMissing } : { column, as: 'number' },
    )
    const units: Need[] = 'unit' in protection ? [{ column: protection.unit, as: 'unit' }] : []
    this.needs = [...this.cells.needs, ...units, ...values]
  }

  /** Hands a batch's rows to `keep`, which may take the cell from a row that it skips. If either throws, nothing counts. */
  add(batch: Batch, keep: (rows: Rows) => void): void {
    const { protection, valueColumns, tables } = this.#plan
    const skipsMissing = this.#plan.skipsMissing || batch.skipsMissing
    const areCounts = protection.kind === 'counted'
    allOrNone(this.cells.tables, () => {
      const cells = this.cells.find(batch, !skipsMissing)
      const rowsInDomain = countPresent(cells)
      const values = valueColumns.map((column) => readValues({ column, areCounts, skipsMissing }, batch, cells))
      keep({ cells, values })

      const { counts } = this
      counts.rows += batch.rows
      counts.rowsInDomain += rowsInDomain
      counts.rowsComplete += skipsMissing ? countPresent(cells) : rowsInDomain
      for (const { clip } of tables.flatMap((table) => table.measures)) {
        if (clip) counts.valuesClipped += countOutside(values[valueColumns.indexOf(clip.column)], cells, clip)
      }
    })
  }
}

function countPresent(cells: Int32Array): number {
  // Often every row is, and the engine's own search finds that out fastest.
  let present = cells.indexOf(ABSENT)
  if (present < 0) return cells.length
  for (let row = present; row < cells.length; row++) if (cells[row] !== ABSENT) present++
  return present
}
