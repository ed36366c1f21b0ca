// Finds the header of a delimited file, below any titles and comments, and with it the separator.
//
// The header is the first line that names every column in use. It is final as soon as a row that fits it follows, and a
// correct writer writes no other kind, so no person's values can move it. Only a line that the next lines do not fit,
// such as the title "Visits by region", gives way to a later one. Where that leaves a doubt, the run stops.
import { nearestName } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { invalidFile, pastLimit, usageError } from './errors.js'
import { filledWidth, fillsNames, isBlank, NO_SEPARATOR, SEPARATORS, SPACES, splitter } from './fields.js'
import { extensionOf } from './format.js'
import { isSameColumn, missingColumn, placesOf, repeatedColumn } from './names.js'
import type { Dialect, Quotes } from './table.js'
import { countLineEnds, SEARCHED_LINES, type Text } from './text.js'
import { parseNumber } from './values.js'

const MAX_COLUMNS = 100_000
const MAX_HEADER_LENGTH = 2 ** 20

export interface Header {
  readonly separator: string
  readonly quotes?: Quotes | undefined
  readonly names: readonly string[]
  /** The field of each column in use. */
  readonly places: readonly number[]
  /** The number of its first line, which is undefined under --columns, and of the first line of rows. */
  readonly line: number | undefined
  readonly nextLine: number
  /** The fewest fields that a row may have. */
  readonly leastFields: number
}

/** A line, read as a header in one way. `start` and `end` index the lines. */
interface Reading {
  readonly separator: string
  readonly names: readonly string[]
  /** For each column in use, the fields that bear its name. */
  readonly matches: readonly (readonly number[])[]
  readonly start: number
  readonly end: number
  readonly isComment: boolean
}

export function findHeader(text: Text, wanted: readonly string[], dialect: Dialect, warnings: Set<string>): Header {
  const { columns, quotes, headerLine } = dialect
  const search = new HeaderSearch(text.top, wanted, text.name, dialect)
  const { found, isStrict } = columns ? { found: search.given(columns), isStrict: true } : search.find()
  const places = found.matches.map(([place, another], column) => {
    if (another !== undefined) throw repeatedColumn(wanted[column], text.name)
    return place
  })
  // The flags were checked against each other by name, which a second name for a column would get round.
  for (const [column, name] of wanted.entries()) {
    const first = wanted[places.indexOf(places[column])]
    if (isSameColumn(first, name)) continue
    throw usageError(`"${first}" and "${name}" are the same column of ${text.name}. Call it by one name.`)
  }
  const line = columns ? undefined : found.start + 1
  if (wanted.length === 0 && line && !headerLine) {
    warnings.add(
      `Line ${line} of ${text.name} was taken as the header, and not counted. If there is none, give --columns.`,
    )
  }
  const leastFields = isStrict ? filledWidth(found.names) : leastFieldsOf(found)
  // With no column to find, a title could pass for a header of one column. Commas below it then end the run.
  const separator = found.separator === NO_SEPARATOR && wanted.length === 0 ? ',' : found.separator
  return { separator, quotes, names: found.names, places, leastFields, line, nextLine: found.end + 1 }
}

/** Whether one of the first lines has this name, set off by a real separator. */
export function namesColumn({ top, name }: Text, column: string, lines: number): boolean {
  const search = new HeaderSearch(top.slice(0, lines), [column], name, {})
  return search.starts.some((start) => search.readingsAt(start).some((one) => hasSeparator(one) && matched(one) > 0))
}

