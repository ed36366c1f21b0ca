// --engine duckdb: the true counts that each chooser needs. They are secret.

import { ColumnReader } from '../../sql/columns.js'
import { duckdb } from '../../sql/duckdb.js'
import { Refusals } from '../../sql/refusals.js'
import { Chain, firstOf } from '../../sql/syntax.js'
import type { FetchedCells } from '../../sql/true-cells.js'
import { fetchTrueCells } from '../../sql/true-cells.js'
import type { BoundsRule } from '../../tables/choose/bounds.js'
import type { CapRule } from '../../tables/choose/cap.js'
import type { UnitSizes } from '../../tables/choose/unit-sizes.js'
import type { View } from '../duckdb/input.js'

export function fetchBins({ plan }: BoundsRule, { table, run }: View): Promise<FetchedCells> {
  return fetchTrueCells({ plan, dialect: duckdb, table }, run)
}

export async function fetchUnitSizes({ unit, skipsMissing }: CapRule, { table, run }: View): Promise<UnitSizes> {
  const refusals = new Refusals(duckdb)
  const reader = new ColumnReader(duckdb, refusals)
  const { integer, text } = reader.key(unit, 'unit')
  const missing = skipsMissing ? 'false' : refusals.raise(unit, 'is missing in a row, which then has no unit.', true)
  const hasUnit = firstOf([['unit_number IS NOT NULL OR unit_text IS NOT NULL', 'true']], missing)
  const chain = new Chain(`${table} AS source`)
  chain.step('typed', reader.outputs)
  chain.step('keys', { unit_number: integer, unit_text: text })
  chain.step('units', { unit_rows: 'count(*)' }, `WHERE ${hasUnit}`, 'GROUP BY unit_number, unit_text')
  const sql = chain.finish({ unit_rows: 'unit_rows', units: 'count(*)' }, 'GROUP BY unit_rows')

  const sizes = new Map<number, number>()
  try {
    for await (const page of run(sql)) for (const [rows, units] of page) sizes.set(Number(rows), Number(units))
  } catch (thrown) {
    throw refusals.explain(thrown)
  }
  return sizes
}
