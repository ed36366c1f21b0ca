// The measures of a report, by the `kind` that names each.

import { conflict, oneOf, positiveNumber } from '../../base/options.js'
import { columnName } from '../keys/read-dimensions.js'
import type { ScaledColumn, SummedColumn } from '../options.js'
import { cellTotalSum } from './cell-total-sum.js'
import { COUNT } from './count.js'
import { readCumulative } from './cumulative.js'
import { DISTINCT } from './distinct.js'
import { readMean } from './mean.js'
import { CLIP_OPTIONS, FINDING_BOUNDS, type Measure, readClipped } from './measure.js'
import { readQuantile } from './quantile.js'
import { scaledSum } from './scaled-sum.js'
import { clippedSum } from './sum.js'
import { readVariance } from './variance.js'

const SUM_OPTIONS: readonly string[] = ['column', 'lower', 'upper', 'clip', 'maxTotal']

/** The kind of sum that the options call for. */
function readSum(
  path: string,
  given: Partial<SummedColumn & ScaledColumn>,
): ReturnType<typeof clippedSum | typeof cellTotalSum | typeof scaledSum> {
  const { column, lower, upper, maxTotal } = given
  if ((maxTotal === undefined) === (lower === undefined && upper === undefined)) {
    const hint = maxTotal === undefined ? ` ${FINDING_BOUNDS}` : ''
    throw conflict(`${path} needs one kind of bound: lower and upper for each value, or maxTotal for each unit.${hint}`)
  }
  if (given.clip !== undefined) oneOf(`${path}.clip`, given.clip, ['cellTotal'])
  if (maxTotal === undefined) return (given.clip ? cellTotalSum : clippedSum)(readClipped(path, given))
  if (given.clip) throw conflict(`${path}.clip goes with lower and upper, and not with maxTotal.`)
  return scaledSum({
    column: columnName(`${path}.column`, column),
    maxTotal: positiveNumber(`${path}.maxTotal`, maxTotal),
  })
}

export interface MeasureKind {
  /** The names of its options, beside `kind` and `weight`. */
  readonly options: readonly string[]
  read(path: string, given: object): Measure
}

export const MEASURE_KINDS: Readonly<Record<string, MeasureKind>> = {
  count: { options: [], read: () => COUNT },
  distinct: { options: [], read: () => DISTINCT },
  cumulative: { options: ['along'], read: readCumulative },
  sum: { options: SUM_OPTIONS, read: readSum },
  mean: { options: CLIP_OPTIONS, read: readMean },
  variance: { options: CLIP_OPTIONS, read: readVariance },
  quantile: { options: ['column', 'at', 'lower', 'upper', 'step'], read: readQuantile },
}
