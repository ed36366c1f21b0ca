// Loads the optional DuckDB package, and keeps what it spills private and short-lived.

import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onExit } from 'signal-exit'
import { LaplaceError, messageOf } from '../../base/errors.js'
import { ioError, missingPackage } from '../errors.js'
import { Appender } from './appender.js'

export type ColumnType = 'INTEGER' | 'DOUBLE' | 'BLOB'

export interface Database {
  /** Makes an empty table. Each column is a name and a type. */
  createTable(name: string, columns: readonly (readonly [string, ColumnType])[]): Promise<Appender>
  run(sql: string): Promise<unknown>
  /** A result, some rows at a time. */
  pages(sql: string): AsyncIterable<unknown[][]>
}

/**
 * The release lines that the tests have passed on. Another might treat the query differently. The peer range
 * admits every DuckDB, so that a project which has another one can still install this package.
 */
const SUPPORTED_LINES = ['1.4', '1.5', '2.0']

/** Refuses an unsupported DuckDB. It takes the loaded `@duckdb/node-api`, whose earliest releases have no `version`. */
export function checkDuckdbVersion(duckdb: { version?: () => string }): void {
  const version = duckdb.version?.() ?? 'an older one'
  if (SUPPORTED_LINES.some((line) => version.startsWith(`v${line}.`))) return
  const lines = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(SUPPORTED_LINES)
  const remedy = 'Leave the flag out, or install a supported version: npm install @duckdb/node-api@2.0.0-r.1'
  throw new LaplaceError('MISSING_DEPENDENCY', `--engine duckdb needs DuckDB ${lines}, but found ${version}. ${remedy}`)
}

/** Runs `work` on an empty database, which has every core and a folder to spill to. */
export async function withDatabase<Result>(work: (database: Database) => Promise<Result>): Promise<Result> {
  const duckdb = await import('@duckdb/node-api').catch(missingPackage('@duckdb/node-api', '--engine duckdb'))
  checkDuckdbVersion(duckdb)
  return withSpillFolder(async (folder) => {
    // Left alone, DuckDB downloads extensions, and spills into the working folder.
    const instance = await duckdb.DuckDBInstance.create(':memory:', {
      temp_directory: folder,
      autoinstall_known_extensions: 'false',
      preserve_insertion_order: 'false',
    })
    const connection = await instance.connect()
    try {
      return await work({
        async createTable(name, columns) {
          await connection.run(`CREATE TABLE ${name} (${columns.map((column) => column.join(' '))})`)
          const chunk = duckdb.DuckDBDataChunk.create(columns.map(([, type]) => duckdb[type]))
          return new Appender(await connection.createAppender(name), chunk)
        },
        run: (sql) => connection.run(sql),
        async *pages(sql) {
          const result = await connection.run(sql)
          for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
            yield chunk.getRows()
          }
        },
      })
    } catch (cause) {
      if (cause instanceof LaplaceError) throw cause
      const message = `DuckDB failed, so nothing was released: ${messageOf(cause).split('\n')[0]}`
      throw new LaplaceError('ENGINE_FAILED', message, { cause })
    } finally {
      connection.closeSync()
      instance.closeSync()
    }
  })
}

/** The folder holds private rows. Only its owner can open it, and it is removed even if the run is interrupted. */
async function withSpillFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  let folder: string
  try {
    folder = mkdtempSync(join(tmpdir(), 'laplace-dp-spill-'))
  } catch (error) {
    throw ioError(`make a folder for DuckDB in ${tmpdir()}`, error)
  }
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
  const forget = onExit(remove)
  try {
    return await work(folder)
  } finally {
    remove()
    forget()
  }
}
