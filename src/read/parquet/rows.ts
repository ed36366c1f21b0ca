// The rows of a Parquet file, with hyparquet.
import {
  type ColumnMetaData,
  type Compressors,
  type FileMetaData,
  type ParquetScan,
  parquetMetadataAsync,
  parquetScan,
  parquetSchema,
  type RowGroup,
  type SchemaElement,
  type SchemaTree,
} from 'hyparquet'
import { snappyUncompressor } from 'hysnappy'
import { LaplaceError } from '../../base/errors.js'
import { type Chunk, chunkOf, NULL } from '../../columns/column.js'
import { pickRows, sliceRows } from '../../columns/dictionary.js'
import { invalidFile, pastLimit } from '../errors.js'
import { fileOfBlob, type Input, type Slices } from '../input.js'
import { follow } from '../names.js'
import type { RawFile, RawRows, Request } from '../raw.js'
import { totalsIn } from '../totals.js'
import { pagesOf } from './pages.js'
import { absenceOf, folderValue, isFlat, type Route, routeTo } from './routes.js'
import { converterOf, storedEntries, typeOf } from './types.js'

const BATCH_ROWS = 16_384
/** A list, a map or JSON is read a whole row group at a time, into arrays on the heap. */
const MAX_GROUP_VALUES = 2 ** 26
const MAX_GROUP_BYTES = 2 ** 29
/** Parquet is read from its end, so what comes through a stream or gzip must be held whole. */
const MAX_HELD_BYTES = 2 ** 30

/** Gives a column's chunks for one row group, whose first row is `start`. */
type GroupReader = (group: RowGroup, start: number) => AsyncIterator<Chunk> | Iterator<Chunk>

export interface ParquetFile {
  readonly file: Slices
  readonly metadata: FileMetaData
  readonly schema: SchemaTree
}

export async function openParquet(input: Input): Promise<ParquetFile> {
  const file = input.slices ?? (await held(input))
  const metadata = await parquetMetadataAsync(file).catch((error) => Promise.reject(damaged(input.name, error)))
  return { file, metadata, schema: parquetSchema(metadata) }
}

export async function readParquet(input: Input, request: Request): Promise<RawFile> {
  const { name, path } = input
  const { wanted, findsTotals, isOneOfMany, onProgress } = request
  const parquet = await openParquet(input)
  const { metadata, schema } = parquet
  // A folder's name never overrides a column that the file has.
  const sources = wanted.map((column) => routeTo(column, schema, metadata, name) ?? folderValue(column, path))
  const lacking = (column: number): Error | undefined =>
    sources[column] === undefined ? absenceOf(wanted[column], schema, name) : undefined
  if (!isOneOfMany && sources.includes(undefined)) throw lacking(sources.indexOf(undefined))
  const texts = findsTotals
    ? schema.children.filter(({ element }) => element.type && typeOf(element).kind === 'text')
    : []
  const labelNames = texts.map(({ element }) => element.name)
  const labels = labelNames.map((column) => routeTo(column, schema, metadata, name))

  async function* parts(): AsyncGenerator<RawRows> {
    try {
      const readers = await readersOf([...sources, ...labels], parquet, name)
      let first = 0
      for (const group of metadata.row_groups) {
        const end = first + Number(group.num_rows)
        const cursors = readers.map((read) => new Cursor(read(group, first)))
        while (first < end) {
          let rows = Math.min(BATCH_ROWS, end - first)
          for (const cursor of cursors) rows = Math.min(rows, await cursor.rowsReady())
          const [start, chunks] = [first, cursors.map((cursor) => cursor.take(rows))]
          const totals = chunks.slice(wanted.length).flatMap((chunk, at) => totalsIn(labelNames[at], chunk))
          onProgress?.(name, start, Number(metadata.num_rows))
          yield { rows, columns: chunks.slice(0, wanted.length), totals, positionOf: (row) => start + row + 1 }
          first += rows
        }
      }
    } catch (error) {
      throw damaged(name, error)
    }
  }
  const hint = (column: number): string | undefined => (lacking(column) ? 'That file has no such column.' : undefined)
  return { name, parts: parts(), positionName: 'row', absenceOf: lacking, hint }
}

function damaged(name: string, error: unknown): Error {
  if (error instanceof LaplaceError) return error
  return invalidFile(`${name} is a Parquet file that is damaged, cut short or of a kind that cannot be read.`, error)
}

async function held({ name, chunks }: Input): Promise<Slices> {
  const parts: Blob[] = []
  let size = 0
  for await (const chunk of chunks) {
    size += chunk.length
    if (size > MAX_HELD_BYTES) {
      throw pastLimit(
        `${name} is Parquet, and past the limit of 1 GiB for reading that through a pipe or gzip. Give a plain file.`,
      )
    }
    parts.push(new Blob([chunk as Uint8Array<ArrayBuffer>]))
  }
  return (await fileOfBlob(new Blob(parts)).open()).slices as Slices
}

