import type { CellNumbers } from '../keys/cell-numbers.js'
import type { Part, Totals } from '../measures/measure.js'
import type { Plan, Table } from '../plan/plan.js'
import type { Rows } from '../records/rows.js'

/** One dimension's key for each of several cells: text if it is unknown, and an index if it is public. */
export type KeyColumn = ArrayLike<string | number>

/** Turns a code in one of a plan's dimensions into its entry in a `KeyColumn`. */
export type KeyReader = (axis: number, code: number) => string | number

export interface TrueTable {
  readonly table: Table
  /** Parallel to the table's parts. */
  readonly totals: readonly Totals[]
  /** The keys of some cells, one column a dimension. */
  keysOf(cells: Int32Array): KeyColumn[]
}

/** What each of the rows adds to a part. */
export function amountsOf({ valueColumns }: Plan, part: Part, rows: Rows): Float64Array | undefined {
  return part.column === undefined ? undefined : part.amountsOf(rows.values[valueColumns.indexOf(part.column)], rows)
}

/** The cells of every table after capping and before noise, from records or from a database. They are secret. */
export class TrueCells {
  readonly tables: readonly TrueTable[]
  readonly #numbers: CellNumbers

  constructor(plan: Plan, numbers: CellNumbers, keyOf: KeyReader) {
    this.#numbers = numbers
    this.tables = plan.tables.map((table) => ({
      table,
      totals: table.parts.map((part) => part.newTotals(numbers.size)),
      keysOf: (cells) =>
        table.domain.dimensions.map((_, axis) => Array.from(numbers.codesOf(axis, cells), (code) => keyOf(axis, code))),
    }))
  }

  /** Adds rows to every part of every table, or throws and adds them to none. */
  add(cells: Int32Array, amountsFor: (part: Part) => Float64Array | undefined): void {
    const steps = this.tables.flatMap(({ table, totals }) =>
      table.parts.map((part, at) => totals[at].prepare(cells, amountsFor(part), this.#numbers.size)),
    )
    for (const step of steps) step()
  }

  /** Adds what a database has added up for each of some cells. */
  addTotals(cells: Int32Array, totalsFor: (part: Part) => readonly bigint[]): void {
    for (const { table, totals } of this.tables) {
      for (const [at, part] of table.parts.entries()) {
        for (const [row, total] of totalsFor(part).entries()) totals[at].addTotal(cells[row], total)
      }
    }
  }
}
