// Compiled against the build by types.test.ts, and never run.

import { type HistogramResult, parseRelease, type ReportOptions, type ReportResult, tabulate } from 'laplace-dp'
import { consistentCounts } from 'laplace-dp/analysis'

const ages = { column: 'age', lower: 0, upper: 100 }
export const report = tabulate({
  epsilon: 1,
  rowIsUnit: true,
  dimensions: { state: ['NY', 'VT'] },
  tables: {
    total: { by: [] },
    states: {
      by: ['state'],
      measures: { age: { kind: 'mean', ...ages }, median: { kind: 'quantile', ...ages, at: 0.5 } },
    },
  },
})
export const result = report.add([]).release()
export const { lower } = result.tables.states.measures.age.interval(0, { beta: 0.05 })
export const ranks: number = report.tables.states.measures.median.rankError({ beta: 0.05 })
export const kind: 'discrete' = report.tables.total.measures.count.noise.kind
export const means: number[] = Array.from(result.tables.states.rows(), (row) => row.age)
export const agreed = consistentCounts(result, ['total'])
// @ts-expect-error A quantile has no interval.
result.tables.states.measures.median.interval
// @ts-expect-error There is no such table.
result.tables.counties

export const stored: HistogramResult = parseRelease(JSON.parse('{}'))
export const values = parseRelease<ReportResult>('{}').tables.any.measures.any.values
export const planned = (options: ReportOptions): ReportResult => tabulate(options).release()
export function firstInterval({ tables }: ReportResult): object | undefined {
  const measure = tables.any.measures.any
  return measure.kind === 'quantile' ? undefined : measure.interval(0, { beta: 0.05 })
}
