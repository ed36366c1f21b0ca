import { expect, test } from 'vitest'
import { toDouble, toDyadic } from '../../src/exact/dyadic.js'
import { continuousDecision, discreteDecision, gridExponent } from '../../src/exact/specification.js'

const prefixAt = (u, isNegative = false) => ({ isNegative, digits: BigInt(Math.floor(u * 2 ** 200)), length: 200 })

test.each([0.1, 1, 10 / 3, 1000, 1e6])('|K| reaches k with probability 2q^k/(1 + q) at scale %d', (scale) => {
  const decide = discreteDecision(scale)
  for (const k of [1, 2, 3, Math.ceil(5 * scale)]) {
    const tail = (2 * Math.exp(-k / scale)) / (1 + Math.exp(-1 / scale))
    expect(decide(prefixAt(tail * (1 - 1e-12)))).toBe(BigInt(k))
    expect(decide(prefixAt(tail * (1 + 1e-12), true))).toBe(BigInt(1 - k))
  }
})

test('a real is noised first and rounded after', () => {
  const step = 2 ** -24
  // Noise of 0.4 steps moves 0.3 steps to 1, where rounding either first would give 0.
  const prefix = prefixAt(Math.exp(-0.4 * step))
  expect(toDouble(continuousDecision(1, toDyadic(0.3 * step))(prefix))).toBe(step)
  expect(toDouble(continuousDecision(1, toDyadic(5))(prefixAt(Math.exp(-2), true)))).toBe(3)
})

test('a prefix that spans two results, or has only zeros, decides nothing', () => {
  expect(discreteDecision(1)({ isNegative: false, digits: 1n, length: 1 })).toBeUndefined()
  expect(discreteDecision(2 ** -40)({ isNegative: false, digits: 0n, length: 1000 })).toBeUndefined()
})

test('the grid has from 2^24 to 2^25 steps in a scale', () => {
  expect([1, 2 - 2 ** -52, 2, 2 ** -40, 2 ** 60].map(gridExponent)).toEqual([-24, -24, -23, -64, 36])
})
