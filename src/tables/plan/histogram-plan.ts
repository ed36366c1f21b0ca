// A histogram is a plan of one table with one measure.
import { checkOptions, conflict, finiteNumber } from '../../base/options.js'
import { readDomain } from '../keys/domain.js'
import { wholeOf } from '../keys/projection.js'
import { COUNT } from '../measures/count.js'
import { CLIP_OPTIONS, type Measure, readClipped } from '../measures/measure.js'
import { ratioMean } from '../measures/ratio-mean.js'
import { readSum, SUM_OPTIONS } from '../measures/read-sum.js'
import type { HistogramMeasure, HistogramOptions } from '../options.js'
import type { Budgeting } from './plan.js'
import { type Plan, planTables, SETTINGS } from './plan.js'

export type HistogramPlan = Plan<HistogramMeasure>

export const HISTOGRAM_OPTIONS: readonly string[] = ['by', 'sum', 'mean', 'hideBelow', ...SETTINGS]

export function planHistogram(options: HistogramOptions, owner = 'histogram', budgeting?: Budgeting): HistogramPlan {
  checkOptions(owner, options, HISTOGRAM_OPTIONS)
  const measures = [{ name: 'value', measure: readMeasure(options), weight: 1 }]
  const domain = readDomain('by', options.by, options.mean === undefined ? ['value'] : ['count', 'sum', 'value'])
  const { hideBelow } = options
  const hide = hideBelow === undefined ? undefined : { measure: 0, least: finiteNumber('hideBelow', hideBelow) + 0 }
  return planTables(options, domain, [{ name: '', path: '', ...wholeOf(domain), measures, hide }], budgeting)
}

function readMeasure({ sum, mean }: HistogramOptions): Measure<HistogramMeasure> {
  if (sum !== undefined && mean !== undefined) throw conflict('Give sum or mean, not both. A mean has its sum, too.')
  if (sum !== undefined) checkOptions('sum', sum, SUM_OPTIONS)
  if (mean === undefined) return sum === undefined ? COUNT : readSum('sum', sum)
  checkOptions('mean', mean, CLIP_OPTIONS)
  return ratioMean(readClipped('mean', mean))
}
