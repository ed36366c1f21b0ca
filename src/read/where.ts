// Picks rows by `where`. Each condition looks at one field of one row, through the readers that the plan's columns use.
import { conflict } from '../base/options.js'
import { type TimeRules, takesNoZone } from '../columns/clock.js'
import { ABSENT } from '../columns/column.js'
import { mapRows } from '../columns/dictionary.js'
import type { Need } from '../columns/target.js'
import { DAY, firstDayOf } from '../columns/time/calendar.js'
import { Form, newTime, type Time } from '../columns/time/time.js'
import { instantOf, offsetsOf } from '../columns/time/zone.js'
import { type Condition, isOrdering, MONTH_TEXT, type Operator, type Span } from './condition.js'
import { type Fields, NOT_A_NUMBER } from './fields/fields.js'
import { AMBIGUOUS, parseNumber } from './fields/numbers.js'
import { zeroFraction } from './fields/rematch.js'
import { textOf } from './fields/text.js'
import { composed, isSameColumn } from './names.js'
import type { Settings } from './options.js'

/** A condition, with what the plan says of its column. */
export interface Filter extends Condition {
  /** How the plan reads the column, if not only as text. */
  readonly planned: 'number' | 'time' | undefined
  readonly rules: TimeRules
  /** The span of a time, for fields that are moments and for fields that are dates, which no zone moves. */
  readonly spans: { readonly instants: Span; readonly dates: Span } | undefined
}

export function filterOf(condition: Condition, needs: readonly Need[], settings: Settings): Filter {
  const own = needs.filter(({ column }) => isSameColumn(column, condition.column))
  const planRules = own.flatMap((need) => (need.as === 'time' ? [need.rules] : []))
  const isNumeric = own.some(({ as }) => as === 'number' || as === 'total')
  const planned = isNumeric ? 'number' : planRules.length > 0 ? 'time' : undefined
  // A few digits may happen to fit the format of some other column's times.
  const isNumber = condition.number !== undefined && planned !== 'time' && (isNumeric || condition.text.length < 8)
  const span = isNumber ? undefined : condition.span
  const zone = settings.zone ?? planRules[0]?.zone ?? 'UTC'
  if (span && planRules.some((rules) => rules.zone !== zone)) {
    throw conflict(
      `The plan reads "${condition.column}" in several zones. Name one for ${settings.spell('where')} with ${settings.spell('zone')}.`,
    )
  }
  const epoch = planRules[0]?.epoch ?? settings.epoch
  const rules = { zone, epoch, assumeUtc: Boolean(settings.assumeUtc || planRules[0]?.assumeUtc) }
  return { ...condition, span, planned, rules, spans: span && spansOf(span, zone) }
}

/** A time with no offset is one on the zone's clock. */
function spansOf(span: Span, zone: string): Filter['spans'] {
  const { form, first, last } = span
  if (form === Form.TimeOfDay) return { instants: span, dates: span }
  const offsets = offsetsOf(zone, { from: Math.floor(first.second / DAY) - 2, to: Math.floor(last.second / DAY) + 3 })
  const at = (second: number, { nanosecond }: Time): Time => ({ second, nanosecond })
  if (form === Form.Instant) {
    const local = at(first.second + offsets.at(first.second), first)
    return { instants: span, dates: { form, first: local, last: local } }
  }
  const start = at(instantOf(offsets, first.second), first)
  const end = form === Form.Date ? at(instantOf(offsets, last.second + 1) - 1, last) : start
  return { instants: { form, first: start, last: end }, dates: span }
}

/** How a field stands to a condition's value. Each is a bit in `PASSING`. */
enum Order {
  Below = 0,
  Equal = 1,
  Above = 2,
  /** It is missing, or for `=` and `!=` it differs. */
  Apart = 3,
  Unreadable = 4,
}

const PASSING: Readonly<Record<Operator, number>> = {
  '=': 0b0010,
  '!=': 0b1101,
  '<': 0b0001,
  '<=': 0b0011,
  '>': 0b0100,
  '>=': 0b0110,
}

interface Comparer {
  compare(entry: number): Order
  /** Finishes a sentence about an entry that is `Unreadable`. */
  why(entry: number): string
}

/**
 * The rows that pass every filter. A field that cannot be compared stops the run, unless another condition leaves its
 * row out, so the order of the conditions does not matter.
 */
export function passingRows(
  filters: readonly Filter[],
  rows: number,
  fieldsOf: (column: string) => Fields,
  refuse: (column: string, row: number, problem: string) => Error,
): Int32Array {
  // For each row: `ABSENT` once it has failed, or else 0, or 1 more than the first filter that could not read it.
  const states = new Int32Array(rows)
  const orders = new Int32Array(rows)
  const comparers = filters.map((filter, at) => {
    const fields = fieldsOf(filter.column)
    const comparer = comparerOf(filter, fields)
    const passing = PASSING[filter.operator]
    mapRows(
      fields.chunk,
      orders,
      filter.text === '' ? Order.Equal : Order.Apart,
      comparer.compare,
      at > 0 ? states : undefined,
    )
    for (let row = 0; row < rows; row++) {
      if (orders[row] === Order.Unreadable) states[row] ||= at + 1
      else if (((passing >> orders[row]) & 1) === 0) states[row] = ABSENT
    }
    return comparer
  })
  let count = 0
  for (let row = 0; row < rows; row++) {
    if (states[row] === 0) orders[count++] = row
    else if (states[row] !== ABSENT) {
      const { column } = filters[states[row] - 1]
      throw refuse(column, row, comparers[states[row] - 1].why(fieldsOf(column).chunk.indices?.[row] ?? row))
    }
  }
  return orders.subarray(0, count)
}

const orderOf = <Value>(a: Value, b: Value): Order => (a < b ? Order.Below : a > b ? Order.Above : Order.Equal)

