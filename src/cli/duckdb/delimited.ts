// CSV and TSV files as one relation. DuckDB would guess a layout and types from the rows, which lets one person's row
// change how all others are read, so every setting comes from the header as the default engine finds it.

import { QUOTED_BY_CUSTOM } from '../../read/delimited.js'
import { invalidFile, pastLimit } from '../../read/errors.js'
import { SPACES, splitter } from '../../read/fields.js'
import { formatOf } from '../../read/format.js'
import { findHeader, type Header } from '../../read/header.js'
import { type Dialect, type Input, MAX_ROW_IN_WORDS, MAX_ROW_LENGTH } from '../../read/table.js'
import { countLineEnds, encodingOf, openText } from '../../read/text.js'
import { duckdb } from '../../sql/duckdb.js'
import { firstOf, textLiteral } from '../../sql/syntax.js'
import { withBytes } from '../input/bytes.js'
import type { Session } from '../session.js'
import { DOUBTFUL_QUOTES } from './failures.js'
import { listOf, type Relation, select, WITHOUT_ENGINE } from './files.js'

/** What `String.prototype.trim` removes. */
export const SPACE = '[\\s\\v\\pZ\\x{feff}]'

/** The time that DuckDB takes to plan grows as the square of the number of columns. */
const MAX_COLUMNS = 10_000

interface Layout {
  readonly header: Header
  /** The rows down to the header's last. One with a line break in quotes has several lines. */
  readonly skip: number
  readonly lineEnd: string
  readonly isGzip: boolean
}

export async function readDelimited(
  files: readonly string[],
  wanted: readonly string[],
  dialect: Dialect,
  session: Session,
): Promise<Relation[]> {
  const layouts = new Map<string, { layout: Layout; files: string[] }>()
  for (const file of files) {
    const layout = await withBytes(file, session, (input) => layoutOf(input, wanted, dialect, session))
    // DuckDB ignores the checksum, and some versions take a gzip file that is cut short for a whole one.
    if (layout.isGzip) await withBytes(file, session, readToEnd)
    const key = JSON.stringify(layout)
    if (!layouts.get(key)?.files.push(file)) layouts.set(key, { layout, files: [file] })
  }
  return [...layouts.values()].map(({ layout, files }) => ({
    sql: queryOf(layout, files),
    file: files[0],
    types: wanted.map(() => 'VARCHAR'),
    pointMayGroup: layout.header.separator === ';',
  }))
}

