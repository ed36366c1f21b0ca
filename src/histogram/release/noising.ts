// From true cells to noisy ones.
import { LaplaceError } from '../../base/errors.js'
import { CHARGE } from '../../base/spending.js'
import type { Counts } from '../measures/count.js'
import type { CellValues, Part } from '../measures/measure.js'
import type { Plan } from '../plan/plan.js'
import type { KeyColumn, TrueCells, TrueTable } from '../tally/true-cells.js'
import {
  compareKeys,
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

/** Noises the cells of a plan that has been charged. */
export function noiseCells({ tables }: TrueCells): NoisyTable[] {
  return tables.map((truth) => {
    const { table } = truth
    const noise = (part: Part, cells?: readonly number[]): CellValues =>
      truth.totals[table.parts.indexOf(part)].noise(cells)
    if (table.selection === undefined) return noisyTableOf(table, undefined, noise)

    const { count, threshold } = table.selection
    const { cells, keys } = occupiedCells(truth, count)
    const counts = noise(count, cells)
    // From here on everything is copied out, so that no buffer of the result has room for the keys that failed.
    const passed = shownPositions(counts, threshold)
    const chosen = select(cells, passed)
    const chosenKeys = keys.map((column) => select(column, passed))
    const noisy = noisyTableOf(table, chosenKeys, (part) =>
      part === count ? Float64Array.from(select(counts, passed)) : noise(part, chosen),
    )
    return selectRows(noisy, shownRows(table, noisy))
  })
}

/** The cells that hold a row, in the order of their keys: the order of arrival would tell about the rows. */
function occupiedCells({ table, totals, keysOf }: TrueTable, count: Part): { cells: number[]; keys: KeyColumn[] } {
  const cells = shownPositions((totals[table.parts.indexOf(count)] as Counts).values, 1)
  const keys = keysOf(Int32Array.from(cells))
  const order = cells.map((_, at) => at).sort((a, b) => compareKeys(keys, a, b))
  if (order.some((at, rank) => rank > 0 && compareKeys(keys, order[rank - 1], at) === 0)) {
    throw new LaplaceError('INVALID_INPUT', 'Two of the true cells have the same key.')
  }
  return { cells: select(cells, order), keys: keys.map((column) => select(column, order)) }
}
