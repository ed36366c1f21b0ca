/** A finite double as an exact count of 2⁻¹⁰⁷⁴, read from its bits, so that tests need not trust `src/exact`. */
export function exactly(x) {
  const [bits] = new BigUint64Array(Float64Array.of(Math.abs(x)).buffer)
  const exponent = bits >> 52n
  const fraction = bits & ((1n << 52n) - 1n)
  const size = exponent === 0n ? fraction : (fraction | (1n << 52n)) << (exponent - 1n)
  return x < 0 ? -size : size
}

export const ONE = 1n << 1074n
export const magnitude = (n) => (n < 0n ? -n : n)
export const total = (terms) => terms.reduce((sum, term) => sum + term, 0n)
export const largest = (terms) => terms.reduce((most, term) => (term - most > 0n ? term : most), 0n)

/** The double just below a positive one. */
export function doubleBelow(x) {
  const bits = new BigUint64Array(Float64Array.of(x).buffer)
  bits[0]--
  return new Float64Array(bits.buffer)[0]
}
