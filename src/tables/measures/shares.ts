// What the mean and the variance have in common. With t = (x − lower)/(upper − lower), a row splits 1 among the parts,
// in whole steps that are not negative and total exactly WHOLE. So a unit that keeps M rows moves all of the parts
// together by M, and each part takes noise of scale M/ε.
import { newDoubles } from '../../base/growth.js'
import { conflict } from '../../base/options.js'
import type { AccuracyOptions, Interval } from '../../noise/accuracy.js'
import { mostRowsOf } from '../bounding/protection.js'
import type { ClippedColumn } from '../options.js'
import { gridFor, StepTotals } from './grid.js'
import {
  type CellValues,
  clipped,
  clippedSql,
  type Estimate,
  type Part,
  type RowSql,
  readClipped,
  type Share,
} from './measure.js'

/** The steps in 1. */
export const WHOLE: number = 2 ** 51
/** Covers the rounding in an estimate from 0 to 1, which is a few parts in 2⁵¹. */
export const ROUNDING: number = 2 ** -45

/** The steps that a row gives one part, from its t. */
export interface ShareRule {
  readonly name: string
  steps(t: number): number
  stepsSql(t: string, sql: RowSql): string
}

/** Bounds whose width is positive and finite. */
export function readRange(path: string, given: Partial<ClippedColumn>): ClippedColumn {
  const clip = readClipped(path, given)
  if (clip.lower === clip.upper) throw conflict(`${path}.lower and ${path}.upper are equal, which leaves nothing.`)
  if (clip.upper - clip.lower > 1e150)
    throw conflict(`${path}.lower and ${path}.upper must be within 1e150 of each other.`)
  return clip
}

export function shareParts(clip: ClippedColumn, rules: readonly ShareRule[], share: Share): Part[] {
  const { column, lower } = clip
  // Rounding is monotone, so no x − lower passes this, and t is from 0 to 1.
  const width = clip.upper - lower
  const calibration = share.calibrate('continuous', mostRowsOf(share.protection), share.epsilon)
  return rules.map(({ name, steps, stepsSql }) => ({
    ...calibration,
    name,
    column,
    amountsOf(values, { cells }) {
      const amounts = new Float64Array(cells.length)
      for (let row = 0; row < amounts.length; row++) amounts[row] = steps((clipped(values[row], clip) - lower) / width)
      return amounts
    },
    amountSql: (value, sql) =>
      stepsSql(sql.define(`(${clippedSql(value, clip, sql)} - (${sql.double(lower)})) / ${sql.double(width)}`), sql),
    newTotals: (size) => new StepTotals(calibration.sampler, gridFor(1), size),
  }))
}

/** The most that the noise moves any part of any of the cells, but with probability beta. */
export function partError(parts: readonly Part[], { beta, cells = 1 }: AccuracyOptions): number {
  return parts[0].noise.errorBound({ beta, cells: cells * parts.length })
}

/**
 * By the number of parts, the 95% bound on the sum of their noise, in scales. The sum of two passes t with probability
 * (1 + t/2)·e^(−t), and that of three with (1 + 5t/8 + t²/8)·e^(−t). Stored releases rest on these figures.
 */
const TOTAL_ERROR: Readonly<Record<number, number>> = { 2: 4.114, 3: 4.97 }

/** How a value follows from the totals of a cell's parts, none of which is negative. */
export interface Formula {
  of(a: number, b: number, c: number): number
  /** Every value that totals in these intervals give. */
  spanOf(totals: readonly Interval[]): Interval
}

/** The parts add up to the cell's rows. Where that total could be mere noise, there is no value. */
export function estimateFrom(
  parts: readonly Part[],
  share: Share,
  formula: Formula,
  drawn: readonly CellValues[],
): Estimate {
  const least = share.stored?.hasOldRules
    ? Number.NEGATIVE_INFINITY
    : TOTAL_ERROR[parts.length] * parts[0].sampler.scale
  const [first, second, third] = drawn
  const values = newDoubles(first.length)
  for (let cell = 0; cell < values.length; cell++) {
    const [a, b, c] = [first[cell], second[cell], third ? third[cell] : 0]
    values[cell] = a + b + c > least ? formula.of(Math.max(a, 0), Math.max(b, 0), Math.max(c, 0)) : Number.NaN
  }
  return {
    values,
    intervalAt(cell, options) {
      const error = partError(parts, options)
      const around = (total: number): Interval => ({
        lower: Math.max(total - error, 0),
        upper: Math.max(total + error, 0),
      })
      return formula.spanOf(drawn.map((part) => around(part[cell])))
    },
  }
}
