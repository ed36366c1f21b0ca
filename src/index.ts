export type { Entropy } from './base/entropy.js'
export { type ErrorCode, LaplaceError } from './base/errors.js'
export type { PrivacyBudget } from './base/spending.js'
export type { Ledger } from './budget/ledger.js'
export { type PrivacyBudgetOptions, privacyBudget } from './budget/privacy-budget.js'
export {
  type Answer,
  type AskOptions,
  type QueryServer,
  type QueryServerOptions,
  queryServer,
} from './budget/query-server.js'
export type { HistogramRecords } from './histogram/columns.js'
export { type Histogram, histogram } from './histogram/histogram.js'
export type { HistogramDimension, HistogramKey, HistogramOptions } from './histogram/options.js'
export { parseRelease } from './histogram/parse.js'
export type { HistogramResult, HistogramRow } from './histogram/result.js'
export type { HistogramDiagnostics } from './histogram/tally.js'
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
export { type MetricMechanism, type MetricMechanismOptions, metricMechanism } from './noise/metric.js'
export type { AsyncReleaseOptions, ReleaseOptions } from './noise/release.js'
export { clipNorm } from './sensitivity/clip-norm.js'
export type { Neighbours } from './sensitivity/formulas.js'
export type { Measurement } from './sensitivity/measure.js'
export type { Query } from './sensitivity/queries.js'
export { sensitivity } from './sensitivity/sensitivity.js'
