// The seeds are fixed. With others, each statistical check here would reject correct code with probability under 10⁻⁹.
import { describe, expect, test } from 'vitest'
import { consistentCounts } from '../../../src/analysis/index.js'
import { parseRelease, tabulate } from '../../../src/index.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { countMisses, expectAtMostRate, expectRate } from '../../helpers/coverage.js'
import { laplaceError } from '../../helpers/errors.js'
import { PLACES } from '../report-cases.js'

const range = { column: 'at', from: '2026-11-15', to: '2027-01-10' }
const DIMENSIONS = {
  a: { count: 2 },
  b: { count: 3 },
  c: { count: 5 },
  place: { ...PLACES, other: 'Other' },
  wide: { column: 'age', edges: [0, 18, 99] },
  narrow: { column: 'age', edges: [0, 10, 18, 50, 65, 99] },
  shifted: { column: 'age', edges: [0, 20, 99] },
  ...Object.fromEntries(['year', 'month', 'week', 'day', 'weekday', 'hour'].map((time) => [time, { ...range, time }])),
}
const ROWS = Array.from({ length: 120 }, (_, at) => ({
  a: at % 2,
  b: at % 3,
  c: (at * at) % 5,
  state: PLACES.tuples[at % 4][0],
  county: at % 9 ? PLACES.tuples[at % 4][1] : 'none',
  age: at % 90,
  at: new Date(Date.UTC(2026, 10, 15, 11 * at)),
}))

function planOf(bys, more = {}) {
  const used = Object.entries(DIMENSIONS).filter(([name, form]) =>
    bys.flat().some((one) => one === name || form.columns?.includes(one)),
  )
  const tables = Object.fromEntries(bys.map((by, at) => [`t${at}`, { by }]))
  return {
    epsilon: 1,
    rowIsUnit: true,
    consistent: true,
    outside: 'skip',
    dimensions: Object.fromEntries(used),
    tables,
    ...more,
  }
}
const countsOf = ({ tables }) => Object.values(tables).map(({ measures }) => measures.count)

describe.each([
  ['marginals', [[], ['a'], ['b'], ['a', 'b'], ['c', 'a'], ['b', 'c']]],
  [
    'one table twice',
    [
      ['a', 'b'],
      ['b', 'a'],
    ],
  ],
  ['hours beside months', [['hour'], ['month'], []]],
  ['tuples', [['state', 'county', 'a'], [], ['state'], ['place']]],
  ['a calendar', [['year'], ['year', 'month'], ['day']]],
  ['bins', [['wide'], ['narrow']]],
])('%s', (_, bys) => {
  const truth = countsOf(
    tabulate(planOf(bys, { epsilon: 1e9, consistent: false }))
      .add(ROWS)
      .release(),
  )

  test('agree wherever they overlap, and come through JSON', () => {
    const result = tabulate(planOf(bys)).add(ROWS).release()
    const tables = Object.values(result.tables)
    for (const [first, second] of tables.flatMap((one) => tables.map((other) => [one, other]))) {
      const shared = first.by.filter((name) => second.by.includes(name))
      const gaps = new Map()
      for (const [table, sign] of [
        [first, 1],
        [second, -1],
      ]) {
        for (const row of table.rows()) {
          const key = String(shared.map((name) => row[name]))
          gaps.set(key, (gaps.get(key) ?? 0) + sign * row.count)
        }
      }
      expect(Math.max(...Array.from(gaps.values(), Math.abs))).toBeLessThan(1e-9)
    }
    expect(countsOf(result).reduce((sum, { epsilon }) => sum + epsilon, 0)).toBeCloseTo(1, 12)
    const stored = parseRelease(JSON.stringify(result))
    expect(stored.toJSON()).toEqual(result.toJSON())
    expect(countsOf(stored)[0].interval(0, { beta: 0.05 })).toEqual(countsOf(result)[0].interval(0, { beta: 0.05 }))
    const forged = result.toJSON()
    forged.tables[0].measures[0].values[0] += 0.01
    expect(() => parseRelease(forged)).toThrow(laplaceError('INVALID_RELEASE', 'values[0]'))
  })

  test('are the truth where there is no noise, and within their intervals', () => {
    for (const [at, count] of countsOf(
      tabulate(planOf(bys, { epsilon: 1e9 }))
        .add(ROWS)
        .release(),
    ).entries()) {
      expect([...count.values]).toEqual(Array.from(truth[at].values, (value) => expect.closeTo(value, 6)))
      expect(countMisses(1, truth[at].values[0], () => count.interval(0, { beta: 0.05 }))).toBe(0)
    }
  })
})

test.each([
  ['marginals', [['a'], ['b'], ['a', 'b'], ['c'], []]],
  ['tuples', [[], ['state'], ['place']]],
])('the counts of %s are unbiased, err as much as they say, and are covered', (name, bys) => {
  const [runs, beta, entropy] = [400, 0.2, insecureSeededEntropy(name)]
  const releases = Array.from({ length: runs }, () => countsOf(tabulate(planOf(bys, { entropy })).release()))
  for (const [at, { standardError, errorBound }] of releases[0].entries()) {
    const errors = releases.map((counts) => counts[at].values[0] / standardError(0))
    // By the normal approximation, with a kurtosis of at most 6.5, these are 6.2 standard deviations.
    expect(Math.abs(errors.reduce((a, b) => a + b) / runs)).toBeLessThan(0.31)
    expect(Math.abs(errors.reduce((sum, error) => sum + error ** 2, 0) / runs - 1)).toBeLessThan(0.73)
    expectAtMostRate(
      countMisses(runs, 0, (run) => releases[run][at].interval(0, { beta })),
      runs,
      beta,
    )
    expect(errorBound({ beta })).toBeLessThan(3 * standardError(0))
  }
})

