/** The exact number `mantissa · 2^exponent`. Doubles, and their sums and products, are all of this form. */
export interface Dyadic {
  readonly mantissa: bigint
  readonly exponent: number
}

export type Rounding = 'nearest' | 'up' | 'down'

const doubleBits = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8))

/** ⌊log₂|x|⌋ for a normal double, and −1023 for zero and denormals. */
export function exponentOf(x: number): number {
  doubleBits.setFloat64(0, x)
  return ((doubleBits.getUint16(0) >> 4) & 0x7ff) - 1023
}

/** 2^exponent, from −1074 to 1023. It is built from bits, because the standard lets `**` be approximate. */
export function powerOfTwo(exponent: number): number {
  if (exponent < -1022) return powerOfTwo(exponent + 64) * powerOfTwo(-64)
  doubleBits.setUint32(0, (exponent + 1023) << 20)
  doubleBits.setUint32(4, 0)
  return doubleBits.getFloat64(0)
}

/** The number of binary digits in |n|. */
export function bitLength(n: bigint): number {
  const digits = (n < 0n ? -n : n).toString(16)
  return 4 * digits.length + 28 - Math.clz32(Number.parseInt(digits[0], 16))
}

/** ⌊n · 2^places⌋, for places of either sign. */
export function shift(n: bigint, places: number): bigint {
  return n << BigInt(places)
}

/** The exact value of a finite double or a bigint. */
export function toDyadic(x: number | bigint): Dyadic {
  if (typeof x === 'bigint' || Number.isSafeInteger(x)) return { mantissa: BigInt(x), exponent: 0 }
  const exponent = Math.max(exponentOf(x), -1022) - 52
  return { mantissa: BigInt(x / powerOfTwo(exponent)), exponent }
}

export function add(a: Dyadic, b: Dyadic): Dyadic {
  const exponent = Math.min(a.exponent, b.exponent)
  return { mantissa: shift(a.mantissa, a.exponent - exponent) + shift(b.mantissa, b.exponent - exponent), exponent }
}

export function subtract(a: Dyadic, b: Dyadic): Dyadic {
  return add(a, { mantissa: -b.mantissa, exponent: b.exponent })
}

export function multiply(a: Dyadic, b: Dyadic): Dyadic {
  return { mantissa: a.mantissa * b.mantissa, exponent: a.exponent + b.exponent }
}

/** The sign of a − b. */
export function compare(a: Dyadic, b: Dyadic): -1 | 0 | 1 {
  const { mantissa } = subtract(a, b)
  return mantissa < 0n ? -1 : mantissa > 0n ? 1 : 0
}

/** ⌊x⌋. */
export function floor(x: Dyadic): bigint {
  return shift(x.mantissa, x.exponent)
}

/** Rounds once, as IEEE 754 does: ties go to even, and overflow to infinity unless the rounding is toward zero. */
export function toDouble(x: Dyadic, rounding: Rounding = 'nearest'): number {
  if (x.mantissa === 0n) return 0
  const lastPlace = Math.max(bitLength(x.mantissa) + x.exponent - 53, -1074)
  if (lastPlace > 971) {
    const isTowardZero = rounding === (x.mantissa > 0n ? 'down' : 'up')
    return (x.mantissa > 0n ? 1 : -1) * (isTowardZero ? Number.MAX_VALUE : Number.POSITIVE_INFINITY)
  }
  const dropped = lastPlace - x.exponent
  let kept = shift(x.mantissa, -dropped)
  if (dropped > 0 && rounding !== 'down') {
    const remainder = x.mantissa - shift(kept, dropped)
    const half = shift(1n, dropped - 1)
    const goesUp = rounding === 'up' ? remainder > 0n : remainder > half || (remainder === half && (kept & 1n) === 1n)
    if (goesUp) kept += 1n
  }
  return Number(kept) * powerOfTwo(lastPlace)
}
