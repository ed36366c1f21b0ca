// --engine duckdb: how many units have each number of rows. It is secret.
import type { Batch } from '../../columns/batch.js'
import { unitsIn } from '../../columns/units.js'
import { namesOf } from '../../sql/caps.js'
import type { CapRule } from '../../tables/choose/cap.js'
import type { UnitSizes } from '../../tables/choose/unit-sizes.js'
import { CellFinder } from '../../tables/keys/cell-finder.js'
import type { Read } from '../input/source.js'
import { withDatabase } from './database.js'
import { ROWS_VIEW, RowTable, UNIT_LABELS } from './rows.js'

const QUERY = `SELECT size, count(*) FROM (SELECT count(*) AS size FROM ${ROWS_VIEW} GROUP BY ${namesOf(UNIT_LABELS)}) GROUP BY size`

export function unitSizes({ unit, domain, skipsMissing }: CapRule, read: Read): Promise<UnitSizes> {
  return withDatabase(async (database) => {
    const table = await RowTable.create(database, [], [])
    const cells = new CellFinder(domain)
    const add = (batch: Batch): void => table.add(unitsIn(batch, unit, skipsMissing), cells.find(batch), [], [])
    await read({ needs: [...cells.needs, { column: unit, as: 'unit' }], add })
    table.finish()

    const sizes = new Map<number, number>()
    for await (const page of database.pages(QUERY)) {
      for (const [rows, units] of page) sizes.set(Number(rows), Number(units))
    }
    return sizes
  })
}
