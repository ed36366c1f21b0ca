// What a query costs on ten million cells, beside one scalar `release` in the same run.
import { mkdtempSync, rmSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { discreteLaplaceMechanism, type Query, type QueryServer, queryServer } from 'laplace-dp'
import { fileLedger } from 'laplace-dp/node'

const CELLS = 10_000_000
const QUERIES = 100_000
const ROUNDS = 7
const LENGTHS = [1, 100, 10_000, 1_000_000, 5_000_000]
/** Every query gets noise of this scale, and so does the scalar release. */
const SCALE = 10
/** Enough that every query is answered, even if all of them overlap. */
const SENSITIVITY_LIMIT = 2 * QUERIES

interface Task {
  readonly name: string
  readonly calls: number
  /** Sets up a round, and returns the part to be timed. */
  readonly prepare: () => () => void
}

const counts = new Int32Array(CELLS).map(() => Math.random() * 20)
const settings = { epsilon: SENSITIVITY_LIMIT / SCALE, sensitivityLimit: SENSITIVITY_LIMIT }
const randomBelow = (limit: number): number => Math.floor(Math.random() * limit)

/** Ranges at random places, so that the cache helps as little as it can. */
function randomRanges(count: number, lengthOf: () => number): Query[] {
  return Array.from({ length: count }, () => {
    const length = lengthOf()
    const start = randomBelow(CELLS - length + 1)
    return { range: [start, start + length] }
  })
}

function askAll(server: QueryServer, queries: Query[], answered: boolean, options?: { epsilon: number }): void {
  for (const query of queries) {
    if (server.ask(query, options).answered !== answered) throw new Error('A query met the wrong decision.')
  }
}

function answering(name: string, queries: Query[], options?: { epsilon: number }): Task {
  const prepare = (): (() => void) => {
    const server = queryServer(counts, settings)
    return () => askAll(server, queries, true, options)
  }
  return { name, calls: queries.length, prepare }
}

/** The median nanoseconds a call of each task. Rounds are interleaved, so that a slow spell falls on all alike. */
function measure(tasks: Task[], rounds: number): number[] {
  const times: number[][] = tasks.map(() => [])
  for (let round = 0; round < rounds; round++) {
    tasks.forEach(({ calls, prepare }, at) => {
      const run = prepare()
      const start = performance.now()
      run()
      times[at].push(((performance.now() - start) * 1e6) / calls)
    })
  }
  return times.map((samples) => samples.sort((a, b) => a - b)[rounds >> 1])
}

const mechanism = discreteLaplaceMechanism({ epsilon: 1 / SCALE, sensitivity: 1 })
const release: Task = {
  name: 'Scalar `release`',
  calls: 10 * QUERIES,
  prepare: () => () => {
    for (let call = 0; call < 10 * QUERIES; call++) mechanism.release(counts[call])
  },
}

const anyRanges = randomRanges(QUERIES, () => 1 + randomBelow(CELLS))
const ranges = [
  ...LENGTHS.map((length) =>
    answering(
      `Range of length ${length.toLocaleString('en')}`,
      randomRanges(QUERIES, () => length),
    ),
  ),
  answering('Range of any length, with its own ε', anyRanges, { epsilon: 1 / SCALE }),
]
const refusing: Task = {
  name: 'Range of any length, refused',
  calls: QUERIES,
  prepare() {
    const server = queryServer(counts, { epsilon: 1 })
    server.ask({ range: [0, CELLS] })
    return () => askAll(server, anyRanges, false)
  },
}

const folder = mkdtempSync(join(tmpdir(), 'laplace-dp-bench-'))
const recording: Task = {
  name: 'Range of any length, with a `fileLedger`',
  calls: 200,
  prepare() {
    const ledger = fileLedger(join(folder, 'bench.ledger'))
    const server = queryServer(counts, { ...settings, ledger })
    return () => {
      askAll(server, anyRanges.slice(0, 200), true)
      ledger.close()
    }
  },
}

const wholeVector: Task[] = [
  { name: 'Making the server', calls: 1, prepare: () => () => queryServer(counts, settings) },
  answering('Real weights', [{ weights: new Float64Array(CELLS).map(() => 2 * Math.random() - 1) }]),
  answering('Partition into 1,000 groups', [{ partition: new Int32Array(CELLS).map(() => randomBelow(1000)) }]),
]

try {
  const tasks = [release, ...ranges, refusing, recording]
  const times = measure(tasks, ROUNDS)
  const ratios = times.map((time) => time / times[0])
  console.log(
    `${cpus()[0]?.model}, ${cpus().length} cores, Node ${process.versions.node}, ${mechanism.backend} back end.`,
  )
  console.log(`Ten million cells, 100,000 queries a round (200 with a ledger), median of ${ROUNDS} rounds.\n`)
  console.log('| Call | ns a call | Scalar releases |\n| --- | ---: | ---: |')
  tasks.forEach(({ name }, at) => {
    console.log(`| ${name} | ${Math.round(times[at]).toLocaleString('en')} | ${ratios[at].toFixed(1)} |`)
  })
  console.log('\n| Over all cells, median of 3 | ns a cell |\n| --- | ---: |')
  measure(wholeVector, 3).forEach((time, at) => {
    console.log(`| ${wholeVector[at].name} | ${(time / CELLS).toFixed(1)} |`)
  })
  const worst = Math.max(...ratios.slice(1, 1 + ranges.length))
  console.log(`\nThe dearest range in memory costs ${worst.toFixed(1)} releases.`)
  console.log(`The longest range costs ${(times[LENGTHS.length] / times[1]).toFixed(2)} times the shortest.`)
} finally {
  rmSync(folder, { recursive: true })
}
