import fc from 'fast-check'
import { expect, test } from 'vitest'
import { lnBounds, negativeExpBounds } from '../../src/exact/bounds.js'
import { add, compare, multiply, toDouble, toDyadic } from '../../src/exact/dyadic.js'
import { addDown, addUp, divideDown, divideUp, multiplyDown, multiplyUp } from '../../src/exact/rounding.js'

const settings = { seed: 2006, numRuns: 1000 }
const finite = fc.double({ noNaN: true, noDefaultInfinity: true })
const moderate = fc.double({ min: 1e-100, max: 1e100, noNaN: true })

/** How many doubles lie from a to b, for two of one sign. */
function placesApart(a, b) {
  const [first, second] = new BigInt64Array(Float64Array.of(Math.abs(a), Math.abs(b)).buffer)
  return Math.abs(Number(first - second))
}

test('exact sums and products round to nearest as the processor does', () => {
  const property = fc.property(finite, finite, (a, b) => {
    expect(toDouble(add(toDyadic(a), toDyadic(b))) + 0).toBe(a + b + 0)
    expect(toDouble(multiply(toDyadic(a), toDyadic(b))) + 0).toBe(a * b + 0)
  })
  fc.assert(property, settings)
})

test('directed rounding gives the two doubles around the exact result', () => {
  const property = fc.property(moderate, moderate, fc.constantFrom(1, -1), (size, b, sign) => {
    const a = sign * size
    const [x, y] = [toDyadic(a), toDyadic(b)]
    for (const [down, up, sideOf] of [
      [addDown(a, b), addUp(a, b), (result) => compare(toDyadic(result), add(x, y))],
      [multiplyDown(a, b), multiplyUp(a, b), (result) => compare(toDyadic(result), multiply(x, y))],
      [divideDown(a, b), divideUp(a, b), (result) => compare(multiply(toDyadic(result), y), x)],
    ]) {
      expect([sideOf(down), sideOf(up), placesApart(down, up)]).toEqual(down === up ? [0, 0, 0] : [-1, 1, 1])
    }
  })
  fc.assert(property, settings)
})

test('directed rounding holds at overflow and underflow', () => {
  expect([divideUp(1e308, 1e-10), divideDown(1e308, 1e-10)]).toEqual([Number.POSITIVE_INFINITY, Number.MAX_VALUE])
  expect([divideUp(1e-300, 1e300), divideDown(1e-300, 1e300)]).toEqual([Number.MIN_VALUE, 0])
})

test('the bounds hold the published digits of ln 2, ln 10 and 1/e', () => {
  const one = toDyadic(1)
  for (const [{ lower, upper }, digits] of [
    [lnBounds(toDyadic(2), 200), 6931471805599453094172321214581765680755n],
    [lnBounds(toDyadic(10), 200), 23025850929940456840179914546843642076011n],
    [negativeExpBounds(one, one, 200), 3678794411714423215955237701614608674458n],
  ]) {
    expect([(lower * 10n ** 40n) >> 200n, (upper * 10n ** 40n) >> 200n]).toEqual([digits, digits])
  }
})

test('loose bounds hold tight ones, and ln undoes exp', () => {
  const positive = fc.double({ min: 1e-13, max: 60, noNaN: true })
  const property = fc.property(positive, fc.integer({ min: 1, max: 80 }), (x, precision) => {
    for (const boundsAt of [
      (places) => lnBounds(toDyadic(x), places),
      (places) => negativeExpBounds(toDyadic(x), toDyadic(1), places),
    ]) {
      const [loose, tight] = [boundsAt(precision), boundsAt(precision + 200)]
      expect(loose.lower << 200n <= tight.upper && tight.lower <= loose.upper << 200n).toBe(true)
      expect(tight.upper - tight.lower).toBeLessThan(2n ** 16n)
    }
    const { lower, upper } = negativeExpBounds(toDyadic(x), toDyadic(1), 200)
    const lnOf = (mantissa) => lnBounds({ mantissa, exponent: -200 }, 300)
    expect(compare({ mantissa: lnOf(lower).lower, exponent: -300 }, toDyadic(-x))).toBe(-1)
    expect(compare({ mantissa: lnOf(upper).upper, exponent: -300 }, toDyadic(-x))).toBe(1)
  })
  fc.assert(property, { ...settings, numRuns: 300 })
})
