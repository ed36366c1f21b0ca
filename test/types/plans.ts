// Compiled against the build by types.test.ts, and never run.
import { type HistogramOptions, histogram, parseRelease, type ReportResult, tabulate } from 'laplace-dp'
import { releaseFromSql, tabulateFromSql, tabulateSql } from 'laplace-dp/sql'

type Same<A, B> = [A] extends [B] ? ([B] extends [A] ? true : false) : false
const same = <A, B>(_: Same<A, B>): void => {}
const who = { epsilon: 1, rowIsUnit: true }
const tables = { total: { by: [] } } as const

export const report = tabulate({
  ...who,
  delta: 1e-6,
  dimensions: {
    shop: { keys: ['harbour', 'market'], other: 'Other' },
    band: { column: 'age', edges: [0, 18] },
    week: { column: 'at', time: 'week', from: '2026-W01', to: '2027-W01' },
    hour: { column: 'at', time: 'hour' },
    place: {
      columns: ['state', 'area'],
      tuples: [
        ['NY', 1],
        ['VT', 2],
      ],
    },
    page: 'unknown',
  },
  tables: {
    shops: { by: ['shop', 'band', 'week', 'hour'], measures: { people: { kind: 'distinct' } } },
    states: { by: ['state', 'page'] },
    places: { by: ['place'] },
  },
})
export const result = (await report.addAll([{}])).release()
const [[shop], [state], [place]] = [
  result.tables.shops.rows(),
  result.tables.states.rows(),
  result.tables.places.rows(),
]
same<typeof shop, { shop: 'harbour' | 'market' | 'Other'; band: number; week: string; hour: number; people: number }>(
  true,
)
same<typeof state, { state: 'NY' | 'VT'; page: string; count: number }>(true)
same<typeof place, { state: 'NY' | 'VT'; area: 1 | 2; count: number }>(true)
// @ts-expect-error There is no such field.
shop.typo
// @ts-expect-error That table is not by it.
state.area

export const counts = histogram({ ...who, by: { shop: ['a', 'b'], hour: { count: 24 } } })
const [row] = counts.release().rows()
same<typeof row, { shop: 'a' | 'b'; hour: number; value: number }>(true)
// @ts-expect-error There is no such field.
row.typo
export const [mean] = histogram({ ...who, by: {}, mean: { column: 'x', lower: 0, upper: 1 } })
  .release()
  .rows()
same<typeof mean, { count: number; sum: number; value: number }>(true)

// @ts-expect-error There is no such dimension.
tabulate({ ...who, dimensions: { shop: ['a'] }, tables: { t: { by: ['shoop'] } } })
// @ts-expect-error Nor is there here.
tabulate({ ...who, tables: { t: { by: ['shop'] } } })
// @ts-expect-error There is no privacy unit.
tabulate({ epsilon: 1, tables })
// @ts-expect-error Nor is there here.
histogram({ epsilon: 1, by: {} })
// @ts-expect-error There are two.
tabulate({ epsilon: 1, rowIsUnit: true, unit: 'user', maxContributions: 1, tables })
// @ts-expect-error So there are here.
histogram({ epsilon: 1, by: {}, unit: 'user', counted: { column: 'n', sensitivity: 1 } })
// @ts-expect-error Unknown keys need delta.
tabulate({ ...who, dimensions: { page: 'unknown' }, tables: { t: { by: ['page'] } } })
// @ts-expect-error They do here too.
histogram({ ...who, by: { page: 'unknown' } })
// @ts-expect-error There is no such option.
tabulate({ ...who, tables, consistant: true })
// @ts-expect-error A stream goes to addAll.
counts.add((async function* () {})())
// @ts-expect-error The records go to add.
counts.release([])

const source = { dialect: 'duckdb', table: 't', run: () => [] } as const
const [fromSql] = (
  await tabulateFromSql({ ...who, ...source, dimensions: { k: [1] }, tables: { t: { by: ['k'] } } })
).tables.t.rows()
same<typeof fromSql, { k: 1; count: number }>(true)
// @ts-expect-error Unknown keys need delta.
releaseFromSql({ ...who, ...source, by: { page: 'unknown' } })
export const query: string = tabulateSql({ ...who, dialect: 'trino', table: 't', tables })

// A plan that is put together at run time compiles, and its rows have any field.
const names: string[] = ['shop']
const loose = tabulate({ ...who, dimensions: { shop: names }, tables: { t: { by: names } } }).add({ shop: names })
export const keys = Array.from(loose.release().tables.t.rows(), (one) => [one.shop, one.count + 1])
export const anyHistogram = (options: HistogramOptions): number => histogram(options).release().values.length
export const general: ReportResult = result
// @ts-expect-error A consistent count may be worked out from other tables, with no noise of its own.
tabulate({ ...who, tables, consistent: true }).tables.total.measures.count.noise.scale

const stored = parseRelease('{}')
// @ts-expect-error It may be a report.
stored.values
export const size = 'tables' in stored ? Object.keys(stored.tables).length : stored.values.length
same<ReturnType<typeof reopened>, ReportResult>(true)
const reopened = () => parseRelease(result.toJSON())