function comparerOf(filter: Filter, fields: Fields): Comparer {
  if (!isOrdering(filter.operator)) return equalityOf(filter, fields)
  if (filter.spans) return timeComparer(filter, fields)
  return filter.number === undefined
    ? textComparer(filter, fields)
    : numberComparer(filter, fields, (entry) => fields.numberAt(entry))
}

/** Compares as keys are compared, unless the plan or the file gives the field a type, or the value is a time. */
function equalityOf(filter: Filter, fields: Fields): Comparer {
  const { text, number, planned, spans } = filter
  const numbers = numberComparer(filter, fields, (entry) => fields.parsedAt(entry))
  const times = spans && timeComparer(filter, fields)
  const wholeNumber = new RegExp(zeroFraction(fields.syntax.style))
  const truth = /^(true|false)$/i.test(text) ? text.toLowerCase() : undefined

  function compare(entry: number): Order {
    if (text === '') return fields.isMissing(entry) ? Order.Equal : Order.Apart
    if (times && fields.chunk.type === 'time') return times.compare(entry)
    const value = fields.valueAt(entry)
    const isStoredNumber = typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean'
    if (isStoredNumber && number !== undefined && !times) return numbers.compare(entry)
    const own = textOf(value)
    if (own === undefined) return Order.Unreadable
    if (own === text || composed(own) === text || (truth && own.toLowerCase() === truth)) return Order.Equal
    if (times && (planned === 'time' || !isStoredNumber)) {
      // Text that is no time at all is only another key.
      const order = times.compare(entry)
      return order === Order.Unreadable && planned !== 'time' && !times.lacksZone(entry) ? Order.Apart : order
    }
    if (number === undefined) return Order.Apart
    if (planned !== 'number')
      return own.endsWith('0') && wholeNumber.exec(own)?.[1] === text ? Order.Equal : Order.Apart
    const order = numbers.compare(entry)
    return order === Order.Unreadable && parseNumber(own, fields.syntax.style) !== AMBIGUOUS ? Order.Apart : order
  }
  return {
    compare,
    why: (entry) => (fields.textAt(entry) === undefined ? fields.whyNoValue(entry) : (times ?? numbers).why(entry)),
  }
}

function numberComparer({ text, number }: Filter, fields: Fields, numberAt: (entry: number) => number): Comparer {
  const value = fields.round(number as number)
  // Ids and nanosecond times have more digits than a double.
  const long = /^-?\d{16,40}$/.test(text) ? BigInt(text) : undefined
  return {
    compare(entry) {
      const own = numberAt(entry)
      if (own === NOT_A_NUMBER) return Order.Unreadable
      if (own !== value || long === undefined) return Number.isNaN(own) ? Order.Apart : orderOf(own, value)
      const digits = /^(-?\d{1,40})(\.0+)?$/.exec(fields.textAt(entry) as string)?.[1]
      return digits === undefined ? Order.Equal : orderOf(BigInt(digits), long)
    },
    why: (entry) => `is compared with a number, but ${fields.whyNoNumber(entry)}`,
  }
}

/** A value such as 2026-W49 sorts as text only among its like. */
function textComparer({ text }: Filter, fields: Fields): Comparer {
  const shapeOf = (some: string): string => some.replace(/\d/g, '0')
  const shape = /^\d{4}-/.test(text) ? shapeOf(text) : undefined
  return {
    compare(entry) {
      const own = fields.textAt(entry)
      if (own !== undefined && fields.isMissing(entry)) return Order.Apart
      return own === undefined || (shape && shapeOf(own) !== shape) ? Order.Unreadable : orderOf(composed(own), text)
    },
    why: (entry) =>
      fields.textAt(entry) === undefined
        ? fields.whyNoValue(entry)
        : `is not written like ${text}, so the two cannot be compared.`,
  }
}

function timeComparer({ rules, spans }: Filter, fields: Fields): Comparer & { lacksZone(entry: number): boolean } {
  const { instants, dates } = spans as NonNullable<Filter['spans']>
  const isClock = instants.form === Form.TimeOfDay
  const offsets = isClock ? offsetsOf(rules.zone, undefined) : undefined
  const [read, time, isNoZoneUtc] = [fields.timeReader(rules.epoch), newTime(), takesNoZone(rules)]

  function formAt(entry: number): Form {
    const form = read(entry, time)
    if (form === Form.NoZone && isNoZoneUtc) return Form.Instant
    const text = form === Form.BadText ? (fields.textAt(entry) ?? '') : ''
    if (!MONTH_TEXT.test(text)) return form
    time.second = firstDayOf(text) * DAY
    time.nanosecond = 0
    return Number.isNaN(time.second) ? form : Form.Date
  }

  return {
    compare(entry) {
      const form = formAt(entry)
      if (form === Form.Missing) return Order.Apart
      if (form !== Form.Instant && form !== (isClock ? Form.TimeOfDay : Form.Date)) return Order.Unreadable
      if (offsets && form === Form.Instant) time.second = (((time.second + offsets.at(time.second)) % DAY) + DAY) % DAY
      const { first, last } = form === Form.Date ? dates : instants
      if ((time.second - first.second || time.nanosecond - first.nanosecond) < 0) return Order.Below
      return (time.second - last.second || time.nanosecond - last.nanosecond) > 0 ? Order.Above : Order.Equal
    },
    lacksZone: (entry) => formAt(entry) === Form.NoZone,
    why(entry) {
      const form = formAt(entry)
      if (form === Form.Date) return 'is a date, so it cannot be compared with a time of day.'
      if (form === Form.TimeOfDay) return 'is a time of day, so it cannot be compared with a date.'
      return fields.whyNoTime(form, rules)
    },
  }
}
