export type { BigIntArray, NarrowIntegerArray, NumberArray, TypedArray } from '../base/arrays.js'
export type { LawKind } from '../kernel/sampler.js'
export { type Accuracy, type AccuracyOptions, type EpsilonForOptions, epsilonFor, type Interval } from './accuracy.js'
export type { ContinuousDistribution, DiscreteDistribution, Distribution } from './distributions.js'
export { type DiscreteLaplaceLaw, discreteLaplace, type LaplaceLaw, laplace } from './laws.js'
export type { Likelihood, Point } from './likelihood.js'
export {
  type DiscreteLaplaceMechanism,
  type DiscreteResult,
  type DiscreteValues,
  discreteLaplaceMechanism,
  type LaplaceMechanism,
  laplaceMechanism,
  type MechanismOptions,
  type MechanismSettings,
  type OutFor,
  type RealResult,
  type RealValues,
} from './mechanisms.js'
export { type MetricMechanism, type MetricMechanismOptions, metricMechanism } from './metric.js'
export type { AsyncReleaseOptions, ReleaseOptions } from './release.js'
export { type AboveThresholdOptions, aboveThreshold, type ThresholdWatch } from './selection/above-threshold.js'
export { type NoisyMaxOptions, noisyMax } from './selection/noisy-max.js'
export type { SelectionOptions } from './selection/settings.js'
export type { Simulation } from './simulation.js'
