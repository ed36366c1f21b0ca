import fc from 'fast-check'
import { expect, test } from 'vitest'
import { exactDotProduct } from '../../src/exact/dot-product.js'
import { exactly, total } from '../helpers/rational.js'

function check(terms) {
  const sum = exactDotProduct(
    Float64Array.from(terms, ([real]) => real),
    (index) => terms[index][1],
  )
  expect(sum.mantissa << BigInt(sum.exponent + 1074)).toBe(
    total(terms.map(([real, factor]) => exactly(real) * BigInt(factor))),
  )
}

test('any doubles times any whole factors add up exactly', () => {
  const real = fc.oneof(fc.double({ noNaN: true, noDefaultInfinity: true }), fc.double({ min: 1, max: 2, noNaN: true }))
  const factor = fc.oneof(fc.integer({ min: -(2 ** 25) - 1, max: 2 ** 25 + 1 }), fc.maxSafeInteger())
  fc.assert(fc.property(fc.array(fc.tuple(real, factor), { maxLength: 80, size: 'max' }), check), { seed: 1 })
})

test('a bin that fills up again and again loses nothing', () => {
  check(Array.from({ length: 5000 }, () => [2 - 2 ** -52, 2 ** 25 - 1]))
})
