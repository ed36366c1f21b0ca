// From a path or a pattern to files, and how a query names them and their columns.
import { resolve } from 'node:path'
import { LaplaceError } from '../../base/errors.js'
import { textLiteral } from '../../sql/syntax.js'
import { usageError } from '../errors.js'
import { statsOf } from '../output/destination.js'
import type { Database } from './database.js'

export const WITHOUT_ENGINE = 'Leave out --engine to read it.'

/** Stands for the type of a column that some files lack. */
export const ABSENT = 'absent'

/** Files that are read alike. */
export interface Relation {
  /** A query whose columns are named by `rawName`. */
  readonly sql: string
  /** One of its files, for messages. */
  readonly file: string
  /** DuckDB's type for each column, or `ABSENT`. */
  readonly types: readonly string[]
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
export function listOf(files: readonly string[]): string {
  return `[${files.map((file) => textLiteral(resolve(file).replace(/[*?[]/g, '[$&]')))}]`
}

export function select(columns: readonly string[]): string {
  return `SELECT ${columns.map((column, place) => `${column} AS ${rawName(place)}`).join(', ') || '1'}`
}
