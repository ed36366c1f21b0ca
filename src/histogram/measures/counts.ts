import { allocateOrRefuse } from '../../base/arrays.js'
import type { Plan } from '../plan/plan.js'
import { ABSENT } from '../records/rows.js'

/** One number a cell. Which type it is follows from the plan, never from the data. */
export type CellValues = Float64Array | Int32Array

/** Whether a plan's counts take four bytes a cell. Where doubles would fill over 256 MB, memory is most of the cost. */
export function hasNarrowCounts({ domain, measure, count }: Plan): boolean {
  if (!domain.isPublic || measure.kind !== 'count' || count === undefined) return false
  return domain.size > 2 ** 25 && count.sampler.scale <= 2 ** 24
}

export function newCounts(plan: Plan, size: number): CellValues {
  return hasNarrowCounts(plan) ? allocateOrRefuse(size, () => new Int32Array(size)) : newDoubles(size)
}

export function newDoubles(size: number): Float64Array {
  return allocateOrRefuse(size, () => new Float64Array(size))
}

/** Where a count stops. Wrapping or rounding could magnify one person's part in it, and stopping cannot. */
export function largestCountIn(counts: CellValues): number {
  return counts.BYTES_PER_ELEMENT === 4 ? 2 ** 31 - 1 : Number.MAX_SAFE_INTEGER
}

/** Adds each row's amount, or else 1, to its cell. */
export function addCounts(counts: CellValues, cells: Int32Array, amounts?: Float64Array): void {
  const largest = largestCountIn(counts)
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row]
    if (cell === ABSENT) continue
    const count = counts[cell] + (amounts === undefined ? 1 : amounts[row])
    counts[cell] = Math.min(count, largest)
  }
}

/** Adds each tally to its cell, which without `cells` is its own index. Returns how much it added. */
export function addTallies(counts: CellValues, tallies: Int32Array, cells?: Int32Array): number {
  const largest = largestCountIn(counts)
  let added = 0
  for (let index = 0; index < tallies.length; index++) {
    const cell = cells === undefined ? index : cells[index]
    if (cell === ABSENT) continue
    const count = counts[cell] + tallies[index]
    counts[cell] = Math.min(count, largest)
    added += tallies[index]
  }
  return added
}