test('each draw has the noise of its share, and the shares add up to the pool', () => {
  const dimensions = { a: { count: 3000 }, b: { count: 3000 } }
  const tables = { total: { by: [] }, a: { by: ['a'] }, b: { by: ['b'] }, hidden: { by: ['a'], hideBelow: 99 } }
  const plan = planOf([], {
    dimensions,
    tables,
    rowIsUnit: false,
    unit: 'user',
    maxContributions: 3,
    entropy: insecureSeededEntropy(1),
  })
  const [total, a, b, hidden] = tabulate(plan)
    .release()
    .toJSON()
    .tables.map(({ measures }) => measures[0])
  expect([total.epsilon + a.epsilon + b.epsilon, hidden.epsilon]).toEqual([expect.closeTo(0.75, 12), 0.25])
  for (const { epsilon, parts } of [a, b]) {
    const edge = Math.ceil(3 / epsilon)
    const q = Math.exp(-epsilon / 3)
    expectRate(parts[0].filter((noise) => Math.abs(noise) >= edge).length, 3000, (2 * q ** edge) / (1 + q))
  }
})

test('a weight buys accuracy, and a table may be worked out from the others alone', () => {
  const errorOf = (weight) => {
    const tables = { a: { by: ['a'], measures: { count: { kind: 'count', weight } } }, ab: { by: ['a', 'b'] } }
    return tabulate(planOf([['a', 'b']], { tables })).tables.a.measures.count
  }
  expect(errorOf(1)).toMatchObject({ epsilon: 0, noise: undefined })
  expect(errorOf(10).standardError(0)).toBeLessThan(errorOf(1).standardError(0))
})

test('consistentCounts makes whole numbers of them, and nests days in months and years', () => {
  for (const consistent of [true, false]) {
    const result = tabulate(planOf([['year'], ['month'], ['day']], { consistent }))
      .add(ROWS)
      .release()
    const { t0: years, t1: months, t2: days } = consistentCounts(result, ['t0', 't1', 't2'])
    const total = (values) => values.reduce((a, b) => a + b)
    expect([...months.values]).toEqual([[0, 16], [16, 47], [47]].map((ends) => total(days.values.slice(...ends))))
    expect([...years.values]).toEqual([months.values[0] + months.values[1], months.values[2]])
    if (consistent) expect(days.unbiased).toEqual(result.tables.t2.measures.count.values)
  }
})

test('tables must describe the same rows, which the plan alone decides', () => {
  const plan = planOf([[], ['a']], { outside: undefined })
  const refusal = laplaceError('INVALID_OPTION', /no key in "a".*other.*outside: 'skip'/)
  expect(() => tabulate(plan)).toThrow(refusal)
  expect(() => consistentCounts(tabulate({ ...plan, consistent: false }).release(), ['t0', 't1'])).toThrow(refusal)
  expect(countsOf(tabulate({ ...plan, dimensions: { a: { count: 2, other: 'Other' } } }).release())).toHaveLength(2)
  expect(countsOf(tabulate(planOf([['a', 'place'], ['a']], { outside: undefined })).release())).toHaveLength(2)
})

test.each([
  [[['state'], ['county']]],
  [[['week'], ['month']]],
  [[['wide'], ['shifted']]],
  [[['place'], ['state', 'a']]],
])('tables by %j overlap in a way that no fit covers', (bys) => {
  expect(() => tabulate(planOf(bys))).toThrow(laplaceError('INVALID_OPTION', 'cannot fit'))
})

test('a dimension whose name has a comma is not taken for tuples of those columns', () => {
  const dimensions = {
    'p,q': ['x', 'y'],
    pair: {
      columns: ['p', 'q'],
      tuples: [
        ['a', 'b'],
        ['c', 'd'],
      ],
    },
  }
  const tables = { one: { by: ['p,q'] }, two: { by: ['pair'] } }
  const report = tabulate({ epsilon: 1e4, rowIsUnit: true, outside: 'skip', consistent: true, dimensions, tables })
  const { one, two } = report.add({ 'p,q': ['x', 'x', 'x'], p: ['c', 'c', 'a'], q: ['d', 'd', 'b'] }).release().tables
  expect(
    [one, two].map(({ measures }) => Array.from(measures.count.values, (value) => Math.abs(Math.round(value)))),
  ).toEqual([
    [3, 0],
    [1, 2],
  ])
})

test('weights that leave a table unmeasured are refused', () => {
  const weighted = (by, weight) => ({ by: [by], measures: { n: { kind: 'count', weight } } })
  const plan = {
    epsilon: 1,
    rowIsUnit: true,
    outside: 'skip',
    consistent: true,
    dimensions: { a: DIMENSIONS.a, b: DIMENSIONS.b },
  }
  expect(() => tabulate({ ...plan, tables: { a: weighted('a', 10), b: weighted('b', 5e-324) } })).toThrow(
    laplaceError('INVALID_OPTION', /so far apart/),
  )
})
