// A population variance (Takakura, Liew and Hasegawa, 2025). A row adds (1 − t)² to A, 2t(1 − t) to B and t² to C. With
// n = A + B + C, the variance of t is C/n − ((B/2 + C)/n)², which is (AC − B²/4)/n².
import type { Interval } from '../../noise/accuracy.js'
import type { ClippedColumn } from '../options.js'
import { clipped, type Measure, type MeasureTerms, type Method, type RowSql, type Share } from './measure.js'
import {
  estimateFrom,
  type Formula,
  partError,
  ROUNDING,
  readRange,
  type ShareRule,
  shareParts,
  WHOLE,
} from './shares.js'

const square = (x: number): number => Math.trunc(x * x * WHOLE)
// Each is defined once, since DuckDB takes quadratic time to find the expressions that a query repeats.
const squareSql = (x: string, sql: RowSql): string => sql.define(sql.wide(`${x} * ${x} * ${sql.double(WHOLE)}`))
const lowSql = (t: string, sql: RowSql): string => squareSql(sql.define(`${sql.double(1)} - ${t}`), sql)

// B takes the rest, and is never negative: unless one square is 0 steps, 2t(1 − t) is over 2⁻²⁵, far above any rounding.
const RULES: readonly ShareRule[] = [
  { name: 'low', steps: (t) => square(1 - t), stepsSql: lowSql },
  {
    name: 'middle',
    steps: (t) => WHOLE - square(1 - t) - square(t),
    stepsSql: (t, sql) => `${WHOLE} - ${lowSql(t, sql)} - ${squareSql(t, sql)}`,
  },
  { name: 'high', steps: square, stepsSql: squareSql },
]

const POSSIBLE: Interval = { lower: 0, upper: 1 / 4 }

function varianceOf(a: number, b: number, c: number): number {
  const n = a + b + c
  return n > 0 ? (a / n) * (c / n) - ((b / n) * (b / n)) / 4 : 0
}

/**
 * The variances that parts in these intervals give. A positive one falls as B grows. As A grows it rises to a peak at
 * B + C + B²/2C and then falls, and C is alike. So the least is at a corner. The greatest is on a side, since for a
 * fixed B the only peaks inside are at B = 0 and A = C, a line that reaches one.
 */
function spanOf([a, b, c]: readonly Interval[]): Interval {
  const corners = [a.lower, a.upper].flatMap((x) => [c.lower, c.upper].map((y) => varianceOf(x, b.upper, y)))
  const peaks = (fixed: Interval, free: Interval): number[] =>
    [fixed.lower, fixed.upper].map((end) => {
      const peak = end > 0 ? b.lower + end + b.lower ** 2 / (2 * end) : free.upper
      return varianceOf(end, b.lower, clipped(peak, free))
    })
  return { lower: Math.min(...corners), upper: Math.max(...peaks(a, c), ...peaks(c, a)) }
}

export function readVariance(path: string, given: Partial<ClippedColumn>): Measure<MeasureTerms & ClippedColumn> {
  const clip = readRange(path, given)
  const width = clip.upper - clip.lower
  const scaled = (ofT: number): number => clipped(ofT, POSSIBLE) * width * width
  const formula: Formula = {
    of: (a, b, c) => scaled(varianceOf(a, b, c)),
    spanOf(totals) {
      const { lower, upper } = spanOf(totals)
      return { lower: scaled(lower - ROUNDING), upper: scaled(upper + ROUNDING) }
    },
  }

  function plan(share: Share): Method {
    const parts = shareParts(clip, RULES, share)
    return {
      parts,
      clip,
      estimate: (drawn) => estimateFrom(parts, share, formula, drawn),
      // The error is a sum of the parts' errors over the noisy n, with weights whose magnitudes add up to at most 2.
      errorBoundAt(rows, options) {
        const error = partError(parts, options)
        return scaled((2 * error) / Math.max(rows - 3 * error, 0) + ROUNDING)
      },
    }
  }
  return { terms: { kind: 'variance', ...clip }, needs: 'rows', plan }
}
