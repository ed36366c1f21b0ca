import { expect, test } from 'vitest'
import { scratch } from '../cli/command.js'
import { openDuckdb } from './duckdb-engine.js'
import { defineKeyCases } from './key-cases.js'
import { cellsInEngine, countsOf } from './tables.js'

defineKeyCases(await openDuckdb())

test("the session's zone moves no time, and infinite times are left out", async () => {
  const engine = await openDuckdb()
  await engine.run(`SET TimeZone = 'Asia/Kolkata'`)
  await engine.run(`CREATE TABLE t AS SELECT x::date AS d, x::timestamp AS t, x::timestamp_s AS s, x::timestamp_ms AS ms,
    x::timestamp_ns AS ns, x::timestamptz AS z FROM (VALUES ('2026-08-19 00:00:00+00'), ('infinity'), ('-infinity')) AS v(x)`)
  for (const column of ['d', 't', 's', 'ms', 'ns', 'z']) {
    const by = { hour: { column, time: 'hour', zone: 'Etc/GMT+4', assumeUtc: true } }
    const cells = await cellsInEngine(engine, { table: 't' }, { by, rowIsUnit: true })
    expect(countsOf(cells)).toEqual({ [column === 'd' ? 0 : 20]: 1 })
  }
})

test('a name with a dot is read only from the catalog, whatever files DuckDB knows', async () => {
  const engine = await openDuckdb()
  const count = (table) => cellsInEngine(engine, { table }, { by: {}, rowIsUnit: true })
  await expect(count('people.geojsonl')).rejects.toThrow('guessed from its rows')
  // DuckDB opens this one as a database, which stands here for any ending that it may come to know.
  const path = scratch().file('people.duckdb')
  await engine.run(`ATTACH '${path}' AS other; CREATE TABLE other.t AS SELECT 1 AS k; DETACH other`)
  await expect(count(path)).rejects.toThrow('does not exist')
  await engine.run('CREATE TABLE "v1.2" AS SELECT 1 AS k')
  expect(countsOf(await count(['v1.2']))).toEqual({ 0: 1 })
})
