import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { releaseFromSql } from '../../src/sql/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { defineCases } from './cases.js'
import { openDuckdb } from './duckdb-engine.js'
import { cellsInEngine, cellsInMemory, countsOf, load } from './tables.js'

defineCases(await openDuckdb())

describe('in DuckDB alone', () => {
  const spellings = ['a', 'A', '\u00e1', 'a\u0301', 'a\u0301\0a', 'a\u0301\0A', '1', '\uff11']

  test.each(['nocase', 'noaccent', 'nocase.noaccent', 'de'])(
    'the collation %s merges no keys or units',
    async (collation) => {
      for (const isDefault of [false, true]) {
        const engine = await openDuckdb()
        const data = await load(
          engine,
          { k: 'varchar' },
          spellings.map((key) => [key]),
        )
        await engine.run(
          isDefault
            ? `SET default_collation = '${collation}'`
            : `ALTER TABLE ${data.table} ALTER k TYPE varchar COLLATE ${collation}`,
        )
        for (const options of [
          { by: { k: 'unknown' }, rowIsUnit: true },
          { by: { k: ['A', 'a', '\u00e1'] }, rowIsUnit: true },
          { by: { k: { count: 2 } }, rowIsUnit: true },
          { by: {}, unit: 'k', maxContributions: 1 },
        ]) {
          expect(await cellsInEngine(engine, data, options)).toEqual(cellsInMemory(data, options))
        }
      }
    },
  )

  test("the session's time zone changes no key, and infinite times are missing", async () => {
    const engine = await openDuckdb()
    await engine.run(`SET TimeZone = 'Asia/Kolkata'`)
    await engine.run(`CREATE TABLE t AS SELECT x::date AS d, x::timestamp AS t, x::timestamptz AS z
      FROM (VALUES ('2026-08-19 00:00:00+00'), ('infinity'), ('-infinity')) AS v(x)`)
    for (const column of ['d', 't', 'z']) {
      const cells = await cellsInEngine(engine, { table: 't' }, { by: { [column]: 'unknown' }, rowIsUnit: true })
      expect(countsOf(cells)).toEqual({ '["2026-08-19"]': 1 })
    }
  })

  test('128-bit and unsigned ids, and enums, keep their text', async () => {
    const engine = await openDuckdb()
    const rows = [
      [2n ** 127n - 1n, 2n ** 64n - 1n, 'b'],
      [2n ** 127n - 2n, 1n, 'a'],
    ]
    const data = await load(engine, { h: 'hugeint', u: 'ubigint', e: "enum('b', 'a')" }, rows)
    const options = { by: { h: 'unknown', u: 'unknown', e: 'unknown' }, unit: 'h', maxContributions: 1 }
    expect(await cellsInEngine(engine, data, options)).toEqual(cellsInMemory(data, options))
  })

  test.each([{ maxContributions: 1 }, { maxCells: 1, maxPerCell: 1 }])(
    "under %j, a release draws anew though the engine's generator repeats itself",
    async (cap) => {
      const engine = await openDuckdb()
      await engine.run('SET threads = 1; CREATE TABLE t AS SELECT i % 100 AS u, i AS x FROM range(1000) AS numbers(i)')
      const options = { by: { u: { count: 100 } }, unit: 'u', ...cap, sum: { column: 'x', lower: 0, upper: 1000 } }
      const cells = async (seed) => {
        await engine.run('SELECT setseed(0.5)')
        return cellsInEngine(engine, { table: 't' }, { ...options, entropy: insecureSeededEntropy(seed) })
      }
      expect(await cells(1)).toEqual(await cells(1))
      expect(await cells(1)).not.toEqual(await cells(2))
    },
  )

  test('a cap needs no memory that cannot spill', async () => {
    const spill = mkdtempSync(join(tmpdir(), 'laplace-dp-spill-'))
    onTestFinished(() => rmSync(spill, { recursive: true }))
    const engine = await openDuckdb({ memory_limit: '100MB', threads: '1', temp_directory: spill })
    await engine.run('CREATE VIEW t AS SELECT i AS u FROM range(1000000) AS numbers(i)')
    const cells = await cellsInEngine(engine, { table: 't' }, { by: {}, unit: 'u', maxContributions: 20 })
    expect(countsOf(cells)).toEqual({ 0: 1_000_000 })
  })

  test('the plan reads the table once', async () => {
    const engine = await openDuckdb()
    await engine.run('CREATE TABLE t AS SELECT i % 7 AS u, i % 3 AS k, i / 9 AS x FROM range(100000) AS numbers(i)')
    for (const cap of [{}, { maxContributions: 2 }, { maxCells: 2, maxPerCell: 2 }]) {
      let plan = ''
      const run = async (sql) => {
        plan = (await engine.run(`EXPLAIN (FORMAT json) ${sql}`))[0][1]
        return engine.run(sql)
      }
      const options = { epsilon: 1, by: { k: { count: 3 } }, unit: 'u', ...cap, sum: { column: 'x', maxTotal: 1 } }
      await releaseFromSql({ dialect: 'duckdb', table: 't', run, ...options })
      expect(plan.match(/"name": "SEQ_SCAN/g)).toHaveLength(1)
    }
  })
})
