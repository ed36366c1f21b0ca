// A quantile at α, by the exponential mechanism. Each value is rounded to a point of a public grid, and the point c is
// picked with probability proportional to e^(−ε·d(c)/2S), where d(c) = max(0, #(x < c) − αn, αn − #(x ≤ c)). A row
// moves each of those differences by 1 − α or by α, so a unit that keeps M rows moves the d of all cells together by at
// most S = M·max(α, 1 − α).
import { LaplaceError } from '../../base/errors.js'
import { conflict, invalidOption, positiveNumber } from '../../base/options.js'
import { type Dyadic, floor, multiply, subtract, toDouble, toDyadic } from '../../exact/dyadic.js'
import { addUp, divideDown, multiplyUp } from '../../exact/rounding.js'
import { MOST_PLACES, selectPlace } from '../../exact/run-selection.js'
import type { Sampler } from '../../kernel/sampler.js'
import { mostRowsOf } from '../bounding/protection.js'
import type { QuantileColumn } from '../options.js'
import { clipped, clippedSql, type Measure, type MeasureTerms, type Method, type Part, type Share } from './measure.js'
import { type OccupiedPoints, PointCounts } from './point-counts.js'
import { readRange } from './shares.js'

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
  // Digits far below the step are only the rounding of the product: 0.30000000000000004 for 0.3.
  const digits = clipped(9 - Math.floor(Math.log10(step)), { lower: 0, upper: 100 })
  const valueAt = (point: number): number => clipped(Number((lower + point * step).toFixed(digits)), clip) + 0

  function plan({ epsilon, protection, calibrate }: Share, alpha: number): Method {
    const sensitivity = multiplyUp(mostRowsOf(protection), Math.max(alpha, addUp(1, -alpha)))
    // A unit moves both a point's weight and the sum of the weights, so each may take only half of ε.
    const calibration = calibrate('continuous', sensitivity, divideDown(epsilon, 2))
    const part: Part = {
      ...calibration,
      name: 'point',
      column,
      countsPoints: true,
      amountsOf(values, { cells }) {
        const points = new Float64Array(cells.length)
        for (let row = 0; row < points.length; row++) {
          points[row] = Math.trunc(Math.min((clipped(values[row], clip) - lower) / step + 0.5, last))
        }
        return points
      },
      amountSql(value, sql) {
        const steps = `(${clippedSql(value, clip, sql)} - (${sql.double(lower)})) / ${sql.double(step)}`
        return sql.wide(`least(${steps} + ${sql.double(0.5)}, ${sql.double(last)})`)
      },
      newTotals: (size) =>
        new PointCounts(size, (found) => valueAt(pickPoint(found, last + 1, alpha, calibration.sampler))),
    }
    return {
      parts: [part],
      clip,
      noun: alpha === 0.5 ? 'median' : `${alpha} quantile`,
      // Some point has d = 0, so each other one is picked with probability at most e^(−d/scale).
      rankError: ({ beta, cells = 1 }) => calibration.noise.errorBound({ beta, cells: cells * (last + 1) }),
    }
  }
  return { terms: { kind: 'quantile', ...clip, at, step }, needs: 'rows', plan: (share) => plan(share, at) }
}

/** Between occupied points d is constant, so this picks among runs of points, and the work follows the rows. */
function pickPoint({ points, counts }: OccupiedPoints, size: number, alpha: number, { scale, pool }: Sampler): number {
  const target = multiply(toDyadic(alpha), toDyadic(counts.reduce((rows, count) => rows + count, 0)))
  const whole = Number(floor(target))
  const overWhole = toDouble(subtract(target, toDyadic(whole)))
  const underNext = toDouble(subtract(toDyadic(whole + 1), target))

  const lengths: number[] = []
  /** For each run, whichever of #(x < c) and #(x ≤ c) sets its d, or NaN where αn lies between them. */
  const ranks: number[] = []
  const addRun = (length: number, below: number, upTo: number): void => {
    lengths.push(length)
    ranks.push(below > whole ? below : upTo <= whole ? upTo : Number.NaN)
  }
  let [next, below] = [0, 0]
  for (const [index, point] of points.entries()) {
    addRun(point - next, below, below)
    addRun(1, below, below + counts[index])
    next = point + 1
    below += counts[index]
  }
  addRun(size - next, below, below)

  const exactDistance = (run: number): Dyadic => {
    if (Number.isNaN(ranks[run])) return toDyadic(0)
    return ranks[run] > whole ? subtract(toDyadic(ranks[run]), target) : subtract(target, toDyadic(ranks[run]))
  }
  const distances = ranks.map((rank) => (rank > whole ? rank - whole - 1 + underNext : whole - rank + overWhole) || 0)
  return selectPlace({ lengths, distances, exactDistance }, scale, () => pool.uint32())
}
