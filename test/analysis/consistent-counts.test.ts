import { expect, test } from 'vitest'
import { consistentCounts } from '../../src/analysis/index.js'
import { discreteLaplace } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'

/** A released table with these keys and counts, whose first measure is not its count. */
function table(by, keys, values, noise = discreteLaplace(1)) {
  return {
    by,
    measures: { spend: { kind: 'sum' }, visits: { kind: 'count', values, noise }, later: { kind: 'count' } },
    rows: () => keys.map((tuple) => Object.fromEntries(by.map((column, at) => [column, tuple[at]]))),
  }
}

const STATES = [['a'], ['b']]
const COUNTIES = [
  [1, 'b'],
  [1, 'a'],
  [2, 'b'],
]
const report = (changes = {}) => ({
  tables: {
    total: table([], [[]], [20]),
    states: table(['state'], STATES, [4, 13]),
    counties: table(['county', 'state'], COUNTIES, [15, 5, -4]),
    ...changes,
  },
})
const NAMES = ['total', 'states', 'counties']

test('three tables agree, and the result is left alone', () => {
  const result = report()
  const agreed = consistentCounts(result, NAMES)
  expect(NAMES.map((name) => [...agreed[name].values])).toEqual([[19], [5, 14], [14, 5, 0]])
  expect([...agreed.counties.unbiased]).toEqual([210, 68, -37].map((x) => expect.closeTo(x / 13, 12)))
  expect(agreed.total.standardError[0] ** 2).toBeCloseTo((7 / 13) * discreteLaplace(1).variance, 12)
  expect(result.tables.counties.measures.visits.values).toEqual([15, 5, -4])
})

test('the first table need not be a total, and may be the only one', () => {
  expect([...consistentCounts(report(), ['states', 'counties']).states.values]).toEqual([5, 12])
  expect([...consistentCounts(report(), ['counties']).counties.values]).toEqual([15, 5, 0])
})

test('a negative total makes every count 0', () => {
  const agreed = consistentCounts(report({ total: table([], [[]], [-90]) }), NAMES)
  expect(NAMES.map((name) => [...agreed[name].values])).toEqual([[0], [0, 0], [0, 0, 0]])
})

test('tables whose variance is 0 are kept as they are', () => {
  const exact = discreteLaplace(2 ** -40)
  const changes = { total: table([], [[]], [9], exact), states: table(['state'], STATES, [2, 7], exact) }
  const { states } = consistentCounts(report(changes), NAMES)
  expect([...states.values, ...states.unbiased]).toEqual([2, 7, 2, 7])
  expect(states.standardError[0]).toBeLessThan(1e-40)
})

test('keys are matched by their text, and never run together', () => {
  const keys = [
    ['1', '11'],
    ['11', '1'],
    ['\u00e9', '2026-12-01'],
  ]
  const alike = [
    ['e\u0301', new Date('2026-12-01')],
    [11, 1n],
    [1, 11],
  ]
  const tables = { one: table(['x', 'y'], keys, [10, 20, 30]), other: table(['x', 'y'], alike, [32, 22, 12]) }
  expect([...consistentCounts({ tables }, ['one', 'other']).one.values]).toEqual([11, 21, 31])
})

test('on real noise, estimates are unbiased and err as much as they say', () => {
  const entropy = insecureSeededEntropy(1)
  const [wide, narrow] = [5, 2].map((scale) => discreteLaplace(scale, { entropy }))
  const trials = 4000
  const runs = Array.from({ length: trials }, () => {
    const noised = (counts, law) => counts.map((count) => count + law.sample())
    const tables = {
      states: table(['state'], STATES, noised([3, 9], narrow), narrow),
      counties: table(['county', 'state'], COUNTIES, noised([9, 3, 0], wide), wide),
    }
    return consistentCounts({ tables }, ['states', 'counties']).counties
  })
  // Both limits are over six standard errors, for a false-alarm rate of about 1e-8.
  for (const [cell, truth] of [9, 3, 0].entries()) {
    const scores = runs.map(({ unbiased, standardError }) => (unbiased[cell] - truth) / standardError[cell])
    expect(Math.abs(scores.reduce((a, b) => a + b) / trials)).toBeLessThan(0.1)
    expect(Math.abs(scores.reduce((a, b) => a + b * b, 0) / trials - 1)).toBeLessThan(0.22)
  }
})

const { states } = report().tables
const withStates = (changes) => report({ states: { ...states, ...changes } })

test.each([
  [undefined, NAMES, 'INVALID_INPUT', 'release of tabulate'],
  [report(), [], 'INVALID_OPTION', 'table names'],
  [report(), 'total', 'INVALID_OPTION', 'table names'],
  [report(), ['state'], 'INVALID_OPTION', 'Did you mean "states"?'],
  [report(), ['constructor'], 'INVALID_OPTION', 'no table "constructor"'],
  [report(), ['states', 'states'], 'INVALID_OPTION', 'twice'],
  [report(), ['counties', 'states'], 'INVALID_INPUT', 'does not nest in "counties": it is not by "county"'],
  [JSON.parse(JSON.stringify(report())), NAMES, 'INVALID_INPUT', 'parseRelease'],
  [withStates({ measures: { spend: { kind: 'sum' } } }), NAMES, 'INVALID_INPUT', '"states" has no count'],
  [withStates({ hideBelow: 0 }), NAMES, 'INVALID_INPUT', 'hideBelow'],
  [withStates({ threshold: 14 }), NAMES, 'INVALID_INPUT', 'unknown keys'],
  [withStates(table(['state'], [['a']], [1])), NAMES, 'INVALID_INPUT', '"counties" has keys in row 0'],
  [withStates(table(['state'], [...STATES, ['c']], [1, 2, 3])), NAMES, 'INVALID_INPUT', '"states" has keys in row 2'],
  [withStates(table(['state'], STATES, { length: 2 ** 25 })), NAMES, 'LIMIT_EXCEEDED', 'cells'],
  [report({ total: table([], [[]], [2 ** 60]) }), NAMES, 'LIMIT_EXCEEDED', '2^53'],
])('refusal %# names its cause', (result, names, code, message) => {
  expect(() => consistentCounts(result, names)).toThrow(laplaceError(code, message))
})
