// Noisy counts on a forest, in which each true count is the sum of its children's. The least-squares estimate takes two
// passes, as in Hay, Rastogi, Miklau and Suciu (2010), here with any number of children and a variance for each level.
import { apportion } from './apportion.js'

/** The cells at one depth. Every cell above the last level has at least one child. */
export interface Level {
  readonly released: Float64Array
  /** The variance of each cell's noise. */
  readonly variance: number
  /** Each cell's parent in the level before. It is empty for the first level. */
  readonly parents: Int32Array
}

/** An unbiased estimate of each cell of a level, and its variance. */
export interface Estimates {
  readonly means: Float64Array<ArrayBuffer>
  readonly variances: Float64Array<ArrayBuffer>
}

/** At the least scales the variance underflows to 0, and weights would be 0/0. */
const LEAST_VARIANCE = 1e-100

/** The children's estimates, added up for each parent. They come from separate subtrees, so their variances add too. */
function sumByParent(children: Estimates, parents: Int32Array, length: number): Estimates {
  const sums = { means: new Float64Array(length), variances: new Float64Array(length) }
  for (let cell = 0; cell < parents.length; cell++) {
    sums.means[parents[cell]] += children.means[cell]
    sums.variances[parents[cell]] += children.variances[cell]
  }
  return sums
}

/** Averages each cell with the sum of its children, weighting each by the inverse of its variance. */
function learnFromChildren({ means, variances }: Estimates, sums: Estimates): void {
  for (let cell = 0; cell < means.length; cell++) {
    const weight = variances[cell] / (variances[cell] + sums.variances[cell])
    means[cell] += weight * (sums.means[cell] - means[cell])
    variances[cell] = weight * sums.variances[cell]
  }
}

/** Shares the gap between each parent and the sum of its children among them, in proportion to their variances. */
function learnFromParents(
  { means, variances }: Estimates,
  parents: Int32Array,
  above: Estimates,
  sums: Estimates,
): void {
  for (let cell = 0; cell < means.length; cell++) {
    const parent = parents[cell]
    const share = variances[cell] / sums.variances[parent]
    means[cell] += share * (above.means[parent] - sums.means[parent])
    // The cell's error, less its share of the sum's, is uncorrelated with that sum, and so with the parent's estimate.
    variances[cell] = variances[cell] * (1 - share) + share * share * above.variances[parent]
  }
}

/** The linear unbiased estimate of least variance, for every cell. */
export function leastSquares(levels: readonly Level[]): Estimates[] {
  const estimates = levels.map(({ released, variance }) => ({
    means: released.slice(),
    variances: new Float64Array(released.length).fill(Math.max(variance, LEAST_VARIANCE)),
  }))
  const sums: Estimates[] = []
  for (let depth = levels.length - 1; depth > 0; depth--) {
    sums[depth] = sumByParent(estimates[depth], levels[depth].parents, levels[depth - 1].released.length)
    learnFromChildren(estimates[depth - 1], sums[depth])
  }
  for (let depth = 1; depth < levels.length; depth++) {
    learnFromParents(estimates[depth], levels[depth].parents, estimates[depth - 1], sums[depth])
  }
  return estimates
}

/** Whole counts near `means`, none negative, in which each parent's children add up to its entry in `totals`. */
export function wholeChildren(
  means: Float64Array,
  parents: Int32Array,
  totals: Float64Array,
): Float64Array<ArrayBuffer> {
  // A counting sort puts each family together.
  const next = new Int32Array(totals.length + 1)
  for (let cell = 0; cell < parents.length; cell++) next[parents[cell] + 1]++
  for (let parent = 0; parent < totals.length; parent++) next[parent + 1] += next[parent]
  const places = parents.map((parent) => next[parent]++)
  const families = new Float64Array(means.length)
  for (let cell = 0; cell < means.length; cell++) families[places[cell]] = means[cell]
  for (let parent = 0, start = 0; parent < totals.length; start = next[parent++]) {
    apportion(families.subarray(start, next[parent]), totals[parent])
  }
  return new Float64Array(means.length).map((_, cell) => families[places[cell]])
}
