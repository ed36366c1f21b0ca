import { LaplaceError } from '../base/errors.js'
import { checkOptions, probability, wholeNumber } from '../base/options.js'
import type { Interval } from '../noise/accuracy.js'
import { type AnalysisOptions, type Cells, readCells, readLaw, readValue } from './released.js'
import { compensatedSum } from './summation.js'

/** The options of `countPosterior`. */
export interface PosteriorOptions extends AnalysisOptions {
  /** A weight for each count from `start` up. The weights need not add up to 1, and no other count is possible. */
  readonly prior: Cells
  /** The count that `prior[0]` is for. The default is 0. */
  readonly start?: number | undefined
}

/** What to believe about a count, once its release is seen. */
export interface CountPosterior {
  /** The chance of each count, parallel to the prior. */
  readonly probabilities: Float64Array<ArrayBuffer>
  /** The expected count. */
  readonly mean: number
  /** The likeliest count; the least one if there is a tie. */
  readonly mode: number
  /** The counts that are left when at most beta/2 of the posterior is cut from each end. */
  interval(options: { readonly beta: number }): Interval
}

function checkPrior(prior: Float64Array, start: number): void {
  const negative = prior.findIndex((weight) => weight < 0)
  if (negative >= 0) throw new LaplaceError('INVALID_VALUE', `prior[${negative}] is negative.`)
  if (!prior.some((weight) => weight > 0)) throw new LaplaceError('INVALID_VALUE', 'prior has no weight above 0.')
  wholeNumber('start + prior.length', start + prior.length, 1)
}

/** Prior times likelihood, scaled to add up to 1. `released` is counted from the start of the prior. */
function update(prior: Float64Array, released: number, scale: number): Float64Array<ArrayBuffer> {
  // Under both laws the likelihood is proportional to e^(−|released − count|/λ). Only differences of those distances
  // matter, so they are kept short: a long one would round the prior away.
  const seen = Math.min(Math.max(released, 0), prior.length - 1)
  const nearest = prior.reduce(
    (least, weight, index) => (weight > 0 ? Math.min(least, Math.abs(seen - index)) : least),
    prior.length,
  )
  const logs = prior.map((weight, index) => Math.log(weight) - (Math.abs(seen - index) - nearest) / scale)
  const largest = logs.reduce((a, b) => Math.max(a, b))
  const weights = logs.map((log) => Math.exp(log - largest))
  const total = compensatedSum(weights)
  return weights.map((weight) => weight / total)
}

/** The first index, walking from `from` by `step`, at which the probability passed is above `tail`. */
function tailEnd(probabilities: Float64Array, tail: number, from: number, step: 1 | -1): number {
  let index = from
  for (let passed = probabilities[index]; passed <= tail; passed += probabilities[index]) index += step
  return index
}

/** The posterior of a true count, by Bayes' rule, from its release and a prior chosen without seeing that release. */
export function countPosterior(released: number | bigint, options: PosteriorOptions): CountPosterior {
  checkOptions('countPosterior', options, ['noise', 'prior', 'start'])
  const { start = 0 } = options
  const law = readLaw('noise', options.noise)
  const prior = readCells('prior', options.prior)
  checkPrior(prior, wholeNumber('start', start, 0))
  const probabilities = update(prior, readValue('released', released, law) - start, law.scale)
  return Object.freeze({
    probabilities,
    mean: start + compensatedSum(probabilities.map((chance, index) => chance * index)),
    mode: start + probabilities.indexOf(probabilities.reduce((a, b) => Math.max(a, b))),
    interval(intervalOptions: { readonly beta: number }): Interval {
      checkOptions('interval', intervalOptions, ['beta'])
      const tail = probability('beta', intervalOptions.beta) / 2
      return {
        lower: start + tailEnd(probabilities, tail, 0, 1),
        upper: start + tailEnd(probabilities, tail, probabilities.length - 1, -1),
      }
    },
  })
}
