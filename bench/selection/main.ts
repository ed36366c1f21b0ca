// npm run bench:selection [-- TEXT]   times the top 10 of 10⁷ counts beside their release, for cases that hold TEXT.
// Each case has a process of its own, so that none inherits another's heap or compiled code.
import { execFileSync } from 'node:child_process'
import { cpus } from 'node:os'
import { discreteLaplaceMechanism, noisyMax } from '../../src/index.js'
import { type Contender, type ContestResult, runContests } from '../contest.js'
import { figure, markdownTable } from '../tables.js'

const LENGTH = 1e7
const ROUNDS = 7

function filled<Counts extends { [index: number]: number }>(
  counts: Counts,
  countAt: (index: number) => number,
): Counts {
  for (let index = 0; index < LENGTH; index++) counts[index] = countAt(index)
  return counts
}

/** Zipf's law, with the ranks scattered. */
const skewed = (index: number): number => Math.floor(1e7 / (1 + ((index * 7_654_321 + 1e6) % LENGTH)))

const CASES: Record<string, () => Int32Array | Uint32Array | Float64Array | number[]> = {
  'Int32Array, skewed': () => filled(new Int32Array(LENGTH), skewed),
  'Int32Array, all equal': () => new Int32Array(LENGTH).fill(5),
  'Int32Array, each above the last': () => filled(new Int32Array(LENGTH), (index) => index),
  'Uint32Array, skewed': () => filled(new Uint32Array(LENGTH), skewed),
  'Float64Array, skewed': () => filled(new Float64Array(LENGTH), skewed),
  'Plain array, skewed': () => filled<number[]>([], skewed),
}

function contenders(name: string): Contender[] {
  const counts = CASES[name]()
  const settings = { epsilon: 1, sensitivity: 1 }
  const mechanism = discreteLaplaceMechanism(settings)
  return [
    { name: 'release', values: LENGTH, run: () => mechanism.release(counts)[0] },
    { name: 'noisyMax', values: LENGTH, run: () => noisyMax(counts, { ...settings, top: 10 })[0] },
  ]
}

const [, script, filter = '', caseName] = process.argv

if (filter === '--case') {
  const [result] = await runContests([{ name: caseName, prepare: () => contenders(caseName) }], ROUNDS)
  console.log(JSON.stringify(result))
} else {
  const names = Object.keys(CASES).filter((name) => name.includes(filter))
  if (names.length === 0) throw new Error(`No case has "${filter}" in its name.`)
  const rows = names.map((name) => {
    const output = execFileSync(process.execPath, [...process.execArgv, script, '--case', name], { encoding: 'utf8' })
    const { timings }: ContestResult = JSON.parse(output)
    const times = timings.map(({ nanosecondsPerValue }) => `${figure(nanosecondsPerValue)} ns`)
    return [name, ...times, `${(1 / timings[1].speedup).toFixed(2)}×`]
  })
  console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}\n`)
  console.log(markdownTable(['10⁷ counts at ε = 1', '`release`, a value', 'Top 10, a value', 'Over `release`'], rows))
}
