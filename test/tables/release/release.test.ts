import { expect, test } from 'vitest'
import { privacyBudget } from '../../../src/index.js'
import { histogram } from '../../../src/tables/histogram.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { laplaceError } from '../../helpers/errors.js'
import { emptyCells, noiseless, planHistogram, releaseCells, times, total } from '../cases.js'

const twoKeys = { by: { key: ['a', 'b'] }, rowIsUnit: true }

test.each(['wasm', 'js'])('on %s, cells with no rows get noise of the stated law', (backend) => {
  const made = noiseless({
    epsilon: 0.5,
    by: { key: { count: 50_000 } },
    unit: 'user',
    maxCells: 2,
    maxPerCell: 3,
    backend,
  })
  const { values, noise, sensitivity } = made.release()
  expect([sensitivity, noise.scale, made.noise.scale, made.backend]).toEqual([6, 12, 12, backend])
  // The sample variance has a relative deviation of √(5/50,000), so this is 5 of them: a false alarm in 10⁻⁶ of seeds.
  expect(Math.abs(total(values.map((value) => value * value)) / values.length / noise.variance - 1)).toBeLessThan(0.05)
})

test('a second release is the first, and add is then an error', () => {
  const budget = privacyBudget({ epsilon: 5 })
  const made = histogram({ epsilon: 1, ...twoKeys, budget })
  expect(budget.epsilonSpent).toBe(0)
  expect(made.release()).toBe(made.release())
  expect(budget.epsilonSpent).toBeCloseTo(1, 9)
  expect(made.noise.scale).toBe(1 + 2 ** -30)
  expect(() => made.add([])).toThrow(laplaceError('ALREADY_RELEASED'))
})

test('δ is charged for unknown keys alone, and a release that does not fit loses nothing', () => {
  const budget = privacyBudget({ epsilon: 5, delta: 1e-6 })
  expect(histogram({ epsilon: 1, delta: 1e-6, ...twoKeys, budget }).release().delta).toBe(0)
  const [first, second] = times(2, () =>
    histogram({ epsilon: 1, delta: 1e-6, by: { key: 'unknown' }, rowIsUnit: true, budget }),
  )
  first.release()
  expect(() => second.add({ key: ['a'] }).release()).toThrow(laplaceError('BUDGET_EXCEEDED'))
  expect(budget.epsilonSpent).toBeCloseTo(2, 9)
  expect(second.add({ key: ['a'] }).diagnostics().rows).toBe(2)
})

test('a broken entropy source spends no budget, and the counts survive it', () => {
  let isBroken = true
  const source = insecureSeededEntropy(1)
  const budget = privacyBudget({ epsilon: 1e9 })
  const made = noiseless({ ...twoKeys, budget, entropy: (bytes) => (isBroken ? undefined : source(bytes)) })
  expect(() => made.add({ key: ['b'] }).release()).toThrow(laplaceError('ENTROPY_FAILED'))
  expect(budget.epsilonSpent).toBe(0)
  isBroken = false
  expect([...made.release().values]).toEqual([0, 1])
})

test('a large domain whose noise failed part way can never be released', () => {
  let calls = 0
  const source = insecureSeededEntropy(1)
  const entropy = (bytes) => (++calls === 5 ? undefined : source(bytes))
  const made = noiseless({ by: { key: { count: 2 ** 22 + 1 } }, rowIsUnit: true, entropy })
  expect(() => made.release()).toThrow(laplaceError('ENTROPY_FAILED'))
  expect(() => made.release()).toThrow(laplaceError('ALREADY_RELEASED', 'failed part way'))
})

test.each([
  { by: { key: { count: 1e5 } }, rowIsUnit: true },
  { by: { key: { count: 2 ** 22 + 1 } }, unit: 'user', maxContributions: 1 },
])('a release whose noise failed part way can be tried again, and is charged once: %o', (options) => {
  let calls = 0
  const source = insecureSeededEntropy(1)
  const entropy = (bytes) => (++calls === 2 ? undefined : source(bytes))
  const budget = privacyBudget({ epsilon: 1e9 })
  const made = noiseless({ ...options, entropy, budget }).add({ key: [1, 1], user: ['a', 'b'] })
  expect(() => made.release()).toThrow(laplaceError('ENTROPY_FAILED'))
  expect([...made.release().values.subarray(0, 3)]).toEqual([0, 2, 0])
  expect(budget.epsilonSpent).toBe(1e9)
})

test('running out of memory for a result of a known size costs nothing, and loses nothing', () => {
  const budget = privacyBudget({ epsilon: 1e9 })
  const mean = { column: 'x', lower: 0, upper: 2 }
  const made = noiseless({ by: { key: { count: 7777 } }, rowIsUnit: true, mean, budget }).add({ key: [0], x: [1] })
  const Doubles = Float64Array
  // The two parts fit, and the means do not.
  let left = 2
  globalThis.Float64Array = new Proxy(Doubles, {
    construct: (_, given) => (given[0] === 7777 && left-- === 0 ? new Doubles(-1) : new Doubles(...given)),
  })
  try {
    expect(() => made.release()).toThrow(laplaceError('LIMIT_EXCEEDED'))
  } finally {
    globalThis.Float64Array = Doubles
  }
  expect(budget.epsilonSpent).toBe(0)
  expect(made.release().values[0]).toBeCloseTo(1, 5)
})

