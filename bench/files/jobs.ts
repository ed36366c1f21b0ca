// Each release, and the program with no privacy that it is measured against. All of them print CSV.
import { COUNTRIES, type Format } from './events.js'

/** The arguments of Node, given the command's script and the path of each format. */
export type Program = (command: string, paths: Record<Format, string>) => string[]

export interface Job {
  readonly name: string
  readonly against: string
  readonly release: Program
  readonly baseline: Program
  /** Whether the released values are about right, so that no run can be quick by doing less. */
  isPlausible(values: readonly number[], rows: number): boolean
}

const DUCKDB = `
import('@duckdb/node-api').then(async ({ DuckDBInstance }) => {
  const connection = await (await DuckDBInstance.create(':memory:', { threads: '2' })).connect()
  await connection.run(process.argv[1])
})`

const PARSE_EACH_LINE = `
(async () => {
  let [rest, rows] = ['', 0]
  for await (const chunk of require('node:fs').createReadStream(process.argv[1], 'utf8')) {
    const lines = (rest + chunk).split('\\n')
    rest = lines.pop()
    for (const line of lines) if (JSON.parse(line).country) rows++
  }
  console.log(rows)
})()`

const release =
  (format: Format, flags: string): Program =>
  (command, paths) => [command, 'histogram', paths[format], ...`--epsilon 1 ${flags}`.split(' ')]

const query =
  (format: Format, select: string): Program =>
  (_, paths) => {
    const [from, to] = [paths[format], `${paths[format]}.result`].map((path) => `'${path.replaceAll("'", "''")}'`)
    return ['-e', DUCKDB, `COPY (SELECT ${select} FROM ${from} GROUP BY ALL) TO ${to} (FORMAT csv)`]
  }

const KEYS = `--keys country=${COUNTRIES}`
const CAP = '--unit user --max-contributions 3'
const COUNT = `--by country ${KEYS} --row-is-unit`
const CAPPED = `--by country ${KEYS} ${CAP}`
const BY_PAGE = `--by page --delta 1e-6 ${CAP}`
const MEAN = `--by day,country --time day=at:day,2026-12,2027-01 ${KEYS} --mean amount --lower 0 --upper 100 ${CAP}`
const USERS = 'count(DISTINCT "user")'
const AVERAGES = `CAST("at" AS date), country, ${USERS}, avg(amount)`

const sumOf = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0)
const addsUpTo =
  (least: number, most: number): Job['isPlausible'] =>
  (values, rows) =>
    sumOf(values) >= least * rows && sumOf(values) <= most * rows
const everyRow = addsUpTo(0.99, 1.01)
/** Users have five rows on average, of which 2.83 are kept. */
const keptRows = addsUpTo(0.55, 0.58)
const areMeans: Job['isPlausible'] = (values) => values.length === 1550 && Math.abs(sumOf(values) / 1550 - 50) < 2

// biome-ignore format: a table
const TABLE: readonly (readonly [string, string, Program, Program, Job['isPlausible']])[] = [
  ['CSV, count by country', "DuckDB's `count(*)`", release('csv', COUNT), query('csv', 'country, count(*)'), everyRow],
  ['CSV, the same with a cap of 3', '`count(DISTINCT user)`', release('csv', CAPPED), query('csv', `country, ${USERS}`), keptRows],
  ['CSV, capped, by unknown page', 'The same, by page', release('csv', BY_PAGE), query('csv', `page, ${USERS}`), addsUpTo(0.01, 0.2)],
  ['CSV, capped mean by day and country', 'The same, with `avg`', release('csv', MEAN), query('csv', AVERAGES), areMeans],
  ['Parquet, capped count', '`count(DISTINCT user)`', release('parquet', CAPPED), query('parquet', `country, ${USERS}`), keptRows],
  ['Parquet, capped mean by day and country', 'The same, with `avg`', release('parquet', MEAN), query('parquet', AVERAGES), areMeans],
  ['CSV with text in quotes, count', 'The release with no quotes', release('quoted.csv', COUNT), release('csv', COUNT), everyRow],
  ['CSV with text in quotes, capped mean', 'The release with no quotes', release('quoted.csv', MEAN), release('csv', MEAN), areMeans],
  ['NDJSON, capped count', '`JSON.parse` on each line', release('ndjson', CAPPED), (_, { ndjson }) => ['-e', PARSE_EACH_LINE, ndjson], keptRows],
  ['CSV, capped count on `--engine duckdb`', 'The default engine', release('csv', `${CAPPED} --engine duckdb`), release('csv', CAPPED), keptRows],
  ['Parquet, capped count on `--engine duckdb`', 'The default engine', release('parquet', `${CAPPED} --engine duckdb`), release('parquet', CAPPED), keptRows],
]

export const JOBS: readonly Job[] = TABLE.map(([name, against, release, baseline, isPlausible]) => ({
  name,
  against,
  release,
  baseline,
  isPlausible,
}))
