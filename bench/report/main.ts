// npm run bench:report   times several tables beside one, and a domain too large to list beside unknown keys.
import { cpus } from 'node:os'
import { type HistogramOptions, histogram, type TableOptions, tabulate } from 'laplace-dp'
import { type Contender, type Contest, runContests } from '../contest.js'
import { randomIntegers } from '../histogram/records.js'

const ROUNDS = 3

function reportContest(name: string, sizes: readonly [number, number, number]): Contest {
  const rows = 1e7
  const dimensions = { a: { count: sizes[0] }, b: { count: sizes[1] }, c: { count: sizes[2] } }
  const finest = { by: ['a', 'b', 'c'] }
  const five = { total: { by: [] }, a: { by: ['a'] }, c: { by: ['c'] }, ab: { by: ['a', 'b'] }, finest }
  function prepare(): Contender[] {
    const [a, b, c] = sizes.map((size, seed) => randomIntegers(rows, size, seed + 1))
    const records = { a, b, c, user: randomIntegers(rows, 1e6, 9) }
    const contender = (label: string, tables: Record<string, TableOptions>): Contender => ({
      name: label,
      values: rows,
      run: () =>
        tabulate({ epsilon: 1, unit: 'user', maxContributions: 3, dimensions, tables }).add(records).release().epsilon,
    })
    return [contender('one table', { finest }), contender('five tables', five)]
  }
  return { name, prepare }
}

function prepareLargeDomain(): Contender[] {
  const rows = 1e6
  const records = {
    page: randomIntegers(rows, 1e6, 1),
    country: randomIntegers(rows, 100, 2),
    hour: randomIntegers(rows, 1e4, 3),
  }
  const by = { page: { count: 1e6 }, country: { count: 100 }, hour: { count: 1e4 } }
  const contender = (name: string, options: Pick<HistogramOptions, 'by' | 'delta' | 'hideBelow'>): Contender => ({
    name,
    values: rows,
    run: () =>
      histogram({ epsilon: 1, rowIsUnit: true, ...options })
        .add(records)
        .release().values.length,
  })
  return [
    contender('unknown pages', { by: { ...by, page: 'unknown' }, delta: 1e-6 }),
    contender('10¹² public cells', { by, hideBelow: 20 }),
  ]
}

const contests = [
  reportContest('Five tables of counts, 10⁷ capped rows, 4,800 cells', [20, 10, 24]),
  reportContest('The same with 10⁶ cells', [50, 200, 100]),
  { name: '10⁶ rows in 10¹² public cells', prepare: prepareLargeDomain },
]
console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}\n`)
console.log('| Job | A row | Beside | Ratio |\n| --- | --- | --- | --- |')
for (const contest of contests) {
  const [{ name, timings }] = await runContests([contest], ROUNDS)
  const [baseline, ours] = timings
  const [own, other] = [ours, baseline].map(({ nanosecondsPerValue }) => `${nanosecondsPerValue.toFixed(0)} ns`)
  console.log(`| ${name} | ${own} | ${baseline.name}, ${other} | ${(1 / ours.speedup).toFixed(2)}× the time |`)
}
