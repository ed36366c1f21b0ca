// Ten million rows of a million units, from making the histogram to its release.
import { Dictionary, Int32, makeData, makeVector, Utf8, type Vector } from 'apache-arrow'
import { type HistogramOptions, histogram } from 'laplace-dp'
import { mapOfArrays } from './baselines.js'
import { randomIntegers } from './records.js'
import { type Finding, median, milliseconds, race, timed } from './timing.js'

const ROWS = 1e7
const UNITS = 1e6
const CELLS = 1000
const CAP = 3

/** Turns each row's unit, a number from 0, into a column of ids. */
type Ids<Column = unknown> = (units: Int32Array) => Column
/** Makes the data for a job, and returns the job. */
type Job = (key: Int32Array, units: Int32Array) => () => unknown

const scatter = (unit: number): number => Math.imul(unit, 0x2545f491)
const nameOf = (unit: number): string => `user-${unit}`
const hex = (unit: number): string => (scatter(unit) >>> 0).toString(16).padStart(8, '0')
const uuidOf = (unit: number): string => `${hex(unit)}-1b9d-4bcd-8bfd-ab8d${hex(~unit)}`
const eachUnit = (): Int32Array => new Int32Array(UNITS).map((_, unit) => unit)

const scattered: Ids<Int32Array> = (units) => units.map(scatter)
const strings: Ids<string[]> = (units) => Array.from(units, nameOf)
const wide: Ids = (units) => new BigInt64Array(new Int32Array(2 * ROWS).map((_, at) => scatter(units[at >> 1])).buffer)

function utf8(units: Int32Array, textOf: (unit: number) => string = nameOf): Vector<Utf8> {
  const texts = Array.from(eachUnit(), textOf)
  const valueOffsets = new Int32Array(units.length + 1)
  for (let row = 0; row < units.length; row++) valueOffsets[row + 1] = valueOffsets[row] + texts[units[row]].length
  const data = Buffer.alloc(valueOffsets[units.length])
  for (let row = 0; row < units.length; row++) data.write(texts[units[row]], valueOffsets[row], 'latin1')
  return makeVector(makeData({ type: new Utf8(), length: units.length, valueOffsets, data }))
}

function dictionary(units: Int32Array): Vector {
  const type = new Dictionary(new Utf8(), new Int32())
  return makeVector(makeData({ type, length: ROWS, data: units, dictionary: utf8(eachUnit()) }))
}

function release(
  batches: readonly object[],
  cap: Pick<HistogramOptions, 'maxContributions' | 'maxCells' | 'maxPerCell' | 'sum'> = { maxContributions: CAP },
): unknown {
  const made = histogram({ epsilon: 1, by: { key: { count: CELLS } }, unit: 'user', ...cap })
  for (const batch of batches) made.add(batch)
  return made.release()
}

function oneBatch(ids: Ids, cap?: Partial<HistogramOptions>): Job {
  return (key, units) => {
    const batch = { key, user: ids(units), amount: cap?.sum && Float64Array.from(key, (cell) => cell / 100) }
    return () => release([batch], cap)
  }
}

const inThousands: Job = (key, units) => {
  const user = scattered(units)
  const part = (column: Int32Array, at: number): Int32Array => column.subarray(1000 * at, 1000 * at + 1000)
  const batches = Array.from({ length: ROWS / 1000 }, (_, at) => ({ key: part(key, at), user: part(user, at) }))
  return () => release(batches)
}

/** The baseline takes seconds, so it runs once. */
function besideMap<Column>(ids: Ids<Column>, valuesOf: (column: Column) => ArrayLike<unknown>): Finding {
  const key = randomIntegers(ROWS, CELLS, 1)
  const user = ids(randomIntegers(ROWS, UNITS, 2))
  const ours = median([0, 1, 2].map(() => milliseconds(() => release([{ key, user }]))))
  return timed([ours, milliseconds(() => mapOfArrays(valuesOf(user), key, CELLS, CAP))], '`Map` of arrays')
}

function beside(job: Job, name = 'scattered ids at a cap of 3', usual: Job = oneBatch(scattered)): Finding {
  const data = [randomIntegers(ROWS, CELLS, 1), randomIntegers(ROWS, UNITS, 2)] as const
  return timed(race(3, job(...data), usual(...data)), name)
}

export const CAPPING: Readonly<Record<string, () => Finding>> = {
  'Cap 10⁷ rows at 3, 10⁶ scattered integer ids': () => besideMap(scattered, (ids) => ids),
  'The same cap, string ids': () => besideMap(strings, (ids) => ids),
  'The same cap, Arrow `Utf8` ids': () => besideMap(utf8, (ids) => ids.toArray()),
  'The same cap, ids in an Arrow dictionary': () => besideMap(dictionary, (ids) => ids.data[0].values),
  'The same cap, UUIDs in Arrow `Utf8`': () =>
    beside(
      oneBatch((units) => utf8(units, uuidOf)),
      'short ids',
      oneBatch(utf8),
    ),
  'The same cap, 64-bit ids': () => beside(oneBatch(wide)),
  'The same cap, batches of 1,000 rows': () => beside(inThousands),
  'The same cap, one unit with half of the rows': () =>
    beside(oneBatch((units) => units.map((unit) => (unit % 2 ? 7 : scatter(unit))))),
  'The same cap, ids that share their lower 32 bits': () =>
    beside(oneBatch((units) => Float64Array.from(units, (unit) => unit * 2 ** 32))),
  'Cap the same rows by `maxCells`': () => beside(oneBatch(scattered, { maxCells: CAP, maxPerCell: 1 })),
  'Cap the same rows by `maxTotal`': () => beside(oneBatch(scattered, { sum: { column: 'amount', maxTotal: 20 } })),
}
