// The flags that several commands share, and the readers of flags' values.
import { type Command, InvalidArgumentError, Option } from 'commander'
import { foldName } from '../read/names.js'
import type { DecimalMark, Dialect, Quotes } from '../read/table.js'
import { plainNumber } from '../read/values.js'
import { parseCondition } from '../read/where.js'
import { usageError } from './errors.js'
import { STANDARD_INPUT } from './input/bytes.js'
import type { Source } from './input/source.js'
import type { Format } from './output/format.js'
import type { Streams } from './session.js'

const HELP_WIDTH = 76
const MAX_HEADER_ROWS = 10
const MAX_HEADER_LINE = 1_000_000

function numberThat(expected: string, holds: (value: number) => boolean): (text: string) => number {
  return (text) => {
    const value = plainNumber(text.trim())
    if (Number.isFinite(value) && holds(value)) return value
    throw new InvalidArgumentError(`It must be ${expected}.`)
  }
}

const upTo = (most: number): ((text: string) => number) =>
  numberThat(`a whole number from 1 to ${most}`, (value) => Number.isInteger(value) && value >= 1 && value <= most)

export const finite = numberThat('a number, such as -2.5', () => true)
export const positive = numberThat('a number above 0, such as 0.5', (value) => value > 0)
export const notNegative = numberThat('a number of at least 0', (value) => value >= 0)
export const chance = numberThat('a number above 0 and below 1, such as 1e-6', (value) => value > 0 && value < 1)
export const whole = numberThat('a whole number of at least 1', (value) => Number.isSafeInteger(value) && value >= 1)

/** For a flag of which a user may expect a second to add to the first, when it would replace it. */
export function once(text: string, earlier: string | undefined): string {
  if (earlier === undefined) return text
  throw new InvalidArgumentError('It takes one column, and was given already.')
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

function separator(text: string): string {
  const named = new Map(Object.entries({ tab: '\t', '\\t': '\t', space: ' ', comma: ',', semicolon: ';' }))
  const character = named.get(text.toLowerCase()) ?? text
  if (/^[^"\r\n\ufeff]$/.test(character)) return character
  throw new InvalidArgumentError('It must be one character, or tab, or space.')
}

function encoding(label: string): string {
  try {
    return new TextDecoder(label).encoding
  } catch {
    throw new InvalidArgumentError('It must name an encoding, such as utf-8, utf-16le, windows-1251 or shift_jis.')
  }
}

function decimalMark(text: string): DecimalMark {
  if (text === 'point' || text === '.') return '.'
  if (text === 'comma' || text === ',') return ','
  throw new InvalidArgumentError('It must be point or comma.')
}

function quoting(text: string): Quotes {
  if (text === 'double' || text === 'none') return text
  throw new InvalidArgumentError('It must be double or none.')
}

export interface InputFlags extends Dialect {
  readonly where?: readonly string[]
  readonly missingMarker?: readonly string[]
  readonly skipMissing?: boolean
}

export function addInputFlags(command: Command): void {
  command
    .argument('[file]', 'CSV, TSV or NDJSON, gzipped or not, or Parquet; - or nothing for standard input')
    .optionsGroup('Reading the file:')
    .option(
      '--where <condition>',
      "keep rows that pass, such as 'age>=18'; takes = != < <= > >=, and repeats",
      repeated,
    )
    .option('--missing-marker <text>', 'text that stands for a missing value, such as NA; repeats', repeated)
    .option('--skip-missing', 'leave out rows with no unit or no value')
    .option('--decimal <mark>', 'point or comma, to settle numbers such as 1,234', decimalMark)
    .option('--separator <character>', 'or tab, or space (default: from the header)', separator)
    .option('--quotes <kind>', 'none if a quote is plain text, as in many TSV files (default: double)', quoting)
    .option('--encoding <name>', '(default: by BOM, or else UTF-8 or Windows-1252, line by line)', encoding)
    .option('--columns <names>', 'for a file with no header: the names of all its columns, in order', columnList)
    .option('--header-line <n>', '(default: the first that names the columns)', upTo(MAX_HEADER_LINE))
    .option('--header-rows <n>', 'how many rows the header takes (default: 1)', upTo(MAX_HEADER_ROWS))
}

export function sourceOf(file: string | undefined, flags: InputFlags, { stdin }: Streams): Source {
  if (file === undefined && stdin.isTTY) throw usageError('Name the file to read, or pipe it in.')
  const { separator, quotes, encoding, decimal, columns, headerLine, headerRows } = flags
  if (columns && headerRows && !headerLine) throw usageError('With --columns, --header-rows needs --header-line.')
  return {
    path: file ?? STANDARD_INPUT,
    dialect: { separator, quotes, encoding, decimal, columns, headerLine, headerRows },
    where: (flags.where ?? []).map(parseCondition),
    missingMarkers: (flags.missingMarker ?? []).map((marker) => marker.trim()),
    skipMissing: flags.skipMissing ?? false,
  }
}

export interface OutputFlags {
  readonly output?: string
  readonly format?: Format
  /** The chance that an interval misses. */
  readonly intervals?: number
  readonly diagnostics?: boolean
}

export function addOutputFlags(command: Command): void {
  command.optionsGroup('Output:').option('-o, --output <file>', '(default: standard output)')
  addFormatFlags(command)
  command.option('--diagnostics', 'print how much was dropped or clipped, which is secret')
}

export function addFormatFlags(command: Command): void {
  command.addOption(new Option('--format <format>', 'by default csv, unless -o ends in .json').choices(['csv', 'json']))
  const missChance = numberThat(
    'the chance of a miss, up to 0.5: 0.05 for 95% intervals',
    (value) => value > 0 && value <= 0.5,
  )
  command.option('--intervals <beta>', 'add a lower and an upper column to each value; 0.05 for 95%', missChance)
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
