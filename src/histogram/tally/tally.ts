import { withRoom } from '../../base/growth.js'
import { Cap } from '../caps/cap.js'
import { CellFinder } from '../keys/cell-finder.js'
import { allOrNone } from '../keys/key-table.js'
import { addCounts, addTallies, type CellValues, newCounts } from '../measures/counts.js'
import { ExactSums } from '../measures/exact-sums.js'
import { type Grid, stepsOf } from '../measures/grid.js'
import { clipValues, readValues } from '../measures/values.js'
import { columnsOf, type Part, type Plan } from '../plan/plan.js'
import { type Batch, readBatch } from '../records/columns.js'
import { ABSENT } from '../records/rows.js'
import type { TrueCells } from '../release/noising.js'
import { batchOfRange, countByValue, type IntegerRange, integerRangeOf } from './by-value.js'
import { addKeptRows } from './kept-rows.js'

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

/** The secret state of a histogram in memory: it turns batches of records into true cells. */
export class Tally {
  readonly #plan: Plan
  readonly #columns: readonly string[]
  readonly #finder: CellFinder
  readonly #range: IntegerRange | undefined
  /** With a unit column, rows wait here, since a later batch may displace them. */
  readonly #capped: Cap | undefined
  /** Without one, rows go straight into these. */
  #counts: CellValues | undefined
  readonly #sums: ExactSums | undefined
  #rows = 0
  #rowsInDomain = 0
  #rowsComplete = 0
  #valuesClipped = 0

  constructor(plan: Plan) {
    this.#plan = plan
    this.#columns = columnsOf(plan)
    this.#finder = new CellFinder(plan.domain)
    this.#range = integerRangeOf(plan)
    if ('unit' in plan.protection) {
      const { protection, skipsMissing } = plan
      const { pool } = ((plan.count ?? plan.sum) as Part).sampler
      const [maxCells, maxRows] =
        protection.kind === 'maxCells'
          ? [protection.maxCells, protection.maxPerCell]
          : [undefined, protection.kind === 'maxContributions' ? protection.maxContributions : Number.POSITIVE_INFINITY]
      this.#capped = new Cap({
        unit: protection.unit,
        maxCells,
        maxRows,
        valueColumns: plan.sum ? 1 : 0,
        skipsMissing,
        pool,
      })
    } else {
      const { counts, sums } = this.#emptyCells()
      this.#counts = counts
      this.#sums = sums
    }
  }

  /** Takes in all of a batch, or throws and takes in none of it. */
  add(records: unknown): void {
    const batch = readBatch(records, this.#columns)
    if (this.#range && this.#addByValue(this.#range, batch)) return
    allOrNone(this.#finder.tables, () => this.#addBatch(batch))
  }

  /** The true cells so far, and what became of the rows. */
  total(): { cells: TrueCells; diagnostics: HistogramDiagnostics } {
    const cells = this.#capped ? this.#emptyCells() : { counts: this.#counts, sums: this.#sums }
    const diagnostics = this.diagnostics(cells)
    return { cells: { ...cells, keys: this.#finder.keys() }, diagnostics }
  }

  /** The same walk over the units adds the rows that they keep to `cells`. */
  diagnostics(cells: TrueCells = {}): HistogramDiagnostics {
    const { rowsKept, units, unitsCapped } = this.#capped
      ? addKeptRows(this.#plan, this.#capped, cells)
      : { rowsKept: this.#rowsComplete, units: 0, unitsCapped: 0 }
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
    const { size } = this.#finder
    return { counts: this.#plan.count && newCounts(this.#plan, size), sums: this.#plan.sum && new ExactSums(size) }
  }

  /** Returns false, having changed nothing, if the short cut does not suit this batch. */
  #addByValue(range: IntegerRange, batch: Batch): boolean {
    const tallies = countByValue(range, batch)
    if (tallies === undefined) return false
    const isIdentity = this.#plan.domain.dimensions[0].kind === 'count'
    const cells = isIdentity ? undefined : this.#finder.find(batchOfRange(range))
    const rowsInDomain = addTallies(this.#counts as CellValues, tallies, cells)
    this.#rows += batch.rows
    this.#rowsInDomain += rowsInDomain
    this.#rowsComplete += rowsInDomain
    return true
  }

  #addBatch(batch: Batch): void {
    const { protection, measure, skipsMissing } = this.#plan
    const cells = this.#finder.find(batch)
    const rowsInDomain = countPresent(cells)
    const column = 'column' in protection ? protection.column : 'column' in measure ? measure.column : undefined
    const areCounts = protection.kind === 'counted'
    const values = column === undefined ? undefined : readValues({ column, areCounts, skipsMissing }, batch, cells)
    this.#capped?.add(batch, { cells, values: values ? [values] : [] })
    const valuesClipped = values ? this.#clip(values, cells) : 0
    if (!this.#capped) this.#addDirectly(cells, values)
    this.#rows += batch.rows
    this.#rowsInDomain += rowsInDomain
    this.#rowsComplete += skipsMissing ? countPresent(cells) : rowsInDomain
    this.#valuesClipped += valuesClipped
  }

  #clip(values: Float64Array, cells: Int32Array): number {
    const { measure } = this.#plan
    if ('lower' in measure) return clipValues(values, cells, measure.lower, measure.upper)
    // Scaling down a unit of one row is clipping it.
    const isOneRowTotal = measure.kind === 'scaledSum' && this.#capped === undefined
    return isOneRowTotal ? clipValues(values, cells, -measure.maxTotal, measure.maxTotal) : 0
  }

  #addDirectly(cells: Int32Array, values: Float64Array | undefined): void {
    this.#counts &&= withRoom(this.#counts, this.#finder.size)
    this.#sums?.reserve(this.#finder.size)
    if (this.#counts) addCounts(this.#counts, cells, this.#plan.protection.kind === 'counted' ? values : undefined)
    if (this.#sums && values) addValues(this.#sums, this.#plan.grid as Grid, cells, values)
  }
}

function countPresent(cells: Int32Array): number {
  let present = 0
  for (let row = 0; row < cells.length; row++) if (cells[row] !== ABSENT) present++
  return present
}

function addValues(sums: ExactSums, grid: Grid, cells: Int32Array, values: Float64Array): void {
  for (let row = 0; row < cells.length; row++)
    if (cells[row] !== ABSENT) sums.add(cells[row], stepsOf(grid, values[row]))
}
