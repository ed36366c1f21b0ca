// --engine duckdb: DuckDB reads, caps and counts the files, and the noise is added here.

import type { HistogramOptions } from '../../histogram/options.js'
import { releaseCells } from '../../histogram/release/result.js'
import { writeCensus } from '../../sql/census.js'
import { readJob } from '../../sql/options.js'
import { fetchTrueCells } from '../../sql/release.js'
import { NO_ROW_PASSED } from '../../table/records.js'
import { filesOf, withView } from '../duckdb/input.js'
import type { Source } from '../input/source.js'
import type { Settle } from '../ledger.js'
import type { Diagnostic } from '../output/summary.js'
import type { Session } from '../session.js'
import { type Engine, inputsOf, type Outcome } from './engine.js'

/** The files that the source names, and the engine that reads just those. */
export async function prepareDuckdb(
  source: Source,
  keyFiles: readonly string[],
): Promise<{ inputs: string[]; engine: Engine }> {
  const files = await filesOf(source, keyFiles)
  return { inputs: files, engine: (...job) => release(files, ...job) }
}

async function release(
  files: readonly string[],
  source: Source,
  given: HistogramOptions,
  session: Session,
  settle: Settle,
): Promise<Outcome> {
  const { options, inputs } = inputsOf(given)
  const { job, cells, rows, rowsInDomain } = await withView(
    files,
    source,
    inputs,
    session,
    async ({ run, ...view }) => {
      const job = readJob('histogram', { ...options, ...view })
      const cells = await fetchTrueCells(job, run)
      let [rows, rowsInDomain] = [0, 0]
      for await (const [counts] of run(writeCensus(job))) [rows, rowsInDomain] = counts.map(Number)
      return { job, cells, rows, rowsInDomain }
    },
  )
  const isFiltered = source.where.length > 0
  if (rows === 0) {
    session.warnings.add(isFiltered ? NO_ROW_PASSED : `${source.path} has no rows.`)
  }
  const diagnostics: Diagnostic[] = [
    [isFiltered ? 'rows that passed --where' : 'rows read', rows],
    ['matched no key', rows - rowsInDomain],
  ]
  if (options.counted === undefined) {
    const kept = Number(cells.records)
    diagnostics.push(['dropped by the cap, or skipped', rowsInDomain - kept], ['kept', kept])
    if (rowsInDomain > 0 && kept === 0) session.warnings.add('--skip-missing left out every row.')
  }
  await settle()
  return { result: releaseCells(job.plan, cells), diagnostics, mostMatchedNoKey: 2 * rowsInDomain < rows }
}
