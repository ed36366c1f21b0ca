// What `releaseFromSql` makes of its options, and of clients that behave in every way.
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { parseRelease, privacyBudget } from '../../src/index.js'
import { histogramSql, releaseFromSql } from '../../src/sql/index.js'
import { laplaceError } from '../helpers/errors.js'
import { openDuckdb } from './duckdb-engine.js'

const engine = await openDuckdb()
await engine.run('CREATE TABLE t AS SELECT i % 4 AS k, 1 AS x FROM range(40) AS numbers(i)')
const base = { dialect: 'duckdb', table: 't', epsilon: 1e9, by: { k: { count: 4 } }, rowIsUnit: true }
const release = (change, options = {}) =>
  releaseFromSql({ ...base, ...options, run: async (sql) => change(await engine.run(sql)) })

async function* slowly(items) {
  yield* items
}

describe('rows may come', () => {
  test.each([
    ['in any order', (rows) => rows.reverse()],
    ['as objects', (rows) => rows.map(([cell, cells, records, steps]) => ({ steps, records, cells, cell }))],
    ['from an iterator', (rows) => rows.values()],
    ['from an async iterable', slowly],
    ['in pages, some empty', (rows) => slowly([[], rows.slice(0, 2), [], rows.slice(2)])],
    ['as numbers', (rows) => rows.map((row) => row.map((field) => field && Number(field)))],
    ['as bigints', (rows) => rows.map((row) => row.map((field) => field && BigInt(field)))],
  ])('%s', async (_, change) => {
    expect([...(await release(change)).values]).toEqual([10, 10, 10, 10])
  })

  test('at once, with no promise', async () => {
    const rows = await engine.run(histogramSql(base))
    const result = await releaseFromSql({ ...base, run: () => rows })
    expect([...parseRelease(JSON.stringify(result)).values]).toEqual([10, 10, 10, 10])
  })
})

describe('a damaged result releases nothing', () => {
  test.each([
    ['public', {}],
    ['unknown', { by: { k: 'unknown' }, delta: 1e-6 }],
  ])('whichever rows of %s keys are lost or repeated', async (_, options) => {
    const rows = await engine.run(histogramSql({ ...base, ...options }))
    // The cells are equal, so one that is repeated in place of another leaves every total as it was.
    const picks = fc.array(fc.nat(rows.length - 1), { maxLength: 6 })
    const outcome = fc.asyncProperty(picks, async (picked) => {
      const released = releaseFromSql({ ...base, ...options, run: () => picked.map((at) => rows[at]) })
      if (String(picked.toSorted()) === '0,1,2,3,4') expect([...(await released).values]).toEqual([10, 10, 10, 10])
      else await expect(released).rejects.toEqual(laplaceError('ENGINE_FAILED', /incomplete|repeats/))
    })
    const swaps = [0, 1, 2, 3, 4].map((lost) => [[0, 1, 2, 3, 4].with(lost, (lost + 1) % 5)])
    await fc.assert(outcome, { seed: 8, numRuns: 300, examples: [[[]], [[4, 2, 0, 1, 3]], ...swaps] })
  })

  test.each([
    ['a sum was rounded to a double', (rows) => rows.map((row) => row.with(3, Number(row[3]))), 'as the text'],
    ['a cell lies outside the domain', (rows) => rows.map((row) => row.with(0, row[0] && '4')), 'cannot give'],
    ['a count has changed', (rows) => rows.map((row) => row.with(2, '10')), 'incomplete'],
    ["the rows are Trino's pages", (rows) => [{ data: rows }], 'cell, cells, records and steps'],
    ['the rows are of another query', () => [['7731']], 'not one of its rows'],
  ])('when %s', async (_, change, words) => {
    const sum = { column: 'x', lower: 0, upper: 1 }
    await expect(release(change, { sum })).rejects.toEqual(laplaceError('ENGINE_FAILED', words))
  })

  test("when the client fails after the last row, and the client's error is kept", async () => {
    const cause = new Error('connection reset')
    const budget = privacyBudget({ epsilon: 1e9 })
    async function* failing(rows) {
      yield* rows
      throw cause
    }
    const error = await release(failing, { budget }).catch((thrown) => thrown)
    expect(error).toEqual(laplaceError('ENGINE_FAILED', 'connection reset'))
    expect([error.cause, budget.epsilonSpent]).toEqual([cause, 0])
  })

  test('and the client is closed', async () => {
    let isClosed = false
    async function* endless() {
      try {
        for (;;) yield ['0', '1', '1', '0']
      } finally {
        isClosed = true
      }
    }
    await expect(release(endless)).rejects.toEqual(laplaceError('ENGINE_FAILED', 'repeats'))
    expect(isClosed).toBe(true)
  })
})

test('a budget is charged once a release, and never by histogramSql', async () => {
  const options = { epsilon: 0.6, budget: privacyBudget({ epsilon: 1 }) }
  histogramSql({ ...base, ...options })
  await release((rows) => rows, options)
  await expect(release((rows) => rows, options)).rejects.toEqual(laplaceError('BUDGET_EXCEEDED'))
  expect(options.budget.epsilonSpent).toBeCloseTo(0.6, 8)
})

test.each([
  [{ dialect: 'postgres' }, 'INVALID_OPTION', "'duckdb' or 'trino'"],
  [{ table: undefined }, 'INVALID_OPTION', 'table must be'],
  [{ table: [] }, 'INVALID_OPTION', 'table must be'],
  [{ table: ['a', 1] }, 'INVALID_OPTION', 'table must be'],
  [{ table: '' }, 'INVALID_OPTION', 'cannot name'],
  [{ table: 't\0; DROP TABLE t' }, 'INVALID_OPTION', 'cannot name'],
  [{ by: { '\ud800': ['a'] } }, 'INVALID_OPTION', 'cannot name'],
  [{ table: 'events.csv' }, 'INVALID_OPTION', 'guessed from its rows'],
  [{ table: 'logs/*.NDJSON.gz' }, 'INVALID_OPTION', 'guessed from its rows'],
  [{ table: ['events', 'tsv'] }, 'INVALID_OPTION', 'guessed from its rows'],
  [{ tabel: 't' }, 'UNKNOWN_OPTION', 'Did you mean "table"'],
  [{ rowIsUnit: false }, 'INVALID_OPTION', 'who is protected'],
  [{ run: 'SELECT 1' }, 'INVALID_OPTION', 'run must be a function'],
  [{ run: () => undefined }, 'INVALID_OPTION', 'it gave undefined'],
  [{ run: async () => ({ rows: [] }) }, 'INVALID_OPTION', 'it gave an object'],
])('%j is refused', async (options, code, words) => {
  const run = () => expect.unreachable()
  await expect(releaseFromSql({ ...base, run, ...options })).rejects.toEqual(laplaceError(code, words))
})
