// One table's truth, and how each release of it compares.
import { ABSENT } from '../columns/column.js'
import type { CellFinder } from '../tables/keys/cell-finder.js'
import type { Plan } from '../tables/plan/plan.js'
import type { Table } from '../tables/plan/table.js'
import { cellsOfKeys, type NoisyTable, rowCountOf } from '../tables/release/noisy-table.js'
import { TableRows } from '../tables/tally/table-rows.js'
import type { KeyColumn } from '../tables/tally/true-cells.js'
import { ErrorTotals } from './errors.js'
import type { Sample } from './sample.js'
import { rowCounts, type Stages, stagesOver, type TableSample } from './statistics.js'
import type { MeasureErrors } from './types.js'

export interface TableSummary {
  readonly keysShown: number
  readonly measures: readonly Omit<MeasureErrors, 'isBest'>[]
}

export class Comparison {
  readonly #plan: Plan
  readonly #table: Table
  readonly #rows: TableRows
  readonly #rowCounts: Float64Array
  /** For a table that is not dense, its occupied cells by their keys. */
  readonly #cells = new Map<string, number>()
  readonly #totals: readonly ErrorTotals[]
  readonly #keys = { occupied: 0, shown: 0, runs: 0 }

  /** `finder` has seen the same batches as each run's own, and so numbers the crossed cells alike. */
  constructor(plan: Plan, table: Table, finder: CellFinder, everyRow: Sample) {
    this.#plan = plan
    this.#table = table
    this.#rows = new TableRows(plan, table, finder.numbers)
    const sample = this.#inTable(everyRow)
    const rows = rowCounts(plan, sample)
    this.#rowCounts = rows
    this.#keys.occupied = rows.reduce((count, own) => count + Number(own > 0), 0)
    const { isDense } = table.domain
    if (!isDense) {
      const occupied = Int32Array.from(rows.keys()).filter((cell) => rows[cell] > 0)
      const keys = table.axes.map(({ sources }, axis) =>
        Array.from(this.#rows.numbers.codesOf(axis, occupied), (code) => finder.keyOf(sources[0], code)),
      )
      for (const [at, cell] of occupied.entries()) this.#cells.set(idOf(keys, at), cell)
    }
    const stagesOf = stagesOver(plan, table, sample)
    this.#totals = table.measures.map((measure) => {
      const truth = stagesOf(measure).raw.map((value, cell) => (isDense || rows[cell] > 0 ? value : Number.NaN))
      return new ErrorTotals(truth, measure.isCount ? 0 : Number.NaN, plan.pool)
    })
  }

  /** Each measure without noise. `wholeCells` is for those that `maxPerCell` does not limit. */
  stagesOf(kept: Sample, wholeCells: Sample = kept): Stages[] {
    const [ofKept, ofWhole] = [kept, wholeCells].map((sample) => {
      let stagesOf: ReturnType<typeof stagesOver> | undefined
      return (measure: Table['measures'][number]) => {
        stagesOf ??= stagesOver(this.#plan, this.#table, this.#inTable(sample))
        return stagesOf(measure)
      }
    })
    return this.#table.measures.map((measure) => (measure.parts[0]?.readsWholeCells ? ofWhole : ofKept)(measure))
  }

  add(noisy: NoisyTable, stages: readonly Stages[]): void {
    const cells = this.#cellsOf(noisy)
    this.#keys.runs++
    for (const cell of cells) if (cell !== ABSENT && this.#rowCounts[cell] > 0) this.#keys.shown++
    for (const [at, totals] of this.#totals.entries()) totals.add(noisy.measures[at], cells, stages[at])
  }

  summary(): TableSummary {
    const { occupied, shown, runs } = this.#keys
    return { keysShown: shown / (occupied * runs), measures: this.#totals.map((totals) => totals.summary()) }
  }

  #inTable(sample: Sample): TableSample {
    const own = this.#rows.cellsOf(sample.cells)
    return { ...sample, own, size: this.#rows.numbers.size }
  }

  #cellsOf(noisy: NoisyTable): Int32Array {
    const [{ domain }, { keys }] = [this.#table, noisy]
    const cells = new Int32Array(rowCountOf(noisy))
    if (keys === undefined) return cells.map((_, row) => row)
    if (domain.isDense) return Int32Array.from(cellsOfKeys(domain, keys, cells.length))
    return cells.map((_, row) => this.#cells.get(idOf(keys, row)) ?? ABSENT)
  }
}

function idOf(keys: readonly KeyColumn[], row: number): string {
  return keys.length === 1 ? String(keys[0][row]) : JSON.stringify(keys.map((column) => column[row]))
}
