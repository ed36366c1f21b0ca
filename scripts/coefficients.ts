// Prints assembly/coefficients.ts:  npx tsx scripts/coefficients.ts > assembly/coefficients.ts
//
// With S = 2r/(1 + r²), ln((1 + s)/(1 − s)) = 4·Σ rⁿ·Tₙ(s/S)/n over odd n, where Tₙ is a Chebyshev polynomial. Since
// |Tₙ| ≤ 1 for |s| ≤ S, stopping before term n is wrong by at most 4rⁿ/(n(1 − r²)). Rounding coefficient k by d adds d·Sᵏ.
import { toDouble } from '../src/exact/dyadic.js'

const PLACES = 256n
const ONE = 1n << PLACES
/** The reduced argument has |s| ≤ 0.17158. This is the least r of four decimals whose S, 0.17171, covers that. */
const R = (865n * ONE) / 10_000n

const times = (a: bigint, b: bigint): bigint => (a * b) >> PLACES
const over = (a: bigint, b: bigint): bigint => (a << PLACES) / b
const power = (base: bigint, n: number): bigint => (n === 0 ? ONE : times(base, power(base, n - 1)))
const toNumber = (mantissa: bigint): number => toDouble({ mantissa, exponent: -Number(PLACES) })

/** The coefficient of xᵏ in Tₙ(x). */
function chebyshev(n: number, k: number): bigint {
  if (k < 0 || k > n) return 0n
  return n < 2 ? BigInt(n === k) : 2n * chebyshev(n - 1, k - 1) - chebyshev(n - 2, k)
}

function polynomial(name: string, terms: number, round: (x: number) => number): string {
  const reach = over(2n * R, ONE + times(R, R))
  const weight = (n: number): bigint => (4n * power(R, n)) / BigInt(n)
  const odd = Array.from({ length: terms }, (_, index) => 2 * index + 1)
  let error = toNumber(over(weight(2 * terms + 1), ONE - times(R, R)))
  const lines = odd.map((k) => {
    const sum = odd.reduce((total, n) => total + weight(n) * chebyshev(n, k), 0n)
    const exact = over(sum, power(reach, k))
    const rounded = round(toNumber(exact))
    error += Math.abs(toNumber(times(exact - BigInt(rounded * Number(ONE)), power(reach, k))))
    return `export const ${name}_${k}: f64 = ${rounded}`
  })
  return [`// In exact arithmetic, wrong by under ${(error * 1.01).toExponential(2)}.`, ...lines].join('\n')
}

console.log(`// Printed by scripts/coefficients.ts. The doubles stand again in src/kernel/scalar-rung.ts.
// ln((1 + s)/(1 − s)) ≈ Σ coefficient_k · s^k, for |s| ≤ 0.1717.

${polynomial('SINGLE', 3, Math.fround)}

${polynomial('DOUBLE', 6, (x) => x)}`)
