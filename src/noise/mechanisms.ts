import type { BigIntArray, NarrowIntegerArray, NumberArray } from '../base/arrays.js'
import { checkOptions, positiveNumber } from '../base/options.js'
import { type PrivacyBudget, readBudget } from '../base/spending.js'
import { type LawKind, type NoiseOptions, Sampler } from '../kernel/sampler.js'
import { continuousLawOf, type DiscreteLaplaceLaw, discreteLawOf, type LaplaceLaw } from './laws.js'
import { type AsyncReleaseOptions, type ReleaseOptions, Releaser, unbudgetedRelease } from './release.js'
import { scaleFor } from './scale.js'

/** The settings of a mechanism. */
export interface MechanismOptions extends NoiseOptions {
  /** The privacy loss of each release. */
  readonly epsilon: number
  /** The most that one person can change the input: for an array, the sum of the changes in all of its cells. */
  readonly sensitivity: number
  /** Charged `epsilon` before each release. A release that does not fit is an error. */
  readonly budget?: PrivacyBudget | undefined
}

/** What both mechanisms tell about themselves. */
export interface MechanismSettings<Law> {
  /** The privacy loss of each release. */
  readonly epsilon: number
  /** The L1 sensitivity of a whole input. */
  readonly sensitivity: number
  /** λ: sensitivity/epsilon, rounded up. */
  readonly scale: number
  /** The law of the noise, for error bounds and intervals. */
  readonly noise: Law
  /** The back end that noises arrays. */
  readonly backend: 'wasm' | 'js'
}

/** The arrays that the discrete mechanism takes. */
export type DiscreteValues = readonly number[] | NumberArray | BigIntArray
/** The type that the discrete mechanism gives for an array of type `Values`. */
export type DiscreteResult<Values> = Values extends NarrowIntegerArray
  ? Int32Array<ArrayBuffer>
  : Values extends BigIntArray
    ? BigInt64Array<ArrayBuffer>
    : Values extends NumberArray
      ? Float64Array<ArrayBuffer>
      : number[]
/** The arrays that the continuous mechanism takes. */
export type RealValues = readonly number[] | NumberArray
/** The type that the continuous mechanism gives for an array of type `Values`. */
export type RealResult<Values> = Values extends Float32Array
  ? Float32Array<ArrayBuffer>
  : Values extends NumberArray
    ? Float64Array<ArrayBuffer>
    : number[]
/** What may stand as `out` for a result of this type, on any kind of buffer. */
export type OutFor<Result> =
  | Float64Array
  | (Result extends Int32Array
      ? Int32Array
      : Result extends Float32Array
        ? Float32Array
        : Result extends BigInt64Array
          ? BigInt64Array
          : Result)

/** Adds discrete Laplace noise to integers. */
export interface DiscreteLaplaceMechanism extends MechanismSettings<DiscreteLaplaceLaw> {
  /** Noises one whole number. Every call spends ε anew. */
  release(value: number): number
  /** Noises one integer of any size. Every call spends ε anew. */
  release(value: bigint): bigint
  /** Noises every cell into `out`, and returns it. Every call spends ε anew. Integer types saturate. */
  release<Values extends DiscreteValues, Out extends OutFor<DiscreteResult<Values>>>(
    values: Values,
    options: { readonly out: Out },
  ): Out
  /** Noises every cell, into a new array unless there is an `out`. Every call spends ε anew. Integer types saturate. */
  release<Values extends DiscreteValues, Out extends OutFor<DiscreteResult<Values>> = never>(
    values: Values,
    options?: ReleaseOptions<Out>,
  ): DiscreteResult<Values> | NoInfer<Out>
  /** As `release` into `out`, but it yields to the event loop between slices. Leave both arrays alone until it ends. */
  releaseAsync<Values extends DiscreteValues, Out extends OutFor<DiscreteResult<Values>>>(
    values: Values,
    options: AsyncReleaseOptions<Out> & { readonly out: Out },
  ): Promise<Out>
  /** As `release`, but it yields to the event loop between slices. Leave `values` alone until it ends. */
  releaseAsync<Values extends DiscreteValues, Out extends OutFor<DiscreteResult<Values>> = never>(
    values: Values,
    options?: AsyncReleaseOptions<Out>,
  ): Promise<DiscreteResult<Values> | NoInfer<Out>>
}

