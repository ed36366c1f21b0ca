// An engine whose SIMD is wrong would give wrong noise and no error, so the kernel must give known answers before it is used.
// Code is slow the first time that it runs, so this writes the few table entries that it reads, and calls little else.
import { centreOf, logEntry } from '../rungs/table.js'
import type { Instance } from './instance.js'

/** What the specification gives for these cells, as test/kernel/backend/self-test.test.ts shows. */
export const KNOWN_ANSWERS = '2,1,1,1,1,16188.104675292969'

/** The short rungs' bits, which put U from 24/128 up. */
export function shortByte(at: number): number {
  return ((at * at * 32) & 128) | (24 + ((at * 43 + 18) % 104))
}

/** The other rungs' bits, which put U from 96/128 to 100/128. */
export function longByte(at: number): number {
  return ((at * at * 29 + at * 83) & 0x83) | 0x60
}

/** Noises 16 sevens at scale 1 on the short rungs, and at 1,000 on the others. The memory must be new. */
export function selfTest({ kernel, buffer }: Instance): void {
  const bytes = new Int8Array(buffer)
  const [shortBits, bits, edges, at] = [+kernel.SHORT_BITS, +kernel.BITS, +kernel.EDGES, +kernel.STAGED]
  // The first cell's bits stay zero, so that every rung must hand it over.
  for (let byte = 2; byte < 32; byte++) bytes[shortBits + byte] = shortByte(byte)
  for (let byte = 6; byte < 96; byte++) bytes[bits + byte] = longByte(byte)
  // At scale 1, |K| steps from 2 to 1 at U = 25.3/128, and to 0 at 68.8/128.
  bytes.fill(1, edges + 131, edges + 136).fill(-1, edges + 144, edges + 160)
  bytes[edges] = -1
  bytes[edges + 147] = 25
  bytes[edges + 152] = 68
  new Int16Array(buffer, +kernel.TABLE, 8812).fill(1, 3243).fill(2, 3072, 3242).fill(-1, 0, 1)
  const logs = new Float64Array(buffer, +kernel.LOGS)
  for (let entry = 7424; entry < 7456; entry++) logs[entry] = logEntry(centreOf(entry))

  const integers = new Int32Array(buffer, at, 16).fill(7)
  const doubles = new Float64Array(buffer, at + 64, 16).fill(7)
  const undecided = [kernel.edgeRung?.(16)]
  kernel.addToInt32(at, 16, 2)
  undecided.push(kernel.fixedRung?.(16, 1000, -1.25e-4, 2 ** -32, 1e-5))
  kernel.addToInt32(at, 16, 4)
  undecided.push(kernel.tableRung(16))
  kernel.addToFloat64(at + 64, 16, 2)
  undecided.push(kernel.doubleRungIntegers(16, 6, 1000, -1.25e-4, 0.499, 1e-5))
  kernel.addToFloat64(at + 64, 16, 8)
  undecided.push(kernel.doubleRungReals(at + 64, 16, false, 1000, 2 ** -15, 1.52e-5, 2e-9))
  let sum = 0
  for (let cell = 2; cell < 16; cell++) sum += cell * (integers[cell] + 3 * doubles[cell])
  // Staging assumes that its region starts as zeros. The tables need no erasing, since they are rebuilt before they are read.
  bytes.fill(0, at, at + 192)
  const answers = `${undecided},${sum}`
  if (answers !== KNOWN_ANSWERS) throw new Error(`its self-test gave ${answers}`)
}
