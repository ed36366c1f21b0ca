import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parseRelease, privacyBudget } from '../../../src/index.js'
import { laplaceError } from '../../helpers/errors.js'
import { times } from '../cases.js'
import { noiselessReport, PLACES } from '../report-cases.js'

const bounds = { column: 'x', lower: 0, upper: 10 }
const measures = {
  visits: { kind: 'count', weight: 2 },
  spend: { kind: 'sum', ...bounds },
  scaled: { kind: 'sum', column: 'x', maxTotal: 7 },
  basket: { kind: 'sum', ...bounds, clip: 'cellTotal' },
  mean: { kind: 'mean', ...bounds },
  spread: { kind: 'variance', ...bounds },
  median: { kind: 'quantile', ...bounds, at: 0.5, step: 0.1 },
}

function release(budget) {
  const rows = times(900, (user) => {
    const [state, county] = PLACES.tuples[user % 3]
    return { user, state, county, shop: `shop ${user % 2}`, page: 7, x: user % 11 }
  })
  const tables = {
    states: { by: ['state'], measures },
    counties: { by: ['place'], measures, hideBelow: 100 },
    shops: { by: ['shop'], measures: { mean: measures.mean } },
    pages: { by: ['page'], hideBelow: 100 },
  }
  const dimensions = { place: PLACES, shop: 'unknown', page: { count: 2 ** 40 } }
  const options = { epsilon: 20, delta: 1e-6, unit: 'user', maxCells: 2, maxPerCell: 1, budget, dimensions, tables }
  return noiselessReport(options).add(rows).release()
}

const rowsOf = ({ tables }) => Object.entries(tables).map(([name, table]) => [name, [...table.rows()]])

test.each([false, true])('a report comes back whole, with a budget: %s', (hasBudget) => {
  const result = release(hasBudget ? privacyBudget({ epsilon: 20, delta: 1e-6 }) : undefined)
  const again = parseRelease(JSON.stringify(result))
  expect(rowsOf(again)).toEqual(rowsOf(result))
  expect(rowsOf(again).map(([, rows]) => rows.length)).toEqual([2, 3, 2, 1])
  expect(JSON.stringify(again)).toBe(JSON.stringify(result))
  for (const name of ['visits', 'basket', 'mean', 'spread']) {
    const [before, after] = [result, again].map(({ tables }) => tables.counties.measures[name])
    expect(after.interval(2, { beta: 0.05 })).toEqual(before.interval(2, { beta: 0.05 }))
    expect(after.values).toHaveLength(3)
    expect(() => after.interval(3, { beta: 0.05 })).toThrow(laplaceError('INVALID_OPTION', 'below 3'))
  }
})

test('version 1 opens, and is written back as it was read', () => {
  const text = readFileSync(new URL('fixtures/report-version-1.json', import.meta.url), 'utf8')
  expect(JSON.stringify(parseRelease(text))).toBe(text.trim())
})

test('the JSON shares nothing with the result', () => {
  const result = release()
  const before = JSON.stringify(result)
  const [, , shops] = result.toJSON().tables
  shops.keys[0].fill('x')
  shops.measures[0].values.fill(0)
  expect(JSON.stringify(result)).toBe(before)
})

test.each([
  ['a smaller ε', (file) => (file.epsilon = 10), 'call for'],
  ['another weight', (file) => (file.tables[0].measures[0].measure.weight = 1), 'call for'],
  ['a table left out', (file) => file.tables.pop(), 'call for'],
  ['a lower threshold', (file) => file.tables[2].threshold--, 'tables.shops.threshold'],
  ['a mean that its parts do not give', (file) => file.tables[0].measures[4].values[1]++, 'is not the mean'],
  ['a missing part', (file) => file.tables[0].measures[5].parts.pop(), 'parts[2] must be a list'],
  ['a count that is not whole', (file) => (file.tables[0].measures[0].values[0] = 0.5), 'not a whole'],
  ['a short list', (file) => file.tables[1].measures[1].values.pop(), 'must have 3'],
  ['a hidden cell', (file) => (file.tables[1].measures[0].values[0] = 99), 'below hideBelow'],
  ['one name twice', (file) => (file.tables[1].name = 'states'), 'same name'],
  ['no word of a budget', (file) => delete file.budgeted, 'budgeted must be'],
])('a file with %s is refused', (_, damage, message) => {
  const file = release().toJSON()
  damage(file)
  expect(() => parseRelease(file)).toThrow(laplaceError('INVALID_RELEASE', message))
})

test('a later version is refused as such', () => {
  expect(() => parseRelease({ ...release().toJSON(), version: 3 })).toThrow(laplaceError('UNSUPPORTED_VERSION'))
})
