import type { Batch } from '../../columns/batch.js'
import { ABSENT } from '../../columns/column.js'
import { allOrNone } from '../../columns/numbering/key-table.js'
import type { Need } from '../../columns/target.js'
import type { Interval } from '../../noise/accuracy.js'
import { CellFinder } from '../keys/cell-finder.js'
import type { Plan } from '../plan/plan.js'
import { columnsNeededBy, type Table } from '../plan/table.js'
import type { Rows } from '../rows.js'
import { TrueCells } from './true-cells.js'

/** The first two steps of a `Plan`, whatever then applies the cap: finds each row's cell and values. It is secret. */
export class RowFinder {
  readonly cells: CellFinder
  readonly needs: readonly Need[]
  /** What has become of the rows so far. A complete row is in a table, and has a unit and a use. */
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
    allOrNone(this.cells.tables, () => {
      const cells = this.#inAny(tables, this.cells.find(batch, !skipsMissing))
      const rowsInDomain = countPresent(cells)
      const readers = valueColumns.map((column) =>
        this.#inAny(
          tables.filter((table) => reads(table, column)),
          cells,
        ),
      )
      const values = valueColumns.map((column, at) => batch.numbers(column, readers[at]))
      for (const [at, column] of valueColumns.entries()) {
        checkValues(batch, column, values[at], readers[at], { skipsMissing, areCounts: protection.kind === 'counted' })
      }
      if (skipsMissing) this.#dropUnused(cells, values)
      keep({ cells, values })

      const { counts } = this
      counts.rows += batch.rows
      counts.rowsInDomain += rowsInDomain
      counts.rowsComplete += skipsMissing ? countPresent(cells) : rowsInDomain
      for (const { clip } of tables.flatMap((table) => table.measures)) {
        if (!clip) continue
        const at = valueColumns.indexOf(clip.column)
        counts.valuesClipped += countOutside(values[at], readers[at], clip)
      }
    })
  }

  /** The plan's tables with no rows yet, for cells as this has numbered them. */
  emptyCells(): TrueCells {
    return new TrueCells(this.#plan, this.cells.numbers, (axis, code) => this.cells.keyOf(axis, code))
  }

  warning(): string | undefined {
    if (2 * this.counts.rowsInDomain >= this.counts.rows) return undefined
    const { dimensions } = this.#plan
    const causes = [
      dimensions.some(({ kind }) => kind !== 'time') &&
        'Keys are compared as text: 01 is not 1, and letter case matters.',
      dimensions.some(({ kind }) => kind === 'time') && 'A time outside its range has no key.',
    ]
    return ['Most rows matched no key.', ...causes].filter(Boolean).join(' ')
  }

  /** The cells of the rows that have keys for any of the tables, and `ABSENT` for the others. It may be `cells` itself. */
  #inAny(tables: readonly Table[], cells: Int32Array): Int32Array {
    if (tables.some(({ requires }) => requires.length === 0)) return cells
    const held = new Int32Array(cells.length).fill(ABSENT)
    for (const requires of new Map(tables.map(({ requires }) => [requires.join(), requires])).values()) {
      const own = cells.slice()
      for (const source of requires) {
        const codes = this.cells.numbers.codesOf(source, cells)
        for (let row = 0; row < own.length; row++) if (codes[row] === 0) own[row] = ABSENT
      }
      for (let row = 0; row < own.length; row++) if (own[row] !== ABSENT) held[row] = own[row]
    }
    return held
  }

  /** Takes the cell from each row that no measure can use, so that it takes no place under the cap. */
  #dropUnused(cells: Int32Array, values: readonly Float64Array[]): void {
    const { tables, valueColumns } = this.#plan
    const isUsed = new Uint8Array(cells.length)
    for (const [at, column] of [...valueColumns, undefined].entries()) {
      const users = tables.filter((table) => columnsNeededBy(table)?.includes(column as string) ?? column === undefined)
      if (users.length === 0) continue
      const [held, own] = [this.#inAny(users, cells), values[at]]
      for (let row = 0; row < held.length; row++)
        if (held[row] !== ABSENT && !(own && Number.isNaN(own[row]))) isUsed[row] = 1
    }
    for (let row = 0; row < cells.length; row++) if (isUsed[row] === 0) cells[row] = ABSENT
  }
}

function reads({ parts }: Table, column: string): boolean {
  return parts.some((part) => part.column === column)
}

/** Checks the value of each row that has a cell. A count must be whole, safe and not negative. */
function checkValues(
  batch: Batch,
  column: string,
  values: Float64Array,
  cells: Int32Array,
  { skipsMissing, areCounts }: { skipsMissing: boolean; areCounts: boolean },
): void {
  for (let row = 0; row < values.length; row++) {
    if (cells[row] === ABSENT) continue
    const value = values[row]
    if (Number.isNaN(value)) {
      if (!skipsMissing) throw batch.fault(column, row, 'is missing or not finite.', true)
    } else if (areCounts && !(Number.isSafeInteger(value) && value >= 0)) {
      throw batch.fault(column, row, 'is not a count: it must be a whole number from 0 to 2^53 - 1.')
    }
  }
}

/** How many of the rows that have a cell have a value outside the bounds. */
function countOutside(values: Float64Array, cells: Int32Array, { lower, upper }: Interval): number {
  let outside = 0
  for (let row = 0; row < cells.length; row++) {
    if (cells[row] !== ABSENT && (values[row] < lower || values[row] > upper)) outside++
  }
  return outside
}

function countPresent(cells: Int32Array): number {
  // Often every row is, and the engine's own search finds that out fastest.
  let present = cells.indexOf(ABSENT)
  if (present < 0) return cells.length
  for (let row = present; row < cells.length; row++) if (cells[row] !== ABSENT) present++
  return present
}
