// The stored form of a histogram. A version's meaning never changes.
import { checkOptions } from '../../base/options.js'
import { divideUp } from '../../exact/rounding.js'
import { widenedForBudget } from '../../noise/scale.js'
import { CLIP_OPTIONS, readClipped } from '../measures/measure.js'
import type { HistogramFields, HistogramMeasure } from '../options.js'
import { HISTOGRAM_OPTIONS, type HistogramPlan, planHistogram, planOneMeasure } from '../plan/histogram-plan.js'
import { fieldsBehind } from '../release/histogram.js'
import type { NoisyTable } from '../release/noisy-table.js'
import { checkValues, type Found, readTables } from './cells.js'
import { type DimensionJson, dimensionJson, dimensionOptions } from './dimensions.js'
import { ratioMean } from './ratio-mean.js'
import { checkFollows, list, object } from './shapes.js'
import { type PartJson, partJson, readBudgeted, readPlan, type SettingsJson, settingsJson } from './terms.js'

export const HISTOGRAM_FORMAT = 'laplace-dp/histogram'
export const HISTOGRAM_VERSION = 3

/** A histogram as plain data. */
export interface ReleaseJson extends SettingsJson {
  /** Tells it from a report. */
  format: 'laplace-dp/histogram'
  /** 3, unless it was read from an older file. */
  version: 1 | 2 | 3
  /** What the values are, and their bounds. */
  measure: HistogramMeasure
  /** That of the values. A mean has none. */
  sensitivity?: number
  /** The noise on each value. A mean has none. */
  noise?: PartJson['noise']
  /** The noise on each part of a mean. */
  partNoise?: PartJson
  /** The count that picked unknown keys. */
  keyCount?: PartJson
  /** For unknown keys, the least noisy count that is released. */
  threshold?: number
  /** Smaller values were left out. */
  hideBelow?: number
  /** The dimensions. */
  by: DimensionJson[]
  /** With unknown keys or `hideBelow`, one list a dimension: of text if it is unknown, and of indices if it is public. */
  keys?: (string | number)[][]
  /** A mean's two noisy parts. */
  parts?: number[][]
  /** A mean's noisy counts. */
  counts?: number[]
  /** A mean's noisy sums. */
  sums?: number[]
  /** The released values. The mean of a cell that may be empty is null. */
  values: (number | null)[]
}

/** Where versions 1 and 2 split ε between a count and a sum, they state each half. */
type OldJson = ReleaseJson & { count?: PartJson; sum?: PartJson }

export function histogramJson(plan: HistogramPlan, noisy: NoisyTable): object {
  const [table] = plan.tables
  const [counts, sums] = fieldsBehind(table, noisy).map(([, values]) => values)
  return {
    format: HISTOGRAM_FORMAT,
    version: HISTOGRAM_VERSION,
    ...settingsJson(plan),
    measure: table.measures[0].terms,
    ...calibrationJson(plan, false),
    ...(table.hide && { hideBelow: table.hide.least }),
    by: plan.dimensions.map(dimensionJson),
    ...(noisy.keys && { keys: noisy.keys }),
    ...(counts && { parts: noisy.drawn[0], counts, sums }),
    values: noisy.measures[0].values,
  }
}

/** The fields that follow from ε, δ, the caps and the bounds. */
const CALIBRATION_FIELDS = ['sensitivity', 'noise', 'partNoise', 'keyCount', 'count', 'sum', 'threshold'] as const

function calibrationJson(plan: HistogramPlan, isOld: boolean): Pick<OldJson, (typeof CALIBRATION_FIELDS)[number]> {
  const [{ measures, parts, selection }] = plan.tables
  const own = partJson(measures[0].parts[0])
  const isMean = measures[0].estimate !== undefined
  return {
    ...(!isMean && { sensitivity: own.sensitivity, noise: own.noise }),
    ...(isOld && parts.length > 1 && { count: partJson(parts[0]), sum: partJson(parts[1]) }),
    ...(!isOld && isMean && { partNoise: own }),
    ...(!isOld && selection && { keyCount: partJson(selection.count) }),
    ...(selection && { threshold: selection.threshold }),
  }
}

export function readHistogram(file: OldJson): [HistogramPlan, NoisyTable[]] {
  const isOld = file.version < 3
  const { kind, ...bounds } = object('measure', file.measure)
  const measure = kind === 'count' ? {} : kind === 'mean' ? { mean: bounds } : { sum: bounds }
  const plan = readPlan(file, (settings) => {
    const options = {
      ...settings,
      ...measure,
      by: dimensionOptions('by', file.by),
      hideBelow: file.hideBelow,
    } as HistogramFields
    const budgeting = { isBudgeted: isOld ? wasBudgeted(file) : readBudgeted(file), stored: { hasOldRules: isOld } }
    if (!isOld || kind !== 'mean') return planHistogram(options, 'protection', budgeting)
    checkOptions('protection', options, HISTOGRAM_OPTIONS)
    checkOptions('mean', bounds, CLIP_OPTIONS)
    return planOneMeasure(options, ratioMean(readClipped('mean', bounds)), budgeting)
  })
  const [table] = plan.tables
  if (table.measures[0].terms.kind !== kind) throw new Error('measure does not have the fields of its kind.')
  const expected = calibrationJson(plan, isOld)
  for (const field of CALIBRATION_FIELDS) checkFollows(field, file[field], expected[field])

  const behind: Found[] = [
    ['counts', file.counts],
    ['sums', file.sums],
  ]
  const partAt = (_: number, part: number): Found =>
    isOld ? behind[part] : [`parts[${part}]`, list('parts', file.parts, 2)[part]]
  const tables = readTables(plan, [{ keys: ['keys', file.keys], valuesAt: () => ['values', file.values], partAt }])
  for (const [at, [name, values]] of fieldsBehind(table, tables[0]).entries()) checkValues(behind[at], values, name)
  return [plan, tables]
}

/** In versions 1 and 2, a budget widens the scale a little and leaves no other mark on the file. */
function wasBudgeted(file: OldJson): boolean {
  const { epsilon, sensitivity, noise } = (file.count ?? file) as PartJson
  const isUsable = [epsilon, sensitivity].every((number) => Number.isFinite(number) && number > 0)
  return isUsable && noise?.scale === widenedForBudget(divideUp(sensitivity, epsilon))
}
