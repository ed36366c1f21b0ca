// The reader's messages name its options. Here they name the page's controls, or become questions.
import { type Answer, Problem, type ProblemFields } from '../shared/problem.js'
import { ONE_COLUMN, type Reading } from '../shared/reading.js'
import { lastLinesOf } from './footer.js'

const answer = (label: string, reading: Reading): Answer => ({ label, reading })

const ENCODINGS = [
  answer('Western European', { encoding: 'windows-1252' }),
  answer('Central European', { encoding: 'windows-1250' }),
  answer('Cyrillic', { encoding: 'windows-1251' }),
]
const PLAIN_QUOTES = answer('Quotation marks are plain text', { quotes: 'none' })

/** Each gives the page's words for a message that matches, from what the pattern captured. */
const WORDINGS: readonly (readonly [RegExp, (...parts: string[]) => ProblemFields])[] = [
  [
    /^(?:Line \d+ of )?the file is not valid ([\w-]+)\./,
    (encoding) => ({
      message:
        `How were the letters of this file saved? They are not in ${encoding}. Excel saves them in the encoding of ` +
        'its own region. “Encoding” has more choices. Then check that names with accents look right.',
      answers: ENCODINGS,
    }),
  ],
  [
    /^the file starts like UTF-16\. .*'(utf-16[lb]e)'/,
    (encoding) => ({
      message: 'How were the letters of this file saved? It starts like UTF-16, which Excel calls “Unicode text”.',
      answers: [answer('In UTF-16', { encoding })],
    }),
  ],
  [
    /^Lines (\d+ to \d+) of the file are ambiguous/,
    (lines) => ({
      message: `Are lines ${lines} one row, or several? A quotation mark opens on the first and closes on the last.`,
      answers: [
        answer('One row: quotes enclose a value', { quotes: 'double' }),
        answer('Several: quotes are plain text', { quotes: 'none' }),
      ],
    }),
  ],
  [/^(Line \d+ .*) If quotes are plain text in this file/, (message) => ({ message, answers: [PLAIN_QUOTES] })],
  [
    /^(the file has no header .*)\. headerLine says/,
    (fault) => ({ message: `${fault}. Set “Header” to its line.`, answers: [PLAIN_QUOTES] }),
  ],
  [
    /^(Line \d+ of the file has \d+ fields?), but columns has (\d+)/,
    (fault, width) => ({
      message: `${fault}, but the table has ${width}. Check the “Separator”.`,
      answers: [answer('Each whole line is one value', { separator: ONE_COLUMN })],
    }),
  ],
  [
    /^(Line \d+ of the file has \d+ fields?, .*?)\.(?: A field that holds| Fields were split|$)/s,
    (fault) => ({
      message: `${fault}. Check the “Separator” and the “Header”, or mend that line. A value that holds the separator must be in quotes.`,
    }),
  ],
  [
    /^(".* is ambiguous: .*) Give decimal: /s,
    (fault) => ({
      message: `${fault} Which is the decimal mark?`,
      answers: [
        answer('A point, as in 1,234.5', { decimal: 'point' }),
        answer('A comma, as in 1.234,5', { decimal: 'comma' }),
      ],
    }),
  ],
  [/^(".* name it with) missingMarkers\./s, (fault) => ({ message: `${fault} “Missing value”.` })],
  [/^(The row on .* would count people twice\.)/, (fault) => ({ message: `${fault} Take it out of the file.` })],
]

export const forTheCommand = (what: string): Error =>
  new Error(`The file ${what}. The laplace-dp command reads such files.`)

export function warningInWords(warning: string): string {
  return warning.replace('see that where leaves it out', 'leave it out with “Footer”').replace(/^the file/, 'The file')
}

function inPlainWords(message: string): ProblemFields {
  for (const [pattern, word] of WORDINGS) {
    const match = pattern.exec(message)
    if (match) return word(...match.slice(1))
  }
  return { message }
}

/** Offers to leave out the end of the file, if the fault is on one of its last lines and a row comes before that. */
export async function footerQuestion(
  message: string,
  file: Blob,
  { encoding, header, footer = 0 }: Reading,
): Promise<Required<ProblemFields> | undefined> {
  const faulty = Number(/\bline (\d+) of the file (?:has \d|has a sep|is not a number|looks like)/i.exec(message)?.[1])
  if (!(faulty > (header === 'none' ? 1 : (header ?? 1) + 1))) return undefined
  const last = await lastLinesOf(file, encoding)
  const place = last.findIndex(({ line }) => line === faulty)
  if (place < 0) return undefined
  const lines = last.slice(place)
  // A value that is no number, with sound rows below it, is a fault in the table.
  if (/is not a number/.test(message) && lines.length > footer + 1) return undefined
  const [these, them] = lines.length === 1 ? ['Is the last line', 'it'] : [`Are the last ${lines.length} lines`, 'them']
  return {
    message: `${these} a footer, such as a note or a total?`,
    lines,
    answers: [answer(`Yes, leave ${them} out`, { footer: lines.length })],
  }
}

/** What to show for a failure to read `file`. */
export async function problemOf(error: unknown, file: Blob, reading: Reading): Promise<ProblemFields> {
  if (error instanceof Problem) return error.fields
  const { message: given } = error as Error
  const { message, answers = [] } = inPlainWords(given)
  const fault = message.replace(/^the file/, 'The file')
  const footer = await footerQuestion(given, file, reading)
  if (!footer) return { message: fault, answers }
  return { message: `${fault} ${footer.message}`, lines: footer.lines, answers: [...footer.answers, ...answers] }
}
