// Prints the coefficients of each logarithm's polynomial, with its worst error:  npx tsx scripts/coefficients.ts
//
// With S = 2r/(1 + r²), ln((1 + t)/(1 − t)) = 4·Σ rⁿ·Tₙ(t/S)/n over odd n, where Tₙ is a Chebyshev polynomial. Since
// |Tₙ| ≤ 1 for |t| ≤ S, stopping before term n is wrong by at most 4rⁿ/(n(1 − r²)). Rounding coefficient k by d adds d·Sᵏ.
import { toDouble } from '../src/exact/dyadic.js'

const PLACES = 256n
const ONE = 1n << PLACES

const times = (a: bigint, b: bigint): bigint => (a * b) >> PLACES
const over = (a: bigint, b: bigint): bigint => (a << PLACES) / b
const power = (base: bigint, n: number): bigint => (n === 0 ? ONE : times(base, power(base, n - 1)))
const toNumber = (mantissa: bigint): number => toDouble({ mantissa, exponent: -Number(PLACES) })

/** The coefficient of xᵏ in Tₙ(x). */
function chebyshev(n: number, k: number): bigint {
  if (k < 0 || k > n) return 0n
  return n < 2 ? BigInt(n === k) : 2n * chebyshev(n - 1, k - 1) - chebyshev(n - 2, k)
}

function polynomial(name: string, terms: number, millionthsOfR: bigint): string {
  const r = (millionthsOfR * ONE) / 1_000_000n
  const reach = over(2n * r, ONE + times(r, r))
  const weight = (n: number): bigint => (4n * power(r, n)) / BigInt(n)
  const odd = Array.from({ length: terms }, (_, index) => 2 * index + 1)
  let error = toNumber(over(weight(2 * terms + 1), ONE - times(r, r)))
  const lines = odd.map((k) => {
    const sum = odd.reduce((total, n) => total + weight(n) * chebyshev(n, k), 0n)
    const exact = over(sum, power(reach, k))
    const rounded = toNumber(exact)
    error += Math.abs(toNumber(times(exact - BigInt(rounded * Number(ONE)), power(reach, k))))
    return `export const ${name}_${k}: f64 = ${rounded}`
  })
  const claim = `For |t| ≤ ${toNumber(reach).toPrecision(4)}, wrong by under ${(error * 1.01).toExponential(2)} in exact arithmetic.`
  return [`// ${claim}`, ...lines].join('\n')
}

// Each r is the least, in three digits, whose S covers the reduced argument: 2⁻¹¹ beside a table's entry, or 0.17158.
console.log(`${polynomial('LINEAR', 1, 245n)}\n\n${polynomial('DOUBLE', 6, 86_500n)}`)
