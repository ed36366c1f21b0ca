// Many quantiles at once, from their pooled ε. Each cell noises a tree of counts over the grid, and the quantile at α is
// the first point at which the fitted running count reaches α times the fitted total. Only the tree reads the data.
import { addDown } from '../../exact/rounding.js'
import { IsotonicFit } from '../../fit/isotonic.js'
import type { AccuracyOptions } from '../../noise/accuracy.js'
import type { Calibration, Share } from './measure.js'
import { type NoisyTree, noisyTree, treeFor } from './noisy-tree.js'
import { firstAtLeast, type Picker } from './point-counts.js'

export interface Asked {
  readonly at: number
  readonly share: Share
}

/** A way to pick some quantiles of one grid. */
export interface QuantileMethod {
  /** One for each quantile. */
  readonly calibrations: readonly Calibration[]
  readonly height?: number
  /** The picker gives points of the grid. */
  newPicker(): Picker
  rankError(at: number, options: AccuracyOptions): number
}

/** A tree takes time in proportion to cells times points, however few rows there are. */
const MOST_NODES = 2 ** 26
const MOST_POINTS = 2 ** 20
/** With unknown keys, the number of cells is not known in advance. */
const MOST_POINTS_FOR_UNKNOWN_KEYS = 2 ** 12
/**
 * The two methods have the same mean rank error where the scale of the exponential mechanism is about this many of the
 * tree's standard errors. It was found by simulation, and bears on accuracy alone.
 */
const BREAK_EVEN = 0.65

/** It is undefined where the `separate` method is better. That follows from the plan alone. */
export function treeQuantiles(
  asked: readonly Asked[],
  points: number,
  separate: QuantileMethod,
): QuantileMethod | undefined {
  const epsilon = asked.reduce((total, { share }) => addDown(total, share.epsilon), 0)
  const share = { ...asked[0].share, epsilon }
  const { domain, stored } = share
  const mostPoints = domain.isPublic ? Math.min(MOST_NODES / domain.size, MOST_POINTS) : MOST_POINTS_FOR_UNKNOWN_KEYS
  if (stored ? stored.height === undefined : asked.length <= 3 || points > mostPoints) return undefined

  const noisy = noisyTree(treeFor(points, share), share)
  const { tree, part } = noisy
  const meanScale = separate.calibrations.reduce((total, { noise }) => total + noise.scale, 0) / asked.length
  if (!stored && meanScale <= BREAK_EVEN * Math.sqrt(tree.meanVariance() * part.noise.variance)) return undefined
  return {
    calibrations: asked.map(() => part),
    height: tree.height,
    newPicker: () => pickerOf(noisy, asked),
    // With E the largest error of a running count and T that of the total, the count up to the pick is at least
    // α(n − T) − E, and the count before it is below α(n + T) + E. The total is the last running count.
    rankError: (at, { beta, cells = 1 }) =>
      noisy.errorBound(undefined, beta, cells * points) + at * noisy.errorBound(points - 1, beta, cells * points),
  }
}

/** One cell at a time, in the same memory. */
function pickerOf({ tree, part }: NoisyTree, asked: readonly Asked[]): Picker {
  const nodes = new Float64Array(tree.nodes)
  const running = nodes.subarray(0, tree.bins)
  const isotonic = new IsotonicFit(tree.bins)
  return ({ points, counts }) => {
    nodes.fill(0)
    for (let at = 0; at < points.length; at++) nodes[points[at]] = counts[at]
    tree.addUp(nodes)
    part.sampler.noiseArray(nodes, nodes)
    tree.fit(nodes)
    const total = running[tree.bins - 1]
    isotonic.apply(running)
    return asked.map(({ at }) => Math.min(firstAtLeast(running, at * total), tree.bins - 1))
  }
}
