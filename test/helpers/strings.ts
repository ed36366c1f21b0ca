// Bit strings for comparing the rungs with the specification.
import { poolFor } from '../../src/base/entropy.js'
import { negativeExpBounds } from '../../src/exact/bounds.js'
import { add, bitLength, floor, multiply, subtract, toDyadic } from '../../src/exact/dyadic.js'
import {
  continuousDecision,
  discreteDecision,
  gridExponent,
  offsetBounds,
  settle,
} from '../../src/exact/specification.js'
import { insecureSeededEntropy } from '../../src/testing.js'

/** `digits` are the first `length` digits of U, and `TAIL_WORD` repeats after them. `length + 1` is a multiple of 32. */
export interface BitString {
  isNegative: boolean
  digits: bigint
  length: number
}

const TAIL_WORD = 0x6a09e667
const LENGTH = 127

export function seededRandom(seed) {
  const pool = poolFor(insecureSeededEntropy(seed))
  const fraction = () => (pool.uint32() * 2 ** 21 + (pool.uint32() >>> 11)) / 2 ** 53
  const bits = (count) => {
    let value = 0n
    for (let drawn = 0; drawn < count; drawn += 32) value = (value << 32n) | BigInt(pool.uint32())
    return BigInt.asUintN(count, value)
  }
  return { fraction, bits, below: (limit) => Math.floor(fraction() * limit) }
}

/** The string's nth 32-bit word. The first begins with the sign. */
export function wordOf({ isNegative, digits, length }, n) {
  const places = length + 1 - 32 * (n + 1)
  if (places < 0) return TAIL_WORD
  return (Number(BigInt.asUintN(32, digits >> BigInt(places))) | (n === 0 && isNegative ? 0x80000000 : 0)) >>> 0
}

/** Writes the string's first bytes as a rung's word for one cell. */
export function writeWord(bits, cell, wordBytes, string) {
  const halves = [wordOf(string, 0), wordOf(string, 1)]
  for (let byte = 0; byte < wordBytes; byte++) {
    bits[(cell + 1) * wordBytes - 1 - byte] = halves[byte >> 2] >>> (24 - 8 * (byte & 3))
  }
}

/** A source whose bytes are nearly all zero, so that noise is about a thousand times its scale. */
export function farEntropy(seed) {
  const seeded = insecureSeededEntropy(seed)
  return (bytes) => {
    seeded(bytes)
    // Fair bytes at the end overwrite the pool's mark.
    for (let at = 0; at < bytes.length - 16; at++) if (bytes[at + 1] !== 1) bytes[at] = 0
  }
}

export function randomString(random): BitString {
  return { isNegative: random.below(2) === 1, digits: random.bits(LENGTH), length: LENGTH }
}

/** A string whose first digits, up to `mostZeros` of them, are zero. */
export function tailString(random, mostZeros): BitString {
  const zeros = 1 + random.below(mostZeros)
  const length = LENGTH + 32 * Math.ceil(zeros / 32)
  return { ...randomString(random), digits: random.bits(length - zeros), length }
}

/**
 * Makes strings that lie next to a U at which the result changes, on either side of it. The distances run from the
 * reach of the 16-bit rung's words to far below what the 64-bit rung can tell apart.
 */
export function boundaryStrings(kind, scale, random) {
  const lambda = toDyadic(scale)
  const c = multiply(lambda, { mantissa: offsetBounds(scale, 256).lower, exponent: -256 })
  const grid = gridExponent(scale)
  return (x = 0): BitString => {
    const isNegative = random.below(2) === 1
    // Half are where most of the law's weight is, and half are spread over all that 52 digits reach.
    const size = scale * (random.below(2) ? -Math.log(1 - random.fraction()) : 38 * random.fraction())
    let sizeAtBoundary = subtract(toDyadic(Math.ceil(size + 0.5)), c)
    if (kind === 'continuous') {
      const from = multiply(toDyadic(isNegative ? -1 : 1), typeof x === 'number' ? toDyadic(x) : x)
      const to = add(from, toDyadic(size))
      const steps = floor({ mantissa: to.mantissa, exponent: to.exponent - grid })
      sizeAtBoundary = subtract({ mantissa: 2n * steps + 3n, exponent: grid - 1 }, from)
    }
    const boundary = negativeExpBounds(sizeAtBoundary, lambda, LENGTH).lower
    const distance = random.bits(Math.max(1, bitLength(boundary) - 3 - random.below(65)))
    const digits = boundary + (random.below(2) ? distance : -distance)
    return { isNegative, digits: digits < 0n ? 0n : digits >> BigInt(LENGTH) ? boundary : digits, length: LENGTH }
  }
}

const discreteDecisions = new Map()

/** The specification's K for a whole string. */
export function specifiedNoise(scale, string) {
  if (!discreteDecisions.has(scale)) discreteDecisions.set(scale, discreteDecision(scale))
  return settle(string, () => TAIL_WORD, discreteDecisions.get(scale))
}

/** The specification's exact release of x for a whole string. */
export function specifiedRelease(scale, x, string) {
  return settle(string, () => TAIL_WORD, continuousDecision(scale, typeof x === 'number' ? toDyadic(x) : x))
}

/**
 * A source that plays one string to a ladder with one cell. Where the ladder asks for a word that it has part of
 * already, that part comes inverted, so that drawing it afresh gives a wrong result.
 */
export function sourceOf(string, wordBytes) {
  let known = 8 * wordBytes
  let hasGivenWord = false
  const invertedWhereKnown = (index) => {
    const knownBits = Math.max(0, known - 32 * index)
    return wordOf(string, index) ^ (knownBits >= 32 ? -1 : ~(-1 >>> knownBits))
  }
  return {
    fill(bits, count) {
      if (count === 0) return
      if (hasGivenWord && count < 8) {
        // A short rung's cell gets a second word of the same length.
        const both = new Uint8Array(2 * wordBytes)
        writeWord(both, 0, 2 * wordBytes, string)
        bits.set(both.subarray(0, wordBytes))
        known *= 2
      } else if (hasGivenWord) {
        new Int32Array(bits.buffer, bits.byteOffset, 2).set([0, 1].map(invertedWhereKnown))
        known = 64
      } else {
        writeWord(bits, 0, wordBytes, string)
      }
      hasGivenWord = true
    },
    uint32() {
      const word = invertedWhereKnown(known >> 5)
      known += 32 - (known % 32)
      return word >>> 0
    },
  }
}
