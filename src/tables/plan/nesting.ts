// How the tables of one plan relate: whether they describe the same rows, and whether one's cells add up to another's.
import { listInWords } from '../../base/describe.js'
import { ABSENT } from '../../columns/column.js'
import {
  type BinnedDimension,
  type Dimension,
  type PublicDimension,
  type PublicDomain,
  strideOf,
} from '../keys/domain.js'
import { type Axis, codesOn, type Projection } from '../keys/projection.js'
import { indexOfDay, isOnOneCalendar, type TimeDimension } from '../keys/time/dimension.js'
import type { Table } from './table.js'

/** Why some tables may hold different rows, with the way out, or undefined if they cannot. */
export function whyRowsDiffer(
  dimensions: readonly Dimension[],
  tables: readonly Pick<Table, 'requires'>[],
): string | undefined {
  // A time that is out of range leaves every table, so a row lacks all the parts of a time or none.
  const isAlike = (a: Dimension, b: Dimension): boolean =>
    a === b || (a.kind === 'time' && b.kind === 'time' && a.column === b.column)
  const uneven = dimensions.filter(
    (dimension, source) =>
      tables.some(({ requires }) => requires.includes(source)) &&
      !tables.every(({ requires }) => requires.some((other) => isAlike(dimensions[other], dimension))),
  )
  if (uneven.length === 0) return undefined
  const names = listInWords(
    uneven.map(({ name }) => JSON.stringify(name)),
    'or',
  )
  const canHaveOther = uneven.every(({ kind }) => kind !== 'time')
  return (
    `a row with no key in ${names} counts in some of the tables and not in others. ` +
    `${canHaveOther ? `Give ${uneven.length > 1 ? 'each' : 'it'} an other key, such as other: 'Other', or set` : 'Set'} ` +
    "outside: 'skip' in the plan to leave such rows out of all."
  )
}

/** Whether a row's key on one axis can rule out a key on the other. */
export function areRelated(a: Axis, b: Axis): boolean {
  const [first, second] = [a.dimension, b.dimension]
  if (first.kind === 'time' && second.kind === 'time' && first.zone === second.zone && first.time !== second.time) {
    const parts = [first.time, second.time]
    if (parts.includes('hour') || (parts.includes('weekday') && !parts.includes('day'))) return false
  }
  const isHour = (dimension: Dimension): boolean => dimension.kind === 'time' && dimension.time === 'hour'
  if ((isHour(first) && b.sources.length > 1) || (isHour(second) && a.sources.length > 1)) return false
  return a.sources[0] === b.sources[0] || first.reads.some((column) => second.reads.includes(column))
}

/** For each cell of `fine`, the cell of `coarse` that holds it. It is undefined unless each of those is a sum of some. */
export function parentsIn(
  dimensions: readonly Dimension[],
  coarse: Projection,
  fine: Projection,
): Int32Array | undefined {
  const [above, below] = [coarse.domain, fine.domain] as PublicDomain[]
  const parents = new Int32Array(below.size)
  for (const [at, axis] of coarse.axes.entries()) {
    const maps = fine.axes.map((finer) => (areRelated(axis, finer) ? indicesIn(dimensions, axis, finer) : undefined))
    const from = maps.findIndex((map) => map !== undefined)
    const map = maps[from]
    if (map === undefined) return undefined
    const [step, stride] = [strideOf(above, at), strideOf(below, from)]
    for (let cell = 0; cell < parents.length; cell++)
      parents[cell] += step * map[Math.floor(cell / stride) % map.length]
  }
  const hasChild = new Uint8Array(above.size)
  for (const parent of parents) hasChild[parent] = 1
  return hasChild.includes(0) ? undefined : parents
}

/** The index on `coarse` that each index on `fine` implies, if each implies one. */
function indicesIn(dimensions: readonly Dimension[], coarse: Axis, fine: Axis): Int32Array | undefined {
  const codesIn = everyKindOfRow(dimensions, coarse, fine)
  if (codesIn === undefined) return undefined
  const [parents, children] = [codesOn(coarse, codesIn), codesOn(fine, codesIn)]
  const map = new Int32Array((fine.dimension as PublicDimension).size).fill(ABSENT)
  for (const [row, child] of children.entries()) {
    if (child === ABSENT || parents[row] === ABSENT) continue
    if (map[child] !== ABSENT && map[child] !== parents[row]) return undefined
    map[child] = parents[row]
  }
  return map.includes(ABSENT) ? undefined : map
}

/** The codes of some rows, one for each way in which a row can lie on both axes. */
function everyKindOfRow(
  dimensions: readonly Dimension[],
  coarse: Axis,
  fine: Axis,
): ((source: number) => Int32Array) | undefined {
  const [above, below] = [coarse, fine].map(({ sources }) => dimensions[sources[0]] as PublicDimension)
  const inOrder = (): Int32Array => new Int32Array(below.size).map((_, index) => index)
  if (above === below && coarse.sources.length === 1 && fine.sources.length === 1) return inOrder
  if (above.kind === 'edges' && below.kind === 'edges') {
    const bins = binsIn(above, below)
    return bins && ((source) => (dimensions[source] === above ? bins.slice() : inOrder()))
  }
  const days = fine.sources.map((source) => (dimensions[source] as TimeDimension).days).find(Boolean)
  if (!isOnOneCalendar(above, below) || days === undefined) return undefined
  return (source) =>
    new Int32Array(days.to - days.from).map((_, day) =>
      indexOfDay(dimensions[source] as TimeDimension, days.from + day),
    )
}

/** The wide bin that holds each narrow one, if both lists span one range and every wide edge is a narrow one too. */
function binsIn(wide: BinnedDimension, narrow: BinnedDimension): Int32Array | undefined {
  if (wide.edges[0] !== narrow.edges[0] || (wide.other === undefined) !== (narrow.other === undefined)) return undefined
  // The last edge stands for `other`.
  const bins = new Int32Array(narrow.edges.length)
  for (let at = 1; at < bins.length; at++)
    bins[at] = bins[at - 1] + Number(narrow.edges[at] === wide.edges[bins[at - 1] + 1])
  const isNested = wide.edges.at(-1) === narrow.edges.at(-1) && bins.at(-1) === wide.edges.length - 1
  return isNested ? bins.slice(0, narrow.size) : undefined
}
