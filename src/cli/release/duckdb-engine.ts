// --engine duckdb: DuckDB reads, caps and counts the files, and the noise is added here.

import { NO_ROW_PASSED } from '../../read/records.js'
import { duckdb } from '../../sql/duckdb.js'
import { fetchTrueCells } from '../../sql/true-cells.js'
import type { Plan } from '../../tables/plan/plan.js'
import { chargeAndNoise } from '../../tables/release/noising.js'
import { withView } from '../duckdb/input.js'
import type { Scan } from '../input/source.js'
import type { Diagnostic } from '../output/summary.js'
import type { Counted } from './engine.js'

export async function duckdbEngine(plan: Plan, scan: Scan, files: readonly string[]): Promise<Counted> {
  const { source, session } = scan
  const cells = await withView(files, scan, ({ table, run }) =>
    fetchTrueCells({ plan, dialect: duckdb, table }, run, { census: true }),
  )
  const { rows, rowsInDomain } = cells
  const isFiltered = source.where.length > 0
  if (rows === 0) session.warnings.add(isFiltered ? NO_ROW_PASSED : `${source.path} has no rows.`)
  const diagnostics: Diagnostic[] = [
    [isFiltered ? 'rows that passed --where' : 'rows read', rows],
    ['matched no key', rows - rowsInDomain],
  ]
  if (plan.protection.kind !== 'counted') {
    const kept = Number(cells.records)
    diagnostics.push(['dropped by the cap, or skipped', rowsInDomain - kept], ['kept', kept])
    if (rowsInDomain > 0 && kept === 0) session.warnings.add('--skip-missing left out every row.')
  }
  return {
    draw: () => ({ tables: chargeAndNoise(plan, cells), diagnostics, mostMatchedNoKey: 2 * rowsInDomain < rows }),
  }
}
