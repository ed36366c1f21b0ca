// Quantiles one at a time, by the exponential mechanism. For the quantile at α, the point c is picked with probability
// proportional to e^(−ε·d(c)/2S), where d(c) = max(0, #(x < c) − αn, αn − #(x ≤ c)). A row moves each of those differences
// by 1 − α or by α, so a unit that keeps M rows moves the d of all cells together by at most S = M·max(α, 1 − α).
import { type Dyadic, floor, multiply, subtract, toDouble, toDyadic } from '../../exact/dyadic.js'
import { addUp, divideDown, multiplyUp } from '../../exact/rounding.js'
import { MOST_PLACES, selectPlace } from '../../exact/run-selection.js'
import type { Sampler } from '../../kernel/sampler.js'
import { mostRowsOf } from '../bounding/protection.js'
import type { OccupiedPoints } from './point-counts.js'
import type { Asked, QuantileMethod } from './quantile-tree.js'

export function exponentialQuantiles(asked: readonly Asked[], points: number): QuantileMethod {
  const calibrations = asked.map(({ at, share: { epsilon, protection, calibrate } }) => {
    const sensitivity = multiplyUp(mostRowsOf(protection), Math.max(at, addUp(1, -at)))
    // A unit moves both a point's weight and the sum of the weights, so each may take only half of ε.
    return calibrate('continuous', sensitivity, divideDown(epsilon, 2))
  })
  const { noise } = calibrations.reduce((worst, one) => (one.sampler.scale > worst.sampler.scale ? one : worst))
  return {
    calibrations,
    newPicker: () => (occupied) => {
      const sorted = inOrder(occupied)
      return asked.map(({ at }, one) => pickPoint(sorted, points, at, calibrations[one].sampler))
    },
    // Some point has d = 0, so each other one is picked with probability at most e^(−d/scale). Sorting may give a
    // quantile another's point, but if every pick is within a bound of its own rank, then so is every sorted one.
    rankError: (_, { beta, cells = 1 }) => noise.errorBound({ beta, cells: cells * points * asked.length }),
  }
}

function inOrder({ points, counts }: OccupiedPoints): OccupiedPoints {
  // A point is below 2²⁴, and so is its place, so one double holds both.
  const sorted = points.map((point, place) => point * MOST_PLACES + place).sort()
  return {
    points: sorted.map((both) => Math.floor(both / MOST_PLACES)),
    counts: sorted.map((both) => counts[both % MOST_PLACES]),
  }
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
