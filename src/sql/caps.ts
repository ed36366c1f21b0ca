// The steps that bound what one unit adds.
//
// Each bound is a filter on a rank, or a division by a total, over the very rows that go on to be counted. So it holds
// in whatever order the engine sorts them. The order only makes the choice fair, and it comes from a hash of a seed and
// of the unit's own rows: unlike `random()`, that is the same when it is evaluated twice or a task is run again, and no
// other unit can change it. The seed need not be secret.
import type { Grid } from '../histogram/measures/grid.js'
import type { Dialect, Label } from './dialect.js'
import { type Chain, carried, doubleLiteral, firstOf } from './syntax.js'

/** The rows that a cap takes and gives. */
export interface UnitRows {
  readonly chain: Chain
  readonly dialect: Dialect
  readonly unit: readonly Label[]
  readonly cell: readonly Label[]
  /** Whether they have the column `amount`. */
  readonly hasAmount: boolean
}

const PLACE: Label = { name: 'place', type: 'bigint' }

export const namesOf = (labels: readonly Label[]): string[] => labels.map(({ name }) => name)

function columnsOf({ unit, cell, hasAmount }: UnitRows): string[] {
  return [...namesOf([...unit, ...cell]), ...(hasAmount ? ['amount'] : [])]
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

/** `stepsOf` in SQL. */
export function stepsSql(dialect: Dialect, grid: Grid, double: string): string {
  const steps = dialect.truncate(`${double} * ${doubleLiteral(grid.stepsInOne)}`)
  return `CAST(CAST(${steps} AS bigint) AS ${dialect.wideInteger})`
}

/** `scaleToTotal` in SQL. Returns the expression for a row's steps. */
export function scaleUnits({ chain, dialect, unit, cell }: UnitRows, grid: Grid): string {
  const labels = carried(namesOf([...unit, ...cell]))
  const bound = doubleLiteral(grid.bound)
  // Without an order, DuckDB may work a total out from a second reading of the table, and join it to the first.
  const wholeUnit = `OVER (PARTITION BY ${namesOf(unit).join(', ')} ORDER BY ${cell[0].name} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)`
  chain.step('peaks', { ...labels, amount: 'amount', peak: `max(abs(amount)) ${wholeUnit}` })
  const inRange = firstOf([[`peak > ${bound}`, `amount / peak * ${bound}`]], 'amount')
  chain.step('stepped', { ...labels, steps: stepsSql(dialect, grid, inRange) })
  chain.step('totals', { ...labels, steps: 'steps', total: `sum(abs(steps)) ${wholeUnit}` })
  return firstOf([[`total > ${grid.mostSteps}`, dialect.quotient(`steps * ${grid.mostSteps}`, 'total')]], 'steps')
}
