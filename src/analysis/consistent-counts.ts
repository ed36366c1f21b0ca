import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { leastSquares } from '../fit/nested.js'
import { wholeChildren } from './apportion.js'
import { type CountedTable, readLevels } from './nesting.js'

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
 * `names` lists tables from the coarsest to the finest. It goes by each table's first count.
 *
 * @example consistentCounts(result, ['total', 'states', 'counties']).counties.values
 */
export function consistentCounts<const Name extends string>(
  result: { readonly tables: Readonly<Record<string, CountedTable>> },
  names: readonly Name[],
): Record<Name, ConsistentTable> {
  if (typeof result?.tables !== 'object' || result.tables === null) {
    const message = `result must be a release of tabulate, with its tables, but it is ${describeType(result)}.`
    throw new LaplaceError('INVALID_INPUT', message)
  }
  const levels = readLevels(result.tables, names)
  let values: Float64Array<ArrayBuffer> | undefined
  const tables = leastSquares(levels).map(({ means, variances }, depth): [Name, ConsistentTable] => {
    values = values === undefined ? means.map(wholeRoot) : wholeChildren(means, levels[depth].parents, values)
    return [names[depth], Object.freeze({ values, unbiased: means, standardError: variances.map(Math.sqrt) })]
  })
  return Object.freeze(Object.fromEntries(tables)) as Record<Name, ConsistentTable>
}
