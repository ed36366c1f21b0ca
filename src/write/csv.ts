// A released table as CSV, in which no key can become a formula in a spreadsheet.
import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { checkOptions, conflict, invalidOption } from '../base/options.js'
import { isDate, keyText } from '../columns/key-text.js'
import type { Interval } from '../noise/accuracy.js'
import { keyColumnsOf } from '../tables/keys/domain.js'
import type { CellValues } from '../tables/measures/measure.js'
import type { Table } from '../tables/plan/table.js'
import { fieldsBehind } from '../tables/release/histogram.js'
import { type NoisyTable, rowsOf } from '../tables/release/noisy-table.js'
import { releasedBehind } from '../tables/release/report.js'

const CHUNK_LENGTH = 65_536
/** A key that already starts with apostrophes gets one more, so that two keys never become one. */
const FORMULA = /^'*(\s*[=+\-@＝＋－＠]|[\t\r])/
const SIGNED_NUMBER = /^[+-](?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i
/** Some spreadsheets split at semicolons and tabs, which could start a new cell with a formula. */
const NEEDS_QUOTES = /[",;\t\r\n]/

/** Makes text safe for where it is going, such as a terminal. */
type Escape = (text: string) => string

function field(value: unknown, escaped: Escape | undefined): string {
  if (Number.isNaN(value)) return ''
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
      // An empty line would be taken for no row at all.
      chunk += (field(row[place], escaped) || (row.length > 1 ? '' : '""')) + (place === row.length - 1 ? '\n' : ',')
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

/** A column of released values, with an entry a row. */
export interface ValueColumn {
  readonly name: string
  readonly values: CellValues
  readonly intervalAt?: ((row: number) => Interval) | undefined
}

/** A column for each measure, and those behind a histogram's mean. With `beta`, each that has intervals gets them. */
export function valueColumnsOf(table: Table, noisy: NoisyTable, beta: number | undefined): ValueColumn[] {
  const measures = noisy.measures.map(({ values, intervalAt }, at): ValueColumn => {
    const { name } = table.measures[at]
    return beta === undefined || !intervalAt
      ? { name, values }
      : { name, values, intervalAt: (row) => intervalAt(row, { beta }) }
  })
  return [...measures, ...fieldsBehind(table, noisy).map(([name, values]) => ({ name, values }))]
}

/** `by` has the key columns, in the order to write them. A value that is NaN is left empty, and so is its interval. */
export function tableCsv(
  table: Table,
  noisy: NoisyTable,
  columns: readonly ValueColumn[],
  escaped?: Escape,
  by: readonly string[] = keyColumnsOf(table.domain),
): Iterable<string> {
  const header = [...by, ...columns.flatMap(({ name, intervalAt }) => (intervalAt ? withEnds(name) : [name]))]
  const twice = header.find((name, place) => header.indexOf(name) < place)
  if (twice !== undefined)
    throw conflict(`intervals adds the column "${twice}", but there is one of that name already.`)
  function* rows(): Generator<unknown[]> {
    let row = 0
    for (const keys of rowsOf(table, noisy, [])) {
      const fields: unknown[] = by.map((name) => keys[name])
      for (const { values, intervalAt } of columns) {
        const value = values[row]
        const interval = intervalAt && (Number.isNaN(value) ? { lower: value, upper: value } : intervalAt(row))
        fields.push(value)
        if (interval) fields.push(interval.lower, interval.upper)
      }
      yield fields
      row++
    }
  }
  return csvChunks(header, rows(), escaped)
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
  const released = releasedBehind(table)
  if (released === undefined) {
    const message = `toCsv takes one of a result's tables, or a histogram's result, but got ${describeType(table)}.`
    throw new LaplaceError('INVALID_INPUT', message)
  }
  const { noisy } = released
  return [...tableCsv(released.table, noisy, valueColumnsOf(released.table, noisy, beta))].join('')
}
