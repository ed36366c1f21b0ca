// How files are to be read, as a program or the command says it, checked.

import { checkOptions, conflict, invalidOption, oneOf, type Spell } from '../base/options.js'
import { EPOCHS, type Epoch } from '../columns/time/time.js'
import { isIanaName, isZone } from '../columns/time/zone.js'
import { type Condition, parseCondition } from './condition.js'
import type { FieldSettings } from './fields/fields.js'
import type { DecimalMark } from './fields/numbers.js'
import { compileTimeFormat } from './fields/times.js'
import { foldName } from './names.js'

/** How a file is written, and which of its rows to read. Nothing is guessed: where it is in doubt, an error names one of these. */
export interface ReadOptions {
  /** Conditions that a row must all pass, such as `'age>=18'`, with `=`, `!=`, `<`, `<=`, `>` or `>=`. */
  readonly where?: readonly string[] | undefined
  /** Texts that stand for a missing value, such as `'NA'`. */
  readonly missingMarkers?: readonly string[] | undefined
  /** Does for these files what `missing: 'skip'` does for the target. */
  readonly skipMissing?: boolean | undefined
  /** Settles numbers such as 1,234. */
  readonly decimal?: 'point' | 'comma' | undefined
  /** One character, `'tab'` or `'space'`, which stands for any run of spaces and tabs. The default is the header's. */
  readonly separator?: string | undefined
  /** `'double'` if quotes enclose fields, as in RFC 4180, and `'none'` if they are text like any other. */
  readonly quotes?: 'double' | 'none' | undefined
  /** Such as `'windows-1252'`. The default is that of a BOM, or else UTF-8. */
  readonly encoding?: string | undefined
  /** The names of all the columns, for a file that has no header, or in place of the header on `headerLine`. */
  readonly columns?: readonly string[] | undefined
  /** The line that the header is on, from 1. The default is the first that names the columns in use. */
  readonly headerLine?: number | undefined
  /** How many rows the header takes. The default is 1. */
  readonly headerRows?: number | undefined
  /** How times are written, in the notation of `strftime`, such as `'%m/%d/%Y %H:%M'`. */
  readonly timeFormat?: string | undefined
  /** The unit of times that are numbers, where a dimension has no `epoch` of its own. */
  readonly epoch?: Epoch | undefined
  /** Times that have no zone are in UTC. */
  readonly assumeUtc?: boolean | undefined
  /** The zone of the times in `where`. The default is that of a dimension on the same column, or else UTC. */
  readonly zone?: string | undefined
}

export interface Settings extends Omit<ReadOptions, 'where' | keyof FieldSettings>, FieldSettings {
  readonly where: readonly Condition[]
  /** What to do about text in another encoding, for a file that `encoding` does not apply to. */
  readonly encodingAdvice?: string
}

// biome-ignore format: short items
export const READ_OPTIONS: readonly (keyof ReadOptions)[] = [
  'where', 'missingMarkers', 'skipMissing', 'decimal', 'separator', 'quotes', 'encoding', 'columns', 'headerLine',
  'headerRows', 'timeFormat', 'epoch', 'assumeUtc', 'zone',
]
const MAX_HEADER_ROWS = 10
const MAX_HEADER_LINE = 1_000_000
const SEPARATOR_NAMES: Readonly<Record<string, string>> = {
  tab: '\t',
  '\\t': '\t',
  space: ' ',
  comma: ',',
  semicolon: ';',
}

export function readSettings(options: ReadOptions, spell: Spell): Settings {
  checkOptions('readInto', options, READ_OPTIONS)
  const read = <Value>(option: keyof ReadOptions, check: (name: string, given: unknown) => Value): Value | undefined =>
    options[option] === undefined ? undefined : check(spell(option), options[option])
  const timeFormat = read('timeFormat', (name, given) => compileTimeFormat(name, text(name, given)))
  const settings = {
    where: (read('where', texts) ?? []).map((condition) => parseCondition(condition, timeFormat, spell)),
    missingMarkers: (read('missingMarkers', texts) ?? []).map((marker) => marker.trim()),
    skipMissing: read('skipMissing', yesOrNo),
    decimal: read('decimal', decimalMark),
    separator: read('separator', separator),
    quotes: read('quotes', (name, given) => oneOf(name, given, ['double', 'none'])),
    encoding: read('encoding', encoding),
    columns: read('columns', columnNames),
    headerLine: read('headerLine', upTo(MAX_HEADER_LINE)),
    headerRows: read('headerRows', upTo(MAX_HEADER_ROWS)),
    timeFormat,
    epoch: read('epoch', (name, given) => oneOf(name, given, EPOCHS)),
    assumeUtc: read('assumeUtc', yesOrNo),
    zone: read('zone', zone),
    spell,
  }
  if (settings.columns && settings.headerRows && !settings.headerLine) {
    throw conflict(`With ${spell('columns')}, ${spell('headerRows')} needs ${spell('headerLine')}.`)
  }
  return settings
}

function text(name: string, given: unknown): string {
  if (typeof given === 'string') return given
  throw invalidOption(name, 'text', given)
}

function texts(name: string, given: unknown): string[] {
  if (Array.isArray(given)) return Array.from(given, (item, at) => text(`${name}[${at}]`, item))
  throw invalidOption(name, 'a list of texts', given)
}

function yesOrNo(name: string, given: unknown): boolean {
  if (typeof given === 'boolean') return given
  throw invalidOption(name, 'true or false', given)
}

function upTo(most: number): (name: string, given: unknown) => number {
  return (name, given) => {
    if (typeof given === 'number' && Number.isInteger(given) && given >= 1 && given <= most) return given
    throw invalidOption(name, `a whole number from 1 to ${most}`, given)
  }
}

function decimalMark(name: string, given: unknown): DecimalMark {
  if (given === '.' || given === ',') return given
  return oneOf(name, given, ['point', 'comma']) === 'point' ? '.' : ','
}

function separator(name: string, given: unknown): string {
  const word = text(name, given).toLowerCase()
  const character = Object.hasOwn(SEPARATOR_NAMES, word) ? SEPARATOR_NAMES[word] : (given as string)
  if (/^[^"\r\n\ufeff]$/.test(character)) return character
  throw invalidOption(name, 'one character, or tab, or space', given)
}

function encoding(name: string, given: unknown): string {
  try {
    return new TextDecoder(text(name, given)).encoding
  } catch {
    throw invalidOption(name, 'the name of an encoding, such as utf-16le, windows-1252 or shift_jis', given)
  }
}

function columnNames(name: string, given: unknown): string[] {
  const names = texts(name, given).map((column) => column.trim())
  if (names.length === 0 || names.includes('')) throw conflict(`${name} must give every column a name.`)
  if (new Set(names.map(foldName)).size < names.length) throw conflict(`${name} names a column twice.`)
  return names
}

function zone(name: string, given: unknown): string {
  if (typeof given === 'string' && isZone(given) && isIanaName(given)) return given
  throw invalidOption(name, 'the name of a time zone in the IANA database, such as Europe/London or UTC', given)
}
