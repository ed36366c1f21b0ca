import { withRoom } from '../../base/growth.js'

const CARRY = 2 ** 52

/** One exact integer a cell, of magnitude below 2¹⁰⁵. Each is held as high·2⁵² + low, with |low| < 2⁵². */
export class ExactSums {
  /** Low and high, by turns. */
  #parts: Float64Array = new Float64Array(0)

  constructor(cells: number) {
    this.reserve(cells)
  }

  /** Makes room for this many cells. New ones are zero. */
  reserve(cells: number): void {
    this.#parts = withRoom(this.#parts, 2 * cells)
  }

  /** Adds a whole number of magnitude below 2⁵². The new low part is below 2⁵³, so it is not rounded. */
  add(cell: number, steps: number): void {
    const parts = this.#parts
    const low = parts[2 * cell] + steps
    // `CARRY` is written out, or each row would pay for a division.
    const carry = Math.trunc(low * 2 ** -52)
    parts[2 * cell] = low - carry * 2 ** 52
    parts[2 * cell + 1] += carry
  }

  set(cell: number, steps: bigint): void {
    this.#parts[2 * cell] = Number(steps % BigInt(CARRY))
    this.#parts[2 * cell + 1] = Number(steps / BigInt(CARRY))
  }

  get(cell: number): bigint {
    return BigInt(this.#parts[2 * cell + 1]) * BigInt(CARRY) + BigInt(this.#parts[2 * cell])
  }

  /** The sum if a double holds it exactly, or else NaN. */
  asDouble(cell: number): number {
    const low = this.#parts[2 * cell]
    const high = this.#parts[2 * cell + 1] * CARRY
    // High is zero or the larger part, so the subtraction is exact (Dekker's Fast2Sum).
    return high + low - high === low ? high + low : Number.NaN
  }
}
