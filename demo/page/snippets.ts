// The code and the command that make the release on the page. Whatever came from the user is quoted, and stays text.
import type { Opened } from '../shared/messages.js'
import { ONE_COLUMN } from '../shared/reading.js'
import { BETA, optionsOf, type Settings } from '../shared/settings.js'

const WIDTH = 56
const SEPARATOR_NAMES: Readonly<Record<string, string>> = { '\t': 'tab', ' ': 'space' }

/** Control codes and marks that reorder text are escaped too, so that what is pasted is what was seen. */
const quoted = (value: unknown): string =>
  JSON.stringify(value).replace(
    /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )

/** Writes a list on one line, and an object too where it fits. `nameOf` writes the name of a property. */
function literal(value: unknown, nameOf: (name: string) => string = String, indent = ''): string {
  if (typeof value !== 'object' || value === null) return quoted(value)
  const inner = `${indent}  `
  const isList = Array.isArray(value)
  const given = Object.entries(value).filter(([, item]) => item !== undefined)
  const items = given.map(([name, item]) => `${isList ? '' : `${nameOf(name)}: `}${literal(item, nameOf, inner)}`)
  const line = items.join(', ')
  if (isList) return `[${line}]`
  return indent.length + line.length <= WIDTH ? `{ ${line} }` : `{\n${inner}${items.join(`,\n${inner}`)}\n${indent}}`
}

function shellWord(text: string): string {
  if (text === ONE_COLUMN) return `$'\\x1f'`
  return /^[\w./,-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`
}

const listItem = (name: string): string => (/[",]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name)

/** For bash or zsh, which expand nothing in a here-document whose mark is quoted. */
export function commandFor({ fileName, options, footerBytes }: Opened, settings: Settings): string {
  const { separator = ',', headerLine, columns, encoding, quotes, decimal, missingMarkers = [] } = options
  const flags = [
    ['separator', SEPARATOR_NAMES[separator] ?? separator],
    ['header-line', headerLine],
    ['columns', columns?.map(listItem).join(',')],
    ['encoding', encoding],
    ['quotes', quotes],
    ['decimal', decimal],
    ...missingMarkers.map((marker) => ['missing-marker', marker]),
    ['intervals', BETA],
  ]
  const words = flags.flatMap(([flag, value]) => (value === undefined ? [] : `--${flag} ${shellWord(String(value))}`))
  const path = shellWord(fileName.startsWith('-') ? `./${fileName}` : fileName)
  const input = footerBytes === undefined ? path : `<(head -c $(($(wc -c < ${path}) - ${footerBytes})) ${path})`
  return `laplace-dp tabulate - ${input} \\\n  ${words.join(' ')} <<'PLAN'\n${literal(optionsOf(settings), quoted)}\nPLAN`
}

export function codeFor({ fileName, options, footerBytes }: Opened, settings: Settings): string {
  const path = quoted(fileName)
  const [imports, body] =
    footerBytes === undefined
      ? ['', '']
      : [
          `import { readFileSync } from 'node:fs'\n`,
          `// This leaves out the footer, which in another file may have another length.\nconst body = readFileSync(${path}).subarray(0, -${footerBytes})\n`,
        ]
  return `${imports}import { tabulate } from 'laplace-dp'
import { readInto, toCsv } from 'laplace-dp/files'

const report = tabulate(${literal(optionsOf(settings))})
${body}await readInto(report, ${body ? 'body' : path}, ${literal(options)})
const { result } = report.release().tables
process.stdout.write(toCsv(result, { intervals: ${BETA} }))`
}
