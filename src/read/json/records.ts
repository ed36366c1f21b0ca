// JSON objects, one a line or one an item of an array.

import { parseJson } from '../../base/json.js'
import { chunkOf } from '../../columns/column.js'
import { invalidFile, pastLimit } from '../errors.js'
import { describeColumns, follow, missingColumn, pathsIn, stepsOf } from '../names.js'
import type { RawFile, RawRows, Request, TotalLabel } from '../raw.js'
import { type Lines, occurrences } from '../text.js'
import { looksLikeTotal } from '../totals.js'
import { type ShapeReader, shapeReaderOf } from './shape.js'

const MAX_DEPTH = 64
/** A string, closed or not, or else a number. */
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?(?:\d[\d.eE+-]*|NaN|Infinity)/g

/** Consecutive lines or items. */
export interface RecordTexts {
  readonly texts: readonly string[]
  /** The number of the first, from 1. */
  readonly first: number
}

export async function* linesOf(lines: Lines): AsyncGenerator<RecordTexts> {
  for await (const block of lines.from(1)) {
    const first = lines.line
    yield { texts: lines.decode(block).split('\n'), first }
  }
}

export function readJson(
  blocks: AsyncIterable<RecordTexts>,
  file: string,
  positionName: 'line' | 'item',
  { wanted, findsTotals }: Request,
): RawFile {
  const paths = wanted.map(stepsOf)
  const seen = wanted.map(() => false)
  let firstRecord: object | undefined
  let readShaped: ShapeReader | undefined

  /** A name with a dot in it is tried as it stands, and then as a path. */
  function valueIn(record: object, column: number): unknown {
    const name = wanted[column]
    return Object.hasOwn(record, name) ? (record as Record<string, unknown>)[name] : follow(record, paths[column])
  }

  function parseRecord(text: string, position: number): object {
    const isDeep = isTooDeep(text)
    const record = !isDeep && text[0] === '{' && (parseJson(text) ?? parseJson(withSafeNumbers(text)))
    if (record) return record
    const place = `${positionName === 'line' ? 'Line' : 'Item'} ${position} of ${file}`
    if (isDeep) throw pastLimit(`${place} is nested deeper than the limit of ${MAX_DEPTH}.`)
    throw invalidFile(
      `${place} is not valid JSON, or not one whole object. Give one object a line, or one array of objects.`,
    )
  }

  function addParsed(text: string, position: number, columns: readonly unknown[][]): object {
    const record = parseRecord(text, position)
    if (!firstRecord && !findsTotals) {
      readShaped = shapeReaderOf(record, text, (one) => wanted.map((_, column) => valueIn(one, column)))
    }
    firstRecord ??= record
    for (let column = 0; column < wanted.length; column++) {
      let value = valueIn(record, column)
      if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
        value = valueIn(JSON.parse(withSafeNumbers(text)), column)
      }
      seen[column] ||= value !== undefined
      columns[column].push(value)
    }
    return record
  }

  function rowsOf({ texts, first }: RecordTexts): RawRows {
    const columns: unknown[][] = wanted.map(() => [])
    const positions: number[] = []
    const totals: TotalLabel[] = []
    for (let at = 0; at < texts.length; at++) {
      const text = texts[at].trim()
      if (text === '' || (!firstRecord && /^(#|\/\/)/.test(text))) continue
      if (!readShaped?.(text, columns)) {
        const record = addParsed(text, first + at, columns)
        if (findsTotals) totals.push(...totalsOf(record, '', positions.length))
      }
      positions.push(first + at)
    }
    return { rows: positions.length, columns: columns.map(chunkOf), totals, positionOf: (row) => positions[row] }
  }

  async function* parts(): AsyncGenerator<RawRows> {
    for await (const block of blocks) yield rowsOf(block)
  }

  return {
    name: file,
    parts: parts(),
    positionName,
    absenceOf: (column) =>
      firstRecord && !seen[column] ? missingColumn(wanted[column], file, pathsIn(firstRecord)) : undefined,
    hint: (column) =>
      seen[column]
        ? undefined
        : `No ${positionName} so far has that column. ${describeColumns(wanted[column], pathsIn(firstRecord))}`,
  }
}

/** The labels of totals in a record and in the objects inside it. */
function totalsOf(value: unknown, path: string, row: number): TotalLabel[] {
  if (typeof value === 'string') return looksLikeTotal(value) ? [{ row, column: path, text: value.trim() }] : []
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return []
  return Object.entries(value).flatMap(([name, inner]) => totalsOf(inner, path ? `${path}.${name}` : name, row))
}

function isTooDeep(text: string): boolean {
  // Each level takes two characters, and a text that leaves one open is refused anyway.
  if (text.length <= 2 * MAX_DEPTH || occurrences(text, '{') + occurrences(text, '[') <= MAX_DEPTH) return false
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
