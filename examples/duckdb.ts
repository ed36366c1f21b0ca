// DuckDB caps and counts the events, and only the true cells come back to be noised.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { DuckDBInstance } from '@duckdb/node-api'
import type { HistogramOptions } from 'laplace-dp'
import { histogramSql, releaseFromSql, type SqlTable } from 'laplace-dp/sql'

// DuckDB spills private rows to disk. Only you can open this folder, unlike its default of ./.tmp.
const spill = mkdtempSync(join(tmpdir(), 'spill-'))
process.on('exit', () => rmSync(spill, { recursive: true, force: true }))
const database = await (await DuckDBInstance.create(':memory:', { temp_directory: spill })).connect()
// A view of real files must state its types, so that no file changes how another is read: see docs/sql.md.
await database.run(`
  CREATE VIEW events AS
  SELECT hash(i) % 20000 AS user_id, ['spring', 'spring', 'sale', 'test'][1 + i % 4] AS campaign, i % 90 AS price
  FROM range(100000) AS numbers(i)`)

const options: HistogramOptions & SqlTable = {
  dialect: 'duckdb',
  table: 'events',
  epsilon: 1,
  by: { campaign: ['spring', 'sale', 'winter'] },
  unit: 'user_id',
  maxContributions: 3,
  mean: { column: 'price', lower: 0, upper: 100 },
}

if (process.argv.includes('--sql')) console.log(histogramSql(options))
const result = await releaseFromSql({ ...options, run: async (sql) => (await database.stream(sql)).yieldRows() })
console.table([...result.rows()])
