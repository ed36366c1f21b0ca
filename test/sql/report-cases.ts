// `tabulateFromSql` on any engine, beside `tabulate` on the same rows. cases.ts says what an engine is.
import { describe, expect, test } from 'vitest'
import { histogram, tabulate } from '../../src/index.js'
import { releaseFromSql, tabulateFromSql, tabulateSql } from '../../src/sql/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'
import { times } from '../tables/cases.js'
import { PLACES } from '../tables/report-cases.js'
import { load } from './tables.js'

const TYPES = {
  person: 'bigint',
  state: 'varchar',
  county: 'varchar',
  shop: 'varchar',
  page: 'bigint',
  x: 'double',
  y: 'double',
}
const AWKWARD = [1e308, -1e308, 1e9, -1e9, 5e-324, 0.1, 1 / 3, 9.95, -3, 1e-9]
const ROWS = times(600, (at) => [
  at % 192,
  ...(at % 50 === 0 ? ['XX', 'none'] : PLACES.tuples[at % 4]),
  `shop ${at % 3}`,
  2 ** 40 - 1 - (at % 5),
  at % 7 === 0 ? AWKWARD[(at / 7) % 10] : (at % 113) / 9.7 - 2,
  at % 13,
])

const x = { column: 'x', lower: -1.1, upper: 9.3 }
// Where αn is whole, several points are equally right, so no α here lets it be.
const MEASURES = {
  count: { kind: 'count' },
  sum: { kind: 'sum', ...x },
  scaled: { kind: 'sum', column: 'x', maxTotal: 7.7 },
  scaledToo: { kind: 'sum', column: 'y', maxTotal: 20 },
  basket: { kind: 'sum', ...x, clip: 'cellTotal' },
  mean: { kind: 'mean', ...x },
  spread: { kind: 'variance', ...x },
  median: { kind: 'quantile', ...x, at: 0.5001, step: 0.1 },
  top: { kind: 'quantile', ...x, at: 0.9001, step: 0.1 },
  typical: { kind: 'quantile', column: 'y', lower: 0, upper: 12, at: 0.5001, step: 1 },
}
const TABLES = { total: { by: [], measures: MEASURES }, states: { by: ['shop', 'state'], measures: MEASURES } }

export function defineReportCases(engine) {
  const { dialect, run } = engine
  let loaded: Promise<{ table: string; records: object }> | undefined

  async function both(inMemory, inEngine, options) {
    loaded ??= load(engine, TYPES, ROWS)
    const { table, records } = await loaded
    const settings = () => ({ epsilon: 1e10, delta: 1e-6, entropy: insecureSeededEntropy(1), ...options })
    const fromSql = await inEngine({ ...settings(), dialect, table, run })
    return [fromSql, inMemory(settings()).add(records).release()]
  }
  const near = (rows) =>
    rows.map((row) =>
      Object.fromEntries(
        Object.entries(row).map(([name, value]) => [
          name,
          typeof value === 'number' ? expect.closeTo(value, 3) : value,
        ]),
      ),
    )
  async function expectAlike(options) {
    const [fromSql, fromMemory] = await both(tabulate, tabulateFromSql, options)
    for (const [name, table] of Object.entries(fromMemory.tables)) {
      expect([...table.rows()].length).toBeGreaterThan(0)
      expect([...fromSql.tables[name].rows()]).toEqual(near([...table.rows()]))
    }
  }

  describe(`reports on ${dialect}`, () => {
    // No unit reaches these caps, so both sides keep the same rows.
    const loose = { unit: 'person', maxCells: 2, maxPerCell: 4 }
    const only = (...names) => ({
      t: { by: ['shop'], measures: Object.fromEntries(names.map((name) => [name, MEASURES[name]])) },
    })

    test.each([
      ['public', ['shop 0', 'shop 1']],
      ['unknown', 'unknown'],
    ])('every measure over %s keys is what memory gives', async (_, shop) => {
      await expectAlike({ ...loose, dimensions: { place: PLACES, shop }, tables: TABLES })
    })

    test('with no cap to draw, the same seed gives the very same report', async () => {
      const tables = only('count', 'sum', 'scaled', 'mean', 'spread', 'median', 'top', 'typical')
      const [fromSql, fromMemory] = await both(tabulate, tabulateFromSql, {
        rowIsUnit: true,
        dimensions: { shop: 'unknown' },
        tables,
      })
      expect(fromSql.toJSON()).toEqual(fromMemory.toJSON())
    })

    test('sums that bound themselves need no cap on rows', async () => {
      const dimensions = { shop: ['shop 0', 'shop 2'] }
      await expectAlike({ unit: 'person', dimensions, tables: only('scaled', 'scaledToo') })
      await expectAlike({ unit: 'person', maxCells: 2, dimensions, tables: only('basket', 'scaled') })
    })

    test('a domain too large to list gives what memory gives', async () => {
      const options = {
        epsilon: 1,
        rowIsUnit: true,
        by: { shop: ['shop 1', 'shop 0'], page: { count: 2 ** 40 } },
        hideBelow: 24,
      }
      const [fromSql, fromMemory] = await both(histogram, releaseFromSql, options)
      expect([...fromSql.rows()].filter(({ page }) => page >= 2 ** 40 - 5)).toHaveLength(10)
      expect(fromSql.toJSON()).toEqual(fromMemory.toJSON())
    })

    test("a report's query can be seen first, and one with too many totals is refused before it runs", async () => {
      loaded ??= load(engine, TYPES, ROWS)
      const sent = []
      const withVariances = async (count) => {
        const measures = Object.fromEntries(times(count, (at) => [`m${at}`, { ...MEASURES.spread, upper: 10 + at }]))
        const options = { epsilon: 1, rowIsUnit: true, tables: { t: { by: [], measures } } }
        return { ...options, dialect, table: (await loaded).table, run: (sql) => sent.push(sql) && run(sql) }
      }
      await expect(tabulateFromSql(await withVariances(1000))).rejects.toThrow(laplaceError('LIMIT_EXCEEDED', '3000'))
      await tabulateFromSql(await withVariances(2))
      expect(sent).toEqual([tabulateSql(await withVariances(2))])
      const [few, many] = [await withVariances(100), await withVariances(300)].map(tabulateSql)
      expect(many.length).toBeLessThan(3.3 * few.length)
    })

    test('a counted column cannot be a dimension', async () => {
      const options = { dialect, table: 'any', run, epsilon: 1, counted: { column: 'y', sensitivity: 1 } }
      const y = { count: 9 }
      for (const release of [
        () => releaseFromSql({ ...options, by: { y } }),
        () => tabulateFromSql({ ...options, dimensions: { y }, tables: { t: { by: [] } } }),
      ]) {
        await expect(release()).rejects.toThrow(laplaceError('INVALID_OPTION', 'cannot be a dimension'))
      }
    })
  })
}
