// CSV, TSV and their kin.
import { invalidFile, pastLimit } from './errors.js'
import { filledWidth, fillsNames, isBlank, NO_SEPARATOR, SPACES, splitter } from './fields.js'
import type { Header } from './header.js'
import { foldName } from './names.js'
import { plainRows } from './plain-rows.js'
import { type Batch, MAX_ROW_IN_WORDS, MAX_ROW_LENGTH, type Table } from './table.js'
import { type Block, countLineEnds, type Text } from './text.js'
import { looksLikeTotal } from './values.js'

/** Files with these separators follow RFC 4180 as a rule. Those with tabs or bars often do not. */
export const QUOTED_BY_CUSTOM: readonly string[] = [',', ';', SPACES, NO_SEPARATOR]
const LITERAL_QUOTES = 'If quotes are plain text in this file, give --quotes none.'

export function readDelimited(text: Text, header: Header, warnings: Set<string>): Table {
  const { line, nextLine, separator } = header
  return {
    name: text.name,
    batches: new RowReader(header, text.name, warnings).batches(text.from(nextLine)),
    positionName: 'line',
    pointMayGroup: separator === ';',
    hint: (_, position) =>
      line && position === nextLine
        ? `If that line is part of the header, give --header-rows ${nextLine - line + 1}.`
        : undefined,
  }
}

class RowReader {
  /** Only the last of all is looked at, so it is split only then. */
  private lastRow = (): readonly string[] => []

  constructor(
    private readonly header: Header,
    private readonly file: string,
    private readonly warnings: Set<string>,
  ) {}

  async *batches(blocks: AsyncIterable<Block>): AsyncGenerator<Batch> {
    const { header } = this
    const split = splitter(header.separator, header.quotes)
    let text = ''
    let openLength = 0
    let line = header.nextLine
    const parse = (): Batch => {
      const plain = plainRows(text, line, header)
      if (plain) {
        const lastLine = text.slice(text.lastIndexOf('\n', text.length - 2) + 1)
        if (plain.rows > 0) this.lastRow = () => split(lastLine).rows[0]
        text = ''
        line += plain.rows
        return plain
      }
      const { rows, rest, badRow } = split(text)
      const lines = startingLines(rows, line, text.includes('"') ? countLineEnds(text) : rows.length)
      if (badRow !== undefined) {
        throw invalidFile(
          `Line ${lines[badRow]} of ${this.file} has a quote that is not closed where its field ends. Inside a quoted field, a quote must be written twice. ${LITERAL_QUOTES}`,
        )
      }
      text = rest
      openLength = rest.length
      line = lines[rows.length]
      if (openLength <= MAX_ROW_LENGTH) return this.pick(rows, lines)
      throw pastLimit(
        `Line ${line} of ${this.file} opens a quote that is not closed within the limit of ${MAX_ROW_IN_WORDS} for a row. ${LITERAL_QUOTES}`,
      )
    }
    for await (const block of blocks) {
      text += block.text
      // A row with an open quote is parsed again only when the text has doubled, which keeps the time linear.
      if (text.length > Math.min(2 * openLength, MAX_ROW_LENGTH)) yield parse()
    }
    yield parse()
    if (text !== '')
      throw invalidFile(`Line ${line} of ${this.file} opens a quote that is never closed. ${LITERAL_QUOTES}`)
    if (looksLikeTotal(this.lastRow().find((field) => field.trim() !== '') ?? '')) {
      this.warnings.add(`The last row of ${this.file} looks like a total. If it is, see that --where leaves it out.`)
    }
  }

  private pick(rows: readonly string[][], lines: readonly number[]): Batch {
    const { places, leastFields, names } = this.header
    const kept: string[][] = []
    const positions: number[] = []
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index]
      if (lines[index + 1] > lines[index] + 1) this.checkSpan(row, lines[index], lines[index + 1] - 1)
      const lead = row[0].charCodeAt(0)
      // Most rows start with a printable ASCII character, and so are not blank.
      const isPlain = lead > 32 && lead < 127
      if (!isPlain && isBlank(row)) continue
      if (row.length !== names.length && (row.length < leastFields || filledWidth(row) > names.length)) {
        throw this.wrongWidth(row, lines[index])
      }
      if ((!isPlain || row[0] === names[0]) && this.repeatsHeader(row)) continue
      kept.push(row)
      positions.push(lines[index])
    }
    const last = kept.at(-1)
    if (last) this.lastRow = () => last
    const columns = places.map((place) => kept.map((row) => row[place]))
    return { rows: kept.length, columns, positionOf: (row) => positions[row] }
  }

  /**
   * In a file written with no thought for quotes, one person's `"a` and `b"` would hide every row between them. Such a
   * span starts and ends with a line that could be a row.
   */
  private checkSpan(row: readonly string[], first: number, last: number): void {
    const { separator, quotes, names, leastFields } = this.header
    if (quotes) return
    const text = row.join(separator)
    const ends = [text.slice(0, text.indexOf('\n')), text.slice(text.lastIndexOf('\n') + 1)].map((line) =>
      line.split(separator),
    )
    if (ends.some((fields) => fields.length < leastFields || filledWidth(fields) > names.length)) return
    const advice =
      'Give --quotes none if quotes are plain text in this file, or --quotes double if they enclose fields.'
    if (!QUOTED_BY_CUSTOM.includes(separator)) {
      throw invalidFile(
        `Lines ${first} to ${last} of ${this.file} are ambiguous: they may be several rows, or one with line breaks in quotes. ${advice}`,
      )
    }
    if (!ends.every((fields) => fillsNames(fields, names))) return
    this.warnings.add(`Lines of ${this.file} that look like rows were read as part of one quoted field. ${advice}`)
  }

  /** Files that were joined end to end hold their header again. */
  private repeatsHeader(row: readonly string[]): boolean {
    const { names } = this.header
    if (row.length < 2 || row[0].trim() !== names[0]) return false
    return row.every((field, place) => foldName(field) === foldName(names[place] ?? ''))
  }

  private wrongWidth(row: readonly string[], line: number): Error {
    const { names, places, separator } = this.header
    const lost = places.find((place) => place >= row.length)
    const isGiven = this.header.line === undefined
    const fault =
      lost === undefined || isGiven
        ? `but ${isGiven ? '--columns' : `the header on line ${this.header.line}`} has ${names.length}`
        : `too few to hold the column "${names[lost]}"`
    const advice = isGiven
      ? 'Name every column, and give --separator if it is not a comma.'
      : separator === SPACES
        ? 'Fields were split at spaces, as in the header. If that is wrong, give --separator or --header-line.'
        : row.length > names.length
          ? 'A field that holds the separator must be in quotes. If the header is on another line, give --header-line.'
          : ''
    const fields = row.length === 1 ? '1 field' : `${row.length} fields`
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
