// The rows of CSV, TSV and their kin.
import { type Chunk, chunkOf } from '../../columns/column.js'
import { decodeUtf8 } from '../../columns/utf8.js'
import { invalidFile, MAX_ROW_IN_WORDS, MAX_ROW_LENGTH, pastLimit } from '../errors.js'
import { foldName } from '../names.js'
import type { RawFile, RawRows, Request } from '../raw.js'
import { countLineEnds, type Lines } from '../text.js'
import { looksLikeTotal, totalsIn } from '../totals.js'
import { findHeader, type Header } from './header.js'
import { filledWidth, isBlank, type Parser, parserFor, SPACES } from './parser.js'
import { splitterFor } from './splitter.js'

export function readDelimited(lines: Lines, request: Request, header: Header = findHeader(lines, request)): RawFile {
  const { line, nextLine, separator } = header
  return {
    name: lines.name,
    parts: new RowReader(lines, header, request).parts(),
    positionName: 'line',
    pointMayGroup: separator === ';',
    hint: (_, position) =>
      line && position === nextLine
        ? `If that line is part of the header, give ${request.settings.spell('headerRows', nextLine - line + 1)}.`
        : undefined,
  }
}

class RowReader {
  private readonly file: string
  private readonly parse: Parser
  /** Whether the header is a lone name that may be a title, so that each row must be searched for separators. */
  private readonly mayBeTitle: boolean
  /** The fields to take: those in use, and then all of them if totals are looked for. */
  private readonly places: readonly number[]
  /** The text of a row whose quote is still open, and its length when it was last parsed. */
  private open = ''
  private parsedLength = 0
  /** The line that the text not yet parsed starts on. */
  private line: number
  /** Only the last of all is looked at, so it is parsed only then. */
  private lastRow = (): readonly string[] => []

  constructor(
    private readonly lines: Lines,
    private readonly header: Header,
    private readonly request: Request,
  ) {
    this.file = lines.name
    this.parse = parserFor(header.separator, header.quotes)
    this.places = request.findsTotals ? [...header.places, ...header.names.keys()] : header.places
    this.line = header.nextLine
    this.mayBeTitle = header.isAssumed && header.names.length === 1 && !request.settings.separator
  }

  async *parts(): AsyncGenerator<RawRows> {
    const { lines, header, request } = this
    const split = this.mayBeTitle ? undefined : await splitterFor(header, this.places)
    for await (const block of lines.from(header.nextLine)) {
      const plain = this.open === '' ? split?.(block) : undefined
      if (plain) {
        if (!plain.isAscii) lines.check(block)
        const [first, lastLine] = [lines.line, block.slice(block.subarray(0, -1).lastIndexOf(10) + 1)]
        this.lastRow = () => this.parse(decodeUtf8(lastLine)).rows[0]
        this.line = lines.line += plain.rows
        yield this.rawRows(plain.rows, plain.columns, (row) => first + row)
        continue
      }
      this.open += lines.decode(block)
      // A row with an open quote is parsed again only when the text has doubled, which keeps the time linear.
      if (this.open.length > Math.min(2 * this.parsedLength, MAX_ROW_LENGTH)) yield this.parseOpen()
    }
    if (this.open !== '') yield this.parseOpen()
    if (this.open !== '')
      throw invalidFile(`Line ${this.line} of ${this.file} opens a quote that is never closed. ${this.literalQuotes()}`)
    if (!request.findsTotals && looksLikeTotal(this.lastRow().find((field) => field.trim() !== '') ?? '')) {
      const where = request.settings.spell('where')
      request.warnings.add(
        `The last row of ${this.file} looks like a total. If it is, see that ${where} leaves it out.`,
      )
    }
  }

  private rawRows(rows: number, columns: readonly Chunk[], positionOf: RawRows['positionOf']): RawRows {
    const { places, names } = this.header
    const totals = columns.slice(places.length).flatMap((chunk, place) => {
      const wanted = this.request.wanted[places.indexOf(place)]
      return totalsIn(wanted ?? names[place], chunk)
    })
    return { rows, columns: columns.slice(0, places.length), totals, positionOf }
  }

  private parseOpen(): RawRows {
    const text = this.open
    const { rows, rest, badRow } = this.parse(text)
    const starts = startingLines(rows, this.line, text.includes('"') ? countLineEnds(text) : rows.length)
    if (badRow !== undefined) {
      throw invalidFile(
        `Line ${starts[badRow]} of ${this.file} has a quote that is not closed where its field ends. Inside a quoted field, a quote must be written twice. ${this.literalQuotes()}`,
      )
    }
    if (!this.header.quotes && starts[rows.length] > this.line + rows.length) this.checkSpans(text.split('\n'), starts)
    this.open = rest
    this.parsedLength = rest.length
    this.line = starts[rows.length]
    if (rest.length <= MAX_ROW_LENGTH) return this.pick(rows, starts)
    throw pastLimit(
      `Line ${this.line} of ${this.file} opens a quote that is not closed within the limit of ${MAX_ROW_IN_WORDS} for a row. ${this.literalQuotes()}`,
    )
  }

