import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { type Estimates, leastSquares } from '../fit/nested.js'
import type { Plan } from '../tables/plan/plan.js'
import type { NoisyTable } from '../tables/release/noisy-table.js'
import { type Released, releasedBehind } from '../tables/release/report.js'
import { wholeChildren } from './apportion.js'
import { nestedTables } from './nesting.js'

/** One table's counts, made to agree with the others. Each array is parallel to the table's `rows()`. */
export interface ConsistentTable {
  /** Whole and not negative, with each parent the sum of its children. **Small counts are biased upward.** */
  readonly values: Float64Array<ArrayBuffer>
  /** The least-squares estimate. It adds up too, but may be fractional or negative. Use it for sums and statistics. */
  readonly unbiased: Float64Array<ArrayBuffer>
  /** The standard deviation of the error in each cell of `unbiased`. */
  readonly standardError: Float64Array<ArrayBuffer>
}

function wholeRoot(mean: number): number {
  if (mean <= Number.MAX_SAFE_INTEGER) return Math.max(Math.round(mean), 0)
  throw new LaplaceError('LIMIT_EXCEEDED', 'A count is above 2^53 - 1, where whole numbers no longer add up exactly.')
}

/**
 * Makes the counts of nested tables add up, and more accurate, at no cost in ε. `result` is a release of `tabulate`, and
 * `names` lists tables from the coarsest to the finest. It goes by each table's first count. The plan needs
 * `outside: 'skip'`, or `other` on each dimension that only some of those tables use.
 *
 * @example consistentCounts(result, ['total', 'states', 'counties']).counties.values
 */
export function consistentCounts<const Name extends string>(
  result: { readonly tables: Readonly<Record<string, { rows(): Iterable<object> }>> },
  names: readonly Name[],
): Record<Name, ConsistentTable> {
  const released = Object.values(result?.tables ?? {}).map(releasedBehind)
  const plan = released[0]?.plan
  if (plan === undefined || released.some((one) => one?.plan !== plan)) {
    const given = result?.tables === undefined ? `it is ${describeType(result)}` : 'its tables are not those of one'
    const message = `result must be a release of tabulate, but ${given}. Pass what release() returns, or read JSON with parseRelease.`
    throw new LaplaceError('INVALID_INPUT', message)
  }
  const given = released as Released[]
  return agreedCounts(
    { ...plan, tables: given.map(({ table }) => table) },
    given.map(({ noisy }) => noisy),
    names,
  )
}

export function agreedCounts<Name extends string>(
  plan: Plan,
  noisy: readonly NoisyTable[],
  names: readonly Name[],
): Record<Name, ConsistentTable> {
  const levels = nestedTables(plan, names).map(({ table, count, parents }) => ({
    measure: table.measures[count],
    released: Float64Array.from(noisy[plan.tables.indexOf(table)].measures[count].values),
    parents,
  }))
  // Under `consistent` the counts have been fitted already, to more tables than these.
  const estimates: Estimates[] = plan.fitCounts
    ? levels.map(({ measure, released }) => ({
        means: released,
        variances: released.map((_, cell) => (measure.standardError?.(cell) as number) ** 2),
      }))
    : leastSquares(levels.map((level) => ({ ...level, variance: level.measure.parts[0].noise.variance })))
  let values: Float64Array<ArrayBuffer> | undefined
  const tables = estimates.map(({ means, variances }, depth): [Name, ConsistentTable] => {
    values = values === undefined ? means.map(wholeRoot) : wholeChildren(means, levels[depth].parents, values)
    return [names[depth], Object.freeze({ values, unbiased: means, standardError: variances.map(Math.sqrt) })]
  })
  return Object.freeze(Object.fromEntries(tables)) as Record<Name, ConsistentTable>
}
