// Dimensions as they were checked, and the cells that they make when crossed.
import type { HistogramKey } from '../../columns/key-text.js'
import { isDate } from '../../columns/key-text.js'
import type { KeyTable } from '../../columns/numbering/key-table.js'
import { type TimeDimension, timeKeyAt } from './time/dimension.js'

/** The most cells of a dense domain. */
export const MOST_CELLS: number = 2 ** 28

interface Named {
  readonly name: string
  /** Its fields in a row of the result. */
  readonly columns: readonly string[]
  /** The columns of the records that those fields are read from. */
  readonly reads: readonly string[]
}

interface WithPublicKeys extends Named {
  /** How many keys it has, with `other`. */
  readonly size: number
  /** The last key, which takes the rows that have none of the others. */
  readonly other?: string | number | undefined
}

/** A list of keys, or of tuples. */
export interface ListedDimension extends WithPublicKeys {
  readonly kind: 'keys' | 'tuples'
  /** The keys as listed, by column and then by index. */
  readonly keys: readonly (readonly HistogramKey[])[]
  /** Numbers the keys of each column. */
  readonly tables: readonly KeyTable[]
  /** `joins[c]` numbers pairs of an id for columns 0 to c and an id in column c + 1. The last id is the index. */
  readonly joins: readonly KeyTable[]
}

/** Bins that are closed on the left. */
export interface BinnedDimension extends WithPublicKeys {
  readonly kind: 'edges'
  readonly edges: readonly number[]
}

/** The integers from 0 up to `count`. */
export interface IntegerDimension extends WithPublicKeys {
  readonly kind: 'count'
  readonly count: number
}

export type PublicDimension = ListedDimension | IntegerDimension | BinnedDimension | TimeDimension

export type Dimension = PublicDimension | (Named & { readonly kind: 'unknown'; readonly other?: undefined })

/**
 * Where all of a plan's dimensions are crossed, one that some table does without is optional. Its code 0 is then for the
 * rows that have no key in it, every other code is 1 higher than usual, and its `size` is 1 larger.
 */
interface Crossed {
  readonly isOptional?: boolean
}

/** Cells whose keys are all public. They are numbered with the last dimension varying fastest. */
export interface PublicDomain {
  readonly isPublic: true
  readonly dimensions: readonly (PublicDimension & Crossed)[]
  readonly size: number
}

/** The cells of some dimensions, crossed. A dense domain has few enough to keep a number for each. */
export type Domain =
  | (PublicDomain & { readonly isDense: true })
  | (PublicDomain & { readonly isDense: false })
  | { readonly isPublic: false; readonly isDense: false; readonly dimensions: readonly (Dimension & Crossed)[] }

export function domainOf(dimensions: readonly Dimension[]): Domain {
  if (!dimensions.every((dimension) => dimension.kind !== 'unknown'))
    return { isPublic: false, isDense: false, dimensions }
  const size = dimensions.reduce((cells, dimension) => cells * dimension.size, 1)
  const domain = { isPublic: true, dimensions, size } as const
  return size <= MOST_CELLS ? { ...domain, isDense: true } : { ...domain, isDense: false }
}

export function asOptional(dimension: Dimension): Dimension & Crossed {
  return { ...dimension, isOptional: true, ...('size' in dimension && { size: dimension.size + 1 }) }
}

/** Whether a dimension's keys are numbered as they are found, since they are unknown or too many to have an index each. */
export function isCoded(dimension: Dimension & Crossed): boolean {
  return dimension.kind === 'unknown' || dimension.size - (dimension.isOptional ? 1 : 0) > MOST_CELLS
}

/** The fields that name a cell in a row of the result. */
export function keyColumnsOf({ dimensions }: Pick<Domain, 'dimensions'>): string[] {
  return dimensions.flatMap((dimension) => dimension.columns)
}

/** How far apart the numbers of two cells are that differ by 1 in one dimension. */
export function strideOf({ dimensions }: PublicDomain, axis: number): number {
  return dimensions.slice(axis + 1).reduce((inner, { size }) => inner * size, 1)
}

/** The key that a row of the result shows in one of a dimension's columns. */
export function keyAt(dimension: PublicDimension, column: number, index: number): HistogramKey {
  if (dimension.other !== undefined && index === dimension.size - 1) return dimension.other
  if (dimension.kind === 'count') return index
  if (dimension.kind === 'time') return timeKeyAt(dimension, index)
  return dimension.kind === 'edges' ? dimension.edges[index] : copyOf(dimension.keys[column][index])
}

/** A Date can be changed, so none is shared with the caller. */
export function copyOf(key: HistogramKey): HistogramKey {
  return isDate(key) ? new Date(key.getTime()) : key === 0 ? 0 : key
}
