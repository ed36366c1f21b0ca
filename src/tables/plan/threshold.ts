import { invalidOption } from '../../base/options.js'
import { lnBounds, negativeExpBounds } from '../../exact/bounds.js'
import { exponentOf, floor, multiply, subtract, toDouble, toDyadic } from '../../exact/dyadic.js'
import { offsetBounds } from '../../exact/specification.js'
import { limitsOf, mostRowsOf, type Protection } from '../bounding/protection.js'
import type { Part } from '../measures/measure.js'

/** `isCoarser` is for a table that merges some of the cells that `maxCells` counts, so that all rows may share a key. */
export function thresholdFor(protection: Protection, isCoarser: boolean, count: Part, delta: number): number {
  const { scale } = count.sampler
  if (delta === 0) throw invalidOption('delta', 'large enough to be shrunk for a budget', Number.MIN_VALUE)
  // In a count of units, a unit adds 1 to as many keys as the sensitivity says.
  if (count.name === 'units') return keyThreshold({ scale, delta, maxCells: count.sensitivity, maxPerCell: 1 })
  const { maxRows, maxCells } = limitsOf(protection)
  if (maxCells !== undefined && !isCoarser) return keyThreshold({ scale, delta, maxCells, maxPerCell: maxRows })
  // Minus the logarithm of a key's chance to stay hidden is convex in its count, so the worst spread of a unit's rows
  // is one of the two extremes: every row on one key, or each on its own.
  const rows = mostRowsOf(protection)
  return Math.max(
    keyThreshold({ scale, delta, maxCells: 1, maxPerCell: rows }),
    keyThreshold({ scale, delta, maxCells: rows, maxPerCell: 1 }),
  )
}

/** One way in which a unit can spread its rows over keys that nobody else holds. */
export interface KeySelection {
  /** λ of the discrete noise on the counts. */
  readonly scale: number
  readonly delta: number
  readonly maxCells: number
  readonly maxPerCell: number
}

/**
 * The smallest noisy count at which a key found in the data may be released.
 *
 * A key that one unit alone holds has a true count of at most P, and noise reaches k ≥ 0 with probability q^k/(1 + q).
 * All C of the unit's keys stay hidden with probability 1 − δ if each shows with at most δ_C = 1 − (1 − δ)^(1/C). So
 *
 *     τ = P + max(0, ⌈λ·ln(1/((1 + q)·δ_C))⌉),
 *
 * where every step is bounded on the side that raises τ.
 */
export function keyThreshold({ scale, delta, maxCells, maxPerCell }: KeySelection): number {
  // δ_C is at least δ/C, so this leaves it over 128 significant bits.
  const precision = 256 - exponentOf(delta) + exponentOf(maxCells)
  const exponent = -precision
  const one = toDyadic(1)
  const minusLnHidden = -lnBounds(subtract(one, toDyadic(delta)), precision).upper
  const eachHidden = negativeExpBounds({ mantissa: minusLnHidden, exponent }, toDyadic(maxCells), precision).upper
  const eachShown = subtract(one, { mantissa: eachHidden, exponent })
  // (1 + q)·δ_C is (1 + q)/2 times 2δ_C, and the offset is −ln((1 + q)/2).
  const lnTail = lnBounds(multiply(toDyadic(2), eachShown), precision).lower - offsetBounds(scale, precision).upper
  const margin = -floor(multiply(toDyadic(scale), { mantissa: lnTail, exponent }))
  return toDouble(toDyadic(BigInt(maxPerCell) + (margin > 0n ? margin : 0n)), 'up')
}
