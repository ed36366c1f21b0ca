// Finds the header of a delimited file, below any titles and comments, and with it the separator.
//
// The header is the first line that names every column in use. It is final as soon as a row that fits it follows, and a
// correct writer writes no other kind, so no person's values can move it. Only a line that the next lines do not fit,
// such as the title "Visits by region", is replaced by a later one. Where that leaves a doubt, the run stops.
//
// With no column in use there is nothing to search by, so the header is the first line that is not blank or a comment.
import { nearestName } from '../../base/describe.js'
import { LaplaceError } from '../../base/errors.js'
import { conflict } from '../../base/options.js'
import { invalidFile, pastLimit } from '../errors.js'
import { parseNumber } from '../fields/numbers.js'
import { extensionOf } from '../format.js'
import { isSameColumn, missingColumn, placesOf, repeatedColumn } from '../names.js'
import type { Settings } from '../options.js'
import type { Request } from '../raw.js'
import { countLineEnds, type Lines, SEARCHED_LINES } from '../text.js'
import { filledWidth, fillsNames, isBlank, NO_SEPARATOR, parserFor, type Quotes, SEPARATORS, SPACES } from './parser.js'

const MAX_COLUMNS = 100_000
const MAX_HEADER_LENGTH = 2 ** 20

export interface Header {
  readonly separator: string
  readonly quotes?: Quotes
  readonly names: readonly string[]
  /** The field of each column in use. */
  readonly places: readonly number[]
  /** The number of its first line, which is undefined where the names were given, and of the first line of rows. */
  readonly line: number | undefined
  readonly nextLine: number
  /** The fewest fields that a row may have. */
  readonly leastFields: number
  /** Whether it was taken on trust, with no name or line number to confirm it. Every row must then fit it exactly. */
  readonly isAssumed: boolean
}

/** A line, read as a header in one way. `start` and `end` index the lines. */
interface Candidate {
  readonly separator: string
  readonly names: readonly string[]
  /** For each column in use, the fields that bear its name. */
  readonly matches: readonly (readonly number[])[]
  readonly start: number
  readonly end: number
  readonly isComment: boolean
}

export function findHeader(
  text: Lines,
  { wanted, settings, warnings }: Pick<Request, 'wanted' | 'settings' | 'warnings'>,
): Header {
  const { columns, quotes, headerLine, spell } = settings
  const search = new HeaderSearch(text.top, wanted, text.name, settings)
  const isAssumed = wanted.length === 0 && !columns && !headerLine
  const { found, isStrict } = columns
    ? { found: search.given(columns), isStrict: true }
    : wanted.length === 0
      ? { found: search.first(), isStrict: isAssumed }
      : search.find()
  const places = found.matches.map(([place, another], column) => {
    if (another !== undefined) throw repeatedColumn(wanted[column], text.name)
    return place
  })
  // The options were checked against each other by name, which a second name for a column would get round.
  for (const [column, name] of wanted.entries()) {
    const first = wanted[places.indexOf(places[column])]
    if (isSameColumn(first, name)) continue
    throw conflict(`"${first}" and "${name}" are the same column of ${text.name}. Call it by one name.`)
  }
  const line = columns ? undefined : found.start + 1
  if (isAssumed) {
    warnings.add(
      `Line ${line} of ${text.name} was taken as the header, and not counted. If there is none, give ${spell('columns')}.`,
    )
  }
  const leastFields = isStrict ? filledWidth(found.names) : leastFieldsOf(found)
  // A title could pass for a header of one column. The separators below it then end the run.
  const separator = isAssumed && found.separator === NO_SEPARATOR ? ',' : found.separator
  const names = isAssumed ? found.names.slice(0, Math.max(leastFields, 1)) : found.names
  return { separator, quotes, names, places, leastFields, line, nextLine: found.end + 1, isAssumed }
}

/** Whether one of the first lines has this name, set off by a real separator. */
export function namesColumn({ top, name }: Lines, column: string, lines: number, settings: Settings): boolean {
  const search = new HeaderSearch(top.slice(0, lines), [column], name, settings)
  return search.starts.some((start) => search.candidatesAt(start).some((one) => hasSeparator(one) && matched(one) > 0))
}

