// A release's dimensions in JSON, for both formats. They are read back as options, to pass the same checks.

import type { HistogramKey } from '../../columns/key-text.js'
import type { Dimension } from '../keys/domain.js'
import { timeOptionsOf } from '../keys/time/dimension.js'
import type { TimeKeys } from '../options.js'
import { byName, list } from './shapes.js'

/** A listed key. One of a type that JSON lacks is an object. */
export type KeyJson = string | number | boolean | { bigint: string } | { date: string }

/** A dimension, in the form of its option. An infinite edge is a string. */
export type DimensionJson = { name: string; column?: string | undefined; other?: string | number } & (
  | { keys: KeyJson[] | 'unknown' }
  | { count: number }
  | { edges: (number | string)[] }
  | { columns: string[]; tuples: KeyJson[][] }
  | TimeKeys
)

export function dimensionJson(dimension: Dimension): DimensionJson {
  const { name, kind, reads, other } = dimension
  const isRenamed = kind !== 'tuples' && reads[0] !== name
  return {
    name,
    ...(isRenamed && { column: reads[0] }),
    ...keysJson(dimension),
    ...(other !== undefined && { other }),
  } as DimensionJson
}

function keysJson(dimension: Dimension): object {
  switch (dimension.kind) {
    case 'unknown':
      return { keys: 'unknown' }
    case 'count':
      return { count: dimension.count }
    case 'edges':
      return { edges: dimension.edges.map((edge) => (Number.isFinite(edge) ? edge : String(edge))) }
    case 'time':
      return timeOptionsOf(dimension)
    case 'keys':
      return { keys: dimension.keys[0].map(keyJson) }
    case 'tuples': {
      const tuples = dimension.keys[0].map((_, index) => dimension.keys.map((column) => keyJson(column[index])))
      return { columns: [...dimension.columns], tuples }
    }
  }
}

function keyJson(key: HistogramKey): KeyJson {
  if (typeof key === 'bigint') return { bigint: String(key) }
  return typeof key === 'object' ? { date: key.toISOString() } : key
}

export function dimensionOptions(path: string, stored: unknown): Record<string, unknown> {
  return byName(path, stored, (dimension: DimensionJson) => formOf(`${path}.${dimension.name}`, dimension))
}

function formOf(path: string, { name: _, ...form }: DimensionJson): unknown {
  if ('keys' in form)
    return form.keys === 'unknown' ? form : { ...form, keys: list<KeyJson>(path, form.keys).map(readKey) }
  if ('edges' in form) {
    const edges = list(`${path}.edges`, form.edges)
    return { ...form, edges: edges.map((edge) => (edge === 'Infinity' || edge === '-Infinity' ? Number(edge) : edge)) }
  }
  if (!('tuples' in form)) return form
  const tuples = list(`${path}.tuples`, form.tuples).map((tuple) => list<KeyJson>('A tuple', tuple).map(readKey))
  return { ...form, tuples }
}

/** What it does not recognise is left for `readDimensions` to refuse. */
function readKey(key: KeyJson): unknown {
  if (typeof key !== 'object' || key === null) return key
  if ('bigint' in key && typeof key.bigint === 'string' && /^-?\d+$/.test(key.bigint)) return BigInt(key.bigint)
  if (!('date' in key) || typeof key.date !== 'string') return key
  // `Date` reads much else, and some of it by the local time zone.
  const date = new Date(key.date)
  if (date.toJSON() !== key.date) throw new Error('a date is not in the form 2026-08-19T00:00:00.000Z.')
  return date
}
