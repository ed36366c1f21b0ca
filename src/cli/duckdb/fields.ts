// --where, --missing-marker and --decimal in SQL. Each field is read by itself, as the default engine reads it.

import { type ListedKeys, zeroFraction } from '../../read/listed-keys.js'
import { type Field, numericMarkers } from '../../read/records.js'
import type { NumberStyle } from '../../read/values.js'
import { type Condition, isOrdering } from '../../read/where.js'
import { NUMERAL } from '../../sql/columns.js'
import { duckdb } from '../../sql/duckdb.js'
import type { Refusals } from '../../sql/refusals.js'
import { type Branch, doubleLiteral, firstOf, textLiteral } from '../../sql/syntax.js'
import type { Source } from '../input/source.js'
import { SPACE } from './delimited.js'
import { WITHOUT_ENGINE } from './files.js'

/** Digits with the marks that people put among them. */
const SPELLED_NUMBER = "\\A[+\\-−–]?[0-9０-９.,][0-9０-９.,''’\\pZ]*\\z"

/** A column of the files. If it is not numeric it is trimmed text in NFC, which is empty where there is no value. */
export interface Column {
  readonly name: string
  readonly sql: string
  readonly type: string
  readonly isNumeric: boolean
  /** Whether its text stands for numbers, because it is summed, averaged or binned. */
  readonly isMeasured: boolean
}

function isAmong(sql: string, texts: readonly string[]): string {
  return texts.length > 0 ? `${sql} IN (${texts.map(textLiteral)})` : 'false'
}

/** The text of a stored number, as the public keys spell it. */
export function asListed(text: string, { spellings }: ListedKeys): string {
  if (spellings.size === 0) return text
  const list = (texts: Iterable<string>): string => `[${[...texts].map(textLiteral)}]`
  return `coalesce(${list(spellings.values())}[list_position(${list(spellings.keys())}, ${text})], ${text})`
}

/** A decimal goes through its text, because a direct cast rounds it twice. */
function doubleOf({ sql, type }: Column): string {
  return `CAST(${type.startsWith('DECIMAL') ? `CAST(${sql} AS varchar)` : sql} AS double)`
}

/** A number from a flag, rounded as the column would have stored it. */
function numberLiteral(value: number, { type }: Column): string {
  const rounded = type === 'FLOAT' ? Math.fround(value) : value
  return Number.isFinite(rounded) ? doubleLiteral(rounded) : `CAST('${rounded}' AS double)`
}

export class FieldReader {
  private readonly style: NumberStyle
  private readonly markers: readonly string[]

  constructor(
    private readonly source: Source,
    pointMayGroup: boolean,
    private readonly refusals: Refusals,
  ) {
    this.style = { decimal: source.dialect.decimal, pointMayGroup }
    this.markers = source.missingMarkers.map((marker) => marker.normalize('NFC'))
  }

  /** Text is trimmed and put in NFC. Bytes are text only if that would not change them, and are otherwise hexadecimal. */
  clean({ name, sql, type }: Column): string {
    const text = type === 'BLOB' ? `try(decode(${sql}))` : sql
    const hex = `lower(hex(${sql}))`
    const tidy = duckdb.normalize(`regexp_replace(${text}, '\\A${SPACE}+|${SPACE}+\\z', '', 'g')`)
    const branches: Branch[] = [
      [`regexp_full_match(${text}, '[!-~]*')`, text],
      [
        `strlen(${text}) > 512 AND regexp_matches(${text}, '\\pM{257}')`,
        type === 'BLOB' ? hex : this.refusals.raise(name, 'holds more than 256 combining marks in a row.'),
      ],
    ]
    if (type !== 'BLOB') return firstOf(branches, tidy)
    return firstOf([...branches, [`NOT regexp_matches(${text}, '\\p{Cc}') AND ${tidy} = ${text}`, text]], hex)
  }

  unlessMissing(column: Column, sql: string = column.sql): string {
    return firstOf([[this.isMissing(column), 'NULL']], sql)
  }

  /** A key or a unit from a column that is not numeric. NULL where it is missing. */
  textKey(column: Column, { type, listed }: Field): string {
    const { sql } = column
    if (column.type === 'BLOB' && type === 'unit') return this.unlessMissing(column, `${sql}_hex`)
    if (!listed) return this.unlessMissing(column)
    const texts = [...listed.texts]
    if (column.type === 'BLOB') {
      const hexes = texts.filter((text) => /^([0-9a-f]{2})+$/.test(text))
      const isHex = `${isAmong(`${sql}_hex`, hexes)} AND NOT ${isAmong(sql, texts)}`
      return this.unlessMissing(column, firstOf([[isHex, `${sql}_hex`]], sql))
    }
    const pattern = zeroFraction(this.style)
    const whole = `regexp_extract(${sql}, '${pattern}', 1)`
    const isZeroFraction = new RegExp(pattern)
    const listedAsTheyAre = texts.filter((text) => isZeroFraction.test(text))
    const isWhole = `ends_with(${sql}, '0') AND ${duckdb.matches(sql, pattern)} AND NOT ${isAmong(sql, listedAsTheyAre)}`
    const unlessMarker = firstOf([[`NOT ${isAmong(whole, this.markers)}`, whole]])
    return this.unlessMissing(column, firstOf([[isWhole, unlessMarker]], sql))
  }

