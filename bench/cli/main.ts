// The command on a large CSV file, against its parser alone. Each run is a process of its own, start-up included.
// Usage: npm run bench:cli -- [--rows 10000000] [--rounds 3] [--quoted]
import { spawnSync } from 'node:child_process'
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, statSync, writeFileSync, writeSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))
const COMMAND = join(ROOT, 'dist/esm/cli/main.js')
const CAMPAIGNS = 1000
const ROWS_PER_USER = 10

/** papaparse at its fastest: chunks of rows as arrays, with a known separator, and nothing done with them. */
const PARSER_ALONE = `
let rows = -1
require('papaparse').parse(require('node:fs').createReadStream(process.argv[1], 'utf8'), {
  delimiter: ',',
  chunk: ({ data }) => { rows += data.length },
  complete: () => console.log('rows\\n' + rows),
})`
const REPORT_USAGE = `process.on('exit', () => require('node:fs').writeSync(3, JSON.stringify(process.resourceUsage())))`

interface Cost {
  readonly seconds: number
  readonly cpuSeconds: number
  readonly megabytes: number
}

interface Job {
  readonly name: string
  args(file: string): string[]
  /** What the last column must roughly add up to, for each row of the file. */
  readonly perRow: readonly [least: number, most: number]
}

/** With `quote`, text fields are in quotes, as R writes them. */
function writeEvents(path: string, rows: number, quote: string): void {
  let state = 1
  const below = (limit: number): number => {
    state = (state * 48271) % 2147483647
    return state % limit
  }
  const file = openSync(path, 'w')
  let text = 'user,campaign,day,hour,amount\n'
  for (let row = 1; row <= rows; row++) {
    const user = below(Math.ceil(rows / ROWS_PER_USER))
    const labels = [`user-${user}`, `campaign-${below(CAMPAIGNS)}`, `2026-08-${10 + below(20)}`]
    text += `${labels.map((label) => quote + label + quote)},${below(24)},${below(10_000) / 100}\n`
    if (row % 10_000 === 0 || row === rows) {
      writeSync(file, text)
      text = ''
    }
  }
  closeSync(file)
}

function jobsWith(keys: string): Job[] {
  const command = (name: string, flags: string, perRow: Job['perRow']): Job => ({
    name,
    perRow,
    args: (file) => [COMMAND, 'histogram', file, '--keys', `campaign=${keys}`, ...`--epsilon 1 ${flags}`.split(' ')],
  })
  return [
    { name: 'papaparse alone', args: (file) => ['-e', PARSER_ALONE, file], perRow: [0.99, 1.01] },
    command('Count by campaign', '--by campaign --row-is-unit', [0.99, 1.01]),
    command(
      'Sum by campaign and hour',
      '--by campaign,hour --count hour=24 --sum amount --lower 0 --upper 100 --row-is-unit',
      [45, 55],
    ),
    command('Count, 3 rows a user', '--by campaign --unit user --max-contributions 3', [0.28, 0.32]),
  ]
}

function measure(job: Job, file: string, rows: number, reporter: string): Cost {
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

function benchmark(folder: string, rows: number, rounds: number, quote: string): void {
  const [large, small, keys, reporter] = ['large.csv', 'small.csv', 'keys.txt', 'usage.cjs'].map((name) =>
    join(folder, name),
  )
  const fewer = Math.ceil(rows / 10)
  writeEvents(large, rows, quote)
  writeEvents(small, fewer, quote)
  writeFileSync(keys, Array.from({ length: CAMPAIGNS }, (_, key) => `campaign-${key}\n`).join(''))
  writeFileSync(reporter, REPORT_USAGE)

  const jobs = jobsWith(keys)
  // Rounds are interleaved, so that a busy spell falls on every job alike.
  const costs = Array.from({ length: rounds }, () => jobs.map((job) => measure(job, large, rows, reporter)))
  const best = (job: number, field: keyof Cost): number => Math.min(...costs.map((round) => round[job][field]))

  const { version } = JSON.parse(readFileSync(join(ROOT, 'node_modules/papaparse/package.json'), 'utf8'))
  const count = (value: number): string => Math.round(value).toLocaleString('en-US')
  console.log(
    `${count(rows)} ${quote && 'quoted '}rows of 5 columns (${count(statSync(large).size / 1e6)} MB), ${count(rows / ROWS_PER_USER)} users, ` +
      `best of ${rounds}. ${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}, papaparse ${version}.\n`,
  )
  console.log('| Job | Time | Against the parser | In CPU time | Peak memory | With a tenth of the rows |')
  console.log('| --- | ---: | ---: | ---: | ---: | ---: |')
  for (const [index, job] of jobs.entries()) {
    const ratio = (field: keyof Cost): string => `${(best(index, field) / best(0, field)).toFixed(2)}×`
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
  benchmark(folder, Number(values.rows ?? 1e7), Number(values.rounds ?? 3), values.quoted ? '"' : '')
} finally {
  rmSync(folder, { recursive: true, force: true })
}
