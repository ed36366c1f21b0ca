// npm run bench:sql [-- ROWS ...]   releases that many generated rows on DuckDB; by default 1e7, then 1e8.
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { type DuckDBConnection, DuckDBInstance, version } from '@duckdb/node-api'
import { BASELINE, generate, OTHERS, RELEASE, ROWS_A_UNIT, type Work } from './work.js'

const MEMORY_LIMIT = process.env.MEMORY_LIMIT ?? '2GB'
const ROUNDS = 3

interface Measurement {
  readonly seconds: number
  readonly cpuSeconds: number
  readonly peakSpill: number
}

function sizeOf(folder: string): number {
  const sizes = readdirSync(folder).map((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0)
  return sizes.reduce((total, size) => total + size, 0)
}

async function measure(work: Work, database: DuckDBConnection, rows: number, spill: string): Promise<Measurement> {
  let peakSpill = 0
  const watch = setInterval(() => {
    peakSpill = Math.max(peakSpill, sizeOf(spill))
  }, 200)
  const [start, cpuAtStart] = [performance.now(), process.cpuUsage()]
  await work.run(database, rows).finally(() => clearInterval(watch))
  const { user, system } = process.cpuUsage(cpuAtStart)
  return { seconds: (performance.now() - start) / 1e3, cpuSeconds: (user + system) / 1e6, peakSpill }
}

/** The median round of each work. They take turns, so that a busy spell slows them all. */
async function measureAll(works: readonly Work[], rows: number, rounds: number): Promise<Map<Work, Measurement>> {
  const [folder, spill] = ['data', 'spill'].map((use) => mkdtempSync(join(tmpdir(), `laplace-dp-bench-${use}-`)))
  const instance = await DuckDBInstance.create(':memory:', { memory_limit: MEMORY_LIMIT, temp_directory: spill })
  const database = await instance.connect()
  try {
    await generate(database, join(folder, 'events.parquet'), rows)
    const found = works.map((): Measurement[] => [])
    for (let round = 0; round < rounds; round++) {
      for (const [at, work] of works.entries()) found[at].push(await measure(work, database, rows, spill))
    }
    return new Map(works.map((work, at) => [work, found[at].sort((a, b) => a.seconds - b.seconds)[rounds >> 1]]))
  } finally {
    database.closeSync()
    instance.closeSync()
    for (const path of [folder, spill]) rmSync(path, { recursive: true, force: true })
  }
}

function print(work: Work, rows: number, found: Measurement, beside: string, reference: Measurement): void {
  const fields = [
    work.name,
    rows.toLocaleString('en'),
    `${found.seconds.toFixed(2)} s`,
    `${found.cpuSeconds.toFixed(2)} s`,
    `${(found.peakSpill / 1e9).toFixed(1)} GB`,
    `${(found.seconds / reference.seconds).toFixed(2)}× ${beside}`,
  ]
  console.log(`| ${fields.join(' | ')} |`)
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1e7, 1e8]
if (!sizes.every((rows) => rows > 0 && rows <= 1e9 && rows % ROWS_A_UNIT === 0)) {
  throw new Error('Give numbers of rows that are multiples of ten, up to 1e9.')
}
const machine = `${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}`
console.log(`${machine}, DuckDB ${version()} under a limit of ${MEMORY_LIMIT}\n`)
console.log('| Work | Rows | Time | CPU time | Peak spill | Ratio |')
console.log('| --- | --- | --- | --- | --- | --- |')

const [fewest, ...more] = sizes
const first = await measureAll([BASELINE, RELEASE, ...OTHERS], fewest, ROUNDS)
for (const [work, found] of first) print(work, fewest, found, 'the first row', first.get(BASELINE) as Measurement)
// The plain queries cannot spill, so only the release goes on.
for (const rows of more) {
  const [found] = (await measureAll([RELEASE], rows, 1)).values()
  print(RELEASE, rows, found, `itself at ${fewest.toLocaleString('en')}`, first.get(RELEASE) as Measurement)
}
