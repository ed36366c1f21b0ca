// --engine duckdb: the reader finds each row's cell and values, as it does for the default engine, and DuckDB applies
// the cap and adds up what is kept.
import type { Batch } from '../../columns/batch.js'
import { unitsIn } from '../../columns/units.js'
import { namesOf } from '../../sql/caps.js'
import type { Label } from '../../sql/dialect.js'
import { duckdb } from '../../sql/duckdb.js'
import { capAndAddUp, valueNamesOf } from '../../sql/query.js'
import { Refusals } from '../../sql/refusals.js'
import { Chain, carried } from '../../sql/syntax.js'
import { collectCells, type FetchedCells } from '../../sql/true-cells.js'
import type { Plan } from '../../tables/plan/plan.js'
import { RowFinder } from '../../tables/tally/row-finder.js'
import type { Read } from '../input/source.js'
import { withDatabase } from './database.js'
import { ROWS_VIEW, RowTable, UNIT_LABELS } from './rows.js'

/** The true cells of a plan whose `unit` is a column, and what became of the rows before the cap. Both are secret. */
export function cappedCells(
  plan: Plan,
  unit: string,
  read: Read,
): Promise<{ cells: FetchedCells; counts: RowFinder['counts'] }> {
  const { domain, skipsMissing } = plan
  const finder = new RowFinder(plan)
  const axes = domain.isDense ? [0] : [...domain.dimensions.keys()]
  const cell = axes.map((axis): Label => ({ name: `cell_${axis}`, type: 'bigint' }))
  const values = valueNamesOf(plan)
  const labelsOf = (cells: Int32Array): Int32Array[] =>
    domain.isDense ? [cells] : axes.map((axis) => finder.cells.numbers.codesOf(axis, cells))
  // The query comes first, so that one that is too large is refused before any data is read.
  const chain = new Chain(ROWS_VIEW)
  chain.step('in_domain', carried([...namesOf([...UNIT_LABELS, ...cell]), ...values]))
  const query = capAndAddUp(plan, { chain, dialect: duckdb, unit: UNIT_LABELS, cell, values }, new Refusals(duckdb))

  return withDatabase(async (database) => {
    const table = await RowTable.create(database, namesOf(cell), values)
    const add = (batch: Batch): void =>
      finder.add(batch, (rows) =>
        table.add(unitsIn(batch, unit, skipsMissing), rows.cells, labelsOf(rows.cells), rows.values),
      )
    await read({ needs: finder.needs, add, warning: () => finder.warning() })
    table.finish()

    const cells = await collectCells(plan, query, database.pages, (axis, code) => finder.cells.keyOf(axis, code))
    return { cells, counts: finder.counts }
  })
}
