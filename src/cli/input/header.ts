// Finds the header of a delimited file, below any titles and comments, and with it the separator.
//
// The header is the first line that names every column in use. Nothing is sniffed from the rows, since one person's row
// could then change how all the others are read. The search ends at the first line that can be a row of the header
// found. A title or comment that names the columns gives way to a later line, but never if the rows fit it too. So a
// row can at worst make the run fail, as any malformed row can.
import { invalidFile, usageError } from '../errors.js'
import { filledWidth, fillsNames, isBlank, NO_SEPARATOR, SPACES, splitter } from './fields.js'
import { isSameColumn, missingColumn, placesOf, repeatedColumn } from './names.js'
import type { Dialect, Quotes } from './table.js'
import { countLineEnds } from './text.js'

/** How far down the header is looked for. */
export const SEARCHED_LINES = 100
const MAX_COLUMNS = 100_000
const MAX_HEADER_LENGTH = 2 ** 20
const MAX_LINES_IN_NAMES = 20
const SEPARATORS = [',', ';', '\t', '|']

export interface Header {
  readonly separator: string
  readonly quotes?: Quotes | undefined
  readonly names: readonly string[]
  /** The field of each column in use. */
  readonly places: readonly number[]
  /** The number of its first line, and of the line after its last. */
  readonly line: number
  readonly nextLine: number
  /** The fewest fields that a row may have. */
  readonly leastFields: number
}

/** A line, read as a header in one way. */
interface Reading {
  readonly separator: string
  readonly names: readonly string[]
  /** For each column in use, the fields that bear its name. */
  readonly matches: readonly (readonly number[])[]
  readonly start: number
  readonly end: number
  readonly isComment: boolean
}

export function findHeader(lines: readonly string[], wanted: readonly string[], file: string, flags: Dialect): Header {
  return new HeaderSearch(lines, wanted, file, flags).find()
}

