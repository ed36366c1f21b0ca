// --consistent: nested tables whose counts add up.

import type { Command } from 'commander'
import { agreedCounts } from '../../analysis/consistent-counts.js'
import { nestedTables } from '../../analysis/nesting.js'
import { listInWords } from '../../base/describe.js'
import { LaplaceError } from '../../base/errors.js'
import type { Interval } from '../../noise/accuracy.js'
import type { Plan } from '../../tables/plan/plan.js'
import type { NoisyTable } from '../../tables/release/noisy-table.js'
import type { ValueColumn } from '../../write/csv.js'
import type { Line } from '../../write/in-words.js'
import { usageError } from '../errors.js'
import { tableList } from '../flags.js'
import type { Format } from '../output/format.js'

export function addConsistentFlag(command: Command): void {
  const help = 'round the counts of these nested tables so that they add up; coarsest first'
  command.option('--consistent <tables>', help, tableList)
}

/** Checks the tables on the plan alone, so that they cannot be refused once the release is paid for. */
export function checkConsistent(plan: Plan, names: readonly string[], format: Format): void {
  if (format !== 'csv') {
    throw usageError(
      '--consistent is for CSV. A page or JSON holds the counts as they were drawn: give it to show, with this flag.',
    )
  }
  try {
    nestedTables(plan, names)
  } catch (error) {
    if (!(error instanceof LaplaceError)) throw error
    throw usageError(`--consistent: ${error.message}`)
  }
}

/** The columns of every table, with the first count of each named one replaced. */
export function withCountsAgreed(
  plan: Plan,
  tables: readonly NoisyTable[],
  columns: readonly (readonly ValueColumn[])[],
  names: readonly string[],
): ValueColumn[][] {
  const agreed = new Map(Object.entries(agreedCounts(plan, tables, names)))
  return plan.tables.map(({ name, measures }, index) => {
    const values = agreed.get(name)?.values
    const count = measures.findIndex(({ terms }) => terms.kind === 'count')
    return columns[index].map((column, at) => (values && at === count ? replaced(column, values) : column))
  })
}

/** The interval is that of the count as it was released, widened where it would not hold the new one. */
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
