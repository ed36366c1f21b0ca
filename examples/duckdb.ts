// DuckDB caps and counts the events, and only the true cells come back to be noised.
import { DuckDBInstance } from '@duckdb/node-api'
import { histogramSql, releaseFromSql, type SqlQueryOptions } from 'laplace-dp/sql'

const database = await (await DuckDBInstance.create()).connect()
// For real data: CREATE VIEW events AS FROM 'events/*.parquet'
await database.run(`
  CREATE VIEW events AS
  SELECT hash(i) % 20000 AS user_id, ['spring', 'spring', 'sale', 'test'][1 + i % 4] AS campaign, i % 90 AS price
  FROM range(100000) AS numbers(i)`)

const options: SqlQueryOptions = {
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
