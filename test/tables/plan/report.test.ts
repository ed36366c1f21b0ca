import fc from 'fast-check'
import { expect, test } from 'vitest'
import { consistentCounts } from '../../../src/analysis/index.js'
import { add, compare, toDyadic } from '../../../src/exact/dyadic.js'
import { histogram, privacyBudget, tabulate } from '../../../src/index.js'
import { laplaceError } from '../../helpers/errors.js'
import { times, total } from '../cases.js'
import { noiselessReport, PLACES } from '../report-cases.js'

const bounds = { column: 'x', lower: 0, upper: 10 }
const NESTED = { total: { by: [] }, states: { by: ['state'] }, counties: { by: ['place'] } }
const visits = times(400, (at) => {
  const [state, county] = PLACES.tuples[at % 4]
  return { user: at % 37, state, county, shop: `shop ${at % 3}`, x: at % 11 }
})

test('a table is by dimensions or by some columns of a list, in the order given', () => {
  const tables = { ...NESTED, names: { by: ['county'] }, turned: { by: ['county', 'shop', 'state'] } }
  const dimensions = { place: PLACES, shop: ['shop 1'] }
  const result = noiselessReport({ rowIsUnit: true, outside: 'skip', dimensions, tables })
    .add(visits.slice(0, 20))
    .release()
  const rows = (name) => [...result.tables[name].rows()]
  expect(rows('total')).toEqual([{ count: 7 }])
  expect(rows('states')).toEqual([
    { state: 'VT', count: 3 },
    { state: 'NY', count: 4 },
  ])
  expect(rows('names').map(Object.values)).toEqual([
    ['Essex', 4],
    ['Kings', 2],
    ['Orange', 1],
  ])
  expect(result.tables.turned.by).toEqual(['county', 'state', 'shop'])
  expect(rows('turned')[3]).toEqual({ county: 'Essex', state: 'NY', shop: 'shop 1', count: 2 })
})

test('every table is what grouping the rows gives, however the cells are numbered', () => {
  const row = fc.record({ a: fc.nat(3), b: fc.nat(3), c: fc.nat(3), x: fc.nat(12) })
  const form = fc.constantFrom({ count: 3 }, [2, 0, 1], { count: 20_000 }, { count: 2 ** 30 }, 'unknown')
  const property = fc.property(
    fc.array(row, { size: 'medium' }),
    fc.tuple(form, form, form),
    fc.shuffledSubarray(['a', 'b', 'c']),
    fc.constantFrom(undefined, 'skip'),
    (rows, [a, b, c], by, outside) => {
      const dimensions = { a, b, c }
      const size = by.reduce((cells, name) => cells * (dimensions[name].count ?? 3), 1)
      const isPublic = by.every((name) => dimensions[name] !== 'unknown')
      fc.pre(!isPublic || size < 2e5 || (size > 2 ** 28 && size < 2 ** 53))
      const hasSum = !isPublic || size < 2e5
      const measures = { count: { kind: 'count' }, ...(hasSum && { sum: { kind: 'sum', ...bounds } }) }
      const report = noiselessReport({
        delta: 1e-6,
        rowIsUnit: true,
        outside,
        dimensions,
        tables: { t: { by, measures, hideBelow: 2 } },
      })
      const released = [...report.add(rows.slice(0, 9)).add(rows.slice(9)).release().tables.t.rows()]

      const groups = new Map()
      const isListed = (one, name) => one[name] < 3 || dimensions[name] === 'unknown' || dimensions[name].count > 3
      for (const one of rows.filter((each) => (outside ? ['a', 'b', 'c'] : by).every((name) => isListed(each, name)))) {
        const key = by.map((name) => one[name]).join()
        groups.set(key, [...(groups.get(key) ?? []), Math.min(one.x, 10)])
      }
      const due = [...groups]
        .filter(([, xs]) => xs.length >= 2)
        .map(([key, xs]) => `${key}: ${xs.length} ${hasSum ? total(xs) : Number.NaN}`)
      const got = released.map((one) => `${by.map((name) => one[name])}: ${one.count} ${Math.round(one.sum) + 0}`)
      expect(got.sort()).toEqual(due.sort())
    },
  )
  fc.assert(property, { seed: 3, numRuns: 150 })
})

