// From a path or a pattern to a relation that holds the columns in use.
import { resolve } from 'node:path'
import { LaplaceError } from '../../base/errors.js'
import { type Branch, firstOf, identifier, textLiteral } from '../../sql/syntax.js'
import { invalidFile, usageError } from '../errors.js'
import { openBytes } from '../input/bytes.js'
import { readTop } from '../input/delimited.js'
import { SPACES } from '../input/fields.js'
import { findHeader, type Header } from '../input/header.js'
import { missingColumn, placesOf, repeatedColumn, stepsOf } from '../input/names.js'
import { isParquet } from '../input/open.js'
import type { Source } from '../input/records.js'
import { MAX_ROW_LENGTH } from '../input/table.js'
import { readText } from '../input/text.js'
import { statsOf } from '../output/destination.js'
import type { Session } from '../session.js'
import type { Database } from './database.js'

export const WITHOUT_ENGINE = 'Leave out --engine to read it.'

export interface Relation {
  /** A query whose columns are named by `rawName`. */
  readonly sql: string
  /** Whether a header suggests a country in which 1.234 is over a thousand. */
  readonly pointMayGroup: boolean
}

export const rawName = (place: number): string => `raw_${place}`

/** The file of that name if there is one, or else those that it matches as a pattern. */
export async function findFiles(database: Database, path: string): Promise<string[]> {
  const stats = statsOf(path)
  if (stats?.isFile()) return [path]
  if (stats)
    throw usageError(`${path} is not a plain file. For a folder, give a pattern in quotes: '${path}/*.parquet'.`)
  // An absolute path is never taken for a URL.
  const found = await database.rows(`SELECT DISTINCT file FROM glob(${textLiteral(resolve(path))}) ORDER BY file`)
  if (found.length === 0) throw new LaplaceError('IO_FAILED', `Cannot read ${path}: no file has or matches that name.`)
  return found.map(([file]) => file as string)
}

/** DuckDB takes each path for a pattern again, and a file that two of them matched would be counted twice. */
function listOf(files: readonly string[]): string {
  return `[${files.map((file) => textLiteral(resolve(file).replace(/[*?[]/g, '[$&]')))}]`
}

export async function relationOf(
  database: Database,
  files: readonly string[],
  wanted: readonly string[],
  source: Source,
  session: Session,
): Promise<Relation> {
  const first = await openBytes(files[0], session)
  first.close()
  if (isParquet(first.start) || /\.parquet$/i.test(files[0])) {
    return { sql: await readParquet(database, files, wanted, source.path), pointMayGroup: false }
  }
  const layouts = new Map<string, { header: Header; files: string[] }>()
  for (const file of files) {
    const header = await headerOf(file, wanted, source, session)
    const key = JSON.stringify(header)
    if (!layouts.get(key)?.files.push(file)) layouts.set(key, { header, files: [file] })
  }
  const groups = [...layouts.values()]
  return {
    sql: groups.map(({ header, files }) => readDelimited(header, files)).join('\nUNION ALL\n'),
    pointMayGroup: groups.some(({ header }) => header.separator === ';'),
  }
}

function select(columns: readonly string[]): string {
  return `SELECT ${columns.map((column, place) => `${column} AS ${rawName(place)}`).join(', ') || '1'}`
}

async function readParquet(
  database: Database,
  files: readonly string[],
  wanted: readonly string[],
  name: string,
): Promise<string> {
  // Otherwise the first file would settle every type, and folders such as day=01 would be taken for numbers.
  const table = `read_parquet(${listOf(files)}, union_by_name = true, hive_types_autocast = false)`
  const names = (await database.rows(`DESCRIBE FROM ${table}`)).map(([column]) => column as string)
  const columns = wanted.map((column) => {
    for (const [head, ...steps] of [[column], stepsOf(column)]) {
      const [place, another] = placesOf(head, names)
      if (another !== undefined) throw repeatedColumn(column, name)
      if (place === undefined) continue
      const subscripts = steps.map((step) => `[${/^\d+$/.test(step) ? Number(step) + 1 : textLiteral(step)}]`)
      return `${identifier(names[place])}${subscripts.join('')}`
    }
    throw missingColumn(column, name, names)
  })
  return `${select(columns)} FROM ${table}`
}

/** DuckDB would guess a layout and types from the rows, which lets one person's row change how all others are read. */
async function headerOf(
  file: string,
  wanted: readonly string[],
  { dialect }: Source,
  session: Session,
): Promise<Header> {
  const bytes = await openBytes(file, session)
  try {
    if (isParquet(bytes.start))
      throw invalidFile(`${file} is Parquet, but the first file that the pattern matches is not.`)
    const start = bytes.start.subarray(0, 2)
    if (start.includes(0) || start.includes(0xfe)) {
      throw invalidFile(`${file} is in UTF-16, but --engine duckdb reads text in UTF-8 only. ${WITHOUT_ENGINE}`)
    }
    const top = await readTop(readText(bytes, undefined, new Set()), dialect.headerLine ?? 1)
    if (/\.(ndjson|jsonl?)(\.gz)?$/i.test(file) || /^\s*(\[\s*)?\{\s*"/.test(top[0] ?? '')) {
      throw invalidFile(`${file} is JSON, but --engine duckdb reads Parquet, CSV and TSV. ${WITHOUT_ENGINE}`)
    }
    const header = findHeader(top, wanted, file, dialect)
    if (header.separator !== SPACES) return header
    throw invalidFile(`${file} is separated by spaces, which --engine duckdb cannot read. ${WITHOUT_ENGINE}`)
  } finally {
    bytes.close()
  }
}

function readDelimited({ separator, names, places, nextLine }: Header, files: readonly string[]): string {
  const fields = names.map((_, place) => `field_${place}`)
  const settings = [
    'auto_detect = false',
    'hive_partitioning = false',
    'header = false',
    `skip = ${nextLine - 1}`,
    `columns = {${fields.map((field) => `${field}: 'VARCHAR'`)}}`,
    `delim = ${textLiteral(separator)}`,
    `quote = '"'`,
    `escape = '"'`,
    `max_line_size = ${MAX_ROW_LENGTH}`,
  ]
  // Files that were joined end to end repeat their header.
  const isHeader = fields.map((field, place) => `trim(coalesce(${field}, '')) = ${textLiteral(names[place])}`)
  const isRow = firstOf([
    [fields.length > 1 ? isHeader.join(' AND ') : 'false', 'false'],
    ...fields.map((field): Branch => [`regexp_matches(${field}, '\\S')`, 'true']),
  ])
  const table = `read_csv(${listOf(files)}, ${settings.join(', ')})`
  return `${select(places.map((place) => fields[place]))} FROM ${table} WHERE ${isRow}`
}
