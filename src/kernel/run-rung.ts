// Runs one rung in a kernel, on the bits in its workspace. Each function gives the number of cells left undecided.
import type { TypedArray } from '../base/arrays.js'
import type { Kernel } from './backend/instance.js'
import type { Workspace } from './backend/workspace.js'
import type { WordShape } from './rungs/handover.js'
import { batchSpreadOf, type DoubleMargins, singleMargins, singleSpreadOf } from './rungs/margins.js'

/** A rung of a batch, and the words that it reads. */
export interface Rung extends WordShape {
  readonly name: 'edges' | 'table' | 'single' | 'double'
}

/** Looks discrete noise up. */
export function runShortRung({ kernel, tables }: Workspace, rung: Rung, margins: DoubleMargins, count: number): number {
  const isEdges = rung.name === 'edges'
  ;(isEdges ? tables.edges : tables.sizes).prepare(margins)
  // `integerRung` picks the 8-bit rung only for a kernel that has it.
  return isEdges ? (kernel as Required<Kernel>).edgeRung(count) : kernel.tableRung(count)
}

/** Works out discrete noise from a logarithm. */
export function runLongRung(
  workspace: Workspace,
  { name, wordBytes, drawnBytes = wordBytes }: Rung,
  margins: DoubleMargins,
  count: number,
  isWide: boolean,
): number {
  const { kernel } = workspace
  if (name === 'single' && kernel.singleRung) {
    const { scale, offset, room, drift } = singleMargins(margins)
    const spread = singleSpreadOf(scale, drawnBytes)
    return withoutPadding(workspace, kernel.singleRung(count, scale, offset, room, drift, spread), count)
  }
  const { scale, offset, room } = margins
  const spread = batchSpreadOf(margins, drawnBytes)
  workspace.tables.logs.prepare(margins)
  const listed = kernel.doubleRungIntegers(count, wordBytes, isWide, scale, offset, room, spread)
  return withoutPadding(workspace, listed, count)
}

/** Noises reals that the kernel can reach, in place. Undecided cells keep their value. */
export function runRealRung(
  workspace: Workspace,
  { wordBytes }: Rung,
  margins: DoubleMargins,
  cells: TypedArray,
): number {
  const { scale, step, room } = margins
  const { byteOffset, length } = cells
  const isSingle = cells.BYTES_PER_ELEMENT === 4
  const spread = batchSpreadOf(margins, wordBytes)
  workspace.tables.logs.prepare(margins)
  const listed = workspace.kernel.doubleRungReals(byteOffset, length, wordBytes, isSingle, scale, step, room, spread)
  return withoutPadding(workspace, listed, length)
}

function withoutPadding({ undecided }: Workspace, listed: number, count: number): number {
  let kept = listed
  while (kept > 0 && undecided[kept - 1] >= count) kept--
  return kept
}
