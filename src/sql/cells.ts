// Finds the cell of each row.

import type { HistogramKey } from '../columns/key-text.js'
import { keyText } from '../columns/key-text.js'
import {
  type BinnedDimension,
  type Dimension,
  type Domain,
  type ListedDimension,
  type PublicDimension,
  strideOf,
} from '../tables/keys/domain.js'
import { float32Edges, keysByFloat32 } from '../tables/keys/float32.js'
import type { Table } from '../tables/plan/table.js'
import type { ColumnReader } from './columns.js'
import type { Dialect, DimensionSearch, Label } from './dialect.js'
import { type Chain, carried, doubleLiteral, firstOf, isWellFormed, type Outputs } from './syntax.js'
import { searchTime } from './times.js'

/** The text of an integer from 0 up, with few enough digits for a bigint. */
const WHOLE = '\\A(0|[1-9][0-9]{0,17})\\z'

/** In hexadecimal, the label of a row that has no key in an optional, unknown dimension. No UTF-8 has this byte. */
export const NO_KEY = 'FF'

/** How to find the cells of rows, once the reader's columns are in the chain. */
export interface CellSearch {
  /** The number of the cell in a dense domain. In any other, one label a dimension. */
  readonly labels: readonly Label[]
  /** Adds steps that give the labels, and `others` from the reader. A row outside the domain has a NULL label. */
  addTo(chain: Chain, others: Outputs): void
}

export function searchCells(dialect: Dialect, reader: ColumnReader, domain: Domain): CellSearch {
  const searches = domain.dimensions.map((dimension, axis) =>
    searchDimension(dialect, reader, dimension, `key_${axis}`),
  )
  const found = searches.map((search, axis) => codeOf(domain.dimensions[axis], search))
  const labels: Label[] = domain.isDense
    ? [{ name: 'cell', type: 'bigint' }]
    : domain.dimensions.map(({ kind }, axis) => ({
        name: `cell_${axis}`,
        type: kind === 'unknown' ? 'bytes' : 'bigint',
      }))
  const values = domain.isDense ? [cellNumber(domain.dimensions, found)] : found
  const cell = Object.fromEntries(
    labels.map(({ name, type }, at) => [name, type === 'bigint' ? `CAST(${values[at]} AS bigint)` : values[at]]),
  )
  return {
    labels,
    addTo(chain, others) {
      const keyed: Outputs = Object.assign({}, ...searches.map(({ keys }) => keys), others)
      chain.step('keyed', keyed)
      const names = Object.keys(keyed)
      for (const [at, { outputs, joins = [] }] of searches.flatMap(({ steps = [] }) => steps).entries()) {
        chain.step(`keyed_${at + 2}`, { ...carried(names), ...outputs }, ...joins)
        names.push(...Object.keys(outputs))
      }
      const joins = searches.flatMap((search) => search.joins ?? [])
      chain.step('labelled', { ...cell, ...carried(Object.keys(others)) }, ...joins)
    },
  }
}

/** The condition that a labelled row lies in the domain. */
export function isInDomain(labels: readonly Label[]): string {
  return labels.map(({ name }) => `${name} IS NOT NULL`).join(' AND ')
}

/** The code of a labelled row in one dimension, or the bytes of its unknown key. */
export function codeIn(dialect: Dialect, domain: Domain, labels: readonly Label[], source: number): string {
  if (!domain.isDense) return labels[source].name
  return `(${dialect.quotient(labels[0].name, String(strideOf(domain, source)))}) % ${domain.dimensions[source].size}`
}

/** The condition that a row in the domain has keys for any of some tables. */
export function hasKeysFor(
  dialect: Dialect,
  domain: Domain,
  labels: readonly Label[],
  tables: readonly Table[],
): string {
  if (tables.some(({ requires }) => requires.length === 0)) return 'true'
  const hasKey = (source: number): string =>
    `${codeIn(dialect, domain, labels, source)} <> ${labels[source]?.type === 'bytes' ? `from_hex('${NO_KEY}')` : 0}`
  return `(${[...new Set(tables.map(({ requires }) => requires.map(hasKey).join(' AND ')))].join(' OR ')})`
}

/** As `CellFinder` gives it, or NULL for a row that is in no table. */
function codeOf(dimension: Domain['dimensions'][number], { found, isMissing }: DimensionSearch): string {
  if (dimension.kind === 'unknown') return dimension.isOptional ? `coalesce(${found}, from_hex('${NO_KEY}'))` : found
  if (dimension.other !== undefined) return `coalesce(${found}, ${dimension.size - 1})`
  if (!dimension.isOptional) return found
  return isMissing ? firstOf([[isMissing, '0']], `${found} + 1`) : `coalesce(${found} + 1, 0)`
}

function cellNumber(dimensions: readonly PublicDimension[], indices: readonly string[]): string {
  if (indices.length === 0) return '0'
  return indices.reduce((outer, index, axis) => `(${outer}) * ${dimensions[axis].size} + ${index}`)
}

