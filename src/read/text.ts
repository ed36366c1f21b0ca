// Bytes to blocks of whole lines in UTF-8. The encoding is that of a BOM, or the one that was given, or else UTF-8: were
// it guessed, one person's row could change how other keys are spelled.
import type { LaplaceError } from '../base/errors.js'
import { withRoom } from '../base/growth.js'
import { decodeUtf8, validUtf8 } from '../columns/utf8.js'
import { invalidFile, MAX_ROW_IN_WORDS, MAX_ROW_LENGTH, pastLimit } from './errors.js'
import type { ByteChunks, Input } from './input.js'
import type { Settings } from './options.js'

/** How far down a header is looked for. */
export const SEARCHED_LINES = 100
/** A block, and all that is made of it, should stay in the second-level cache. */
const BLOCK_BYTES = 2 ** 18
const LF = 10
const CR = 13

const encoder = /* @__PURE__ */ new TextEncoder()

/** What bears on turning bytes into text. */
type TextSettings = Pick<Settings, 'encoding' | 'encodingAdvice' | 'columns' | 'headerLine' | 'spell'>

/** The error for bytes that are not text. `place` is such as "Line 3 of a.csv". */
function notValid(place: string, encoding: string, { spell, encodingAdvice }: TextSettings): LaplaceError {
  const usual = `Name its encoding, such as ${spell('encoding', 'windows-1252')} for a file from Excel in Western Europe or the Americas.`
  return invalidFile(`${place} is not valid ${encoding.toUpperCase()}. ${encodingAdvice ?? usual}`)
}

/** The encoding that a BOM names. */
export function markedEncoding([first, second, third]: Uint8Array): string | undefined {
  if (first === 0xef && second === 0xbb && third === 0xbf) return 'utf-8'
  if (first === 0xff && second === 0xfe) return 'utf-16le'
  return first === 0xfe && second === 0xff ? 'utf-16be' : undefined
}

/** A file's text in UTF-8, with no BOM. Bytes that are to be UTF-8 already are checked where they are used. */
export async function* utf8Chunks({ name, start, chunks }: Input, settings: TextSettings): AsyncGenerator<Uint8Array> {
  const { columns, headerLine, spell, encodingAdvice } = settings
  const marked = markedEncoding(start)
  // With no header, the first bytes may be one person's value, and so must not decide how the rest are read.
  const isMarkTrusted = !columns || headerLine !== undefined || (marked === 'utf-8' && !settings.encoding)
  const encoding = (isMarkTrusted ? marked : undefined) ?? settings.encoding
  if (encoding === undefined && (marked || start.subarray(0, 2).includes(0))) {
    const likely = marked ?? (start[0] === 0 ? 'utf-16be' : 'utf-16le')
    throw invalidFile(`${name} starts like UTF-16. ${encodingAdvice ?? `If it is, give ${spell('encoding', likely)}.`}`)
  }
  if (encoding === undefined || encoding === 'utf-8') {
    let markBytes = marked === 'utf-8' ? 3 : 0
    for await (const chunk of chunks) {
      yield chunk.subarray(markBytes)
      markBytes = Math.max(0, markBytes - chunk.length)
    }
    return
  }
  const decoder = new TextDecoder(encoding, { fatal: true })
  const converted = (bytes?: Uint8Array): Uint8Array => {
    try {
      return encoder.encode(decoder.decode(bytes, { stream: bytes !== undefined }))
    } catch {
      throw notValid(name, encoding, settings)
    }
  }
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += BLOCK_BYTES) yield converted(chunk.subarray(at, at + BLOCK_BYTES))
  }
  yield converted()
}

/** The same, as pieces of text that may end anywhere in a line. */
export async function* textChunks(utf8: ByteChunks, name: string, settings: TextSettings): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true })
  const decoded = (bytes?: Uint8Array): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined })
    } catch {
      throw notValid(name, 'utf-8', settings)
    }
  }
  for await (const chunk of utf8) {
    for (let at = 0; at < chunk.length; at += BLOCK_BYTES) yield decoded(chunk.subarray(at, at + BLOCK_BYTES))
  }
  decoded()
}

