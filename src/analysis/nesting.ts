// Reads the tables of a report as the levels of a tree, and refuses those that are not one.
import { listInWords, nearestName } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { conflict, invalidOption } from '../base/options.js'
import type { HistogramKey } from '../columns/key-text.js'
import { keyText } from '../columns/key-text.js'
import type { Level } from '../fit/nested.js'
import type { DiscreteLaplaceLaw } from '../noise/laws.js'
import { type Cells, readCells, readLaw } from './released.js'

/** What `consistentCounts` reads of a released table. */
export interface CountedTable {
  /** The key columns. */
  readonly by: readonly string[]
  /** Set if small counts were hidden. */
  readonly hideBelow?: number | undefined
  /** Set if the keys were taken from the data. */
  readonly threshold?: number | undefined
  /** The measures, in the order of the plan. */
  readonly measures: Readonly<Record<string, { readonly kind: string }>>
  /** Each cell's keys, in the order of the measures' values. */
  rows(): Iterable<Readonly<Record<string, unknown>>>
}

interface Count {
  readonly kind: 'count'
  readonly values: Cells
  readonly noise: DiscreteLaplaceLaw
}

interface NamedTable {
  readonly name: string
  readonly table: CountedTable
  readonly count: Count
}

/** The most entries of a `Map`. */
const MOST_CELLS = 2 ** 24

const quoted = (names: readonly string[]): string => listInWords(names.map((name) => JSON.stringify(name)))

function refusal(name: string, fault: string): LaplaceError {
  return new LaplaceError('INVALID_INPUT', `The table ${quoted([name])} ${fault}`)
}

function findTable(tables: Readonly<Record<string, CountedTable>>, name: string): NamedTable {
  if (Array.isArray(tables)) throw refusal(name, 'is still JSON. Read it with parseRelease.')
  if (!Object.hasOwn(tables, name)) {
    const nearest = nearestName(name, Object.keys(tables))
    const hint = nearest ? `Did you mean ${quoted([nearest])}?` : `It has ${quoted(Object.keys(tables))}.`
    throw new LaplaceError('INVALID_OPTION', `The result has no table ${quoted([name])}. ${hint}`)
  }
  const table = tables[name]
  if (typeof table?.rows !== 'function')
    throw refusal(name, 'has no rows(). Pass what release() returns, or read JSON with parseRelease.')
  const count = Object.values(table.measures).find((measure): measure is Count => measure.kind === 'count')
  if (count === undefined) throw refusal(name, "has no count. Give it a measure of kind 'count'.")
  if (table.threshold !== undefined) {
    throw refusal(name, 'has unknown keys, so cells are missing from its sums. List its keys in the plan.')
  }
  if (table.hideBelow !== undefined) {
    throw refusal(name, 'has hideBelow, so cells are missing from its sums. Hide cells after consistentCounts instead.')
  }
  if (count.values.length > MOST_CELLS) {
    const message = `The table ${quoted([name])} has ${count.values.length} cells, but the limit is ${MOST_CELLS}.`
    throw new LaplaceError('LIMIT_EXCEEDED', message)
  }
  return { name, table, count }
}

function checkColumns(parent: NamedTable, child: NamedTable): void {
  const missing = parent.table.by.filter((column) => !child.table.by.includes(column))
  if (missing.length === 0) return
  const fault = `does not nest in ${quoted([parent.name])}: it is not by ${quoted(missing)}.`
  throw refusal(child.name, `${fault} List tables from the coarsest to the finest.`)
}

/** Each key but the last is preceded by its length, so that no two lists of keys have the same text. */
function textOf(row: Readonly<Record<string, unknown>>, columns: readonly string[]): string {
  let joined = ''
  for (let at = 0; at < columns.length; at++) {
    const text = keyText(row[columns[at]] as HistogramKey)
    joined += at < columns.length - 1 ? `${text.length}:${text}` : text
  }
  return joined
}

function parentsOf(parent: NamedTable, child: NamedTable): Int32Array {
  const { by } = parent.table
  const parents = new Int32Array(child.count.values.length)
  if (by.length === 0) return parents
  const cellOf = new Map<string, number>()
  for (const row of parent.table.rows()) cellOf.set(textOf(row, by), cellOf.size)
  const hasChild = new Uint8Array(parent.count.values.length)
  let cell = 0
  for (const row of child.table.rows()) {
    const found = cellOf.get(textOf(row, by))
    if (found === undefined) throw refusal(child.name, `has keys in row ${cell} that ${quoted([parent.name])} lacks.`)
    parents[cell++] = found
    hasChild[found] = 1
  }
  const childless = hasChild.indexOf(0)
  if (childless >= 0) throw refusal(parent.name, `has keys in row ${childless} that ${quoted([child.name])} lacks.`)
  return parents
}

/** The first count of each named table, with each cell's parent in the table before. */
export function readLevels(tables: Readonly<Record<string, CountedTable>>, names: readonly string[]): Level[] {
  if (!Array.isArray(names) || names.length === 0 || [...names].some((name) => typeof name !== 'string')) {
    throw invalidOption('names', 'a list of one or more table names', names)
  }
  const repeated = names.find((name, index) => names.indexOf(name) < index)
  if (repeated !== undefined)
    throw conflict(`names has ${quoted([repeated])} twice, which would overstate its accuracy.`)
  const found = names.map((name) => findTable(tables, name))
  for (let depth = 1; depth < found.length; depth++) checkColumns(found[depth - 1], found[depth])
  return found.map(({ name, count }, depth) => {
    const law = readLaw(`The noise of ${name}`, count.noise)
    return {
      released: readCells(name, count.values, law),
      variance: law.variance,
      parents: depth === 0 ? new Int32Array(0) : parentsOf(found[depth - 1], found[depth]),
    }
  })
}
