// --where, --missing-marker and --decimal in SQL. Each field is read by itself, as the default engine reads it.
import { ColumnReader, NUMERAL } from '../../sql/columns.js'
import { duckdb } from '../../sql/duckdb.js'
import type { Refusals } from '../../sql/refusals.js'
import { type Branch, Chain, doubleLiteral, firstOf, identifier, textLiteral } from '../../sql/syntax.js'
import { usageError } from '../errors.js'
import type { Field, Source } from '../input/records.js'
import type { Condition } from '../input/where.js'
import type { Database } from './database.js'
import { SPACE } from './delimited.js'
import { type Relation, rawName, WITHOUT_ENGINE } from './files.js'

const IS_NUMERIC = /^(U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\))$/
/** Digits with the marks that people put among them. */
const SPELLED_NUMBER = "\\A[+\\-−–]?[0-9０-９.,][0-9０-９.,''’\\pZ]*\\z"

/** A column of the files. If it is not numeric it is trimmed text in NFC, which is empty where there is no value. */
interface Column {
  readonly name: string
  readonly sql: string
  readonly isNumeric: boolean
  readonly isInteger: boolean
}

/** The query that gives `inputs` by their names, from a relation with the `wanted` columns. */
export async function viewOf(
  database: Database,
  relation: Relation,
  wanted: readonly string[],
  inputs: ReadonlyMap<string, Field>,
  source: Source,
  refusals: Refusals,
): Promise<string> {
  const types = (await database.rows(`DESCRIBE ${relation.sql}`)).map(([, type]) => type as string)
  const reader = new ColumnReader(duckdb, refusals)
  const [passed, cleaned]: Record<string, string>[] = [{}, {}]
  const columns = new Map<string, Column>()
  for (const [place, name] of wanted.entries()) {
    const [raw, type] = [rawName(place), types[place]]
    if (/^(STRUCT|MAP|UNION)|\]$/.test(type)) {
      throw usageError(
        `"${name}" is a list or an object. Give the path to one value in it, such as ${name}.name or ${name}[0].`,
      )
    }
    const isNumeric = IS_NUMERIC.test(type)
    if (isNumeric || type === 'VARCHAR' || type === 'BLOB') passed[raw] = raw
    cleaned[raw] = isNumeric ? raw : `coalesce(${passed[raw] ? cleanText(raw, type) : reader.text(raw, raw)}, '')`
    columns.set(name, { name, sql: raw, isNumeric, isInteger: /INT|,0\)/.test(type) })
  }

  const fields = new FieldReader(source, relation.pointMayGroup, refusals)
  const outputs = new Map<string, string>()
  for (const [name, { column, type }] of inputs) {
    const sql =
      type === 'text' ? fields.key(columns.get(column) as Column) : fields.number(columns.get(column) as Column)
    const twin = [...outputs.keys()].find((other) => other.toLowerCase() === name.toLowerCase())
    if (twin !== undefined)
      throw usageError(`DuckDB cannot tell the names "${twin}" and "${name}" apart. Spell them alike.`)
    outputs.set(name, sql)
  }
  const tests = source.where.map((condition) => fields.test(columns.get(condition.column) as Column, condition))

  const chain = new Chain(`(${relation.sql}) AS source`)
  chain.step('file_types', { ...passed, ...reader.outputs })
  chain.step('file_fields', cleaned)
  // A CASE keeps the order of the conditions, so that one can set aside the rows that the next would refuse.
  const passes = firstOf(
    tests.map((test): Branch => [`(${test}) IS NOT TRUE`, 'false']),
    'true',
  )
  const named = Object.fromEntries([...outputs].map(([name, sql]) => [identifier(name), sql]))
  return chain.finish(named, ...(tests.length > 0 ? [`WHERE ${passes}`] : []))
}

function cleanText(raw: string, type: string): string {
  // Binary ids would run together if their bytes were replaced, so they are spelled in hexadecimal.
  const text = type === 'BLOB' ? `coalesce(try(decode(${raw})), lower(hex(${raw})))` : raw
  const trimmed = duckdb.normalize(`regexp_replace(${text}, '\\A${SPACE}+|${SPACE}+\\z', '', 'g')`)
  return firstOf([[`regexp_full_match(${text}, '[!-~]*')`, text]], trimmed)
}

