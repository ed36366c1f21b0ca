// A histogram's view of its one table and its one measure.

import type { HistogramKey } from '../../columns/key-text.js'
import type { DiscreteLaplaceLaw, LaplaceLaw } from '../../noise/laws.js'
import { countsAndSums } from '../measures/mean.js'
import type { CellValues } from '../measures/measure.js'
import type { ClippedColumn, HistogramMeasure } from '../options.js'
import type { HistogramPlan } from '../plan/histogram-plan.js'
import type { Table } from '../plan/table.js'
import { type NoisyTable, rowsOf } from './noisy-table.js'
import { errorBoundOf, planFacts, releasedValues, rowFacts, withReleased } from './report.js'
import type { BoundedError, ReleasedIntervals, ReportFacts, TableFacts } from './report-types.js'

/** What is known of a histogram before any data. */
export interface HistogramFacts extends Omit<ReportFacts, 'tables'>, Omit<TableFacts, 'by' | 'measures'>, BoundedError {
  /** What the values are, and their bounds. */
  readonly measure: HistogramMeasure
  /** The most that one unit changes all of the values together. A mean has none. */
  readonly sensitivity: number | undefined
  /** The distribution of the noise on each value. A mean has none: use `errorBound` and `interval`. */
  readonly noise: DiscreteLaplaceLaw | LaplaceLaw | undefined
}

/** One cell: its key in each column, and its noisy value. */
export type HistogramRow<Keys = Record<string, HistogramKey>> = Keys & {
  /** With its noise. */
  value: number
}

export interface ReleasedHistogram<Row> extends HistogramFacts, ReleasedIntervals {
  /** The cells with their keys, but for those that a threshold or `hideBelow` left out. */
  rows(): IterableIterator<Row>
}

/** With `noisy`, it has its released values too. */
export function histogramFacts(plan: HistogramPlan, noisy?: NoisyTable): HistogramFacts {
  const [table] = plan.tables
  const [measure] = table.measures
  const shown = measure.estimate ? undefined : measure.parts[0]
  const facts = Object.assign(planFacts(plan), {
    measure: measure.terms,
    sensitivity: shown?.sensitivity,
    noise: shown?.noise,
    ...rowFacts(table),
    errorBound: errorBoundOf(measure),
  })
  if (noisy === undefined) return facts
  const rows = (): object => rowsOf(table, noisy, [...fieldsBehind(table, noisy), ['value', noisy.measures[0].values]])
  return withReleased(Object.assign(facts, releasedValues(noisy.measures[0]), { rows }), { plan, table, noisy })
}

/** The count and the sum that each row of a histogram of means has beside its value. Any other table has none. */
export function fieldsBehind(
  { path, measures: [{ terms, parts }] }: Table,
  { drawn }: NoisyTable,
): [name: string, values: CellValues][] {
  if (path !== '' || terms.kind !== 'mean') return []
  // A mean in the first two formats was drawn as a count and a sum.
  const [counts, sums] =
    parts[0].name === 'count' ? drawn[0] : countsAndSums(terms as typeof terms & ClippedColumn, drawn[0])
  return [
    ['count', counts],
    ['sum', sums],
  ]
}
