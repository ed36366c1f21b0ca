import { expect, test, vi } from 'vitest'
import { sensitivity } from '../../src/index.js'
import { laplaceError } from '../helpers/errors.js'

const { measure } = sensitivity
const sum = (values) => values.reduce((a, b) => a + b, 0)

test('it tries every database up to the size, and none larger', () => {
  const seen = new Set()
  measure((database) => seen.add(database.join('')).size, { universe: ['a', 'b', 'c'], maxSize: 4 })
  expect(seen.size).toBe(35)
  expect(seen).toContain('')
  expect(seen).toContain('abcc')
})

test('the witness is a pair of neighbours that are that far apart', () => {
  const f = (database) => sum(database) ** 2
  expect(measure(f, { universe: [0, 1, 2], maxSize: 3 })).toEqual({
    atLeast: 20,
    witness: [
      [2, 2],
      [2, 2, 2],
    ],
  })
  expect(measure(f, { universe: [1, 2], maxSize: 2, neighbours: 'replace' })).toEqual({
    atLeast: 7,
    witness: [
      [1, 2],
      [2, 2],
    ],
  })
})

test('it takes any metric on any output', () => {
  const metric = (a, b) => Math.abs(a.length - b.length)
  expect(measure((words) => words.join(''), { universe: ['a', 'three'], maxSize: 2, metric }).atLeast).toBe(5)
})

test('it catches a sum of doubles passing its ideal sensitivity', () => {
  expect(measure(sum, { universe: [0.1], maxSize: 3 }).atLeast).toBeGreaterThan(0.1)
})

test('the distance is rounded down, so that it stays a lower bound', () => {
  expect(0.1 + 0.2).toBeGreaterThan(0.3)
  expect(measure((d) => (d.length ? [0.1, 0.2] : [0, 0]), { universe: [1], maxSize: 1 }).atLeast).toBe(0.3)
})

test('a function that changes its argument or reuses its output does not upset the search', () => {
  const out = [0]
  const f = (database) => out.fill(sum(database.splice(0)))
  expect(measure(f, { universe: [1, 3], maxSize: 2 })).toEqual({ atLeast: 3, witness: [[], [3]] })
})

test.each([
  [100, 100, 'add-remove'],
  [1, 1e15, 'add-remove'],
  [2, 3000, 'add-remove'],
  [10_000, 1, 'replace'],
])('a universe of %i with maxSize %i is refused before anything runs', (kinds, maxSize, neighbours) => {
  const f = vi.fn()
  const universe = Array.from({ length: kinds }, (_, at) => at)
  expect(() => measure(f, { universe, maxSize, neighbours })).toThrow(laplaceError('LIMIT_EXCEEDED', 'too large'))
  expect(f).not.toHaveBeenCalled()
})

test.each([
  [() => Number.NaN, {}, 'INVALID_VALUE', 'not finite'],
  [(database) => Math.max(...database), {}, 'INVALID_VALUE', 'the empty database'],
  [() => 'a', {}, 'INVALID_VALUE', 'a string'],
  [(database) => database, {}, 'INVALID_VALUE', 'equal lengths'],
  [sum, { metric: () => Number.NaN }, 'INVALID_VALUE', 'metric must return'],
  [sum, { universe: [] }, 'INVALID_OPTION', 'universe'],
  [sum, { maxSize: undefined }, 'INVALID_OPTION', 'maxSize'],
  [undefined, {}, 'INVALID_OPTION', 'function'],
])('bad input %# names its cause', (f, options, code, message) => {
  expect(() => measure(f, { universe: [1], maxSize: 2, ...options })).toThrow(laplaceError(code, message))
})
