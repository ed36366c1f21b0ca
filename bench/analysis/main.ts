// npm run bench:analysis   times consistentCounts on trees of growing size. Linear time shows as a level time a cell.
import { cpus } from 'node:os'
import { consistentCounts } from '../../src/analysis/index.js'
import { tabulate } from '../../src/index.js'
import { type Contender, runContests } from '../contest.js'
import { figure, markdownTable } from '../tables.js'

const SIZES = [1e4, 1e5, 1e6]
const ROUNDS = 3

/** How many states there are, for a number of counties. */
const SHAPES: Record<string, (counties: number) => number> = {
  '100 counties a state': (counties) => counties / 100,
  '2 counties a state': (counties) => counties / 2,
  'All counties in one state': () => 1,
}

function contender(counties: number, states: number): Contender {
  const tuples = Array.from({ length: counties }, (_, county) => [county % states, county])
  const result = tabulate({
    epsilon: 1,
    rowIsUnit: true,
    outside: 'skip',
    dimensions: { place: { columns: ['state', 'county'], tuples } },
    tables: { total: { by: [] }, states: { by: ['state'] }, counties: { by: ['state', 'county'] } },
  })
    .add(tuples.map(([state, county]) => ({ state, county })))
    .release()
  return {
    name: String(counties),
    values: 1 + states + counties,
    run: () => consistentCounts(result, ['total', 'states', 'counties']).counties.values[0],
  }
}

const contests = Object.entries(SHAPES).map(([name, statesOf]) => ({
  name,
  prepare: () => SIZES.map((counties) => contender(counties, statesOf(counties))),
}))
const rows = (await runContests(contests, ROUNDS)).map(({ name, timings }) => [
  name,
  ...timings.map(({ nanosecondsPerValue }) => `${figure(nanosecondsPerValue)} ns`),
  `${(1 / timings[SIZES.length - 1].speedup).toFixed(2)}×`,
])
console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}\n`)
const sizes = SIZES.map((size) => `${figure(size)} counties`)
console.log(markdownTable(['Time a cell', ...sizes, 'Largest over smallest'], rows))
