// A table's dimensions, and how its keys follow from those of the plan's dimensions.
import { describeSetting, listInWords, nearestName } from '../../base/describe.js'
import { conflict, invalidOption } from '../../base/options.js'
import { ABSENT } from '../../columns/column.js'
import { pairUp } from './cell-numbers.js'
import { type Dimension, type Domain, domainOf, keyAt, keyColumnsOf, type ListedDimension } from './domain.js'
import { indexKeys } from './read-dimensions.js'
import { indexOfDay, isOnOneCalendar, type TimeDimension } from './time/dimension.js'

/** One dimension of a table. */
export interface Axis {
  readonly dimension: Dimension
  /** The places, among the plan's dimensions, of those that it comes from. Only parts of a calendar are several. */
  readonly sources: readonly number[]
  /** For each source, what its indices become here. It is absent where they stay as they are. */
  readonly indices?: readonly Int32Array[]
}

export interface Projection {
  readonly domain: Domain
  readonly axes: readonly Axis[]
}

/** Each row's code on an axis, or `ABSENT`. `codesIn` gives those in a source, in an array that it gives up. */
export function codesOn({ dimension, sources, indices }: Axis, codesIn: (source: number) => Int32Array): Int32Array {
  const columns = sources.map((source, at) => (indices ? translate(codesIn(source), indices[at]) : codesIn(source)))
  return columns.reduce((before, ids, at) => pairUp((dimension as ListedDimension).joins[at - 1], before, ids, false))
}

function translate(codes: Int32Array, indices: Int32Array): Int32Array {
  for (let row = 0; row < codes.length; row++) if (codes[row] !== ABSENT) codes[row] = indices[codes[row]]
  return codes
}

/** The table by all of the dimensions. */
export function wholeOf(dimensions: readonly Dimension[], joinsCalendar = true): Projection {
  const axes = dimensions.map((dimension, source) => ({ dimension, sources: [source] }))
  return projectionOf(axes, joinsCalendar)
}

/** Checks a table's `by`. Columns of one list of tuples stay together, at the place of the first. */
export function readProjection(
  path: string,
  by: unknown,
  dimensions: readonly Dimension[],
  joinsCalendar: boolean,
): Projection {
  if (!Array.isArray(by)) throw invalidOption(path, 'a list of names of dimensions, or [] for one cell', by)
  const chosen = new Map<number, string[]>()
  for (const [at, name] of by.entries()) {
    const { source, columns } = findColumns(`${path}[${at}]`, name, dimensions)
    const before = chosen.get(source) ?? []
    const repeat = columns.find((column) => before.includes(column))
    if (repeat !== undefined) throw conflict(`${path}[${at}] names ${JSON.stringify(repeat)} a second time.`)
    chosen.set(source, [...before, ...columns])
  }
  const axes = Array.from(chosen, ([source, columns]): Axis => {
    const dimension = dimensions[source]
    const isWhole = dimension.columns.every((column, at) => column === columns[at])
    return dimension.kind === 'tuples' && !isWhole
      ? someColumnsOf(dimension, source, columns)
      : { dimension, sources: [source] }
  })
  return projectionOf(axes, joinsCalendar)
}

function projectionOf(given: readonly Axis[], joinsCalendar: boolean): Projection {
  const axes = joinsCalendar ? withCalendarsJoined(given) : given
  return { domain: domainOf(axes.map(({ dimension }) => dimension)), axes }
}

function findColumns(
  path: string,
  name: unknown,
  dimensions: readonly Dimension[],
): { source: number; columns: readonly string[] } {
  if (typeof name !== 'string') throw invalidOption(path, 'the name of a dimension', name)
  const holder = dimensions.findIndex(({ columns }) => columns.includes(name))
  if (holder >= 0) return { source: holder, columns: [name] }
  const source = dimensions.findIndex((dimension) => dimension.name === name)
  if (source >= 0) return { source, columns: dimensions[source].columns }
  const known = [...new Set([...dimensions.map((dimension) => dimension.name), ...keyColumnsOf({ dimensions })])]
  const nearest = nearestName(name, known)
  const listing = known.length > 0 ? `It may be ${listInWords(known, 'or')}.` : 'The plan has no dimensions.'
  throw conflict(
    `${path} is ${describeSetting(name)}, which is no dimension. ${nearest ? `Did you mean "${nearest}"?` : listing}`,
  )
}

/** The distinct combinations of some columns of a list, in the order first listed. */
function someColumnsOf(whole: ListedDimension, source: number, columns: string[]): Axis {
  const indices = new Int32Array(whole.size)
  const keys = columns.map((column) => whole.keys[whole.columns.indexOf(column)])
  const dimension = { ...whole, columns, reads: columns, ...indexKeys(whole.name, keys, indices) }
  if (whole.other !== undefined) indices[whole.size - 1] = dimension.size++
  return { dimension, sources: [source], indices: [indices] }
}

/** Parts of one calendar become one list, at the place of the first, so that no cell pairs a day with another month. */
function withCalendarsJoined(given: readonly Axis[]): readonly Axis[] {
  const groups: Axis[][] = []
  for (const axis of given) {
    const group = groups.find(([first]) => isOnOneCalendar(first.dimension, axis.dimension))
    if (group) group.push(axis)
    else groups.push([axis])
  }
  const joined = groups.map((group) => (group.length > 1 ? joinCalendar(group) : undefined))
  return given.flatMap((axis) => {
    const at = groups.findIndex((group) => group.includes(axis))
    return joined[at] === undefined ? [axis] : groups[at][0] === axis ? [joined[at]] : []
  })
}

/** The combinations that some day has, in the order of time. It is undefined if all of them occur. */
function joinCalendar(group: readonly Axis[]): Axis | undefined {
  const parts = group.map(({ dimension }) => dimension as TimeDimension)
  const ranges = parts.flatMap(({ days }) => days ?? [])
  if (ranges.length === 0) return undefined
  const [from, to] = [Math.max(...ranges.map((days) => days.from)), Math.min(...ranges.map((days) => days.to))]
  const columns = parts.map(({ name }) => name)
  if (from >= to) throw conflict(`The ranges of ${listInWords(columns)} have no day in common, so no row could count.`)
  const keys = parts.map((part) =>
    Array.from({ length: to - from }, (_, day) => keyAt(part, 0, indexOfDay(part, from + day))),
  )
  const index = indexKeys(columns[0], keys, new Int32Array(to - from))
  if (index.size === parts.reduce((cells, { size }) => cells * size, 1)) return undefined
  return {
    dimension: { kind: 'tuples', name: columns[0], columns, reads: parts.map(({ column }) => column), ...index },
    sources: group.map(({ sources }) => sources[0]),
    indices: parts.map((part, at) =>
      new Int32Array(part.size).map((_, own) => index.tables[at].idOf(keyAt(part, 0, own), false)),
    ),
  }
}