const isComment = (line: string): boolean => /^\s*(#(?![,;|\t])|\/\/)/.test(line)
const isEmpty = (line: string): boolean => /^[\s,;|]*$/.test(line.replaceAll('""', ''))
const isNumber = (field: string): boolean => !Number.isNaN(parseNumber(field, {}))
const matched = ({ matches }: Reading): number => matches.filter((places) => places.length > 0).length
const hasSeparator = ({ separator }: Reading): boolean => separator !== SPACES && separator !== NO_SEPARATOR
/** An empty field leaves no trace between spaces, so there a short row cannot be read. */
const leastFieldsOf = ({ separator, names, matches }: Reading): number =>
  separator === SPACES ? filledWidth(names) : Math.max(0, ...matches.flat()) + 1

class HeaderSearch {
  /** The indexes of the lines that may start the header. */
  readonly starts: number[]
  private readonly separator: string | undefined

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

  /** Under --columns the first line may be a record, so it has no say even in the separator. */
  given(names: readonly string[]): Reading {
    const { separator, headerLine } = this.flags
    const matches = this.wanted.map((column) => placesOf(column, names))
    const absent = this.wanted.find((_, column) => matches[column].length === 0)
    if (absent !== undefined) throw missingColumn(absent, '--columns', names)
    const replaced = headerLine ? this.readingsAt(headerLine - 1)[0] : undefined
    if (headerLine && !replaced) throw this.notFound(0)
    const usual = extensionOf(this.file) === 'tsv' ? '\t' : ','
    return { separator: separator ?? usual, start: 0, end: 0, ...replaced, names, matches, isComment: false }
  }

  /** If an earlier line gave way, short rows are refused, since they may be rows of that line. */
  find(): { found: Reading; isStrict: boolean } {
    let found: Reading | undefined
    let isStrict = false
    let end = 0
    for (const start of this.starts) {
      if (start < end) continue
      if (!found) {
        this.checkSize(start)
        found = this.candidateAt(start)
        if (found && this.standsAmongRows(found)) throw this.notFound(start)
        end = found?.end ?? 0
        continue
      }
      const row = this.rowAt(start, found.separator)
      // An open or a stray quote is left for the reader of rows to judge.
      if (!row) break
      const next = this.candidateAt(start)
      const fits = this.fits(found, row.fields, start)
      if (next && this.givesWay(found, next, fits)) [found, isStrict] = [next, true]
      else if (fits && !(found.isComment && isComment(this.lines[start]))) break
      end = Math.max(found.end, row.end)
    }
    if (!found) throw this.notFound(SEARCHED_LINES)
    if (this.wanted.length === 0 && !this.flags.headerLine) this.checkUnnamed(found)
    if (this.wanted.length > 0 && found.separator === NO_SEPARATOR) this.checkAlone(found)
    return { found, isStrict }
  }

  private fits(header: Reading, fields: readonly string[], at: number): boolean {
    if (this.wanted.length > 0)
      return fields.length >= leastFieldsOf(header) && filledWidth(fields) <= header.names.length
    // With no name to go by, a title is known by having no separator, or by an empty line and another width below it.
    if (!hasSeparator(header)) return !this.readingsAt(at).some(hasSeparator)
    return at === header.end || fillsNames(fields, header.names)
  }

  /** Whether `earlier` was only a title or a comment. `fits` tells whether `later` could be one of its rows. */
  private givesWay(earlier: Reading, later: Reading, fits: boolean): boolean {
    const isSameShape = later.separator === earlier.separator && filledWidth(later.names) === filledWidth(earlier.names)
    const doubt = this.eitherHeader(earlier.start, later.start)
    if (isSameShape) {
      if (String(later.matches) !== String(earlier.matches)) throw doubt
      // Both read the rows alike, so only the lines between them could be lost.
      if (earlier.isComment && this.between(earlier.end, later.start).some((at) => this.fills(earlier, at))) throw doubt
      return earlier.isComment
    }
    if (fits) {
      if (this.wanted.length === 0 || !hasSeparator(later)) return false
      if (earlier.isComment || !hasSeparator(earlier)) throw doubt
      return false
    }
    if (later.isComment && !earlier.isComment) return false
    // A writer that does not escape its values could have made `later` out of one person's row.
    const others = [...this.between(earlier.end, later.start), ...this.between(later.end, SEARCHED_LINES)]
    const fitting = others.filter((at) => this.fills(earlier, at))
    if (earlier.separator !== NO_SEPARATOR && 2 * fitting.length > others.length) throw doubt
    return true
  }

  /** Every line fits a header of one column, so that header may be a title above a wider table. */
  private checkAlone(found: Reading): void {
    const below = this.between(found.end, SEARCHED_LINES).map((at) => ({ at, header: this.candidateAt(at) }))
    const rival = below.find(({ header }) => header && header.separator !== NO_SEPARATOR)?.header
    if (!rival) return
    // Under "county", the values "Cook County" and "Kane County" each look like a header, and neither like a row.
    const later = below.filter(({ at }) => at >= rival.end)
    const rows = later.filter(({ at, header }) => !header && this.fills(rival, at))
    if (2 * rows.length > later.length) throw this.eitherHeader(found.start, rival.start)
  }

  /** The doubts that remain when there is no name to go by. */
  private checkUnnamed(found: Reading): void {
    const { start, end } = found
    if (hasSeparator(found)) {
      // A header that starts with # looks like a comment, and its first row like the header.
      const above = start - 1
      const isLikeHeader = this.starts.includes(above) && isComment(this.lines[above]) && this.fills(found, above)
      if (isLikeHeader && !this.isProse(above, found)) throw this.eitherHeader(above, start)
      return
    }
    // One column, or several lines of titles.
    const below = this.between(end, SEARCHED_LINES)
    const wide = below.filter((at) => this.readingsAt(at).some(hasSeparator))
    if (wide.length > 0 && (wide[0] === below[1] || 2 * wide.length > below.length))
      throw this.eitherHeader(start, wide[0])
    if (below[0] > end && this.lines[end] === '') throw this.eitherHeader(start, below[0])
  }

  private eitherHeader(first: number, second: number): Error {
    return invalidFile(
      `Line ${first + 1} and line ${second + 1} of ${this.file} could each be the header. Say which with --header-line.`,
    )
  }

  private between(first: number, end: number): number[] {
    return this.starts.filter((at) => at >= first && at < end)
  }

  private fills({ separator, names }: Reading, at: number): boolean {
    return fillsNames(this.rowAt(at, separator)?.fields ?? [], names)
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

  private candidateAt(start: number): Reading | undefined {
    const readings = this.readingsAt(start)
    if (this.wanted.length > 0) return readings.find((reading) => matched(reading) === this.wanted.length)
    // With no name to go by, a comment or a title padded with separators is passed over.
    const [reading] = readings
    if (!reading || this.flags.headerLine) return reading
    return reading.isComment || (hasSeparator(reading) && filledWidth(reading.names) < 2) ? undefined : reading
  }

  /** The ways to read this line as a header, the likeliest first. */
  readingsAt(start: number): Reading[] {
    const read = (separators: readonly string[]): Reading[] => separators.flatMap((one) => this.read(start, one) ?? [])
    if (this.separator) return read([this.separator])
    const separated = read(SEPARATORS).filter(({ names }) => names.length > 1)
    if (separated.length > 0) return separated.sort((a, b) => b.names.length - a.names.length)
    return [...read([NO_SEPARATOR]), ...read([SPACES]).filter(({ names }) => names.length > 1)]
  }

  private read(start: number, separator: string): Reading | undefined {
    const height = this.flags.headerRows ?? 1
    const comment = isComment(this.lines[start] ?? '')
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
    const spellings = [
      names,
      ...(height > 1 ? rows : []),
      ...(comment ? [names.map((name) => name.replace(/^#/, ''))] : []),
    ]
    const matches = this.wanted.map(
      (column) => spellings.map((spelled) => placesOf(column, spelled)).find((places) => places.length > 0) ?? [],
    )
    return { separator, names, matches, start, end, isComment: comment }
  }

  private checkSize(start: number): void {
    const line = this.lines[start]
    const isTooWide = (separator: string): boolean => (this.rowAt(start, separator)?.fields.length ?? 0) > MAX_COLUMNS
    const separators = this.separator ? [this.separator] : SEPARATORS
    if (line.length <= MAX_COLUMNS || (line.length <= MAX_HEADER_LENGTH && !separators.some(isTooWide))) return
    throw pastLimit(`Line ${start + 1} of ${this.file} is past the limit for a header: 100,000 columns, and 1 MiB.`)
  }

  /** The row that starts on this line, if its quotes are in order. */
  private rowAt(start: number, separator: string): { fields: string[]; end: number } | undefined {
    if (start >= this.lines.length) return undefined
    const split = splitter(separator, this.flags.quotes)
    let parsed = split(`${this.lines[start]}\n`)
    if (parsed.rest) parsed = split(`${this.lines.slice(start, start + SEARCHED_LINES).join('\n')}\n`)
    const [fields] = parsed.rows
    if (!fields || parsed.badRow === 0) return undefined
    return { fields: fields.map((field) => field.trim()), end: start + 1 + countLineEnds(fields.join('')) }
  }

  /** Describes the line above `before` that is most like the header. */
  private notFound(before: number): Error {
    const { file, flags } = this
    const isFull = (reading: Reading): boolean => hasSeparator(reading) && reading.names.filter(Boolean).length > 1
    const merit = (reading: Reading): number => 4 * matched(reading) + (reading.isComment ? 0 : isFull(reading) ? 2 : 1)
    let best: Reading | undefined
    for (const start of this.between(0, flags.headerLine ?? before)) {
      for (const reading of this.readingsAt(start)) if (!best || merit(reading) > merit(best)) best = reading
      // What follows the first line of a table is data.
      if (best?.start === start && !best.isComment && isFull(best) && this.fills(best, best.end)) break
    }
    if (!best) {
      if (!flags.headerLine && this.lines.every(isEmpty))
        return invalidFile(`${file} is empty: it has not even a header.`)
      const place = flags.headerLine ? `on line ${flags.headerLine}` : `in its first ${SEARCHED_LINES} lines`
      return invalidFile(
        `${file} has no header ${place}, or none whose quotes are closed. --header-line says where it is.`,
      )
    }
    const { matches, names, start } = best
    const absent = this.wanted.find((_, column) => matches[column].length === 0) ?? ''
    const others = names.length === 1 ? '--separator or --header-line' : '--header-line or --header-rows'
    const advice = `If line ${start + 1} is not the whole header, give ${others}. If there is no header, give --columns.`
    if (this.isSurelyHeader(best)) return missingColumn(absent, file, names, `(${advice})`)
    const nearest = nearestName(absent, names.slice(0, 1000))
    const isSlip = nearest && absent.length > 4 && Math.abs(nearest.length - absent.length) < 3
    const message = `There is no column "${absent}" in ${file}. ${isSlip ? `Did you mean "${nearest}"? ` : ''}`
    return new LaplaceError(
      'MISSING_COLUMN',
      `${message}Line ${start + 1} may be a record, so it is not shown. ${advice}`,
    )
  }

  /** Whether a line cannot be a private record: it names a column in use, or has only words, one of them above numbers. */
  private isSurelyHeader(reading: Reading): boolean {
    const { names, separator, end } = reading
    if (this.flags.headerLine || (matched(reading) > 0 && hasSeparator(reading))) return true
    const below = this.rowAt(end, separator)?.fields ?? []
    const isWord = (name: string): boolean => !/^(n\/?a|nan|null|none|unknown|missing|[^\p{L}]*)$/iu.test(name)
    return names.filter(Boolean).every(isWord) && names.some((name, place) => name && isNumber(below[place] ?? ''))
  }
}
