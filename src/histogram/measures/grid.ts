// Sums are added exactly, as whole steps of a grid. Each formula here uses only IEEE 754 double operations, truncation
// and integers below 2¹⁰⁴, and none depends on the order of the rows, so a database can give the very same steps.
import { exponentOf, powerOfTwo } from '../../exact/dyadic.js'

/** The grid of a sum. It comes from the public bound alone. */
export interface Grid {
  /** One step is 2^exponent. */
  readonly exponent: number
  /** 2^−exponent. */
  readonly stepsInOne: number
  /** The largest magnitude of a value: that of `lower` or `upper`, or `maxTotal`. */
  readonly bound: number
  /** `stepsOf(bound)`, which is below 2⁵². */
  readonly mostSteps: number
}

/** A step is at most 2⁻⁵¹ of the bound, so 10⁹ rows lose under a millionth of one row's bound between them. */
export function gridFor(bound: number): Grid {
  const exponent = Math.max(exponentOf(bound) - 51, -1022)
  const stepsInOne = powerOfTwo(-exponent)
  return { exponent, stepsInOne, bound, mostSteps: Math.trunc(bound * stepsInOne) }
}

/** A value within the bound, rounded toward zero. The product is exact wherever it is 1 or more. */
export function stepsOf(grid: Grid, value: number): number {
  return Math.trunc(value * grid.stepsInOne)
}

/**
 * Replaces the first `count` values, which are all that one unit keeps, by steps whose magnitudes add up to at most
 * `mostSteps`. Returns whether it had to scale them down.
 *
 * 1. With peak = max |x|: if peak > bound, each x becomes (x / peak) · bound. The proportions stay, and all is in range.
 * 2. Each x becomes n = stepsOf(x).
 * 3. With total = Σ|n|: if total > mostSteps, each n becomes n · mostSteps / total, in integers, rounded toward zero.
 */
export function scaleToTotal(grid: Grid, values: Float64Array, count: number): boolean {
  const { bound, mostSteps } = grid
  let peak = 0
  for (let at = 0; at < count; at++) peak = Math.max(peak, Math.abs(values[at]))
  let roundedTotal = 0
  for (let at = 0; at < count; at++) {
    values[at] = stepsOf(grid, peak > bound ? (values[at] / peak) * bound : values[at])
    roundedTotal += Math.abs(values[at])
  }
  // This sum is exact up to 2⁵³, and never falls back once it is past that.
  if (roundedTotal <= mostSteps) return peak > bound

  let total = 0n
  for (let at = 0; at < count; at++) total += BigInt(Math.abs(values[at]))
  const most = BigInt(mostSteps)
  for (let at = 0; at < count; at++) values[at] = Number((BigInt(values[at]) * most) / total)
  return true
}
