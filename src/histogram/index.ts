export type { Protection } from './caps/protection.js'
export { type Histogram, type HistogramWith, histogram } from './histogram.js'
export type {
  ClippedColumn,
  HistogramDimension,
  HistogramKey,
  HistogramMeasure,
  HistogramOptions,
  ProtectionOptions,
  ReleaseSettings,
  ScaledColumn,
} from './options.js'
export type { HistogramRecords } from './records/columns.js'
export type { DimensionJson, KeyJson, PartJson, ReleaseJson } from './release/format.js'
export { parseRelease } from './release/parse.js'
export type {
  HistogramFacts,
  HistogramPart,
  HistogramResult,
  HistogramRow,
  OneLaw,
  Reducible,
  TwoLaws,
} from './release/result.js'
export type { HistogramDiagnostics } from './tally/tally.js'
