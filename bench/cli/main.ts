// The command on a large CSV and Parquet file, beside their parsers alone. Each run is a whole process.
// Usage: npm run bench:cli -- [--rows 10000000] [--rounds 3] [--quoted]
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { DuckDBInstance } from '@duckdb/node-api'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))
const COMMAND = join(ROOT, 'dist/esm/cli/main.js')
const CAMPAIGNS = 1000
const ROWS_PER_USER = 10

/** papaparse at its fastest: chunks of rows as arrays, with a known separator, and nothing done with them. */
const PAPAPARSE_ALONE = `
let rows = -1
require('papaparse').parse(require('node:fs').createReadStream(process.argv[1], 'utf8'), {
  delimiter: ',',
  chunk: ({ data }) => { rows += data.length },
  complete: () => console.log('rows\\n' + rows),
})`
/** hyparquet at its fastest: the two columns in use, a row group at a time, with no rows made and nothing kept. */
const HYPARQUET_ALONE = `
import('hyparquet').then(async ({ asyncBufferFromFile, parquetScan }) => {
  const columns = ['user', 'campaign']
  const scan = await parquetScan({ file: await asyncBufferFromFile(process.argv[1]), columns })
  let values = 0
  for (const range of scan.ranges) {
    for (const column of columns) values += (await scan.readColumn({ column, ...range })).length
  }
  console.log('rows\\n' + values / columns.length)
})`
const REPORT_USAGE = `process.on('exit', () => require('node:fs').writeSync(3, JSON.stringify(process.resourceUsage())))`

interface Cost {
  readonly seconds: number
  readonly cpuSeconds: number
  readonly megabytes: number
}

type Format = 'csv' | 'parquet'

/** The first job of each format is the baseline of the others. */
interface Job {
  readonly name: string
  readonly format: Format
  args(file: string): string[]
  /** What the last column must roughly add up to, for each row of the file. */
  readonly perRow: readonly [least: number, most: number]
}

/** Writes the same rows to `stem`.csv and `stem`.parquet. With `isQuoted`, text is in quotes, as R writes it. */
async function writeEvents(stem: string, rows: number, isQuoted: boolean): Promise<void> {
  const below = (limit: number, salt: string): string => `CAST(hash(concat(range, '${salt}')) % ${limit} AS integer)`
  const events = `SELECT 'user-' || ${below(Math.ceil(rows / ROWS_PER_USER), 'user')} AS user,
    'campaign-' || ${below(CAMPAIGNS, 'campaign')} AS campaign, '2026-08-' || (10 + ${below(20, 'day')}) AS day,
    ${below(24, 'hour')} AS hour, ${below(10_000, 'amount')} / 100 AS amount FROM range(${rows})`
  const instance = await DuckDBInstance.create()
  const connection = await instance.connect()
  const quoting = isQuoted ? '(FORCE_QUOTE ("user", campaign, day))' : ''
  const path = stem.replaceAll("'", "''")
  await connection.run(`COPY (${events}) TO '${path}.parquet'`)
  await connection.run(`COPY (FROM '${path}.parquet') TO '${path}.csv' ${quoting}`)
  connection.closeSync()
  instance.closeSync()
}

function jobsWith(keys: string): Job[] {
  const alone = (name: string, format: Format, script: string): Job => ({
    name,
    format,
    perRow: [1, 1],
    args: (file) => ['-e', script, file],
  })
  const command = (name: string, format: Format, flags: string, perRow: Job['perRow']): Job => ({
    name,
    format,
    perRow,
    args: (file) => [COMMAND, 'histogram', file, '--keys', `campaign=${keys}`, ...`--epsilon 1 ${flags}`.split(' ')],
  })
  const capped = '--by campaign --unit user --max-contributions 3'
  const summed = '--by campaign,hour --count hour=24 --sum amount --lower 0 --upper 100 --row-is-unit'
  return [
    alone('CSV: papaparse alone', 'csv', PAPAPARSE_ALONE),
    command('CSV: count by campaign', 'csv', '--by campaign --row-is-unit', [0.99, 1.01]),
    command('CSV: sum by campaign and hour', 'csv', summed, [45, 55]),
    command('CSV: count, 3 rows a user', 'csv', capped, [0.28, 0.32]),
    alone('Parquet: hyparquet alone, two columns', 'parquet', HYPARQUET_ALONE),
    command('Parquet: count, 3 rows a user', 'parquet', capped, [0.28, 0.32]),
  ]
}

