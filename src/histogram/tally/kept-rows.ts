import { withRoom } from '../../base/growth.js'
import type { Cap } from '../caps/caps.js'
import { scaleToTotal, stepsOf } from '../measures/grid.js'
import type { Plan } from '../plan/plan.js'
import type { TrueCells } from '../release/noising.js'

/** Walks the rows that each unit keeps, and adds them to whichever of the counts and sums are given. */
export function addKeptRows(
  { measure, grid }: Plan,
  cap: Cap,
  units: number,
  { counts, sums }: TrueCells,
): { rowsKept: number; unitsCapped: number } {
  const { rows } = cap
  let rowsKept = 0
  let unitsCapped = 0
  let unitCells = new Int32Array(0)
  let unitSteps = new Float64Array(0)
  for (let unit = 0; unit < units; unit++) {
    let isCapped = cap.hasLostGroups(unit)
    let kept = 0
    for (let index = 0; index < cap.groupCountOf(unit); index++) {
      const group = cap.groupOf(unit, index)
      const start = rows.startOf(group)
      const length = rows.keptBy(group)
      isCapped ||= rows.isOverCap(group)
      if (counts) for (let at = start; at < start + length; at++) counts[rows.items[at]]++
      if (grid) {
        unitCells = withRoom(unitCells, kept + length)
        unitSteps = withRoom(unitSteps, kept + length)
        for (let at = 0; at < length; at++) {
          unitCells[kept + at] = rows.items[start + at]
          unitSteps[kept + at] = rows.values[start + at]
        }
      }
      kept += length
    }
    if (grid) {
      if (measure.kind === 'scaledSum') isCapped = scaleToTotal(grid, unitSteps, kept) || isCapped
      else for (let at = 0; at < kept; at++) unitSteps[at] = stepsOf(grid, unitSteps[at])
      if (sums) for (let at = 0; at < kept; at++) sums.add(unitCells[at], unitSteps[at])
    }
    rowsKept += kept
    if (isCapped) unitsCapped++
  }
  return { rowsKept, unitsCapped }
}
