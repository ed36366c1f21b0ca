// The 64-bit rung's arithmetic for one cell. It serves single values, the cells that a batch hands over, the tables and
// the JavaScript back end. Constants are written in place: a bundler turns a module's constant into a variable, which the
// JIT then loads and checks at every use.

/** U from a word's two halves. The sign bit and the last 11 digits are left out. */
export function uniformOf(high: number, low: number): number {
  return (high & 0x7fffffff) * 2 ** -31 + (low >>> 11) * 2 ** -52
}

/** E = −ln u to within `DOUBLE_LOG_ERROR`, for u up to 1. Below 2^−30.5 it is NaN, which decides nothing. */
export function negativeLog(u: number): number {
  // u = m·2^−k, with m from √½ to √2.
  const k = Math.clz32(u * (Math.SQRT2 * 2 ** 30)) - 1
  if (k === 31) return Number.NaN
  const m = u * (1 << k)
  const t = (m - 1) / (m + 1)
  const z = t * t
  const zz = z * z
  // The DOUBLE polynomial of scripts/coefficients.ts. In exact arithmetic it is wrong by under 4.77e-15.
  const low = 0.6666666669990878 * z + 1.9999999999996492
  const middle = 0.2857246825997912 * z + 0.3999999101210203
  const high = 0.1973552791095646 * z + 0.22163959685947143
  return k * Math.LN2 - t * ((high * zz + middle) * zz + low)
}

/** A batch's logarithm is kept in this unit, twice the LINEAR coefficient of assembly/logarithm.ts. */
export const LOG_UNIT: number = 2 * 2.00000012005

/** As `refined` in assembly/unrounded-noise.ts. */
export function refinedQuotient(q: number): number {
  const h = q - 0.5
  return q + h * ((8 / 3 / 2.00000012005) * (h * h) + (2 - 2.00000012005) / 2.00000012005)
}

/** |K| for every U from u to u + spread/λ, or −1 if that is not certain. `noise` is λ·`negativeLog(u)`. */
export function decideSize(noise: number, u: number, offset: number, room: number, spread: number): number {
  const unclamped = noise + offset
  // max(y, 0), with no branch to mispredict.
  const y = (unclamped + Math.abs(unclamped)) * 0.5
  const size = y + 1.5 * 2 ** 52 - 1.5 * 2 ** 52
  return (room - Math.abs(y - size)) * u > spread ? size : -1
}

/** The point of the grid nearest to x. */
export function nearestOnGrid(x: number, step: number): number {
  const size = Math.abs(x)
  if (size < 2 ** 51 * step) return x + 1.5 * 2 ** 52 * step - 1.5 * 2 ** 52 * step
  const lift = size < 2 ** 52 * step ? Math.sign(x) * 2 ** 52 * step : 0
  return x + lift - lift
}

/** The point of the grid nearest to y = fraction ± λE for every U from u to u + spread/λ, or NaN if that is not certain. */
export function decideSteps(y: number, u: number, step: number, room: number, spread: number): number {
  const steps = y + 1.5 * 2 ** 52 * step - 1.5 * 2 ** 52 * step
  return (room - Math.abs(y - steps)) * u > spread ? steps : Number.NaN
}

/** −1 if the word's top bit is set, and otherwise 1. */
export function signOf(high: number): number {
  return (high >> 31) | 1
}
