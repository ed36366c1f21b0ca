// Parquet, a row group at a time, with hyparquet.
import { type FileMetaData, type ParquetParsers, parquetMetadataAsync, parquetScan, parquetSchema } from 'hyparquet'
import { LaplaceError } from '../base/errors.js'
import { invalidFile, pastLimit } from './errors.js'
import { type Route, routeTo, valuesAt } from './parquet-columns.js'
import type { Batch, Input, Reporter, Table } from './table.js'
import { utf8Text } from './text.js'
import { TextPool } from './text-pool.js'
import { textOf } from './values.js'

const BATCH_ROWS = 16_384
const DAY_MS = 86_400_000
const BUILT_IN_CODECS = ['UNCOMPRESSED', 'SNAPPY']
/** The columns in use of one row group are held in memory, mostly in arrays on the heap. */
const MAX_GROUP_VALUES = 2 ** 26
const MAX_GROUP_BYTES = 2 ** 29

export function readParquet({ name, randomAccess }: Input, wanted: readonly string[], { progress }: Reporter): Table {
  async function* batches(): AsyncGenerator<Batch> {
    if (!randomAccess) {
      throw invalidFile(
        `${name} is Parquet, which cannot be read through a pipe or gzip. Give the path of a plain file.`,
      )
    }
    try {
      const file = await randomAccess()
      const metadata = await parquetMetadataAsync(file)
      const schema = parquetSchema(metadata)
      const routes = wanted.map((column) => routeTo(column, schema, name))
      const columns = [...new Set(routes.map(({ column }) => column))]
      checkGroups(metadata, columns, name)
      // hyparquet rounds a decimal twice. With its annotation gone, it hands over the stored digits.
      for (const { leaf } of routes) if (leaf?.converted_type === 'DECIMAL') leaf.converted_type = undefined
      const compressors = needsCompressors(metadata) ? (await import('hyparquet-compressors')).compressors : undefined
      // That of the column being read, if it has one.
      let pool: TextPool | undefined
      const parsers = textParsers((bytes) => pool?.add(bytes))
      const scan = await parquetScan({ file, metadata, columns, compressors, utf8: false, parsers })
      for (const { rowStart, rowEnd } of scan.ranges) {
        const group: Awaited<ReturnType<typeof scan.readColumn>>[] = []
        // The scan reads a column only once, so routes that share a column share its pool.
        const poolsByName = new Map(routes.filter(holdsOnlyBytes).map(({ column }) => [column, new TextPool()]))
        const pools = routes.map(({ column }) => poolsByName.get(column))
        for (const { column } of routes) {
          pool = poolsByName.get(column)
          group.push(await scan.readColumn({ column, rowStart, rowEnd }))
        }
        if (group.some(({ length }) => length !== rowEnd - rowStart)) throw new Error('a column is cut short')
        for (let start = rowStart; start < rowEnd; start += BATCH_ROWS) {
          const rows = Math.min(BATCH_ROWS, rowEnd - start)
          progress?.show(`Reading ${name}`, start, Number(metadata.num_rows))
          const columns = routes.map((route, at) =>
            valuesAt(route, group[at].slice(start - rowStart, start - rowStart + rows)),
          )
          yield { rows, columns, pools, positionOf: (row) => start + row + 1 }
        }
      }
    } catch (error) {
      if (error instanceof LaplaceError) throw error
      throw invalidFile(`${name} is a Parquet file that is damaged, cut short or of a kind that cannot be read.`, error)
    }
  }
  return { name, batches: batches(), positionName: 'row' }
}

function checkGroups({ row_groups }: FileMetaData, columns: readonly string[], file: string): void {
  for (const group of row_groups) {
    const used = group.columns.filter(({ meta_data }) => columns.includes(meta_data?.path_in_schema[0] as string))
    if (used.some((chunk) => chunk.crypto_metadata)) throw invalidFile(`A column in use of ${file} is encrypted.`)
    const total = (size: 'num_values' | 'total_uncompressed_size'): number =>
      used.reduce((sum, { meta_data }) => sum + Number(meta_data?.[size]), 0)
    if (total('num_values') <= MAX_GROUP_VALUES && total('total_uncompressed_size') <= MAX_GROUP_BYTES) continue
    throw pastLimit(
      `A row group of ${file} is past the limit of 2^26 values or 512 MiB in the columns in use. ` +
        'Give --engine duckdb, or write the file with smaller row groups.',
    )
  }
}

function needsCompressors({ row_groups }: FileMetaData): boolean {
  return row_groups.some(({ columns }) => columns.some((one) => !BUILT_IN_CODECS.includes(one.meta_data?.codec ?? '')))
}

/** Whether a column has no numbers of its own, so that numbers can stand for its texts. */
function holdsOnlyBytes({ steps, leaf, convert }: Route): boolean {
  return steps.length === 0 && leaf?.type === 'BYTE_ARRAY' && !convert
}

function textParsers(pooled: (bytes: Uint8Array) => number | undefined): Partial<ParquetParsers> {
  const days = new Map<number, string | undefined>()
  return {
    dateFromDays(day: number): string | undefined {
      if (!days.has(day)) days.set(day, textOf(new Date(day * DAY_MS)))
      return days.get(day)
    },
    // Ids that are not valid text would run together if their bytes were replaced, so they stay bytes.
    stringFromBytes: (bytes: Uint8Array) => bytes && (pooled(bytes) ?? utf8Text(bytes) ?? bytes),
  }
}
