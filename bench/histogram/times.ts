// npm run bench:time   times dimensions over a time column, beside a { count } dimension of as many rows.
import { type HistogramDimension, histogram } from 'laplace-dp'

const YEAR = { from: '2026-01-01', to: '2027-01-01' }
const zone = 'Europe/Berlin'
const DIMENSIONS: Record<string, HistogramDimension> = {
  'day in UTC': { time: 'day', ...YEAR },
  'day in a zone': { time: 'day', ...YEAR, zone },
  'hour in a zone, with no range': { time: 'hour', zone },
}

function nanosecondsPerRow(dimension: HistogramDimension, at: ArrayLike<unknown>): number {
  const start = performance.now()
  histogram({ epsilon: 1, by: { at: dimension }, rowIsUnit: true })
    .add({ at })
    .release()
  return ((performance.now() - start) * 1e6) / at.length
}

const numbers = new Float64Array(1e7).map(() => Date.parse(YEAR.from) + Math.floor(Math.random() * 365 * 864e5))
const days = numbers.map((time) => Math.floor(time / 864e5) % 365)
const some = Array.from(numbers.subarray(0, 1e6))
// Parsed from JSON, so that the strings are flat, as those from a file are.
const flat = (texts: string[]): string[] => JSON.parse(JSON.stringify(texts))
const COLUMNS: [name: string, times: ArrayLike<unknown>, counted: ArrayLike<unknown>][] = [
  ['10⁷ numbers', numbers, days],
  [
    '10⁶ texts',
    flat(some.map((time) => new Date(time).toISOString())),
    flat(Array.from(days.subarray(0, 1e6), String)),
  ],
  ['10⁶ Dates', some.map((time) => new Date(time)), days.subarray(0, 1e6)],
]

console.log('| Times | Dimension | ns a row | `{ count }` | Ratio |\n| --- | --- | --- | --- | --- |')
for (const [name, times, counted] of COLUMNS) {
  for (const [label, dimension] of Object.entries(DIMENSIONS)) {
    const rounds = [1, 2, 3].map(() => [
      nanosecondsPerRow(dimension, times),
      nanosecondsPerRow({ count: 365 }, counted),
    ])
    const [ours, baseline] = [0, 1].map((side) => Math.min(...rounds.map((round) => round[side])))
    console.log(
      `| ${name} | ${label} | ${ours.toFixed(1)} | ${baseline.toFixed(1)} | ${(ours / baseline).toFixed(1)} |`,
    )
  }
}
