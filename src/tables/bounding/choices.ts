import { type EntropyPool, entropyFailure } from '../../base/entropy.js'
import { withRoom } from '../../base/growth.js'
import { NO_INTEGERS } from './moves.js'

/** Each try passes with a probability above 1/2, so fair bits never need this many. */
const MOST_TRIES = 1000
const MOST_BUFFERED = 8192

/** Uniform random choices, with no bias at all. Call `wipe` after the last: the bits tell which rows were kept. */
export class Choices {
  readonly #pool: EntropyPool
  readonly #halves: Uint16Array
  #next: number
  #tries: Int32Array = NO_INTEGERS
  #room: Int32Array = NO_INTEGERS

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

  /**
   * Finishes a choice below `count` whose first try was made elsewhere: `product` is `count` times 16 fresh bits. There
   * is no need if its lower half is at least `count`, which a large count never allows.
   */
  settle(product: number, count: number): number {
    return count <= 2 ** 16 && (product & 0xffff) >= 0x10000 % count ? product >>> 16 : this.below(count)
  }

  /** 16 fresh bits for each of some choices. They last until `wipe`. */
  firstTries(length: number): Uint16Array {
    this.#tries = withRoom(this.#tries, (length + 1) >> 1)
    this.#pool.fill(new Uint8Array(this.#tries.buffer, 0, 2 * length))
    return new Uint16Array(this.#tries.buffer, 0, length)
  }

  /** Room for what some choices come to, which is wiped with the rest. */
  room(length: number): Int32Array {
    this.#room = withRoom(this.#room, length)
    return this.#room
  }

  /**
   * Moves a uniform sample of `cap` items to the front of those from `start` to `end`. The items from `firstNew` on
   * are new. Before them came `earlier` others, of which a uniform sample of up to `cap` is at the front already.
   */
  sample(items: Int32Array, start: number, firstNew: number, end: number, earlier: number, cap: number): void {
    if (end - start <= cap) return
    if (earlier === 0) {
      // The start of a Fisher–Yates shuffle: each place takes any of the remaining items with the same chance.
      for (let at = start; at < start + cap; at++) swap(items, at, at + this.below(end - at))
      return
    }
    // Algorithm R (Vitter, 1985): the nth item draws one of n slots, and takes it if the sample has such a slot.
    for (let at = Math.max(firstNew, start + cap); at < end; at++) {
      const slot = this.below(earlier + (at - firstNew) + 1)
      // All ones if it has. A branch on that could not be predicted.
      const isTaken = (slot - cap) >> 31
      swap(items, at, ((start + slot) & isTaken) | (at & ~isTaken))
    }
  }

  wipe(): void {
    for (const secrets of [this.#halves, this.#tries, this.#room]) secrets.fill(0)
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

function swap(items: Int32Array, first: number, second: number): void {
  const item = items[first]
  items[first] = items[second]
  items[second] = item
}

function notRandom(): Error {
  return entropyFailure('The entropy source is not random: its bits never settle on a choice of rows.')
}
