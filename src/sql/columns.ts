// Reads a column of any type as `histogram` reads the same values in JavaScript.
import { MOST_MARKS } from '../columns/key-text.js'
import type { Dialect } from './dialect.js'
import { keyDialectOf } from './key-dialects.js'
import type { Refusals } from './refusals.js'
import type { Branch } from './syntax.js'
import { doubleLiteral, firstOf, identifier } from './syntax.js'

export const NUMERAL = '\\A[+-]?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([eE][+-]?[0-9]+)?\\z'
const TIMESTAMP = '\\A[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]'

/** A key or a unit. At most one of the two is not NULL, and which one depends on the column's type alone. */
export interface KeyParts {
  /** A bigint. Integers stay so because engines sort them twice as fast as text. */
  readonly integer: string
  /** As `keyText` gives it. */
  readonly text: string
}

/** A time. Which of the first four are not NULL depends on the column's type alone. */
export interface TimeParts {
  /** A bigint of whole seconds since 1970. */
  readonly seconds: string
  /** A number, as a bigint if it is of a whole type and fits one. */
  readonly integer: string
  /** A number, as a double. */
  readonly double: string
  readonly text: string
  /** Whether the column's type is that of dates. */
  readonly isDate: string
  /** Whether `seconds` come from a type that has no zone. */
  readonly hasNoZone: string
  /** Ends the query. `problem` finishes a sentence about the column. */
  refuse(problem: string): string
}

/** Gathers the first step of the query, which takes from the table what later steps ask for. */
export class ColumnReader {
  /** What to select from the table, which must be called `source`. */
  readonly outputs: Record<string, string> = {}

  constructor(
    readonly dialect: Dialect,
    private readonly refusals: Refusals,
  ) {}

