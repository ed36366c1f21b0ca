// Runs one rung in a kernel, on the bits in its workspace. Each function gives the number of cells left undecided.
import type { TypedArray } from '../base/arrays.js'
import { powerOfTwo } from '../exact/dyadic.js'
import type { Kernel } from './backend/instance.js'
import type { Workspace } from './backend/workspace.js'
import type { WordShape } from './rungs/handover.js'
import { batchSpreadOf, type DoubleMargins, doubleRoom, fixedSpreadOf, LINEAR_LOG_ERROR } from './rungs/margins.js'

/** A rung of a batch, and the words that it reads. */
export interface Rung extends WordShape {
  readonly name: 'edges' | 'table' | 'fixed' | 'double'
  /** Whether what the 8-bit rung hands over goes through the 16-bit rung, which pays only in a long batch. */
  readonly hasTableBelow?: boolean
}

/** For reals too. It hands over about two in a thousand, which costs less than a sixth byte for all. */
export const DOUBLE_RUNG: Rung = { name: 'double', wordBytes: 5 }
/** The only rung whose logarithm is refined, and whose noise is f64. */
export const WIDE_RUNG: Rung = { name: 'double', wordBytes: 6 }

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
): number {
  const { kernel } = workspace
  const { scale, offset } = margins
  workspace.tables.logs.prepare(margins)
  if (name === 'fixed' && kernel.fixedRung) {
    const halfWidth = powerOfTwo(-8 * drawnBytes)
    const listed = kernel.fixedRung(count, scale, offset, halfWidth, fixedSpreadOf(scale, halfWidth))
    return withoutPadding(workspace, listed, count)
  }
  const room = wordBytes === WIDE_RUNG.wordBytes ? margins.room : doubleRoom(scale, 1, LINEAR_LOG_ERROR)
  const listed = kernel.doubleRungIntegers(count, wordBytes, scale, offset, room, batchSpreadOf(margins, drawnBytes))
  return withoutPadding(workspace, listed, count)
}

/** The two sides of the 64-bit rung's test for a batch of reals. */
export function realTestOf(margins: DoubleMargins): { room: number; spread: number } {
  const { scale, step } = margins
  const room = doubleRoom(scale, step, LINEAR_LOG_ERROR)
  return { room, spread: batchSpreadOf(margins, DOUBLE_RUNG.wordBytes) }
}

/** Noises reals that the kernel can reach, in place. Undecided cells keep their value. */
export function runRealRung(workspace: Workspace, margins: DoubleMargins, cells: TypedArray): number {
  const { scale, step } = margins
  const { byteOffset, length } = cells
  const { room, spread } = realTestOf(margins)
  const isSingle = cells.BYTES_PER_ELEMENT === 4
  workspace.tables.logs.prepare(margins)
  const listed = workspace.kernel.doubleRungReals(byteOffset, length, isSingle, scale, step, room, spread)
  return withoutPadding(workspace, listed, length)
}

function withoutPadding({ undecided }: Workspace, listed: number, count: number): number {
  let kept = listed
  while (kept > 0 && undecided[kept - 1] >= count) kept--
  return kept
}
