// From rows in crossed cells to what each part of one table is given.
import { ABSENT } from '../../columns/column.js'
import { CellNumbers } from '../keys/cell-numbers.js'
import { codesOn } from '../keys/projection.js'
import type { Part, PartRows } from '../measures/measure.js'
import type { Plan } from '../plan/plan.js'
import type { Table } from '../plan/table.js'
import type { Rows } from '../rows.js'

const NO_VALUES = /* @__PURE__ */ new Float64Array(0)

/** What some rows add to a part. With no `amounts`, each adds 1. */
export interface Addition {
  readonly part: Part
  readonly cells: Int32Array
  readonly amounts: Float64Array | undefined
}

export class TableRows {
  /** Numbers the table's own cells. */
  readonly numbers: CellNumbers

  constructor(
    private readonly plan: Plan,
    private readonly table: Table,
    private readonly crossed: CellNumbers,
  ) {
    this.numbers = table.isCrossed ? crossed : new CellNumbers(table.domain)
  }

  /** The table's cell for each crossed one, or `ABSENT` where that lacks one of its keys. */
  cellsOf(crossed: Int32Array): Int32Array {
    const { axes, requires, isCrossed } = this.table
    if (isCrossed) return crossed
    if (axes.length === 0) return inOneCell(crossed)
    const codesIn = (source: number): Int32Array => {
      const codes = this.crossed.codesOf(source, crossed)
      return requires.includes(source) ? loweredByOne(codes) : codes
    }
    return this.numbers.find(crossed.length, (axis) => codesOn(axes[axis], codesIn))
  }

  /** As it works out their amounts, a part marks the units that it scales down. */
  additionsOf(rows: Rows): Addition[] {
    const cells = this.cellsOf(rows.cells)
    // The parts that read one column read the same rows.
    const byColumn = new Map<Float64Array, Usable>()
    return this.table.parts.map((part) => {
      if (part.amountsOf === undefined) return { part, cells, amounts: undefined }
      const own = (part.readsWholeCells && rows.wholeCells) || rows
      const values = part.column === undefined ? NO_VALUES : own.values[this.plan.valueColumns.indexOf(part.column)]
      const usable =
        byColumn.get(values) ??
        usableRows(
          { cells: own === rows ? cells : this.cellsOf(own.cells), crossed: own.cells, units: own.units },
          values,
        )
      byColumn.set(values, usable)
      return { part, cells: usable.rows.cells, amounts: part.amountsOf(usable.values, usable.rows) }
    })
  }
}

interface Usable {
  readonly rows: PartRows
  readonly values: Float64Array
}

/** Leaves out the rows that lack a key or their value. Every unit stays, in its place, even if it has no rows left. */
function usableRows(rows: PartRows, values: Float64Array): Usable {
  if (areAllUsable(rows, values)) return { rows, values }
  const { length } = rows.cells
  const [cells, crossed, kept] = [new Int32Array(length), new Int32Array(length), new Float64Array(length)]
  const ends = rows.units?.ends.slice() ?? Int32Array.of(length)
  const hasValues = values.length > 0
  let count = 0
  for (let unit = 0, row = 0; unit < ends.length; unit++) {
    for (const end = ends[unit]; row < end; row++) {
      if (rows.cells[row] === ABSENT || (hasValues && Number.isNaN(values[row]))) continue
      cells[count] = rows.cells[row]
      crossed[count] = rows.crossed[row]
      kept[count++] = hasValues ? values[row] : 0
    }
    ends[unit] = count
  }
  const units = rows.units && { ends, isCapped: rows.units.isCapped }
  return { rows: { cells: cells.subarray(0, count), crossed: crossed.subarray(0, count), units }, values: kept }
}

function areAllUsable({ cells, units }: PartRows, values: Float64Array): boolean {
  if (units && cells.includes(ABSENT)) return false
  for (let row = 0, end = Math.min(cells.length, values.length); row < end; row++) {
    if (Number.isNaN(values[row]) && cells[row] !== ABSENT) return false
  }
  return true
}

/** The code 0, for no key, becomes `ABSENT`. */
function loweredByOne(codes: Int32Array): Int32Array {
  for (let row = 0; row < codes.length; row++) if (codes[row] !== ABSENT) codes[row]--
  return codes
}

function inOneCell(cells: Int32Array): Int32Array {
  const single = new Int32Array(cells.length)
  for (let row = 0; row < cells.length; row++) if (cells[row] === ABSENT) single[row] = ABSENT
  return single
}
