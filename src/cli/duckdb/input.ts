// --engine duckdb: from the source on the command line to a view of the columns that the library reads.

import { formatOf } from '../../read/format.js'
import { columnsOf } from '../../read/records.js'
import { duckdb } from '../../sql/duckdb.js'
import { Refusals } from '../../sql/refusals.js'
import { identifier } from '../../sql/syntax.js'
import { usageError } from '../errors.js'
import { STANDARD_INPUT, withBytes } from '../input/bytes.js'
import type { Scan, Source } from '../input/source.js'
import { isSameFile, statsOf } from '../output/destination.js'
import { type Database, withDatabase } from './database.js'
import { readDelimited } from './delimited.js'
import { inWordsOfFlags } from './failures.js'
import { findFiles, WITHOUT_ENGINE } from './files.js'
import { readParquet } from './parquet.js'
import { viewOf } from './view.js'

/** The columns that a job reads, in DuckDB. */
export interface View {
  /** Quoted. */
  readonly table: string
  readonly run: Database['pages']
}

/** The files that the source names. No data is read. */
export async function filesOf({ path, dialect }: Source, keyFiles: readonly string[]): Promise<string[]> {
  if (dialect.quotes === 'none') throw usageError(`--engine duckdb cannot take --quotes none. ${WITHOUT_ENGINE}`)
  if (path === STANDARD_INPUT) throw usageError(`--engine duckdb cannot read standard input. ${WITHOUT_ENGINE}`)
  if ((dialect.encoding ?? 'utf-8') !== 'utf-8') {
    throw usageError(`--engine duckdb reads text in UTF-8 only. ${WITHOUT_ENGINE}`)
  }
  const files = await withDatabase((database) => findFiles(database, path))
  if (keyFiles.map(statsOf).some((keys) => files.some((file) => isSameFile(keys, statsOf(file))))) {
    throw usageError('--keys names a file of the input, but keys must not come from the private data.')
  }
  return files
}

/** Runs `work` on a database in which the view `table` has the `inputs`, and words its failures for the command. */
export function withView<Result>(
  files: readonly string[],
  scan: Scan,
  work: (view: View) => Promise<Result>,
): Promise<Result> {
  const { source, inputs, session } = scan
  return withDatabase(async (database) => {
    const refusals = new Refusals(duckdb, 'fault')
    try {
      const wanted = columnsOf(inputs.values(), source)
      const relations =
        (await withBytes(files[0], session, async (input) => formatOf(input))) === 'parquet'
          ? await readParquet(database, files, wanted, source.path)
          : await readDelimited(files, wanted, source.dialect, session)
      await database.rows(`CREATE VIEW input AS ${viewOf(relations, inputs, source, refusals)}`)
      return await work({ table: identifier('input'), run: database.pages })
    } catch (error) {
      throw inWordsOfFlags(error, refusals)
    }
  })
}
