// Bytes to lines of text. The encoding comes from a BOM, from the flag, or from each line by itself: were it guessed
// from the whole file, one person's row could change how every other key is spelled.

import { LaplaceError } from '../base/errors.js'
import { withRoom } from '../base/growth.js'
import { isDecodedWhole } from '../columns/key-text.js'
import { decodeUtf8 } from '../columns/utf8.js'
import { invalidFile, pastLimit } from './errors.js'
import { extensionOf } from './format.js'
import { type Dialect, type Input, MAX_ROW_IN_WORDS, MAX_ROW_LENGTH, prepend } from './table.js'

/** How far down a header is looked for. */
export const SEARCHED_LINES = 100
const LF = 10
const CR = 13
const STARTS_JSON = /^(\[\s*)?\{\s*(["}]|$)/

/** Whole lines, each ended by LF whatever ended it in the file. */
export interface Block {
  readonly text: string
  /** The number of the first line, from 1. */
  readonly line: number
}

/** A text file whose first lines have been read. */
export interface Text {
  readonly name: string
  /** The first lines. Those above --header-line are left empty. */
  readonly top: readonly string[]
  readonly isJson: boolean
  /** The rest of the file, from a line in `top` on. It can be read once. */
  from(line: number): AsyncIterable<Block>
}

export async function openText(input: Input, dialect: Dialect, warnings: Set<string>): Promise<Text> {
  const blocks = readBlocks(input, dialect, warnings)
  const firstLine = dialect.headerLine ?? 1
  const top: string[] = []
  for (let length = 0; top.length < firstLine + 2 * SEARCHED_LINES && length <= MAX_ROW_LENGTH; ) {
    const next = await blocks.next()
    if (next.done) break
    for (const line of next.value.text.slice(0, -1).split('\n')) {
      top.push(top.length + 1 < firstLine ? '' : line)
      length += top[top.length - 1].length
    }
  }
  const extension = extensionOf(input.name) ?? ''
  const isDelimited = dialect.separator || dialect.columns || ['csv', 'tsv'].includes(extension)
  const start = top.filter((line) => !/^\s*(#|\/\/|$)/.test(line)).slice(0, 3)
  const isJson = !isDelimited && (['ndjson', 'jsonl'].includes(extension) || STARTS_JSON.test(start.join('').trim()))
  const from = (line: number): AsyncIterable<Block> =>
    prepend({ text: [...top.slice(line - 1), ''].join('\n'), line }, blocks)
  return { name: input.name, top, isJson, from }
}

export const countLineEnds = (text: string): number => occurrences(text, '\n')

export function occurrences(text: string, character: string): number {
  let count = 0
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) count++
  return count
}

const encoder = new TextEncoder()

/** Undefined if the bytes are not valid UTF-8. */
export function utf8Text(bytes: Uint8Array): string | undefined {
  const text = decodeUtf8(bytes)
  return isDecodedWhole(bytes, text) ? text : undefined
}

async function* readBlocks(input: Input, dialect: Dialect, warnings: Set<string>): AsyncGenerator<Block> {
  const { name, encodingAdvice } = input
  const remedy = encodingAdvice ?? '--encoding names another.'
  const encoding = encodingOf(input, dialect)
  let line = 1

  async function* transcoded(): AsyncGenerator<Uint8Array> {
    const decoder = new TextDecoder(encoding, { fatal: true })
    try {
      for await (const chunk of input.chunks) yield encoder.encode(decoder.decode(chunk, { stream: true }))
      yield encoder.encode(decoder.decode())
    } catch (error) {
      if (error instanceof LaplaceError) throw error
      throw invalidFile(`${name} is not valid ${encoding}, at or after line ${line}. ${remedy}`, error)
    }
  }

  function decodeLineByLine(block: Uint8Array): string {
    const western = new TextDecoder('windows-1252')
    let text = ''
    for (let start = 0, end = 0; start < block.length; start = end) {
      // ASCII is the same in both, so a part runs on to the end of the next line that holds anything else.
      while (end < block.length && block[end] < 128) end++
      const ascii = end
      while (end < block.length && block[end] !== LF && block[end] !== CR) end++
      const part = utf8Text(block.subarray(start, end))
      if (part === undefined && encoding) {
        const at = line + countLineEnds(withLineFeeds(decodeUtf8(block.subarray(0, ascii))))
        throw invalidFile(`Line ${at} of ${name} is not valid UTF-8. ${remedy}`)
      }
      // Without `stream`, Node 20 takes Windows-1252 for Latin-1.
      text += part ?? western.decode(block.subarray(start, end), { stream: true })
    }
    const advice = encodingAdvice ?? 'If that is wrong, give --encoding.'
    warnings.add(`Lines of ${name} that are not UTF-8 were read as Windows-1252. ${advice}`)
    return text
  }

  const tooLong = (): Error => pastLimit(`Line ${line} of ${name} is longer than the limit of ${MAX_ROW_IN_WORDS}.`)
  for await (const bytes of wholeLines(encoding && encoding !== 'utf-8' ? transcoded() : input.chunks, tooLong)) {
    const decoded = withLineFeeds(utf8Text(bytes) ?? decodeLineByLine(bytes))
    const text = line === 1 ? decoded.replace(/^\ufeff/, '') : decoded
    yield { text, line }
    line += countLineEnds(text)
  }
}

/** UTF-16 shows in its BOM, or else in the zero half of the header's first character. */
export function encodingOf({ name, start }: Input, { encoding, columns, headerLine }: Dialect): string | undefined {
  const [first, second, third] = start
  let marked: string | undefined
  if (first === 0xef && second === 0xbb && third === 0xbf) marked = 'utf-8'
  if ((first === 0xff && second === 0xfe) || (first > 0 && second === 0)) marked = 'utf-16le'
  if ((first === 0xfe && second === 0xff) || (first === 0 && second > 0)) marked = 'utf-16be'
  if (!columns || headerLine) return marked ?? encoding
  // With no header, the first bytes may be one person's value.
  if (encoding || !marked || marked === 'utf-8') return encoding ?? marked
  throw invalidFile(`${name} starts like UTF-16. With --columns, say so: give --encoding ${marked}.`)
}

function withLineFeeds(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text
}

/** Cuts the bytes after line ends, so that no character is split. Each part is overwritten by the next. */
async function* wholeLines(chunks: Input['chunks'], tooLong: () => Error): AsyncGenerator<Uint8Array> {
  let buffer = new Uint8Array(0)
  let held = 0
  let afterCr = false
  const hold = (bytes: Uint8Array): Uint8Array => {
    buffer = withRoom(buffer, held + bytes.length)
    buffer.set(bytes, held)
    held += bytes.length
    return buffer.subarray(0, held)
  }
  const isLineEnd = (byte: number): boolean => byte === LF || byte === CR
  for await (const whole of chunks) {
    if (whole.length === 0) continue
    const chunk: Uint8Array = afterCr && whole[0] === LF ? whole.subarray(1) : whole
    afterCr = chunk.at(-1) === CR
    const end = chunk.findLastIndex(isLineEnd) + 1
    if (held + (end > 0 ? chunk.findIndex(isLineEnd) : chunk.length) > MAX_ROW_LENGTH) throw tooLong()
    if (end > 0) {
      yield hold(chunk.subarray(0, end))
      held = 0
    }
    hold(chunk.subarray(end))
  }
  if (held > 0) yield hold(Uint8Array.of(LF))
}
