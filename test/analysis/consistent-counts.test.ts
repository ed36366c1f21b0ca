import { expect, test } from 'vitest'
import { consistentCounts } from '../../src/analysis/index.js'
import { discreteLaplace, parseRelease, tabulate } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'

const NAMES = ['total', 'states', 'counties']
// biome-ignore format: one list
const place = { columns: ['county', 'state'], tuples: [[1, 'a'], [1, 'b'], [2, 'b']] }
const spend = { kind: 'sum', column: 'x', lower: 0, upper: 1 }

/** Each count has as much ε as its weight, and no table's first measure is its count. */
function plan(weights = [1, 1, 1], states = {}) {
  const table = (by, weight) => ({
    by,
    measures: { spend, visits: { kind: 'count', weight }, later: { kind: 'count' } },
  })
  const tables = {
    total: table([], weights[0]),
    states: { ...table(['state'], weights[1]), ...states },
    counties: table(['place'], weights[2]),
  }
  const epsilon = 6 + weights[0] + weights[1] + weights[2]
  return { epsilon, delta: 1e-6, rowIsUnit: true, outside: 'skip', dimensions: { place, page: ['p'] }, tables }
}

/** A release whose counts came out as these. */
function report(counts = [[20], [4, 13], [5, 15, -4]], weights = undefined) {
  const file = tabulate(plan(weights)).release().toJSON()
  for (const [at, values] of counts.entries()) file.tables[at].measures[1].values = values
  return parseRelease(file)
}

test('three tables agree, and the result is left alone', () => {
  const result = report()
  const agreed = consistentCounts(result, NAMES)
  expect(NAMES.map((name) => [...agreed[name].values])).toEqual([[19], [5, 14], [5, 14, 0]])
  expect([...agreed.counties.unbiased]).toEqual([68, 210, -37].map((x) => expect.closeTo(x / 13, 12)))
  expect(agreed.total.standardError[0] ** 2).toBeCloseTo((7 / 13) * discreteLaplace(1).variance, 12)
  expect([...result.tables.counties.measures.visits.values]).toEqual([5, 15, -4])
})

test('the first table need not be a total, and may be the only one', () => {
  expect([...consistentCounts(report(), ['states', 'counties']).states.values]).toEqual([5, 12])
  expect([...consistentCounts(report(), ['counties']).counties.values]).toEqual([5, 15, 0])
})

test('a negative total makes every count 0', () => {
  const agreed = consistentCounts(report([[-90], [4, 13], [5, 15, -4]]), NAMES)
  expect(NAMES.map((name) => [...agreed[name].values])).toEqual([[0], [0, 0], [0, 0, 0]])
})

test('tables whose variance is 0 are kept as they are', () => {
  const { states } = consistentCounts(report([[9], [2, 7], [5, 15, -4]], [1e6, 1e6, 1]), NAMES)
  expect([...states.values, ...states.unbiased]).toEqual([2, 7, 2, 7])
  expect(states.standardError[0]).toBeLessThan(1e-40)
})

test('on real noise, estimates are unbiased and err as much as they say', () => {
  const entropy = insecureSeededEntropy(1)
  const tables = {
    states: { by: ['state'], measures: { count: { kind: 'count', weight: 2.5 } } },
    counties: { by: ['place'] },
  }
  const options = { epsilon: 0.7, counted: { column: 'n', sensitivity: 1 }, dimensions: { place }, tables, entropy }
  const trials = 1000
  const runs = Array.from({ length: trials }, () => {
    const result = tabulate(options)
      .add({ county: [1, 1], state: ['a', 'b'], n: [9, 3] })
      .release()
    return consistentCounts(result, ['states', 'counties']).counties
  })
  // Both limits are over six standard errors, for a false-alarm rate of about 1e-8.
  for (const [cell, truth] of [9, 3, 0].entries()) {
    const scores = runs.map(({ unbiased, standardError }) => (unbiased[cell] - truth) / standardError[cell])
    expect(Math.abs(scores.reduce((a, b) => a + b) / trials)).toBeLessThan(0.2)
    expect(Math.abs(scores.reduce((a, b) => a + b * b, 0) / trials - 1)).toBeLessThan(0.44)
  }
})

const withStates = (states, page = ['p']) =>
  tabulate({ ...plan(undefined, states), dimensions: { place, page } }).release()

test.each([
  [undefined, NAMES, 'INVALID_INPUT', 'release of tabulate'],
  [report(), [], 'INVALID_OPTION', 'table names'],
  [report(), 'total', 'INVALID_OPTION', 'table names'],
  [report(), ['state'], 'INVALID_OPTION', 'Did you mean "states"?'],
  [report(), ['constructor'], 'INVALID_OPTION', 'no table "constructor"'],
  [report(), ['states', 'states'], 'INVALID_OPTION', 'twice'],
  [
    report(),
    ['counties', 'states'],
    'INVALID_INPUT',
    'does not nest in "counties": its cells do not add up to those by "county"',
  ],
  [JSON.parse(JSON.stringify(report())), NAMES, 'INVALID_INPUT', 'parseRelease'],
  [withStates({ measures: { spend } }), NAMES, 'INVALID_INPUT', '"states" has no count'],
  [withStates({ hideBelow: 0 }), NAMES, 'INVALID_INPUT', 'hideBelow'],
  [withStates({ by: ['page'] }, 'unknown'), NAMES, 'INVALID_INPUT', 'unknown keys'],
  [{ tables: { ...report().tables, total: report().tables.total } }, NAMES, 'INVALID_INPUT', 'not those of one'],
  [report([[2 ** 60]]), NAMES, 'LIMIT_EXCEEDED', '2^53'],
])('refusal %# names its cause', (result, names, code, message) => {
  expect(() => consistentCounts(result, names)).toThrow(laplaceError(code, message))
})
