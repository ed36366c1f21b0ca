// The command reports how many rows it read, and must not read them again to count them.
import { DuckDBConnection } from '@duckdb/node-api'
import { expect, onTestFinished, test, vi } from 'vitest'
import { readJob } from '../../src/sql/options.js'
import { writeQuery } from '../../src/sql/query.js'
import { fetchTrueCells } from '../../src/sql/true-cells.js'
import { cells, EXACT, scratch } from '../cli/command.js'
import { openDuckdb } from './duckdb-engine.js'

const engine = await openDuckdb()
// Every row that is read takes a number from the sequence. A quarter of the rows have no key.
await engine.run(`CREATE SEQUENCE readings; CREATE VIEW t AS
  SELECT i % 5 AS u, CASE WHEN nextval('readings') > 0 THEN nullif(i % 4, 3) END AS k FROM range(100) AS numbers(i)`)
const nextReading = async () => Number((await engine.run(`SELECT nextval('readings')`))[0][0])

test.each([
  [{ by: { k: { count: 2 } }, rowIsUnit: true }, 50, 50n],
  [{ by: { k: { count: 2 } }, unit: 'u', maxContributions: 3 }, 50, 15n],
  [{ by: { u: [0, 1], k: 'unknown' }, unit: 'u', maxCells: 2, maxPerCell: 1 }, 30, 4n],
  [{ by: { k: ['absent'] }, unit: 'u', maxContributions: 3 }, 0, 0n],
])('the census of %j comes from the one reading', async (options, rowsInDomain, records) => {
  const job = readJob('histogram', { dialect: 'duckdb', table: 't', epsilon: 1, delta: 1e-6, ...options })
  const before = await nextReading()
  const found = await fetchTrueCells(job, engine.run, { census: true })
  expect([found.rows, found.rowsInDomain, found.records]).toEqual([100, rowsInDomain, records])
  expect((await nextReading()) - before - 1).toBe(100)
})

// DuckDB reads the volatile view above only once even when it is not asked to, so this looks at a plain table too.
test('the plan of a census scans a plain table once', async () => {
  await engine.run('CREATE TABLE plain AS SELECT i % 5 AS u, i % 4 AS k FROM range(100) AS numbers(i)')
  const options = { epsilon: 1, by: { k: { count: 2 } }, unit: 'u', maxContributions: 3 }
  const { sql } = writeQuery(readJob('histogram', { dialect: 'duckdb', table: 'plain', ...options }), true)
  const [[, plan]] = await engine.run(`EXPLAIN (FORMAT json) ${sql}`)
  expect(String(plan).match(/"name": "SEQ_SCAN/g)).toHaveLength(1)
})

test('the command names its input in one query, once', async () => {
  const run = vi.spyOn(DuckDBConnection.prototype, 'run')
  onTestFinished(() => run.mockRestore())
  const path = scratch().file('events.csv', 'user,k\n1,a\n1,a\n2,b\n')
  const flags = '--by k --keys k=a, --unit user --max-contributions 1'
  expect(await cells([`histogram --engine duckdb ${EXACT}`, [path], flags])).toEqual({ a: 1 })
  expect(run.mock.calls.flatMap(([sql]) => sql.match(/FROM "?input\b/g) ?? [])).toHaveLength(1)
})
