// Picks index i with probability proportional to e^(−distances[i]/scale), exactly.
//
// Each trial proposes an index uniformly and keeps it if scale·E is at least its distance beyond the least one, where
// E = −ln U. That has probability e^(−excess/scale), so the first index kept has the wanted law.
import { entropyFailure } from '../base/entropy.js'
import { lnBounds } from './bounds.js'
import { bitLength, compare, type Dyadic, multiply, subtract, toDyadic } from './dyadic.js'
import { type Decision, settle } from './specification.js'

/** Decides whether scale·E ≥ excess. */
export function keepDecision(scale: number, excess: Dyadic): Decision<boolean> {
  return ({ digits, length }) => {
    if (digits === 0n) return undefined
    const precision = 32 * Math.ceil(bitLength(digits) / 32) + 32
    const ln = (mantissa: bigint) => lnBounds({ mantissa, exponent: -length }, precision)
    const reaches = (lnU: bigint): boolean =>
      compare(multiply(toDyadic(scale), { mantissa: -lnU, exponent: -precision }), excess) >= 0
    if (reaches(ln(digits + 1n).upper)) return true
    return reaches(ln(digits).lower) ? undefined : false
  }
}

/** `distances` holds from 1 to 2³⁰ finite numbers, none negative. */
export function selectIndex(distances: Float64Array, scale: number, freshWord: () => number): number {
  const least = distances.reduce((a, b) => Math.min(a, b))
  const slots = 1 << (32 - Math.clz32(distances.length - 1))
  // A trial succeeds with probability at least 1/slots, so fair bits fail them all with one below 2⁻¹⁰⁰⁰.
  for (let trial = 0; trial < 700 * slots; trial++) {
    const index = freshWord() & (slots - 1)
    if (index >= distances.length) continue
    const word = freshWord()
    // With z leading zeros, E ≤ (z + 1)·ln 2. From ln 2 to 0.7 is far more than these three roundings can cover.
    if (word !== 0 && (distances[index] - least) / scale > 0.7 * (Math.clz32(word) + 1)) continue
    const decide = keepDecision(scale, subtract(toDyadic(distances[index]), toDyadic(least)))
    if (settle({ isNegative: false, digits: BigInt(word), length: 32 }, freshWord, decide)) return index
  }
  throw entropyFailure('The entropy source is not random: its bits never choose an output.')
}
