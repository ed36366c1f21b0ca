import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { sensitivity } from '../../src/index.js'
import { laplaceError } from '../helpers/errors.js'
import { doubleBelow, exactly, largest, magnitude, total } from '../helpers/rational.js'

const sum = (values) => values.reduce((a, b) => a + b, 0)
const tally = (cells) => (units) =>
  Array.from({ length: cells }, (_, at) => units.flat().filter((c) => c === at).length)

/** Every unit that has from one to `most` of these records. */
function unitsOf(records, most) {
  const single = records.map((record) => [record])
  return most === 1 ? single : [...single, ...unitsOf(records, most - 1).flatMap((u) => records.map((r) => [...u, r]))]
}

test('the documented values', () => {
  expect([sensitivity.count(), sensitivity.count({ maxContributions: 3 })]).toEqual([1, 3])
  expect(sensitivity.sum({ lower: -5, upper: 20 })).toBe(20)
  expect(sensitivity.sum({ lower: -5, upper: 20, neighbours: 'replace' })).toBe(25)
  expect(sensitivity.sum({ lower: 0, upper: 0 })).toBe(0)
  expect(sensitivity.vectorSum({ norm: 4, neighbours: 'replace' })).toBe(8)
  expect([sensitivity.histogram(), sensitivity.histogram({ maxCells: 4, maxPerCell: 2 })]).toEqual([1, 8])
  expect(sensitivity.joint([{ range: [0, 10] }, { range: [10, 20] }], { cells: 20 })).toBe(1)
  expect(sensitivity.joint([], { cells: 20 })).toBe(0)
  expect(sensitivity.group(2, 5)).toBe(10)
})

describe.each(['add-remove', 'replace'])('brute force reaches each formula and never passes it: %s', (neighbours) => {
  const measured = (f, universe) => sensitivity.measure(f, { universe, maxSize: 2, neighbours }).atLeast

  describe.each([1, 2, 3])('with %i records a unit', (maxContributions) => {
    const options = { maxContributions, neighbours }

    test('count', () => {
      expect(measured((units) => sum(units.flat()), unitsOf([0, 1], maxContributions))).toBe(sensitivity.count(options))
    })

    test.each([
      [-5, 20],
      [10, 20],
      [-7, -3],
      [-9, 2],
      [4, 4],
    ])('sum from %d to %d', (lower, upper) => {
      const universe = unitsOf([lower, (lower + upper) / 2, upper], maxContributions)
      expect(measured((units) => sum(units.flat()), universe)).toBe(sensitivity.sum({ lower, upper, ...options }))
    })

    test('vector sum', () => {
      const universe = unitsOf(
        [
          { x: 4, y: 0 },
          { x: -1, y: 3 },
          { x: 0, y: -4 },
        ],
        maxContributions,
      )
      const f = (units) => ['x', 'y'].map((axis) => sum(units.flat().map((vector) => vector[axis])))
      expect(measured(f, universe)).toBe(sensitivity.vectorSum({ norm: 4, ...options }))
    })

    test('histogram', () => {
      expect(measured(tally(3), unitsOf([0, 1, 2], maxContributions))).toBe(sensitivity.histogram(options))
    })

    test('a set of queries', () => {
      const queries = [{ range: [0, 2] }, { indices: [0, 2] }, { partition: [-1, 0, -1] }, { weights: [0.5, -0.5, 0] }]
      const f = (units) => {
        const [a, b, c] = tally(3)(units)
        return [a + b, a + c, b, (a - b) / 2]
      }
      const found = measured(f, unitsOf([0, 1, 2], maxContributions))
      const joint = sensitivity.joint(queries, { cells: 3, ...options })
      expect(joint).toBe((neighbours === 'replace' ? 5 : 2.5) * maxContributions)
      // A record that moves within a query's cells does not change it, which the bound for replacement ignores.
      expect(found).toBe((neighbours === 'replace' ? 3.5 : 2.5) * maxContributions)
    })
  })

  test('histogram with a cap on cells and one on each', () => {
    const universe = unitsOf([0, 1, 2, 3], 2)
      .filter(([a, b]) => a !== b)
      .flatMap((cells) => [cells, [...cells, ...cells, ...cells]])
    expect(measured(tally(4), universe)).toBe(sensitivity.histogram({ maxCells: 2, maxPerCell: 3, neighbours }))
  })

  test('groups', () => {
    const one = sensitivity.sum({ lower: -1, upper: 2, neighbours })
    expect(measured((groups) => sum(groups.flat()), unitsOf([-1, 2], 3))).toBe(sensitivity.group(one, 3))
  })
})

