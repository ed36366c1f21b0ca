import { ABSENT } from '../../columns/column.js'
import type { CellNumbers } from '../keys/cell-numbers.js'
import type { Part, Totals } from '../measures/measure.js'
import type { Plan } from '../plan/plan.js'
import type { Table } from '../plan/table.js'
import type { Rows } from '../rows.js'
import { TableRows } from './table-rows.js'

/** One dimension's key for each of several cells: text if it is unknown, and an index if it is public. */
export type KeyColumn = ArrayLike<string | number>

/** Turns a table's code in one of the plan's dimensions into its entry in a `KeyColumn`. */
export type KeyReader = (axis: number, code: number) => string | number

export interface TrueTable {
  readonly table: Table
  readonly numbers: CellNumbers
  totalsOf(part: Part): Totals
  /** The key that has a code in one of its dimensions. */
  readonly keyOf: KeyReader
  /** The keys of some of its cells, one column a dimension. */
  keysOf(cells: Int32Array): KeyColumn[]
}

/** What a database has added up for one part, in each of some cells. */
export interface FetchedTotals {
  readonly totals: readonly bigint[]
  /** Under `countsPoints`, where each total of rows lies, or `ABSENT` for rows that have no value. */
  readonly points?: readonly number[]
}

/** The cells of every table after capping and before noise, from records or from a database. They are secret. */
export class TrueCells {
  readonly tables: readonly TrueTable[]
  readonly #rows: readonly TableRows[]

  constructor(plan: Plan, crossed: CellNumbers, keyOf: KeyReader) {
    this.#rows = plan.tables.map((table) => new TableRows(plan, table, crossed))
    this.tables = plan.tables.map((table, at) => {
      const { numbers } = this.#rows[at]
      const totals = new Map(table.parts.map((part) => [part, part.newTotals(numbers.size)]))
      const ownKeyOf: KeyReader = (axis, code) => keyOf(table.axes[axis].sources[0], code)
      return {
        table,
        numbers,
        totalsOf: (part) => totals.get(part) as Totals,
        keyOf: ownKeyOf,
        keysOf: (cells) =>
          table.axes.map((_, axis) => Array.from(numbers.codesOf(axis, cells), (code) => ownKeyOf(axis, code))),
      }
    })
  }

  /** Adds rows to every part of every table, or throws and adds them to none. With `times`, each stands for so many. */
  add(rows: Rows, times?: Float64Array): void {
    const steps = this.tables.flatMap((truth, at) =>
      this.#rows[at]
        .additionsOf(rows)
        .map(({ part, cells, amounts }) => truth.totalsOf(part).prepare(cells, times ?? amounts, truth.numbers.size)),
    )
    for (const step of steps) step()
  }

  addTotals(crossedCells: Int32Array, totalsFor: (part: Part) => FetchedTotals): void {
    for (const [at, truth] of this.tables.entries()) {
      const cells = this.#rows[at].cellsOf(crossedCells)
      for (const part of truth.table.parts) {
        const [own, { totals, points }] = [truth.totalsOf(part), totalsFor(part)]
        for (let row = 0; row < cells.length; row++) {
          const point = points?.[row] ?? 0
          if (cells[row] !== ABSENT && point !== ABSENT) own.addTotal(cells[row], totals[row], point)
        }
      }
    }
  }
}
