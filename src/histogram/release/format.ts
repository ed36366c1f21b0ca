// The stored form of a release. A version's meaning never changes.
import { LaplaceError } from '../../base/errors.js'
import type { LawKind } from '../../kernel/sampler.js'
import type { Protection } from '../caps/protection.js'
import type { Dimension, PublicDimension } from '../keys/domain.js'
import type { Part } from '../measures/measure.js'
import type { HistogramKey, HistogramMeasure } from '../options.js'
import type { HistogramPlan } from '../plan/histogram-plan.js'
import { type NoisyTable, select, shownRows } from './noisy-cells.js'

export const FORMAT = 'laplace-dp/histogram'
export const VERSION = 1
/** With more, the text could pass the longest string that JavaScript can hold. */
const MOST_STORED_VALUES = 2 ** 24

export type KeyJson = string | number | boolean | { bigint: string } | { date: string }

export type DimensionJson = { name: string } & (
  | { keys: KeyJson[] | 'unknown' }
  | { count: number }
  | { edges: (number | string)[] }
  | { columns: string[]; tuples: KeyJson[][] }
)

export interface PartJson {
  epsilon: number
  sensitivity: number
  noise: { kind: LawKind; scale: number }
}

/** A release as plain data. The manual's page on histograms describes each field. */
export interface ReleaseJson {
  format: typeof FORMAT
  version: typeof VERSION
  epsilon: number
  delta: number
  neighbours: 'add-remove'
  protection: Protection
  measure: HistogramMeasure
  sensitivity?: number
  noise?: PartJson['noise']
  count?: PartJson
  sum?: PartJson
  threshold?: number
  hideBelow?: number
  by: DimensionJson[]
  keys?: (string | number)[][]
  counts?: number[]
  sums?: number[]
  values: number[]
}

export function toJson(plan: HistogramPlan, noisy: NoisyTable): ReleaseJson {
  const {
    epsilon,
    delta,
    domain,
    protection,
    tables: [table],
  } = plan
  const [{ values, parts }] = noisy.measures
  const most = mostStoredCells(parts.length > 1)
  const shown = shownRows(table, noisy, most)
  if (shown.length > most) {
    const message = `The JSON of this release can hold ${most} cells at most. Write out rows() or values instead.`
    throw new LaplaceError('LIMIT_EXCEEDED', message)
  }
  let keys = noisy.keys?.map((column) => select(column, shown))
  if (domain.isPublic && table.hide) keys ??= indicesOf(domain.dimensions, domain.size, shown)
  return {
    format: FORMAT,
    version: VERSION,
    epsilon,
    delta,
    neighbours: 'add-remove',
    protection,
    measure: table.measures[0].terms,
    ...calibrationJson(plan),
    ...(table.hide && { hideBelow: table.hide.least }),
    by: domain.dimensions.map(dimensionJson),
    ...(keys && { keys }),
    ...(parts.length > 1 && { counts: select(parts[0], shown), sums: select(parts[1], shown) }),
    values: select(values, shown),
  }
}

/** The fields that follow from ε, δ, the caps and the bounds. */
export const CALIBRATION_FIELDS = ['sensitivity', 'noise', 'count', 'sum', 'threshold'] as const

export function calibrationJson(plan: HistogramPlan): Pick<ReleaseJson, (typeof CALIBRATION_FIELDS)[number]> {
  const [{ measures, parts, selection }] = plan.tables
  const { sensitivity, noise } = partJson(measures[0].parts[0])
  return {
    ...(!measures[0].estimate && { sensitivity, noise }),
    ...(parts.length > 1 && { count: partJson(parts[0]), sum: partJson(parts[1]) }),
    ...(selection && { threshold: selection.threshold }),
  }
}

export function mostStoredCells(isMean: boolean): number {
  return isMean ? MOST_STORED_VALUES / 4 : MOST_STORED_VALUES
}

function indicesOf(dimensions: readonly PublicDimension[], size: number, cells: readonly number[]): number[][] {
  let stride = size
  return dimensions.map((dimension) => {
    stride /= dimension.size
    return cells.map((cell) => Math.floor(cell / stride) % dimension.size)
  })
}

function partJson({ epsilon, sensitivity, sampler }: Part): PartJson {
  return { epsilon, sensitivity, noise: { kind: sampler.kind, scale: sampler.scale } }
}

function dimensionJson(dimension: Dimension): DimensionJson {
  const { name } = dimension
  switch (dimension.kind) {
    case 'unknown':
      return { name, keys: 'unknown' }
    case 'count':
      return { name, count: dimension.size }
    case 'edges':
      return { name, edges: dimension.edges.map((edge) => (Number.isFinite(edge) ? edge : String(edge))) }
    case 'keys':
      return { name, keys: dimension.keys[0].map(keyJson) }
    case 'tuples': {
      const tuples = dimension.keys[0].map((_, index) => dimension.keys.map((column) => keyJson(column[index])))
      return { name, columns: [...dimension.columns], tuples }
    }
  }
}

function keyJson(key: HistogramKey): KeyJson {
  if (typeof key === 'bigint') return { bigint: String(key) }
  return typeof key === 'object' ? { date: key.toISOString() } : key
}
