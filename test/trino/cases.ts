import { describe, expect, test } from 'vitest'
import { inDatabase } from '../noise-matrix/engines.js'
import { defineMatrix, ROWS } from '../noise-matrix/matrix.js'
import { defineCases } from '../sql/cases.js'
import { defineKeyCases } from '../sql/key-cases.js'
import { defineReportCases } from '../sql/report-cases.js'
import { allRows, cellsInEngine, cellsInMemory, countsOf, load, stored } from '../sql/tables.js'
import { defineMeaningCases } from '../tables/meaning-cases.js'
import { trinoRunner } from './client.js'

const server = process.env.TRINO_SERVER
if (!server) throw new Error('These cases need a server. Run them with npm run test:trino.')

const schema = `cases_${Date.now()}`
const engine = {
  dialect: 'trino',
  schema,
  isSlow: true,
  run: trinoRunner(server, schema),
  // Customers are numbered from 1 to 150,000, and both nodes generate some of them.
  numbers: (count) => `(SELECT custkey - 1 AS i FROM tpch.sf1.customer WHERE custkey <= ${count})`,
}

await allRows(engine, `CREATE SCHEMA ${schema}`)

defineCases(engine)
defineKeyCases(engine)
defineReportCases(engine)
defineMeaningCases(engine, 2)

// The cases above show that Trino's true cells are those of memory, and the noise is the same code. Trino takes about a
// second to plan a query, so the matrix runs only a row or two for each cap.
const SAMPLE = [
  'count, unknown keys, maxCells',
  'clipped sum, public keys, maxContributions',
  'report distinct, unknown keys, maxContributions',
  'report count of other, public keys, rowIsUnit',
].map((name) => ROWS.find((row) => row.name === name) ?? expect.unreachable(`The matrix has no row "${name}".`))
defineMatrix(inDatabase(engine), SAMPLE)

// One of these looks up the latest query, so nothing may run beside them.
describe('in Trino alone', { concurrent: false }, () => {
  test("a unit's rows are capped together when both nodes read some of them", async () => {
    const orders = await allRows(engine, 'SELECT custkey, orderpriority, totalprice FROM tpch.tiny.orders')
    const [custkey, orderpriority, totalprice] = [0, 1, 2].map((at) => orders.map((row) => row[at]))
    const data = { table: 'tpch.tiny.orders', records: { custkey, orderpriority, totalprice } }
    const scaled = {
      by: { orderpriority: [...new Set(orderpriority)] },
      unit: 'custkey',
      sum: { column: 'totalprice', maxTotal: 1e6 },
    }
    expect(await cellsInEngine(engine, data, scaled)).toEqual(cellsInMemory(data, scaled))
    const capped = { by: {}, unit: 'custkey', maxContributions: 11 }
    expect(await cellsInEngine(engine, data, capped)).toEqual(cellsInMemory(data, capped))

    const [[readers]] = await allRows(
      engine,
      `SELECT count(DISTINCT node_id) FROM system.runtime.tasks
       WHERE raw_input_rows > 0 AND stage_id = (
         SELECT max(stage_id) FROM system.runtime.tasks WHERE query_id = (
           SELECT max(query_id) FROM system.runtime.queries WHERE query LIKE 'WITH dp_typed%'))`,
    )
    expect(readers).toBe(2)
  })

  test('the padding of a CHAR(n) is no part of its key', async () => {
    const data = await load(engine, { k: 'char(5)' }, [['a'], ['a'], ['a b'], ['12']])
    const by = { k: ['a', 'a b', 12] }
    expect(countsOf(await cellsInEngine(engine, data, { by, rowIsUnit: true }))).toEqual({ 0: 2, 1: 1, 2: 1 })
  })

  test('a NUMBER is one key however it is spelled, and can be summed', async ({ skip }) => {
    const [[version]] = await allRows(engine, 'SELECT version()')
    if (Number.parseInt(version, 10) < 481) skip(`Trino ${version} has no NUMBER`)
    const data = await load(engine, { x: 'number' }, [[stored('1.50', 1.5)], [1.5], [stored('2E0', 2)]])
    const options = { by: { x: [1.5, 2] }, rowIsUnit: true, sum: { column: 'x', lower: 0, upper: 2 } }
    expect(await cellsInEngine(engine, data, options)).toEqual(cellsInMemory(data, options))
  })

  test('the two readings of the repeated hour of autumn are two keys', async () => {
    await allRows(
      engine,
      `CREATE VIEW autumn AS SELECT at_timezone(t, 'Europe/Berlin') AS t
       FROM (VALUES TIMESTAMP '2021-10-31 00:30:00 UTC', TIMESTAMP '2021-10-31 01:30:00 UTC') AS v(t)`,
    )
    const cells = await cellsInEngine(engine, { table: 'autumn' }, { by: { t: 'unknown' }, rowIsUnit: true })
    expect(countsOf(cells)).toEqual({ '["2021-10-31T00:30:00.000Z"]': 1, '["2021-10-31T01:30:00.000Z"]': 1 })
  })
})
