// What engines spell differently in reading keys. As in `Dialect`, whatever takes a `column` compiles for any type.
import { MARK, MOST_MARKS } from '../columns/key-text.js'
import type { Dialect } from './dialect.js'
import { duckdb } from './duckdb.js'
import { type Branch, firstOf } from './syntax.js'
import { trino } from './trino.js'

export interface KeyDialect {
  isFloat32(column: string): string
  /** Whether `text` has a run of more than `MOST_MARKS` combining marks. Short text costs one comparison. */
  hasTooManyMarks(text: string): string
  /** Branches that give a column of bytes the text that `keyText` gives them, if the engine can. */
  bytesAsText(column: string): Branch[]
  /**
   * Gives a date or a timestamp as whole seconds since 1970, or else as text, which ends in UTC if it has a zone. The
   * other of the two is NULL.
   */
  timeOf(column: string): { isDate: string; hasNoZone: string; seconds: string; text: string }
  /** The date that is so many days after 1970-01-01. */
  dateOfDay(day: string): string
  /** The one at `index`, counted from 0. */
  integerAt(integers: readonly number[], index: string): string
}

/** Well-formed UTF-8 with no backslash (5C), in hexadecimal. It follows table 3-7 of the Unicode Standard. */
const PLAIN_UTF8 =
  '([0-467].|5[^C]|(C[2-9A-F]|D.|E0[AB].|E[1-9ABCEF][89AB].|ED[89].|(F0[9AB]|F[1-3][89AB]|F48).[89AB].)[89AB].)*'

const duckdbKeys: KeyDialect = {
  isFloat32: (column) => `typeof(${column}) = 'FLOAT'`,
  // A mark has two bytes or more. Each is replaced by one mark, as a pattern for the whole run is slow to compile.
  hasTooManyMarks: (text) =>
    `strlen(${text}) > ${2 * MOST_MARKS} AND strlen(${text}) - length(${text}) > ${MOST_MARKS} AND ` +
    `contains(regexp_replace(${text}, '${MARK}', chr(769), 'g'), repeat(chr(769), ${MOST_MARKS + 1}))`,
  bytesAsText(column) {
    const bytes = `TRY_CAST(${column} AS blob)`
    const [text, escaped] = [`decode(${bytes})`, duckdb.asText(column)]
    const spelled = firstOf(
      [
        [`NOT regexp_full_match(hex(${bytes}), '${PLAIN_UTF8}')`, escaped],
        // It is refused later, as any such text is.
        [duckdbKeys.hasTooManyMarks(text), text],
        [`encode(${duckdb.normalize(text)}) = ${bytes}`, text],
      ],
      escaped,
    )
    return [[`typeof(${column}) = 'BLOB'`, spelled]]
  },
  timeOf(column) {
    const typeIs = (type: string): string => `typeof(${column}) LIKE '${type}'`
    const as = (type: string): string => `TRY_CAST(${column} AS ${type})`
    const floored = (count: string, perSecond: number): string =>
      `${count} // ${perSecond} - CAST(${count} % ${perSecond} < 0 AS bigint)`
    const seconds = firstOf(
      [
        [typeIs('DATE'), `date_diff('day', DATE '1970-01-01', ${as('date')}) * 86400`],
        [`NOT ${duckdb.hasType(column, 'time')}`, 'NULL'],
        [typeIs('%ZONE'), floored(`epoch_us(${as('timestamptz')})`, 1e6)],
        // A cast to microseconds would round.
        [typeIs('TIMESTAMP_NS'), floored(`epoch_ns(${as('timestamp_ns')})`, 1e9)],
        [typeIs('%TZ%'), floored(`epoch_us(${as('timestamptz')})`, 1e6)],
      ],
      floored(`epoch_us(${as('timestamp')})`, 1e6),
    )
    const hasNoZone = `regexp_full_match(typeof(${column}), 'TIMESTAMP(_[A-Z]*)?')`
    return { isDate: typeIs('DATE'), hasNoZone, seconds, text: 'NULL' }
  },
  dateOfDay: (day) => `DATE '1970-01-01' + CAST(${day} AS integer)`,
  integerAt: (integers, index) => `[${integers}][${index} + 1]`,
}

const trinoKeys: KeyDialect = {
  isFloat32: (column) => `typeof(${column}) = 'real'`,
  hasTooManyMarks: (text) => `length(${text}) > ${MOST_MARKS} AND regexp_like(${text}, '${MARK}{${MOST_MARKS + 1}}')`,
  // No cast compiles for both varbinary and the other types.
  bytesAsText: () => [],
  timeOf: (column) => ({
    isDate: `typeof(${column}) = 'date'`,
    hasNoZone: 'false',
    seconds: 'CAST(NULL AS bigint)',
    text: trino.asUtcText(column),
  }),
  dateOfDay: (day) => `date_add('day', ${day}, DATE '1970-01-01')`,
  // An ARRAY literal holds 254 items at most.
  integerAt: (integers, index) => `element_at(CAST(split('${integers}', ',') AS array(bigint)), ${index} + 1)`,
}

export function keyDialectOf(dialect: Dialect): KeyDialect {
  return dialect === duckdb ? duckdbKeys : trinoKeys
}
