import type { Dialect, Label, Search, TypeKind } from './dialect.js'
import { doubleLiteral, firstOf, indent, textLiteral } from './syntax.js'

/** Patterns for what `typeof` gives. They are matched once, when the query is planned. */
const TYPES: Record<TypeKind, string> = {
  integer: 'U?(TINYINT|SMALLINT|INTEGER)|BIGINT',
  fraction: 'FLOAT|DOUBLE|DECIMAL\\(\\d+,[1-9]\\d*\\)',
  number: 'U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|BIGNUM|FLOAT|DOUBLE|DECIMAL\\(\\d+,\\d+\\)',
  boolean: 'BOOLEAN',
  text: 'VARCHAR|ENUM\\(.*\\)',
  time: 'DATE|TIMESTAMP[A-Z_ ]*',
  compound: 'BLOB|(STRUCT|TUPLE|MAP|UNION).*|.*\\]',
}

const typeIs = (column: string, pattern: string): string => `regexp_full_match(typeof(${column}), '${pattern}', 's')`

const isAscii = (text: string): string => `strlen(${text}) = length(${text})`

/** A search by CASE needs no sort of the rows, but each of its branches is slow to plan. */
const MOST_BRANCHES = 256

function bisect(column: string, edges: readonly number[], start: number, end: number): string {
  if (start === end) return String(start)
  const middle = (start + end) >> 1
  const [below, above] = [bisect(column, edges, start, middle), bisect(column, edges, middle + 1, end)]
  return firstOf([[`${column} < ${doubleLiteral(edges[middle])}`, below]], above)
}

/** A column of constants. One JSON text parses far faster than a row of VALUES for each. */
function unnest(items: readonly unknown[], type: string): string {
  return `unnest(from_json(${textLiteral(JSON.stringify(items))}, '["${type}"]'))`
}

function edgesUpTo(column: string, edges: readonly number[]): Search {
  if (edges.length <= MOST_BRANCHES) return { joins: [], index: bisect(column, edges, 0, edges.length) }
  const edge = `CAST(${unnest(edges.map(doubleLiteral), 'VARCHAR')} AS double) AS ${column}_edge`
  const rank = `unnest(generate_series(1, ${edges.length})) AS ${column}_rank`
  return {
    joins: [`ASOF LEFT JOIN (SELECT ${edge}, ${rank}) AS ${column}_edges ON ${column} >= ${column}_edge`],
    index: `coalesce(${column}_rank, 0)`,
  }
}

/** The inner call only folds its arguments' hashes together. The outer one mixes the result. */
function hash(seed: bigint, labels: readonly Label[], ...more: string[]): string {
  return `hash(hash(${[seed, ...labels.map(({ name }) => name), ...more].join(', ')}))`
}

export const duckdb: Dialect = {
  wideInteger: 'hugeint',
  hasType: (column, kind) => typeIs(column, TYPES[kind]),
  asBigint: (column) => `TRY_CAST(${column} AS bigint)`,
  // A long decimal is rounded twice by a direct cast.
  asDouble: (column) =>
    firstOf(
      [[typeIs(column, 'FLOAT|DOUBLE'), `TRY_CAST(${column} AS double)`]],
      `TRY_CAST(CAST(${column} AS varchar) AS double)`,
    ),
  asUtcText: (column) =>
    firstOf(
      [
        [`CAST(${column} AS varchar) LIKE '%infinity'`, 'NULL'],
        [
          typeIs(column, '.*(ZONE|TZ).*'),
          `CAST(make_timestamp(epoch_us(TRY_CAST(${column} AS timestamptz))) AS varchar)`,
        ],
      ],
      `CAST(${column} AS varchar)`,
    ),
  asText: (column) => `CAST(${column} AS varchar)`,
  shortestDigits: (double) => `CAST(${double} AS varchar)`,
  isAscii,
  // nfc_normalize drops whatever follows a NUL. Nothing composes across one, so the pieces can be taken apart.
  normalize: (text) =>
    firstOf(
      [
        [isAscii(text), text],
        [
          `regexp_matches(${text}, '\\x00')`,
          `array_to_string([nfc_normalize(piece) FOR piece IN string_split(${text}, chr(0))], chr(0))`,
        ],
      ],
      `nfc_normalize(${text})`,
    ),
  matches: (text, pattern) => `regexp_matches(${text}, '${pattern}')`,
  toUtf8: (text) => `encode(${text})`,
  // The field is picked when the query is planned, so integers stay bigints, which sort twice as fast as bytes.
  unitLabel(column, integer, text) {
    const field = firstOf([[typeIs(column, TYPES.integer), "'number'"]], "'bytes'")
    return `struct_extract({number: ${integer}, bytes: encode(${text})}, ${field})`
  },
  lookUp(name, columns, tuples) {
    const indices = tuples.map(({ index }) => index)
    const keysAt = (at: number): string[] => tuples.map(({ texts }) => texts[at])
    const lists = [
      `${unnest(indices, 'BIGINT')} AS ${name}_index`,
      ...columns.map((column, at) => `encode(${unnest(keysAt(at), 'VARCHAR')}) AS ${column}_listed`),
    ]
    const equalities = columns.map((column) => `${column} = ${column}_listed`).join(' AND ')
    return {
      joins: [`LEFT JOIN (SELECT\n${indent(lists.join(',\n'))}\n) AS ${name}_list ON ${equalities}`],
      index: `${name}_index`,
    }
  },
  isFinite: (double) => `isfinite(${double})`,
  truncate: (double) => `trunc(${double})`,
  quotient: (dividend, divisor) => `(${dividend}) // ${divisor}`,
  edgesUpTo,
  hash,
  draw: (seed, labels) => hash(seed, labels, 'random()'),
  // DuckDB turns a plain comparison into `min_by(row, draw, most)`, which cannot spill, and so runs out of memory.
  isAmongFirst: (rank, most) => `(${rank} - 1) // ${most} = 0`,
  fail: (message) => `error(${message})`,
}
