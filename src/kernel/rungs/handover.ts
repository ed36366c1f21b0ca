// Takes the cells that a batch's rung left undecided down the ladder, each with the bits that it already has. Up to
// a few in a hundred come here, so they go by blocks in short loops, which lets the processor overlap their logarithms.
import type { NumberArray } from '../../base/arrays.js'
import type { BitSource } from '../../base/entropy.js'
import type { ContinuousCell, DiscreteCell } from './cell.js'
import { decideSize, negativeLog, signOf, uniformOf } from './scalar-rung.js'

/** The undecided cells that are finished together. */
export const HANDED_BLOCK = 128

/** The length of each cell's word. If only its first `drawnBytes` are random, the rest are zero. */
export interface WordShape {
  readonly wordBytes: number
  readonly drawnBytes?: number
}

export interface Handed {
  /** The cells' words from 8 bytes before their start, so that 8 bytes can be read that end with any word. */
  readonly words: DataView
  /** The cells that the last rung handed over, in order. */
  readonly undecided: Int32Array
  /** The first 64 bits of each of a block of them, upper half first; the same as bytes; and each one's −ln U. */
  readonly handedHalves: Int32Array
  readonly handedBytes: Uint8Array
  readonly handedExponentials: Float64Array
  /** Whether those need wiping. */
  hasHanded: boolean
}

/** Selects the first `count` bits of 32. */
function leadingBits(count: number): number {
  return count >= 32 ? -1 : count > 0 ? ~(-1 >>> count) : 0
}

/** Sets `handedHalves` to the first 64 bits of a block of undecided cells: each word's own bits, then fresh ones. */
function extendWords(workspace: Handed, first: number, count: number, shape: WordShape, bits: BitSource): void {
  const { words, undecided, handedHalves: halves } = workspace
  const { wordBytes, drawnBytes = wordBytes } = shape
  const ownHigh = leadingBits(8 * drawnBytes)
  const ownLow = leadingBits(8 * drawnBytes - 32)
  workspace.hasHanded = true
  bits.fill(workspace.handedBytes, 8 * count)
  for (let at = 0; at < count; at++) {
    const low = (undecided[first + at] + 1) * wordBytes
    halves[2 * at] = (words.getInt32(low + 4, true) & ownHigh) | (halves[2 * at] & ~ownHigh)
    halves[2 * at + 1] = (words.getInt32(low, true) & ownLow) | (halves[2 * at + 1] & ~ownLow)
  }
}

/** Gives `store` the noise of each of the first `listed` undecided cells. */
export function finishIntegers(
  workspace: Handed,
  listed: number,
  shape: WordShape,
  law: DiscreteCell,
  bits: BitSource,
  store: (cell: number, k: number | bigint) => void,
): void {
  const { undecided, handedHalves: halves, handedExponentials: exponentials } = workspace
  const { scale, offset, room } = law.margins
  const { spread } = law
  for (let first = 0; first < listed; first += HANDED_BLOCK) {
    const count = Math.min(listed - first, HANDED_BLOCK)
    extendWords(workspace, first, count, shape, bits)
    for (let at = 0; at < count; at++) exponentials[at] = negativeLog(uniformOf(halves[2 * at], halves[2 * at + 1]))
    for (let at = 0; at < count; at++) {
      const high = halves[2 * at]
      const low = halves[2 * at + 1]
      const size = decideSize(exponentials[at] * scale, uniformOf(high, low), offset, room, spread)
      store(undecided[first + at], size >= 0 ? signOf(high) * size + 0 : law.specified(high, low))
    }
  }
}

/** Noises the first `listed` undecided of `cells`, which still hold their values. */
export function finishReals(
  workspace: Handed,
  listed: number,
  shape: WordShape,
  law: ContinuousCell,
  bits: BitSource,
  cells: NumberArray,
): void {
  const { undecided, handedHalves: halves } = workspace
  for (let first = 0; first < listed; first += HANDED_BLOCK) {
    const count = Math.min(listed - first, HANDED_BLOCK)
    extendWords(workspace, first, count, shape, bits)
    for (let at = 0; at < count; at++) {
      const cell = undecided[first + at]
      cells[cell] = law.release(cells[cell], halves[2 * at], halves[2 * at + 1])
    }
  }
}
