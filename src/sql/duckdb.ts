import type { Dialect, TypeKind } from './dialect.js'
import { doubleLiteral, firstOf, indent, textLiteral } from './syntax.js'

/** Patterns for what `typeof` gives. They are matched once, when the query is planned. */
const TYPES: Record<TypeKind, string> = {
  integer: 'U?(TINYINT|SMALLINT|INTEGER)|BIGINT',
  fraction: 'FLOAT|DOUBLE|DECIMAL\\(\\d+,[1-9]\\d*\\)',
  number: 'U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|BIGNUM|FLOAT|DOUBLE|DECIMAL\\(\\d+,\\d+\\)',
  text: 'VARCHAR|ENUM\\(.*\\)',
  time: 'DATE|TIMESTAMP[A-Z_ ]*',
  compound: 'BLOB|(STRUCT|TUPLE|MAP|UNION).*|.*\\]',
}

const typeIs = (column: string, pattern: string): string => `regexp_full_match(typeof(${column}), '${pattern}', 's')`

function edgesUpTo(double: string, edges: readonly number[], start = 0, end: number = edges.length): string {
  if (start === end) return String(start)
  const middle = (start + end) >> 1
  const [below, above] = [edgesUpTo(double, edges, start, middle), edgesUpTo(double, edges, middle + 1, end)]
  return firstOf([[`${double} < ${doubleLiteral(edges[middle])}`, below]], above)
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
  // nfc_normalize drops whatever follows a NUL. Nothing composes across one, so the pieces can be taken apart.
  normalize: (text) =>
    firstOf(
      [
        [
          `regexp_matches(${text}, '\\x00')`,
          `array_to_string([nfc_normalize(piece) FOR piece IN string_split(${text}, chr(0))], chr(0))`,
        ],
      ],
      `nfc_normalize(${text})`,
    ),
  matches: (text, pattern) => `regexp_matches(${text}, '${pattern}')`,
  toUtf8: (text) => `encode(${text})`,
  // One JSON text parses far faster than a row of VALUES for each key.
  lookUp(name, columns, tuples) {
    const unnest = (items: unknown[], type: string): string =>
      `unnest(from_json(${textLiteral(JSON.stringify(items))}, '["${type}"]'))`
    const lists = [
      `${unnest(
        tuples.map(({ index }) => index),
        'BIGINT',
      )} AS ${name}_index`,
      ...columns.map(
        (column, at) =>
          `encode(${unnest(
            tuples.map(({ texts }) => texts[at]),
            'VARCHAR',
          )}) AS ${column}_listed`,
      ),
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
  // The inner call only folds its arguments' hashes together. The outer one mixes the result.
  hash: (seed, labels) => `hash(hash(${seed}, ${labels.map(({ name }) => name).join(', ')}))`,
  fail: (message) => `error(${message})`,
}