const isComment = (line: string): boolean => /^\s*(#(?![,;|\t])|\/\/)/.test(line)
const isEmpty = (line: string): boolean => /^[\s,;|]*$/.test(line.replaceAll('""', ''))
const named = ({ names }: Reading): number => names.filter((name) => name !== '').length
const matched = ({ matches }: Reading): number => matches.filter((places) => places.length > 0).length
const hasSeparator = ({ separator }: Reading): boolean => separator !== SPACES && separator !== NO_SEPARATOR

class HeaderSearch {
  private readonly separator: string | undefined
  /** The indexes of the lines that may start the header. */
  private readonly starts: number[]

  constructor(
    private readonly lines: readonly string[],
    private readonly wanted: readonly string[],
    private readonly file: string,
    private readonly flags: Dialect,
  ) {
    // Excel takes the separator from such a first line.
    const declared = /^"?sep=(.)"?\s*$/i.exec(lines[0] ?? '')?.[1]
    this.separator = flags.separator ?? declared
    const searched = [...lines.slice(0, SEARCHED_LINES).keys()].slice(declared ? 1 : 0)
    this.starts = (flags.headerLine ? [flags.headerLine - 1] : searched).filter((at) => !isEmpty(lines[at] ?? ''))
  }

  find(): Header {
    let found: Reading | undefined
    let passedOne = false
    for (const start of this.starts) {
      if (found && start < found.end) continue
      const next = this.candidateAt(start)
      if (!found) {
        if (next && this.standsAmongRows(next)) throw this.notFound(start)
        if (next && this.wanted.length === 0) this.checkCommentAbove(next)
        found = next
        continue
      }
      const fits = this.isRowOf(found, start)
      if (next && this.displaces(next, found, fits)) [found, passedOne] = [next, true]
      else if (fits && !(found.isComment && isComment(this.lines[start]))) break
    }
    if (!found) throw this.notFound(Number.POSITIVE_INFINITY)

    const places = found.matches.map(([place, another], column) => {
      if (another !== undefined) throw repeatedColumn(this.wanted[column], this.file)
      return place
    })
    // The flags were checked against each other by name, which a second name for a column would get round.
    for (const [column, name] of this.wanted.entries()) {
      const first = this.wanted[places.indexOf(places[column])]
      if (isSameColumn(first, name)) continue
      throw usageError(`"${first}" and "${name}" are the same column of ${this.file}. Call it by one name.`)
    }
    const { separator, names } = found
    // An empty field leaves no trace between spaces. And if a row has passed for the header, the true rows must not fit.
    const leastFields = separator === SPACES || passedOne ? filledWidth(names) : Math.max(0, ...places) + 1
    return {
      separator,
      quotes: this.flags.quotes,
      names,
      places,
      leastFields,
      line: found.start + 1,
      nextLine: found.end + 1,
    }
  }

  /** Whether `earlier` was only a title or comment that names the columns, such as "Visits by region". */
  private displaces(later: Reading, earlier: Reading, fitsAsRow: boolean): boolean {
    if (this.wanted.length === 0) return !hasSeparator(earlier) && hasSeparator(later)
    if (later.separator === earlier.separator && filledWidth(later.names) === filledWidth(earlier.names)) {
      if (String(later.matches) !== String(earlier.matches)) throw this.eitherHeader(earlier.start, later.start)
      // Both read the rows alike, so all that is at stake is the lines between them, which would be lost.
      if (earlier.isComment && this.startsFrom(earlier.end, later.start).some((at) => this.fills(earlier, at))) {
        throw this.eitherHeader(earlier.start, later.start)
      }
      return earlier.isComment
    }
    const isLikelier =
      earlier.isComment ||
      (later.separator !== NO_SEPARATOR && !later.isComment && !(fitsAsRow && hasSeparator(earlier)))
    if (isLikelier && this.headsTheRows(earlier, later)) throw this.eitherHeader(earlier.start, later.start)
    return isLikelier
  }

  /** Whether most lines below `earlier` are its rows, so that `later` may be one person's row among them. */
  private headsTheRows(earlier: Reading, later: Reading): boolean {
    // Any line is a row of one column, but such rows do not fit a wider header, so the run fails.
    if (earlier.separator === NO_SEPARATOR) return false
    const others = [...this.startsFrom(earlier.end, later.start), ...this.startsFrom(later.end, SEARCHED_LINES)]
    return 2 * others.filter((at) => this.fills(earlier, at)).length > others.length
  }

  /** With no name to go by, a header that starts with # looks like a comment, and the first row like the header. */
  private checkCommentAbove(reading: Reading): void {
    const above = reading.start - 1
    if (!hasSeparator(reading) || !this.starts.includes(above) || !isComment(this.lines[above])) return
    if (this.fills(reading, above) && !this.isProse(above, reading)) throw this.eitherHeader(above, reading.start)
  }

  private eitherHeader(first: number, second: number): Error {
    return invalidFile(
      `Line ${first + 1} and line ${second + 1} of ${this.file} could each be the header. Say which with --header-line.`,
    )
  }

  private startsFrom(first: number, end: number): number[] {
    return this.starts.filter((at) => at >= first && at < end)
  }

  private fills({ separator, names }: Reading, at: number): boolean {
    const fields = this.rowAt(at, separator)?.fields
    return fields !== undefined && fillsNames(fields, names)
  }

  /** Prose has a space after its commas. */
  private isProse(at: number, { start, separator }: Reading): boolean {
    return this.lines[at].includes(`${separator} `) && !this.lines[start].includes(`${separator} `)
  }

  /** Whether a full table is already under way above, so that a value merely happens to spell a column's name. */
  private standsAmongRows(reading: Reading): boolean {
    const { start, separator, names } = reading
    if (separator === SPACES || this.wanted.length === 0) return false
    const isFullRow = (at: number): boolean => {
      if (!this.starts.includes(at) || isComment(this.lines[at]) || this.isProse(at, reading)) return false
      const fields = this.rowAt(at, separator)?.fields ?? []
      return new Set(fields.filter((field) => field !== '')).size === filledWidth(names)
    }
    // One column is easily spelled by chance. For several, a single full line above is taken for a title.
    return isFullRow(start - 1) && ((this.wanted.length === 1 && separator !== NO_SEPARATOR) || isFullRow(start - 2))
  }

  private isRowOf({ separator, names, matches }: Reading, start: number): boolean {
    const fields = this.rowAt(start, separator)?.fields
    if (!fields || filledWidth(fields) > names.length) return false
    return separator === SPACES ? fields.length === names.length : matches.every(([place]) => place < fields.length)
  }

  private candidateAt(start: number): Reading | undefined {
    const readings = this.readingsAt(start)
    if (this.wanted.length > 0) return readings.find((reading) => matched(reading) === this.wanted.length)
    // With no name to go by, a comment or a title padded with separators is passed over.
    const [reading] = readings
    if (!reading || this.flags.headerLine) return reading
    if (reading.isComment || (hasSeparator(reading) && filledWidth(reading.names) < 2)) return undefined
    return hasSeparator(reading) ? reading : readings.at(-1)
  }

  /** The ways to read this line as a header, the likeliest first. */
  private readingsAt(start: number): Reading[] {
    if (this.lines[start].length > MAX_HEADER_LENGTH) return []
    const read = (separators: readonly string[]): Reading[] => separators.flatMap((one) => this.read(start, one) ?? [])
    if (this.separator) return read([this.separator])
    const separated = read(SEPARATORS).filter(({ names }) => names.length > 1)
    if (separated.length > 0) return separated.sort((a, b) => b.names.length - a.names.length)
    return [...read([SPACES]).filter(({ names }) => names.length > 1), ...read([NO_SEPARATOR])]
  }

  private read(start: number, separator: string): Reading | undefined {
    const height = this.flags.headerRows ?? 1
    const comment = isComment(this.lines[start])
    if (comment && height > 1 && !this.flags.headerLine) return undefined
    const rows: string[][] = []
    let end = start
    while (rows.length < height) {
      const row = this.rowAt(end, separator)
      if (!row || (isBlank(row.fields) && !this.flags.headerLine)) return undefined
      rows.push(row.fields)
      end = row.end
    }
    // NumPy and gnuplot write the header as a comment.
    if (comment && separator === SPACES && rows[0][0] === '#') rows[0].shift()
    const width = Math.max(...rows.map((row) => row.length))
    const names = Array.from({ length: width }, (_, place) => rows.flatMap((row) => row[place] || []).join(' '))
    if (height > 1 && width > 1 && rows[0].length === 1) return undefined
    const spellings = [names, ...rows, ...(comment ? [names.map((name) => name.replace(/^#/, ''))] : [])]
    const matches = this.wanted.map(
      (column) => spellings.map((spelled) => placesOf(column, spelled)).find((places) => places.length > 0) ?? [],
    )
    return { separator, names, matches, start, end, isComment: comment }
  }

  private rowAt(start: number, separator: string): { fields: string[]; end: number } | undefined {
    if (start >= this.lines.length) return undefined
    const split = splitter(separator, this.flags.quotes)
    let parsed = split(`${this.lines[start]}\n`)
    if (parsed.rest) parsed = split(`${this.lines.slice(start, start + MAX_LINES_IN_NAMES).join('\n')}\n`)
    const [fields] = parsed.rows
    if (!fields || parsed.badRow === 0 || fields.length > MAX_COLUMNS) return undefined
    return { fields: fields.map((field) => field.trim()), end: start + 1 + countLineEnds(fields.join('')) }
  }

  /** Lists the names on the line above `before` that is most like the header. */
  private notFound(before: number): Error {
    const merit = (reading: Reading): number =>
      4 * matched(reading) + (reading.isComment ? 0 : hasSeparator(reading) && named(reading) > 1 ? 2 : 1)
    let best: Reading | undefined
    for (const reading of this.starts.flatMap((start) => (start < before ? this.readingsAt(start) : []))) {
      if (!best || merit(reading) > merit(best)) best = reading
      // What follows a line of several names is data, which must not be printed.
      if (best === reading && !best.isComment && named(best) > 1 && named(best) === best.names.length) {
        if (this.isRowOf({ ...best, matches: [[best.names.length - 1]] }, best.end)) break
      }
    }
    if (!best) {
      const place = this.flags.headerLine ? `on line ${this.flags.headerLine}` : `in its first ${SEARCHED_LINES} lines`
      if (!this.flags.headerLine && this.lines.every(isEmpty))
        return invalidFile(`${this.file} is empty: it has not even a header.`)
      return invalidFile(
        `${this.file} has no header ${place}. A header has closed quotes, and a limit of ${MAX_COLUMNS} columns and 1 MiB.`,
      )
    }
    const { matches, names, start } = best
    const absent = this.wanted.find((_, column) => matches[column].length === 0) ?? ''
    const advice = names.length === 1 ? '--separator or --header-line' : '--header-line or --header-rows'
    return missingColumn(absent, this.file, names, `(If line ${start + 1} is not the whole header, give ${advice}.)`)
  }
}