  /** Reads a column of keys or units. Both parts are NULL where one is missing. */
  key(name: string, alias: string): KeyParts {
    const { dialect } = this
    const column = `source.${identifier(name)}`
    const [isInteger, isFraction, isTime, isCompound] = (['integer', 'fraction', 'time', 'compound'] as const).map(
      (kind) => dialect.hasType(column, kind),
    )
    const integer = this.#output(`${alias}_integer`, firstOf([[isInteger, dialect.asBigint(column)]]))
    const fraction = this.#output(`${alias}_fraction`, firstOf([[isFraction, dialect.asDouble(column)]]))
    const time = this.#output(`${alias}_time`, firstOf([[isTime, dialect.asUtcText(column)]]))
    const otherText: Branch[] = [
      [[isInteger, isFraction, isTime, `${column} IS NULL`].join('\n  OR '), 'NULL'],
      ...keyDialectOf(dialect).bytesAsText(column),
      [isCompound, this.refusals.raise(name, 'holds lists or records. Cast it to text in a view.')],
    ]
    const other = this.#output(`${alias}_other`, firstOf(otherText, dialect.asText(column)))
    const tooManyMarks = `holds more than ${MOST_MARKS} combining marks in a row. Remove them, or leave their row out.`
    const text = firstOf([
      [keyDialectOf(dialect).hasTooManyMarks(other), this.refusals.raise(name, tooManyMarks)],
      [`${other} IS NOT NULL`, dialect.normalize(other)],
      [`${time} IS NOT NULL`, this.#timeText(time)],
      [dialect.isFinite(fraction), this.#numberText(name, fraction)],
    ])
    return { integer, text }
  }

  /** Reads a column of keys as their text alone. */
  text(name: string, alias: string): string {
    const { integer, text } = this.key(name, alias)
    return firstOf([[`${integer} IS NOT NULL`, `CAST(${integer} AS varchar)`]], text)
  }

  /** Reads a column of numbers or booleans, as a double that is NULL unless it is finite. */
  number(name: string, alias: string, { takesNumerals }: { takesNumerals: boolean }): string {
    const { dialect } = this
    const column = `source.${identifier(name)}`
    const text = dialect.asText(column)
    const numeral = firstOf([[dialect.matches(text, NUMERAL), `TRY_CAST(${text} AS double)`]])
    const double = this.#output(
      `${alias}_double`,
      firstOf([
        ...this.#asDouble(column),
        [dialect.hasType(column, 'boolean'), `CASE ${text} WHEN 'true' THEN 1e0 WHEN 'false' THEN 0e0 END`],
        ...(takesNumerals ? [[dialect.hasType(column, 'text'), numeral] as const] : []),
        [`${column} IS NOT NULL`, this.refusals.raise(name, 'must be of a numeric type. Cast it in a view.')],
      ]),
    )
    return firstOf([[dialect.isFinite(double), double]])
  }

  /** Reads a column of times. */
  time(name: string, alias: string): TimeParts {
    const { dialect } = this
    const column = `source.${identifier(name)}`
    const refuse = (problem: string): string => this.refusals.raise(name, problem)
    const { isDate, hasNoZone, seconds, text } = keyDialectOf(dialect).timeOf(column)
    const isNumber = dialect.hasType(column, 'number')
    const anyText = firstOf([
      [`${isDate} OR ${dialect.hasType(column, 'time')}`, text],
      [dialect.hasType(column, 'text'), dialect.asText(column)],
      [`NOT ${isNumber} AND ${column} IS NOT NULL`, refuse('must hold timestamps, dates, text or numbers.')],
    ])
    const integer = firstOf([
      [dialect.hasType(column, 'integer'), dialect.asBigint(column)],
      [`${isNumber} AND NOT ${dialect.hasType(column, 'fraction')}`, `TRY_CAST(${dialect.asText(column)} AS bigint)`],
    ])
    return {
      seconds: this.#output(`${alias}_seconds`, seconds),
      integer: this.#output(`${alias}_integer`, integer),
      double: this.#output(`${alias}_double`, firstOf(this.#asDouble(column))),
      text: this.#output(`${alias}_text`, anyText),
      isDate: this.#output(`${alias}_has_dates`, isDate),
      hasNoZone: this.#output(`${alias}_has_no_zone`, hasNoZone),
      refuse,
    }
  }

  /** Whether a column's type is that of 32-bit floats. */
  isFloat32(name: string, alias: string): string {
    return this.#output(`${alias}_is_float32`, keyDialectOf(this.dialect).isFloat32(`source.${identifier(name)}`))
  }

  #asDouble(column: string): Branch[] {
    return [
      [this.dialect.hasType(column, 'integer'), `CAST(${this.dialect.asBigint(column)} AS double)`],
      [this.dialect.hasType(column, 'number'), this.dialect.asDouble(column)],
    ]
  }

  #output(alias: string, expression: string): string {
    this.outputs[alias] = expression
    return alias
  }

  /** As `toISOString` writes it, cut to the date at midnight. Dates, and years past 9999, keep the engine's text. */
  #timeText(time: string): string {
    const iso = `replace(substr(${time}, 1, 19), ' ', 'T') || '.' || rpad(substr(${time}, 21, 3), 3, '0') || 'Z'`
    return firstOf([[this.dialect.matches(time, TIMESTAMP), `replace(${iso}, 'T00:00:00.000Z', '')`]], time)
  }

  /** As `String` writes it. The engine finds the shortest digits, and this only moves their point. */
  #numberText(name: string, double: string): string {
    const digits = this.dialect.shortestDigits(double)
    const tooLarge = 'holds an integer too large for a double to hold exactly. Store it as an integer or as text.'
    return firstOf(
      [
        [`abs(${double}) > ${doubleLiteral(Number.MAX_SAFE_INTEGER)}`, this.refusals.raise(name, tooLarge)],
        [`${double} = floor(${double})`, `CAST(CAST(${double} AS bigint) AS varchar)`],
        [`abs(${double}) < 1e-6`, `regexp_replace(lower(${digits}), '\\.?0*e-0*', 'e-')`],
      ],
      `rtrim(CAST(CAST(${digits} AS decimal(38, 22)) AS varchar), '0')`,
    )
  }
}
