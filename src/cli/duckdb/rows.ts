// Hands rows to DuckDB, which holds them, on disk if need be, until the cap is applied.
import type { DuckDBAppender } from '@duckdb/node-api'
import { ABSENT } from '../../columns/column.js'
import { PackedKeys, sizeOf, TEXT } from '../../columns/numbering/packed-keys.js'
import { packUnits, type UnitColumn } from '../../columns/units.js'
import { UNIT } from '../../sql/query.js'
import type { Database } from './database.js'

export const ROWS_TABLE = 'input'

/** A table of rows that have a unit, some integers and some doubles. */
export class RowTable {
  readonly #keys = new PackedKeys(0)

  private constructor(private readonly appender: DuckDBAppender) {}

  static async create(database: Database, integers: readonly string[], doubles: readonly string[]): Promise<RowTable> {
    const columns = [
      `${UNIT.name} blob`,
      ...integers.map((name) => `${name} integer`),
      ...doubles.map((name) => `${name} double`),
    ]
    return new RowTable(await database.createTable(ROWS_TABLE, columns))
  }

  /** Adds the rows that have a cell. A row that is skipped for having no unit loses its cell. */
  add(units: UnitColumn, cells: Int32Array, integers: readonly Int32Array[], doubles: readonly Float64Array[]): void {
    const { appender } = this
    const keys = this.#keys
    let first = 0
    for (const chunk of units.column) {
      packUnits(units, chunk, first, cells, keys, (start, end) => {
        const { words } = keys
        for (let row = start, at = 0; row < end; row++, at += sizeOf(words[at])) {
          if (cells[row] === ABSENT) continue
          appender.appendBlob(bytesOfKey(words, at))
          for (const column of integers) appender.appendInteger(column[row])
          for (const column of doubles) {
            if (Number.isNaN(column[row])) appender.appendNull()
            else appender.appendDouble(column[row])
          }
          appender.endRow()
        }
      })
      first += chunk.rows
    }
  }

  /** No query sees the last rows until this is called. */
  finish(): void {
    this.appender.closeSync()
  }
}

/** Two units have the same bytes exactly if they are the same. A text's tag is moved over its hash, which adds nothing. */
function bytesOfKey(words: Int32Array, at: number): Uint8Array {
  const start = words[at] >= TEXT ? at + 1 : at
  words[start] = words[at]
  return new Uint8Array(words.buffer, words.byteOffset + 4 * start, 4 * (at + sizeOf(words[at]) - start))
}
