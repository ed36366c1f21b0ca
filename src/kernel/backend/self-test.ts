// An engine whose SIMD is wrong would give wrong noise and no error, so the kernel must give known answers before it is used.
import type { NumberArray } from '../../base/arrays.js'
import { negativeLog } from '../rungs/scalar-rung.js'
import { centreOf } from '../rungs/table.js'
import type { Workspace } from './workspace.js'

/** What the specification gives for `answersOf`, as test/kernel/backend/self-test.test.ts shows. */
export const KNOWN_ANSWERS = '2,835,1,879,1,13885,1,13885,1,-14729.758880615234'

/** The fixed bits. The first cell's are zero, so that every rung must hand it over. */
export function fixedByte(at: number): number {
  return at < 5 ? 0 : (at * at * 29 + at * 83) & 255
}

/** Noises 16 cells at scale 1 on the short rungs, and at 1,000 on the others. */
function answersOf(workspace: Workspace): string {
  const { kernel, staging, tables, bits, shortBits } = workspace
  workspace.reserve(80, 16)
  for (let at = 0; at < 80; at++) {
    shortBits[at] = fixedByte(at + 3)
    // This keeps U above ½, so that one binade of the table of logarithms is enough.
    bits[at] = at < 5 ? 0 : fixedByte(at) | 64
  }
  const logs = new Float64Array(bits.buffer, +kernel.LOGS)
  for (let entry = 1792; entry < 1920; entry++) logs[entry] = negativeLog(centreOf(entry))
  // The true margins take BigInt, which is slow to start. These are wider.
  const margins = { scale: 1, step: 1, offset: -0.120114, room: 0.499 }
  tables.edges.prepare(margins)
  tables.sizes.prepare(margins)

  const at = +kernel.STAGED
  /** The number of undecided cells, and a sum of the results from the third on, weighted by their place. */
  const answer = (values: NumberArray, rung: () => number, add?: () => void): number[] => {
    const cells = staging.stage(values.fill(7), values)
    const listed = rung()
    add?.()
    let sum = 0
    for (let cell = 2; cell < 16; cell++) sum += cell * cells[cell]
    return [listed, sum]
  }
  const [integers, doubles] = [new Int32Array(16), new Float64Array(16)]
  const answers = [
    answer(
      integers,
      () => kernel.edgeRung?.(16) ?? 0,
      () => kernel.addToInt32(at, 16, 2),
    ),
    answer(
      doubles,
      () => kernel.tableRung(16),
      () => kernel.addToFloat64(at, 16, 2),
    ),
    answer(
      integers,
      () => kernel.singleRung?.(16, 1000, -1.25e-4, 0.499, 0, 1000) ?? 0,
      () => kernel.addToInt32(at, 16, 4),
    ),
    answer(
      doubles,
      () => kernel.doubleRungIntegers(16, 4, false, 1000, -1.25e-4, 0.499, 1e-5),
      () => kernel.addToFloat64(at, 16, 4),
    ),
    answer(doubles, () => kernel.doubleRungReals(at, 16, 5, false, 1000, 2 ** -15, 1.52e-5, 2e-9)),
  ]
  tables.edges.erase()
  tables.sizes.erase()
  workspace.wipe()
  return answers.join()
}

export function selfTest(workspace: Workspace): void {
  const answers = answersOf(workspace)
  if (answers !== KNOWN_ANSWERS) throw new Error(`its self-test gave ${answers}`)
}
