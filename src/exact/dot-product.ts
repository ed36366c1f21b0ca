import { add, type Dyadic, multiply, toDyadic } from './dyadic.js'

const bits = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8))

/** A mantissa's 53 bits are split into 27 and 26, so that either part times a factor below 2²⁵ is below 2⁵². */
const LOW_BITS = 26
const FACTOR_LIMIT = 2 ** 25
/** A bin below this takes one more such product without rounding. */
const BIN_LIMIT = 2 ** 52
/** Bin b counts multiples of 2^(b − BIAS). */
const BIAS = 1075
/** Below this length, setting up the bins costs more than they save. */
const FEW_TERMS = 16

/** The exact sum of `reals[i] · factorAt(i)`, for finite reals and whole factors. */
export function exactDotProduct(reals: Float64Array, factorAt: (index: number) => number): Dyadic {
  let total = toDyadic(0)
  const bins = reals.length < FEW_TERMS ? undefined : new Float64Array(2047 + LOW_BITS)
  const empty = (from: Float64Array, bin: number): void => {
    total = add(total, { mantissa: BigInt(from[bin]), exponent: bin - BIAS })
    from[bin] = 0
  }

  for (let index = 0; index < reals.length; index++) {
    const factor = factorAt(index)
    if (bins === undefined || Math.abs(factor) >= FACTOR_LIMIT) {
      if (reals[index] !== 0) total = add(total, multiply(toDyadic(reals[index]), toDyadic(factor)))
      continue
    }
    bits.setFloat64(0, reals[index])
    const top = bits.getInt32(0)
    const bottom = bits.getInt32(4)
    const biasedExponent = (top >>> 20) & 0x7ff
    const high = (biasedExponent === 0 ? 0 : 1 << 26) | ((top & 0xfffff) << 6) | (bottom >>> LOW_BITS)
    const signedFactor = factor * ((top >> 31) | 1)
    const lowBin = biasedExponent === 0 ? 1 : biasedExponent
    const highBin = lowBin + LOW_BITS
    bins[lowBin] += (bottom & 0x3ffffff) * signedFactor
    bins[highBin] += high * signedFactor
    if (Math.abs(bins[lowBin]) >= BIN_LIMIT) empty(bins, lowBin)
    if (Math.abs(bins[highBin]) >= BIN_LIMIT) empty(bins, highBin)
  }
  for (let bin = 0; bins !== undefined && bin < bins.length; bin++) if (bins[bin] !== 0) empty(bins, bin)
  return total
}
