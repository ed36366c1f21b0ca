// From true cells to noisy ones.
import { CHARGE } from '../../base/spending.js'
import type { NoiseOptions } from '../../kernel/sampler.js'
import type { PublicDomain } from '../keys/domain.js'
import type { Counts } from '../measures/count.js'
import type { Part } from '../measures/measure.js'
import type { Plan } from '../plan/plan.js'
import type { TrueCells, TrueTable } from '../tally/true-cells.js'
import { shownCells } from './empty-cells.js'
import { inKeyOrder } from './key-order.js'
import {
  cellsOfKeys,
  keysOfCells,
  type NoisyTable,
  noisyTableOf,
  select,
  selectRows,
  shownPositions,
  shownRows,
} from './noisy-cells.js'

/** Charges the plan's budget, unless the entropy source is broken. */
export function charge({ pool, budget, epsilon, delta }: Plan): void {
  pool.check()
  budget?.[CHARGE](epsilon, delta)
}

export function chargeAndNoise(plan: Plan, cells: TrueCells): NoisyTable[] {
  charge(plan)
  return noiseCells(plan, cells)
}

/** Noises the cells of a plan that has been charged. */
export function noiseCells({ source }: Plan, { tables }: TrueCells): NoisyTable[] {
  return tables.map((truth) => {
    const { domain, selection, hide } = truth.table
    if (selection) return noiseUnknownKeys(truth, selection.count, selection.threshold)
    if (hide && domain.isPublic && !domain.isDense)
      return noiseLargeDomain(truth, domain, Math.ceil(hide.least), source)
    return noisyTableOf(truth.table, undefined, (part) => truth.totalsOf(part).noise(undefined))
  })
}

function noiseUnknownKeys(truth: TrueTable, count: Part, threshold: number): NoisyTable {
  const cells = occupiedCells(truth, count)
  const counts = truth.totalsOf(count).noise(cells)
  // From here on everything is copied out, so that no buffer of the result has room for the keys that failed.
  const passed = shownPositions(counts, threshold)
  const chosen = select(cells, passed)
  const noisy = noisyTableOf(truth.table, truth.keysOf(new Int32Array(chosen)), (part) =>
    part === count ? Float64Array.from(select(counts, passed)) : truth.totalsOf(part).noise(chosen),
  )
  return selectRows(noisy, shownRows(truth.table, noisy))
}

function noiseLargeDomain(truth: TrueTable, domain: PublicDomain, least: number, source: NoiseOptions): NoisyTable {
  const [count] = truth.table.parts
  const cells = occupiedCells(truth, count)
  const keys = truth.keysOf(new Int32Array(cells))
  const occupied = { cells: cellsOfKeys(domain, keys, cells.length), values: truth.totalsOf(count).noise(cells) }
  const shown = shownCells(occupied, domain.size, least, count.sampler, source)
  return noisyTableOf(truth.table, keysOfCells(domain, shown.cells), () => shown.values)
}

/** The cells that hold a row, in the order of their keys: the order of arrival would tell about the rows. */
function occupiedCells(truth: TrueTable, count: Part): number[] {
  return inKeyOrder(truth, shownPositions((truth.totalsOf(count) as Counts).values, 1))
}
