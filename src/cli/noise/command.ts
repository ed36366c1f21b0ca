// laplace-dp noise: for a table that is already counted.

import type { Command } from 'commander'
import { LaplaceError } from '../../base/errors.js'
import type { PrivacyBudget } from '../../base/spending.js'
import { discreteLaplaceMechanism, laplaceMechanism, type MechanismOptions } from '../../noise/mechanisms.js'
import { checkReading } from '../../read/read-files.js'
import type { CellValues } from '../../tables/measures/measure.js'
import { releaseOnce } from '../../tables/once.js'
import { planHistogram } from '../../tables/plan/histogram-plan.js'
import { histogramJson } from '../../tables/stored/histogram.js'
import { csvChunks, withEnds } from '../../write/csv.js'
import { errorInWords, guaranteeInWords, type Law, type Line } from '../../write/in-words.js'
import { jsonText } from '../../write/json.js'
import { counted, printable, setting } from '../../write/text.js'
import { usageError } from '../errors.js'
import {
  addExamples,
  addInputFlags,
  addOutputFlags,
  columnList,
  type InputFlags,
  type OutputFlags,
  positive,
  sourceOf,
} from '../flags.js'
import { keptFiles } from '../input/source.js'
import { addLedgerFlags, type LedgerFlags } from '../ledger/flags.js'
import type { Bar } from '../output/chart.js'
import { prepareDestination } from '../output/destination.js'
import { checkFitsJson, formatOf } from '../output/format.js'
import { checkIntervals, intervalsInWords } from '../output/intervals.js'
import type { Diagnostic } from '../output/summary.js'
import { type Drawn, NUMBER_ROOM, type ReadData, textRoom } from '../publish/job.js'
import { publish } from '../publish/publish.js'
import { jsonRoom } from '../release/room.js'
import type { Session } from '../session.js'
import { type CountedTable, needsOf, readCountedTable } from './counted-table.js'

interface NoiseFlags extends InputFlags, OutputFlags, LedgerFlags {
  readonly by?: readonly string[]
  readonly column: readonly string[]
  readonly epsilon: number
  readonly sensitivity: number
  readonly real?: boolean
  readonly keysArePublic?: boolean
}

type Mechanism = { noise: Law; release(values: Float64Array): Float64Array }

export function defineNoise(command: Command, session: Session): void {
  command
    .summary('add noise to a table that is already counted')
    .description(
      'Add noise to a table that is already counted. Only the --by columns and the noised ones are written, sorted by ' +
        'key. The set of keys is written as it is, so it must be public: list every key, with 0 where nobody was counted.',
    )
    .optionsGroup('What to release:')
    .option('--by <columns>', 'the columns that make up the key, with commas between', columnList)
    .option('--keys-are-public', 'the table lists every key, whoever was counted; needed with --by')
    .requiredOption('--column <columns>', 'the columns to add noise to; repeats', columnList)
    .requiredOption('--epsilon <number>', 'the privacy loss: smaller is safer, and noisier', positive)
    .requiredOption(
      '--sensitivity <number>',
      'the most that one person can change the table, added up over all rows and all noised columns',
      positive,
    )
    .option('--real', 'continuous noise, for values with fractions')
  addInputFlags(command)
  addOutputFlags(command, { hasPage: false })
  addLedgerFlags(command)
  addExamples(command, {
    'Each person was counted once':
      'noise counts.csv --by region,week --keys-are-public --column visits --epsilon 1 --sensitivity 1 -o noisy.csv',
    'Each adds at most 500, and a new ledger holds all runs to an ε of 2':
      'noise sales.csv --by shop --keys-are-public --column revenue --real --epsilon 0.5 --sensitivity 500 --ledger sales.ledger --new-ledger --budget 2',
  })
  command.action((paths: string[], flags: NoiseFlags) => noise(paths, flags, session))
}

/** The same release in the form that can be stored: counted rows, over their own keys as the public ones. */
function asHistogram(
  keys: CountedTable['keys'],
  counts: Float64Array,
  { by: columns = [], column: [column], epsilon, sensitivity }: NoiseFlags,
  budget: PrivacyBudget | undefined,
): { room(): number; release(): { values: CellValues; json: object } } {
  if (counts.some((count) => count < 0)) {
    throw new LaplaceError('INVALID_VALUE', `"${column}" has a negative value, but the JSON holds counts. Write CSV.`)
  }
  const tuples = columns.length > 1 ? Array.from(counts, (_, row) => keys.map((values) => values[row])) : []
  const by = columns.length > 0 ? { [columns.join()]: columns.length > 1 ? { columns, tuples } : keys[0] } : {}
  const records = Object.fromEntries([[column, counts], ...columns.map((name, place) => [name, keys[place]])])
  const plan = planHistogram({ epsilon, by, counted: { column, sensitivity }, budget })
  const counter = releaseOnce(plan, 'histogram', {}, ([noisy]) => ({
    values: noisy.measures[0].values,
    json: histogramJson(plan, noisy),
  }))
  counter.add(records)
  return { room: () => jsonRoom(plan), release: counter.release }
}