  private literalQuotes(): string {
    return `If quotes are plain text in this file, give ${this.request.settings.spell('quotes', 'none')}.`
  }

  private pick(rows: readonly string[][], starts: readonly number[]): RawRows {
    const { names, isAssumed } = this.header
    const kept: string[][] = []
    const positions: number[] = []
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index]
      const lead = row[0].charCodeAt(0)
      // Most rows start with a printable ASCII character, and so are not blank.
      const isPlain = lead > 32 && lead < 127
      if (!isPlain && isBlank(row)) continue
      if (row.length !== names.length && !this.fits(row)) throw this.wrongWidth(row, starts[index])
      if (this.mayBeTitle && /[;\t|]/.test(row[0]))
        throw this.misfit(starts[index], 'has a separator, but the header has none')
      if (row[0].trim() === names[0] && this.repeatsHeader(row)) {
        if (isAssumed) throw this.misfit(starts[index], 'is the same as the header')
        // Files that were joined end to end hold their header again. In one column, that could be a value.
        if (row.length > 1) continue
      }
      kept.push(row)
      positions.push(starts[index])
    }
    const last = kept.at(-1)
    if (last) this.lastRow = () => last
    const columns = this.places.map((place) => chunkOf(kept.map((row) => row[place])))
    return this.rawRows(kept.length, columns, (row) => positions[row])
  }

  private fits(fields: readonly string[]): boolean {
    return fields.length >= this.header.leastFields && filledWidth(fields) <= this.header.names.length
  }

  /**
   * In a file written with no thought for quotes, one person's `"a` and `b"` would hide every row between them. So no
   * line of a row, but its first, may be one that could be read as a row by itself.
   */
  private checkSpans(texts: readonly string[], starts: readonly number[]): void {
    for (let row = 0; row + 1 < starts.length; row++) {
      for (let line = starts[row] + 1; line < starts[row + 1]; line++) {
        if (!this.couldBeRow(`${texts[line - starts[0]]}\n`)) continue
        const { spell } = this.request.settings
        throw invalidFile(
          `Lines ${starts[row]} to ${starts[row + 1] - 1} of ${this.file} are ambiguous: they may be several rows, or one with line breaks in quotes. ` +
            `Give ${spell('quotes', 'none')} if quotes are plain text in this file, or ${spell('quotes', 'double')} if they enclose fields.`,
        )
      }
    }
  }

  private couldBeRow(line: string): boolean {
    const { separator, leastFields } = this.header
    const fields = separator === SPACES ? line.trim().split(/[ \t]+/) : line.split(separator)
    if (fields.length < leastFields || isBlank(fields)) return false
    if (this.fits(fields)) return true
    // It has too many separators, but its own quotes may hold some of them.
    const { rows, rest } = this.parse(line)
    return rest !== '' || this.fits(rows[0])
  }

  private repeatsHeader(row: readonly string[]): boolean {
    return row.every((field, place) => foldName(field) === foldName(this.header.names[place] ?? ''))
  }

  /** The error for a row that casts doubt on a header which no name confirms. */
  private misfit(line: number, fault: string): Error {
    const { spell } = this.request.settings
    return invalidFile(
      `Line ${line} of ${this.file} ${fault}. With no column in use, line ${this.header.line} was taken as the header. ` +
        `Say where it is with ${spell('headerLine')}, give ${spell('separator')}, or if there is none give ${spell('columns')}.`,
    )
  }

  private wrongWidth(row: readonly string[], line: number): Error {
    const { names, places, separator, isAssumed } = this.header
    const { spell } = this.request.settings
    const fields = row.length === 1 ? '1 field' : `${row.length} fields`
    if (isAssumed) return this.misfit(line, `has ${fields}, but the header has ${names.length}`)
    const lost = places.find((place) => place >= row.length)
    const isGiven = this.header.line === undefined
    const fault =
      lost === undefined || isGiven
        ? `but ${isGiven ? spell('columns') : `the header on line ${this.header.line}`} has ${names.length}`
        : `too few to hold the column "${names[lost]}"`
    const advice = isGiven
      ? `Name every column, and give ${spell('separator')} if it is not a comma.`
      : separator === SPACES
        ? `Fields were split at spaces, as in the header. If that is wrong, give ${spell('separator')} or ${spell('headerLine')}.`
        : row.length > names.length
          ? `A field that holds the separator must be in quotes. If the header is on another line, give ${spell('headerLine')}.`
          : ''
    return invalidFile(`Line ${line} of ${this.file} has ${fields}, ${fault}. ${advice}`.trimEnd())
  }
}

/** The line that each row starts on, and then the line after the last. */
function startingLines(rows: readonly string[][], first: number, lineEnds: number): number[] {
  const spansLines = lineEnds !== rows.length
  const lines = [first]
  let line = first
  for (const row of rows) {
    if (spansLines) for (const field of row) line += countLineEnds(field)
    lines.push(++line)
  }
  return lines
}
