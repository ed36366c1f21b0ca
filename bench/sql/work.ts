// One table of events, and the ways to cap and count it that are timed.
import type { DuckDBConnection } from '@duckdb/node-api'
import { releaseFromSql } from 'laplace-dp/sql'

export const ROWS_A_UNIT = 10
const CAP = 3
const CAMPAIGNS = Array.from({ length: 1000 }, (_, index) => `campaign ${index}`)
const HOURS = 24

export interface Work {
  readonly name: string
  /** Throws unless each unit of the table kept `CAP` rows. */
  run(database: DuckDBConnection, rows: number): Promise<void>
}

/** Every unit has exactly ten rows, far apart in the file, so the capped total is known. */
export async function generate(database: DuckDBConnection, path: string, rows: number): Promise<void> {
  const quoted = `'${path.replaceAll("'", "''")}'`
  await database.run(`COPY (
    SELECT (i * 2654435761) % ${rows / ROWS_A_UNIT} AS user_id,
      'campaign ' || hash(i) % ${CAMPAIGNS.length} AS campaign, CAST(hash(hash(i)) % ${HOURS} AS integer) AS hour
    FROM range(${rows}) AS numbers(i)) TO ${quoted}`)
  await database.run(`CREATE VIEW events AS FROM ${quoted}`)
}

function checkTotal(values: Iterable<number>, rows: number, tolerance: number): void {
  const error = [...values].reduce((total, value) => total + value, 0) - (CAP * rows) / ROWS_A_UNIT
  if (Math.abs(error) > tolerance) throw new Error(`The total is off by ${error}.`)
}

/** A query by hand, with no noise and no checks. It keeps the campaign's number, and not its name. */
function plainQuery(name: string, row: string, cell: string): Work {
  const sql = `SELECT count(*) FROM (
      SELECT unnest(min_by(${row}, random(), ${CAP})) AS kept
      FROM events JOIN (SELECT i AS number, 'campaign ' || i AS campaign FROM range(${CAMPAIGNS.length}) AS numbers(i))
        USING (campaign)
      WHERE hour >= 0 AND hour < ${HOURS} GROUP BY user_id)
    GROUP BY ${cell}`
  return {
    name,
    async run(database, rows) {
      checkTotal((await database.runAndReadAll(sql)).getRows().flat().map(Number), rows, 0)
    },
  }
}

function release(name: string, cap: { maxContributions: number } | { maxCells: number; maxPerCell: number }): Work {
  return {
    name,
    async run(database, rows) {
      const { values, noise } = await releaseFromSql({
        dialect: 'duckdb',
        table: 'events',
        run: async (sql) => (await database.runAndReadAll(sql)).getRows(),
        epsilon: 1,
        by: { campaign: CAMPAIGNS, hour: { count: HOURS } },
        unit: 'user_id',
        ...cap,
      })
      checkTotal(values, rows, 7 * noise.standardDeviation * Math.sqrt(values.length))
    },
  }
}

export const BASELINE = plainQuery(
  'Plain `min_by` of the row',
  '{number: number, hour: hour}',
  'kept.number, kept.hour',
)
export const RELEASE = release('`releaseFromSql`, `maxContributions`', { maxContributions: CAP })
export const OTHERS = [
  release('`releaseFromSql`, `maxCells`', { maxCells: CAP, maxPerCell: 1 }),
  plainQuery('Plain `min_by` of the row packed in one integer', `number * ${HOURS} + hour`, 'kept'),
]
