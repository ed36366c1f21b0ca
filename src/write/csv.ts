// A released table as CSV, in which no key can become a formula in a spreadsheet.
import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { checkOptions, conflict, invalidOption } from '../base/options.js'
import { isDate, keyText } from '../columns/key-text.js'
import type { Interval } from '../noise/accuracy.js'
import type { ReleasedTable } from '../tables/release/report-types.js'
import type { HistogramResult } from '../tables/release/result-types.js'

const CHUNK_LENGTH = 65_536
/** A key that already starts with apostrophes gets one more, so that two keys never become one. */
const FORMULA = /^'*(\s*[=+\-@＝＋－＠]|[\t\r])/
const SIGNED_NUMBER = /^[+-](?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i
/** Some spreadsheets split at semicolons and tabs, which could start a new cell with a formula. */
const NEEDS_QUOTES = /[",;\t\r\n]/

/** Makes text safe for where it is going, such as a terminal. */
type Escape = (text: string) => string

function field(value: unknown, escaped: Escape | undefined): string {
  if (typeof value !== 'string') return isDate(value) ? keyText(value) : String(value)
  let text = FORMULA.test(value) && !SIGNED_NUMBER.test(value) ? `'${value}` : value
  if (escaped) text = escaped(text)
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

/** A table as CSV, in pieces. */
export function* csvChunks(
  header: readonly string[],
  rows: Iterable<readonly unknown[]>,
  escaped?: Escape,
): Generator<string> {
  let chunk = `${header.map((name) => field(name, escaped)).join(',')}\n`
  for (const row of rows) {
    for (let place = 0; place < row.length; place++) {
      chunk += field(row[place], escaped) + (place === row.length - 1 ? '\n' : ',')
    }
    if (chunk.length >= CHUNK_LENGTH) {
      yield chunk
      chunk = ''
    }
  }
  yield chunk
}

/** The name of a value's column, and then those of its interval's. */
export function withEnds(name: string): string[] {
  return [name, `${name}_lower`, `${name}_upper`]
}

/** How a table is written. */
export interface CsvOptions {
  /** Adds a lower and an upper column to each value. It is the chance that they miss: 0.05 for 95% intervals. */
  readonly intervals?: number | undefined
}

type Row = Readonly<Record<string, unknown>>

interface CsvColumn {
  readonly name: string
  readonly intervalAt?: ((row: Row, index: number, beta: number) => Interval) | undefined
}

/**
 * A table of a report, or a histogram's result, as the command writes it.
 *
 * @example
 * toCsv(result.tables.shops, { intervals: 0.05 })
 */
export function toCsv(table: { rows(): Iterable<object> }, options: CsvOptions = {}): string {
  checkOptions('toCsv', options, ['intervals'])
  const { intervals: beta } = options
  if (beta !== undefined && !(typeof beta === 'number' && beta > 0 && beta <= 0.5)) {
    throw invalidOption('intervals', 'the chance of a miss, up to 0.5: 0.05 for 95% intervals', beta)
  }
  const columns = columnsOf(table, beta !== undefined)
  const header = columns.flatMap(({ name, intervalAt }) => (intervalAt && beta ? withEnds(name) : [name]))
  const twice = header.find((name, place) => header.indexOf(name) < place)
  if (twice !== undefined)
    throw conflict(`intervals adds the column "${twice}", but there is one of that name already.`)
  function* lines(): Generator<unknown[]> {
    let index = 0
    for (const row of table.rows() as Iterable<Row>) {
      yield columns.flatMap(({ name, intervalAt }) => {
        const interval = beta && intervalAt?.(row, index, beta)
        return interval ? [row[name], interval.lower, interval.upper] : [row[name]]
      })
      index++
    }
  }
  return [...csvChunks(header, lines())].join('')
}

function columnsOf(table: unknown, hasIntervals: boolean): CsvColumn[] {
  const shape = Object(table)
  if (typeof shape.rows === 'function' && 'measures' in shape) return columnsOfTable(shape)
  if (typeof shape.rows === 'function' && 'measure' in shape) return columnsOfHistogram(shape, hasIntervals)
  throw new LaplaceError(
    'INVALID_INPUT',
    `toCsv takes one of a result's tables, or a histogram's result, but got ${describeType(table)}.`,
  )
}

function columnsOfTable({ by, measures }: ReleasedTable): CsvColumn[] {
  const values = Object.entries(measures).map(([name, measure]): CsvColumn => {
    if (!('interval' in measure)) return { name }
    // `values` keeps the cells that `hideBelow` left out, so a row's cell is the next that has its values.
    let cell = -1
    const isCellOf = (row: Row): boolean =>
      Object.entries(measures).every(([other, { values }]) => Object.is(values[cell], row[other]))
    const intervalAt = (row: Row, _: number, beta: number): Interval => {
      for (cell++; cell < measure.values.length && !isCellOf(row); ) cell++
      return measure.interval(cell, { beta })
    }
    return { name, intervalAt }
  })
  return [...by.map((name) => ({ name })), ...values]
}

function columnsOfHistogram(result: HistogramResult, hasIntervals: boolean): CsvColumn[] {
  const { noise, count } = result
  if (hasIntervals && noise === undefined) throw conflict('For the intervals of means, release them with tabulate.')
  const parts = count === undefined ? [] : ['count', 'sum']
  const [first] = result.rows()
  const fields = first
    ? Object.keys(first)
    : result.toJSON().by.flatMap((one) => ('columns' in one ? one.columns : one.name))
  const keys = fields.filter((name) => name !== 'value' && !parts.includes(name))
  const value: CsvColumn = {
    name: 'value',
    intervalAt: noise && ((row, _, beta) => noise.interval(row.value as number, { beta })),
  }
  return [...keys.map((name) => ({ name })), value, ...(noise ? [] : parts).map((name) => ({ name }))]
}