test.each([{ maxContributions: 2 }, { maxCells: 2, maxPerCell: 1 }])(
  'the cap %o is applied once, so true tables agree',
  (cap) => {
    const report = noiselessReport({ unit: 'user', ...cap, dimensions: { place: PLACES }, tables: NESTED }).add(visits)
    const [[all], [vermont, newYork], counties] = Object.values(report.release().tables).map(
      ({ measures }) => measures.count.values,
    )
    expect([all, vermont, newYork]).toEqual([74, counties[0] + counties[2], counties[1] + counties[3]])
    expect(report.diagnostics()).toMatchObject({ rows: 400, rowsKept: 74, units: 37, unitsCapped: 37 })
  },
)

test('a row that lacks any value is refused, or skipped in the measures that read it', () => {
  const tables = {
    people: { by: [] },
    pay: { by: [], measures: { x: { kind: 'sum', ...bounds }, y: { kind: 'mean', ...bounds, column: 'y' } } },
  }
  const records = { x: [1, 2, null], y: [null, 5, 5] }
  const strict = noiselessReport({ rowIsUnit: true, tables })
  expect(() => strict.add(records)).toThrow(laplaceError('INVALID_VALUE', 'x[2]'))
  expect([...strict.release().tables.people.rows()]).toEqual([{ count: 0 }])
  const { people, pay } = noiselessReport({ rowIsUnit: true, tables, missing: 'skip' }).add(records).release().tables
  expect([...people.rows(), ...pay.rows()]).toEqual([{ count: 3 }, { x: expect.closeTo(3), y: expect.closeTo(5) }])
})

test('shares follow the weights, and never add up to more than ε', () => {
  const weight = fc.double({ min: 0.01, max: 100, noNaN: true })
  const property = fc.property(weight, fc.array(weight, { minLength: 1 }), (epsilon, weights) => {
    const measures = Object.fromEntries(weights.map((one, at) => [`m${at}`, { kind: 'mean', ...bounds, weight: one }]))
    const options = { epsilon, delta: 1e-6, rowIsUnit: true, dimensions: { shop: 'unknown' } }
    const table = tabulate({ ...options, tables: { t: { by: ['shop'], measures } } }).tables.t
    const shares = [...Object.values(table.measures), table.keyCount].map((part) => part.epsilon)
    expect(compare(shares.map(toDyadic).reduce(add), toDyadic(epsilon))).toBeLessThanOrEqual(0)
    for (const [at, one] of [...weights, 1].entries())
      expect(shares[at] / epsilon).toBeCloseTo(one / (total(weights) + 1), 12)
  })
  fc.assert(property, { seed: 4 })
})

test('δ is divided among the tables over unknown keys, and a coarser one has the threshold of its rows in all', () => {
  const cap = { unit: 'user', maxCells: 4, maxPerCell: 2 }
  const tables = { fine: { by: ['shop', 'state'] }, coarse: { by: ['shop'] }, listed: { by: ['state'] } }
  const report = tabulate({ epsilon: 30, delta: 2e-6, ...cap, dimensions: { state: ['VT'], shop: 'unknown' }, tables })
  const alone = (options) => histogram({ epsilon: 10, delta: 1e-6, by: { shop: 'unknown' }, ...options }).threshold
  const due = [alone(cap), alone({ unit: 'user', maxContributions: 8 }), undefined]
  expect(Object.values(report.tables).map(({ threshold }) => threshold)).toEqual(due)
  expect(due[1]).toBeGreaterThan(due[0])
  const many = Object.fromEntries(times(50, (at) => [`t${at}`, { by: ['shop'] }]))
  const divided = tabulate({ epsilon: 50, delta: 5e-5, rowIsUnit: true, dimensions: { shop: 'unknown' }, tables: many })
  expect(divided.tables.t0.threshold).toBe(15)
})

test('a table by a part of each tuple, or without a second binning, is coarser too', () => {
  const thresholdOf = (dimensions, by) =>
    tabulate({ epsilon: 10, delta: 1e-6, unit: 'user', maxCells: 4, maxPerCell: 2, dimensions, tables: { t: { by } } })
      .tables.t.threshold
  const [fine, coarse] = [['shop', 'age'], ['shop']].map((by) =>
    thresholdOf({ shop: 'unknown', age: { count: 9 } }, by),
  )
  expect(coarse).toBeGreaterThan(fine)
  const dimensions = { place: PLACES, shop: 'unknown' }
  expect(
    [
      ['place', 'shop'],
      ['county', 'state', 'shop'],
      ['state', 'shop'],
    ].map((by) => thresholdOf(dimensions, by)),
  ).toEqual([fine, fine, coarse])
  expect(
    thresholdOf({ shop: 'unknown', age: { count: 9 }, band: { column: 'age', edges: [0, 9] } }, ['shop', 'band']),
  ).toBe(coarse)
})

