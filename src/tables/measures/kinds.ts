// The measures of a report, by the `kind` that names each.
import { COUNT } from './count.js'
import { readCumulative } from './cumulative.js'
import { DISTINCT } from './distinct.js'
import { readMean } from './mean.js'
import { CLIP_OPTIONS, type Measure } from './measure.js'
import { readQuantile } from './quantile.js'
import { readSum, SUM_OPTIONS } from './read-sum.js'
import { readVariance } from './variance.js'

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
