// From a file to a release, beside DuckDB's query with no privacy. Each run is a whole process.
// Usage: npm run bench:files -- [--rows 5000000] [--rounds 3] [--only PATTERN] [--data FOLDER] [--command SCRIPT]
// --data keeps the files in a folder, for the next run. --command times another build.
import { spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { version } from '@duckdb/node-api'
import { FORMATS, ROWS_PER_USER, writeEvents } from './events.js'
import { JOBS } from './jobs.js'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))
const REPORT_USAGE = `process.on('exit', () => require('node:fs').writeSync(3, JSON.stringify(process.resourceUsage())))`

interface Run {
  readonly seconds: number
  readonly cpuSeconds: number
  readonly megabytes: number
  /** The column called `value`, where it is a release. */
  readonly values: readonly number[]
}

function measure(args: readonly string[], reporter: string): Run {
  const start = performance.now()
  const { status, output } = spawnSync(process.execPath, ['--require', reporter, ...args], {
    cwd: ROOT,
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  })
  const seconds = (performance.now() - start) / 1000
  const [, stdout, stderr, report] = output.map(String)
  if (status !== 0) throw new Error(`${args.join(' ')} ended with status ${status}.\n${stderr}`)
  const [header, ...rows] = stdout.trim().split('\n')
  const place = header.split(',').indexOf('value')
  const { userCPUTime, systemCPUTime, maxRSS }: NodeJS.ResourceUsage = JSON.parse(report)
  const values = rows.map((row) => Number(row.split(',')[place]))
  return { seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024, values }
}

const text = { type: 'string' } as const
const { values: flags } = parseArgs({ options: { rows: text, rounds: text, only: text, data: text, command: text } })
const [rows, rounds] = [Number(flags.rows ?? 5e6), Number(flags.rounds ?? 3)]
const command = resolve(flags.command ?? join(ROOT, 'dist/esm/cli/main.js'))
const folder = resolve(flags.data ?? mkdtempSync(join(tmpdir(), 'laplace-dp-bench-')))
const count = (value: number): string => Math.round(value).toLocaleString('en-US')

try {
  mkdirSync(folder, { recursive: true })
  const paths = await writeEvents(folder, rows)
  const reporter = join(folder, 'usage.cjs')
  writeFileSync(reporter, REPORT_USAGE)
  const sizes = FORMATS.map((format) => `${format} ${count(statSync(paths[format]).size / 1e6)} MB`)
  console.log(
    `${count(rows)} rows of ${count(rows / ROWS_PER_USER)} users (${sizes.join(', ')}), best of ${rounds}. ` +
      `${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}, DuckDB ${version()}.\n`,
  )
  console.log('| Release | Time | Against | Its time | Ratio | In CPU time | Peak memory |')
  console.log('| --- | ---: | --- | ---: | ---: | ---: | ---: |')
  for (const job of JOBS.filter(({ name }) => new RegExp(flags.only ?? '').test(name))) {
    // The two take turns, so that a busy spell falls on both.
    const runs = Array.from({ length: rounds }, () =>
      [job.release, job.baseline].map((program) => measure(program(command, paths), reporter)),
    )
    if (!runs.every(([{ values }]) => job.isPlausible(values, rows)))
      throw new Error(`"${job.name}" gave wrong values.`)
    const best = (side: number, field: 'seconds' | 'cpuSeconds'): number =>
      Math.min(...runs.map((round) => round[side][field]))
    const [own, other] = [0, 1].map((side) => `${best(side, 'seconds').toFixed(2)} s`)
    const ratios = (['seconds', 'cpuSeconds'] as const).map((one) => `${(best(0, one) / best(1, one)).toFixed(2)}×`)
    const peak = `${count(Math.max(...runs.map(([{ megabytes }]) => megabytes)))} MB`
    console.log(`| ${[job.name, own, job.against, other, ...ratios, peak].join(' | ')} |`)
  }
} finally {
  if (flags.data === undefined) rmSync(folder, { recursive: true, force: true })
}