async function noise(paths: readonly string[], flags: NoiseFlags, session: Session): Promise<void> {
  const { by = [], column: noised, epsilon, sensitivity, real = false, intervals } = flags
  if (by.length > 0 && !flags.keysArePublic) {
    throw usageError(
      'noise writes the keys as they are, so a row that exists only because someone was counted gives them away. If ' +
        'the table lists every key, whoever was counted, give --keys-are-public. Otherwise list the keys, with ' +
        'histogram --counted and --keys.',
    )
  }
  const source = await sourceOf(paths, flags, session.streams)
  checkReading(needsOf(by, noised), source.settings)
  const mechanismOf: (options: MechanismOptions) => Mechanism = real ? laplaceMechanism : discreteLaplaceMechanism
  // Wrong settings are found before a ledger is opened.
  mechanismOf({ epsilon, sensitivity })
  const format = formatOf(flags)
  if (format === 'html') throw usageError('noise writes no page. Write a .json file, and give that to laplace-dp show.')
  if (format === 'json' && (real || noised.length > 1)) {
    throw usageError('The JSON of a release holds one column of counts. For --real or several columns, write CSV.')
  }
  if (intervals !== undefined) checkIntervals(format, [...by, ...noised], noised)
  const destination = prepareDestination(flags, keptFiles(source), session.streams)

  const header = [...by, ...(intervals === undefined ? noised : noised.flatMap(withEnds))]

  async function read(budget: PrivacyBudget | undefined): Promise<ReadData> {
    const mechanism = mechanismOf({ epsilon, sensitivity, budget })
    const { keys, values, rowCount, tally } = await readCountedTable(source, by, noised, real, session)
    if (rowCount === 0) {
      const cause = tally.read === 0 ? 'the table has no rows' : 'no row is left after --where and --skip-missing'
      throw new LaplaceError('INVALID_INPUT', `There is nothing to add noise to: ${cause}.`)
    }
    if (format === 'json') checkFitsJson(rowCount)
    const counter = format === 'json' ? asHistogram(keys, values, flags, budget) : undefined
    const diagnostics: Diagnostic[] = [
      ['rows read', tally.read],
      ['left out by --where', tally.filteredOut],
      ['skipped for a missing value', tally.skipped],
    ]

    function csvRoom(): number {
      let room = rowCount * (header.length - by.length) * NUMBER_ROOM
      for (const texts of [header, ...keys]) for (const text of texts) room += textRoom(text)
      return room
    }

    function draw(): Drawn {
      const release = counter?.release()
      const released = release?.values ?? mechanism.release(values)
      function* rows(beta?: number): Generator<unknown[]> {
        for (let row = 0; row < rowCount; row++) {
          const fields: unknown[] = keys.map((column) => column[row])
          for (let place = 0; place < noised.length; place++) {
            const value = released[row * noised.length + place]
            const interval = beta === undefined ? undefined : mechanism.noise.interval(value, { beta })
            fields.push(value)
            if (interval) fields.push(interval.lower, interval.upper)
          }
          yield fields
        }
      }
      const text = release
        ? jsonText(release.json)
        : csvChunks(header, rows(intervals), destination.isTerminal ? printable : undefined)
      const lines = describeRelease(flags, mechanism.noise, released.length, destination.inWords)
      return { texts: [text], summary: { lines, bars: barsOf(rows(), by, noised), diagnostics } }
    }

    return { room: () => [counter?.room() ?? csvRoom()], rowsDependOnNoise: false, draw }
  }

  await publish({ cost: { epsilon, delta: 0 }, plan: { noise: {} }, destination, read }, flags, session)
}

function* barsOf(rows: Iterable<unknown[]>, by: readonly string[], noised: readonly string[]): Generator<Bar> {
  for (const row of rows) {
    for (const [place, name] of noised.entries()) {
      const label = [...row.slice(0, by.length), ...(noised.length > 1 ? [name] : [])]
      yield { keys: label, value: row[by.length + place] as number }
    }
  }
}

function describeRelease(
  { epsilon, sensitivity, intervals }: NoiseFlags,
  law: Law,
  values: number,
  place: string,
): Line[] {
  const change = `Changing the true values by ${setting(sensitivity)} in all, which you give as the most that one person can,`
  return [
    ['Released', `${counted(values, 'value')}, to ${place}.`],
    ['Privacy', guaranteeInWords(epsilon, 0, change)],
    ['Keys', 'They are written as they are, since you give them as public.'],
    ['Accuracy', errorInWords(law, values, 'value', intervals)],
    ...(intervals === undefined ? [] : [intervalsInWords(intervals, false)]),
  ]
}
