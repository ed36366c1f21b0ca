// --engine duckdb: DuckDB reads, caps and counts the files, and the noise is added here.
import { chargeAndNoise } from '../../histogram/release/noising.js'
import { jobOf } from '../../sql/options.js'
import { fetchTrueCells } from '../../sql/release.js'
import { NO_ROW_PASSED } from '../../table/records.js'
import { withView } from '../duckdb/input.js'
import type { Source } from '../input/source.js'
import type { Diagnostic } from '../output/summary.js'
import type { Session } from '../session.js'
import type { Engine } from './engine.js'

export function duckdbEngine(files: readonly string[], source: Source, session: Session): Engine {
  return async ({ plan, inputs }, settle) => {
    const cells = await withView(files, source, inputs, session, ({ run, ...view }) => {
      const job = jobOf('--engine duckdb', view, [], () => plan)
      return fetchTrueCells(job, run, { census: true })
    })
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
    await settle()
    return { tables: chargeAndNoise(plan, cells), diagnostics, mostMatchedNoKey: 2 * rowsInDomain < rows }
  }
}