test('the sensitivity of distinct is the least of the rows, the cells and the size of its table', () => {
  const measures = { people: { kind: 'distinct' } }
  const tables = {
    total: { by: [], measures },
    states: { by: ['state'], measures },
    counties: { by: ['place'], measures },
  }
  const sensitivitiesUnder = (cap) =>
    Object.values(tabulate({ epsilon: 1, unit: 'user', ...cap, dimensions: { place: PLACES }, tables }).tables).map(
      (table) => table.measures.people.sensitivity,
    )
  // biome-ignore format: one line each
  expect([{}, { maxContributions: 3 }, { maxCells: 3 }, { maxCells: 1, maxPerCell: 9 }].map(sensitivitiesUnder)).toEqual([
    [1, 2, 4], [1, 2, 3], [1, 2, 3], [1, 1, 1],
  ])
})

test('hideBelow goes by the first count, and hides the whole row', () => {
  const measures = { sum: { kind: 'sum', ...bounds }, count: { kind: 'count' } }
  const tables = { t: { by: ['key'], measures, hideBelow: 2 } }
  const report = noiselessReport({ rowIsUnit: true, dimensions: { key: ['a', 'b'] }, tables })
  const { t } = report.add({ key: ['a', 'b', 'b'], x: [9, 0, 0] }).release().tables
  expect([...t.rows()]).toEqual([{ key: 'b', sum: expect.closeTo(0), count: 2 }])
  expect([...t.measures.count.values]).toEqual([2])
})

test('a report is one charge, and one that does not fit releases nothing', () => {
  const budget = privacyBudget({ epsilon: 1.5 })
  const [first, second] = times(2, () =>
    tabulate({ epsilon: 1, rowIsUnit: true, budget, dimensions: { place: PLACES }, tables: NESTED }).add(visits),
  )
  expect(budget.epsilonSpent).toBe(0)
  expect(first.release()).toBe(first.release())
  expect(() => second.release()).toThrow(laplaceError('BUDGET_EXCEEDED'))
  expect(budget.epsilonSpent).toBeCloseTo(1, 9)
  expect(() => first.add(visits)).toThrow(laplaceError('ALREADY_RELEASED', 'report'))
})

test('consistentCounts makes a released report add up', () => {
  const result = noiselessReport({
    epsilon: 0.1,
    rowIsUnit: true,
    outside: 'skip',
    dimensions: { place: PLACES },
    tables: NESTED,
  })
    .add(visits)
    .release()
  const { total: all, states, counties } = consistentCounts(result, ['total', 'states', 'counties'])
  expect(() => consistentCounts(result.toJSON(), ['total'])).toThrow(laplaceError('INVALID_INPUT', 'parseRelease'))
  const [essex, kings, orange, otherEssex] = counties.values
  expect([...states.values, ...all.values]).toEqual([essex + orange, kings + otherEssex, total(counties.values)])
})

