// A measure that counts a column's values in public bins at powers of two. A row adds 1 to one bin, so the
// sensitivity is that of a count.

import { ABSENT } from '../../columns/column.js'
import { powerOfTwo } from '../../exact/dyadic.js'
import type { Interval } from '../../noise/accuracy.js'
import { Counts, countPart } from '../measures/count.js'
import type { Measure, Part, RowSql, Totals } from '../measures/measure.js'
import { firstAtLeast } from '../measures/point-counts.js'

/**
 * The edges on one side: 0, and 2⁻³⁰ to 2⁵⁰. Bounds much beyond them would give a sum a scale outside the range in
 * which noise is drawn.
 */
const EDGES = /* @__PURE__ */ Float64Array.from({ length: 82 }, (_, at) => at && powerOfTwo(at - 31))
/** The bin of 0 alone. The bin `rank` places from it holds magnitudes above edge `rank − 1`, up to edge `rank`. */
export const ZERO = 81
export const BINS: number = 2 * ZERO + 1

/** The edge of the outermost bins. They also hold every value beyond it. */
export const OUTERMOST_EDGE: number = 2 ** 50

export function edgesOf(bin: number): Interval {
  const rank = Math.abs(bin - ZERO)
  const [inner, outer] = [EDGES[Math.max(rank - 1, 0)], EDGES[rank]]
  return bin < ZERO ? { lower: -outer, upper: 0 - inner } : { lower: inner, upper: outer }
}

function binOf(value: number): number {
  const rank = Math.min(firstAtLeast(EDGES, Math.abs(value)), ZERO)
  return value < 0 ? ZERO - rank : ZERO + rank
}

/** The same search. It only compares, since a logarithm could put a value at an edge in either bin. */
function binSql(value: string, sql: RowSql): string {
  const rank = (least: number, most: number): string => {
    if (least === most) return String(least)
    const middle = (least + most) >> 1
    const isWithin = `abs(${value}) <= ${sql.double(EDGES[middle])}`
    return `CASE WHEN ${isWithin} THEN ${rank(least, middle)} ELSE ${rank(middle + 1, most)} END`
  }
  return `${ZERO} + CASE WHEN ${value} < 0 THEN -1 ELSE 1 END * ${rank(0, ZERO)}`
}

/** For a table of one cell. Its one part is noised into a count for each bin. */
export function binCounts(column: string): Measure {
  return {
    terms: { kind: 'bins' },
    needs: 'rows',
    plan(share) {
      const count = countPart(share, false)
      const part: Part = {
        ...count,
        name: 'bins',
        column,
        countsPoints: true,
        amountsOf: (values, { cells }) => values.subarray(0, cells.length).map(binOf),
        amountSql: binSql,
        newTotals: () => byBin(new Counts(count.sampler, BINS, false)),
      }
      return { parts: [part] }
    },
  }
}

function byBin(counts: Counts): Totals {
  return {
    prepare(cells, bins: Float64Array) {
      const places = cells.map((cell, row) => (cell === ABSENT ? ABSENT : bins[row]))
      return counts.prepare(places, undefined, BINS)
    },
    addTotal: (_, rows, bin) => counts.addTotal(bin, rows),
    noise: () => counts.noise(undefined),
  }
}
