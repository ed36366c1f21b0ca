import { checkOptions, positiveNumber } from '../base/options.js'
import { type LawKind, type NoiseOptions, Sampler } from '../kernel/sampler.js'
import { checkScale } from './scale.js'
import { type Simulation, simulationOf } from './simulation.js'

/** The Laplace law, with density e^(−|y|/λ)/2λ. */
export interface LaplaceLaw extends Simulation<Float64Array | Float32Array | number[]> {
  /** Tells the two laws apart. */
  readonly kind: 'continuous'
  /** λ. */
  readonly scale: number
}

/** The discrete Laplace law: P(k) = q^|k|·(1 − q)/(1 + q), with q = e^(−1/λ). */
export interface DiscreteLaplaceLaw extends Simulation<Int32Array | Float64Array | BigInt64Array | number[]> {
  /** Tells the two laws apart. */
  readonly kind: 'discrete'
  /** λ. */
  readonly scale: number
}

export function continuousLawOf(sampler: Sampler): LaplaceLaw {
  return Object.freeze({ kind: 'continuous', scale: sampler.scale, ...simulationOf<never>(sampler) }) as LaplaceLaw
}

export function discreteLawOf(sampler: Sampler): DiscreteLaplaceLaw {
  return Object.freeze({
    kind: 'discrete',
    scale: sampler.scale,
    ...simulationOf<never>(sampler),
  }) as DiscreteLaplaceLaw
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