const one = (table) => ({ tables: { t: { by: [], ...table } } })
const measured = (measure) => one({ measures: { m: measure } })
const perUser = { rowIsUnit: undefined, unit: 'user' }
const cellTotal = { kind: 'sum', ...bounds, clip: 'cellTotal' }
test.each([
  [{ tables: undefined }, 'tables must be'],
  [{ tables: {} }, 'tables is empty'],
  [{ dimensions: { a: [] } }, 'dimensions.a is empty'],
  [one({ by: 'state' }), 'tables.t.by must be'],
  [one({ by: ['stat'] }), /tables\.t\.by\[0\].*Did you mean "state"/],
  [one({ by: ['state', 'place'] }), 'tables.t.by[1] names "state" a second time'],
  [one({ measures: {} }), 'tables.t.measures is empty'],
  [one({ by: ['state'], measures: { state: { kind: 'count' } } }), 'tables.t.measures can be named "state"'],
  [one({ hideBelow: '1' }), 'tables.t.hideBelow must be'],
  [{ outside: 'error' }, "outside must be 'skip'"],
  [{ consistent: ['t'] }, 'consistent must be true or false'],
  [{ consistent: true, ...one({ hideBelow: 1 }) }, 'consistent needs a count'],
  [{ dimensions: { a: { keys: ['x', 1], other: '1' } } }, 'one of its keys'],
  [{ dimensions: { a: { count: 2, other: 1 } } }, 'one of its keys'],
  [{ dimensions: { a: { edges: [0, 5], other: 0 } } }, 'one of its keys'],
  [{ dimensions: { a: { ...PLACES, other: 'Essex' } } }, 'one of its keys'],
  [{ dimensions: { a: { keys: ['x'], other: '' } } }, 'dimensions.a.other must be'],
  [{ dimensions: { a: { keys: 'unknown', other: 'Other' } } }, 'dimensions.a.other goes with'],
  [{ dimensions: { a: { time: 'hour', other: 'Other' } } }, 'dimensions.a.other goes with'],
  [{ dimensions: { a: { ...PLACES, column: 'b' } } }, 'columns names what it reads'],
  [
    {
      ...perUser,
      delta: 0.1,
      dimensions: { a: 'unknown' },
      ...one({ by: ['a'], measures: { m: { kind: 'distinct' } } }),
    },
    'unit needs a cap',
  ],
  [
    { rowIsUnit: undefined, counted: { column: 'n', sensitivity: 1 }, dimensions: { a: { column: 'n', count: 2 } } },
    'cannot be a dimension',
  ],
  [measured({ kind: 'median' }), 'tables.t.measures.m.kind must be'],
  [measured({ kind: 'toString' }), 'tables.t.measures.m.kind must be'],
  [measured({ kind: 'count', weight: 0 }), 'tables.t.measures.m.weight must be'],
  [measured({ kind: 'mean', ...bounds, lower: 10 }), 'are equal'],
  [measured({ kind: 'variance', ...bounds, upper: 1e200 }), 'within 1e150'],
  [measured({ kind: 'quantile', ...bounds, at: 50 }), 'tables.t.measures.m.at must be'],
  [measured({ kind: 'quantile', ...bounds, at: 0.5, step: 11 }), 'tables.t.measures.m.step is 11'],
  [measured({ kind: 'sum', column: 'x', maxTotal: 1, clip: 'cellTotal' }), 'not with maxTotal'],
  [measured(cellTotal), 'needs unit and maxCells'],
  [{ ...perUser, maxContributions: 1, ...measured(cellTotal) }, 'needs unit and maxCells'],
  [{ ...perUser, maxCells: 1, ...one({ measures: { m: cellTotal, n: { kind: 'count' } } }) }, 'maxPerCell must be'],
  [
    {
      ...perUser,
      maxCells: 1,
      delta: 0.1,
      dimensions: { a: 'unknown' },
      ...one({ by: ['a'], measures: { m: cellTotal } }),
    },
    'maxPerCell must be',
  ],
  [
    { rowIsUnit: undefined, counted: { column: 'n', sensitivity: 1 }, ...measured({ kind: 'mean', ...bounds }) },
    'counted releases counts',
  ],
  [{ rowIsUnit: undefined, counted: { column: 'county', sensitivity: 1 } }, 'cannot be a dimension'],
  ...['../up', 'a/b', 'a\\b', '.hidden', 'dot.', '', 'NUL', 'com1.x', 'x'.repeat(61)].map((name) => [
    { tables: { [name]: { by: [] } } },
    "is also its file's",
  ]),
  [{ tables: { Total: { by: [] }, total: { by: [] } } }, 'cannot tell it from "Total"'],
])('%j is refused: %s', (options, message) => {
  const make = () => tabulate({ epsilon: 1, rowIsUnit: true, dimensions: { place: PLACES }, ...one({}), ...options })
  expect(make).toThrow(laplaceError('INVALID_OPTION', message))
})

test('an unknown option is named by its path, with the nearest name', () => {
  const make = (options) => () => tabulate({ epsilon: 1, rowIsUnit: true, ...options })
  expect(make(one({ hidebelow: 1 }))).toThrow(laplaceError('UNKNOWN_OPTION', /tables\.t has.*"hideBelow"/))
  expect(make(measured({ kind: 'count', wieght: 1 }))).toThrow(
    laplaceError('UNKNOWN_OPTION', /measures\.m has.*"weight"/),
  )
  expect(make(measured({ kind: 'mean', ...bounds, wieght: 1 }))).toThrow(laplaceError('UNKNOWN_OPTION', '"weight"'))
})
