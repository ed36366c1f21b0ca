// From true cells to a result. The cells may come from `Tally` or from a database.
import { LaplaceError } from '../../base/errors.js'
import { CHARGE } from '../../base/spending.js'
import { powerOfTwo } from '../../exact/dyadic.js'
import { type CellValues, hasNarrowCounts, largestCountIn, newCounts, newDoubles } from '../measures/counts.js'
import { ExactSums } from '../measures/exact-sums.js'
import type { Grid } from '../measures/grid.js'
import type { Part, Plan } from '../plan/plan.js'
import {
  compareKeys,
  type KeyColumn,
  type NoisyCells,
  selectKeys,
  selectValues,
  shownPositions,
  valuesOf,
} from './noisy-cells.js'
import { type HistogramResult, resultOf } from './result.js'

/** The cells after capping and before noise. They are secret. */
export interface TrueCells {
  /**
   * For unknown keys: one column a dimension, with one entry a candidate, in any order. An entry is the `keyText` in an
   * unknown dimension and the index in a public one. Absent for public keys, whose cells are all there, in order.
   */
  readonly keys?: readonly KeyColumn[] | undefined
  /** Whole numbers from 0 to 2⁵³ − 1. Needed if the plan has `count`. */
  readonly counts?: CellValues | undefined
  /** In steps of the plan's grid. Needed if the plan has `sum`. */
  readonly sums?: ExactSums | undefined
}

/** Zeroed counts and sums, whichever the plan needs, for `size` cells. */
export function emptyCells(plan: Plan, size: number): TrueCells & { readonly counts: Float64Array | undefined } {
  return { counts: plan.count && newDoubles(size), sums: plan.sum && new ExactSums(size) }
}

/** Charges the plan's budget, noises the cells and gives the result. */
export function releaseCells(plan: Plan, cells: TrueCells): HistogramResult {
  charge(plan)
  return noiseCells(plan, cells)
}

/** Charges the plan's budget, unless the entropy source is broken. */
export function charge({ count, sum, budget, epsilon, delta }: Plan): void {
  ;(count ?? sum)?.sampler.pool.check()
  budget?.[CHARGE](epsilon, delta)
}

/** Whether `noiseCells` noises the true counts in place. It does where a second array would be costly. */
export function consumesCounts({ domain, count }: Plan): boolean {
  return domain.isPublic && count !== undefined && domain.size > 2 ** 22
}

/** Noises the cells of a plan that has been charged. */
export function noiseCells(plan: Plan, cells: TrueCells): HistogramResult {
  return resultOf(plan, plan.domain.isPublic ? noisePublic(plan, cells, plan.domain.size) : noiseFound(plan, cells))
}

function noisePublic(plan: Plan, cells: TrueCells, size: number): NoisyCells {
  let counts: CellValues | undefined
  if (plan.count !== undefined) {
    const truth = inPlannedType(plan, cells.counts as CellValues)
    counts = consumesCounts(plan) ? truth : newCounts(plan, size)
    plan.count.sampler.noiseArray(truth, counts)
  }
  const sums = plan.sum && noiseSums(plan.sum, plan.grid as Grid, cells.sums as ExactSums, size)
  return valuesOf(plan.measure, counts, sums)
}

/** A database's counts come as doubles, whatever the size of the domain. */
function inPlannedType(plan: Plan, counts: CellValues): CellValues {
  if (!hasNarrowCounts(plan) || counts.BYTES_PER_ELEMENT === 4) return counts
  const narrow = newCounts(plan, counts.length)
  const largest = largestCountIn(narrow)
  for (let cell = 0; cell < counts.length; cell++) if (counts[cell] > 0) narrow[cell] = Math.min(counts[cell], largest)
  return narrow
}

function noiseFound(plan: Plan, cells: TrueCells): NoisyCells {
  const keys = cells.keys as readonly KeyColumn[]
  const candidates = sortedCandidates(keys, cells.counts as CellValues)
  const noisyCounts = selectValues(cells.counts as CellValues, candidates)
  ;(plan.count as Part).sampler.noiseArray(noisyCounts, noisyCounts)

  // From here on everything is copied out, so that no buffer of the result has room for the keys that failed.
  const passed = shownPositions(noisyCounts, plan.threshold as number)
  const chosen = passed.map((position) => candidates[position])
  const trueSums = cells.sums?.select(chosen) as ExactSums
  const sums = plan.sum && noiseSums(plan.sum, plan.grid as Grid, trueSums, chosen.length)
  const noisy = valuesOf(plan.measure, selectValues(noisyCounts, passed), sums)

  const shown = shownPositions(noisy.values, plan.hideBelow)
  const shownCandidates = shown.map((position) => chosen[position])
  return {
    keys: selectKeys(keys, shownCandidates),
    values: selectValues(noisy.values, shown),
    counts: noisy.counts && selectValues(noisy.counts, shown),
    sums: noisy.sums && selectValues(noisy.sums, shown),
  }
}

/** The cells that hold a row, in the order of their keys: the order of arrival would tell about the rows. */
function sortedCandidates(keys: readonly KeyColumn[], counts: CellValues): number[] {
  const compare = (a: number, b: number): number => compareKeys(keys, a, b)
  const candidates: number[] = []
  for (let cell = 0; cell < keys[0].length; cell++) if (counts[cell] > 0) candidates.push(cell)
  candidates.sort(compare)
  if (candidates.some((cell, at) => at > 0 && compare(candidates[at - 1], cell) === 0)) {
    throw new LaplaceError('INVALID_INPUT', 'Two of the true cells have the same key.')
  }
  return candidates
}

/** Sums that a double holds go through the kernel together. Each other one is noised on its own, by the same law. */
function noiseSums({ sampler }: Part, { exponent }: Grid, sums: ExactSums, size: number): Float64Array {
  const step = powerOfTwo(exponent)
  const noisy = newDoubles(size)
  for (let cell = 0; cell < size; cell++) {
    const sum = sums.asDouble(cell) * step
    if (Number.isFinite(sum)) noisy[cell] = sum
  }
  sampler.noiseArray(noisy, noisy)
  for (let cell = 0; cell < size; cell++) {
    if (Number.isFinite(sums.asDouble(cell) * step)) continue
    const released = sampler.noiseExact({ mantissa: sums.get(cell), exponent })
    noisy[cell] = Math.min(Math.max(released, -Number.MAX_VALUE), Number.MAX_VALUE)
  }
  return noisy
}
