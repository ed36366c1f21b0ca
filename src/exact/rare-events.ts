// Finds which of very many cells would reach τ ≥ 1 by discrete Laplace noise alone, in time that follows how many do
// (Cormode, Procopiuc, Srivastava and Tran, 2012). Each does so on its own, with probability p = q^τ/(1 + q).
//
// Marking each cell with probability p′ = 1 − e^(−1/λ′) leaves gaps that are geometric with ratio e^(−1/λ′), which is
// discrete Laplace noise of scale λ′ given that it is not negative. For λ′ ≤ (1 − p)/p, p′ is at least p, and keeping
// each mark with probability p/p′ leaves each cell with exactly p.
import { type Bounds, negativeExpBounds } from './bounds.js'
import { multiply, toDouble, toDyadic } from './dyadic.js'
import { type Decision, settle } from './specification.js'

const LARGEST_SCALE = 2 ** 40

function chanceBounds(scale: number, least: number, precision: number): Bounds {
  const places = BigInt(precision)
  const q = negativeExpBounds(toDyadic(1), toDyadic(scale), precision)
  const tail = negativeExpBounds(toDyadic(least), toDyadic(scale), precision)
  return {
    lower: (tail.lower << places) / ((1n << places) + q.upper),
    upper: (tail.upper << places) / ((1n << places) + q.lower) + 1n,
  }
}

/** λ′, for noise of `scale` that must reach the whole number `least`. */
export function markingScale(scale: number, least: number): number {
  const { upper } = chanceBounds(scale, least, 128)
  const odds = (((1n << 128n) - upper) << 64n) / upper
  return Math.min(toDouble(multiply(toDyadic(odds), { mantissa: 1n, exponent: -64 }), 'down'), LARGEST_SCALE)
}

/** Gives a function that is true with probability p/p′, by comparing U·p′ with p. */
export function thinning(scale: number, least: number, freshWord: () => number): () => boolean {
  const marking = toDyadic(markingScale(scale, least))
  const known: { chance: Bounds; marked: Bounds }[] = []
  const decide: Decision<boolean> = ({ digits, length }) => {
    const precision = length + 96
    if (known[length] === undefined) {
      const [one, unmarked] = [1n << BigInt(precision), negativeExpBounds(toDyadic(1), marking, precision)]
      const marked = { lower: one - unmarked.upper, upper: one - unmarked.lower }
      known[length] = { chance: chanceBounds(scale, least, precision), marked }
    }
    const { chance, marked } = known[length]
    if ((digits + 1n) * marked.upper <= chance.lower << BigInt(length)) return true
    return digits * marked.lower >= chance.upper << BigInt(length) ? false : undefined
  }
  return () => settle({ isNegative: false, digits: BigInt(freshWord()), length: 32 }, freshWord, decide)
}
