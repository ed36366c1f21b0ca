import { ABSENT } from '../../columns/chunks.js'
import { type Batch, readBatch } from '../../columns/columns.js'
import { allOrNone } from '../../columns/numbering/key-table.js'
import { Cap } from '../bounding/cap.js'
import { limitsOf } from '../bounding/protection.js'
import { CellFinder } from '../keys/cell-finder.js'
import { columnsOf, type Plan } from '../plan/plan.js'
import type { Rows } from '../rows.js'
import { batchOfRange, countByValue, type IntegerRange, integerRangeOf } from './by-value.js'
import { amountsOf, TrueCells } from './true-cells.js'
import { countOutside, readValues } from './values.js'

/** What became of the rows. **It is secret**: no noise protects it, so it is for the data's holder alone. */
export interface HistogramDiagnostics {
  /** Every row added. It is the sum of the next four. */
  readonly rows: number
  /** Rows left out because a key was missing or outside the domain. */
  readonly rowsOutsideDomain: number
  /** Rows left out under `missing: 'skip'`. */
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

/** The secret state of a release in memory. It takes each batch through the stages: columns, cells, values, the cap. */
export class Tally {
  readonly #plan: Plan
  readonly #columns: readonly string[]
  readonly #finder: CellFinder
  readonly #range: IntegerRange | undefined
  /** With a unit column, rows wait in a cap, since a later batch may displace them. Others go straight to their cells. */
  readonly #store: Cap | TrueCells
  #rows = 0
  #rowsInDomain = 0
  #rowsComplete = 0
  #valuesClipped = 0

  constructor(plan: Plan) {
    const { protection, valueColumns, skipsMissing, pool } = plan
    this.#plan = plan
    this.#columns = columnsOf(plan)
    this.#finder = new CellFinder(plan.domain)
    this.#range = integerRangeOf(plan)
    this.#store =
      'unit' in protection
        ? new Cap({
            unit: protection.unit,
            ...limitsOf(protection),
            valueColumns: valueColumns.length,
            skipsMissing,
            pool,
          })
        : this.#emptyCells()
  }

  /** Takes in all of a batch, or throws and takes in none of it. */
  add(records: unknown): void {
    const batch = readBatch(records, this.#columns)
    if (!this.#addByValue(batch)) allOrNone(this.#finder.tables, () => this.#addBatch(batch))
  }

  /** The true cells so far, and what became of the rows. */
  total(): { cells: TrueCells; diagnostics: HistogramDiagnostics } {
    const cells = this.#store instanceof Cap ? this.#emptyCells() : this.#store
    return { cells, diagnostics: this.#walkKept((rows) => this.#addTo(cells, rows)) }
  }

  diagnostics(): HistogramDiagnostics {
    const parts = this.#plan.tables.flatMap((table) => table.parts)
    // A part marks the units that it scales down as it works out their amounts.
    return this.#walkKept((rows) => parts.map((part) => amountsOf(this.#plan, part, rows)))
  }

  #walkKept(visit: (rows: Rows) => unknown): HistogramDiagnostics {
    let [rowsKept, units, unitsCapped] = [this.#store instanceof Cap ? 0 : this.#rowsComplete, 0, 0]
    for (const rows of this.#store instanceof Cap ? this.#store.kept() : []) {
      visit(rows)
      rowsKept += rows.cells.length
      units += rows.units.ends.length
      unitsCapped += countSet(rows.units.isCapped)
    }
    return {
      rows: this.#rows,
      rowsOutsideDomain: this.#rows - this.#rowsInDomain,
      rowsMissing: this.#rowsInDomain - this.#rowsComplete,
      rowsOverCap: this.#rowsComplete - rowsKept,
      rowsKept,
      valuesClipped: this.#valuesClipped,
      units,
      unitsCapped,
    }
  }

  #emptyCells(): TrueCells {
    return new TrueCells(this.#plan, this.#finder.numbers, (axis, code) => this.#finder.keyOf(axis, code))
  }

  #addTo(cells: TrueCells, rows: Rows): void {
    cells.add(rows.cells, (part) => amountsOf(this.#plan, part, rows))
  }

  /** Returns false, having changed nothing, if the short cut does not suit this batch. */
  #addByValue(batch: Batch): boolean {
    const counts = this.#range && countByValue(this.#range, batch)
    if (!this.#range || !counts || this.#store instanceof Cap) return false
    const cells = this.#finder.find(batchOfRange(this.#range))
    const amounts = new Float64Array(counts)
    this.#store.add(cells, () => amounts)
    let rowsInDomain = 0
    for (let at = 0; at < cells.length; at++) if (cells[at] !== ABSENT) rowsInDomain += counts[at]
    this.#rows += batch.rows
    this.#rowsInDomain += rowsInDomain
    this.#rowsComplete += rowsInDomain
    return true
  }

  #addBatch(batch: Batch): void {
    const { protection, valueColumns, skipsMissing, tables } = this.#plan
    const cells = this.#finder.find(batch, !skipsMissing)
    const rowsInDomain = countPresent(cells)
    const areCounts = protection.kind === 'counted'
    const values = valueColumns.map((column) => readValues({ column, areCounts, skipsMissing }, batch, cells))
    if (this.#store instanceof Cap) this.#store.add(batch, { cells, values })
    else this.#addTo(this.#store, { cells, values })

    this.#rows += batch.rows
    this.#rowsInDomain += rowsInDomain
    this.#rowsComplete += skipsMissing ? countPresent(cells) : rowsInDomain
    for (const { clip } of tables.flatMap((table) => table.measures)) {
      if (clip) this.#valuesClipped += countOutside(values[valueColumns.indexOf(clip.column)], cells, clip)
    }
  }
}

function countSet(flags: Uint8Array): number {
  let count = 0
  for (let at = 0; at < flags.length; at++) count += flags[at]
  return count
}

function countPresent(cells: Int32Array): number {
  // Often every row is, and the engine's own search finds that out fastest.
  let present = cells.indexOf(ABSENT)
  if (present < 0) return cells.length
  for (let row = present; row < cells.length; row++) if (cells[row] !== ABSENT) present++
  return present
}
