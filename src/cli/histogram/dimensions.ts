// From --by, --keys, --count, --edges and --time to the library's dimensions.

import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import { LaplaceError } from '../../base/errors.js'
import { plainNumber } from '../../read/fields/numbers.js'
import { readKeyFile } from '../../read/key-file.js'
import { foldName } from '../../read/names.js'
import { dayOfBound, PERIODS, TIME_PARTS } from '../../tables/keys/time/dimension.js'
import type { HistogramDimension, TimeKeys } from '../../tables/options.js'
import { usageError } from '../errors.js'
import { columnList, listOf, repeated } from '../flags.js'
import { isAmong, type Source, STANDARD_INPUT, spellFlag, withPublicFile } from '../input/source.js'
import type { Session } from '../session.js'

export interface DimensionFlags {
  readonly by?: readonly string[]
  readonly keys?: readonly string[]
  readonly count?: readonly string[]
  readonly edges?: readonly string[]
  readonly time?: readonly string[]
  readonly other?: readonly string[]
  readonly zone?: string | undefined
}

export interface Dimensions {
  readonly by: Readonly<Record<string, HistogramDimension>>
  readonly keyFiles: readonly string[]
}

interface Assignment {
  readonly flag: keyof typeof FORMS
  /** As --by spells them. */
  readonly columns: readonly string[]
  readonly value: string
}

const FORMS = {
  keys: 'campaign=campaigns.txt',
  count: 'hour=24',
  edges: 'age=0,18,65',
  time: 'at=hour or day=at:day,2026-12-01,2027-01-01',
  other: 'shop=Other',
}
const TIME_VALUE = new RegExp(`^(?:(.+):)? *(${TIME_PARTS.join('|')}) *(?:[,:]([^,]*),([^,]*))?$`, 's')

export function addDimensionFlags(command: Command): void {
  command
    .option('--by <columns>', 'the columns to group by, with commas between (default: one cell)', columnList)
    .option('--keys <column=file>', 'one key a line; or column=a,b,c; or columnA,columnB=pairs.csv', repeated)
    .option('--count <column=n>', 'the whole numbers from 0 to n - 1', repeated)
    .option('--edges <column=edges>', 'bins that are closed on the left, such as age=0,18,65,Infinity', repeated)
    .option(
      '--time <column=part>',
      'at=hour or at=weekday; or day=at:day,2026-12-01,2027-01-01, or week, month or year',
      repeated,
    )
    .option(
      '--other <column=key>',
      'one more key, for the rows that have none of the others, such as shop=Other',
      repeated,
    )
}

export async function readDimensions(flags: DimensionFlags, source: Source, session: Session): Promise<Dimensions> {
  const names = flags.by ?? []
  const assignments = (['keys', 'count', 'edges', 'time'] as const).flatMap((flag) =>
    (flags[flag] ?? []).map((text) => assignmentOf(flag, text, names)),
  )
  const assigned = assignments.flatMap(({ columns }) => columns)
  const twice = assigned.find((column, place) => assigned.indexOf(column) < place)
  if (twice !== undefined) throw usageError(`The keys of "${twice}" are given twice.`)

  const by = new Map<string, HistogramDimension>()
  const keyFiles: string[] = []
  for (const name of names) {
    const assignment = assignments.find(({ columns }) => columns.includes(name))
    if (!assignment) by.set(name, 'unknown')
    else if (assignment.flag === 'count') by.set(name, countOf(assignment.value))
    else if (assignment.flag === 'edges') by.set(name, edgesOf(assignment.value))
    else if (assignment.flag === 'time') by.set(name, timeOf(name, assignment.value, flags.zone))
    else if (isInline(assignment)) by.set(name, inlineKeys(assignment.value))
    else if (!by.has(assignment.columns.join())) {
      keyFiles.push(assignment.value)
      by.set(assignment.columns.join(), await keysFromFile(assignment, source, session))
    }
  }
  for (const { columns, value } of (flags.other ?? []).map((text) => assignmentOf('other', text, names))) {
    const own = assignments.find((assignment) => assignment.columns.includes(columns[0]))
    if (own === undefined || own.flag === 'time') {
      throw usageError(`--other needs --keys, --count or --edges for "${columns[0]}", whose keys it adds to.`)
    }
    const form = by.get(own.columns.join()) as object
    if ('other' in form) throw usageError(`--other is given twice for "${columns[0]}".`)
    by.set(own.columns.join(), {
      ...(Array.isArray(form) ? { keys: form } : form),
      other: value.trim(),
    } as HistogramDimension)
  }
  return { by: Object.fromEntries(by), keyFiles }
}

