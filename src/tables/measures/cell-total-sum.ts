// A sum under `clip: 'cellTotal'`. All of a unit's values in each kept cell are added up exactly, and the total is clipped. A
// unit keeps `maxCells` cells at most, so the sensitivity is that times the larger bound.
import { powerOfTwo } from '../../exact/dyadic.js'
import { multiplyUp } from '../../exact/rounding.js'
import type { Interval } from '../../noise/accuracy.js'
import { limitsOf } from '../bounding/protection.js'
import type { ClippedColumn } from '../options.js'
import { gridFor, StepTotals, stepsOf } from './grid.js'
import {
  clipped,
  clippedSql,
  type Measure,
  type Method,
  type Part,
  type RowSql,
  type Share,
  withinSql,
} from './measure.js'

/** One value stops at 2⁸⁸ steps, over 2³⁶ times the bound, so that a database's integers hold any total. */
const VALUE_BITS = 88
/** SQL takes a value's steps in two halves, each of which fits a bigint. */
const HALF = 2 ** 44

export function cellTotalSum(
  clip: ClippedColumn,
): Measure<{ readonly kind: 'sum'; readonly clip: 'cellTotal' } & ClippedColumn> {
  const grid = gridFor(Math.max(Math.abs(clip.lower), Math.abs(clip.upper)))
  const bounds: Interval = { lower: stepsOf(grid, clip.lower), upper: stepsOf(grid, clip.upper) }
  const largest = powerOfTwo(Math.min(grid.exponent + VALUE_BITS, 1023))
  const limits: Interval = { lower: -largest, upper: largest }

  function amountSql(value: string, sql: RowSql): string {
    const scaled = sql.define(`${clippedSql(value, limits, sql)} * ${sql.double(grid.stepsInOne)}`)
    const high = sql.truncate(`${scaled} / ${sql.double(HALF)}`)
    const steps = `${sql.wide(high)} * ${HALF} + ${sql.wide(`${scaled} - ${high} * ${sql.double(HALF)}`)}`
    const total = sql.define(`sum(${steps}) ${sql.overCell}`)
    return withinSql(total, String(bounds.lower), String(bounds.upper))
  }

  function plan({ epsilon, protection, calibrate }: Share): Method {
    const { maxCells = Number.POSITIVE_INFINITY } = limitsOf(protection)
    const calibration = calibrate('continuous', multiplyUp(maxCells, grid.bound), epsilon)
    const part: Part = {
      ...calibration,
      name: 'sum',
      column: clip.column,
      readsWholeCells: true,
      // The first of a unit's rows in a cell carries their total.
      amountsOf(values, { crossed: cells, units }) {
        const steps = new Float64Array(cells.length)
        for (let row = 0; row < steps.length; row++) steps[row] = stepsOf(grid, clipped(values[row], limits))
        for (let unit = 0, start = 0, end = 0; units && start < steps.length; start = end) {
          while (units.ends[unit] <= start) unit++
          while (end < units.ends[unit] && cells[end] === cells[start]) end++
          const total = totalOf(steps, start, end)
          for (let row = start + 1; row < end; row++) steps[row] = 0
          steps[start] = clipped(total, bounds)
          if (steps[start] !== total) units.isCapped[unit] = 1
        }
        return steps
      },
      amountSql,
      newTotals: (size) => new StepTotals(calibration.sampler, grid, size),
    }
    return {
      parts: [part],
      boundsInWords: (number) =>
        `Each person's total of "${clip.column}" in a cell is clipped to between ${number(clip.lower)} and ${number(clip.upper)}.`,
    }
  }
  return { terms: { kind: 'sum', ...clip, clip: 'cellTotal' }, needs: 'cells', plan }
}

/** The sum of some whole numbers. It is exact up to 2⁵³ in magnitude, and past that it stays past it. */
function totalOf(steps: Float64Array, start: number, end: number): number {
  let [gains, losses] = [0, 0]
  for (let row = start; row < end; row++) {
    if (steps[row] > 0) gains += steps[row]
    else losses -= steps[row]
  }
  if (gains === 0 || losses === 0 || Math.max(gains, losses) <= Number.MAX_SAFE_INTEGER) return gains - losses
  return Number(steps.subarray(start, end).reduce((total, one) => total + BigInt(one), 0n))
}
