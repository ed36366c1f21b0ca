// A count of privacy units. A unit adds 1 to each cell of the table in which it keeps a row. It has no more such cells
// than it keeps rows, than `maxCells`, or than the table has, and the least of those is the sensitivity.
import { limitsOf, mostRowsOf } from '../bounding/protection.js'
import { Counts } from './count.js'
import type { Measure, Method, Part, PartRows, Share } from './measure.js'

/** Up to this many rows of one unit, comparing each with those before it is quicker than a set. */
const FEW_ROWS = 16

export const DISTINCT: Measure<{ readonly kind: 'distinct' }> = {
  terms: { kind: 'distinct' },
  needs: 'nothing',
  isCount: true,
  plan,
}

function plan({ epsilon, protection, domain, calibrate }: Share): Method {
  const { maxCells = Number.POSITIVE_INFINITY, maxRows } = limitsOf(protection)
  const rows = Number.isFinite(maxRows) ? mostRowsOf(protection) : maxRows
  const calibration = calibrate('discrete', Math.min(rows, maxCells, domain.isPublic ? domain.size : rows), epsilon)
  const part: Part = {
    ...calibration,
    name: 'units',
    column: undefined,
    ...('unit' in protection && {
      amountsOf: (_, rows) => firstInEachCell(rows),
      amountSql: (_, sql) => sql.define(`CASE WHEN row_number() ${sql.overTableCell()} = 1 THEN 1 ELSE 0 END`),
    }),
    newTotals: (size) => new Counts(calibration.sampler, size, false),
  }
  return { parts: [part], noun: 'count' }
}

/** 1 for the first of a unit's rows in each cell, and 0 for the others. */
function firstInEachCell({ cells, units }: PartRows): Float64Array {
  const amounts = new Float64Array(cells.length)
  let start = 0
  for (const end of units?.ends ?? []) {
    const seen = end - start > FEW_ROWS ? new Set<number>() : undefined
    for (let row = start; row < end; row++) {
      const isFirst = seen ? seen.size < seen.add(cells[row]).size : cells.indexOf(cells[row], start) === row
      amounts[row] = Number(isFirst)
    }
    start = end
  }
  return amounts
}