function assignmentOf(flag: Assignment['flag'], text: string, by: readonly string[]): Assignment {
  // A name that holds an equals sign is in double quotes.
  const [, left, value] = /^((?:"[^"]*"|[^="])+)=(.+)$/s.exec(text) ?? /^([^=]+)=(.+)$/s.exec(text) ?? []
  const typed = listOf(left ?? '')
  if (!value || (typed.length > 1 && flag !== 'keys' && flag !== 'other')) {
    throw usageError(`--${flag} takes the form ${FORMS[flag]}, but it is "${text}".`)
  }
  const columns = typed.map((column) => {
    const name = by.find((other) => foldName(other) === foldName(column))
    if (name === undefined) throw usageError(`--${flag} names "${column}", which is not in --by.`)
    return name
  })
  return { flag, columns, value }
}

function countOf(text: string): HistogramDimension {
  const count = plainNumber(text.trim())
  if (Number.isSafeInteger(count) && count >= 1) return { count }
  throw usageError(`--count needs a whole number of at least 1, as in ${FORMS.count}, but it has "${text}".`)
}

function edgesOf(text: string): HistogramDimension {
  const edges = listOf(text).map((edge) =>
    /^[+-]?inf(inity)?$/i.test(edge) ? (edge[0] === '-' ? -1 : 1) / 0 : plainNumber(edge),
  )
  if (edges.length >= 2 && edges.slice(1).every((edge, before) => edge > edges[before])) return { edges }
  throw usageError(`--edges needs two or more numbers in increasing order, as in ${FORMS.edges}, but it has "${text}".`)
}

/** Reads [COLUMN:]PART[,FROM,TO]. */
function timeOf(name: string, text: string, zone: string | undefined): TimeKeys {
  const [, column, time, ...ends] = TIME_VALUE.exec(text) ?? []
  if (!time) {
    throw usageError(`--time takes day, week, month, year, hour or weekday, as in ${FORMS.time}, but it has "${text}".`)
  }
  const [from, to] = ends.map((end) => end?.trim())
  const needsRange = from !== undefined || time in PERIODS
  if (needsRange && !(dayOfBound(from) < dayOfBound(to))) {
    const example = `--time ${name}=${column ? `${column}:` : ''}${time},2026-12-01,2027-01-01`
    throw usageError(`--time needs the first day that counts, and then the first that does not, as in ${example}.`)
  }
  return { column: column?.trim().replace(/^"(.*)"$/s, '$1') ?? name, time: time as TimeKeys['time'], from, to, zone }
}

/** A list has a comma, and a mistyped path is not taken for one. */
function isInline({ columns, value }: Assignment): boolean {
  return columns.length === 1 && value.includes(',') && !existsSync(value) && !/\.(txt|csv|tsv|gz)$/i.test(value)
}

function inlineKeys(text: string): string[] {
  const keys = listOf(text).filter((key) => key !== '')
  if (keys.length === 0) throw usageError('--keys lists no keys.')
  const twice = keys.find((key, place) => keys.indexOf(key) < place)
  if (twice !== undefined) throw usageError(`--keys lists "${twice}" twice.`)
  return keys
}

async function keysFromFile(
  { columns, value: path }: Assignment,
  source: Source,
  session: Session,
): Promise<HistogramDimension> {
  if (isAmong(source.files, path, session.streams)) {
    throw usageError('--keys names the input, but keys must not come from the private data. For that, give --delta.')
  }
  if (columns.length === 1 && path !== STANDARD_INPUT && !/[,/\\]|\.[a-z]+$/i.test(path) && !existsSync(path)) {
    const advice = `For that one key, end it with a comma: --keys ${columns[0]}=${path},`
    throw new LaplaceError('IO_FAILED', `Cannot read ${path}: there is no such file of keys. ${advice}`)
  }
  const tuples = await withPublicFile(path, session, (file) => readKeyFile(file, columns, spellFlag, session.warnings))
  return columns.length === 1 ? tuples.map(([key]) => key) : { columns, tuples }
}
