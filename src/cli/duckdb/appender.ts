// Fills a table of DuckDB a chunk at a time. Appending value by value would take a native call for each.
import type { DuckDBAppender, DuckDBDataChunk, DuckDBVector } from '@duckdb/node-api'

/** The most rows in a chunk. */
const CHUNK_ROWS = 2048

export class Appender {
  #vectors: DuckDBVector[] = []
  #row = 0
  #column = 0

  constructor(
    private readonly table: DuckDBAppender,
    private readonly chunk: DuckDBDataChunk,
  ) {
    this.#startChunk()
  }

  /** Sets the next value of the row. A blob is an object with its `bytes`, which must not change afterwards. */
  add(value: number | { readonly bytes: Uint8Array }): void {
    this.#vectors[this.#column++].setItem(this.#row, value as number)
  }

  endRow(): void {
    this.#column = 0
    if (++this.#row < CHUNK_ROWS) return
    this.#appendChunk()
    this.#startChunk()
  }

  close(): void {
    this.#appendChunk()
    this.table.closeSync()
  }

  #startChunk(): void {
    const { chunk } = this
    chunk.reset()
    chunk.rowCount = CHUNK_ROWS
    this.#vectors = Array.from({ length: chunk.columnCount }, (_, column) => chunk.getColumnVector(column))
    this.#row = 0
  }

  #appendChunk(): void {
    for (const vector of this.#vectors) vector.flush()
    this.chunk.rowCount = this.#row
    this.table.appendDataChunk(this.chunk)
  }
}
