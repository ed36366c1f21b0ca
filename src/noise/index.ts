export { type AccuracyOptions, type EpsilonForOptions, epsilonFor, type Interval } from './accuracy.js'
export { type DiscreteLaplaceLaw, discreteLaplace, type LaplaceLaw, laplace } from './laws.js'
export {
  type DiscreteLaplaceMechanism,
  discreteLaplaceMechanism,
  type LaplaceMechanism,
  laplaceMechanism,
  type MechanismOptions,
} from './mechanisms.js'
export { type MetricMechanism, type MetricMechanismOptions, metricMechanism } from './metric.js'
export type { AsyncReleaseOptions, ReleaseOptions } from './release.js'
export { type NoisyMaxOptions, noisyMax } from './selection-max.js'
export type { SelectionOptions } from './selection-settings.js'
export { type AboveThresholdOptions, aboveThreshold, type ThresholdWatch } from './selection-threshold.js'
