// The short cut past `JSON.parse`, which spends most of its time on making strings and objects that nobody reads. Most
// files give every record the same names in the same order. A pattern for that shape matches only valid JSON, and
// captures the columns in use. Any other record is handed over, so the result is the parser's either way.

const SPACE = '[ \\t\\n\\r]*'
const UNESCAPED = '[^"\\\\\\0-\\x1f]*'
const STRING = `"${UNESCAPED}(?:\\\\(?:["\\\\/bfnrt]|u[\\da-fA-F]{4})${UNESCAPED})*"`
const NUMBER = '-?(?:0|[1-9]\\d*)(?:\\.\\d+)?(?:[eE][+-]?\\d+)?'
const SCALAR = `(?:${STRING}|${NUMBER}|true|false|null)`
/** Text with no escapes, or else any other value as it is written. */
const CAPTURED = `(?:"(${UNESCAPED})"|(${SCALAR}))`

/** Past these a pattern is slow to compile, or could run out of stack. */
const MOST_SCALARS = 200
const LONGEST_TEXT = 2 ** 14

/** Adds a record's value to each column, or returns false, having added nothing. */
export type ShapeReader = (text: string, columns: readonly unknown[][]) => boolean

/** `valuesIn` gives the columns in use of any record. Undefined if one of those is a list or an object in this one. */
export function shapeReaderOf(
  record: object,
  text: string,
  valuesIn: (record: object) => unknown[],
): ShapeReader | undefined {
  if (text.length > LONGEST_TEXT) return undefined
  let scalars = 0
  const numbered = (value: unknown): unknown => {
    if (typeof value !== 'object' || value === null) return scalars++
    if (Array.isArray(value)) return value.map(numbered)
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, numbered(inner)]))
  }
  const shape = numbered(record) as object
  const used = valuesIn(shape)
  if (scalars > MOST_SCALARS || used.some((scalar) => typeof scalar === 'object')) return undefined
  const captured = [...new Set(used as (number | undefined)[])].filter((one) => one !== undefined).sort((a, b) => a - b)
  // A column that the shape lacks has a group past the last.
  const groups = used.map((one) => 1 + 2 * (one === undefined ? captured.length : captured.indexOf(one as number)))
  const pattern = new RegExp(`^${patternOf(shape, captured)}$`)

  return (text, columns) => {
    const match = text.length <= LONGEST_TEXT ? pattern.exec(text) : null
    if (match === null) return false
    // Long integers need their digits kept.
    for (let group = 2; group < match.length; group += 2) {
      if (match[group] !== undefined && Math.abs(Number(match[group])) > Number.MAX_SAFE_INTEGER) return false
    }
    for (let column = 0; column < groups.length; column++) {
      const group = groups[column]
      columns[column].push(group < match.length ? (match[group] ?? scalarOf(match[group + 1])) : undefined)
    }
    return true
  }
}

function scalarOf(written: string): unknown {
  const number = Number(written)
  return Number.isNaN(number) ? JSON.parse(written) : number
}

function patternOf(shape: unknown, captured: readonly number[]): string {
  if (typeof shape === 'number') return captured.includes(shape) ? CAPTURED : SCALAR
  const isList = Array.isArray(shape)
  const members = Object.entries(shape as object).map(([name, inner]) => {
    const label = isList ? '' : `${JSON.stringify(name).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}${SPACE}:${SPACE}`
    return `${label}${patternOf(inner, captured)}${SPACE}`
  })
  return `${isList ? '\\[' : '\\{'}${SPACE}${members.join(`,${SPACE}`)}${isList ? '\\]' : '\\}'}`
}
