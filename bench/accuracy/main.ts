// npm run bench:accuracy [-- national2019.csv]   the error of each way to release beside the plain way, and the time of two.
import { type TableMeasure, tabulate } from 'laplace-dp'
import { randomIntegers } from '../histogram/records.js'
import { figure, markdownTable } from '../tables.js'
import { boundsErrors, distributionErrors, type Errors, rankErrors, tableErrors } from './errors.js'
import { madeUpPeople, normal, readPeople, uniforms } from './people.js'

const people = process.argv[2] ? readPeople(process.argv[2]) : madeUpPeople()
const next = uniforms(2)
const shaped = (make: () => number): number[] => Array.from({ length: 25_000 }, make)

const WORK: [work: string, measure: string, errors: () => Errors][] = [
  ['The distribution function of incomes, in 4,096 bins', 'RMSE', () => distributionErrors(people)],
  ['Deciles of 1,000 incomes, on 1,001 points', 'Mean rank error', () => rankErrors(people, 10)],
  ['99 percentiles of the same', 'Mean rank error', () => rankErrors(people, 100)],
  ['A median of the same', 'Mean rank error', () => rankErrors(people, 2)],
  ['Quartiles of the same', 'Mean rank error', () => rankErrors(people, 4)],
  ['All tables of up to two of five columns', 'RMSE over tables', () => tableErrors(people)],
  ['Bounds, then the mean of 1,000 incomes', 'RMSE', () => boundsErrors(people.incomes)],
  ['The same for ages', 'RMSE', () => boundsErrors(people.ages)],
  ['The same for a Pareto tail of index 2.5', 'RMSE', () => boundsErrors(shaped(() => 100 * next() ** -0.4))],
  [
    'The same for gains and losses',
    'RMSE',
    () => boundsErrors(shaped(() => (next() < 0.4 ? -1 : 1) * Math.exp(5 + normal(next)))),
  ],
  ['The same for heights', 'RMSE', () => boundsErrors(shaped(() => 170 + 10 * normal(next)))],
  [
    'The same, with 1 in 200 ten times too large',
    'RMSE',
    () => boundsErrors(shaped(() => (170 + 10 * normal(next)) * (next() < 0.005 ? 10 : 1))),
  ],
]

console.log(`At ε = 1, on ${people.name}:\n`)
const rows = WORK.map(([work, measure, errors]) => {
  const { plain, ours } = errors()
  return [work, measure, figure(plain), figure(ours), `${figure(plain / ours)}×`]
})
console.log(markdownTable(['Work', 'Error', 'Plain', 'Ours', 'Less by'], rows))

/** The time of `release` alone, after a million rows, and how far the memory in use then rose. */
function timed(cells: number, measures: Record<string, TableMeasure>): string[] {
  const report = tabulate({
    epsilon: 1,
    rowIsUnit: true,
    dimensions: { key: { count: cells } },
    tables: { all: { by: ['key'], measures } },
  })
  report.add({ key: randomIntegers(1e6, cells, 1), x: randomIntegers(1e6, 1001, 2) })
  const [start, before] = [performance.now(), process.memoryUsage().arrayBuffers]
  report.release()
  return [
    `${figure(performance.now() - start)} ms`,
    `${figure(Math.max(process.memoryUsage().arrayBuffers - before, 0) / 1e6)} MB`,
  ]
}

const deciles = Array.from({ length: 9 }, (_, at): [string, TableMeasure] => [
  `d${at + 1}`,
  { kind: 'quantile', column: 'x', lower: 0, upper: 1000, at: (at + 1) / 10 },
])
const times = [
  ['A running total over 8,760 hours', ...timed(8760, { upTo: { kind: 'cumulative', along: 'key' } })],
  ['Deciles for 10,000 cells, on 1,001 points', ...timed(10_000, Object.fromEntries(deciles))],
]
console.log(`\n${markdownTable(['Release of 10⁶ rows', 'Time', 'More memory in arrays'], times)}`)
