// Noisy counts on a forest, in which each true count is the sum of its children's. The least-squares estimate takes two
// passes, as in Hay, Rastogi, Miklau and Suciu (2010), here with any number of children and a variance for each level.

/** The cells at one depth. Every cell above the last level has at least one child. */
export interface Level {
  readonly released: Float64Array
  /** The variance of each cell's noise. It is infinite for a level that was not measured, which cannot be the last. */
  readonly variance: number
  /** Each cell's parent in the level before. It is empty for the first level. */
  readonly parents: Int32Array
}

/** An unbiased estimate of each cell of a level, and its variance. */
export interface Estimates {
  readonly means: Float64Array<ArrayBuffer>
  readonly variances: Float64Array<ArrayBuffer>
}

/** Keeps a variance where weights are defined. At the least scales it underflows to 0, and weights would be 0/0. */
export function usableVariance(variance: number): number {
  return Math.min(Math.max(variance, 1e-100), 1e100)
}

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
    variances: new Float64Array(released.length).fill(usableVariance(variance)),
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
