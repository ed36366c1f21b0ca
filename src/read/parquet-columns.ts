// From a name or a path to a leaf of a Parquet schema, and from the leaf's stored values to keys and numbers.
import type { SchemaElement, SchemaTree } from 'hyparquet'
import { follow, missingColumn, placesOf, repeatedColumn, stepsOf } from './names.js'

/** A column of the file, and the way from it to a nested value. */
export interface Route {
  readonly column: string
  readonly steps: readonly string[]
  /** Undefined inside JSON, which the schema does not describe. */
  readonly leaf: SchemaElement | undefined
  readonly convert: ((stored: Stored) => unknown) | undefined
}

type Stored = number | bigint | Uint8Array
/** A repeated field stands both for the list and for one item of it. */
type Node = SchemaTree & { readonly isItem?: boolean }

export function routeTo(name: string, schema: SchemaTree, file: string): Route {
  const columns = schema.children.map(({ element }) => element.name)
  for (const [first, ...steps] of [[name], stepsOf(name)]) {
    const [place, another] = placesOf(first, columns)
    if (another !== undefined) throw repeatedColumn(name, file)
    const end = place === undefined ? undefined : endOf(schema.children[place], steps)
    if (!end) continue
    const leaf = isOpen(end) ? undefined : end.element
    return { column: columns[place], steps, leaf, convert: leaf && converterOf(leaf) }
  }
  const paths = schema.children.flatMap((child) => pathsUnder(child, child.element.name))
  throw missingColumn(name, file, paths)
}

/** The values at the end of a route. 32-bit floats stay so, with NaN for null, so that flags can be rounded to match. */
export function valuesAt({ steps, leaf, convert }: Route, column: ArrayLike<unknown>): ArrayLike<unknown> {
  const values = steps.length === 0 ? column : Array.from(column, (value) => follow(value, steps))
  if (leaf?.type === 'FLOAT') return Float32Array.from(values, (value) => (value ?? Number.NaN) as number)
  return convert
    ? Array.from(values, (value) => (value === null || value === undefined ? null : convert(value as Stored)))
    : values
}

function converterOf({ converted_type: old, logical_type: type, scale = 0 }: SchemaElement): Route['convert'] {
  if (type?.type === 'DECIMAL' || old === 'DECIMAL') return decimalReader(type?.type === 'DECIMAL' ? type.scale : scale)
  const unit = type?.type === 'TIME' ? type.unit : /^TIME_(.*)/.exec(old ?? '')?.[1]
  return unit ? (stored) => timeText(Number(stored), { MILLIS: 3, MICROS: 6 }[unit] ?? 9) : undefined
}

/** A whole decimal may be a long id, so it keeps every digit. Any other becomes the nearest double. */
function decimalReader(scale: number): (stored: Stored) => number | bigint {
  const power = 10n ** BigInt(scale)
  const divisor = Number(power)
  const withByte = (sum: bigint, byte: number): bigint => (sum << 8n) | BigInt(byte)
  return (stored) => {
    const digits = stored instanceof Uint8Array ? BigInt.asIntN(8 * stored.length, stored.reduce(withByte, 0n)) : stored
    // Both numbers are exact here, so the division rounds once.
    if (scale <= 22 && Number.isSafeInteger(Number(digits))) return Number(digits) / divisor
    return BigInt(digits) % power === 0n ? BigInt(digits) / power : Number(`${digits}e-${scale}`)
  }
}

/** A time of day, such as 12:30:00 or 12:30:00.25, from a count of 10^−places seconds. */
function timeText(count: number, places: number): string {
  const seconds = Math.floor(count / 10 ** places)
  const clock = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map((part) =>
    String(Math.floor(part)).padStart(2, '0'),
  )
  const fraction = `.${String(count % 10 ** places).padStart(places, '0')}`.replace(/\.?0*$/, '')
  return clock.join(':') + fraction
}

function isA(type: string, { element }: SchemaTree): boolean {
  return element.converted_type === type || element.logical_type?.type === type
}

/** Whether the names inside it are data, which the schema does not list. */
function isOpen(node: SchemaTree): boolean {
  return isA('MAP', node) || isA('JSON', node) || isA('VARIANT', node)
}

/** The item, if this is a list. A list wraps its item in a repeated group, but old files have bare repeated fields. */
function itemOf(node: Node): Node | undefined {
  if (!isA('LIST', node))
    return node.element.repetition_type === 'REPEATED' && !node.isItem ? { ...node, isItem: true } : undefined
  const [repeated] = node.children
  return repeated.children.length === 1 ? repeated.children[0] : { ...repeated, isItem: true }
}

/** The node that the steps lead to, if it holds a value. */
function endOf(node: Node, steps: readonly string[]): SchemaTree | undefined {
  const [step, ...rest] = steps
  const item = itemOf(node)
  if (item) return /^\d+$/.test(step) ? endOf(item, rest) : undefined
  const mapped = step !== undefined && isA('MAP', node) && node.children[0].children[1]
  if (mapped) return endOf(mapped, rest)
  if (isOpen(node)) return node
  if (step === undefined) return node.children.length === 0 ? node : undefined
  const names = node.children.map(({ element }) => element.name)
  return placesOf(step, names)
    .map((place) => endOf(node.children[place], rest))
    .find(Boolean)
}

function pathsUnder(node: Node, path: string): string[] {
  const item = itemOf(node)
  if (item) return pathsUnder(item, `${path}[0]`)
  if (isOpen(node) || node.children.length === 0) return [path]
  return node.children.flatMap((child) => pathsUnder(child, `${path}.${child.element.name}`))
}
