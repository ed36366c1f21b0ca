// The steps that choose which rows a unit keeps.
//
// Each bound is a filter on a rank over the very rows that go on to be counted. So it holds in whatever order the engine
// sorts them, and however often it draws. The order only makes the choice fair.
//
// Rows may be alike in every column, so each takes a random number from the engine to tell it from the others. That
// number is hashed with a fresh seed of ours: the draws are then new even if the engine's generator was given a seed.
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

export const namesOf = (labels: readonly Label[]): string[] => labels.map(({ name }) => name)

function columnsOf({ unit, cell, values }: UnitRows): string[] {
  return [...namesOf([...unit, ...cell]), ...values]
}

function over({ unit }: UnitRows, order: readonly string[]): string {
  return `OVER (PARTITION BY ${namesOf(unit).join(', ')} ORDER BY ${order.join(', ')})`
}

/** Keeps `most` rows of each unit at most. Every choice of that many is equally likely. */
export function keepRows(rows: UnitRows, most: number, seed: bigint): void {
  const { chain, dialect, unit } = rows
  const all = carried(columnsOf(rows))
  chain.step('drawn', { ...all, row_draw: dialect.draw(seed, unit) })
  chain.step('ranked', { ...all, row_rank: `row_number() ${over(rows, ['row_draw'])}` })
  chain.step('kept', all, `WHERE ${dialect.isAmongFirst('row_rank', most)}`)
}

/**
 * Keeps `mostCells` cells of each unit at most, and `mostRows` rows in each of them, which may be infinite. Every such
 * choice is equally likely. Each order below begins with that of the cells, so that one sort serves them all.
 */
export function keepCells(rows: UnitRows, mostCells: number, mostRows: number, seed: bigint): void {
  const { chain, dialect, unit, cell, values } = rows
  const all = carried(columnsOf(rows))
  const draws: Record<string, string> = { cell_draw: dialect.hash(seed, [...unit, ...cell]) }
  // The cell itself breaks ties, or two cells with one hash would share a rank.
  const byCell = ['cell_draw', ...namesOf(cell)]
  const ranks: Record<string, string> = { cell_rank: `dense_rank() ${over(rows, byCell)}` }
  const bounds = [dialect.isAmongFirst('cell_rank', mostCells)]
  if (Number.isFinite(mostRows)) {
    // Without values, a unit's rows in one cell are alike, and any of them will do.
    if (values.length > 0) draws.row_draw = dialect.draw(seed, unit)
    const byRow = values.length > 0 ? [...byCell, 'row_draw'] : byCell
    ranks.row_rank = `row_number() ${over(rows, byRow)} - rank() ${over(rows, byCell)} + 1`
    bounds.push(dialect.isAmongFirst('row_rank', mostRows))
  }
  chain.step('drawn', { ...all, ...draws })
  chain.step('ranked', { ...all, ...ranks })
  chain.step('kept', all, `WHERE ${bounds.join(' AND ')}`)
}
