import { type EntropyPool, entropyFailure } from '../../base/entropy.js'

/** Each try passes with a probability above 1/2, so fair bits never need this many. */
const MOST_TRIES = 1000
const MOST_BUFFERED = 8192

/** Uniform random choices, with no bias at all. Call `wipe` after the last: the bits tell which rows were kept. */
export class Choices {
  readonly #pool: EntropyPool
  readonly #halves: Uint16Array
  #next: number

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

  wipe(): void {
    this.#halves.fill(0)
    this.#next = this.#halves.length
    this.#pool.wipeUsed()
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
