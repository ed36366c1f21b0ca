import { typedArrayName } from '../base/arrays.js'
import { describeType } from '../base/describe.js'
import { poolFor } from '../base/entropy.js'
import { LaplaceError } from '../base/errors.js'
import { checkOptions, invalidOption, oneOf, positiveNumber } from '../base/options.js'
import { CHARGE, readBudget } from '../base/spending.js'
import { selectIndex } from '../exact/selection.js'
import type { MechanismOptions } from './mechanisms.js'
import { scaleFor } from './scale.js'

/** The settings of `metricMechanism`. */
export interface MetricMechanismOptions<Output, Truth = Output> extends MechanismOptions {
  /** The most that one person can move the true answer, as `metric` measures it. */
  readonly sensitivity: number
  /** Every answer that may be given, each once. The list is public: it must not come from the data. */
  readonly outputs: ArrayLike<Output>
  /**
   * A finite distance, never negative. Privacy needs one thing of it: for each output, one person changes the number
   * that it returns by at most `sensitivity`.
   */
  readonly metric: (output: Output, truth: Truth) => number
}

/** Picks one of a list of outputs, favouring those near the truth. */
export interface MetricMechanism<Output, Truth = Output> {
  /** The privacy loss of each release. */
  readonly epsilon: number
  /** The most that one person can move the true answer. */
  readonly sensitivity: number
  /** Gives one of the outputs. `truth` need not be among them. Every call spends ε anew. */
  release(truth: Truth): Output
}

const MOST_OUTPUTS = 2 ** 24

function copyOutputs<Output>(outputs: ArrayLike<Output>): Output[] {
  if (!Array.isArray(outputs) && !typedArrayName(outputs)) throw invalidOption('outputs', 'an array', outputs)
  if (outputs.length === 0) throw new LaplaceError('INVALID_OPTION', 'outputs is empty, so there is nothing to pick.')
  if (outputs.length > MOST_OUTPUTS) {
    throw new LaplaceError('LIMIT_EXCEEDED', `outputs has ${outputs.length} entries, but the limit is ${MOST_OUTPUTS}.`)
  }
  const copy = Array.from(outputs)
  const seen = new Set<Output>()
  const repeat = copy.findIndex((output, index) => seen.add(output).size === index)
  if (repeat < 0) return copy
  throw new LaplaceError(
    'INVALID_OPTION',
    `outputs[${repeat}] repeats an earlier output, which would double its chance.`,
  )
}

function checkDistance(distance: unknown, index: number): number {
  if (typeof distance === 'number' && distance >= 0 && Number.isFinite(distance)) return distance
  const numberFault = Number.isFinite(distance) ? 'a negative one' : 'one that is not finite'
  const fault = typeof distance === 'number' ? numberFault : describeType(distance)
  const message = `metric must return a finite number of at least 0, but for outputs[${index}] it returned ${fault}.`
  throw new LaplaceError('INVALID_VALUE', message)
}

/**
 * The ε-differentially private choice among finitely many outputs, under any metric. It picks each with probability
 * proportional to e^(−metric(output, truth)/2λ), exactly, where λ is sensitivity/epsilon rounded up. The choice is made
 * in BigInt arithmetic, the same under every `backend`.
 *
 * @example metricMechanism({ epsilon: 1, sensitivity: 1, outputs: [1, 2, 3], metric: (a, b) => Math.abs(a - b) })
 */
export function metricMechanism<Output, Truth = Output>(
  options: MetricMechanismOptions<Output, Truth>,
): MetricMechanism<Output, Truth> {
  checkOptions('metricMechanism', options, [
    'epsilon',
    'sensitivity',
    'outputs',
    'metric',
    'budget',
    'backend',
    'entropy',
  ])
  const { metric, backend = 'auto' } = options
  const epsilon = positiveNumber('epsilon', options.epsilon)
  const sensitivity = positiveNumber('sensitivity', options.sensitivity)
  const outputs = copyOutputs(options.outputs)
  if (typeof metric !== 'function') throw invalidOption('metric', 'a function of an output and the truth', metric)
  oneOf('backend', backend, ['auto', 'wasm', 'js'])
  const budget = readBudget(options.budget)
  const pool = poolFor(options.entropy)
  // One person moves both an output's weight and the sum of the weights, so each may take only half of ε.
  const scale = 2 * scaleFor('continuous', sensitivity, epsilon, budget !== undefined)
  return Object.freeze({
    epsilon,
    sensitivity,
    release(truth: Truth): Output {
      const distances = new Float64Array(outputs.length)
      for (let index = 0; index < outputs.length; index++) {
        distances[index] = checkDistance(metric(outputs[index], truth), index)
      }
      if (budget !== undefined) {
        pool.check()
        budget[CHARGE](epsilon, 0)
      }
      return outputs[selectIndex(distances, scale, () => pool.uint32())]
    },
  })
}
