// A condition of `where`, from its text. Its value says what type the field is to be read as.

import { conflict, type Spell } from '../base/options.js'
import { DAY, firstDayOf } from '../columns/time/calendar.js'
import { countingOf, Form, newTime, type Time } from '../columns/time/time.js'
import { readTime } from '../columns/time-reader.js'
import { plainNumber } from './fields/numbers.js'
import { readFormatted, readSpelled } from './fields/times.js'

export type Operator = '=' | '!=' | '<' | '<=' | '>' | '>='

/** The times from `first` to `last`, both included: one moment, or a whole day or month. */
export interface Span {
  readonly form: Form
  readonly first: Time
  readonly last: Time
}

export interface Condition {
  readonly column: string
  readonly operator: Operator
  /** The value, trimmed and in NFC. A missing field equals the empty text, and is neither below nor above anything. */
  readonly text: string
  /** The value, if it is a number and is not in quotes. */
  readonly number: number | undefined
  /** The value, if it is a time or a time of day. */
  readonly span: Span | undefined
}

export const MONTH_TEXT: RegExp = /^\d{4}-\d\d$/
/** Starts as a date or a clock does, though it could not be read as one. As text, it would sort wrongly. */
const LIKE_A_TIME = /^(\d\d?[./ -](\d\d?|[a-z]{3,9})[./ -](\d\d|\d{4})\b|\d{4}[./-]\d|\d\d?:\d\d)/i

export function parseCondition(given: string, timeFormat: RegExp | undefined, spell: Spell): Condition {
  const option = spell('where')
  const [, column, sign, value] = /^([^<>=]*?)(!=|<>|==|<=|>=|=|<|>)(.*)$/s.exec(given) ?? []
  if (sign === '=' && /^[<>]/.test(value)) {
    throw conflict(
      `${option} "${given}" is ambiguous. To match the text ${value}, put it in quotes: "${column}='${value}'". To compare, write ${value[0]}= and not =${value[0]}.`,
    )
  }
  if (!column?.trim() || /^[<>=]/.test(value)) {
    throw conflict(
      `${option} takes a column, one of = != < <= > >= and a value, in quotes, such as 'age>=18'. It is "${given}".`,
    )
  }
  const operator = (sign === '==' ? '=' : sign === '<>' ? '!=' : sign) as Operator
  const quoted = /^(["'])(.*)\1$/s.exec(value.trim())?.[2]
  const text = (quoted ?? value).trim().normalize('NFC')
  const plain = quoted === undefined ? plainNumber(text) : Number.NaN
  const number = Number.isNaN(plain) ? undefined : plain
  const span = spanOf(text, timeFormat)
  if (isOrdering(operator) && quoted === undefined && number === undefined && span === undefined) {
    if (/^([+-]?\d+(,\d+)+(\.\d+)?)?$/.test(text)) {
      throw conflict(`${option} "${given}" needs a value to compare with. Write a number plainly, such as 1234.5.`)
    }
    if (LIKE_A_TIME.test(text)) {
      throw conflict(
        `${option} "${given}" has a time that cannot be read, or has two meanings. Write it in ISO 8601, as 2026-10-01 ` +
          `or 2026-10-01T09:30, or give ${spell('timeFormat')}.`,
      )
    }
  }
  return { column: column.trim(), operator, text, number, span }
}

export function isOrdering(operator: Operator): boolean {
  return operator !== '=' && operator !== '!='
}

function spanOf(text: string, timeFormat: RegExp | undefined): Span | undefined {
  const first = newTime()
  let form = timeFormat && readFormatted(text, timeFormat, first)
  if (form === undefined && MONTH_TEXT.test(text)) {
    const day = firstDayOf(text)
    // 31 days on from the first of a month lie in the next.
    const next = day + 31 - (new Date((day + 31) * DAY * 1000).getUTCDate() - 1)
    return Number.isNaN(day) ? undefined : daysFrom(day, next)
  }
  if (form === undefined && Number.isNaN(plainNumber(text))) {
    form = readTime(text, countingOf(undefined), first)
    if (form === Form.BadText) form = readSpelled(text, first)
  }
  if (form === undefined || form >= Form.Missing) return undefined
  return form === Form.Date ? daysFrom(first.second / DAY, first.second / DAY + 1) : { form, first, last: first }
}

function daysFrom(first: number, end: number): Span {
  return {
    form: Form.Date,
    first: { second: first * DAY, nanosecond: 0 },
    last: { second: end * DAY - 1, nanosecond: 999_999_999 },
  }
}
