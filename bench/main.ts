import { readFileSync, writeFileSync } from 'node:fs'
import { cpus } from 'node:os'
import { Command, InvalidArgumentError, Option } from 'commander'
import { speedChart } from './chart.js'
import { type Contest, type Progress, runContests } from './contest.js'
import { costContests, extraMegabytes } from './costs.js'
import { sizeContests } from './sizes.js'
import { CONTENDERS, type ContenderName, speedContests } from './suite.js'
import { costTable, figure, speedTable } from './tables.js'

const PAGE = 'docs/performance.md'
const MEMORY = 'Memory beyond 10^8 cells noised in place'

interface Flags {
  filter?: string[]
  only: ContenderName[]
  length: number
  rounds: number
  costs?: boolean
  browser?: boolean
  json?: boolean
  write?: boolean
}

function atLeast(least: number): (text: string) => number {
  return (text) => {
    if (Number.isInteger(Number(text)) && Number(text) >= least) return Number(text)
    throw new InvalidArgumentError(`It must be a whole number of at least ${least}.`)
  }
}

const command = new Command('npm run bench --')
  .description('Compares exact noise with the unsafe one-liner, as ratios within one run.')
  .option('--filter <text...>', 'only the contests whose name holds one of these, such as "reals"')
  .addOption(
    new Option('--only <contender...>', 'only these, beside the one-liner')
      .choices(CONTENDERS)
      .default(CONTENDERS, 'all'),
  )
  .option('--length <values>', 'values in each run', atLeast(1024), 2 ** 24)
  .option('--rounds <count>', 'timed rounds of each contest', atLeast(1), 5)
  .option('--no-costs', 'leave out sizes, start-up, tables, awkward inputs and memory')
  .addOption(new Option('--browser', 'run in Chromium, with no costs').implies({ costs: false }))
  .option('--json', 'print JSON in place of tables')
  .addOption(
    new Option('--write', `rewrite the figures of ${PAGE}, for Node or for the browser`).conflicts(['filter', 'only']),
  )
  .parse()
const flags = command.opts<Flags>()
// --browser implies --no-costs, so this cannot be declared as a conflict.
if (flags.write && !flags.costs && !flags.browser) command.error('--write cannot go with --no-costs.')

let lastName = ''
const showProgress: Progress = (done, total, name) => {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${Math.round((100 * done) / total)}% ${name}`)
  else if (name !== lastName) process.stderr.write(`${Math.round((100 * done) / total)}% ${name}\n`)
  lastName = name
}

const isWanted = (name: string): boolean =>
  flags.filter?.some((text) => name.toLowerCase().includes(text.toLowerCase())) ?? true
const wanted = (contests: Contest[]): Contest[] => contests.filter(({ name }) => isWanted(name))
const speedRows = wanted(speedContests(flags.length, flags.only))
const sizeRows = flags.costs ? wanted(sizeContests(flags.length)) : []
const costRows = flags.costs ? wanted(costContests(flags.length)) : []
const measuresMemory = flags.costs && isWanted(MEMORY)
if (speedRows.length + sizeRows.length + costRows.length === 0 && !measuresMemory)
  command.error(`No contest's name holds "${flags.filter?.join('" or "')}".`)

// A process's peak memory starts from its parent's, so this comes before any large array is made.
const memory = measuresMemory
  ? { allocateMegabytes: extraMegabytes(true), ordinaryMegabytes: extraMegabytes(false) }
  : undefined
const { length, rounds } = flags
const request = { names: speedRows.map(({ name }) => name), contenders: flags.only, length, rounds }
const { engine, results } = flags.browser
  ? await import('./browser.js')
      .then(({ runInChromium }) => runInChromium(request, showProgress))
      .catch((error: Error) => command.error(error.message))
  : {
      engine: `Node ${process.versions.node}`,
      results: await runContests([...speedRows, ...sizeRows, ...costRows], rounds, showProgress),
    }
if (process.stderr.isTTY) process.stderr.write('\r\x1b[K')
const speed = results.slice(0, speedRows.length)
const sizes = results.slice(speed.length, speed.length + sizeRows.length)
const costs = results.slice(speed.length + sizes.length)

const hardware = `${engine} on ${process.platform} ${process.arch}, ${cpus().length} cores of ${cpus()[0]?.model.trim()}`
const report = [
  `${hardware}. ${flags.length.toLocaleString('en')} values a run, median of ${flags.rounds} rounds.`,
  speed.length > 0 && speedTable(speed),
  sizes.length > 0 && speedTable(sizes),
  costs.length > 0 && costTable(costs),
  memory &&
    `${MEMORY}: ${figure(memory.allocateMegabytes)} MB from \`allocate\`, ${figure(memory.ordinaryMegabytes)} MB for an ordinary array.`,
]
  .filter(Boolean)
  .join('\n\n')

console.log(
  flags.json ? JSON.stringify({ hardware, length, rounds, speed, sizes, costs, memory }, undefined, 2) : report,
)
if (flags.write) {
  const name = flags.browser ? 'browser figures' : 'figures'
  const figures = new RegExp(`(?<=<!-- ${name} -->\\n)[^]*(?=<!-- end of ${name} -->)`)
  writeFileSync(
    PAGE,
    readFileSync(PAGE, 'utf8').replace(figures, () => `\n${report}\n\n`),
  )
  if (!flags.browser) writeFileSync('docs/performance.svg', speedChart(speed))
}
