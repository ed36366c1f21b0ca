// The stored form of a release. A version's meaning never changes.
import { LaplaceError } from '../../base/errors.js'
import type { LawKind } from '../../kernel/sampler.js'
import type { Dimension, PublicDimension } from '../keys/domain.js'
import type { HistogramKey } from '../options.js'
import type { Description, Part } from '../plan/plan.js'
import type { Measure, Protection } from '../plan/terms.js'
import { type KeyColumn, type NoisyCells, selectKeys, shownPositions } from './noisy-cells.js'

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
  measure: Measure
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

export function toJson(description: Description, cells: NoisyCells): ReleaseJson {
  const { epsilon, delta, domain, protection, measure, hideBelow } = description
  checkStorable(cells, hideBelow)
  const shown = shownPositions(cells.values, hideBelow)
  const pick = (values: ArrayLike<number>): number[] => shown.map((position) => values[position])
  let keys: KeyColumn[] | undefined
  if (cells.keys) keys = selectKeys(cells.keys, shown)
  else if (domain.isPublic && hideBelow !== undefined) keys = indicesOf(domain.dimensions, domain.size, shown)
  return {
    format: FORMAT,
    version: VERSION,
    epsilon,
    delta,
    neighbours: 'add-remove',
    protection,
    measure,
    ...calibrationJson(description),
    ...(hideBelow !== undefined && { hideBelow }),
    by: domain.dimensions.map(dimensionJson),
    ...(keys && { keys: keys as (string | number)[][] }),
    ...(cells.counts && cells.sums && { counts: pick(cells.counts), sums: pick(cells.sums) }),
    values: pick(cells.values),
  }
}

/** The fields that follow from ε, δ, the caps and the bounds. */
export const CALIBRATION_FIELDS = ['sensitivity', 'noise', 'count', 'sum', 'threshold'] as const

export function calibrationJson(description: Description): Pick<ReleaseJson, (typeof CALIBRATION_FIELDS)[number]> {
  const { measure, threshold } = description
  const count = description.count && partJson(description.count)
  const sum = description.sum && partJson(description.sum)
  const main = (sum ?? count) as PartJson
  return {
    ...(measure.kind !== 'mean' && { sensitivity: main.sensitivity, noise: main.noise }),
    ...(count && sum && { count, sum }),
    ...(threshold !== undefined && { threshold }),
  }
}

export function mostStoredCells(isMean: boolean): number {
  return isMean ? MOST_STORED_VALUES / 4 : MOST_STORED_VALUES
}

function checkStorable({ values, counts }: NoisyCells, hideBelow: number = Number.NEGATIVE_INFINITY): void {
  const most = mostStoredCells(counts !== undefined)
  let shown = 0
  for (let at = 0; at < values.length; at++) {
    if (values[at] >= hideBelow && ++shown > most) {
      const message = `The JSON of this release can hold ${most} cells at most. Write out rows() or values instead.`
      throw new LaplaceError('LIMIT_EXCEEDED', message)
    }
  }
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
