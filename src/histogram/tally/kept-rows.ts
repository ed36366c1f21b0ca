import type { Cap } from '../caps/cap.js'
import { scaleToTotal, stepsOf } from '../measures/grid.js'
import type { Plan } from '../plan/plan.js'
import type { TrueCells } from '../release/noising.js'

/** Walks the rows that each unit keeps, and adds them to whichever of the counts and sums are given. */
export function addKeptRows(
  { measure, grid }: Plan,
  cap: Cap,
  { counts, sums }: TrueCells,
): { rowsKept: number; units: number; unitsCapped: number } {
  const found = { rowsKept: 0, units: 0, unitsCapped: 0 }
  for (const { cells, values, units } of cap.kept()) {
    if (counts) for (const cell of cells) counts[cell]++
    for (let unit = 0, start = 0; unit < units.ends.length; start = units.ends[unit++]) {
      const steps = values[0]?.subarray(start, units.ends[unit])
      if (grid && 'lower' in measure)
        steps.set(steps.map((x) => stepsOf(grid, Math.min(Math.max(x, measure.lower), measure.upper))))
      else if (grid && scaleToTotal(grid, steps, steps.length)) units.isCapped[unit] = 1
      found.unitsCapped += units.isCapped[unit]
    }
    for (let row = 0; sums && row < cells.length; row++) sums.add(cells[row], values[0][row])
    found.rowsKept += cells.length
    found.units += units.ends.length
  }
  return found
}
