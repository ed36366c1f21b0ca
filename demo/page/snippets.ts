// The code and the command that make the release on the page. Whatever came from the user is quoted, and stays text.
import type { Opened } from '../shared/messages.js'
import { optionsOf, type Settings } from '../shared/settings.js'

const WIDTH = 56
const SEPARATOR_NAMES: Readonly<Record<string, string>> = { '\t': 'tab', ' ': 'space' }

/** Control codes and marks that reorder text are escaped too, so that what is pasted is what was seen. */
const quoted = (value: unknown): string =>
  JSON.stringify(value).replace(
    /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )

/** In JavaScript, only brackets make `__proto__` an ordinary name. */
const propertyName = (name: string): string =>
  name === '__proto__' ? `[${quoted(name)}]` : /^[a-z_]\w*$/i.test(name) ? name : quoted(name)

/** Writes a list on one line, and an object too where it fits. `nameOf` writes the name of a property. */
function literal(value: unknown, nameOf: (name: string) => string, indent = ''): string {
  if (typeof value !== 'object' || value === null) return quoted(value)
  const inner = `${indent}  `
  const isList = Array.isArray(value)
  const items = Object.entries(value).map(
    ([name, item]) => `${isList ? '' : `${nameOf(name)}: `}${literal(item, nameOf, inner)}`,
  )
  const line = items.join(', ')
  if (isList) return `[${line}]`
  return indent.length + line.length <= WIDTH ? `{ ${line} }` : `{\n${inner}${items.join(`,\n${inner}`)}\n${indent}}`
}

const shellWord = (text: string): string => (/^[\w./,-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`)
const listItem = (name: string): string => (/[",]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name)

/** For a POSIX shell, which expands nothing in a here-document whose mark is quoted. */
export function commandFor({ fileName, dialect, missingMarkers }: Opened, settings: Settings): string {
  const { separator = ',', headerLine, columns, encoding, decimal } = dialect
  const flags = {
    separator: SEPARATOR_NAMES[separator] ?? separator,
    'header-line': headerLine,
    columns: columns?.map(listItem).join(','),
    encoding,
    decimal: decimal && (decimal === ',' ? 'comma' : 'point'),
    'missing-marker': missingMarkers[0],
  }
  const words = Object.entries(flags).flatMap(([flag, value]) =>
    value === undefined ? [] : `--${flag} ${shellWord(String(value))}`,
  )
  const path = shellWord(fileName.startsWith('-') ? `./${fileName}` : fileName)
  return `laplace-dp tabulate - ${path} \\\n  ${words.join(' ')} <<'PLAN'\n${literal(optionsOf(settings), quoted)}\nPLAN`
}

/** `isPlain` says whether a plain CSV parser reads this file as the page does. If not, the code takes parsed rows. */
export function codeFor(opened: Opened, settings: Settings, isPlain: boolean): string {
  const { fileName, names, dialect, linesAbove } = opened
  const report = `const report = tabulate(${literal(optionsOf(settings), propertyName)})`
  if (!isPlain) {
    return `import { tabulate } from 'laplace-dp'

// A plain CSV parser could misread this file, though the
// command reads it as the page does. Give this function an
// object for each row, with text trimmed and numbers parsed.
export function release(rows) {
  ${report.replaceAll('\n', '\n  ')}
  return [...report.add(rows).release().tables.result.rows()]
}`
  }
  const columns = Object.entries(settings.columns).flatMap(([job, name]) => {
    if (name === undefined) return []
    return `  ${propertyName(name)}: ${job === 'value' ? 'numbers' : 'texts'}(${names.indexOf(name)}),\n`
  })
  const numbers = 'const numbers = (at) => texts(at).map((text) => +(text ?? NaN))\n'
  return `import { readFileSync } from 'node:fs'
import { tabulate } from 'laplace-dp'
import Papa from 'papaparse'

const bytes = readFileSync(${quoted(fileName)})
const text = new TextDecoder(${quoted(dialect.encoding ?? 'utf-8')}).decode(bytes)
const body = text.split(/\\r\\n?|\\n/).slice(${linesAbove}).join('\\n')
const format = { delimiter: ${quoted(dialect.separator)}, skipEmptyLines: 'greedy' }
const { data } = Papa.parse(body, format)
const texts = (at) => data.map((row) => row[at].trim() || null)
${settings.columns.value === undefined ? '' : numbers}
${report}
report.add({
${columns.join('')}})
const { result } = report.release().tables
console.log(JSON.stringify([...result.rows()]))`
}
