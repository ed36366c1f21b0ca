// Parquet files as one relation, in which no file changes how another is read.
import { messageOf } from '../../base/errors.js'
import { identifier, textLiteral } from '../../sql/syntax.js'
import { invalidFile } from '../errors.js'
import { missingColumn, placesOf, repeatedColumn, stepsOf } from '../input/names.js'
import type { Database } from './database.js'
import { listOf, type Relation, select } from './files.js'

const INTEGER = 'U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)'
const DECIMAL = 'DECIMAL\\(\\d+,\\d+\\)'
const LOCAL_TIME = 'DATE|TIMESTAMP(_[MN]?S)?'
/** The casts, from and to, after which a value is the same key and the same number. */
const FAITHFUL_CASTS: readonly (readonly [from: string, to: string])[] = [
  ['"?NULL"?', '.*'],
  [INTEGER, `${INTEGER}|${DECIMAL}|DOUBLE|VARCHAR`],
  [DECIMAL, DECIMAL],
  ['FLOAT', 'DOUBLE'],
  [LOCAL_TIME, LOCAL_TIME],
  ['BOOLEAN|DATE|UUID|JSON', 'VARCHAR'],
]

/** Without these settings the first file would settle every type, and folders such as day=01 would be numbers. */
function tableOf(files: readonly string[]): string {
  return `read_parquet(${listOf(files)}, union_by_name = true, hive_types_autocast = false)`
}

export async function readParquet(
  database: Database,
  files: readonly string[],
  wanted: readonly string[],
  pattern: string,
): Promise<Relation> {
  const described = (await database.rows(`DESCRIBE FROM ${tableOf(files)}`)) as string[][]
  const columns = wanted.map((column) => expressionFor(column, described, pattern))
  const examples = files.length > 1 ? await oneOfEachSchema(database, files) : files
  if (examples.length > 1) {
    for (const [place, column] of columns.entries()) {
      const common = await typeOf(database, column, files)
      for (const file of examples) {
        const own = await typeOf(database, column, [file])
        if (own === undefined || common === undefined || isFaithful(own, common)) continue
        throw invalidFile(
          `The column "${wanted[place]}" is ${own} in ${file}, but other files would make it ${common}, which ` +
            'changes its values. Write every file with one type for it.',
        )
      }
    }
  }
  return { sql: `${select(columns)} FROM ${tableOf(files)}`, pointMayGroup: false }
}

function expressionFor(column: string, described: readonly string[][], pattern: string): string {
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
  throw missingColumn(column, pattern, names)
}

async function oneOfEachSchema(database: Database, files: readonly string[]): Promise<string[]> {
  const field = "concat_ws(' ', name, type, num_children, converted_type, scale, precision, logical_type)"
  const schemas = `SELECT file_name, list(${field}) AS fields FROM parquet_schema(${listOf(files)}) GROUP BY file_name`
  const found = await database.rows(`SELECT min(file_name) FROM (${schemas}) GROUP BY fields ORDER BY 1`)
  return found.map(([file]) => file as string)
}

/** Undefined if the files lack the column. */
async function typeOf(database: Database, column: string, files: readonly string[]): Promise<string | undefined> {
  try {
    return (await database.rows(`DESCRIBE SELECT ${column} FROM ${tableOf(files)}`))[0][1] as string
  } catch (error) {
    if (messageOf(error).includes('Binder Error')) return undefined
    throw error
  }
}

function isFaithful(own: string, common: string): boolean {
  const is = (type: string, pattern: string): boolean => new RegExp(`^(${pattern})$`).test(type)
  return own === common || FAITHFUL_CASTS.some(([from, to]) => is(own, from) && is(common, to))
}
