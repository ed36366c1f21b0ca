// Which tables may have more public cells than can be listed, and what hiding small counts leaves of the empty ones.
import { LaplaceError } from '../../base/errors.js'
import { MOST_CELLS } from '../keys/domain.js'
import type { Table } from './table.js'

const MOST_EMPTY_SHOWN = 2 ** 24

/** How many cells would be shown, on average, if all were empty. It is a forecast, and no noise rests on it. */
export function expectedEmptyShown({ domain, hide, measures }: Table): number | undefined {
  const count = hide && measures[hide.measure]
  if (!domain.isPublic || !count?.isCount || count.estimate || hide === undefined) return undefined
  const { scale } = count.parts[0].sampler
  const least = Math.ceil(hide.least)
  const tail = (from: number): number => Math.exp(-from / scale) / (1 + Math.exp(-1 / scale))
  return domain.size * (least > 0 ? tail(least) : 1 - tail(1 - least))
}

export function checkDomainSize(table: Table, isStored: boolean): void {
  const { domain, measures, path } = table
  if (domain.isDense || !domain.isPublic) return
  const subject = `${path ? `The domain of ${path}` : 'The domain'} has ${domain.size} cells`
  const expected = expectedEmptyShown(table)
  if (expected === undefined || measures.length > 1 || domain.size > Number.MAX_SAFE_INTEGER) {
    throw new LaplaceError(
      'LIMIT_EXCEEDED',
      `${subject}, but the limit is ${MOST_CELLS}, or 2^53 - 1 for a count alone with hideBelow. Use coarser keys, ` +
        "list the combinations that matter as { columns, tuples }, or make a dimension 'unknown'.",
    )
  }
  if (isStored || expected <= MOST_EMPTY_SHOWN) return
  const { scale } = measures[0].parts[0].sampler
  const leastFor = (shown: number): number =>
    Math.ceil(scale * Math.log(domain.size / (1 + Math.exp(-1 / scale)) / shown) + 1e-9)
  throw new LaplaceError(
    'LIMIT_EXCEEDED',
    `${subject}, of which about ${expected.toPrecision(2)} empty ones would be shown by their noise alone. The limit ` +
      `is ${MOST_EMPTY_SHOWN}. A hideBelow of ${leastFor(MOST_EMPTY_SHOWN)} would do, and ${leastFor(1)} shows about one.`,
  )
}