describe('each result is the smallest double that is not too small', () => {
  const real = fc.double({ min: 1e-30, max: 1e30, noNaN: true })
  const whole = fc.integer({ min: 1, max: 1e9 })
  const expectRoundedUp = (result, truth) => {
    expect(exactly(result)).toBeGreaterThanOrEqual(truth)
    expect(exactly(doubleBelow(result))).toBeLessThan(truth)
  }

  test('formulas', () => {
    const property = fc.property(real, real, whole, whole, (a, b, maxContributions, other) => {
      const times = BigInt(maxContributions)
      const bounds = { lower: -a, upper: b, maxContributions }
      expectRoundedUp(sensitivity.sum(bounds), exactly(Math.max(a, b)) * times)
      expectRoundedUp(sensitivity.sum({ ...bounds, neighbours: 'replace' }), (exactly(a) + exactly(b)) * times)
      expectRoundedUp(sensitivity.vectorSum({ norm: a, maxContributions }), exactly(a) * times)
      expectRoundedUp(sensitivity.group(a, maxContributions), exactly(a) * times)
      expectRoundedUp(sensitivity.histogram({ maxCells: maxContributions, maxPerCell: other }), exactly(other) * times)
    })
    fc.assert(property, { seed: 1 })
  })

  test('joint', () => {
    const weight = fc.oneof(
      real,
      fc.integer({ min: 1, max: 99 }).map((n) => -n / 10),
    )
    const rows = fc.array(fc.tuple(weight, weight, weight), { minLength: 1 })
    const property = fc.property(rows, whole, real, (weights, maxContributions, stated) => {
      const queries = [...weights.map((row) => ({ weights: row })), { compute: () => 0, sensitivity: stated }]
      const loads = [0, 1, 2].map((cell) => total(weights.map((row) => magnitude(exactly(row[cell])))))
      const truth = largest(loads) * BigInt(maxContributions) + exactly(stated)
      expectRoundedUp(sensitivity.joint(queries, { cells: 3, maxContributions }), truth)
    })
    fc.assert(property, { seed: 1 })
  })
})

test.each([
  [() => sensitivity.sum({ upper: 1 }), 'INVALID_OPTION', 'lower must be a finite number, but it is missing'],
  [() => sensitivity.sum({ lower: 0, upper: Infinity }), 'INVALID_OPTION', 'upper'],
  [() => sensitivity.sum({ lower: 2, upper: 1 }), 'INVALID_OPTION', 'at least lower'],
  [() => sensitivity.sum({ lower: -1e308, upper: 1e308, neighbours: 'replace' }), 'LIMIT_EXCEEDED', 'too large'],
  [() => sensitivity.count({ neighbors: 'replace' }), 'UNKNOWN_OPTION', 'Did you mean "neighbours"'],
  [() => sensitivity.count({ neighbours: 'swap' }), 'INVALID_OPTION', "'add-remove' or 'replace'"],
  [() => sensitivity.count({ maxContributions: 1.5 }), 'INVALID_OPTION', 'whole number'],
  [() => sensitivity.vectorSum({ norm: -1 }), 'INVALID_OPTION', 'norm'],
  [() => sensitivity.histogram({ maxCells: 4 }), 'INVALID_OPTION', 'maxPerCell'],
  [() => sensitivity.histogram({ maxCells: 4, maxPerCell: 1, maxContributions: 2 }), 'INVALID_OPTION', 'not both'],
  [() => sensitivity.group(-1, 2), 'INVALID_OPTION', 'sensitivity'],
  [() => sensitivity.group(1, 0), 'INVALID_OPTION', 'size'],
  [() => sensitivity.joint({ range: [0, 1] }, { cells: 1 }), 'INVALID_QUERY', 'must be an array'],
  [() => sensitivity.joint([{ range: [0, 2] }], { cells: 1 }), 'INVALID_QUERY', 'end of range'],
  [() => sensitivity.joint([], { cells: 1e12 }), 'LIMIT_EXCEEDED', '2^28'],
  [() => sensitivity.joint([{ weights: [1e308] }, { weights: [1e308] }], { cells: 1 }), 'LIMIT_EXCEEDED', 'too large'],
])('bad input %# names its cause', (call, code, message) => {
  expect(call).toThrow(laplaceError(code, message))
})
