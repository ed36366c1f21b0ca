// The flags that several commands share, and the readers of flags' values.

import { type Command, InvalidArgumentError, Option } from 'commander'
import { plainNumber } from '../read/fields/numbers.js'
import { foldName } from '../read/names.js'
import { READ_OPTIONS, type ReadOptions, readSettings, type Settings } from '../read/options.js'
import { DEFAULT_MAX_ROWS } from '../write/html.js'
import { filesOf, type Source, spellFlag } from './input/source.js'
import type { Format } from './output/format.js'
import type { Streams } from './session.js'

const HELP_WIDTH = 76

function numberThat(expected: string, holds: (value: number) => boolean): (text: string) => number {
  return (text) => {
    const value = plainNumber(text.trim())
    if (Number.isFinite(value) && holds(value)) return value
    throw new InvalidArgumentError(`It must be ${expected}.`)
  }
}

export const finite = numberThat('a number, such as -2.5', () => true)
export const positive = numberThat('a number above 0, such as 0.5', (value) => value > 0)
export const notNegative = numberThat('a number of at least 0', (value) => value >= 0)
export const chance = numberThat('a number above 0 and below 1, such as 1e-6', (value) => value > 0 && value < 1)
export const whole = numberThat('a whole number of at least 1', (value) => Number.isSafeInteger(value) && value >= 1)

/** For a flag of which a user may expect a second to add to the first, when it would replace it. */
export function once(text: string, earlier: string | undefined): string {
  if (earlier === undefined) return text
  throw new InvalidArgumentError('It takes one value, and was given already.')
}

export function repeated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text]
}

/** Splits at commas. An item that holds one goes in double quotes, inside which a quote is written twice. */
export function listOf(text: string): string[] {
  return [...text.matchAll(/(?:^|,)\s*(?:"((?:[^"]|"")*)"\s*(?=,|$)|([^,]*))/g)].map((item) =>
    (item[1]?.replaceAll('""', '"') ?? item[2]).trim(),
  )
}

export function columnList(text: string, earlier: readonly string[] = []): string[] {
  const names = [...earlier, ...listOf(text)]
  if (names.includes('') || text.startsWith(',')) throw new InvalidArgumentError('A name in it is empty.')
  if (new Set(names.map(foldName)).size < names.length) throw new InvalidArgumentError('It names a column twice.')
  return names
}

export function tableList(text: string, earlier: readonly string[] | undefined): string[] {
  if (earlier === undefined) return listOf(text)
  throw new InvalidArgumentError('It takes one list of tables, with commas between, and was given already.')
}

export interface InputFlags extends Omit<ReadOptions, 'missingMarkers'> {
  readonly missingMarker?: readonly string[]
}

export function addInputFlags(command: Command): void {
  command
    .argument(
      '[files...]',
      "CSV, TSV, JSON or Parquet, gzipped or not, or a pattern such as 'logs/*.csv' (default: standard input)",
    )
    .optionsGroup('Reading the files:')
    .option(
      '--where <condition>',
      "keep rows that pass, such as 'age>=18'; takes = != < <= > >=, and repeats",
      repeated,
    )
    .option('--missing-marker <text>', 'text that stands for a missing value, such as NA; repeats', repeated)
    .option('--skip-missing', 'leave out rows with no unit or no value')
    .option('--decimal <mark>', 'point or comma, to settle numbers such as 1,234')
    .option('--time-format <format>', "how times are written, such as '%m/%d/%Y %H:%M'")
    .option('--epoch <unit>', 'times that are numbers count seconds, milliseconds, microseconds or nanoseconds')
    .option('--zone <name>', 'the time zone of --time and --where, such as Europe/Berlin (default: UTC)', once)
    .option('--assume-utc', 'times with no zone are in UTC')
    .option('--separator <character>', 'or tab, or space (default: from the header)')
    .option('--quotes <kind>', 'double if quotes enclose fields, or none if they are plain text')
    .option('--encoding <name>', 'such as windows-1252 (default: by BOM, or else UTF-8)')
    .option('--columns <names>', 'for a file with no header: the names of all its columns, in order', columnList)
    .option('--header-line <n>', '(default: the first that names the columns)', whole)
    .option('--header-rows <n>', 'how many rows the header takes (default: 1)', whole)
}

function settingsOf(flags: InputFlags): Settings {
  const given = { ...flags, missingMarkers: flags.missingMarker }
  return readSettings(Object.fromEntries(READ_OPTIONS.map((option) => [option, given[option]])), spellFlag)
}

/** Checks the input's flags, and finds its files. No data is read. */
export async function sourceOf(paths: readonly string[], flags: InputFlags, streams: Streams): Promise<Source> {
  return { settings: settingsOf(flags), files: await filesOf(paths, streams) }
}

export interface OutputFlags {
  readonly output?: string
  readonly format?: Format
  /** The chance that an interval misses. */
  readonly intervals?: number
  readonly title?: string
  readonly maxRows?: number
  readonly diagnostics?: boolean
}

export function addOutputFlags(command: Command, { hasPage = true } = {}): void {
  command.optionsGroup('Output:').option('-o, --output <file>', '(default: standard output)')
  addFormatFlags(command, { hasPage })
  command.option('--diagnostics', 'print how much was dropped or clipped, which is secret')
}

export function addFormatFlags(command: Command, { hasPage = true } = {}): void {
  const others = hasPage ? ['json', 'html'] : ['json']
  const help = `by default csv, unless -o ends in .${others.join(' or .')}`
  command.addOption(new Option('--format <format>', help).choices(['csv', ...others]))
  const missChance = numberThat(
    'the chance of a miss, up to 0.5: 0.05 for 95% intervals',
    (value) => value > 0 && value <= 0.5,
  )
  command.option('--intervals <beta>', 'add a lower and an upper column to each value; 0.05 for 95%', missChance)
  if (!hasPage) return
  command
    .option('--title <text>', 'the heading of a page', once)
    .option('--max-rows <n>', `the most rows that a page shows of a table (default: ${DEFAULT_MAX_ROWS})`, whole)
}

/** Ends a help page: each purpose, with its command broken before a flag where it is long. */
export function addExamples(command: Command, examples: Readonly<Record<string, string>>): void {
  const entries = Object.entries(examples).map(([purpose, args]) => {
    const lines = ['  laplace-dp']
    for (const part of args.split(/ (?=-)/)) {
      const last = lines.length - 1
      if (lines[last].length + part.length < HELP_WIDTH) lines[last] += ` ${part}`
      else lines.push(`    ${part}`)
    }
    return `  # ${purpose}\n${lines.join(' \\\n')}`
  })
  command.addHelpText('after', `\nExamples:\n${entries.join('\n\n')}`)
}
