// --where: each condition looks at one field of one row.
import type { BatchColumn } from './column.js'
import { usageError } from './errors.js'
import { AMBIGUOUS, composed, parseNumber, plainNumber, textOf } from './values.js'

/** Dates that do not sort as text: the year comes last, or a leading zero is left out. */
const UNSORTED_DATE =
  /^(\d\d?[./ -](\d\d?|[a-z]{3,9})[./ -](\d\d|\d{4})|[a-z]{3,9} \d\d?,? \d{4}|\d{4}[./-](\d[./-]\d\d?|\d\d[./-]\d))\b/i

export type Operator = '=' | '!=' | '<' | '<=' | '>' | '>='

/** `=` and `!=` compare text unless the column holds numbers. The others compare numbers if the value is one. */
export interface Condition {
  readonly column: string
  readonly operator: Operator
  /** The value, trimmed and in NFC. A missing field equals the empty text, and is neither below nor above anything. */
  readonly text: string
  /** The value, if it is a number and is not in quotes. */
  readonly number: number | undefined
}

export function parseCondition(flag: string): Condition {
  const [, column, sign, value] = /^([^<>=]*?)(!=|<>|==|<=|>=|=|<|>)(.*)$/s.exec(flag) ?? []
  if (sign === '=' && /^[<>]/.test(value)) {
    throw usageError(
      `--where "${flag}" is ambiguous. To match the text ${value}, put it in quotes: "${column}='${value}'". To compare, write ${value[0]}= and not =${value[0]}.`,
    )
  }
  if (!column?.trim() || /^[<>=]/.test(value)) {
    throw usageError(
      `--where takes a column, one of = != < <= > >= and a value, in quotes for the shell, such as 'age>=18'. It is "${flag}".`,
    )
  }
  const operator = (sign === '==' ? '=' : sign === '<>' ? '!=' : sign) as Operator
  const quoted = /^(["'])(.*)\1$/s.exec(value.trim())?.[2]
  const text = (quoted ?? value).trim().normalize('NFC')
  const number = quoted === undefined ? plainNumber(text) : Number.NaN
  if (isOrdering(operator) && quoted === undefined && /^([+-]?\d+(,\d+)+(\.\d+)?)?$/.test(text)) {
    throw usageError(`--where "${flag}" needs a value to compare with. Write a number plainly, such as 1234.5.`)
  }
  if (isOrdering(operator) && quoted === undefined && UNSORTED_DATE.test(text)) {
    throw usageError(
      `--where "${flag}" would compare dates as text, which puts only ISO dates in order. Write them as 2026-10-01, in the file too.`,
    )
  }
  return { column: column.trim(), operator, text, number: Number.isNaN(number) ? undefined : number }
}

export function isOrdering(operator: Operator): boolean {
  return operator !== '=' && operator !== '!='
}

/** Besides yes and no: the field is not of the kind that the value is, or it is a number that needs --decimal. */
export type Verdict = boolean | 'incomparable' | typeof AMBIGUOUS

const YEAR_FIRST = /^\d{4}-/

export function testOf(condition: Condition, column: BatchColumn): (field: unknown) => Verdict {
  const { operator, text } = condition
  const { style, isMeasured, round } = column
  const number = condition.number === undefined ? undefined : round(condition.number)
  // Ids and nanosecond times have more digits than a double.
  const long = /^-?\d{16,40}$/.test(text) ? BigInt(text) : undefined
  if (!isOrdering(operator)) {
    const wanted = operator === '='
    return (field) => {
      if (number !== undefined && typeof field === 'number') return (field === number) === wanted
      if (number !== undefined && typeof field === 'bigint')
        return (long ? field === long : Number(field) === number) === wanted
      const own = textOf(field)
      if (own === undefined) return 'incomparable'
      if (own === text || number === undefined || !isMeasured || long)
        return (own === text || composed(own) === text) === wanted
      const value = parseNumber(own, style)
      return value === AMBIGUOUS ? value : (value === number) === wanted
    }
  }
  const holds = <Value>(a: Value, b: Value): boolean =>
    operator === '<' ? a < b : operator === '<=' ? a <= b : operator === '>' ? a > b : a >= b
  const isDate = YEAR_FIRST.test(text)
  return (field) => {
    const own = textOf(field)
    if (own === undefined) return 'incomparable'
    if (column.isMissing(field, own)) return false
    // As text, 31/01/2024 would sort by its day.
    if (number === undefined) return isDate && !YEAR_FIRST.test(own) ? 'incomparable' : holds(composed(own), text)
    if (long !== undefined && /^-?\d{1,40}$/.test(own)) return holds(BigInt(own), long)
    const value = typeof field === 'number' ? field : parseNumber(own, style)
    if (value === AMBIGUOUS) return value
    return Number.isNaN(value) ? 'incomparable' : holds(value, number)
  }
}
