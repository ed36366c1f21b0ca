import { checkOptions } from '../base/options.js'
import { type AnalysisOptions, type Cells, readCells, readLaw, readValue } from './released.js'
import { compensatedSum } from './summation.js'

/**
 * An unbiased estimate of the square of the true value: the square of the released one, less the noise's variance.
 * It can be negative, and clamping it would bring a bias back.
 */
export function estimateSquare(released: number | bigint, options: AnalysisOptions): number {
  checkOptions('estimateSquare', options, ['noise'])
  const law = readLaw('noise', options.noise)
  const value = readValue('released', released, law)
  return value * value - law.variance
}

/**
 * An unbiased estimate of the variance across the true cells, Σ(x − mean)²/n. It can be negative, and clamping it would
 * bring a bias back.
 */
export function estimateVariance(released: Cells, options: AnalysisOptions): number {
  checkOptions('estimateVariance', options, ['noise'])
  const law = readLaw('noise', options.noise)
  const cells = readCells('released', released, law)
  const { length } = cells
  const mean = compensatedSum(cells) / length
  for (let index = 0; index < length; index++) cells[index] = (cells[index] - mean) ** 2
  // The mean takes up one of the noise's n degrees of freedom.
  return (compensatedSum(cells) - (length - 1) * law.variance) / length
}
