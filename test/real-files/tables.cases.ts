import { readFileSync } from 'node:fs'
import Papa from 'papaparse'
import { expect, test } from 'vitest'
import { readInto } from '../../src/files.js'
import { chooseCap, tabulate } from '../../src/index.js'
import { rowsOf, total, valuesOf } from '../tables/cases.js'
import { sharedFile } from './shared.js'

function load(context, name) {
  const text = readFileSync(sharedFile(context, name), 'utf8')
  const truth = JSON.parse(readFileSync(sharedFile(context, 'truth.json'), 'utf8'))[name]
  return { rows: Papa.parse(text, { header: true, skipEmptyLines: true }).data, truth }
}

const byKey = (rows, keyOf) => Object.fromEntries(rows.map((row) => [keyOf(row), row.value]))

test('votes give the true counts, with and without caps', (context) => {
  const { rows, truth } = load(context, 'polis-uberx-votes.csv')
  const by = { vote: [-1, 0, 1] }
  const unit = 'voter-id'
  for (const who of [{ rowIsUnit: true }, { unit, maxContributions: truth.maxRowsPerUnit }]) {
    expect(byKey(rowsOf({ by, ...who }, rows), (row) => row.vote)).toEqual(truth.aggregates[0].value)
  }
  for (const [cap, kept] of Object.entries(truth.rowsKeptAtCap)) {
    expect(total(valuesOf({ by, unit, maxContributions: Number(cap) }, rows.slice(0, 999), rows.slice(999)))).toBe(kept)
  }

  const voters = (keys) => {
    const options = { by: { 'comment-id': keys }, delta: 1e-6, unit, maxCells: 197, maxPerCell: 1 }
    return byKey(rowsOf(options, rows), (row) => row['comment-id'])
  }
  const distinct = truth.aggregates[1].value
  expect(voters({ count: 197 })).toEqual(distinct)
  expect(voters('unknown')).toEqual(Object.fromEntries(Object.entries(distinct).filter(([, count]) => count > 1)))
})

test('the census gives its true counts and its true clipped income', (context) => {
  const { rows, truth } = load(context, 'acs-national2019.csv')
  const people = rowsOf({ by: { SEX: [1, 2], AGEP: { edges: [0, 18, 30, 65, 120] } }, rowIsUnit: true }, rows)
  expect(byKey(people, (row) => `${row.SEX}|${row.AGEP}`)).toEqual(truth.aggregates[0].value)
  const options = { by: {}, rowIsUnit: true, sum: { column: 'income', lower: 0, upper: 200_000 }, missing: 'skip' }
  const [income] = valuesOf(options, { income: rows.map((row) => Number(row.PINCP)) })
  expect(Math.abs(income - truth.aggregates[1].value)).toBeLessThan(0.01)
})

test('one plan counts everyone in the census by age, and gives the mean income of those who have one', async (context) => {
  const { rows } = load(context, 'acs-national2019.csv')
  const measures = { people: { kind: 'count' }, income: { kind: 'mean', column: 'PINCP', lower: -10_000, upper: 2e6 } }
  const report = tabulate({
    epsilon: 1e10,
    rowIsUnit: true,
    missing: 'skip',
    dimensions: { age: { column: 'AGEP', edges: [0, 15, 120] }, band: { column: 'PINCP', edges: [0, 1e9] } },
    tables: { total: { by: [], measures }, ages: { by: ['age'] }, incomes: { by: ['band'] } },
  })
  await readInto(report, sharedFile(context, 'acs-national2019.csv'), { missingMarkers: ['N'] })
  const { total: all, ages, incomes } = report.release().tables
  const known = rows.map(({ PINCP }) => Number(PINCP)).filter(Number.isFinite)
  expect([...all.rows()]).toEqual([{ people: 27_253, income: expect.closeTo(total(known) / known.length, 3) }])
  expect([...ages.measures.count.values, ...incomes.measures.count.values]).toEqual([4247, 23_006, 22_976])
})

test('a cap for four of the comments goes by the votes on those', (context) => {
  const { rows } = load(context, 'polis-uberx-votes.csv')
  const options = { epsilon: 1e9, unit: 'voter-id', atMost: 1000, releaseEpsilon: 1 }
  const capFor = (more) =>
    chooseCap({ ...options, ...more })
      .add(rows)
      .release().maxContributions
  expect(capFor({ by: { 'comment-id': [0, 1, 2, 3] } })).toBeLessThan(8)
  expect(capFor({ cells: 4 })).toBeGreaterThan(80)
})
