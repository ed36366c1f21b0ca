// How to share one ε among overlapping tables, so that their fitted cells have the least error. Any shares are private,
// so nothing here need be exact.
import type { ResidualGroup } from './marginals.js'

/** A smaller share of the whole is not worth a draw. */
const LEAST_SHARE = 1e-3
const STEPS = 60
/** Roughly how many terms the search may add up, which keeps a plan of many tables quick to make. */
const MOST_WORK = 2e7

/**
 * Shares that add up to 1, for the least sum of the tables' mean variances, each times the square of its `importance`.
 * A table that is best worked out from the others gets 0.
 */
export function bestShares(
  groups: readonly ResidualGroup[],
  cells: readonly number[],
  importance: readonly number[],
): number[] {
  const most = Math.max(...importance)
  const costs = groups.map(
    ({ tables, freedom }) => freedom * tables.reduce((sum, at) => sum + (importance[at] / most / cells[at]) ** 2, 0),
  )
  // A table's variance goes as the inverse square of its share.
  const precisionOf = ({ tables }: ResidualGroup, shares: readonly number[]): number =>
    tables.reduce((sum, at) => sum + shares[at] ** 2 / cells[at], 0)
  const lossOf = (shares: readonly number[]): number =>
    groups.reduce((sum, group, at) => {
      const precision = precisionOf(group, shares)
      return precision > 0 ? sum + costs[at] / precision : Number.POSITIVE_INFINITY
    }, 0)

  /** Moves toward shares at which the loss falls equally fast in each. A share of 0 stays so. */
  function descend(start: readonly number[]): number[] {
    let shares = scaledToOne(start)
    for (let step = 0; step < STEPS; step++) {
      const slopes = cells.map(() => 0)
      for (const [at, group] of groups.entries()) {
        const pull = costs[at] / precisionOf(group, shares) ** 2
        for (const table of group.tables) slopes[table] += (pull * shares[table]) / cells[table]
      }
      shares = scaledToOne(shares.map((share, at) => share * Math.cbrt(slopes[at])))
    }
    const small = [...shares.keys()].filter((at) => shares[at] > 0 && shares[at] < LEAST_SHARE)
    const without = (dropped: readonly number[]): number[] =>
      shares.map((share, at) => (dropped.includes(at) ? 0 : share))
    const mayDrop = (dropped: readonly number[]): boolean =>
      lossOf(without(dropped)) <= lossOf(shares) * (1 + LEAST_SHARE)
    // Nearly always all of them can go. One that no other table can stand in for must stay.
    for (const dropped of mayDrop(small) ? [small] : small.map((at) => [at]))
      if (mayDrop(dropped)) shares = without(dropped)
    return scaledToOne(shares)
  }

  let best = scaledToOne(importance)
  const tryFrom = (start: readonly number[]): boolean => {
    if (!Number.isFinite(lossOf(start))) return false
    const shares = descend(start)
    const isBetter = lossOf(shares) < lossOf(best) * (1 - 1e-6)
    if (isBetter) best = shares
    return isBetter
  }
  // The loss has many local minima, one for each good set of tables to measure. Start from all, from those that no
  // other holds, and then add or drop one at a time.
  tryFrom(best)
  tryFrom(cells.map((_, table) => Number(groups.some(({ tables }) => tables.length === 1 && tables[0] === table))))
  const terms = groups.reduce((sum, { tables }) => sum + tables.length, 0)
  for (let tries = 0, sinceGain = 0; sinceGain < cells.length && tries * STEPS * terms < MOST_WORK; tries++) {
    const toggled = best.map((share, at) => (at !== tries % cells.length ? share : share > 0 ? 0 : Math.max(...best)))
    sinceGain = tryFrom(toggled) ? 0 : sinceGain + 1
  }
  return best
}

function scaledToOne(shares: readonly number[]): number[] {
  const total = shares.reduce((sum, share) => sum + share, 0)
  return shares.map((share) => share / total)
}
