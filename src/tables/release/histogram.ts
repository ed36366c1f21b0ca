// A histogram's view of its one table and its one measure.
import { countsAndSums } from '../measures/mean.js'
import type { CellValues } from '../measures/measure.js'
import type { ClippedColumn } from '../options.js'
import type { HistogramPlan } from '../plan/histogram-plan.js'
import type { Table } from '../plan/table.js'
import type { HistogramFacts } from './histogram-types.js'
import { type NoisyTable, rowsOf } from './noisy-table.js'
import { errorBoundOf, planFacts, releasedValues, rowFacts, withReleased } from './report.js'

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