test('running out of memory for the rows that the noise picked is charged, and cannot be tried again', () => {
  const budget = privacyBudget({ epsilon: 1e9 })
  const key = Array.from({ length: 777 }, (_, at) => at)
  const made = noiseless({ by: { key: { count: 1000 } }, rowIsUnit: true, hideBelow: 1, budget }).add({ key })
  const Doubles = Float64Array
  globalThis.Float64Array = new Proxy(Doubles, {
    construct: (_, given) => (given[0] === 777 ? new Doubles(-1) : new Doubles(...given)),
  })
  try {
    expect(() => made.release()).toThrow(laplaceError('LIMIT_EXCEEDED'))
  } finally {
    globalThis.Float64Array = Doubles
  }
  expect(budget.epsilonSpent).toBe(1e9)
  expect(() => made.release()).toThrow(laplaceError('ALREADY_RELEASED', 'failed part way'))
})

test('hideBelow leaves cells out of the rows and the JSON, and keeps one that equals it', () => {
  const result = noiseless({ ...twoKeys, hideBelow: 2 })
    .add({ key: ['a', 'b', 'b'] })
    .release()
  expect([...result.rows()]).toEqual([{ key: 'b', value: 2 }])
  expect(result.toJSON().values).toEqual([2])
  expect([...result.values]).toEqual([2])
})

test('apart from its values, a result is the same whatever the data', () => {
  const options = { by: { key: ['a', 'b'] }, counted: { column: 'n', sensitivity: 1 }, missing: 'skip' }
  const [empty, full] = [
    [],
    [
      { key: 'a', n: 2 ** 50 },
      { key: 'z', n: 1 },
      { key: 'b', n: null },
    ],
  ].map((rows) => {
    const result = noiseless(options).add(rows).release()
    const { constructor: type, buffer } = result.values
    return { type, bytes: buffer.byteLength, fields: Object.keys(result), json: { ...result.toJSON(), values: [] } }
  })
  expect(full).toEqual(empty)
})

test('the largest domains take four bytes a cell, stop rather than wrap, and have no JSON unless cells are hidden', () => {
  const options = { by: { key: { count: 2 ** 25 + 1 } }, counted: { column: 'n', sensitivity: 1 } }
  const result = noiseless(options)
    .add({ key: [5, 5, 2 ** 25], n: [2e9, 2e9, 7] })
    .release()
  expect([result.values.constructor, result.values[5], result.values[2 ** 25]]).toEqual([Int32Array, 2 ** 31 - 1, 7])
  expect(() => JSON.stringify(result)).toThrow(laplaceError('LIMIT_EXCEEDED', 'rows()'))

  const plan = planHistogram({ ...options, epsilon: 1e9, hideBelow: 1 })
  const cells = emptyCells(plan, 2 ** 25 + 1)
  cells.counts[5] = 4e9
  expect(releaseCells(plan, cells).toJSON()).toMatchObject({ keys: [[5]], values: [2 ** 31 - 1] })
})

test('true cells computed elsewhere give the very same release', () => {
  const options = () => ({
    epsilon: 20,
    delta: 0.01,
    by: { key: 'unknown', part: ['p', 'q'] },
    rowIsUnit: true,
    sum: { column: 'x', lower: 0, upper: 1 },
    entropy: insecureSeededEntropy(3),
  })
  const rows = [
    ...times(20, () => ({ key: 'a', part: 'q', x: 0.5 })),
    ...times(30, () => ({ key: 'b', part: 'p', x: 1 })),
  ]
  const plan = planHistogram(options())
  const { counts, sums } = emptyCells(plan, 2)
  counts.set([30, 20])
  sums.set(0, 30n << 51n)
  sums.set(1, 10n << 51n)
  const result = releaseCells(plan, {
    keys: [
      ['b', 'a'],
      [0, 1],
    ],
    counts,
    sums,
  })
  expect(result.values).toHaveLength(2)
  expect(result.toJSON()).toEqual(histogram(options()).add(rows).release().toJSON())
  expect(() =>
    releaseCells(plan, {
      keys: [
        ['a', 'a'],
        [0, 0],
      ],
      counts,
      sums,
    }),
  ).toThrow(laplaceError('INVALID_INPUT'))
})

test('a 32-bit float falls in the same bin whether or not the other rows are whole', () => {
  const options = { by: { x: { edges: [0, 1.00000001, 2] } }, rowIsUnit: true }
  const x = new Float32Array(200).fill(1)
  const counts = (column) => [...noiseless(options).add({ x: column }).release().values]
  expect([counts(x), counts(x.with(0, 1.5))]).toEqual(times(2, () => [0, 200]))
})
