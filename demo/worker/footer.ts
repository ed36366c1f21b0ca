// Notes and totals below a table. The reader takes every line for a row, so a footer is cut off before it reads.
import { markedEncoding } from '../../src/read/text.js'
import type { NumberedLine } from '../shared/problem.js'
import { isFilled, MOST_FOOTER_LINES } from '../shared/reading.js'

export interface LastLine extends NumberedLine {
  /** The place of its first byte. */
  readonly start: number
}

/** Blank lines may follow a footer, or lie inside it. */
const SEARCHED_LINES = 1000

/** The last lines that are not blank, numbered as the reader numbers them. A compressed file shows none. */
export async function lastLinesOf(file: Blob, givenEncoding: string | undefined): Promise<LastLine[]> {
  const bytes = new Uint8Array(await file.arrayBuffer())
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return []
  const encoding = markedEncoding(bytes) ?? givenEncoding ?? 'utf-8'
  const isWide = encoding.startsWith('utf-16')
  const codes = isWide ? new Uint16Array(bytes.buffer, 0, bytes.length >> 1) : bytes
  const [LF, CR] = encoding === 'utf-16be' ? [0x0a00, 0x0d00] : [0x0a, 0x0d]

  // A ring of where the latest lines start.
  const starts = new Uint32Array(SEARCHED_LINES)
  let count = 1
  for (let at = 0; at < codes.length; at++) {
    const isEnd = codes[at] === LF || (codes[at] === CR && codes[at + 1] !== LF)
    if (isEnd) starts[count++ % SEARCHED_LINES] = (at + 1) * codes.BYTES_PER_ELEMENT
  }
  const decoder = new TextDecoder(encoding)
  const lines: LastLine[] = []
  let end = bytes.length
  for (let line = count; line > Math.max(0, count - SEARCHED_LINES) && lines.length < MOST_FOOTER_LINES; line--) {
    const start = starts[(line - 1) % SEARCHED_LINES]
    const text = decoder.decode(bytes.subarray(start, end)).trim()
    if (isFilled(text)) lines.unshift({ line, text, start })
    end = start
  }
  return lines
}

/** How many bytes come before a footer of so many lines. */
export async function endBefore(file: Blob, lines: number, encoding: string | undefined): Promise<number> {
  const first = (await lastLinesOf(file, encoding)).at(-lines)
  if (first) return first.start
  throw new Error('A footer of that length cannot be left out: the file is shorter, or is compressed.')
}
