// Exact scaling of whole numbers in doubles. BigInt is far slower, so it only settles the doubtful cases. Constants are
// written in place: a bundler turns a module's constant into a variable, which the JIT loads and checks at every use.

/**
 * Replaces each of some steps by steps · `most` / total, rounded toward zero, where the total is that of their
 * magnitudes. The steps and `most` are whole and below 2⁵² in magnitude. The total exceeds `most`, and may pass 2⁵³.
 * No result is rounded away from zero, so their magnitudes come to at most `most`.
 */
export function scaleSteps(steps: Float64Array, start: number, end: number, most: number): void {
  let high = 0
  let low = 0
  for (let at = start; at < end; at++) {
    low += Math.abs(steps[at])
    const carry = Math.floor(low * 2 ** -52) * 2 ** 52
    low -= carry
    high += carry
  }
  // The exact total is `total` + `rest` (Dekker's Fast2Sum, which applies since `high` is 0 or above `low`).
  const total = high + low
  const rest = low - (total - high)
  // The exact ratio is `ratio` + `ratioRest`, to a few parts in 2¹⁰⁴: the first subtraction is exact by Sterbenz's
  // lemma, and the other two terms are each at most 2⁻⁵³ of `most`.
  const ratio = most / total
  const ratioRest = (most - ratio * total - errorOfProduct(ratio, total) - ratio * rest) / total
  for (let at = start; at < end; at++) {
    const size = Math.abs(steps[at])
    const product = size * ratio
    const guess = Math.floor(product)
    // The exact quotient less the guess. Each term is below 2, so all the roundings come to less than 2⁻⁴⁵, far
    // inside the 2⁻³⁰ by which it must clear a whole number.
    const correction = product - guess + errorOfProduct(size, ratio) + size * ratioRest
    const whole = Math.floor(correction + 2 ** -30)
    const quotient =
      correction - 2 ** -30 >= whole || size === 0
        ? guess + whole
        : Number((BigInt(size) * BigInt(most)) / (BigInt(high) + BigInt(low)))
    steps[at] = steps[at] < 0 ? 0 - quotient : quotient
  }
}

/** The exact product less the rounded one (Dekker, 1971). Multiplying by 2²⁷ + 1 splits a double in halves. */
function errorOfProduct(a: number, b: number): number {
  const aHigh = 134_217_729 * a - (134_217_729 * a - a)
  const bHigh = 134_217_729 * b - (134_217_729 * b - b)
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh)
}
