// JSON in pieces. A release that has been paid for may be longer than any one string.
import { printable } from './text.js'

const CHUNK_LENGTH = 65_536
const NUMBERS_AT_ONCE = 4096

type List = readonly unknown[] | Float64Array | Int32Array

/** What `JSON.stringify` gives for plain data, and a line end. A typed array is written as a list. */
export function* jsonText(data: object): Generator<string> {
  // `stringify` lets some control codes through. Escaped, they mean the same and do a terminal no harm.
  let chunk = ''
  for (const piece of piecesOf(data)) {
    chunk += piece
    if (chunk.length < CHUNK_LENGTH) continue
    yield printable(chunk)
    chunk = ''
  }
  yield `${printable(chunk)}\n`
}

function* piecesOf(data: object): Generator<string> {
  if (Array.isArray(data) || ArrayBuffer.isView(data)) return yield* piecesOfList(data as List)
  const fields = Object.entries(data).filter(([, value]) => value !== undefined)
  yield '{'
  for (const [at, [name, value]] of fields.entries()) {
    yield `${at > 0 ? ',' : ''}${JSON.stringify(name)}:`
    if (isNested(value)) yield* piecesOf(value)
    else yield JSON.stringify(value)
  }
  yield '}'
}

function* piecesOfList(list: List): Generator<string> {
  yield '['
  for (let at = 0; at < list.length; ) {
    if (at > 0) yield ','
    const item = list[at]
    // Numbers are short, so a run of them is safe to write in one call.
    const numbers: number[] = []
    while (numbers.length < NUMBERS_AT_ONCE && typeof list[at] === 'number') numbers.push(list[at++] as number)
    if (numbers.length > 0) {
      yield JSON.stringify(numbers).slice(1, -1)
      continue
    }
    if (isNested(item)) yield* piecesOf(item)
    else yield JSON.stringify(item)
    at++
  }
  yield ']'
}

function isNested(value: unknown): value is object {
  return typeof value === 'object' && value !== null
}
