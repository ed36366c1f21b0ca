// Takes some tables of a plan as the levels of a tree, and refuses those that are not one.
import { listInWords, nearestName } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { conflict, invalidOption } from '../base/options.js'
import { keyColumnsOf } from '../tables/keys/domain.js'
import { parentsIn, whyRowsDiffer } from '../tables/plan/nesting.js'
import type { Plan } from '../tables/plan/plan.js'
import type { Table } from '../tables/plan/table.js'

const MOST_CELLS = 2 ** 24

export interface NestedTable {
  readonly table: Table
  /** The place of its first count among its measures. */
  readonly count: number
  /** Each cell's parent in the table before. It is empty for the first. */
  readonly parents: Int32Array
}

const quoted = (...names: readonly string[]): string => listInWords(names.map((name) => JSON.stringify(name)))

function refusal(name: string, fault: string): LaplaceError {
  return new LaplaceError('INVALID_INPUT', `The table ${quoted(name)} ${fault}`)
}

/** It goes by the plan alone, so it can be asked before anything is spent. */
export function nestedTables({ tables, dimensions }: Plan, names: readonly string[]): NestedTable[] {
  if (!Array.isArray(names) || names.length === 0 || [...names].some((name) => typeof name !== 'string')) {
    throw invalidOption('names', 'a list of one or more table names', names)
  }
  const repeated = names.find((name, index) => names.indexOf(name) < index)
  if (repeated !== undefined) throw conflict(`names has ${quoted(repeated)} twice, which would overstate its accuracy.`)
  const found = names.map((name) => findTable(tables, name))
  const nested = found.map(({ table, count }, depth) => {
    const coarse = found[depth - 1]?.table
    const parents = coarse ? parentsIn(dimensions, coarse, table) : new Int32Array(0)
    if (parents) return { table, count, parents }
    const lacking = keyColumnsOf(coarse.domain).filter((column) => !keyColumnsOf(table.domain).includes(column))
    const fault = `does not nest in ${quoted(coarse.name)}: its cells do not add up to those by ${quoted(...lacking)}.`
    throw refusal(table.name, `${fault} List tables from the coarsest to the finest.`)
  })
  const why = whyRowsDiffer(
    dimensions,
    nested.map(({ table }) => table),
  )
  if (why) throw conflict(`Only tables that describe the same rows can be made to agree, but ${why}`)
  return nested
}

function findTable(tables: readonly Table[], name: string): Omit<NestedTable, 'parents'> {
  const table = tables.find((one) => one.name === name)
  if (table === undefined) {
    const known = tables.map((one) => one.name)
    const nearest = nearestName(name, known)
    const hint = nearest ? `Did you mean ${quoted(nearest)}?` : `It has ${quoted(...known)}.`
    throw new LaplaceError('INVALID_OPTION', `There is no table ${quoted(name)}. ${hint}`)
  }
  const count = table.measures.findIndex(({ terms }) => terms.kind === 'count')
  if (count < 0) throw refusal(name, "has no count. Give it a measure of kind 'count'.")
  if (!table.domain.isPublic) {
    throw refusal(name, 'has unknown keys, so cells are missing from its sums. List its keys in the plan.')
  }
  if (table.hide)
    throw refusal(name, 'has hideBelow, so cells are missing from its sums. Hide cells afterwards instead.')
  if (table.domain.size <= MOST_CELLS) return { table, count }
  const message = `The table ${quoted(name)} has ${table.domain.size} cells, but the limit is ${MOST_CELLS}.`
  throw new LaplaceError('LIMIT_EXCEEDED', message)
}
