export type { Entropy } from './base/entropy.js'
export { type ErrorCode, LaplaceError } from './base/errors.js'
export type { PrivacyBudget } from './base/spending.js'
export {
  type AccountStatus,
  type BudgetAccount,
  type BudgetAccountOptions,
  budgetAccount,
  type ReserveOptions,
} from './budget/account.js'
export type { Ledger } from './budget/entries.js'
export { type PrivacyBudgetOptions, privacyBudget } from './budget/privacy-budget.js'
export type { BudgetRecord, BudgetStore } from './budget/store.js'
export { indexedDbStore } from './budget/stores/indexed-db.js'
export type { HistogramKey } from './columns/key-text.js'
export type { HistogramRecords } from './columns/records.js'
export { allocate } from './kernel/allocate.js'
export type { NoiseOptions } from './kernel/sampler.js'
export { type AccuracyOptions, type EpsilonForOptions, epsilonFor, type Interval } from './noise/accuracy.js'
export { type DiscreteLaplaceLaw, discreteLaplace, type LaplaceLaw, laplace } from './noise/laws.js'
export {
  type DiscreteLaplaceMechanism,
  type DiscreteValues,
  discreteLaplaceMechanism,
  type LaplaceMechanism,
  laplaceMechanism,
  type MechanismOptions,
  type RealValues,
} from './noise/mechanisms.js'
export { type MetricMechanism, type MetricMechanismOptions, metricMechanism } from './noise/metric.js'
export type { AsyncReleaseOptions, ReleaseOptions } from './noise/release.js'
export { type AboveThresholdOptions, aboveThreshold, type ThresholdWatch } from './noise/selection/above-threshold.js'
export { type NoisyMaxOptions, noisyMax } from './noise/selection/noisy-max.js'
export { clipNorm } from './sensitivity/clip-norm.js'
export {
  type HistogramSensitivityOptions,
  type Sensitivity,
  type SumSensitivityOptions,
  sensitivity,
  type VectorSumSensitivityOptions,
} from './sensitivity/formulas.js'
export type { JointSensitivityOptions } from './sensitivity/joint.js'
export type { Measurement, MeasureOptions } from './sensitivity/measure.js'
export type { ComputeQuery, CountQuery, PartitionQuery, Query, WeightedQuery } from './sensitivity/queries.js'
export type { Neighbours, UnitOptions } from './sensitivity/units.js'
export type { Answer, AskOptions } from './server/desk.js'
export { type QueryServer, type QueryServerOptions, queryServer } from './server/query-server.js'
export type { Protection } from './tables/bounding/protection.js'
export { type ChooseBoundsOptions, type ChosenBounds, chooseBounds } from './tables/choose/bounds.js'
export { type ChooseCapOptions, type ChosenCap, chooseCap } from './tables/choose/cap.js'
export type { Chooser } from './tables/choose/chooser.js'
export { type Histogram, histogram } from './tables/histogram.js'
export type {
  HistogramDimension,
  HistogramOptions,
  ReportOptions,
  TableMeasure,
  TableOptions,
} from './tables/options.js'
export type { HistogramRow } from './tables/release/histogram.js'
export type {
  CountingMeasure,
  NoisedMeasure,
  RankedMeasure,
  ReleasedIntervals,
  ReleasedTable,
  TableFacts,
} from './tables/release/report-types.js'
export type { ReleaseJson } from './tables/stored/histogram.js'
export { parseRelease } from './tables/stored/parse.js'
export type { ReportJson } from './tables/stored/report.js'
export type { HistogramResult, ReportResult } from './tables/stored/results.js'
export { type Report, tabulate } from './tables/tabulate.js'
export type { HistogramDiagnostics } from './tables/tally/tally.js'
