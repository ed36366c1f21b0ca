// What engines spell differently in reading keys. As in `Dialect`, whatever takes a `column` compiles for any type.
import { MARK, MOST_MARKS } from '../histogram/keys/key-text.js'
import type { Dialect } from './dialect.js'
import { duckdb } from './duckdb.js'
import { type Branch, firstOf } from './syntax.js'

export interface KeyDialect {
  isFloat32(column: string): string
  /** Whether `text` has a run of more than `MOST_MARKS` combining marks. Short text costs one comparison. */
  hasTooManyMarks(text: string): string
  /** Branches that give a column of bytes the text that `keyText` gives them, if the engine can. */
  bytesAsText(column: string): Branch[]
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
}

const trinoKeys: KeyDialect = {
  isFloat32: (column) => `typeof(${column}) = 'real'`,
  hasTooManyMarks: (text) => `length(${text}) > ${MOST_MARKS} AND regexp_like(${text}, '${MARK}{${MOST_MARKS + 1}}')`,
  // No cast compiles for both varbinary and the other types.
  bytesAsText: () => [],
}

export function keyDialectOf(dialect: Dialect): KeyDialect {
  return dialect === duckdb ? duckdbKeys : trinoKeys
}
