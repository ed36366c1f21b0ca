// Bytes to lines of text. The encoding comes from a BOM, from the flag, or from each line by itself: were it guessed
// from the whole file, one person's row could change how every other key is spelled.
import { isAscii, isUtf8 } from 'node:buffer'
import { LaplaceError } from '../../base/errors.js'
import { invalidFile } from '../errors.js'
import type { Bytes } from './bytes.js'
import { MAX_ROW_IN_WORDS, MAX_ROW_LENGTH } from './table.js'

const LF = 10
const CR = 13

/** Whole lines, each ended by LF whatever ended it in the file. */
export interface Block {
  readonly text: string
  /** The number of the first line, from 1. */
  readonly line: number
}

export function countLineEnds(text: string): number {
  let count = 0
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++
  return count
}

export async function* readText(bytes: Bytes, flag: string | undefined, warnings: Set<string>): AsyncGenerator<Block> {
  const { name } = bytes
  const encoding = markedEncoding(bytes.start) ?? flag
  let line = 1

  async function* transcoded(): AsyncGenerator<Buffer> {
    const decoder = new TextDecoder(encoding, { fatal: true })
    try {
      for await (const chunk of bytes.chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }))
      yield Buffer.from(decoder.decode())
    } catch (error) {
      if (error instanceof LaplaceError) throw error
      throw invalidFile(`${name} is not valid ${encoding}, at or after line ${line}. --encoding names another.`, error)
    }
  }

  function decodeLineByLine(block: Buffer): string {
    const western = new TextDecoder('windows-1252')
    // Latin-1 maps bytes to characters one to one, so it serves to find the lines.
    const lines = withLineFeeds(block.toString('latin1')).split('\n')
    const decoded = lines.map((binary, index) => {
      const lineBytes = Buffer.from(binary, 'latin1')
      if (isUtf8(lineBytes)) return lineBytes.toString()
      if (encoding) throw invalidFile(`Line ${line + index} of ${name} is not valid UTF-8. --encoding names another.`)
      // Without `stream`, Node 20 takes Windows-1252 for Latin-1.
      return western.decode(lineBytes, { stream: true })
    })
    warnings.add(`Lines of ${name} that are not UTF-8 were read as Windows-1252. If that is wrong, give --encoding.`)
    return decoded.join('\n')
  }

  const tooLong = (): LaplaceError =>
    new LaplaceError('LIMIT_EXCEEDED', `Line ${line} of ${name} is longer than the limit of ${MAX_ROW_IN_WORDS}.`)

  let isFirst = true
  for await (let block of wholeLines(encoding && encoding !== 'utf-8' ? transcoded() : bytes.chunks, tooLong)) {
    if (isFirst && hasUtf8Mark(block)) block = block.subarray(3)
    isFirst = false
    const text = withLineFeeds(
      isAscii(block) ? block.toString('latin1') : isUtf8(block) ? block.toString() : decodeLineByLine(block),
    )
    yield { text, line }
    line += countLineEnds(text)
  }
}

function hasUtf8Mark(start: Buffer): boolean {
  return start[0] === 0xef && start[1] === 0xbb && start[2] === 0xbf
}

/** UTF-16 shows in its BOM, or else in the zero half of the header's first character. */
function markedEncoding(start: Buffer): string | undefined {
  if (hasUtf8Mark(start)) return 'utf-8'
  const [first, second] = start
  if ((first === 0xff && second === 0xfe) || (first > 0 && second === 0)) return 'utf-16le'
  if ((first === 0xfe && second === 0xff) || (first === 0 && second > 0)) return 'utf-16be'
  return undefined
}

function withLineFeeds(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text
}

/** Cuts the bytes after line ends, so that no character is split. Chunks are far shorter than the limit on a line. */
async function* wholeLines(chunks: AsyncIterable<Buffer>, tooLong: () => Error): AsyncGenerator<Buffer> {
  let held: Buffer[] = []
  let heldLength = 0
  let afterCr = false
  for await (const whole of chunks) {
    if (whole.length === 0) continue
    const chunk: Buffer = afterCr && whole[0] === LF ? whole.subarray(1) : whole
    afterCr = chunk.at(-1) === CR
    if (heldLength + chunk.length > MAX_ROW_LENGTH) {
      const firstEnd = chunk.findIndex((byte) => byte === LF || byte === CR)
      if (firstEnd < 0 || heldLength + firstEnd > MAX_ROW_LENGTH) throw tooLong()
    }
    const end = Math.max(chunk.lastIndexOf(LF), chunk.lastIndexOf(CR)) + 1
    if (end > 0) {
      yield Buffer.concat([...held, chunk.subarray(0, end)])
      held = []
      heldLength = 0
    }
    held.push(chunk.subarray(end))
    heldLength += chunk.length - end
  }
  if (heldLength > 0) yield Buffer.concat([...held, Buffer.of(LF)])
}
