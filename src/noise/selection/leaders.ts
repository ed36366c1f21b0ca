// Keeps the best few of a stream of noisy values, in a heap with the worst of them at its root.
//
// Ties go by a uniform real number that each index has, whatever the data. Its digits are drawn only when a comparison
// needs them, and are then kept, so the order is the same as if all had been drawn beforehand.
import { type BitSource, entropyFailure } from '../../base/entropy.js'

interface Entry {
  index: number
  /** Exact. JavaScript compares a number with a bigint exactly. */
  noisy: number | bigint
  /** The digits of its tie-breaker so far, 32 at a time. */
  readonly digits: number[]
}

/** Fair bits agree in this many words with probability 2⁻¹⁰²⁴. */
const MOST_TIED_WORDS = 32

const emptyEntry = (): Entry => ({ index: -1, noisy: Number.NEGATIVE_INFINITY, digits: [] })

export class Leaders {
  readonly #heap: Entry[] = []
  readonly #places: number
  readonly #bits: BitSource
  /** Holds each new value. A loser's entry is used again, so that nothing is allocated for most values. */
  #challenger: Entry = emptyEntry()

  constructor(places: number, bits: BitSource) {
    this.#places = places
    this.#bits = bits
  }

  /** A value that rounds to a double below this cannot take a place, because rounding keeps order. */
  get cutoff(): number {
    return this.#heap.length < this.#places ? Number.NEGATIVE_INFINITY : Number(this.#heap[0].noisy)
  }

  offer(index: number, noisy: number | bigint): void {
    const heap = this.#heap
    const entry = this.#challenger
    entry.index = index
    entry.noisy = noisy
    entry.digits.length = 0
    if (heap.length < this.#places) {
      heap.push(entry)
      this.#challenger = emptyEntry()
      if (heap.length === this.#places) for (let at = (heap.length >> 1) - 1; at >= 0; at--) this.#sink(at)
    } else if (this.#beats(entry, heap[0])) {
      this.#challenger = heap[0]
      heap[0] = entry
      this.#sink(0)
    }
  }

  /** The leaders' indices, best first. */
  ranking(): number[] {
    return [...this.#heap].sort((a, b) => (a === b ? 0 : this.#beats(a, b) ? -1 : 1)).map(({ index }) => index)
  }

  wipe(): void {
    for (const entry of [...this.#heap, this.#challenger]) {
      entry.noisy = 0
      entry.digits.fill(0)
    }
  }

  #sink(from: number): void {
    const heap = this.#heap
    for (let at = from, child = 2 * at + 1; child < heap.length; at = child, child = 2 * at + 1) {
      if (child + 1 < heap.length && this.#beats(heap[child], heap[child + 1])) child++
      const parent = heap[at]
      if (!this.#beats(parent, heap[child])) return
      heap[at] = heap[child]
      heap[child] = parent
    }
  }

  #beats(one: Entry, other: Entry): boolean {
    if (one.noisy > other.noisy) return true
    if (one.noisy < other.noisy) return false
    for (let at = 0; at < MOST_TIED_WORDS; at++) {
      if (at === one.digits.length) one.digits.push(this.#bits.uint32() | 0)
      if (at === other.digits.length) other.digits.push(this.#bits.uint32() | 0)
      if (one.digits[at] !== other.digits[at]) return one.digits[at] > other.digits[at]
    }
    throw entropyFailure('The entropy source is not random: its bits never break a tie.')
  }
}
