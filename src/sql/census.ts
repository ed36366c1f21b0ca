import { isInDomain, searchCells } from './cells.js'
import { ColumnReader } from './columns.js'
import type { Job } from './options.js'
import { Refusals } from './refusals.js'
import { Chain } from './syntax.js'

/** A query whose one row has two secret counts: of the table's rows, and of those that lie in the domain. */
export function writeCensus({ plan, dialect, table }: Job): string {
  const reader = new ColumnReader(dialect, new Refusals(dialect))
  const search = searchCells(dialect, reader, plan.domain)
  const chain = new Chain(`${table} AS source`)
  chain.step('typed', reader.outputs)
  search.addTo(chain, {})
  return chain.finish({ all_rows: 'count(*)', rows_in_domain: `count(*) FILTER (WHERE ${isInDomain(search.labels)})` })
}
