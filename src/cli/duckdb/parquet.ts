// Parquet files as relations. Files are read together only if they have one schema, since DuckDB would otherwise cast
// them to a common type, and one person's file could change the values in all the others.
import { dirname, resolve } from 'node:path'
import { messageOf } from '../../base/errors.js'
import { missingColumn, placesOf, repeatedColumn, stepsOf } from '../../read/names.js'
import { identifier, textLiteral } from '../../sql/syntax.js'
import type { Database } from './database.js'
import { ABSENT, listOf, type Relation, select } from './files.js'

/** The column that holds each row's path. */
const PATH = 'laplace_dp_path'

export async function readParquet(
  database: Database,
  files: readonly string[],
  wanted: readonly string[],
  pattern: string,
): Promise<Relation[]> {
  const relations: Relation[] = []
  const allNames = new Set<string>()
  for (const group of await groupsOf(database, files)) {
    const table = `read_parquet(${listOf(group)}, hive_partitioning = false, filename = '${PATH}')`
    const described = ((await database.rows(`DESCRIBE FROM ${table}`)) as string[][]).filter(([name]) => name !== PATH)
    const folders = foldersOf(group[0])
    for (const name of [...described.map(([name]) => name), ...folders]) allNames.add(name)
    const columns: string[] = []
    const types: string[] = []
    for (const column of wanted) {
      // A folder's name never overrides a column that the file has.
      const sql = expressionFor(column, described, pattern) ?? folderValue(column, folders)
      const type = sql && (await typeOf(database, sql, table))
      columns.push(!type ? 'NULL' : type === 'TIME WITH TIME ZONE' ? `CAST(${sql} AS time)` : sql)
      types.push(type || ABSENT)
    }
    relations.push({ sql: `${select(columns)} FROM ${table}`, file: group[0], types, pointMayGroup: false })
  }
  const lost = wanted.find((_, place) => relations.every(({ types }) => types[place] === ABSENT))
  if (lost !== undefined) throw missingColumn(lost, pattern, [...allNames])
  return relations
}

/** The files that have the same schema, and the same names in folders such as day=2026-08-19. */
async function groupsOf(database: Database, files: readonly string[]): Promise<string[][]> {
  if (files.length === 1) return [[...files]]
  const field =
    "concat_ws(' ', name, type, repetition_type, num_children, converted_type, scale, precision, logical_type)"
  const schemas = `SELECT file_name, string_agg(${field}, ', ') FROM parquet_schema(${listOf(files)}) GROUP BY 1 ORDER BY 1`
  const groups = new Map<string, string[]>()
  for (const [file, schema] of (await database.rows(schemas)) as string[][]) {
    const key = JSON.stringify([schema, foldersOf(file)])
    if (!groups.get(key)?.push(file)) groups.set(key, [file])
  }
  return [...groups.values()]
}

function foldersOf(file: string): string[] {
  return Array.from(dirname(resolve(file)).matchAll(/[/\\]([^/\\=]+)=/g), ([, name]) => name)
}

function folderValue(column: string, folders: readonly string[]): string | undefined {
  const [place] = placesOf(column, folders)
  if (place === undefined) return undefined
  const pattern = `[/\\\\]\\Q${folders[place]}\\E=([^/\\\\]*)[/\\\\]`
  const value = `regexp_extract(${PATH}, ${textLiteral(pattern)}, 1)`
  return `url_decode(nullif(nullif(${value}, 'NULL'), '__HIVE_DEFAULT_PARTITION__'))`
}

function expressionFor(column: string, described: readonly string[][], pattern: string): string | undefined {
  const names = described.map(([name]) => name)
  for (const [head, ...steps] of [[column], stepsOf(column)]) {
    const [place, another] = placesOf(head, names)
    if (another !== undefined) throw repeatedColumn(column, pattern)
    // A subscript on text would pick a character.
    if (place === undefined || (steps.length > 0 && !/^(STRUCT|MAP|JSON|VARIANT)|\]$/.test(described[place][1])))
      continue
    const subscripts = steps.map((step) => `[${/^(0|[1-9]\d*)$/.test(step) ? Number(step) + 1 : textLiteral(step)}]`)
    return `${identifier(names[place])}${subscripts.join('')}`
  }
  return undefined
}

/** Undefined if the path leads nowhere in these files. */
async function typeOf(database: Database, column: string, table: string): Promise<string | undefined> {
  try {
    return (await database.rows(`DESCRIBE SELECT ${column} FROM ${table}`))[0][1] as string
  } catch (error) {
    if (messageOf(error).includes('Binder Error')) return undefined
    throw error
  }
}