function searchDimension(dialect: Dialect, reader: ColumnReader, dimension: Dimension, key: string): DimensionSearch {
  switch (dimension.kind) {
    case 'unknown':
      return { keys: { [key]: dialect.toUtf8(reader.text(dimension.reads[0], key)) }, found: key }
    case 'count': {
      const { integer, text } = reader.key(dimension.reads[0], key)
      // A cast alone would take '01', ' 1' and '1.0' for 1.
      const spelled = `TRY_CAST(regexp_extract(${text}, '${WHOLE}') AS bigint)`
      const found = firstOf([[`${key} >= 0 AND ${key} < ${dimension.count}`, key]])
      return { keys: { [key]: `coalesce(${integer}, ${spelled})` }, found }
    }
    case 'time':
      return searchTime(reader, dimension, key)
    case 'edges':
      return searchEdges(dialect, reader, dimension, key)
    default:
      return searchList(dialect, reader, dimension, key)
  }
}

function searchEdges(dialect: Dialect, reader: ColumnReader, dimension: BinnedDimension, key: string): DimensionSearch {
  const [[name], { edges }] = [dimension.reads, dimension]
  const number = reader.number(name, key, { takesNumerals: true })
  const rounded = float32Edges(edges)
  if (rounded.every((edge, at) => edge === edges[at])) return { keys: { [key]: number }, ...binOf(dialect, key, edges) }
  const isFloat32 = reader.isFloat32(name, key)
  const [wide, narrow] = [binOf(dialect, key, edges), binOf(dialect, `${key}_float32`, rounded)]
  return {
    keys: { [key]: firstOf([[`NOT ${isFloat32}`, number]]), [`${key}_float32`]: firstOf([[isFloat32, number]]) },
    joins: [...wide.joins, ...narrow.joins],
    found: `coalesce(${wide.found}, ${narrow.found})`,
  }
}

function binOf(dialect: Dialect, key: string, edges: readonly number[]): { joins: readonly string[]; found: string } {
  const [first, last] = [edges[0], edges[edges.length - 1]]
  const conditions = [`${key} IS NOT NULL`]
  if (Number.isFinite(first)) conditions.push(`${key} >= ${doubleLiteral(first)}`)
  if (Number.isFinite(last)) conditions.push(`${key} < ${doubleLiteral(last)}`)
  const { joins, index } = dialect.edgesUpTo(key, edges.slice(1, -1))
  return { joins, found: firstOf([[conditions.join(' AND '), index]]) }
}

function searchList(dialect: Dialect, reader: ColumnReader, dimension: ListedDimension, key: string): DimensionSearch {
  const columns = dimension.reads.map((name, at) =>
    listedColumn(dialect, reader, name, dimension.keys[at], `${key}_${at}`),
  )
  const tuples = dimension.keys[0].map((_, index) => ({ index, texts: columns.map(({ texts }) => texts[index]) }))
  const wellFormed = tuples.filter(({ texts }) => texts.every(isWellFormed))
  const spelled = columns.map(({ bytes }) => bytes)
  const { joins, index } = dialect.lookUp(key, spelled, wellFormed)
  const keys = Object.assign({}, ...columns.map((column) => column.keys))
  return { keys, steps: columns.flatMap(({ steps = [] }) => steps), joins, found: index }
}

/** One column of a list. After its steps, the output `bytes` spells `texts[i]` if a row holds the key listed at i. */
function listedColumn(
  dialect: Dialect,
  reader: ColumnReader,
  name: string,
  listed: readonly HistogramKey[],
  key: string,
): Pick<DimensionSearch, 'keys' | 'steps'> & { bytes: string; texts: string[] } {
  const [text, texts] = [reader.text(name, key), listed.map(keyText)]
  const floats = keysByFloat32(listed)
  if (!floats) return { keys: { [key]: dialect.toUtf8(text) }, bytes: key, texts }
  // A key then has two spellings, which a first letter keeps apart. Both lead to one number, which stands for the key.
  const numbers = new Map(texts.map((text, at) => [text, at]))
  const spellings = [
    ...Array.from(numbers, ([text, index]) => ({ index, texts: [`t${text}`] })),
    ...Array.from(floats, ([float, text]) => ({ index: numbers.get(text) as number, texts: [`f${float}`] })),
  ].filter(({ texts }) => isWellFormed(texts[0]))
  const { joins, index } = dialect.lookUp(key, [key], spellings)
  const bytes = `${key}_number`
  return {
    keys: { [key]: dialect.toUtf8(`${firstOf([[reader.isFloat32(name, key), "'f'"]], "'t'")} || ${text}`) },
    steps: [{ outputs: { [bytes]: dialect.toUtf8(`CAST(${index} AS varchar)`) }, joins }],
    bytes,
    texts: texts.map((text) => String(numbers.get(text))),
  }
}
