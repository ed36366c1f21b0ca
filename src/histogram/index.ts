export type { Protection } from './caps/protection.js'
export { type ChooseBoundsOptions, type ChosenBounds, chooseBounds } from './choose/bounds.js'
export { type ChooseCapOptions, type ChosenCap, chooseCap } from './choose/cap.js'
export type { Chooser } from './choose/chooser.js'
export { type Histogram, type HistogramWith, histogram } from './histogram.js'
export type {
  ClippedColumn,
  HistogramDimension,
  HistogramKey,
  HistogramMeasure,
  HistogramOptions,
  ProtectionOptions,
  QuantileColumn,
  ReleaseSettings,
  ReportOptions,
  ScaledColumn,
  SummedColumn,
  TableMeasure,
  TableOptions,
  TimeKeys,
} from './options.js'
export type { HistogramRecords } from './records/columns.js'
export type { ReleaseJson } from './release/format.js'
export { parseRelease } from './release/parse.js'
export type { MeasureJson, ReportJson, TableJson } from './release/report-format.js'
export type * from './release/report-types.js'
export type {
  HistogramFacts,
  HistogramPart,
  HistogramResult,
  HistogramRow,
  OneLaw,
  Reducible,
  TwoLaws,
} from './release/result.js'
export type { DimensionJson, KeyJson, PartJson } from './release/stored-terms.js'
export { type Report, tabulate } from './tabulate.js'
export type { HistogramDiagnostics } from './tally/tally.js'
