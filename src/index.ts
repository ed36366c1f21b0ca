export type { Entropy } from './base/entropy.js'
export { type ErrorCode, LaplaceError } from './base/errors.js'
export type { PrivacyBudget } from './base/spending.js'
export { allocate } from './kernel/allocate.js'
export type { NoiseOptions } from './kernel/sampler.js'
export { type AccuracyOptions, type EpsilonForOptions, epsilonFor, type Interval } from './noise/accuracy.js'
export { type DiscreteLaplaceLaw, discreteLaplace, type LaplaceLaw, laplace } from './noise/laws.js'
export {
  type DiscreteLaplaceMechanism,
  discreteLaplaceMechanism,
  type LaplaceMechanism,
  laplaceMechanism,
  type MechanismOptions,
} from './noise/mechanisms.js'
export type { AsyncReleaseOptions, ReleaseOptions } from './noise/release.js'
