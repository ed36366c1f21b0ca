import { typedArrayName, zeroBytes } from '../base/arrays.js'
import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { checkOptions, positiveNumber } from '../base/options.js'
import { type LawKind, type NoiseOptions, Sampler } from '../kernel/sampler.js'
import { type Accuracy, type AccuracyOptions, accuracyOf, type Interval } from './accuracy.js'
import { deliver, planBatch } from './batch.js'
import {
  type ContinuousDistribution,
  continuousDistribution,
  type DiscreteDistribution,
  discreteDistribution,
} from './distributions.js'
import { type Likelihood, likelihoodOf } from './likelihood.js'
import { checkScale } from './scale.js'

/** Drawing noise by itself, for simulation. */
interface Simulation<Fillable> {
  /**
   * One draw of the noise. **`x + law.sample()` is not private for a real x**, because the sum keeps the low bits of x.
   * To protect a value, use a mechanism's `release`.
   */
  sample(): number
  /** Overwrites every cell with an independent draw, and returns its argument. */
  fill<Filled extends Fillable>(array: Filled): Filled
}

/** TypeScript calls a generic method of a union only through a signature that all of its members share. */
type SharedSimulation = Simulation<Float64Array | number[]>
type ContinuousSimulation = SharedSimulation & Simulation<Float64Array | Float32Array | number[]>
type DiscreteSimulation = SharedSimulation & Simulation<Int32Array | Float64Array | BigInt64Array | number[]>

/** The Laplace law, with density e^(−|y|/λ)/2λ. */
export interface LaplaceLaw extends ContinuousDistribution, Accuracy, Likelihood, ContinuousSimulation {
  /** Tells the two laws apart. */
  readonly kind: 'continuous'
}

/** The discrete Laplace law: P(k) = q^|k|·(1 − q)/(1 + q), with q = e^(−1/λ). */
export interface DiscreteLaplaceLaw extends DiscreteDistribution, Accuracy, Likelihood, DiscreteSimulation {
  /** Tells the two laws apart. */
  readonly kind: 'discrete'
  /** Holds the value before noise, and after any cap, with probability at least 1 − beta. */
  interval(released: number, options: AccuracyOptions): Interval
  /** The same for a bigint, with bigint ends. */
  interval(released: bigint, options: AccuracyOptions): Interval<bigint>
}

function simulationOf<Fillable>(sampler: Sampler): Simulation<Fillable> {
  const types = sampler.kind === 'discrete' ? ['Int32Array', 'BigInt64Array'] : ['Float32Array']
  return {
    sample: () => sampler.noiseNumber(0),
    fill(array) {
      if (!Array.isArray(array) && ![...types, 'Float64Array'].includes(typedArrayName(array) ?? '')) {
        const message = `fill takes an array, ${types.join(', ')} or Float64Array, but it was given ${describeType(array)}.`
        throw new LaplaceError('INVALID_OUTPUT', message)
      }
      const batch = planBatch(sampler, Array.isArray(array) ? array.map(() => 0).fill(0) : array, array)
      sampler.pool.check()
      zeroBytes(batch.out)
      sampler.noiseArray(batch.out, batch.out)
      deliver(batch)
      return array
    },
  }
}

function lawOf(sampler: Sampler, distribution: object, logDensity: (y: number) => number): unknown {
  const { kind, scale } = sampler
  const parts = [accuracyOf(kind, scale), likelihoodOf(kind, scale, logDensity), simulationOf(sampler)]
  const law = {}
  // Like a class's, the methods are not enumerable, so that what carries a law can be logged, compared and cloned.
  for (const part of [{ kind }, distribution, ...parts]) {
    for (const [name, value] of Object.entries(part)) {
      Object.defineProperty(law, name, { value, enumerable: typeof value !== 'function' })
    }
  }
  return Object.freeze(law)
}

export function continuousLawOf(sampler: Sampler): LaplaceLaw {
  const distribution = continuousDistribution(sampler.scale)
  return lawOf(sampler, distribution, distribution.logPdf) as LaplaceLaw
}

export function discreteLawOf(sampler: Sampler): DiscreteLaplaceLaw {
  const distribution = discreteDistribution(sampler.scale)
  return lawOf(sampler, distribution, distribution.logPmf) as DiscreteLaplaceLaw
}

function samplerFor(name: string, kind: LawKind, scale: number, options: NoiseOptions): Sampler {
  checkOptions(name, options, ['backend', 'entropy'])
  return new Sampler(kind, checkScale(kind, positiveNumber('scale', scale)), options)
}

/** The Laplace law of a scale from 2⁻⁴⁰ to 2⁶⁰. */
export function laplace(scale: number, options: NoiseOptions = {}): LaplaceLaw {
  return continuousLawOf(samplerFor('laplace', 'continuous', scale, options))
}

/** The discrete Laplace law of a scale from 2⁻⁴⁰ to 2⁴⁰. */
export function discreteLaplace(scale: number, options: NoiseOptions = {}): DiscreteLaplaceLaw {
  return discreteLawOf(samplerFor('discreteLaplace', 'discrete', scale, options))
}
