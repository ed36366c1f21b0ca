// One view of the columns that the library reads, over all the files.

import { columnsOf, type Field, isMeasured, isNumeric } from '../../read/records.js'
import { ColumnReader } from '../../sql/columns.js'
import { duckdb } from '../../sql/duckdb.js'
import type { Refusals } from '../../sql/refusals.js'
import { type Branch, Chain, firstOf, identifier } from '../../sql/syntax.js'
import { invalidFile, usageError } from '../errors.js'
import type { Inputs, Source } from '../input/source.js'
import { asListed, type Column, FieldReader } from './fields.js'
import { ABSENT, type Relation, rawName } from './files.js'

const IS_INTEGER = /^U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)$/
const IS_NULL = new RegExp(`^("?NULL"?|${ABSENT})$`)
const IS_NUMERIC = /^(U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\))$/

/** The query that gives `inputs` by their names. Each relation is read by its own types, and only then are they joined. */
export function viewOf(relations: readonly Relation[], inputs: Inputs, source: Source, refusals: Refusals): string {
  const wanted = columnsOf(inputs.values(), source)
  const names = [...inputs.keys()]
  const mixed = new Set<Field>()
  for (const [name, field] of inputs) {
    const twin = names.find((other) => other !== name && other.toLowerCase() === name.toLowerCase())
    if (twin !== undefined) {
      throw usageError(`DuckDB cannot tell the names "${name}" and "${twin}" apart. Spell them alike.`)
    }
    if (hasMixedTypes(relations, field, wanted.indexOf(field.column))) mixed.add(field)
  }
  return relations.map((relation) => `(${queryOf(relation)})`).join('\nUNION ALL\n')

  function queryOf(relation: Relation): string {
    const reader = new ColumnReader(duckdb, refusals)
    const fields = new FieldReader(source, relation.pointMayGroup, refusals)
    const [passed, cleaned]: Record<string, string>[] = [{}, {}]
    const columns = wanted.map((name, place): Column => {
      const [raw, type] = [rawName(place), relation.types[place]]
      if (/^(STRUCT|MAP|UNION)|\]$/.test(type)) {
        throw usageError(
          `"${name}" is a list or an object. Give the path to one value in it, such as ${name}.name or ${name}[0].`,
        )
      }
      const holdsNumbers = IS_NUMERIC.test(type)
      const column = { name, sql: raw, type, isNumeric: holdsNumbers, isMeasured: isMeasured(name, inputs.values()) }
      if (column.isNumeric || type === 'VARCHAR' || type === 'BLOB') passed[raw] = raw
      if (type === 'BLOB') cleaned[`${raw}_hex`] = `lower(hex(${raw}))`
      if (IS_NULL.test(type)) cleaned[raw] = "''"
      else if (column.isNumeric) cleaned[raw] = raw
      else cleaned[raw] = `coalesce(${passed[raw] ? fields.clean(column) : reader.text(raw, raw)}, '')`
      return column
    })
    const columnOf = (name: string): Column => columns[wanted.indexOf(name)]

    const outputs: Record<string, string> = {}
    for (const [name, field] of inputs) {
      const column = columnOf(field.column)
      const isSpelled =
        column.isNumeric && !isNumeric(field) && (mixed.has(field) || Boolean(field.listed?.spellings.size))
      let sql: string
      if (IS_NULL.test(column.type)) sql = 'NULL'
      else if (isNumeric(field)) sql = fields.number(column, mixed.has(field))
      else if (field.isTime && column.type.startsWith('TIMESTAMP')) {
        // As a key, midnight in UTC is spelled as a bare date, which no zone would move.
        const stored = `${column.sql}_stored`
        passed[stored] = column.sql
        cleaned[stored] = stored
        const time = mixed.has(field)
          ? firstOf([[`length(${column.sql}) = 10`, `${column.sql} || 'T00:00Z'`]], column.sql)
          : stored
        sql = mixed.has(field) || source.missingMarkers.length > 0 ? fields.unlessMissing(column, time) : time
      } else if (!column.isNumeric) sql = fields.textKey(column, field)
      else if (!isSpelled || column.type === 'FLOAT') sql = fields.unlessMissing(column)
      else {
        const text = `${column.sql}_spelled`
        cleaned[text] = IS_INTEGER.test(column.type)
          ? `CAST(${column.sql} AS varchar)`
          : reader.text(column.sql, column.sql)
        sql = fields.unlessMissing(column, field.listed ? asListed(text, field.listed) : text)
      }
      outputs[identifier(name)] = sql
    }
    const tests = source.where.map((condition) => fields.test(columnOf(condition.column), condition))

    const chain = new Chain(`(${relation.sql}) AS source`)
    chain.step('file_types', { ...passed, ...reader.outputs })
    chain.step('file_fields', cleaned)
    // A CASE keeps the order of the conditions, so that one can set aside the rows that the next would refuse.
    const passes = firstOf(
      tests.map((test): Branch => [`(${test}) IS NOT TRUE`, 'false']),
      'true',
    )
    return chain.finish(outputs, ...(tests.length > 0 ? [`WHERE ${passes}`] : []))
  }
}

/** Whether the files differ in a column's type, so that each must spell its values out before they are joined. */
function hasMixedTypes(relations: readonly Relation[], field: Field, place: number): boolean {
  const typed = relations.filter(({ types }) => !IS_NULL.test(types[place]))
  if (typed.every(({ types }) => types[place] === typed[0].types[place])) return false
  // Public keys and edges are rounded to 32 bits for all files or for none, and a binary id is never the same as text.
  const special =
    field.type === 'unit' ? /^(FLOAT|BLOB)$/ : field.type === 'key' || field.isBinned ? /^FLOAT$/ : undefined
  const odd = typed.find(({ types }) => special?.test(types[place]))
  if (!odd) return true
  throw invalidFile(
    `The column "${field.column}" is ${odd.types[place]} in ${odd.file}, but has another type in other files. ` +
      'Write every file with one type for it.',
  )
}
