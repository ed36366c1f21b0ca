// A tree of counts over ordered bins, with its noise. A row adds 1 to one node on each of the h levels, so a unit that
// keeps M rows moves all the nodes of all the trees together by h·M, and each node takes noise of scale h·M/ε.
import { invalidOption } from '../../base/options.js'
import { bestTree, CountTree } from '../../fit/count-tree.js'
import { linearErrorBound } from '../../fit/error-bound.js'
import { discreteDistribution } from '../../noise/distributions.js'
import { mostRowsOf } from '../bounding/protection.js'
import { countPart } from './count.js'
import type { Part, Share } from './measure.js'

export interface NoisyTree {
  readonly tree: CountTree
  /** Its noise is that of each node. */
  readonly part: Part
  /** Bounds the error of the fitted sum up to a bin, or with no bin of any sum, in so many `estimates` at once. */
  errorBound(bin: number | undefined, beta: number, estimates: number): number
}

/** The tree with the least error at this ε, or the one that a stored release had. */
export function treeFor(bins: number, { epsilon, protection, stored }: Share): CountTree {
  if (stored === undefined) {
    return bestTree(bins, (height) => discreteDistribution((height * mostRowsOf(protection)) / epsilon).variance)
  }
  const { height = 0 } = stored
  if (Number.isInteger(height) && height >= 1 && 2 ** (height - 1) <= bins) return new CountTree(bins, height)
  throw invalidOption('height', 'the number of levels of a tree', stored.height)
}

export function noisyTree(tree: CountTree, share: Share): NoisyTree {
  const part = countPart(share, false, tree.height)
  const { scale, variance } = part.noise
  let largest: number | undefined
  return {
    tree,
    part,
    errorBound(bin, beta, estimates) {
      largest ??= bin === undefined ? tree.largestVariance() : undefined
      // The sum of the squares of the nodes' coefficients. No coefficient is above 1 in size: each node is a resistor
      // between two edges of bins, and the coefficients are a current of 1 from the first edge, which has no cycle.
      const squares = bin === undefined ? (largest as number) : tree.varianceAt(bin)
      const error = { variance: squares * variance, squaredScales: squares * scale ** 2, largestScale: scale }
      return linearErrorBound(error, beta, estimates)
    },
  }
}
