// --engine duckdb: DuckDB reads, caps and counts the files, and the noise is added here.
import { LaplaceError } from '../../base/errors.js'
import { releaseCells } from '../../histogram/noising.js'
import type { HistogramOptions } from '../../histogram/options.js'
import { writeCensus } from '../../sql/census.js'
import { duckdb } from '../../sql/duckdb.js'
import { readJob } from '../../sql/options.js'
import { ColumnError, Refusals } from '../../sql/refusals.js'
import { fetchTrueCells } from '../../sql/release.js'
import { usageError } from '../errors.js'
import type { Engine, Outcome } from '../histogram/engine.js'
import { inputsOf } from '../histogram/streaming-engine.js'
import { STANDARD_INPUT } from '../input/bytes.js'
import type { Source } from '../input/records.js'
import { isSameFile, statsOf } from '../output/destination.js'
import type { Diagnostic } from '../output/summary.js'
import type { Session } from '../session.js'
import { type Database, withDatabase } from './database.js'
import { findFiles, relationOf, WITHOUT_ENGINE } from './files.js'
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

function inWordsOfFlags(thrown: unknown, refusals: Refusals): LaplaceError {
  let error = thrown instanceof LaplaceError ? thrown : refusals.explain(thrown)
  if (error.code === 'ENGINE_FAILED' && error.cause !== undefined) error = refusals.explain(error.cause)
  if (error instanceof ColumnError) {
    return new LaplaceError(
      error.code,
      `${error.fault}${error.isMissing ? ' --skip-missing leaves such rows out.' : ''}`,
    )
  }
  if (error.code !== 'ENGINE_FAILED') return error
  // DuckDB goes on to quote the private row, or else our query.
  const [, line] = /CSV Error on Line: (\d+)/.exec(error.message) ?? []
  if (line === undefined) return new LaplaceError(error.code, error.message.replace(/\s*\nLINE \d+:.*/s, ''))
  const file = [...error.message.matchAll(/^ {2}file = (.*)$/gm)].at(-1)?.[1] ?? 'a file'
  const fault = /Invalid unicode/.test(error.message)
    ? 'is not UTF-8'
    : /Expected Number of Columns/.test(error.message)
      ? 'has more or fewer fields than the header'
      : 'has a stray quote, or is too long'
  return new LaplaceError(
    'INVALID_FILE',
    `Row ${line} of ${file} ${fault}. The default engine reads more forms: leave out --engine.`,
  )
}
