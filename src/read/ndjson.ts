// One JSON object a line.
import { parseJson } from '../base/json.js'
import { invalidFile, pastLimit } from './errors.js'
import { describeColumns, follow, missingColumn, pathsIn, stepsOf } from './names.js'
import type { Batch, Table } from './table.js'
import { type Block, occurrences } from './text.js'

const MAX_DEPTH = 64
/** A string, closed or not, or else a number. */
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?(?:\d[\d.eE+-]*|NaN|Infinity)/g

export function readNdjson(blocks: AsyncIterable<Block>, file: string, wanted: readonly string[]): Table {
  const paths = wanted.map(stepsOf)
  const seen = wanted.map(() => false)
  let first: object | undefined

  /** A name with a dot in it is tried as it stands, and then as a path. */
  function valueIn(record: object, column: number): unknown {
    const name = wanted[column]
    return Object.hasOwn(record, name) ? (record as Record<string, unknown>)[name] : follow(record, paths[column])
  }

  async function* batches(): AsyncGenerator<Batch> {
    for await (const block of blocks) {
      const columns: unknown[][] = wanted.map(() => [])
      const positions: number[] = []
      let line = block.line - 1
      for (const padded of block.text.split('\n')) {
        line++
        const text = padded.trim()
        if (text === '' || (!first && /^(#|\/\/)/.test(text))) continue
        const record = parseRecord(text, line, file)
        first ??= record
        for (let column = 0; column < wanted.length; column++) {
          let value = valueIn(record, column)
          if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
            value = valueIn(JSON.parse(withSafeNumbers(text)), column)
          }
          seen[column] ||= value !== undefined
          columns[column].push(value)
        }
        positions.push(line)
      }
      yield { rows: positions.length, columns, positionOf: (row) => positions[row] }
    }
    const absent = seen.indexOf(false)
    if (first && absent >= 0) throw missingColumn(wanted[absent], file, pathsIn(first))
  }

  return {
    name: file,
    batches: batches(),
    positionName: 'line',
    hint: (column) =>
      seen[column] ? undefined : `No line so far has that column. ${describeColumns(wanted[column], pathsIn(first))}`,
  }
}

function parseRecord(text: string, line: number, file: string): object {
  if (isTooDeep(text)) {
    throw pastLimit(`Line ${line} of ${file} is nested deeper than the limit of ${MAX_DEPTH}.`)
  }
  if (text[0] === '[') {
    throw invalidFile(
      `Line ${line} of ${file} starts a JSON array, but each line must be one object. jq -c '.[]' converts an array.`,
    )
  }
  const record = text[0] === '{' && (parseJson(text) ?? parseJson(withSafeNumbers(text)))
  if (record) return record
  throw invalidFile(`Line ${line} of ${file} is not valid JSON, or not one whole object. Each line must be one.`)
}

function isTooDeep(text: string): boolean {
  if (text.length <= MAX_DEPTH || occurrences(text, '{') + occurrences(text, '[') <= MAX_DEPTH) return false
  let depth = 0
  for (const character of text.replace(STRING_OR_NUMBER, '')) {
    if (character === '}' || character === ']') depth--
    else if ((character === '{' || character === '[') && ++depth > MAX_DEPTH) return true
  }
  return false
}

/**
 * A 64-bit id loses digits as a double, which would merge people or keys, so it becomes text. NaN and the infinities,
 * which Python writes though JSON has none, become null.
 */
function withSafeNumbers(text: string): string {
  return text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d{16,}$/.test(token) ? `"${token}"` : /^-?[NI]/.test(token) ? 'null' : token,
  )
}