  /** NULL where the field is missing. */
  number(column: Column, asDouble: boolean): string {
    if (column.isNumeric) return this.unlessMissing(column, asDouble ? doubleOf(column) : column.sql)
    const advice = 'If the text stands for a missing value, name it with --missing-marker.'
    return this.parsed(column, this.refusals.raise(column.name, `holds text that is not a number. ${advice}`))
  }

  test(column: Column, { operator, text, number }: Condition): string {
    const { sql, isNumeric, isMeasured } = column
    const literal = textLiteral(text)
    // Ids and nanosecond times have more digits than a double.
    const isLong = /^-?\d{16,38}$/.test(text)
    const compared = (own: string, sign: string, value: number): string =>
      `NOT isnan(${own}) AND ${own} ${sign} ${numberLiteral(value, column)}`
    if (!isOrdering(operator)) {
      const value = number ?? (String(Number(text)) === text ? Number(text) : Number.NaN)
      let equals = `${sql} = ${literal}`
      if (!isNumeric) {
        const own = (): string => this.parsed(column, 'NULL', false)
        if (isMeasured && number !== undefined && !isLong)
          equals = firstOf([[equals, 'true']], compared(own(), '=', number))
      } else if (text === '') equals = `${sql} IS NULL OR isnan(${doubleOf(column)})`
      else if (isLong && /INT|DECIMAL/.test(column.type))
        equals = `regexp_replace(CAST(${sql} AS varchar), '\\.0*$', '') = ${literal}`
      else equals = Number.isNaN(value) ? 'false' : compared(doubleOf(column), '=', value)
      return `(${equals}) IS ${operator === '=' ? '' : 'NOT '}TRUE`
    }
    const own = `CAST(${this.unlessMissing(column)} AS varchar)`
    if (number === undefined) {
      // As text, 31/01/2024 would sort by its day.
      const isComparable = /^\d{4}-/.test(text) ? duckdb.matches(own, '\\A[0-9]{4}-') : 'true'
      return `${isComparable} AND ${own} ${operator} ${literal}`
    }
    const double = isNumeric ? this.unlessMissing(column, doubleOf(column)) : this.parsed(column, 'NULL', isMeasured)
    const asDoubles = compared(double, operator, number)
    if (!isLong) return asDoubles
    return firstOf(
      [[duckdb.matches(own, '\\A-?[0-9]{16,38}\\z'), `CAST(${own} AS hugeint) ${operator} ${text}`]],
      asDoubles,
    )
  }

  private isMissing(column: Column): string {
    if (!column.isNumeric) return isAmong(column.sql, ['', ...this.markers])
    const isMarker = (value: number): boolean =>
      column.isMeasured || column.type === 'FLOAT' || this.markers.includes(String(value))
    return this.isOneOf(doubleOf(column), numericMarkers(this.source, this.style).filter(isMarker), column)
  }

  private isOneOf(double: string, numbers: readonly number[], column: Column): string {
    return numbers.length > 0 ? `${double} IN (${numbers.map((value) => numberLiteral(value, column))})` : 'false'
  }

  /** A text column as doubles. Text that is no kind of number gives `otherwise`. With `hasMarkers`, numeric markers give NULL. */
  private parsed(column: Column, otherwise: string, hasMarkers = true): string {
    const { name, sql } = column
    const { decimal, pointMayGroup } = this.style
    const branches: Branch[] = [[this.isMissing(column), 'NULL']]
    if (decimal === undefined && pointMayGroup) {
      const doubt =
        'holds a number whose point may set off thousands or decimals. Give --decimal point or --decimal comma.'
      branches.push([duckdb.matches(sql, '\\A[+-]?[1-9][0-9]{0,2}\\.[0-9]{3}\\z'), this.refusals.raise(name, doubt)])
    }
    const plain = decimal === ',' ? `translate(${sql}, ',.', '.,')` : sql
    const spelled = `holds a number with a separator. --engine duckdb takes a decimal comma under --decimal comma, and no marks between thousands. ${WITHOUT_ENGINE}`
    const double = `TRY_CAST(${plain} AS double)`
    const isMarker = this.isOneOf(double, hasMarkers ? numericMarkers(this.source, this.style) : [], column)
    branches.push(
      [duckdb.matches(plain, NUMERAL), firstOf([[isMarker, 'NULL']], double)],
      [duckdb.matches(sql, SPELLED_NUMBER), this.refusals.raise(name, spelled)],
    )
    return firstOf(branches, otherwise)
  }
}
