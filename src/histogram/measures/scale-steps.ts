// Exact scaling of whole numbers in doubles. BigInt is far slower, so it only settles the doubtful cases.

const CARRY = 2 ** 52
const SPLITTER = 2 ** 27 + 1
/** Far more than the error of a correction, which is below 2⁻⁴⁵. */
const MARGIN = 2 ** -30

/**
 * Replaces each of some steps by steps · `most` / total, rounded toward zero, where the total is that of their
 * magnitudes. All are whole and below 2⁵² in magnitude, as is `most`, and the total exceeds `most`.
 */
export function scaleSteps(steps: Float64Array, start: number, end: number, most: number): void {
  let high = 0
  let low = 0
  for (let at = start; at < end; at++) {
    low += Math.abs(steps[at])
    const carry = Math.floor(low / CARRY) * CARRY
    low -= carry
    high += carry
  }
  // The exact total is `total` + `rest` (Dekker's Fast2Sum).
  const total = high + low
  const rest = low - (total - high)
  const ratio = most / total
  const inverse = 1 / total
  for (let at = start; at < end; at++) {
    const size = Math.abs(steps[at])
    if (size === 0) continue
    // The guess is within 3 of the quotient. So each term of the remainder is at most a few totals, and rounding them
    // moves the correction by a few parts in 2⁵³.
    const guess = Math.floor(size * ratio)
    const remainder =
      size * most - guess * total + (errorOfProduct(size, most) - errorOfProduct(guess, total)) - guess * rest
    const correction = remainder * inverse
    const whole = Math.floor(correction - MARGIN)
    const quotient =
      whole === Math.floor(correction + MARGIN)
        ? guess + whole
        : Number((BigInt(size) * BigInt(most)) / (BigInt(high) + BigInt(low)))
    steps[at] = steps[at] < 0 ? 0 - quotient : quotient
  }
}

/** The exact product less the rounded one (Dekker, 1971). */
function errorOfProduct(a: number, b: number): number {
  const aHigh = SPLITTER * a - (SPLITTER * a - a)
  const bHigh = SPLITTER * b - (SPLITTER * b - b)
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh)
}