/** Adds Laplace noise to reals, and rounds the exact sum to a grid that depends on the scale alone. */
export interface LaplaceMechanism extends MechanismSettings<LaplaceLaw> {
  /** Noises one finite number. Every call spends ε anew. */
  release(value: number): number
  /** Noises every cell into `out`, and returns it. Every call spends ε anew. */
  release<Values extends RealValues, Out extends OutFor<RealResult<Values>>>(
    values: Values,
    options: { readonly out: Out },
  ): Out
  /** Noises every cell, into a new array unless there is an `out`. Every call spends ε anew. */
  release<Values extends RealValues, Out extends OutFor<RealResult<Values>> = never>(
    values: Values,
    options?: ReleaseOptions<Out>,
  ): RealResult<Values> | NoInfer<Out>
  /** As `release` into `out`, but it yields to the event loop between slices. Leave both arrays alone until it ends. */
  releaseAsync<Values extends RealValues, Out extends OutFor<RealResult<Values>>>(
    values: Values,
    options: AsyncReleaseOptions<Out> & { readonly out: Out },
  ): Promise<Out>
  /** As `release`, but it yields to the event loop between slices. Leave `values` alone until it ends. */
  releaseAsync<Values extends RealValues, Out extends OutFor<RealResult<Values>> = never>(
    values: Values,
    options?: AsyncReleaseOptions<Out>,
  ): Promise<RealResult<Values> | NoInfer<Out>>
}

const MECHANISM_OPTIONS = ['epsilon', 'sensitivity', 'budget', 'backend', 'entropy']

/** Holds what a mechanism works out only when it is asked. */
const LAZY: unique symbol = /* @__PURE__ */ Symbol('lazy')
type WithLazy = { readonly [LAZY]: Record<'noise' | 'backend', () => unknown> }

function lazyNoise(this: WithLazy): unknown {
  return this[LAZY].noise()
}

function lazyBackend(this: WithLazy): unknown {
  return this[LAZY].backend()
}

function mechanism<Law>(
  name: string,
  kind: LawKind,
  lawOf: (sampler: Sampler) => Law,
  options: MechanismOptions,
): MechanismSettings<Law> {
  checkOptions(name, options, MECHANISM_OPTIONS)
  const epsilon = positiveNumber('epsilon', options.epsilon)
  const sensitivity = positiveNumber('sensitivity', options.sensitivity)
  const budget = readBudget(options.budget)
  const sampler = new Sampler(kind, scaleFor(kind, sensitivity, epsilon, budget !== undefined), options)
  const releaser = new Releaser(sampler, epsilon, budget)
  // V8 does not inline a bound function that differs between mechanisms, which leaves room to inline the reserve's path.
  const release = releaser.release.bind(releaser)
  let law: Law | undefined
  const noise = (): Law => {
    law ??= lawOf(sampler)
    return law
  }
  const made = {
    epsilon,
    sensitivity,
    scale: sampler.scale,
    release: budget === undefined ? unbudgetedRelease(release, sampler.reserve) : release,
    releaseAsync: (input: unknown, asyncOptions?: AsyncReleaseOptions<unknown>) =>
      releaser.releaseAsync(input, asyncOptions),
  }
  // All mechanisms share these getters. New ones for each would make V8 store it as a hash table, which slows `release`.
  return Object.freeze(
    Object.defineProperties(made, {
      [LAZY]: { value: { noise, backend: () => sampler.backend } },
      noise: { enumerable: true, get: lazyNoise },
      backend: { enumerable: true, get: lazyBackend },
    }),
  ) as typeof made & MechanismSettings<Law>
}

/**
 * The ε-differentially private release of integers, with exact discrete Laplace noise. The scale,
 * sensitivity/epsilon, must be from 2⁻⁴⁰ to 2⁴⁰.
 *
 * @example discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 }).release(counts)
 */
export function discreteLaplaceMechanism(options: MechanismOptions): DiscreteLaplaceMechanism {
  return mechanism('discreteLaplaceMechanism', 'discrete', discreteLawOf, options) as DiscreteLaplaceMechanism
}

/**
 * The ε-differentially private release of reals, with exact Laplace noise. The scale, sensitivity/epsilon, must be from
 * 2⁻⁴⁰ to 2⁶⁰.
 *
 * @example laplaceMechanism({ epsilon: 0.5, sensitivity: 100 }).release(total)
 */
export function laplaceMechanism(options: MechanismOptions): LaplaceMechanism {
  return mechanism('laplaceMechanism', 'continuous', continuousLawOf, options) as LaplaceMechanism
}
