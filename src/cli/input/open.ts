// Picks the reader for a file. Each parser is loaded only when its format is met.
import { invalidFile } from '../errors.js'
import type { Session } from '../session.js'
import { type Bytes, prepend } from './bytes.js'
import { readNdjson } from './ndjson.js'
import { type Dialect, MAX_ROW_LENGTH, type Table } from './table.js'
import { type Block, readText } from './text.js'

const STARTS_JSON = /^\s*(\[\s*)?\{\s*(["}]|$)/

export async function openTable(
  bytes: Bytes,
  wanted: readonly string[],
  dialect: Dialect,
  { progress, warnings }: Session,
): Promise<Table> {
  const { name } = bytes
  const extension = /\.(\w+)(\.gz)?$/i.exec(name)?.[1].toLowerCase()
  if (isParquet(bytes.start)) {
    if (!bytes.seekable) {
      throw invalidFile(
        `${name} is Parquet, which cannot be read through a pipe or gzip. Give the path of a plain file.`,
      )
    }
    bytes.close()
    return (await import('./parquet.js')).readParquet(name, wanted, progress)
  }
  if (extension === 'parquet') throw invalidFile(`${name} is empty or damaged: it does not start as Parquet files do.`)

  const { start, blocks } = await peekText(readText(bytes, dialect.encoding, warnings))
  const isDelimited = dialect.separator !== undefined || extension === 'csv' || extension === 'tsv'
  const isJson = extension === 'ndjson' || extension === 'jsonl' || STARTS_JSON.test(start)
  if (isJson && !isDelimited) return readNdjson(blocks, name, wanted)
  return (await import('./delimited.js')).readDelimited(blocks, name, wanted, dialect, warnings)
}

/** The magic number, and then a byte that no header called PAR1 would have. */
export function isParquet(start: Buffer): boolean {
  return start.toString('latin1', 0, 4) === 'PAR1' && start[4] < 32 && !'\t\n\r'.includes(String.fromCharCode(start[4]))
}

/** `start` is the first line that is neither blank nor a comment, with whatever has been read after it. */
async function peekText(blocks: AsyncGenerator<Block>): Promise<{ start: string; blocks: AsyncGenerator<Block> }> {
  let text = ''
  let start = ''
  // A lone bracket says nothing until the next line is seen.
  while (/^(\[\s*)?$/.test(start) && text.length <= MAX_ROW_LENGTH) {
    const next = await blocks.next()
    if (next.done) break
    text += next.value.text
    start = (start + next.value.text).replace(/^(?:\s+|(?:#|\/\/)[^\n]*)+/, '')
  }
  return { start, blocks: text === '' ? blocks : prepend({ text, line: 1 }, blocks) }
}
