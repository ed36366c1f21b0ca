// The steps that choose which rows a unit keeps.
//
// Each bound is a filter on a rank over the very rows that go on to be counted. So it holds
// in whatever order the engine sorts them. The order only makes the choice fair, and it comes from a hash of a seed and
// of the unit's own rows: unlike `random()`, that is the same when it is evaluated twice or a task is run again, and no
// other unit can change it. The seed need not be secret.
import type { Dialect, Label } from './dialect.js'
import { type Chain, carried } from './syntax.js'

/** The rows that a cap takes and gives. */
export interface UnitRows {
  readonly chain: Chain
  readonly dialect: Dialect
  readonly unit: readonly Label[]
  readonly cell: readonly Label[]
  /** The columns of numbers. */
  readonly values: readonly string[]
}

const PLACE: Label = { name: 'place', type: 'bigint' }

export const namesOf = (labels: readonly Label[]): string[] => labels.map(({ name }) => name)

function columnsOf({ unit, cell, values }: UnitRows): string[] {
  return [...namesOf([...unit, ...cell]), ...values]
}

function over(group: readonly Label[], order: readonly string[]): string {
  return `OVER (PARTITION BY ${namesOf(group).join(', ')}${order.length > 0 ? ` ORDER BY ${order.join(', ')}` : ''})`
}

/** Keeps `most` rows of each group at most. Every choice of that many is equally likely. */
export function keepRows(rows: UnitRows, group: readonly Label[], most: number, seed: bigint): void {
  const { chain, dialect } = rows
  const all = carried(columnsOf(rows))
  const content = columnsOf(rows).filter((name) => !namesOf(group).includes(name))
  // Rows that tie are alike in every column, so it does not matter which of them gets which place.
  chain.step('placed_rows', { ...all, place: `row_number() ${over(group, content)}` })
  if (content.length > 0) {
    const order = [dialect.hash(seed, [...group, PLACE]), 'place']
    chain.step('shuffled_rows', { ...all, draw: `row_number() ${over(group, order)}` })
  }
  chain.step('kept_rows', all, `WHERE ${content.length > 0 ? 'draw' : 'place'} <= ${most}`)
}

/** Keeps `most` cells of each unit at most. Every choice of that many is equally likely. */
export function keepCells(rows: UnitRows, most: number, seed: bigint): void {
  const { chain, dialect, unit, cell } = rows
  const all = carried(columnsOf(rows))
  // The cell itself breaks ties, or two cells with one hash would share a rank.
  const order = [dialect.hash(seed, [...unit, ...cell]), ...namesOf(cell)]
  chain.step('shuffled_cells', { ...all, draw: `dense_rank() ${over(unit, order)}` })
  chain.step('kept_cells', all, `WHERE draw <= ${most}`)
}
