import type { Outputs } from './syntax.js'

/** A column of the query that tells units or cells apart. It is never text, which a collation could merge. */
export interface Label {
  readonly name: string
  readonly type: 'bigint' | 'bytes'
}

/** One entry of a public list, with a key for each of its columns. */
export interface Tuple {
  readonly index: number
  readonly texts: readonly string[]
}

/** An expression for a step that has the joins. They match each row once at most, and drop none. */
export interface Search {
  readonly joins: readonly string[]
  readonly index: string
}

/**
 * Kinds of column types. `'fraction'` is a binary float or a decimal with digits after its point, `'integer'` fits in a
 * bigint, and `'number'` is those two and wider integers. `'time'` is a timestamp, with or without a zone.
 */
export type TypeKind = 'integer' | 'fraction' | 'number' | 'boolean' | 'text' | 'time' | 'compound'

/**
 * What engines spell differently. Each function takes and gives SQL expressions.
 *
 * The query is written without asking for the table's types, so it branches on them. Whatever takes a `column` must
 * therefore compile for a column of any type, even one for which it will never run.
 */
export interface Dialect {
  /** An integer type that holds ±2¹²⁰. */
  readonly wideInteger: string
  hasType(column: string, kind: TypeKind): string
  /** Of an `'integer'` column. */
  asBigint(column: string): string
  /** The double nearest to a `'fraction'` column. */
  asDouble(column: string): string
  /** A `'time'` column in UTC, as `2026-08-19 12:30:00` and any digits of a second; NULL if it is infinite. */
  asUtcText(column: string): string
  /** The engine's own text for any column but a `'compound'` one. */
  asText(column: string): string
  /** The fewest digits that give `double` back, with or without an exponent and trailing zeros. */
  shortestDigits(double: string): string
  /** A cheap test that spares most text the regular expressions and the normalising. */
  isAscii(text: string): string
  normalize(text: string): string
  matches(text: string, pattern: string): string
  toUtf8(text: string): string
  /** One value that tells units apart: from `integer` if `column` is of that kind, and otherwise from `text`. */
  unitLabel(column: string, integer: string, text: string): string
  /**
   * Finds the tuple that the `columns` of UTF-8 spell. Gives its index, or NULL. The tuples are distinct as
   * bytes. `name` is free for aliases.
   */
  lookUp(name: string, columns: readonly string[], tuples: readonly Tuple[]): Search
  isFinite(double: string): string
  truncate(double: string): string
  /** Of two wide integers, rounded toward zero. */
  quotient(dividend: string, divisor: string): string
  /** How many of the sorted, finite `edges` are at most the `column` of doubles, whose name may start aliases. */
  edgesUpTo(column: string, edges: readonly number[]): Search
  /** Something to sort by that looks random, and is a function of the seed and the labels alone. */
  hash(seed: bigint, labels: readonly Label[]): string
  /** Like `hash`, but of a new random number too, so that rows which are alike get draws of their own. */
  draw(seed: bigint, labels: readonly Label[]): string
  /** Whether a `rank`, which counts from 1, is at most `most`. */
  isAmongFirst(rank: string, most: number): string
  /** Ends the query with an error. */
  fail(message: string): string
}

/** How to find a row's place in one dimension. */
export interface DimensionSearch {
  /** What one step works out from the columns. */
  readonly keys: Outputs
  /** Any further steps. Each adds its outputs to those before it. */
  readonly steps?: readonly { readonly outputs: Outputs; readonly joins?: readonly string[] }[]
  /** With these joins, the last step gives `found`: the index in a public dimension, or the bytes of an unknown key. */
  readonly joins?: readonly string[]
  /** It is NULL if the key is missing or outside the dimension. */
  readonly found: string
  /** For a time, which tells the two apart: the condition that it is missing. */
  readonly isMissing?: string
}
