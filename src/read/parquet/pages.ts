// A column that has one value a row, a page at a time. hyparquet's reader of whole columns makes an object for each
// text and each time, and undoes dictionaries. Its parts are used here to leave all three as they are stored.
import type {
  ColumnMetaData,
  Compressors,
  DataReader,
  Encoding,
  PageHeader,
  SchemaElement,
  SchemaTree,
} from 'hyparquet'
import { parquetHeader } from 'hyparquet/src/column.js'
import { decompressPage, readDataPage } from 'hyparquet/src/datapage.js'
import { readRleBitPackedHybrid } from 'hyparquet/src/encoding.js'
import { type ByteStrings, type Chunk, type Entries, NULL } from '../../columns/column.js'
import { pickRows } from '../../columns/dictionary.js'
import type { Slices } from '../input.js'
import type { Route } from './routes.js'
import { storedEntries } from './types.js'

/** The most that is read beyond a page, and so the longest header. */
const READ_AHEAD = 2 ** 21

export interface PageSettings {
  readonly file: Slices
  readonly compressors: Compressors
  readonly convert: (stored: Entries) => Entries
}

const readerOf = (bytes: Uint8Array): DataReader => ({
  view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
  offset: 0,
})

export async function* pagesOf(
  column: ColumnMetaData,
  route: Route,
  { file, compressors, convert }: PageSettings,
): AsyncGenerator<Chunk> {
  const leaf = route.leaf as SchemaElement
  // A row has a value if its level says that every optional node on the way is there.
  const depth = route.trail.filter(({ element }) => element.repetition_type !== 'REQUIRED').length
  let dictionary: Chunk | undefined
  for await (const [header, stored] of storedPages(column, file)) {
    const unpack = (bytes: Uint8Array, length: number): Uint8Array =>
      decompressPage(bytes, length, column.codec, compressors)
    if (header.dictionary_page_header) {
      const rows = header.dictionary_page_header.num_values
      dictionary = { ...convert(valuesIn(unpack(stored, header.uncompressed_page_size), rows, 'PLAIN', leaf)), rows }
      continue
    }
    const { rows, encoding, levels, bytes } = partsOf(header, stored, depth, unpack)
    const { count, indices } = presentIn(levels, rows, depth)
    const values: Chunk = encoding.endsWith('_DICTIONARY')
      ? pickRows(dictionary as Chunk, indicesIn(bytes, count, (dictionary as Chunk).rows))
      : { ...convert(valuesIn(bytes, count, encoding, leaf)), rows: count }
    yield indices ? pickRows(values, indices) : values
  }
}

async function* storedPages(column: ColumnMetaData, file: Slices): AsyncGenerator<[PageHeader, Uint8Array]> {
  let next = Number(column.dictionary_page_offset || column.data_page_offset)
  const end = next + Number(column.total_compressed_size)
  /** The bytes from `next` on, as far as they have been read. */
  let held = new Uint8Array(0)
  async function hold(length: number): Promise<void> {
    if (held.length < Math.min(length, end - next))
      held = new Uint8Array(await file.slice(next, Math.min(next + length + READ_AHEAD, end)))
  }
  while (next < end) {
    await hold(READ_AHEAD / 8)
    const reader = readerOf(held)
    const header = parquetHeader(reader)
    const length = reader.offset + header.compressed_page_size
    await hold(length)
    if (!(length >= reader.offset && length <= held.length)) throw new Error('a page is cut short')
    if (header.type !== 'INDEX_PAGE') yield [header, held.subarray(reader.offset, length)]
    held = held.subarray(length)
    next += length
  }
}

/** The two versions of a data page differ in where its levels lie, and in whether those are compressed. */
function partsOf(
  { data_page_header: first, data_page_header_v2: second, uncompressed_page_size: size }: PageHeader,
  stored: Uint8Array,
  depth: number,
  unpack: (bytes: Uint8Array, length: number) => Uint8Array,
): { rows: number; encoding: Encoding; levels: Uint8Array; bytes: Uint8Array } {
  if (second) {
    const start = second.repetition_levels_byte_length
    const end = start + second.definition_levels_byte_length
    const bytes =
      second.is_compressed !== false && size > end ? unpack(stored.subarray(end), size - end) : stored.subarray(end)
    return { rows: second.num_values, encoding: second.encoding, levels: stored.subarray(start, end), bytes }
  }
  if (!first || (depth > 0 && first.definition_level_encoding !== 'RLE'))
    throw new Error('a page is of an unknown kind')
  const page = unpack(stored, size)
  const end = depth > 0 ? 4 + readerOf(page).view.getUint32(0, true) : 0
  return { rows: first.num_values, encoding: first.encoding, levels: page.subarray(4, end), bytes: page.subarray(end) }
}

/** How many rows have a value and, unless all do, which value each has. */
function presentIn(levels: Uint8Array, rows: number, depth: number): { count: number; indices?: Int32Array } {
  if (depth === 0 || isOneRun(levels, rows, depth)) return { count: rows }
  const indices = new Int32Array(rows)
  readRleBitPackedHybrid(readerOf(levels), 32 - Math.clz32(depth), indices, levels.length)
  let count = 0
  for (let row = 0; row < rows; row++) indices[row] = indices[row] === depth ? count++ : NULL
  return count === rows ? { count } : { count, indices }
}

/** Whether the levels are one run of `level`: twice its length, seven bits a byte, and then the level. */
function isOneRun(levels: Uint8Array, rows: number, level: number): boolean {
  let at = 0
  let rest = 2 * rows
  for (; rest >= 0x80; rest >>>= 7) if (levels[at++] !== ((rest & 0x7f) | 0x80)) return false
  return levels[at] === rest && levels[at + 1] === level
}

function indicesIn(bytes: Uint8Array, count: number, size: number): Int32Array {
  const indices = new Int32Array(count)
  if (bytes[0] > 0) readRleBitPackedHybrid(readerOf(bytes.subarray(1)), bytes[0], indices, bytes.length - 1)
  for (let at = 0; at < count; at++) if (indices[at] >>> 0 >= size) throw new Error('an index is past its dictionary')
  return indices
}

function valuesIn(bytes: Uint8Array, count: number, encoding: Encoding, leaf: SchemaElement): Entries {
  if (count === 0) return storedEntries([], leaf)
  if (encoding === 'PLAIN' && leaf.type === 'BYTE_ARRAY') return { type: 'binary', entries: stringsIn(bytes, count) }
  // Told that the column is required, hyparquet reads the values alone.
  const element: SchemaElement = { ...leaf, repetition_type: 'REQUIRED' }
  const schemaPath = [{ element }, { element }] as SchemaTree[]
  const decoder = { type: leaf.type, element, schemaPath } as Parameters<typeof readDataPage>[2]
  return storedEntries(
    readDataPage(bytes, { num_values: count, encoding } as PageHeader['data_page_header'] & object, decoder).dataPage,
    leaf,
  )
}

/** Each string follows its length, and is left where it lies. */
function stringsIn(bytes: Uint8Array, length: number): ByteStrings {
  const { view } = readerOf(bytes)
  const [starts, ends] = [new Int32Array(length), new Int32Array(length)]
  let at = 0
  for (let entry = 0; entry < length; entry++) {
    starts[entry] = at + 4
    at += 4 + view.getUint32(at, true)
    ends[entry] = at
  }
  if (at > bytes.length) throw new Error('a page is cut short')
  return { length, bytes, starts, ends }
}
