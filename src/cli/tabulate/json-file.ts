// A JSON file that a person wrote. Its faults are named by line and column, and never quoted: it may be the data.
import { LaplaceError, messageOf } from '../../base/errors.js'
import { parseJson } from '../../base/json.js'
import type { Input } from '../../read/table.js'
import { countLineEnds, openText } from '../../read/text.js'
import { usageError } from '../errors.js'

const MOST_MIB = 16
/** A string, with the colon that makes it a name, or else a brace. */
const NAME_OR_BRACE = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g

export async function readJsonObject(input: Input, warnings: Set<string>): Promise<Record<string, unknown>> {
  const { name } = input
  let text = ''
  for await (const block of (await openText({ ...input, encodingAdvice: 'Save it as UTF-8.' }, {}, warnings)).from(1)) {
    text += block.text
    if (text.length > MOST_MIB * 2 ** 20) break
  }
  if (!/^\s*[{/]/.test(text)) {
    throw usageError(`${name} is not a plan: it does not start with {. Name the plan first, and then the data.`)
  }
  if (text.length > MOST_MIB * 2 ** 20) {
    const message = `${name} is over ${MOST_MIB} MiB, the limit of a plan. Move lists of keys to { "file": "keys.txt" }.`
    throw new LaplaceError('LIMIT_EXCEEDED', message)
  }
  const parsed = parseJson(text)
  if (parsed === undefined) {
    const at = firstFault(text)
    const fault = at < text.length ? `at ${placeOf(text, at)}` : 'at its end'
    throw usageError(`${name} is not valid JSON, ${fault}. ${hintAt(text, at)}`)
  }
  refuseRepeatedNames(text, name)
  return parsed
}

/** The length of the longest start of the text that could go on to be JSON. Node gives no place for some faults. */
function firstFault(text: string): number {
  let [sound, faulty] = [0, text.length + 1]
  while (faulty - sound > 1) {
    const length = (sound + faulty) >>> 1
    if (isSoundSoFar(text.slice(0, length))) sound = length
    else faulty = length
  }
  return sound
}

function isSoundSoFar(start: string): boolean {
  try {
    JSON.parse(start)
    return true
  } catch (error) {
    const message = messageOf(error)
    return message.startsWith('Unexpected end') || Number(/at position (\d+)/.exec(message)?.[1]) >= start.length
  }
}

function hintAt(text: string, at: number): string {
  if (at === text.length) return 'A bracket or a brace is still open.'
  if (text[at] === '/') return 'JSON has no comments.'
  if (text.startsWith('Infinity', at)) return 'Write an infinite edge in quotes: "Infinity" or "-Infinity".'
  if ('}]'.includes(text[at]) && text.slice(0, at).trimEnd().endsWith(',')) return 'Remove the comma before it.'
  if (text[at - 1] === '\\') return 'Write a backslash twice, or use / in a path.'
  return 'Names and text go in straight double quotes, with a comma between items.'
}

/** `JSON.parse` would keep the last, so a table that was copied and not renamed would vanish. */
function refuseRepeatedNames(text: string, file: string): void {
  const open: Set<string>[] = []
  for (const { 0: token, 1: quoted, 2: colon, index } of text.matchAll(NAME_OR_BRACE)) {
    if (token === '{') open.push(new Set())
    if (token === '}') open.pop()
    if (colon === undefined) continue
    const [names, name] = [open[open.length - 1], JSON.parse(quoted)]
    if (names.has(name)) throw usageError(`${file} gives ${quoted} a second time, at ${placeOf(text, index)}.`)
    names.add(name)
  }
}

function placeOf(text: string, at: number): string {
  const before = text.slice(0, at)
  return `line ${countLineEnds(before) + 1}, column ${at - before.lastIndexOf('\n')}`
}
