import { ABSENT } from '../../columns/column.js'
import { CellNumbers } from '../keys/cell-numbers.js'
import type { Part, Totals } from '../measures/measure.js'
import type { Plan } from '../plan/plan.js'
import type { Table } from '../plan/table.js'
import type { Rows } from '../rows.js'

/** One dimension's key for each of several cells: text if it is unknown, and an index if it is public. */
export type KeyColumn = ArrayLike<string | number>

/** Turns a code in one of a plan's dimensions into its entry in a `KeyColumn`. */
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
  /** Under `countsPoints`, where each total of rows lies. */
  readonly points?: readonly number[]
}

/** What each of the rows adds to a part. */
export function amountsOf({ valueColumns }: Plan, part: Part, rows: Rows): Float64Array | undefined {
  return part.column === undefined ? undefined : part.amountsOf(rows.values[valueColumns.indexOf(part.column)], rows)
}

/** The cells of every table after capping and before noise, from records or from a database. They are secret. */
export class TrueCells {
  readonly tables: readonly TrueTable[]
  readonly #crossed: CellNumbers

  constructor(plan: Plan, crossed: CellNumbers, keyOf: KeyReader) {
    this.#crossed = crossed
    this.tables = plan.tables.map((table) => {
      const numbers = table.domain === plan.domain ? crossed : new CellNumbers(table.domain)
      const totals = table.parts.map((part) => part.newTotals(numbers.size))
      return {
        table,
        numbers,
        totalsOf: (part) => totals[table.parts.indexOf(part)],
        keyOf: (axis, code) => keyOf(table.axes[axis].source, code),
        keysOf: (cells) =>
          table.axes.map(({ source }, axis) => {
            const codes = numbers.codesOf(axis, cells)
            return Array.from({ length: codes.length }, (_, at) => keyOf(source, codes[at]))
          }),
      }
    })
  }

  /** Adds rows to every part of every table, or throws and adds them to none. */
  add(crossedCells: Int32Array, amountsFor: (part: Part) => Float64Array | undefined): void {
    const steps = this.tables.flatMap((truth) => {
      const cells = this.#cellsIn(truth, crossedCells)
      return truth.table.parts.map((part) => truth.totalsOf(part).prepare(cells, amountsFor(part), truth.numbers.size))
    })
    for (const step of steps) step()
  }

  addTotals(crossedCells: Int32Array, totalsFor: (part: Part) => FetchedTotals): void {
    for (const truth of this.tables) {
      const cells = this.#cellsIn(truth, crossedCells)
      for (const part of truth.table.parts) {
        const [own, { totals, points }] = [truth.totalsOf(part), totalsFor(part)]
        for (let row = 0; row < cells.length; row++) own.addTotal(cells[row], totals[row], points?.[row] ?? 0)
      }
    }
  }

  #cellsIn({ table, numbers }: TrueTable, crossedCells: Int32Array): Int32Array {
    if (numbers === this.#crossed) return crossedCells
    if (table.axes.length === 0) return inOneCell(crossedCells)
    return numbers.find(crossedCells.length, (axis) => {
      const { source, indices } = table.axes[axis]
      const codes = this.#crossed.codesOf(source, crossedCells)
      for (let row = 0; indices && row < codes.length; row++)
        if (codes[row] !== ABSENT) codes[row] = indices[codes[row]]
      return codes
    })
  }
}

function inOneCell(cells: Int32Array): Int32Array {
  const single = new Int32Array(cells.length)
  for (let row = 0; row < cells.length; row++) if (cells[row] === ABSENT) single[row] = ABSENT
  return single
}
