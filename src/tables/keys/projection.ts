// A table's cells, from those of all the dimensions crossed.
import { describeSetting, listInWords, nearestName } from '../../base/describe.js'
import { conflict, invalidOption } from '../../base/options.js'
import { type Dimension, type Domain, domainOf, someColumnsOf } from './domain.js'

/** Where one dimension of a table comes from. */
export interface Axis {
  /** Its place among all the dimensions. */
  readonly source: number
  /** For some columns of a list of tuples: the table's index for each tuple. */
  readonly indices?: Int32Array
}

export interface Projection {
  /** The very same object as the crossed domain, if the cells are the same and in the same order. */
  readonly domain: Domain
  readonly axes: readonly Axis[]
}

export function wholeOf(domain: Domain): Projection {
  return { domain, axes: domain.dimensions.map((_, source) => ({ source })) }
}

/** The fields that name a cell in a row of the result. */
export function keyColumnsOf({ dimensions }: Domain): string[] {
  return dimensions.flatMap((dimension) => dimension.columns)
}

/** Checks a table's `by`. Columns of one list of tuples stay together, at the place of the first. */
export function readProjection(path: string, by: unknown, crossed: Domain): Projection {
  if (!Array.isArray(by)) throw invalidOption(path, 'a list of names of dimensions, or [] for one cell', by)
  const chosen = new Map<number, string[]>()
  for (const [at, name] of by.entries()) {
    const { source, columns } = findColumns(`${path}[${at}]`, name, crossed)
    const before = chosen.get(source) ?? []
    const repeat = columns.find((column) => before.includes(column))
    if (repeat !== undefined) throw conflict(`${path}[${at}] names ${JSON.stringify(repeat)} a second time.`)
    chosen.set(source, [...before, ...columns])
  }
  const dimensions: Dimension[] = []
  const axes = Array.from(chosen, ([source, columns]): Axis => {
    const whole = crossed.dimensions[source]
    const isWhole = whole.columns.every((column, at) => column === columns[at])
    const { dimension, indices } =
      whole.kind === 'tuples' && !isWhole ? someColumnsOf(whole, columns) : { dimension: whole, indices: undefined }
    dimensions.push(dimension)
    return { source, indices }
  })
  const isSame = crossed.dimensions.every((dimension, axis) => dimension === dimensions[axis])
  return { domain: isSame ? crossed : domainOf(dimensions), axes }
}

function findColumns(path: string, name: unknown, crossed: Domain): { source: number; columns: readonly string[] } {
  const { dimensions } = crossed
  if (typeof name !== 'string') throw invalidOption(path, 'the name of a dimension', name)
  const holder = dimensions.findIndex(({ columns }) => columns.includes(name))
  if (holder >= 0) return { source: holder, columns: [name] }
  const source = dimensions.findIndex((dimension) => dimension.name === name)
  if (source >= 0) return { source, columns: dimensions[source].columns }
  const known = [...new Set([...dimensions.map((dimension) => dimension.name), ...keyColumnsOf(crossed)])]
  const nearest = nearestName(name, known)
  const listing = known.length > 0 ? `It may be ${listInWords(known, 'or')}.` : 'The plan has no dimensions.'
  throw conflict(
    `${path} is ${describeSetting(name)}, which is no dimension. ${nearest ? `Did you mean "${nearest}"?` : listing}`,
  )
}