/** A file's whole text, or else a start of it that is longer than `most`. */
export async function readText(input: Input, most: number, settings: TextSettings): Promise<string> {
  let text = ''
  for await (const piece of textChunks(utf8Chunks(input, settings), input.name, settings)) {
    text += piece
    if (text.length > most) break
  }
  return text
}

/** A text file, read once as blocks of whole lines. */
export class Lines {
  readonly name: string
  /** The first lines. Those above the header's, where that was given, are left empty. */
  readonly top: string[] = []
  /** The number of the next block's first line, from 1. `decode` moves it on, and so must whatever else takes a block. */
  line = 1
  readonly #settings: Settings
  readonly #blocks: AsyncGenerator<Uint8Array>

  private constructor(name: string, utf8: ByteChunks, settings: Settings) {
    this.name = name
    this.#settings = settings
    this.#blocks = wholeLines(utf8, () =>
      pastLimit(`Line ${this.line} of ${name} is longer than the limit of ${MAX_ROW_IN_WORDS}.`),
    )
  }

  static async open(name: string, utf8: ByteChunks, settings: Settings): Promise<Lines> {
    const lines = new Lines(name, utf8, settings)
    const { top } = lines
    const firstLine = settings.headerLine ?? 1
    for (let length = 0; top.length < firstLine + 2 * SEARCHED_LINES && length <= MAX_ROW_LENGTH; ) {
      const next = await lines.#blocks.next()
      if (next.done) break
      for (const line of lines.decode(next.value).slice(0, -1).split('\n')) {
        top.push(top.length + 1 < firstLine ? '' : line)
        length += top[top.length - 1].length
      }
    }
    return lines
  }

  /** The rest of the file, from a line in `top` on. Each block is overwritten by the next. */
  async *from(line: number): AsyncGenerator<Uint8Array> {
    this.line = line
    yield encoder.encode([...this.top.slice(line - 1), ''].join('\n'))
    yield* this.#blocks
  }

  /** A block's text, with each line ended by LF whatever ended it in the file. */
  decode(block: Uint8Array): string {
    const text = withLineFeeds(this.check(block))
    this.line += countLineEnds(text)
    return text
  }

  /** A block's text, if it is valid. */
  check(block: Uint8Array): string {
    const text = validUtf8(block)
    if (text !== undefined) return text
    const encoded = encoder.encode(decodeUtf8(block))
    const valid = block.subarray(
      0,
      block.findIndex((byte, at) => byte !== encoded[at]),
    )
    const line = this.line + countLineEnds(withLineFeeds(decodeUtf8(valid)))
    throw notValid(`Line ${line} of ${this.name}`, 'utf-8', this.#settings)
  }
}

export const countLineEnds = (text: string): number => occurrences(text, '\n')

export function occurrences(text: string, character: string): number {
  let count = 0
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) count++
  return count
}

function withLineFeeds(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text
}

/** Cuts the bytes after line ends, so that no character is split. */
async function* wholeLines(chunks: ByteChunks, tooLong: () => Error): AsyncGenerator<Uint8Array> {
  const mostHeld = MAX_ROW_LENGTH + 2
  let buffer = new Uint8Array(0)
  let held = 0
  let wanted = BLOCK_BYTES
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; ) {
      const part = chunk.subarray(at, at + wanted - held)
      buffer = withRoom(buffer, held + part.length)
      buffer.set(part, held)
      held += part.length
      at += part.length
      if (held < wanted) continue
      // A CR at the very end may be the first half of a CRLF.
      let end = buffer[held - 1] === CR ? held - 1 : held
      while (end > 0 && buffer[end - 1] !== LF && buffer[end - 1] !== CR) end--
      if (end === 0 && held === mostHeld) throw tooLong()
      if (end > 0) yield buffer.subarray(0, end)
      buffer.copyWithin(0, end, held)
      held -= end
      wanted = Math.min(Math.max(BLOCK_BYTES, 2 * held), mostHeld)
    }
  }
  if (held === 0) return
  buffer = withRoom(buffer, held + 1)
  if (buffer[held - 1] !== LF) buffer[held++] = LF
  yield buffer.subarray(0, held)
}
