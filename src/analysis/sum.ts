import { typedArrayName } from '../base/arrays.js'
import { checkOptions, probability } from '../base/options.js'
import { addUp } from '../exact/rounding.js'
import type { Interval } from '../noise/accuracy.js'
import { type AnalysisOptions, type Cells, readCells, readLaw } from './released.js'
import { sumErrorBound } from './sum-bound.js'
import { compensatedSum } from './summation.js'

/** The options of `sumInterval`. */
export interface SumOptions extends AnalysisOptions {
  /** The greatest chance that the interval misses: 0.05 for 95% confidence. */
  readonly beta: number
}

/**
 * Holds the sum of the true cells with probability at least 1 − beta. It is centred on the sum of the released ones,
 * and its width grows as the root of their number. Choose the cells without looking at their released values.
 */
export function sumInterval(released: Cells, options: SumOptions): Interval {
  checkOptions('sumInterval', options, ['noise', 'beta'])
  const law = readLaw('noise', options.noise)
  const beta = probability('beta', options.beta)
  const cells = readCells('released', released, law)
  const sum = compensatedSum(cells)
  let size = 0
  for (let index = 0; index < cells.length; index++) size += Math.abs(cells[index])
  // Storing the cells rounded them, and so did adding them up, unless they are small integers.
  const storing = typedArrayName(released) === 'Float32Array' ? 2 ** -23 : 2 ** -52
  const adding = 2 ** -52 + (cells.length * 2 ** -52) ** 2
  const isExact = law.kind === 'discrete' && size * storing < 2
  const margin = addUp(sumErrorBound(law, cells.length, beta), isExact ? 0 : size * (storing + adding))
  return { lower: sum - margin, upper: sum + margin }
}
