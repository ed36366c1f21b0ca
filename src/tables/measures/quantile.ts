// Quantiles. Each value is rounded to a point of a public grid, and each cell picks one point for each quantile. Those
// of one table, column and grid are picked together, by whichever method has the less error, and never cross.
import { LaplaceError } from '../../base/errors.js'
import { conflict, invalidOption, positiveNumber } from '../../base/options.js'
import { MOST_PLACES } from '../../exact/run-selection.js'
import type { ClippedColumn, QuantileColumn } from '../options.js'
import { clipped, clippedSql, type Measure, type MeasureTerms, type Member, type Method, type Part } from './measure.js'
import { PointCounts } from './point-counts.js'
import { exponentialQuantiles } from './quantile-exponential.js'
import { treeQuantiles } from './quantile-tree.js'
import { readRange } from './shares.js'

interface Points extends ClippedColumn {
  readonly step: number
  /** The number of the last point. The first is 0. */
  readonly last: number
}

const DEFAULT_STEPS = 1000

export function readQuantile(path: string, given: Partial<QuantileColumn>): Measure<MeasureTerms & QuantileColumn> {
  const clip = readRange(path, given)
  const { column, lower, upper } = clip
  const { at } = given
  if (typeof at !== 'number' || !(at >= 0 && at <= 1)) {
    throw invalidOption(`${path}.at`, 'a number from 0 to 1, such as 0.5 for the median', at)
  }
  const step = positiveNumber(`${path}.step`, given.step === undefined ? (upper - lower) / DEFAULT_STEPS : given.step)
  // A step such as 0.1 may fit its range a hair less than a whole number of times.
  const last = Math.floor((upper - lower) / step + 1e-6)
  if (last < 1) throw conflict(`${path}.step is ${step}, which is more than the distance from lower to upper.`)
  if (last >= MOST_PLACES) {
    const message = `${path} has ${last + 1} points from lower to upper, but the limit is ${MOST_PLACES}. Use a larger step.`
    throw new LaplaceError('LIMIT_EXCEEDED', message)
  }
  const terms = { kind: 'quantile', ...clip, at, step }
  const plan = (members: readonly Member[]): Method[] => planQuantiles({ ...clip, step, last }, members)
  return {
    terms,
    needs: 'rows',
    joint: { key: JSON.stringify([column, lower, upper, step]), plan },
    plan: (share) => plan([{ terms, share }])[0],
  }
}

function planQuantiles(grid: Points, members: readonly Member[]): Method[] {
  const { column, lower, upper, step, last } = grid
  const asked = members.map(({ terms, share }) => ({ at: (terms as MeasureTerms & QuantileColumn).at, share }))
  const separate = exponentialQuantiles(asked, last + 1)
  const { calibrations, height, newPicker, rankError } = treeQuantiles(asked, last + 1, separate) ?? separate
  // Digits far below the step are only the rounding of the product: 0.30000000000000004 for 0.3.
  const digits = clipped(9 - Math.floor(Math.log10(step)), { lower: 0, upper: 100 })
  const valueAt = (point: number): number => clipped(Number((lower + point * step).toFixed(digits)), grid) + 0
  const part: Part = {
    ...calibrations[0],
    name: 'point',
    column,
    countsPoints: true,
    amountsOf(values, { cells }) {
      const points = new Float64Array(cells.length)
      for (let row = 0; row < points.length; row++) {
        points[row] = Math.trunc(Math.min((clipped(values[row], grid) - lower) / step + 0.5, last))
      }
      return points
    },
    amountSql(value, sql) {
      const steps = `(${clippedSql(value, grid, sql)} - (${sql.double(lower)})) / ${sql.double(step)}`
      return sql.wide(clippedSql(sql.define(`${steps} + ${sql.double(0.5)}`), { lower: 0, upper: last }, sql))
    },
    newTotals: (size) =>
      new PointCounts(size, asked.length, () => {
        const pick = newPicker()
        return (occupied) => [...pick(occupied)].sort((a, b) => a - b).map(valueAt)
      }),
  }
  const inOrder = [...asked].sort((a, b) => a.at - b.at)
  return asked.map((own, index) => ({
    parts: [part],
    calibration: calibrations[index],
    height,
    clip: { column, lower, upper },
    noun: own.at === 0.5 ? 'median' : `${own.at} quantile`,
    sliceOf(drawn) {
      const [cells, place] = [drawn.length / asked.length, inOrder.indexOf(own)]
      return drawn.slice(place * cells, (place + 1) * cells)
    },
    rankError: (options) => rankError(own.at, options),
  }))
}
