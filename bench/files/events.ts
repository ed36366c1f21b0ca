// The same made-up events in each format.
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DuckDBInstance } from '@duckdb/node-api'

export const FORMATS = ['csv', 'quoted.csv', 'ndjson', 'parquet'] as const
export type Format = (typeof FORMATS)[number]

export const ROWS_PER_USER = 5
export const COUNTRIES: readonly string[] = Array.from({ length: 50 }, (_, country) => `C${10 + country}`)

/**
 * A text id, a page, a country, a second of December 2026 and an amount below 100. There are as many pages as users, and
 * the cube of a uniform number picks one, so that a few are common and most are rare.
 */
function eventsQuery(rows: number): string {
  const users = Math.ceil(rows / ROWS_PER_USER)
  const below = (limit: number, salt: string): string => `CAST(hash(concat(range, '${salt}')) % ${limit} AS integer)`
  return `SELECT 'u' || ${below(users, 'user')} AS user,
    '/p/' || CAST(floor(${users} * (${below(1e9, 'page')} / 1e9) ^ 3) AS integer) AS page,
    'C' || (10 + ${below(COUNTRIES.length, 'country')}) AS country,
    TIMESTAMP '2026-12-01' + to_seconds(${below(31 * 86_400, 'at')}) AS "at",
    ${below(10_000, 'amount')} / 100 AS amount
  FROM range(${rows})`
}

/** Gives the path of each format. Files that the folder already has are kept. */
export async function writeEvents(folder: string, rows: number): Promise<Record<Format, string>> {
  const paths = Object.fromEntries(FORMATS.map((format) => [format, join(folder, `${rows}.${format}`)]))
  const finished = join(folder, `${rows}.finished`)
  if (existsSync(finished)) return paths as Record<Format, string>
  const instance = await DuckDBInstance.create()
  const connection = await instance.connect()
  const literal = (format: Format): string => `'${paths[format].replaceAll("'", "''")}'`
  const asText = `(SELECT * REPLACE (strftime("at", '%Y-%m-%dT%H:%M:%SZ') AS "at") FROM ${literal('parquet')})`
  await connection.run(`COPY (${eventsQuery(rows)}) TO ${literal('parquet')}`)
  await connection.run(`COPY ${asText} TO ${literal('csv')}`)
  await connection.run(`COPY ${asText} TO ${literal('quoted.csv')} (FORCE_QUOTE ("user", page, country, "at"))`)
  await connection.run(`COPY ${asText} TO ${literal('ndjson')} (FORMAT json)`)
  connection.closeSync()
  instance.closeSync()
  writeFileSync(finished, '')
  return paths as Record<Format, string>
}
