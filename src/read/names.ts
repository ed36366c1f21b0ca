// Finds the columns that the caller names, in a header or inside a nested record.
import { listInWords, nearestName } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'

const MOST_LISTED = 60
const LONGEST_LISTED = 80

/** What is left of a name when letter case, spacing and the form of accents are set aside. */
export function foldName(name: string): string {
  return composed(name.trim().replace(/\s+/g, ' ').toLowerCase())
}

/** The places of `wanted` among `names`: those spelled the same if there are any, or else those that fold the same. */
export function placesOf(wanted: string, names: readonly string[]): number[] {
  const placesBy = (form: (name: string) => string): number[] => {
    const target = form(wanted)
    return names.flatMap((name, place) => (form(name) === target ? [place] : []))
  }
  const exact = placesBy((name) => composed(name.trim()))
  return exact.length > 0 ? exact : placesBy(foldName)
}

export function describeColumns(wanted: string, names: readonly string[]): string {
  const found = names.filter((name) => name !== '').map((name) => name.slice(0, LONGEST_LISTED))
  if (found.length === 0) return 'It has no named columns.'
  const listed = found.slice(0, MOST_LISTED)
  const nearest = nearestName(wanted, listed)
  if (found.length > MOST_LISTED) listed.push(`${found.length - MOST_LISTED} more`)
  const list = found.length === 1 ? `Its one column is ${found[0]}.` : `Its columns are ${listInWords(listed)}.`
  return nearest ? `${list} Did you mean "${nearest}"?` : list
}

export function missingColumn(wanted: string, file: string, names: readonly string[], advice = ''): LaplaceError {
  const message = `There is no column "${wanted}" in ${file}. ${describeColumns(wanted, names)} ${advice}`
  return new LaplaceError('MISSING_COLUMN', message.trimEnd())
}

export function repeatedColumn(wanted: string, file: string): LaplaceError {
  return new LaplaceError('INVALID_FILE', `${file} has more than one column called "${wanted}". Rename all but one.`)
}

/** The steps of a path: `code.coding[0].code` has code, coding, 0 and code. */
export function stepsOf(path: string): string[] {
  return path.replace(/\[(\d+)\]/g, '.$1').split('.')
}

/** Whether two names or paths differ only in how they are written. */
export function isSameColumn(a: string, b: string): boolean {
  const folded = (path: string): string => stepsOf(path).map(foldName).join('.')
  return folded(a) === folded(b)
}

/** The value at the end of `steps`, or undefined. Each record is matched by itself, whatever the others hold. */
export function follow(record: unknown, steps: readonly string[]): unknown {
  let value = record
  for (const step of steps) {
    if (typeof value !== 'object' || value === null) return undefined
    const holder = value as Record<string, unknown>
    if (Array.isArray(value)) value = step === 'length' || !Object.hasOwn(holder, step) ? undefined : holder[step]
    else if (Object.hasOwn(holder, step)) value = holder[step]
    else {
      const folded = foldName(step)
      const name = Object.keys(holder).find((other) => foldName(other) === folded)
      value = name === undefined ? undefined : holder[name]
    }
  }
  return value
}

/** The paths to the plain values in a record, through the first item of each list. */
export function pathsIn(value: unknown, path = ''): string[] {
  if (Array.isArray(value)) return pathsIn(value[0], `${path}[0]`)
  if (typeof value !== 'object' || value === null || value instanceof Date || ArrayBuffer.isView(value)) return [path]
  return Object.entries(value).flatMap(([name, inner]) => pathsIn(inner, path ? `${path}.${name}` : name))
}

/** Normalising a run of combining marks takes time quadratic in its length. No language needs over 30 (UAX #15). */
const LONG_RUN_OF_MARKS = /(?<!\p{M})\p{M}{257}/u

/** Text in NFC, for comparing with a name or an option. Text that would be slow to normalise is left as it is. */
export function composed(text: string): string {
  const mayChange = /[\u0300-\uffff]/.test(text) && !(text.length > 256 && LONG_RUN_OF_MARKS.test(text))
  return mayChange ? text.normalize('NFC') : text
}