const isComment = (line: string): boolean => /^\s*(#(?![,;|\t])|\/\/)/.test(line)
const isEmpty = (line: string): boolean => /^[\s,;|]*$/.test(line.replaceAll('""', ''))
const isNumber = (field: string): boolean => !Number.isNaN(parseNumber(field, {}))
const matched = ({ matches }: Candidate): number => matches.filter((places) => places.length > 0).length
const hasSeparator = ({ separator }: Candidate): boolean => separator !== SPACES && separator !== NO_SEPARATOR
/** An empty field leaves no trace between spaces, so there a short row cannot be read. */
const leastFieldsOf = ({ separator, names, matches }: Candidate): number =>
  separator === SPACES ? filledWidth(names) : Math.max(0, ...matches.flat()) + 1

class HeaderSearch {
  /** The indexes of the lines that may start the header. */
  readonly starts: number[]
  private readonly separator: string | undefined

  constructor(
    private readonly lines: readonly string[],
    private readonly wanted: readonly string[],
    private readonly file: string,
    private readonly settings: Settings,
  ) {
    // Excel takes the separator from such a first line.
    const declared = /^"?sep=(.)"?\s*$/i.exec(lines[0] ?? '')?.[1]
    this.separator = settings.separator ?? declared
    const searched = [...lines.slice(0, SEARCHED_LINES).keys()].slice(declared ? 1 : 0)
    this.starts = (settings.headerLine ? [settings.headerLine - 1] : searched).filter((at) => !isEmpty(lines[at] ?? ''))
  }

  /** Where the names are given, the first line may be a record, so it has no say even in the separator. */
  given(names: readonly string[]): Candidate {
    const { separator, headerLine } = this.settings
    const matches = this.wanted.map((column) => placesOf(column, names))
    const absent = this.wanted.find((_, column) => matches[column].length === 0)
    if (absent !== undefined) throw missingColumn(absent, this.settings.spell('columns'), names)
    const replaced = headerLine ? this.candidatesAt(headerLine - 1)[0] : undefined
    if (headerLine && !replaced) throw this.notFound(0)
    const usual = extensionOf(this.file) === 'tsv' ? '\t' : ','
    return { separator: separator ?? usual, start: 0, end: 0, ...replaced, names, matches, isComment: false }
  }

  /** The header where no column is in use. */
  first(): Candidate {
    const start = this.starts.find((at) => this.settings.headerLine || !isComment(this.lines[at]))
    if (start !== undefined) this.checkSize(start)
    const [found] = start === undefined ? [] : this.candidatesAt(start)
    if (!found) throw this.noHeader()
    // A header that starts with # looks like a comment, and its first row like the header.
    const above = found.start - 1
    const isBelowHeader = hasSeparator(found) && this.starts.includes(above) && this.fills(found, above)
    if (isBelowHeader && !this.isProse(above, found)) throw this.eitherHeader(above, found.start)
    // A title is often set off by an empty line, where the rows below are not.
    const [next, after = next + 1] = this.between(found.end, SEARCHED_LINES)
    if (next > found.end && after === next + 1) throw this.eitherHeader(found.start, next)
    return found
  }

  /** If an earlier line turned out to be a title, short rows are refused, since they may be rows of that line. */
  find(): { found: Candidate; isStrict: boolean } {
    let found: Candidate | undefined
    let isStrict = false
    let end = 0
    for (const start of this.starts) {
      if (start < end) continue
      if (!found) {
        this.checkSize(start)
        found = this.headerAt(start)
        if (found && this.standsAmongRows(found)) throw this.notFound(start)
        end = found?.end ?? 0
        continue
      }
      const row = this.rowAt(start, found.separator)
      // An open or a stray quote is left for the reader of rows to judge.
      if (!row) break
      const next = this.headerAt(start)
      const fits = row.fields.length >= leastFieldsOf(found) && filledWidth(row.fields) <= found.names.length
      if (next && this.isTitle(found, next, fits)) [found, isStrict] = [next, true]
      else if (fits && !(found.isComment && isComment(this.lines[start]))) break
      end = Math.max(found.end, row.end)
    }
    if (!found) throw this.notFound(SEARCHED_LINES)
    if (found.separator === NO_SEPARATOR) this.checkAlone(found)
    return { found, isStrict }
  }

  /** Whether `earlier` was only a title or a comment. `fits` tells whether `later` could be one of its rows. */
  private isTitle(earlier: Candidate, later: Candidate, fits: boolean): boolean {
    const isSameShape = later.separator === earlier.separator && filledWidth(later.names) === filledWidth(earlier.names)
    const doubt = this.eitherHeader(earlier.start, later.start)
    if (isSameShape) {
      if (String(later.matches) !== String(earlier.matches)) throw doubt
      // Both read the rows alike, so only the lines between them could be lost.
      if (earlier.isComment && this.between(earlier.end, later.start).some((at) => this.fills(earlier, at))) throw doubt
      return earlier.isComment
    }
    if (fits) {
      if (!hasSeparator(later)) return false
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
  private checkAlone(found: Candidate): void {
    const below = this.between(found.end, SEARCHED_LINES).map((at) => ({ at, header: this.headerAt(at) }))
    const rival = below.find(({ header }) => header && header.separator !== NO_SEPARATOR)?.header
    if (!rival) return
    // Under "county", the values "Cook County" and "Kane County" each look like a header, and neither like a row.
    const later = below.filter(({ at }) => at >= rival.end)
    const rows = later.filter(({ at, header }) => !header && this.fills(rival, at))
    if (2 * rows.length > later.length) throw this.eitherHeader(found.start, rival.start)
  }

  private eitherHeader(first: number, second: number): Error {
    return invalidFile(
      `Line ${first + 1} and line ${second + 1} of ${this.file} could each be the header. Say which with ${this.settings.spell('headerLine')}.`,
    )
  }

  private between(first: number, end: number): number[] {
    return this.starts.filter((at) => at >= first && at < end)
  }

  private fills({ separator, names }: Candidate, at: number): boolean {
    return fillsNames(this.rowAt(at, separator)?.fields ?? [], names)
  }

  /** Prose has a space after its commas. */
  private isProse(at: number, { start, separator }: Candidate): boolean {
    return this.lines[at].includes(`${separator} `) && !this.lines[start].includes(`${separator} `)
  }

  /** Whether a full table is already under way above, so that a value merely happens to spell a column's name. */
  private standsAmongRows(candidate: Candidate): boolean {
    const { start, separator, names } = candidate
    if (separator === SPACES) return false
    const isFullRow = (at: number): boolean => {
      if (!this.starts.includes(at) || isComment(this.lines[at]) || this.isProse(at, candidate)) return false
      const fields = this.rowAt(at, separator)?.fields ?? []
      return new Set(fields.filter((field) => field !== '')).size === filledWidth(names)
    }
    // One column is easily spelled by chance. For several, a single full line above is taken for a title.
    return isFullRow(start - 1) && ((this.wanted.length === 1 && separator !== NO_SEPARATOR) || isFullRow(start - 2))
  }

  private headerAt(start: number): Candidate | undefined {
    return this.candidatesAt(start).find((candidate) => matched(candidate) === this.wanted.length)
  }

  /** The ways to read this line as a header, the likeliest first. */
  candidatesAt(start: number): Candidate[] {
    const read = (separators: readonly string[]): Candidate[] =>
      separators.flatMap((one) => this.read(start, one) ?? [])
    if (this.separator) return read([this.separator])
    const separated = read(SEPARATORS).filter(({ names }) => names.length > 1)
    if (separated.length > 0) return separated.sort((a, b) => b.names.length - a.names.length)
    return [...read([NO_SEPARATOR]), ...read([SPACES]).filter(({ names }) => names.length > 1)]
  }

  private read(start: number, separator: string): Candidate | undefined {
    const height = this.settings.headerRows ?? 1
    const comment = isComment(this.lines[start] ?? '')
    if (comment && height > 1 && !this.settings.headerLine) return undefined
    const rows: string[][] = []
    let end = start
    while (rows.length < height) {
      const row = this.rowAt(end, separator)
      if (!row || (isBlank(row.fields) && !this.settings.headerLine)) return undefined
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
    const parse = parserFor(separator, this.settings.quotes)
    let parsed = parse(`${this.lines[start]}\n`)
    if (parsed.rest) parsed = parse(`${this.lines.slice(start, start + SEARCHED_LINES).join('\n')}\n`)
    const [fields] = parsed.rows
    if (!fields || parsed.badRow === 0) return undefined
    return { fields: fields.map((field) => field.trim()), end: start + 1 + countLineEnds(fields.join('')) }
  }

  private noHeader(): Error {
    const { headerLine, spell } = this.settings
    if (!headerLine && this.lines.every(isEmpty)) return invalidFile(`${this.file} is empty: it has not even a header.`)
    const place = headerLine ? `on line ${headerLine}` : `in its first ${SEARCHED_LINES} lines`
    return invalidFile(
      `${this.file} has no header ${place}, or none whose quotes are closed. ${spell('headerLine')} says where it is.`,
    )
  }

  /** Describes the line above `before` that is most like the header. */
  private notFound(before: number): Error {
    const { file, settings } = this
    const isFull = (candidate: Candidate): boolean =>
      hasSeparator(candidate) && candidate.names.filter(Boolean).length > 1
    const merit = (candidate: Candidate): number =>
      4 * matched(candidate) + (candidate.isComment ? 0 : isFull(candidate) ? 2 : 1)
    let best: Candidate | undefined
    for (const start of this.between(0, settings.headerLine ?? before)) {
      for (const candidate of this.candidatesAt(start)) if (!best || merit(candidate) > merit(best)) best = candidate
      // What follows the first line of a table is data.
      if (best?.start === start && !best.isComment && isFull(best) && this.fills(best, best.end)) break
    }
    if (!best) return this.noHeader()
    const { matches, names, start } = best
    const absent = this.wanted.find((_, column) => matches[column].length === 0) ?? ''
    const others = (names.length === 1 ? ['separator', 'headerLine'] : ['headerLine', 'headerRows']).map((option) =>
      settings.spell(option),
    )
    const advice = `If line ${start + 1} is not the whole header, give ${others.join(' or ')}. If there is no header, give ${settings.spell('columns')}.`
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
  private isSurelyHeader(candidate: Candidate): boolean {
    const { names, separator, end } = candidate
    if (this.settings.headerLine || (matched(candidate) > 0 && hasSeparator(candidate))) return true
    const below = this.rowAt(end, separator)?.fields ?? []
    const isWord = (name: string): boolean => !/^(n\/?a|nan|null|none|unknown|missing|[^\p{L}]*)$/iu.test(name)
    return names.filter(Boolean).every(isWord) && names.some((name, place) => name && isNumber(below[place] ?? ''))
  }
}
