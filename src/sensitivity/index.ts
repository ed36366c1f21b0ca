export { clipNorm } from './clip-norm.js'
export {
  type HistogramSensitivityOptions,
  type Sensitivity,
  type SumSensitivityOptions,
  sensitivity,
  type VectorSumSensitivityOptions,
} from './formulas.js'
export type { JointSensitivityOptions } from './joint.js'
export type { Measurement, MeasureOptions } from './measure.js'
export type { ComputeQuery, CountQuery, PartitionQuery, Query, WeightedQuery } from './queries.js'
export type { Neighbours, UnitOptions } from './units.js'