class FieldReader {
  constructor(
    private readonly source: Source,
    private readonly pointMayGroup: boolean,
    private readonly refusals: Refusals,
  ) {}

  /** NULL where the field is missing. */
  key(column: Column): string {
    return firstOf([[this.isMissing(column), 'NULL']], column.sql)
  }

  /** NULL where the field is missing. */
  number(column: Column): string {
    if (column.isNumeric) return this.key(column)
    const advice = 'If the text stands for a missing value, name it with --missing-marker.'
    return this.parsed(column, this.refusals.raise(column.name, `holds text that is not a number. ${advice}`))
  }

  test(column: Column, { operator, text, number }: Condition): string {
    const { sql, isNumeric, isInteger } = column
    const isOrdering = operator !== '=' && operator !== '!='
    const literal = textLiteral(text)
    if (!isOrdering && !isNumeric) return `${sql} ${operator} ${literal}`
    if (isOrdering && number === undefined) {
      // As text, 31/01/2024 would sort by its day.
      const own = `CAST(${this.key(column)} AS varchar)`
      const isComparable = /^\d{4}-/.test(text) ? duckdb.matches(own, '\\A[0-9]{4}-') : 'true'
      return `${isComparable} AND ${own} ${operator} ${literal}`
    }
    // Ids and nanosecond times have more digits than a double.
    const isWhole = /^-?\d{1,38}$/.test(text)
    const compared = (own: string, value: number): string => {
      const double = `CAST(${own} AS double)`
      const bound = Number.isFinite(value) ? doubleLiteral(value) : `CAST('${value}' AS double)`
      return `NOT isnan(${double}) AND ${double} ${isOrdering ? operator : '='} ${bound}`
    }
    if (isOrdering) {
      const asDoubles = compared(isNumeric ? this.key(column) : this.parsed(column, 'NULL'), number as number)
      if (!isWhole || (isNumeric && !isInteger)) return asDoubles
      const own = `CAST(${this.key(column)} AS varchar)`
      return firstOf(
        [[duckdb.matches(own, '\\A-?[0-9]{16,38}\\z'), `CAST(${own} AS hugeint) ${operator} ${text}`]],
        asDoubles,
      )
    }
    const value = number ?? (String(Number(text)) === text ? Number(text) : Number.NaN)
    let equals = Number.isNaN(value) ? 'false' : compared(sql, value)
    if (text === '') equals = `${sql} IS NULL OR isnan(CAST(${sql} AS double))`
    else if (isInteger && isWhole && !Number.isNaN(value)) equals = `${sql} = ${text}`
    return `(${equals}) IS ${operator === '=' ? '' : 'NOT '}TRUE`
  }

  private isMissing({ sql, isNumeric }: Column): string {
    const markers = this.source.missingMarkers.map((marker) => marker.normalize('NFC'))
    if (!isNumeric) return `${sql} IN (${['', ...markers].map(textLiteral)})`
    const numbers = markers.filter((marker) => Number.isFinite(Number(marker)) && String(Number(marker)) === marker)
    return numbers.length > 0 ? `CAST(${sql} AS double) IN (${numbers.map(Number).map(doubleLiteral)})` : 'false'
  }

  /** A text column as doubles. Text that is no kind of number gives `otherwise`. */
  private parsed(column: Column, otherwise: string): string {
    const { name, sql } = column
    const { decimal } = this.source.dialect
    const branches: Branch[] = [[this.isMissing(column), 'NULL']]
    if (decimal === undefined && this.pointMayGroup) {
      const doubt =
        'holds a number whose point may set off thousands or decimals. Give --decimal point or --decimal comma.'
      branches.push([duckdb.matches(sql, '\\A[+-]?[1-9][0-9]{0,2}\\.[0-9]{3}\\z'), this.refusals.raise(name, doubt)])
    }
    const plain = decimal === ',' ? `translate(${sql}, ',.', '.,')` : sql
    const spelled = `holds a number with a separator. --engine duckdb takes a decimal comma under --decimal comma, and no marks between thousands. ${WITHOUT_ENGINE}`
    branches.push(
      [duckdb.matches(plain, NUMERAL), `TRY_CAST(${plain} AS double)`],
      [duckdb.matches(sql, SPELLED_NUMBER), this.refusals.raise(name, spelled)],
    )
    return firstOf(branches, otherwise)
  }
}
