// A histogram is a plan of one table, by all of its dimensions, with one measure.
import { checkOptions, conflict } from '../../base/options.js'
import { wholeOf } from '../keys/projection.js'
import { readDimensions } from '../keys/read-dimensions.js'
import { COUNT } from '../measures/count.js'
import { MEASURE_KINDS } from '../measures/kinds.js'
import type { Measure } from '../measures/measure.js'
import type { HistogramFields, HistogramMeasure } from '../options.js'
import { type Budgeting, type Plan, planTables, SETTINGS } from './plan.js'
import { readHide } from './report-plan.js'

export type HistogramPlan = Plan<HistogramMeasure>

export const HISTOGRAM_OPTIONS: readonly string[] = ['by', 'sum', 'mean', 'hideBelow', ...SETTINGS]

export function planHistogram(options: HistogramFields, owner = 'histogram', budgeting?: Budgeting): HistogramPlan {
  checkOptions(owner, options, HISTOGRAM_OPTIONS)
  return planOneMeasure(options, readMeasure(options), budgeting)
}

export function planOneMeasure(options: HistogramFields, measure: Measure, budgeting?: Budgeting): HistogramPlan {
  const measures = [{ name: 'value', measure: measure as Measure<HistogramMeasure>, weight: 1 }]
  const fields = measure.terms.kind === 'mean' ? ['count', 'sum', 'value'] : ['value']
  const dimensions = readDimensions('by', options.by, fields)
  const projection = wholeOf(dimensions, !budgeting?.stored?.hasOldRules)
  const hide = readHide('hideBelow', options.hideBelow, measures)
  return planTables(options, dimensions, [{ name: '', path: '', ...projection, measures, hide }], budgeting)
}

function readMeasure({ sum, mean }: HistogramFields): Measure {
  if (sum !== undefined && mean !== undefined) throw conflict('Give sum or mean, not both. A mean has its sum, too.')
  const [kind, given] = sum === undefined ? ['mean', mean] : ['sum', sum]
  if (given === undefined) return COUNT
  checkOptions(kind, given, MEASURE_KINDS[kind].options)
  return MEASURE_KINDS[kind].read(kind, given)
}
