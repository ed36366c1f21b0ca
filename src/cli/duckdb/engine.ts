// --engine duckdb: DuckDB reads, caps and counts the files, and the noise is added here.

import type { HistogramOptions } from '../../histogram/options.js'
import { releaseCells } from '../../histogram/release/result.js'
import { writeCensus } from '../../sql/census.js'
import { duckdb } from '../../sql/duckdb.js'
import { readJob } from '../../sql/options.js'
import { Refusals } from '../../sql/refusals.js'
import { fetchTrueCells } from '../../sql/release.js'
import { usageError } from '../errors.js'
import type { Engine, Outcome } from '../histogram/engine.js'
import { inputsOf } from '../histogram/streaming-engine.js'
import { openBytes, STANDARD_INPUT } from '../input/bytes.js'
import { isParquet } from '../input/open.js'
import type { Source } from '../input/records.js'
import { isSameFile, statsOf } from '../output/destination.js'
import type { Diagnostic } from '../output/summary.js'
import type { Session } from '../session.js'
import { type Database, withDatabase } from './database.js'
import { readDelimited } from './delimited.js'
import { inWordsOfFlags } from './failures.js'
import { findFiles, type Relation, WITHOUT_ENGINE } from './files.js'
import { readParquet } from './parquet.js'
import { viewOf } from './view.js'

/** The files that the source names, and the engine that reads just those. */
export async function prepareDuckdb(
  source: Source,
  keyFiles: readonly string[],
): Promise<{ inputs: string[]; engine: Engine }> {
  if (source.path === STANDARD_INPUT) throw usageError(`--engine duckdb cannot read standard input. ${WITHOUT_ENGINE}`)
  if ((source.dialect.encoding ?? 'utf-8') !== 'utf-8') {
    throw usageError(`--engine duckdb reads text in UTF-8 only. ${WITHOUT_ENGINE}`)
  }
  const files = await withDatabase((database) => findFiles(database, source.path))
  if (keyFiles.map(statsOf).some((keys) => files.some((file) => isSameFile(keys, statsOf(file))))) {
    throw usageError('--keys names a file of the input, but keys must not come from the private data.')
  }
  const engine: Engine = (_, options, session) =>
    withDatabase(async (database) => {
      const refusals = new Refusals(duckdb, 'fault')
      try {
        return await release(database, files, source, options, session, refusals)
      } catch (error) {
        throw inWordsOfFlags(error, refusals)
      }
    })
  return { inputs: files, engine }
}

async function release(
  database: Database,
  files: readonly string[],
  source: Source,
  given: HistogramOptions,
  session: Session,
  refusals: Refusals,
): Promise<Outcome> {
  const { options, inputs } = inputsOf(given)
  const wanted = [...new Set([...inputs.values(), ...source.where].map(({ column }) => column))]
  const relation = await relationOf(database, files, wanted, source, session)
  await database.rows(`CREATE VIEW input AS ${await viewOf(database, relation, wanted, inputs, source, refusals)}`)

  const job = readJob('histogram', { ...options, dialect: 'duckdb', table: 'input' })
  const cells = await fetchTrueCells(job, database.pages)
  const [rows, rowsInDomain] = (await database.rows(writeCensus(job)))[0].map(Number)
  const isFiltered = source.where.length > 0
  if (rows === 0) {
    session.warnings.add(
      isFiltered
        ? 'No row passed --where. Note that = compares text, and minds letter case.'
        : `${source.path} has no rows.`,
    )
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
  return { result: releaseCells(job.plan, cells), diagnostics, mostMatchedNoKey: 2 * rowsInDomain < rows }
}

async function relationOf(
  database: Database,
  files: readonly string[],
  wanted: readonly string[],
  source: Source,
  session: Session,
): Promise<Relation> {
  const first = await openBytes(files[0], session)
  first.close()
  return isParquet(first.start) || /\.parquet$/i.test(files[0])
    ? readParquet(database, files, wanted, source.path)
    : readDelimited(files, wanted, source.dialect, session)
}
