// --where: each condition looks at one field of one row.
import { usageError } from '../errors.js'
import { AMBIGUOUS, type NumberStyle, parseNumber, plainNumber, textOf } from './values.js'

export type Operator = '=' | '!=' | '<' | '<=' | '>' | '>='

/** `=` and `!=` compare text, as keys do. The others compare numbers if the value is one, and otherwise text. */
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
  return { column: column.trim(), operator, text, number: Number.isNaN(number) ? undefined : number }
}

function isOrdering(operator: Operator): boolean {
  return operator !== '=' && operator !== '!='
}

/** Besides yes and no: the field is not of the kind that the value is, or it is a number that needs --decimal. */
export type Verdict = boolean | 'incomparable' | typeof AMBIGUOUS

const YEAR_FIRST = /^\d{4}-/

export function testOf(
  { operator, text, number }: Condition,
  style: NumberStyle,
  isMissing: (text: string) => boolean,
): (field: unknown) => Verdict {
  if (!isOrdering(operator)) {
    const wanted = operator === '='
    return (field) => {
      if (typeof field === 'number' && number !== undefined) return (field === number) === wanted
      const own = textOf(field)
      return own === undefined ? 'incomparable' : (own === text || own.normalize('NFC') === text) === wanted
    }
  }
  const holds = <Value>(a: Value, b: Value): boolean =>
    operator === '<' ? a < b : operator === '<=' ? a <= b : operator === '>' ? a > b : a >= b
  const isDate = YEAR_FIRST.test(text)
  // Ids and nanosecond times have more digits than a double.
  const long = /^-?\d{16,40}$/.test(text) ? BigInt(text) : undefined
  return (field) => {
    const own = textOf(field)
    if (own === undefined) return 'incomparable'
    if (isMissing(own)) return false
    // As text, 31/01/2024 would sort by its day.
    if (number === undefined)
      return isDate && !YEAR_FIRST.test(own) ? 'incomparable' : holds(own.normalize('NFC'), text)
    if (long !== undefined && /^-?\d{1,40}$/.test(own)) return holds(BigInt(own), long)
    const value = typeof field === 'number' ? field : parseNumber(own, style)
    if (value === AMBIGUOUS) return value
    return Number.isNaN(value) ? 'incomparable' : holds(value, number)
  }
}
