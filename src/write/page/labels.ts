// What a page calls a table's rows and measures, and how it writes their numbers.
import { isDate, keyText } from '../../columns/key-text.js'
import type { Interval } from '../../noise/accuracy.js'
import { type Dimension, keyAt } from '../../tables/keys/domain.js'
import type { Plan } from '../../tables/plan/plan.js'
import type { PlannedMeasure, Table } from '../../tables/plan/table.js'
import { type NoisyTable, rowCountOf } from '../../tables/release/noisy-table.js'
import { nounOf } from '../in-words.js'
import type { Point } from './chart.js'

const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday']
const MOST_DECIMALS = 12

/** A row's place in one of its table's dimensions: an index, or the key itself where keys are unknown. */
export function placeReader(
  { domain: { dimensions } }: Table,
  noisy: NoisyTable,
  axis: number,
): (row: number) => string | number {
  const { keys } = noisy
  if (keys) return (row) => keys[axis][row]
  const sizes = dimensions.map((dimension) => ('size' in dimension ? dimension.size : 1))
  const stride = sizes.slice(0, axis + 1).reduce((rows, size) => rows / size, rowCountOf(noisy))
  return (row) => Math.floor(row / stride) % sizes[axis]
}

/** One label for each of the dimension's columns. A running count takes in all the bins below its own. */
export function labelsAt(dimension: Dimension, place: string | number, isRunning = false): string[] {
  if (dimension.kind === 'unknown' || typeof place === 'string') return [String(place)]
  const isOther = dimension.other !== undefined && place === dimension.size - 1
  if (dimension.kind === 'edges' && !isOther) {
    const { edges } = dimension
    return [binLabel(edges[isRunning ? 0 : place], edges[place + 1])]
  }
  if (dimension.kind === 'time' && dimension.time === 'weekday') return [WEEKDAYS[place]]
  return dimension.columns.map((_, column) => {
    const key = keyAt(dimension, column, place)
    return isDate(key) ? keyText(key) : String(key)
  })
}

function binLabel(from: number, to: number): string {
  if (!Number.isFinite(from)) return Number.isFinite(to) ? `under ${edgeLabel(to)}` : 'all'
  return Number.isFinite(to) ? `${edgeLabel(from)} to under ${edgeLabel(to)}` : `${edgeLabel(from)} and over`
}

/** Four digits are left ungrouped, since they may be a year. */
export function edgeLabel(edge: number): string {
  return Math.abs(edge) >= 1e4 ? grouped(String(edge)) : String(edge)
}

function grouped(number: string): string {
  return number.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','))
}

/** Such as `mean of "income"`. */
export function meaningOf(measure: PlannedMeasure, { protection }: Plan): string {
  const { kind, column, along } = measure.terms as { kind: string; column?: string; along?: string }
  if (kind === 'distinct') return 'unit' in protection ? `number of different "${protection.unit}"` : 'number of rows'
  if (kind === 'cumulative') return `running count along "${along}"`
  if (column !== undefined) return `${nounOf(measure)} of "${column}"`
  return protection.kind === 'counted' ? `total of "${protection.column}"` : 'number of rows'
}

/** A histogram's one measure has no name of its own. */
export function headingOf(table: Table, measure: PlannedMeasure): string {
  return table.path === '' ? nounOf(measure) : measure.name
}

export interface NumberFormat {
  value(value: number): string
  /** Its ends are rounded outward. */
  interval(interval: Interval): string
}

/** One number of decimals for a whole column: enough for two digits of its narrowest interval, or for every value. */
export function formatFor(points: readonly Omit<Point, 'at'>[]): NumberFormat {
  const values = points.map(({ value }) => value).filter(Number.isFinite)
  const widths = points.flatMap(({ interval }) =>
    interval && interval.upper > interval.lower ? interval.upper - interval.lower : [],
  )
  const narrowest = widths.reduce((least, width) => Math.min(least, width), Number.POSITIVE_INFINITY)
  const useful = widths.length > 0 ? Math.max(0, 1 - Math.floor(Math.log10(narrowest))) : MOST_DECIMALS
  let decimals = 0
  while (
    decimals < useful &&
    values.some((value) => Number(value.toFixed(decimals)) !== value) &&
    decimals <= MOST_DECIMALS
  )
    decimals++
  const write = (number: number, round: (scaled: number) => number): string => {
    if (decimals > MOST_DECIMALS || !(Math.abs(number) < 1e15)) return String(number)
    return grouped((round(number * 10 ** decimals) / 10 ** decimals + 0).toFixed(decimals))
  }
  return {
    value: (value) => write(value, Math.round),
    interval: ({ lower, upper }) => `${write(lower, Math.floor)} to ${write(upper, Math.ceil)}`,
  }
}
