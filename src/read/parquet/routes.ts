// From a name or a path to a leaf of a Parquet schema, or to a folder such as day=2026-08-19.
import type { FileMetaData, SchemaElement, SchemaTree } from 'hyparquet'
import { parseJson } from '../../base/json.js'
import { missingColumn, placesOf, repeatedColumn, stepsOf } from '../names.js'

/** A column of the file, and the way from it to a nested value. */
export interface Route {
  readonly column: string
  /** As the schema spells them, with a number for an item of a list. */
  readonly steps: readonly (string | number)[]
  /** Undefined inside JSON, which the schema does not describe. */
  readonly leaf: SchemaElement | undefined
  /** The nodes from the column to the leaf. */
  readonly trail: readonly SchemaTree[]
  /** Such as `period[M]`, where pandas stored periods as their numbers. */
  readonly period: string | undefined
}

/** A repeated field stands both for the list and for one item of it. */
type Node = SchemaTree & { readonly isItem?: boolean }
type Way = Pick<Route, 'steps' | 'trail'>

export function routeTo(name: string, schema: SchemaTree, metadata: FileMetaData, file: string): Route | undefined {
  const columns = schema.children.map(({ element }) => element.name)
  for (const [first, ...steps] of [[name], stepsOf(name)]) {
    const [place, another] = placesOf(first, columns)
    if (another !== undefined) throw repeatedColumn(name, file)
    const way = place === undefined ? undefined : wayFrom(schema.children[place], steps)
    if (!way) continue
    const end = way.trail[way.trail.length - 1]
    const column = columns[place]
    return { column, ...way, leaf: isOpen(end) ? undefined : { ...end.element }, period: periodOf(column, metadata) }
  }
  return undefined
}

export function absenceOf(name: string, schema: SchemaTree, file: string): Error {
  const paths = schema.children.flatMap((child) => pathsUnder(child, child.element.name))
  return missingColumn(name, file, paths)
}

/** Whether it leads through records alone, so that the leaf has one value, or a null, for each row. */
export function isFlat({ leaf, trail }: Route): boolean {
  return leaf !== undefined && trail.every((node) => !itemOf(node) && !isOpen(node) && !(node as Node).isItem)
}

/** The value that a folder of the path gives a column, which is null for a missing one. */
export function folderValue(name: string, path: string | undefined): string | null | undefined {
  const folders = Array.from(path?.matchAll(/[/\\]([^/\\=]+)=([^/\\]*)(?=[/\\])/g) ?? [])
  const place = placesOf(
    name,
    folders.map(([, folder]) => folder),
  ).at(-1)
  if (place === undefined) return undefined
  const value = folders[place][2]
  if (value === 'NULL' || value === '__HIVE_DEFAULT_PARTITION__') return null
  try {
    return decodeURIComponent(value)
  } catch {
    return value
  }
}

/** pandas names the type only in the file's metadata. */
function periodOf(column: string, { key_value_metadata }: FileMetaData): string | undefined {
  const columns = parseJson(key_value_metadata?.find(({ key }) => key === 'pandas')?.value ?? '')?.columns
  const described = Array.isArray(columns)
    ? columns.find((one) => (one?.field_name ?? one?.name) === column)
    : undefined
  return /^period\[.{0,20}\]$/.exec(String(described?.numpy_type))?.[0]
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

/** The way that the steps take from a node, if it ends at a value. */
function wayFrom(node: Node, steps: readonly string[]): Way | undefined {
  const [step, ...rest] = steps
  const through = (taken: string | number, next: Node): Way | undefined => {
    const way = wayFrom(next, rest)
    return way && { steps: [taken, ...way.steps], trail: [node, ...way.trail] }
  }
  const item = itemOf(node)
  if (item) return /^\d+$/.test(step) ? through(Number(step), item) : undefined
  const mapped = step !== undefined && isA('MAP', node) && node.children[0].children[1]
  if (mapped) return through(step, mapped)
  if (isOpen(node)) return { steps, trail: [node] }
  if (step === undefined) return node.children.length === 0 ? { steps, trail: [node] } : undefined
  const names = node.children.map(({ element }) => element.name)
  return placesOf(step, names)
    .map((place) => through(names[place], node.children[place]))
    .find(Boolean)
}

function pathsUnder(node: Node, path: string): string[] {
  const item = itemOf(node)
  if (item) return pathsUnder(item, `${path}[0]`)
  if (isOpen(node) || node.children.length === 0) return [path]
  return node.children.flatMap((child) => pathsUnder(child, `${path}.${child.element.name}`))
}
