import type { Batch } from '../../columns/batch.js'
import { ABSENT } from '../../columns/column.js'
import type { Need, Target } from '../../columns/target.js'
import { unitsIn } from '../../columns/units.js'
import { Cap, type CapSettings } from '../bounding/cap.js'
import { limitsOf, type Protection } from '../bounding/protection.js'
import type { Plan } from '../plan/plan.js'
import type { Rows } from '../rows.js'
import { batchOfRange, countByValue, type IntegerRange, integerRangeOf } from './by-value.js'
import { RowFinder } from './row-finder.js'
import { TableRows } from './table-rows.js'
import type { TrueCells } from './true-cells.js'

/** What became of the rows. **It is secret**: no noise protects it, so it is for the data's holder alone. */
export interface HistogramDiagnostics {
  /** Every row added. It is the sum of the next four. */
  readonly rows: number
  /** Rows that have keys for no table, or a time outside its range. */
  readonly rowsOutsideDomain: number
  /** Rows left out under `missing: 'skip'`, for having no unit or nothing that a measure can use. */
  readonly rowsMissing: number
  /** Rows left out by the cap. */
  readonly rowsOverCap: number
  /** Rows that count. */
  readonly rowsKept: number
  /** Values that were moved to a bound, counted before the cap. */
  readonly valuesClipped: number
  /** Distinct values of the `unit` column among the rows that reached the cap, or 0 without such a column. */
  readonly units: number
  /** Units that lost a row to the cap, or were scaled down to `maxTotal`. */
  readonly unitsCapped: number
}

/** For a plan that has a unit column. */
export function capSettingsOf({ protection, tables, valueColumns, pool }: Plan): CapSettings {
  const keepsWholeCells =
    protection.kind === 'maxCells' && tables.some(({ parts }) => parts.some((part) => part.readsWholeCells))
  return {
    ...limitsOf(protection as Extract<Protection, { unit: string }>),
    valueColumns: valueColumns.length,
    keepsWholeCells,
    pool,
  }
}

/** The secret state of a release in memory. It takes each batch through the stages: columns, cells, values, the cap. */
export class Tally implements Target {
  readonly needs: readonly Need[]
  readonly #plan: Plan
  readonly #finder: RowFinder
  readonly #range: IntegerRange | undefined
  /** With a unit column, rows wait in a cap, since a later batch may displace them. Others go straight to their cells. */
  readonly #store: Cap | TrueCells

  constructor(plan: Plan) {
    this.#plan = plan
    this.#finder = new RowFinder(plan)
    this.needs = this.#finder.needs
    this.#range = integerRangeOf(plan)
    this.#store = 'unit' in plan.protection ? new Cap(capSettingsOf(plan)) : this.#finder.emptyCells()
  }

  add(batch: Batch): void {
    if (this.#addByValue(batch)) return
    const { protection, skipsMissing } = this.#plan
    this.#finder.add(batch, (rows) => {
      if (!(this.#store instanceof Cap)) this.#store.add(rows)
      else if ('unit' in protection) this.#store.add(unitsIn(batch, protection.unit, skipsMissing), rows)
    })
  }

  /** The true cells so far, and what became of the rows. `watch` sees the rows that a cap keeps, if there is one. */
  total(watch?: (rows: Rows) => void): { cells: TrueCells; diagnostics: HistogramDiagnostics } {
    const cells = this.#store instanceof Cap ? this.#finder.emptyCells() : this.#store
    const diagnostics = this.#walkKept((rows) => {
      watch?.(rows)
      cells.add(rows)
    })
    return { cells, diagnostics }
  }

  diagnostics(): HistogramDiagnostics {
    const tables = this.#plan.tables.map((table) => new TableRows(this.#plan, table, this.#finder.cells.numbers))
    return this.#walkKept((rows) => tables.map((table) => table.additionsOf(rows)))
  }

  warning(): string | undefined {
    return this.#finder.warning()
  }

  #walkKept(visit: (rows: Rows) => unknown): HistogramDiagnostics {
    const { rows, rowsInDomain, rowsComplete, valuesClipped } = this.#finder.counts
    let [rowsKept, units, unitsCapped] = [this.#store instanceof Cap ? 0 : rowsComplete, 0, 0]
    for (const kept of this.#store instanceof Cap ? this.#store.kept() : []) {
      visit(kept)
      rowsKept += kept.cells.length
      units += kept.units.ends.length
      unitsCapped += countSet(kept.units.isCapped)
    }
    return {
      rows,
      rowsOutsideDomain: rows - rowsInDomain,
      rowsMissing: rowsInDomain - rowsComplete,
      rowsOverCap: rowsComplete - rowsKept,
      rowsKept,
      valuesClipped,
      units,
      unitsCapped,
    }
  }

  /** Returns false, having changed nothing, if the short cut does not suit this batch. */
  #addByValue(batch: Batch): boolean {
    const counts = this.#range && countByValue(this.#range, batch)
    if (!this.#range || !counts || this.#store instanceof Cap) return false
    const cells = this.#finder.cells.find(batchOfRange(this.#range))
    this.#store.add({ cells, values: [] }, new Float64Array(counts))
    let rowsInDomain = 0
    for (let at = 0; at < cells.length; at++) if (cells[at] !== ABSENT) rowsInDomain += counts[at]
    this.#finder.counts.rows += batch.rows
    this.#finder.counts.rowsInDomain += rowsInDomain
    this.#finder.counts.rowsComplete += rowsInDomain
    return true
  }
}

function countSet(flags: Uint8Array): number {
  let count = 0
  for (let at = 0; at < flags.length; at++) count += flags[at]
  return count
}