function measure(job: Job, stem: string, rows: number, reporter: string): Cost {
  const file = `${stem}.${job.format}`
  const start = performance.now()
  const { status, output } = spawnSync(process.execPath, ['--require', reporter, ...job.args(file)], {
    cwd: ROOT,
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  })
  const seconds = (performance.now() - start) / 1000
  const [, stdout, stderr, report] = output.map(String)
  const lines = stdout.trim().split('\n').slice(1)
  const perRow = lines.reduce((sum, line) => sum + Number(line.split(',').at(-1)), 0) / rows
  if (status !== 0 || !(perRow >= job.perRow[0] && perRow <= job.perRow[1])) {
    throw new Error(`"${job.name}" gave ${perRow} a row, with status ${status}.\n${stderr}`)
  }
  const usage: NodeJS.ResourceUsage = JSON.parse(report)
  return { seconds, cpuSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6, megabytes: usage.maxRSS / 1024 }
}

async function benchmark(folder: string, rows: number, rounds: number, isQuoted: boolean): Promise<void> {
  const [large, small, keys, reporter] = ['large', 'small', 'keys.txt', 'usage.cjs'].map((name) => join(folder, name))
  const fewer = Math.ceil(rows / 10)
  await writeEvents(large, rows, isQuoted)
  await writeEvents(small, fewer, isQuoted)
  writeFileSync(keys, Array.from({ length: CAMPAIGNS }, (_, key) => `campaign-${key}\n`).join(''))
  writeFileSync(reporter, REPORT_USAGE)

  const jobs = jobsWith(keys)
  // Rounds are interleaved, so that a busy spell falls on every job alike.
  const costs = Array.from({ length: rounds }, () => jobs.map((job) => measure(job, large, rows, reporter)))
  const best = (job: number, field: keyof Cost): number => Math.min(...costs.map((round) => round[job][field]))

  const versionOf = (name: string): string =>
    `${name} ${JSON.parse(readFileSync(join(ROOT, 'node_modules', name, 'package.json'), 'utf8')).version}`
  const count = (value: number): string => Math.round(value).toLocaleString('en-US')
  const sizeOf = (format: Format): string => `${count(statSync(`${large}.${format}`).size / 1e6)} MB`
  console.log(
    `${count(rows)} rows of 5 columns (${sizeOf('csv')} as ${isQuoted ? 'quoted ' : ''}CSV, ${sizeOf('parquet')} as Parquet), ` +
      `${count(rows / ROWS_PER_USER)} users with text ids, best of ${rounds}. ${cpus()[0].model}, ${cpus().length} cores, ` +
      `Node ${process.versions.node}, ${versionOf('papaparse')}, ${versionOf('hyparquet')}.\n`,
  )
  console.log('| Job | Time | Against the parser | In CPU time | Peak memory | With a tenth of the rows |')
  console.log('| --- | ---: | ---: | ---: | ---: | ---: |')
  for (const [index, job] of jobs.entries()) {
    const baseline = jobs.findIndex(({ format }) => format === job.format)
    const ratio = (field: keyof Cost): string => `${(best(index, field) / best(baseline, field)).toFixed(2)}×`
    const peak = Math.max(...costs.map((round) => round[index].megabytes))
    const memory = [peak, measure(job, small, fewer, reporter).megabytes].map((size) => `${count(size)} MB`)
    const time = `${best(index, 'seconds').toFixed(1)} s`
    console.log(`| ${[job.name, time, ratio('seconds'), ratio('cpuSeconds'), ...memory].join(' | ')} |`)
  }
}

const { values } = parseArgs({
  options: { rows: { type: 'string' }, rounds: { type: 'string' }, quoted: { type: 'boolean' } },
})
const folder = mkdtempSync(join(tmpdir(), 'laplace-dp-bench-'))
try {
  await benchmark(folder, Number(values.rows ?? 1e7), Number(values.rounds ?? 3), values.quoted ?? false)
} finally {
  rmSync(folder, { recursive: true, force: true })
}
