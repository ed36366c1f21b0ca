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
async function measureAll(
  works: readonly Work[],
  rows: number,
  rounds: number,
  limit?: string,
): Promise<Measurement[]> {
  const [folder, spill] = ['data', 'spill'].map((use) => mkdtempSync(join(tmpdir(), `laplace-dp-bench-${use}-`)))
  const instance = await DuckDBInstance.create(':memory:', {
    temp_directory: spill,
    ...(limit && { memory_limit: limit }),
  })
  const database = await instance.connect()
  try {
    await generate(database, join(folder, 'events.parquet'), rows)
    const found = works.map((): Measurement[] => [])
    for (let round = 0; round < rounds; round++) {
      for (const [at, work] of works.entries()) found[at].push(await measure(work, database, rows, spill))
    }
    return found.map((times) => times.sort((a, b) => a.seconds - b.seconds)[rounds >> 1])
  } finally {
    database.closeSync()
    instance.closeSync()
    for (const path of [folder, spill]) rmSync(path, { recursive: true, force: true })
  }
}

function print(name: string, rows: number, found: Measurement, beside: string, reference: Measurement): void {
  const fields = [
    name,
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
console.log(`${machine}, DuckDB ${version()}\n`)
console.log('| Work | Rows | Time | CPU time | Peak spill | Ratio |')
console.log('| --- | --- | --- | --- | --- | --- |')

// The plain queries thrash or fail under a limit, so this comparison has DuckDB's default of 80% of memory.
const works = [BASELINE, RELEASE, ...OTHERS]
const compared = await measureAll(works, sizes[0], ROUNDS)
for (const [at, { name }] of works.entries()) print(name, sizes[0], compared[at], 'the first row', compared[0])

let fewest: Measurement | undefined
for (const rows of sizes.length > 1 ? sizes : []) {
  const [found] = await measureAll([RELEASE], rows, fewest ? 1 : ROUNDS, MEMORY_LIMIT)
  fewest ??= found
  print(`${RELEASE.name}, under ${MEMORY_LIMIT}`, rows, found, `itself at ${sizes[0].toLocaleString('en')}`, fewest)
}
