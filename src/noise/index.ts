export { type AccuracyOptions, type EpsilonForOptions, epsilonFor, type Interval } from './accuracy.js'
export { type DiscreteLaplaceLaw, discreteLaplace, type LaplaceLaw, laplace } from './laws.js'
export {
  type DiscreteLaplaceMechanism,
  type DiscreteValues,
  discreteLaplaceMechanism,
  type LaplaceMechanism,
  laplaceMechanism,
  type MechanismOptions,
  type RealValues,
} from './mechanisms.js'
export { type MetricMechanism, type MetricMechanismOptions, metricMechanism } from './metric.js'
export type { AsyncReleaseOptions, ReleaseOptions } from './release.js'
export { type AboveThresholdOptions, aboveThreshold, type ThresholdWatch } from './selection/above-threshold.js'
export { type NoisyMaxOptions, noisyMax } from './selection/noisy-max.js'
