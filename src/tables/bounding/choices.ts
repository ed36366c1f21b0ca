import { type EntropyPool, entropyFailure } from '../../base/entropy.js'

/** Each try passes with a probability above 1/2, so fair bits never need this many. */
const MOST_TRIES = 1000
const BLOCK = 4096

/**
 * Finds the slot of each item in a reservoir of `size`. `items` holds how many came before each in its group. One that
 * finds the reservoir full gets a uniform choice from 0 to that number in its place, with no bias at all.
 */
export function chooseSlots(items: Int32Array, size: number, pool: EntropyPool): void {
  const bits = new Uint16Array(Math.min(items.length, BLOCK))
  const bytes = new Uint8Array(bits.buffer)
  try {
    for (let start = 0; start < items.length; start += BLOCK) {
      const block = items.subarray(start, start + BLOCK)
      pool.fill(bytes, 2 * block.length)
      chooseFromBits(block, size, bits, pool)
    }
  } finally {
    // The bits tell which rows were kept.
    bits.fill(0)
    pool.wipeUsed()
  }
}

/**
 * Lemire's method: of the products of `count` and 16 bits, each upper half has equally many whose lower half is at least
 * 2¹⁶ mod `count`. A lower half of at least `count` passes with no division, which a count of 2¹⁶ or more never has.
 */
function chooseFromBits(items: Int32Array, size: number, bits: Uint16Array, pool: EntropyPool): void {
  const slots = size | 0
  for (let at = 0; at < items.length; at++) {
    const earlier = items[at]
    const count = (earlier + 1) | 0
    const product = Math.imul(bits[at], count)
    let drawn = product >>> 16
    if ((product & 0xffff) < count && earlier >= slots) {
      if (count > 0x10000 || (product & 0xffff) < 0x10000 % count) drawn = below(count, pool) | 0
    }
    // All ones if a slot is still free. The processor could not predict a branch on that.
    const isFree = (earlier - slots) >> 31
    items[at] = (earlier & isFree) | (drawn & ~isFree)
  }
}

/** A uniform whole number from 0 to `count` − 1, for a count below 2³¹. */
function below(count: number, pool: EntropyPool): number {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const bits = ~pool.int32() & 0x7fffffff
    const remainder = bits % count
    // The last run of `count` numbers may be cut short, and would favour small remainders. The bits are inverted so that
    // a source of zeros falls in it, and is refused.
    if (bits - remainder <= 2 ** 31 - count) return remainder
  }
  throw entropyFailure('The entropy source is not random: its bits never settle on a choice of rows.')
}