/** Hands out a column's rows in parts of any size, since the pages of different columns end at different rows. */
class Cursor {
  #chunk: Chunk = chunkOf([])
  #taken = 0

  constructor(private readonly chunks: AsyncIterator<Chunk> | Iterator<Chunk>) {}

  async rowsReady(): Promise<number> {
    while (this.#taken === this.#chunk.rows) {
      const next = await this.chunks.next()
      if (next.done) throw new Error('a column is cut short')
      this.#chunk = next.value
      this.#taken = 0
    }
    return this.#chunk.rows - this.#taken
  }

  take(rows: number): Chunk {
    this.#taken += rows
    return sliceRows(this.#chunk, this.#taken - rows, this.#taken)
  }
}

/** A column comes from a route, or is the same in every row: a folder's value, or missing. */
async function readersOf(
  sources: readonly (Route | string | null | undefined)[],
  { file, metadata }: ParquetFile,
  name: string,
): Promise<GroupReader[]> {
  const routes = sources.filter((source) => typeof source === 'object' && source !== null)
  const inUse = (group: RowGroup, some: readonly Route[]): RowGroup['columns'] =>
    group.columns.filter(({ meta_data }) => some.some(({ column }) => column === meta_data?.path_in_schema[0]))
  const stored = metadata.row_groups.flatMap((group) => inUse(group, routes))
  if (stored.some((chunk) => chunk.crypto_metadata)) throw invalidFile(`A column in use of ${name} is encrypted.`)
  const compressors = await compressorsFor(stored)

  const nested = routes.filter((route) => !isFlat(route))
  for (const group of metadata.row_groups) checkGroupSize(inUse(group, nested), name)
  // With the annotations of a leaf out of its sight, hyparquet hands over the values as they are stored.
  for (const { leaf, trail } of nested) {
    if (leaf) Object.assign(trail[trail.length - 1].element, { converted_type: 'INT_64', logical_type: undefined })
  }
  const columns = [...new Set(nested.map(({ column }) => column))]
  const scan = nested.length > 0 ? await parquetScan({ file, metadata, columns, compressors, utf8: false }) : undefined

  return sources.map((source): GroupReader => {
    if (typeof source !== 'object' || source === null) return () => repeated(source ?? null)
    if (!isFlat(source))
      return (group, start) => nestedValues(scan as ParquetScan, source, start, Number(group.num_rows), name)
    const settings = { file, compressors, convert: converterOf(source, name) }
    const path = String(source.trail[source.trail.length - 1].path)
    return (group) => {
      const column = group.columns.find(({ meta_data }) => String(meta_data?.path_in_schema) === path)
      return pagesOf(column?.meta_data as ColumnMetaData, source, settings)
    }
  })
}

function* repeated(value: string | null): Generator<Chunk> {
  const chunk = pickRows(chunkOf([value]), new Int32Array(BATCH_ROWS))
  for (;;) yield chunk
}

async function* nestedValues(
  scan: ParquetScan,
  route: Route,
  start: number,
  rows: number,
  file: string,
): AsyncGenerator<Chunk> {
  const whole = await scan.readColumn({ column: route.column, rowStart: start, rowEnd: start + rows })
  const steps = route.steps.map(String)
  const values = Array.from(whole as ArrayLike<unknown>, (value) => follow(value, steps) ?? null)
  if (route.leaf === undefined) return yield chunkOf(values)
  const present = values.filter((value) => value !== null)
  let count = 0
  const indices = Int32Array.from(values, (value) => (value === null ? NULL : count++))
  const entries = converterOf(route, file)(storedEntries(present, route.leaf as SchemaElement))
  yield pickRows({ ...entries, rows: present.length }, indices)
}

function checkGroupSize(columns: RowGroup['columns'], file: string): void {
  const total = (size: 'num_values' | 'total_uncompressed_size'): number =>
    columns.reduce((sum, { meta_data }) => sum + Number(meta_data?.[size]), 0)
  if (total('num_values') <= MAX_GROUP_VALUES && total('total_uncompressed_size') <= MAX_GROUP_BYTES) return
  throw pastLimit(
    `A row group of ${file} is past the limit of 2^26 values or 512 MiB in the lists, maps and JSON in use. ` +
      'Write the file with smaller row groups.',
  )
}

let snappy: Compressors | undefined

/** Only Snappy is common, and the package that has the others is slow to load. */
async function compressorsFor(columns: RowGroup['columns']): Promise<Compressors> {
  if (columns.some(({ meta_data }) => meta_data?.codec !== 'UNCOMPRESSED' && meta_data?.codec !== 'SNAPPY')) {
    return (await import('hyparquet-compressors')).compressors
  }
  try {
    snappy ??= { SNAPPY: snappyUncompressor() }
  } catch {
    // With no WebAssembly, hyparquet uses a slower one of its own.
    snappy = {}
  }
  return snappy
}
