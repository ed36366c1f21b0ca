// npm run bench:sql [-- ROWS ...]   releases that many generated rows on DuckDB; by default 1e7, then 1e8.
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { type DuckDBConnection, DuckDBInstance, version } from '@duckdb/node-api'
import { releaseFromSql } from 'laplace-dp/sql'

const MEMORY_LIMIT = '2GB'
const ROWS_A_UNIT = 10
const CAP = 3
const CAMPAIGNS = Array.from({ length: 1000 }, (_, index) => `campaign ${index}`)
const HOURS = 24

interface Measurement {
  readonly seconds: number
  readonly cpuSeconds: number
  /** Writing the query, reading and checking its rows, and adding the noise. */
  readonly ourSeconds: number
  readonly peakMemory: number
  readonly peakSpill: number
}

/** Every unit has exactly ten rows, far apart in the file, so the capped total is known. */
async function generate(database: DuckDBConnection, path: string, rows: number): Promise<void> {
  const quoted = `'${path.replaceAll("'", "''")}'`
  await database.run(`COPY (
    SELECT (i * 2654435761) % ${rows / ROWS_A_UNIT} AS user_id,
      'campaign ' || hash(i) % ${CAMPAIGNS.length} AS campaign, CAST(hash(hash(i)) % ${HOURS} AS integer) AS hour
    FROM range(${rows}) AS numbers(i)) TO ${quoted}`)
  await database.run(`CREATE VIEW events AS FROM ${quoted}`)
}

function sizeOf(folder: string): number {
  const sizes = readdirSync(folder).map((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0)
  return sizes.reduce((total, size) => total + size, 0)
}

async function measure(database: DuckDBConnection, rows: number, spill: string): Promise<Measurement> {
  let [peakMemory, peakSpill, engineTime] = [0, 0, 0]
  const watch = setInterval(() => {
    peakMemory = Math.max(peakMemory, process.memoryUsage.rss())
    peakSpill = Math.max(peakSpill, sizeOf(spill))
  }, 50)
  const [start, cpuAtStart] = [performance.now(), process.cpuUsage()]
  const result = await releaseFromSql({
    dialect: 'duckdb',
    table: 'events',
    epsilon: 1,
    by: { campaign: CAMPAIGNS, hour: { count: HOURS } },
    unit: 'user_id',
    maxContributions: CAP,
    async run(sql) {
      const sent = performance.now()
      const found = (await database.runAndReadAll(sql)).getRows()
      engineTime = performance.now() - sent
      return found
    },
  }).finally(() => clearInterval(watch))
  const time = performance.now() - start
  const { user, system } = process.cpuUsage(cpuAtStart)

  const error = result.values.reduce((total, value) => total + value, 0) - (CAP * rows) / ROWS_A_UNIT
  if (Math.abs(error) > 7 * result.noise.standardDeviation * Math.sqrt(result.values.length)) {
    throw new Error(`The released total is off by ${error}.`)
  }
  return {
    seconds: time / 1e3,
    cpuSeconds: (user + system) / 1e6,
    ourSeconds: (time - engineTime) / 1e3,
    peakMemory,
    peakSpill,
  }
}

async function measureAfresh(rows: number): Promise<Measurement> {
  const [folder, spill] = ['data', 'spill'].map((use) => mkdtempSync(join(tmpdir(), `laplace-dp-bench-${use}-`)))
  const instance = await DuckDBInstance.create(':memory:', { memory_limit: MEMORY_LIMIT, temp_directory: spill })
  const database = await instance.connect()
  try {
    await generate(database, join(folder, 'events.parquet'), rows)
    return await measure(database, rows, spill)
  } finally {
    database.closeSync()
    instance.closeSync()
    for (const path of [folder, spill]) rmSync(path, { recursive: true, force: true })
  }
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1e7, 1e8]
if (!sizes.every((rows) => rows > 0 && rows <= 1e9 && rows % ROWS_A_UNIT === 0)) {
  throw new Error('Give numbers of rows that are multiples of ten, up to 1e9.')
}
const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`
console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}, DuckDB ${version()}\n`)
console.log('| Rows | Units | Time | Growth | CPU time | Ours | Peak memory | Peak spill |')
console.log('| --- | --- | --- | --- | --- | --- | --- | --- |')
let first: Measurement | undefined
for (const rows of sizes) {
  const found = await measureAfresh(rows)
  first ??= found
  const fields = [
    rows.toLocaleString('en'),
    (rows / ROWS_A_UNIT).toLocaleString('en'),
    `${found.seconds.toFixed(1)} s`,
    `${(found.seconds / first.seconds).toFixed(1)}×`,
    `${found.cpuSeconds.toFixed(1)} s`,
    `${Math.round(1e3 * found.ourSeconds)} ms, ${((100 * found.ourSeconds) / found.seconds).toFixed(2)}%`,
    gigabytes(found.peakMemory),
    gigabytes(found.peakSpill),
  ]
  console.log(`| ${fields.join(' | ')} |`)
}