async function layoutOf(input: Input, wanted: readonly string[], dialect: Dialect, session: Session): Promise<Layout> {
  const file = input.name
  const refusal = (fault: string): Error => invalidFile(`${file} is ${fault}. ${WITHOUT_ENGINE}`)
  // `openText` keeps neither the line ends nor the lines above --header-line.
  const beginning: Uint8Array[] = []
  async function* chunks(): AsyncGenerator<Uint8Array> {
    let length = 0
    for await (const chunk of input.chunks) {
      if (length <= MAX_ROW_LENGTH) beginning.push(chunk)
      length += chunk.length
      yield chunk
    }
  }
  if (formatOf(input) === 'parquet') throw refusal('Parquet, but the first file that the pattern matches is not')
  if (encodingOf(input, {})?.startsWith('utf-16'))
    throw refusal('in UTF-16, but --engine duckdb reads text in UTF-8 only')
  const text = await openText({ ...input, chunks: chunks() }, dialect, new Set())
  if (text.isJson || (!dialect.columns && /^\s*(\[\s*)?\{\s*"/.test(text.top[0] ?? ''))) {
    throw refusal('JSON, but --engine duckdb reads Parquet, CSV and TSV')
  }
  const header = findHeader(text, wanted, dialect, session.warnings)
  if (header.separator === SPACES) throw refusal('separated by spaces, which --engine duckdb cannot read')
  if (header.names.length > MAX_COLUMNS) {
    throw pastLimit(`${file} is past the limit of ${MAX_COLUMNS} columns for --engine duckdb. ${WITHOUT_ENGINE}`)
  }
  // Only plain files get here, so one that cannot be read in any order is compressed.
  return { header, ...measureTop(Buffer.concat(beginning), header, file), isGzip: !input.randomAccess }
}

/** While DuckDB skips, a stray quote or another kind of line end takes data with it, and raises no error. */
function measureTop(bytes: Buffer, { separator, nextLine }: Header, file: string): Pick<Layout, 'skip' | 'lineEnd'> {
  const refusal = (fault: string): Error =>
    invalidFile(`${file} has ${fault}, which --engine duckdb cannot pass. ${WITHOUT_ENGINE}`)
  const text = new TextDecoder().decode(bytes)
  if (nextLine === 1) return { skip: 0, lineEnd: /\r\n?|\n/.exec(text.replace(/"[^"]*"/g, ''))?.[0] ?? '\n' }
  const lineEnds = text.match(/\r\n?|\n/g) ?? ['\n']
  if (bytes.length > MAX_ROW_LENGTH && lineEnds.length < nextLine - 1) {
    throw refusal(`more than ${MAX_ROW_IN_WORDS} above its rows`)
  }
  const { rows, rest, badRow } = splitter(separator)(`${text.split(/\r\n?|\n/, nextLine - 1).join('\n')}\n`)
  if (rest !== '' || badRow !== undefined) throw refusal('a stray quote above its header')
  // Inside quotes any kind will do: Excel breaks a cell with LF, and ends its row with CRLF.
  const kinds = new Set<string>()
  let line = 0
  for (const row of rows) {
    line += countLineEnds(row.join('')) + 1
    kinds.add(lineEnds[Math.min(line, lineEnds.length) - 1])
  }
  const [lineEnd, another] = kinds
  if (another !== undefined) throw refusal('more than one kind of line end')
  return { skip: rows.length, lineEnd }
}

async function readToEnd({ chunks }: Input): Promise<void> {
  for await (const _ of chunks);
}

function queryOf({ header, skip, lineEnd, isGzip }: Layout, files: readonly string[]): string {
  const { separator, quotes, names, places } = header
  const fields = names.map((_, place) => `field_${place}`)
  const settings = [
    'auto_detect = false',
    'hive_partitioning = false',
    `compression = '${isGzip ? 'gzip' : 'none'}'`,
    'header = false',
    `skip = ${skip}`,
    `new_line = '${lineEnd.replace('\r', '\\r').replace('\n', '\\n')}'`,
    `columns = {${fields.map((field) => `${field}: 'VARCHAR'`)}}`,
    `delim = ${textLiteral(separator)}`,
    `quote = '"'`,
    `escape = '"'`,
    `max_line_size = ${MAX_ROW_LENGTH}`,
  ]
  const table = `read_csv(${listOf(files)}, ${settings.join(', ')})`
  let condition = isData(fields, names)
  // Files with tabs or bars are often written with no thought for quotes. One person's `"a` and `b"` would then hide
  // every row between them.
  if (quotes === undefined && !QUOTED_BY_CUSTOM.includes(separator)) {
    const spansLines = `regexp_matches(concat(${fields.join(', ')}), '[\\r\\n]')`
    condition = firstOf([[spansLines, duckdb.fail(textLiteral(DOUBTFUL_QUOTES))]], condition)
  }
  // The default engine reads every kind of line break in a field as LF.
  const withLineFeeds = (field: string): string =>
    firstOf([[`contains(${field}, chr(13))`, `regexp_replace(${field}, '\\r\\n?', chr(10), 'g')`]], field)
  return `${select(places.map((place) => withLineFeeds(fields[place])))} FROM ${table} WHERE ${condition}`
}

/** Whether a row is neither blank nor the header again, as in files that were joined end to end. */
function isData(fields: readonly string[], names: readonly string[]): string {
  const folded = (text: string): string => `lower(regexp_replace(${text}, '${SPACE}', '', 'g'))`
  const row = folded(`concat(${fields.map((field) => `${field}, ','`).join(', ')})`)
  const blank = textLiteral(','.repeat(names.length))
  const header = names.length > 1 ? [folded(textLiteral(`${names.join(',')},`))] : []
  // Most rows are settled by their first field.
  const isPlain = `ascii(${fields[0]}) BETWEEN 33 AND 126 AND ${fields[0]} <> ${textLiteral(names[0])}`
  return firstOf([[isPlain, 'true']], `${row} NOT IN (${[blank, ...header].join(', ')})`)
}
