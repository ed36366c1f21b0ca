// --consistent: nested tables whose counts add up.
import { consistentCounts } from '../../analysis/consistent-counts.js'
import { readLevels } from '../../analysis/nesting.js'
import { listInWords } from '../../base/describe.js'
import { LaplaceError } from '../../base/errors.js'
import type { Interval } from '../../noise/accuracy.js'
import type { Plan } from '../../tables/plan/plan.js'
import type { NoisyTable } from '../../tables/release/noisy-cells.js'
import { reportResultOf } from '../../tables/release/report.js'
import type { ReportResult } from '../../tables/release/report-types.js'
import { usageError } from '../errors.js'
import type { Format } from '../output/format.js'
import type { Line } from '../output/summary.js'
import type { ValueColumn } from '../release/rows.js'

/** Tries the tables on a release of zeros, so that they cannot be refused once the real one is paid for. */
export function checkConsistent(plan: Plan, names: readonly string[], format: Format): void {
  if (format === 'json') {
    throw usageError('--consistent is for CSV. The JSON holds the counts as they were drawn, for consistentCounts.')
  }
  const zeros = plan.tables.map(({ name, domain, measures }): NoisyTable => {
    const values = new Int32Array(domain.isDense && names.includes(name) ? domain.size : 0)
    return { keys: undefined, measures: measures.map(() => ({ values, parts: [] })) }
  })
  try {
    readLevels(reportResultOf(plan, zeros).tables, names)
  } catch (error) {
    if (!(error instanceof LaplaceError)) throw error
    throw usageError(`--consistent: ${error.message.replace(/ Hide cells after.*/, '')}`)
  }
}

/** The columns of every table, with the first count of each named one replaced. */
export function withCountsAgreed(
  result: ReportResult,
  plan: Plan,
  columns: readonly (readonly ValueColumn[])[],
  names: readonly string[],
): ValueColumn[][] {
  const agreed = new Map(Object.entries(consistentCounts(result, names)))
  return plan.tables.map(({ name, measures }, index) => {
    const values = agreed.get(name)?.values
    const count = measures.findIndex(({ parts }) => parts[0].name === 'count')
    return columns[index].map((column, at) => (values && at === count ? replaced(column, values) : column))
  })
}

/** The interval is that of the count as it was drawn, widened where it would not hold the new one. */
function replaced({ name, intervalAt }: ValueColumn, values: Float64Array): ValueColumn {
  const widened = ({ lower, upper }: Interval, value: number): Interval => ({
    lower: Math.min(lower, value),
    upper: Math.max(upper, value),
  })
  return { name, values, intervalAt: intervalAt && ((cell) => widened(intervalAt(cell), values[cell])) }
}

export function consistentInWords(names: readonly string[]): Line {
  const text = `The first counts of ${listInWords(names)} are adjusted to add up, with none negative, so small ones err upward.`
  return ['Totals', `${text} The errors below are those before that.`]
}
