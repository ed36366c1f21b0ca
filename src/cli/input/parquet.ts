// Parquet, a row group at a time, with hyparquet.
import { type FileHandle, open } from 'node:fs/promises'
import {
  type AsyncBuffer,
  type FileMetaData,
  type ParquetParsers,
  parquetMetadataAsync,
  parquetScan,
  parquetSchema,
  type SchemaTree,
} from 'hyparquet'
import { LaplaceError } from '../../base/errors.js'
import { invalidFile, ioError } from '../errors.js'
import type { Progress } from '../output/progress.js'
import { follow, missingColumn, placesOf, repeatedColumn, stepsOf } from './names.js'
import type { Batch, Table } from './table.js'
import { dateText } from './values.js'

const BATCH_ROWS = 16_384
const DAY_MS = 86_400_000
const BUILT_IN_CODECS = ['UNCOMPRESSED', 'SNAPPY']

/** A column of the file, and the way from it to a nested value. */
interface Route {
  readonly column: string
  readonly steps: readonly string[]
}

export function readParquet(path: string, wanted: readonly string[], progress: Progress): Table {
  async function* batches(): AsyncGenerator<Batch> {
    const handle = await open(path)
    try {
      const file = await randomAccess(handle)
      const metadata = await parquetMetadataAsync(file)
      const schema = parquetSchema(metadata)
      const routes = wanted.map((name) => routeTo(name, schema, path))
      const columns = [...new Set(routes.map(({ column }) => column))]
      const compressors = needsCompressors(metadata) ? (await import('hyparquet-compressors')).compressors : undefined
      const scan = await parquetScan({ file, metadata, columns, compressors, parsers: textParsers() })
      for (const { rowStart, rowEnd } of scan.ranges) {
        const group: ArrayLike<unknown>[] = []
        for (const { column } of routes) group.push(await scan.readColumn({ column, rowStart, rowEnd }))
        if (group.some(({ length }) => length !== rowEnd - rowStart)) throw new Error('a column is cut short')
        for (let start = rowStart; start < rowEnd; start += BATCH_ROWS) {
          const positions: number[] = []
          for (let row = start; row < Math.min(rowEnd, start + BATCH_ROWS); row++) positions.push(row + 1)
          progress.show(`Reading ${path}`, start, Number(metadata.num_rows))
          const columns = routes.map(({ steps }, at) =>
            positions.map((n) => follow(group[at][n - 1 - rowStart], steps)),
          )
          yield { columns, positions }
        }
      }
    } catch (error) {
      if (error instanceof LaplaceError) throw error
      if ((error as NodeJS.ErrnoException).syscall) throw ioError(`read ${path}`, error)
      throw invalidFile(`${path} is a Parquet file that is damaged, cut short or of a kind that cannot be read.`, error)
    } finally {
      await handle.close()
    }
  }
  return { batches: batches(), positionName: 'row' }
}

async function randomAccess(handle: FileHandle): Promise<AsyncBuffer> {
  const { size } = await handle.stat()
  return {
    byteLength: size,
    async slice(start: number, end: number = size): Promise<ArrayBuffer> {
      const bytes = new Uint8Array(Math.min(end, size) - start)
      const { bytesRead } = await handle.read(bytes, 0, bytes.length, start)
      if (bytesRead < bytes.length) throw new Error('the file is cut short')
      return bytes.buffer
    },
  }
}

function needsCompressors({ row_groups }: FileMetaData): boolean {
  return row_groups.some(({ columns }) => columns.some((one) => !BUILT_IN_CODECS.includes(one.meta_data?.codec ?? '')))
}

function textParsers(): Partial<ParquetParsers> {
  const days = new Map<number, string | undefined>()
  const decoder = new TextDecoder()
  return {
    dateFromDays(day: number): string | undefined {
      if (!days.has(day)) days.set(day, dateText(new Date(day * DAY_MS)))
      return days.get(day)
    },
    // Binary ids would run together if their bytes were replaced, so they stay bytes.
    stringFromBytes(bytes: Uint8Array): string | Uint8Array {
      const text = bytes && decoder.decode(bytes)
      return text?.includes('\ufffd') && !Buffer.from(text).equals(bytes) ? bytes : text
    },
  }
}

function routeTo(name: string, schema: SchemaTree, file: string): Route {
  const columns = schema.children.map(({ element }) => element.name)
  for (const [first, ...steps] of [[name], stepsOf(name)]) {
    const [place, another] = placesOf(first, columns)
    if (another !== undefined) throw repeatedColumn(name, file)
    if (place !== undefined && leadsToValue(schema.children[place], steps)) return { column: columns[place], steps }
  }
  const paths = schema.children.flatMap((child) => pathsUnder(child, child.element.name))
  throw missingColumn(name, file, paths)
}

function isA(type: string, { element }: SchemaTree): boolean {
  return element.converted_type === type || element.logical_type?.type === type
}

/** Whether the names inside it are data, which the schema does not list. */
function isOpen(node: SchemaTree): boolean {
  return isA('MAP', node) || isA('JSON', node) || isA('VARIANT', node)
}

/** A list wraps its item in a repeated group, except in old files. */
function itemOf({ children: [repeated] }: SchemaTree): SchemaTree {
  return repeated.children.length === 1 ? repeated.children[0] : repeated
}

function leadsToValue(node: SchemaTree, steps: readonly string[]): boolean {
  if (isOpen(node)) return true
  if (steps.length === 0) return node.children.length === 0
  const [step, ...rest] = steps
  if (isA('LIST', node)) return /^\d+$/.test(step) && leadsToValue(itemOf(node), rest)
  const names = node.children.map(({ element }) => element.name)
  return placesOf(step, names).some((place) => leadsToValue(node.children[place], rest))
}

function pathsUnder(node: SchemaTree, path: string): string[] {
  if (isOpen(node) || node.children.length === 0) return [path]
  if (isA('LIST', node)) return pathsUnder(itemOf(node), `${path}[0]`)
  return node.children.flatMap((child) => pathsUnder(child, `${path}.${child.element.name}`))
}
