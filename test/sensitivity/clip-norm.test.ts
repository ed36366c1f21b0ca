import fc from 'fast-check'
import { expect, test } from 'vitest'
import { clipNorm } from '../../src/index.js'
import { laplaceError } from '../helpers/errors.js'
import { exactly, magnitude, total } from '../helpers/rational.js'

const normOf = (vector) => total(Array.from(vector, (x) => magnitude(exactly(x))))
const finite = { noNaN: true, noDefaultInfinity: true }

test('a long vector is scaled, and a short one copied', () => {
  const vector = [3, -5]
  expect(clipNorm(vector, 4)).toEqual([1.5, -2.5])
  expect(clipNorm(vector, 8)).toEqual([3, -5])
  expect(clipNorm(vector, 8)).not.toBe(vector)
  expect(clipNorm(Int32Array.of(3, -5), 4)).toEqual(Float64Array.of(1.5, -2.5))
  expect(clipNorm(Float32Array.of(3, -5), 4)).toEqual(Float32Array.of(1.5, -2.5))
  expect(clipNorm([Number.MAX_VALUE, -Number.MAX_VALUE], 1)).toEqual([0.5, -0.5])
  expect(clipNorm([], 1)).toEqual([])
})

test('an excess that adding doubles would hide is clipped', () => {
  expect(normOf(clipNorm([1, 1e-300], 1))).toBeLessThanOrEqual(exactly(1))
})

test('the exact norm is within the bound and close to it, and no coordinate grows or turns', () => {
  const vectors = fc.oneof(
    fc.array(fc.double(finite), { maxLength: 40, size: 'max' }),
    fc.array(fc.integer().map((n) => n / 1000)),
    fc.float32Array(finite),
  )
  const norms = fc.oneof(fc.double({ ...finite, min: Number.MIN_VALUE }), fc.constantFrom(0.1, 1, 4))
  const property = fc.property(vectors, norms, (vector, norm) => {
    const clipped = clipNorm(vector, norm)
    expect(normOf(clipped)).toBeLessThanOrEqual(exactly(norm))
    if (normOf(vector) <= exactly(norm)) expect(clipped).toEqual(vector)
    else if (norm > 1e-30) expect(normOf(clipped)).toBeGreaterThan(exactly(norm * (1 - 1e-6)))
    expect(clipped.every((x, at) => x >= Math.min(0, vector[at]) && x <= Math.max(0, vector[at]))).toBe(true)
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

test('bad input names the position, never the value', () => {
  expect(() => clipNorm([1, '77'], 1)).toThrow(laplaceError('INVALID_VALUE', /^vector\[1\] is not a finite number\.$/))
  expect(() => clipNorm([Number.NaN], 1)).toThrow(laplaceError('INVALID_VALUE', 'vector[0]'))
  expect(() => clipNorm(5, 1)).toThrow(laplaceError('INVALID_INPUT', 'a number'))
  expect(() => clipNorm([1])).toThrow(laplaceError('INVALID_OPTION', 'norm'))
})
