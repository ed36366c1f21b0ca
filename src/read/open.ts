// Picks the reader for a file.
import { decodeUtf8 } from '../columns/utf8.js'
import { extensionOf, formatOf } from './format.js'
import { type Input, peek } from './input.js'
import { itemsOf } from './json/array.js'
import { linesOf, readJson } from './json/records.js'
import type { Settings } from './options.js'
import type { RawFile, Request } from './raw.js'
import { Lines, utf8Chunks } from './text.js'

const JSON_EXTENSIONS: readonly unknown[] = ['json', 'ndjson', 'jsonl']

/** An open file, by its format. Of text, the first lines have been read. */
export type Contents =
  | { readonly format: 'parquet'; readonly input: Input }
  | { readonly format: 'array'; readonly name: string; readonly utf8: AsyncIterable<Uint8Array> }
  | { readonly format: 'ndjson' | 'delimited'; readonly lines: Lines }

export async function contentsOf(input: Input, settings: Settings): Promise<Contents> {
  if (formatOf(input) === 'parquet') return { format: 'parquet', input }
  const { name } = input
  const extension = extensionOf(name)
  const mayBeJson = !settings.separator && !settings.columns && extension !== 'csv' && extension !== 'tsv'
  const isNamedJson = JSON_EXTENSIONS.includes(extension)
  // An array may be all on one line, so it is known before the text is cut into lines.
  const { start, chunks: utf8 } = await peek(utf8Chunks(input, settings), 4096)
  const arrayStart = isNamedJson ? /^\s*\[/ : /^\s*\[\s*(\{\s*["}]|\]\s*$)/
  if (mayBeJson && arrayStart.test(decodeUtf8(start))) return { format: 'array', name, utf8 }
  const lines = await Lines.open(name, utf8, settings)
  const first = lines.top.find((line) => !/^\s*(#|\/\/|$)/.test(line)) ?? ''
  const isJson = mayBeJson && (isNamedJson || /^\s*\{\s*(["}]|$)/.test(first))
  return { format: isJson ? 'ndjson' : 'delimited', lines }
}

/** The columns in use of a file in any format. A library is loaded only for its own format. */
export async function readContents(contents: Contents, request: Request): Promise<RawFile> {
  switch (contents.format) {
    case 'parquet':
      return (await import('./parquet/rows.js')).readParquet(contents.input, request)
    case 'array':
      return readJson(itemsOf(contents.utf8, contents.name, request.settings), contents.name, 'item', request)
    case 'ndjson':
      return readJson(linesOf(contents.lines), contents.lines.name, 'line', request)
    case 'delimited':
      return (await import('./delimited/rows.js')).readDelimited(contents.lines, request)
  }
}
