// The stored form of a histogram. A version's meaning never changes.
import { divideUp } from '../../exact/rounding.js'
import { widenedForBudget } from '../../noise/scale.js'
import type { Protection } from '../bounding/protection.js'
import type { HistogramMeasure, HistogramOptions } from '../options.js'
import { type HistogramPlan, planHistogram } from '../plan/histogram-plan.js'
import type { NoisyTable } from './noisy-cells.js'
import { readCells, storedCells } from './stored-cells.js'
import type { DimensionJson } from './stored-dimensions.js'
import { dimensionJson, dimensionOptions } from './stored-dimensions.js'
import { checkFollows, object } from './stored-shapes.js'
import { type PartJson, partJson, readPlan, settingsJson } from './stored-terms.js'

export const FORMAT = 'laplace-dp/histogram'
export const NEWEST_VERSION = 2

/** A histogram as plain data. */
export interface ReleaseJson {
  /** Tells it from a report. */
  format: 'laplace-dp/histogram'
  /** 1, unless it has a dimension of time, a `cellTotal` sum or more than 2²⁸ cells. */
  version: 1 | 2
  /** The privacy loss of the whole release. */
  epsilon: number
  /** The δ spent. */
  delta: number
  /** Neighbouring data sets differ by adding or removing one unit. */
  neighbours: 'add-remove'
  /** Who is protected, and the caps. */
  protection: Protection
  /** What the values are, and their bounds. */
  measure: HistogramMeasure
  /** That of the values. A mean has none. */
  sensitivity?: number
  /** The law of the noise on each value. A mean has none. */
  noise?: PartJson['noise']
  /** Where ε is split, the count's half. */
  count?: PartJson
  /** Where ε is split, the sum's half. */
  sum?: PartJson
  /** For unknown keys, the least noisy count that is released. */
  threshold?: number
  /** Smaller values were left out. */
  hideBelow?: number
  /** The dimensions. */
  by: DimensionJson[]
  /** With unknown keys or `hideBelow`, one list a dimension: of text if it is unknown, and of indices if it is public. */
  keys?: (string | number)[][]
  /** A mean's noisy counts. */
  counts?: number[]
  /** A mean's noisy sums. */
  sums?: number[]
  /** The released values. */
  values: number[]
}

export function histogramJson(plan: HistogramPlan, noisy: NoisyTable): object {
  const [table] = plan.tables
  const { keys, measures } = storedCells(table, noisy)
  const [{ values, parts }] = measures
  return {
    format: FORMAT,
    version: versionFor(plan),
    ...settingsJson(plan),
    measure: table.measures[0].terms,
    ...calibrationJson(plan),
    ...(table.hide && { hideBelow: table.hide.least }),
    by: plan.domain.dimensions.map(dimensionJson),
    ...(keys && { keys }),
    ...(parts.length > 1 && { counts: parts[0], sums: parts[1] }),
    values,
  }
}

/** The oldest version that can say it, so that older readers open whatever they can. */
function versionFor({ domain, tables: [{ measures }] }: HistogramPlan): number {
  const hasTime = domain.dimensions.some(({ kind }) => kind === 'time')
  return hasTime || 'clip' in measures[0].terms || (domain.isPublic && !domain.isDense) ? 2 : 1
}

/** The fields that follow from ε, δ, the caps and the bounds. */
const CALIBRATION_FIELDS = ['sensitivity', 'noise', 'count', 'sum', 'threshold'] as const

function calibrationJson(plan: HistogramPlan): Pick<ReleaseJson, (typeof CALIBRATION_FIELDS)[number]> {
  const [{ measures, parts, selection }] = plan.tables
  const { sensitivity, noise } = partJson(measures[0].parts[0])
  return {
    ...(!measures[0].estimate && { sensitivity, noise }),
    ...(parts.length > 1 && { count: partJson(parts[0]), sum: partJson(parts[1]) }),
    ...(selection && { threshold: selection.threshold }),
  }
}

export function readHistogram(file: ReleaseJson): [HistogramPlan, NoisyTable[]] {
  const { kind, ...bounds } = object('measure', file.measure)
  const measure = kind === 'count' ? {} : kind === 'mean' ? { mean: bounds } : { sum: bounds }
  const plan = readPlan(file, (settings) => {
    const options = { ...settings, ...measure, by: dimensionOptions('by', file.by), hideBelow: file.hideBelow }
    return planHistogram(options as HistogramOptions, 'protection', { isBudgeted: wasBudgeted(file), isStored: true })
  })
  const [table] = plan.tables
  if (table.measures[0].terms.kind !== kind) throw new Error('measure does not have the fields of its kind.')
  const expected = calibrationJson(plan)
  for (const field of CALIBRATION_FIELDS) checkFollows(field, file[field], expected[field])
  const noisy = readCells(table, ['keys', file.keys], (_, part) => {
    const field = part === undefined ? 'values' : part === 0 ? 'counts' : 'sums'
    return [field, file[field]]
  })
  return [plan, [noisy]]
}

/** A budget widens the scale a little, and leaves no other mark on the file. */
function wasBudgeted(file: ReleaseJson): boolean {
  const { epsilon, sensitivity, noise } = (file.count ?? file) as PartJson
  const isUsable = [epsilon, sensitivity].every((number) => Number.isFinite(number) && number > 0)
  return isUsable && noise?.scale === widenedForBudget(divideUp(sensitivity, epsilon))
}
