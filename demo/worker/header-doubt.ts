// A wrong header loses rows, so where the user has named none and the first line may be something else, the page asks.
import { tabulate } from 'laplace-dp'
import { type Answer, Problem } from '../shared/problem.js'
import { isFilled, type Reading } from '../shared/reading.js'
import { footerQuestion } from './plain-words.js'
import type { Source } from './source.js'
import type { HeaderLine, Top } from './top.js'

const SHOWN_LINES = 5
const SEARCHED_LINES = 30
const EITHER_LINE = /^Line (\d+) and line (\d+) of the file could each be the header/
const MISFIT = /^Line (\d+) of the file (.*?)\. With no column in use/
/** A number, a date, a time or an e-mail address. */
const LIKE_A_VALUE = /^[^\p{L}]*\d[^\p{L}]*$|^\d{4}-\d\d-\d\dT|^\S+@\S+\.\S+$/u

const filledLines = ({ lines }: Top): number[] =>
  lines.slice(0, SEARCHED_LINES).flatMap((text, at) => (isFilled(text) ? [at + 1] : []))

/** The first line below `line` that is as wide as most are, if `line` itself is not and no other is the same as it. */
function lineBelowTitle(top: Top, line: number): number | undefined {
  const widthOf = (other: number): number => {
    try {
      return top.headerOn(other).fields.length
    } catch {
      // The line is part of a quoted value.
      return 0
    }
  }
  const below = filledLines(top).filter((other) => other > line)
  const widths = below.map(widthOf)
  const usual = widths.toSorted((a, b) => a - b)[widths.length >> 1]
  const found = below[widths.indexOf(usual)]
  const isUnique = top.lines.filter((text) => text === top.lines[found - 1]).length === 1
  return usual !== widthOf(line) && isUnique ? found : undefined
}

function question(top: Top, line: number, reason: string, later = lineBelowTitle(top, line)): Problem {
  const answers: Answer[] = [{ label: 'Yes, it names the columns', reading: { header: line } }]
  if (later) answers.push({ label: `No, line ${later} is the header`, reading: { header: later } })
  answers.push({ label: 'No, there is no header', reading: { header: 'none' } })
  const shown = filledLines(top).filter((other, place) => place < SHOWN_LINES || other <= (later ?? 0) + 1)
  const lines = shown.map((other) => ({ line: other, text: top.lines[other - 1] }))
  return new Problem({ message: `Is line ${line} the header? ${reason}`, lines, answers })
}

/**
 * With no column in use, the reader takes the first line for the header, and stops at any row in the whole file that
 * repeats it or does not fit it.
 */
export async function assumedHeader(top: Top, source: Source, file: Blob, reading: Reading): Promise<HeaderLine> {
  const tables = { all: { by: [], measures: { rows: { kind: 'count' } } } } as const
  try {
    await source.into(tabulate({ epsilon: 1, rowIsUnit: true, dimensions: {}, tables }))
    return top.headerOn()
  } catch (error) {
    const { message } = error as Error
    const [, first, second] = EITHER_LINE.exec(message)?.map(Number) ?? []
    if (first) throw question(top, first, `Line ${second} could be it too.`, lineBelowTitle(top, first) ?? second)
    const [, faulty, fault] = MISFIT.exec(message) ?? []
    if (!faulty) throw error
    const header = top.headerOn()
    const { line, names } = header
    if (fault === 'is the same as the header') {
      const loss = names.length > 1 ? ' Lines that repeat a header are not counted.' : ''
      throw question(top, line, `Line ${faulty} is the same.${loss}`)
    }
    const reason = `Line ${faulty} ${fault.replace('the header', `line ${line}`)}.`
    const footer = await footerQuestion(message, file, { ...reading, header: line })
    if (footer && footer.lines.length < Number(faulty) - line) {
      const keep = { label: 'No, read to the end', reading: { header: line } }
      throw new Problem({ ...footer, message: `${footer.message} ${reason}`, answers: [...footer.answers, keep] })
    }
    // Where many rows have fitted, the header is not in doubt. The row is judged when its columns are read.
    if (names.length > 1 && Number(faulty) > line + SEARCHED_LINES) return header
    throw question(top, line, reason)
  }
}

/** A first line that fits the rows may be one of them. */
export function checkUnlikeRows(top: Top, { line, names }: HeaderLine, rows: readonly (readonly string[])[]): void {
  const isLikeRows = (name: string, place: number): boolean =>
    name !== '' && (LIKE_A_VALUE.test(name) || rows.some((row) => row[place] === name))
  if (names.some(isLikeRows)) throw question(top, line, 'It looks like the rows below it.')
}
