// A mean (Kulesza, Suresh and Wang, 2024). A row adds t to one part and 1 − t to another, and the mean of t is the first
// over their sum. No ε goes on a separate count.
import { newDoubles } from '../../base/growth.js'
import type { ClippedColumn } from '../options.js'
import {
  type CellValues,
  clipped,
  type Measure,
  type MeasureTerms,
  type Method,
  type RowSql,
  type Share,
} from './measure.js'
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

const high = (t: number): number => Math.trunc(t * WHOLE)
const highSql = (t: string, sql: RowSql): string => sql.define(sql.wide(`${t} * ${sql.double(WHOLE)}`))

const RULES: readonly ShareRule[] = [
  { name: 'high', steps: high, stepsSql: highSql },
  { name: 'low', steps: (t) => WHOLE - high(t), stepsSql: (t, sql) => `${WHOLE} - ${highSql(t, sql)}` },
]

/** a/(a + b), or `otherwise` where both are 0. */
const fractionOf = (a: number, b: number, otherwise: number): number => (a + b > 0 ? a / (a + b) : otherwise)

export function readMean(path: string, given: Partial<ClippedColumn>): Measure<MeasureTerms & ClippedColumn> {
  const clip = readRange(path, given)
  const width = clip.upper - clip.lower
  const meanAt = (t: number): number => clipped(clip.lower + t * width, clip) + 0
  const formula: Formula = {
    of: (a, b) => meanAt(fractionOf(a, b, 0.5)),
    spanOf: ([a, b]) => ({
      lower: meanAt(fractionOf(a.lower, b.upper, 0) - ROUNDING),
      upper: meanAt(fractionOf(a.upper, b.lower, 1) + ROUNDING),
    }),
  }

  function plan(share: Share): Method {
    const parts = shareParts(clip, RULES, share)
    return {
      parts,
      clip,
      estimate: (drawn) => estimateFrom(parts, share, formula, drawn),
      // With errors a and b in the parts, t is off by ((1 − t)·a − t·b)/(n + a + b).
      errorBoundAt(rows, options) {
        const error = partError(parts, options)
        return width * Math.min(1, error / Math.max(rows - 2 * error, 0) + ROUNDING)
      },
    }
  }
  return { terms: { kind: 'mean', ...clip }, needs: 'rows', plan }
}

/** The noisy count and sum behind each mean. Both are unbiased, so a count may be fractional or negative. */
export function countsAndSums({ lower, upper }: ClippedColumn, [highs, lows]: readonly CellValues[]): Float64Array[] {
  const [counts, sums] = [newDoubles(highs.length), newDoubles(highs.length)]
  for (let cell = 0; cell < highs.length; cell++) {
    counts[cell] = highs[cell] + lows[cell]
    sums[cell] = upper * highs[cell] + lower * lows[cell]
  }
  return [counts, sums]
}
