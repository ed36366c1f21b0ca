export { clipNorm } from './clip-norm.js'
export type {
  HistogramSensitivityOptions,
  Neighbours,
  SumSensitivityOptions,
  UnitOptions,
  VectorSumSensitivityOptions,
} from './formulas.js'
export type { JointSensitivityOptions } from './joint.js'
export type { Measurement, MeasureOptions } from './measure.js'
export type { ComputeQuery, CountQuery, Numbers, PartitionQuery, Query, WeightedQuery } from './queries.js'
export { type Sensitivity, sensitivity } from './sensitivity.js'
