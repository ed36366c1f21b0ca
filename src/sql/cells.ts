// Finds the cell of each row.
import type { Dimension, Domain, ListedDimension, PublicDimension } from '../histogram/keys/domain.js'
import { keyText } from '../histogram/keys/key-text.js'
import type { ColumnReader } from './columns.js'
import type { Dialect, Label } from './dialect.js'
import { type Chain, carried, doubleLiteral, firstOf, isWellFormed, type Outputs } from './syntax.js'

/** The text of an integer from 0 up, with few enough digits for a bigint. */
const WHOLE = '\\A(0|[1-9][0-9]{0,17})\\z'

/** How to find a row's place in one dimension. */
interface DimensionSearch {
  /** What one step works out from the columns. */
  readonly keys: Outputs
  /** With these joins, the next step gives `found`: the index in a public dimension, or the bytes of an unknown key. */
  readonly joins?: readonly string[]
  /** It is NULL if the key is missing or outside the dimension. */
  readonly found: string
}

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
  const found = searches.map((search) => search.found)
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
      chain.step('keyed', Object.assign({}, ...searches.map(({ keys }) => keys), others))
      chain.step(
        'labelled',
        { ...cell, ...carried(Object.keys(others)) },
        ...searches.flatMap(({ joins = [] }) => joins),
      )
    },
  }
}

/** The condition that a labelled row lies in the domain. */
export function isInDomain(labels: readonly Label[]): string {
  return labels.map(({ name }) => `${name} IS NOT NULL`).join(' AND ')
}

function cellNumber(dimensions: readonly PublicDimension[], indices: readonly string[]): string {
  if (indices.length === 0) return '0'
  return indices.reduce((outer, index, axis) => `(${outer}) * ${dimensions[axis].size} + ${index}`)
}

function searchDimension(dialect: Dialect, reader: ColumnReader, dimension: Dimension, key: string): DimensionSearch {
  switch (dimension.kind) {
    case 'unknown':
      return { keys: { [key]: dialect.toUtf8(reader.text(dimension.name, key)) }, found: key }
    case 'count': {
      const { integer, text } = reader.key(dimension.name, key)
      // A cast alone would take '01', ' 1' and '1.0' for 1.
      const spelled = `TRY_CAST(regexp_extract(${text}, '${WHOLE}') AS bigint)`
      const found = firstOf([[`${key} >= 0 AND ${key} < ${dimension.size}`, key]])
      return { keys: { [key]: `coalesce(${integer}, ${spelled})` }, found }
    }
    case 'edges': {
      const { edges, size } = dimension
      const conditions = [`${key} IS NOT NULL`]
      if (Number.isFinite(edges[0])) conditions.push(`${key} >= ${doubleLiteral(edges[0])}`)
      if (Number.isFinite(edges[size])) conditions.push(`${key} < ${doubleLiteral(edges[size])}`)
      const { joins, index } = dialect.edgesUpTo(key, edges.slice(1, -1))
      const found = firstOf([[conditions.join(' AND '), index]])
      return { keys: { [key]: reader.number(dimension.name, key, { takesNumerals: true }) }, joins, found }
    }
    default:
      return searchList(dialect, reader, dimension, key)
  }
}

function searchList(dialect: Dialect, reader: ColumnReader, dimension: ListedDimension, key: string): DimensionSearch {
  const parts = dimension.columns.map((column, at) => [
    `${key}_${at}`,
    dialect.toUtf8(reader.text(column, `${key}_${at}`)),
  ])
  const keys = Object.fromEntries(parts)
  const tuples = Array.from({ length: dimension.size }, (_, index) => {
    return { index, texts: dimension.keys.map((column) => keyText(column[index])) }
  })
  const { joins, index } = dialect.lookUp(
    key,
    Object.keys(keys),
    tuples.filter(({ texts }) => texts.every(isWellFormed)),
  )
  return { keys, joins, found: index }
}
