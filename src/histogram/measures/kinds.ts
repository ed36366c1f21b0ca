// The measures of a report, by the `kind` that names each.
import { checkOptions } from '../../base/options.js'
import { COUNT } from './count.js'
import { readMean } from './mean.js'
import type { Measure } from './measure.js'
import { readQuantile } from './quantile.js'
import { readSum } from './read-sum.js'
import { readVariance } from './variance.js'

/** Each checks a measure's options, but for `kind` and `weight`. */
export const MEASURE_KINDS: Readonly<Record<string, (path: string, given: object) => Measure>> = {
  count(path, given) {
    checkOptions(path, { kind: 0, ...given }, ['kind', 'weight'])
    return COUNT
  },
  sum: readSum,
  mean: readMean,
  variance: readVariance,
  quantile: readQuantile,
}
