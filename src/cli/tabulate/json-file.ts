// A JSON file that a person wrote. Its faults are named by line and column, and never quoted: it may be the data.
import { LaplaceError } from '../../base/errors.js'
import { parseJson } from '../../base/json.js'
import type { Input } from '../../read/input.js'
import { countLineEnds, readText } from '../../read/text.js'
import { usageError } from '../errors.js'
import { spellFlag } from '../input/source.js'

const MOST_MIB = 16
const MOST_DEPTH = 64

export async function readJsonObject(input: Input): Promise<Record<string, unknown>> {
  const { name } = input
  const text = await readText(input, MOST_MIB * 2 ** 20, { spell: spellFlag, encodingAdvice: 'Save it as UTF-8.' })
  if (!/^\s*[{/]/.test(text)) {
    throw usageError(`${name} is not a plan: it does not start with {. Name the plan first, and then the data.`)
  }
  if (text.length > MOST_MIB * 2 ** 20) {
    const message = `${name} is over ${MOST_MIB} MiB, the limit of a plan. Move lists of keys to { "file": "keys.txt" }.`
    throw new LaplaceError('LIMIT_EXCEEDED', message)
  }
  await checkSyntax(text, name)
  const parsed = parseJson(text)
  if (parsed === undefined) throw usageError(`${name} is not valid JSON.`)
  return parsed
}

/** `JSON.parse` gives no place for some faults, and keeps the last of a repeated name, so a copied table would vanish. */
async function checkSyntax(text: string, file: string): Promise<void> {
  const { visit } = await import('jsonc-parser')
  const open: Set<string>[] = []
  const begin = (): void => {
    if (open.push(new Set()) > MOST_DEPTH) throw usageError(`${file} is nested deeper than the limit of ${MOST_DEPTH}.`)
  }
  const end = (): void => void open.pop()
  const visitor: Parameters<typeof visit>[1] = {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: end,
    onArrayEnd: end,
    onObjectProperty(name, at) {
      const names = open[open.length - 1]
      if (names.has(name)) {
        throw usageError(`${file} gives ${JSON.stringify(name)} a second time, at ${placeOf(text, at)}.`)
      }
      names.add(name)
    },
    onError(_, at, length) {
      const place = at < text.length ? `at ${placeOf(text, at)}` : 'at its end'
      throw usageError(`${file} is not valid JSON, ${place}. ${hintAt(text, at, text.slice(at, at + length))}`)
    },
  }
  visit(text, visitor, { disallowComments: true })
}

function hintAt(text: string, at: number, token: string): string {
  if (at === text.length) return 'A bracket or a brace is still open.'
  if (token.startsWith('/')) return 'JSON has no comments.'
  if (/^-?Infinity/.test(text.slice(at, at + 9))) return 'Write an infinite edge in quotes: "Infinity" or "-Infinity".'
  if (/^[}\]]/.test(token) && text.slice(0, at).trimEnd().endsWith(',')) return 'Remove the comma before it.'
  if (token.includes('\\')) return 'Write a backslash twice, or use / in a path.'
  return 'Names and text go in straight double quotes, with a comma between items.'
}

function placeOf(text: string, at: number): string {
  const before = text.slice(0, at)
  return `line ${countLineEnds(before) + 1}, column ${at - before.lastIndexOf('\n')}`
}
