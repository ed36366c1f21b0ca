import type { Dialect, Label, TypeKind } from './dialect.js'
import { doubleLiteral, firstOf, textLiteral } from './syntax.js'

const INTEGERS = "'tinyint', 'smallint', 'integer', 'bigint'"

/** A `number` has any precision, and spells one value in several ways, so it is read as the nearest double. */
const INEXACT = "'real', 'double', 'number'"

/** Trino calls `typeof` for every row, so these are cheap comparisons and no regular expressions. */
const TYPE_TESTS: Record<TypeKind, (type: string) => string> = {
  integer: (type) => `${type} IN (${INTEGERS})`,
  fraction: (type) => `(${type} IN (${INEXACT}) OR ${type} LIKE 'decimal%' AND ${type} NOT LIKE '%,0)')`,
  number: (type) => `(${type} IN (${INTEGERS}, ${INEXACT}) OR ${type} LIKE 'decimal%')`,
  boolean: (type) => `${type} = 'boolean'`,
  text: (type) => `(${type} LIKE 'varchar%' OR ${type} LIKE 'char%')`,
  time: (type) => `${type} LIKE 'timestamp%'`,
  // The cast to text does not compile for these, and the engine's message names the type.
  compound: () => 'false',
}

/** It is the one cast that compiles for every plain type, so all others go through it. */
const asText = (column: string): string => `CAST(${column} AS varchar)`

function hash(seed: bigint, labels: readonly Label[], ...more: string[]): string {
  const words = labels.map(({ name, type }) => (type === 'bytes' ? `xxhash64(${name})` : `to_big_endian_64(${name})`))
  return `from_big_endian_64(xxhash64(concat(${[`to_big_endian_64(${seed})`, ...words, ...more].join(', ')})))`
}

export const trino: Dialect = {
  wideInteger: 'decimal(38, 0)',
  hasType: (column, kind) => TYPE_TESTS[kind](`typeof(${column})`),
  asBigint: (column) => `CAST(${asText(column)} AS bigint)`,
  // A real is cast to text with too few digits, but formatted with all of them.
  asDouble: (column) =>
    firstOf(
      [[`typeof(${column}) = 'real'`, `CAST(CAST(format('%s', ${column}) AS real) AS double)`]],
      `CAST(${asText(column)} AS double)`,
    ),
  asUtcText(column) {
    // Local time and a zone's name leave the repeated hour of autumn in doubt, so this goes by the time since 1970.
    const nanoseconds = `TRY_CAST(format('%tQ', ${column}) AS decimal(20, 0)) * 1000000`
    const inUtc = asText(`at_timezone(from_unixtime_nanos(${nanoseconds}), 'UTC')`)
    return firstOf([[`typeof(${column}) LIKE '%zone'`, inUtc]], asText(column))
  },
  // The spaces that pad a `char(n)` are no part of its value, but before version 482 the cast keeps them.
  asText: (column) =>
    firstOf([[`typeof(${column}) LIKE 'char%'`, `trim(TRAILING ' ' FROM ${asText(column)})`]], asText(column)),
  // Java writes one digit too many for some powers of two, and never fewer than two.
  shortestDigits(double) {
    const shorter = ['%.0e', '%.15e'].map((pattern) => `format('${pattern}', ${double})`)
    return firstOf(
      shorter.map((text) => [`TRY_CAST(${text} AS double) = ${double}`, text]),
      asText(double),
    )
  },
  isAscii: (text) => `length(to_utf8(${text})) = length(${text})`,
  normalize: (text) => `normalize(${text}, NFC)`,
  matches: (text, pattern) => `regexp_like(${text}, '${pattern}')`,
  toUtf8: (text) => `to_utf8(${text})`,
  unitLabel: (_, integer, text) => `coalesce(to_big_endian_64(${integer}), to_utf8(${text}))`,
  // A constant map goes to every node. A join would send all rows of one key to one node, or, with a list of VALUES,
  // take minutes to plan for ten thousand keys.
  lookUp(_, columns, tuples) {
    const entries = tuples.map(({ texts, index }) => {
      return `${JSON.stringify(texts.reduceRight((rest, text) => `${[...text].length}:${text}${rest}`))}:${index}`
    })
    const key = columns
      .map((bytes) => `from_utf8(${bytes})`)
      .reduceRight((rest, text) => `${asText(`length(${text})`)} || ':' || ${text} || ${rest}`)
    const map = `CAST(json_parse(${textLiteral(`{${entries}}`)}) AS map(varchar, bigint))`
    return { joins: [], index: `element_at(${map}, ${key})` }
  },
  isFinite: (double) => `is_finite(${double})`,
  truncate: (double) => `truncate(${double})`,
  // Decimal division rounds to nearest, so the remainder is taken off first.
  quotient: (dividend, divisor) => `((${dividend}) - (${dividend}) % ${divisor}) / ${divisor}`,
  // An ARRAY literal holds 254 items at most.
  edgesUpTo(column, edges) {
    const array = `CAST(split('${edges.map(doubleLiteral)}', ',') AS array(double))`
    return { joins: [], index: edges.length === 0 ? '0' : `width_bucket(${column}, ${array})` }
  },
  hash,
  draw: (seed, labels) => hash(seed, labels, 'to_ieee754_64(random())'),
  // For `row_number`, each node then holds and sends on only the first rows of each unit.
  isAmongFirst: (rank, most) => `${rank} <= ${most}`,
  fail: (message) => `fail(${message})`,
}
