export type { HistogramKey } from '../columns/key-text.js'
export type { HistogramRecords } from '../columns/records.js'
export type { Protection } from './bounding/protection.js'
export { type ChooseBoundsOptions, type ChosenBounds, chooseBounds } from './choose/bounds.js'
export { type ChooseCapOptions, type ChosenCap, chooseCap } from './choose/cap.js'
export type { Chooser } from './choose/chooser.js'
export { type Histogram, histogram } from './histogram.js'
export type { HistogramDimension, HistogramOptions, ReportOptions, TableMeasure, TableOptions } from './options.js'
export type { HistogramRow } from './release/histogram-types.js'
export type {
  CountingMeasure,
  NoisedMeasure,
  RankedMeasure,
  ReleasedIntervals,
  ReleasedTable,
  TableFacts,
} from './release/report-types.js'
export type { ReleaseJson } from './stored/histogram.js'
export { parseRelease } from './stored/parse.js'
export type { ReportJson } from './stored/report.js'
export type { HistogramResult, ReportResult } from './stored/results.js'
export { type Report, tabulate } from './tabulate.js'
export type { HistogramDiagnostics } from './tally/tally.js'
