// A sum of clipped values. A row adds at most the larger bound, so a unit adds that times the rows that it keeps.
import { multiplyUp } from '../../exact/rounding.js'
import { mostRowsOf } from '../bounding/protection.js'
import type { ClippedColumn } from '../options.js'
import { gridFor, StepTotals, stepsOf } from './grid.js'
import { clipped, clippedSql, type Measure, type Part, type Share } from './measure.js'

export function clippedSum(clip: ClippedColumn): Measure<{ readonly kind: 'sum' } & ClippedColumn> {
  return { terms: { kind: 'sum', ...clip }, needs: 'rows', plan: (share) => ({ parts: [sumPart(clip, share)], clip }) }
}

export function sumPart(clip: ClippedColumn, { epsilon, protection, calibrate }: Share): Part {
  const grid = gridFor(Math.max(Math.abs(clip.lower), Math.abs(clip.upper)))
  const calibration = calibrate('continuous', multiplyUp(mostRowsOf(protection), grid.bound), epsilon)
  return {
    ...calibration,
    name: 'sum',
    column: clip.column,
    amountsOf(values, { cells }) {
      const steps = new Float64Array(cells.length)
      for (let row = 0; row < steps.length; row++) steps[row] = stepsOf(grid, clipped(values[row], clip))
      return steps
    },
    amountSql: (value, sql) => sql.wide(`${clippedSql(value, clip, sql)} * ${sql.double(grid.stepsInOne)}`),
    newTotals: (size) => new StepTotals(calibration.sampler, grid, size),
  }
}
