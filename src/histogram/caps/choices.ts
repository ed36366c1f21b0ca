import { type EntropyPool, entropyFailure } from '../../base/entropy.js'
import { withRoom } from '../../base/growth.js'

/** Each try passes with a probability above 1/2, so fair bits never need this many. */
const MOST_TRIES = 1000
const MOST_BUFFERED = 8192

/** Uniform random choices, with no bias at all. Call `wipe` after the last: the bits tell which rows were kept. */
export class Choices {
  readonly #pool: EntropyPool
  readonly #halves: Uint16Array
  #next: number
  #room: Int32Array = new Int32Array(0)

  /** Nothing is drawn before the first choice. `expected` only sizes the buffer. */
  constructor(pool: EntropyPool, expected: number) {
    this.#pool = pool
    this.#halves = new Uint16Array(Math.min(expected + 1, MOST_BUFFERED))
    this.#next = this.#halves.length
  }

  /** A uniform integer from 0 to `count` − 1, for a count below 2³¹. */
  below(count: number): number {
    if (count > 2 ** 15) return this.#belowLarge(count)
    // Lemire's method: each result has equally many products whose lower half is at least 2¹⁶ mod count.
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const product = Math.imul(this.#sixteenBits(), count)
      const lower = product & 0xffff
      if (lower >= count || lower >= 0x10000 % count) return product >> 16
    }
    throw notRandom()
  }

  /** Room for `length` choices, which lasts until more is asked for and is wiped with the rest. */
  room(length: number): Int32Array {
    if (length > this.#room.length) this.#room = withRoom(this.#room.fill(0), length)
    return this.#room.subarray(0, length)
  }

  /** Replaces each number n that is at least `least` by a uniform integer from 0 to n. */
  upToEach(numbers: Int32Array, least: number): void {
    for (let at = this.#upToMost(numbers, 0, least); at < numbers.length; at = this.#upToMost(numbers, at + 1, least)) {
      if (numbers[at] >= least) numbers[at] = this.below(numbers[at] + 1)
    }
  }

  wipe(): void {
    this.#room.fill(0)
    this.#halves.fill(0)
    this.#next = this.#halves.length
    this.#pool.wipeUsed()
  }

  /**
   * The first try of `below`, for each number from `start` on. It stops at one that is large, that finds no bits left,
   * or whose try might fail. Those bits are left for `below` to judge.
   */
  #upToMost(numbers: Int32Array, start: number, least: number): number {
    const halves = this.#halves
    let next = this.#next | 0
    let at = start | 0
    for (; at < numbers.length; at++) {
      const most = numbers[at]
      if (next === halves.length) break
      // All ones if a draw is needed. A branch on that could not be predicted.
      const isDrawn = ~((most - least) >> 31)
      const product = Math.imul(halves[next], most + 1)
      if ((((32_767 - most) | ((product & 0xffff) - most - 1)) & isDrawn) < 0) break
      numbers[at] = ((product >> 16) & isDrawn) | (most & ~isDrawn)
      next = (next - isDrawn) | 0
    }
    this.#next = next
    return at
  }

  #belowLarge(count: number): number {
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const bits = ((this.#sixteenBits() & 0x7fff) << 16) | this.#sixteenBits()
      const remainder = bits % count
      // The last run of `count` numbers may be cut short, and would favour small remainders.
      if (bits - remainder <= 2 ** 31 - count) return remainder
    }
    throw notRandom()
  }

  #sixteenBits(): number {
    if (this.#next === this.#halves.length) {
      this.#pool.fill(new Uint8Array(this.#halves.buffer))
      this.#next = 0
    }
    return this.#halves[this.#next++]
  }
}

function notRandom(): Error {
  return entropyFailure('The entropy source is not random: its bits never settle on a choice of rows.')
}
