// What each table means, on any engine. ε is so large that the noise does not show.
// `engine` is a database as test/sql/cases.ts describes it, or undefined for memory.
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { histogram, parseRelease, tabulate } from '../../src/index.js'
import { releaseFromSql, tabulateFromSql } from '../../src/sql/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'
import { load } from '../sql/tables.js'

const TYPES = { user: 'bigint', shop: 'varchar', town: 'varchar', age: 'double', at: 'varchar', x: 'double' }
const count = { kind: 'count' }
const distinct = { kind: 'distinct' }
const x = { column: 'x', lower: 0, upper: 100 }
const times = (length, make) => Array.from({ length }, (_, at) => make(at))
const rounded = (value) => (typeof value === 'number' ? Math.round(value * 100) / 100 + 0 : value)
const listed = (table) => Array.from(table.rows(), (row) => Object.values(row).map(rounded))

export function defineMeaningCases(engine, randomPlans = 40) {
  async function sourceOf(rows) {
    const fields = rows.map((row) => Object.keys(TYPES).map((name) => row[name] ?? null))
    if (engine) return { dialect: engine.dialect, run: engine.run, table: (await load(engine, TYPES, fields)).table }
    return { records: Object.fromEntries(Object.keys(TYPES).map((name, at) => [name, fields.map((row) => row[at])])) }
  }
  async function release({ records, ...database }, options) {
    const plan = { epsilon: 1e10, entropy: insecureSeededEntropy(1), ...options }
    const [inMemory, inSql] = options.tables ? [tabulate, tabulateFromSql] : [histogram, releaseFromSql]
    return records ? inMemory(plan).add(records).release() : inSql({ ...plan, ...database })
  }
  /** The rows of each table, which must come through JSON unchanged. */
  async function tablesOf(rows, options) {
    const result = await release(await sourceOf(rows), options)
    const [own, stored] = [result, parseRelease(JSON.stringify(result))].map(({ tables }) =>
      Object.fromEntries(Object.entries(tables).map(([name, table]) => [name, listed(table)])),
    )
    expect(stored).toEqual(own)
    return own
  }

  describe(`tables ${engine ? `on ${engine.dialect}` : 'in memory'}`, () => {
    const PEOPLE = [
      { shop: 'a', age: 10 },
      { shop: 'a', age: 30, x: 20 },
      { shop: 'b', age: 70, x: 40 },
      { shop: 'elsewhere', age: 40, x: 90 },
      { age: 200, x: 50 },
    ]
    const tables = { total: { by: [] }, shops: { by: ['shop'] }, bands: { by: ['band'] } }
    const band = { column: 'age', edges: [0, 18, 120] }

    test('a total counts everyone, unless the plan skips the rows that are outside', async () => {
      const plan = { rowIsUnit: true, dimensions: { shop: ['a', 'b'], band }, tables }
      // biome-ignore format: one table a line
      expect(await tablesOf(PEOPLE, plan)).toEqual({
        total: [[5]],
        shops: [['a', 2], ['b', 1]],
        bands: [[0, 1], [18, 3]],
      })
      // biome-ignore format: one line
      expect(await tablesOf(PEOPLE, { ...plan, outside: 'skip' })).toMatchObject({ total: [[3]], bands: [[0, 1], [18, 2]] })
    })

    test('other takes the rest, last, in every form of dimension', async () => {
      const dimensions = {
        store: { column: 'shop', keys: ['b', 'a'], other: 'Other' },
        band: { ...band, other: 'Not stated' },
        years: { column: 'age', count: 11, other: -1 },
        place: { columns: ['shop', 'age'], tuples: [10, 30].map((age) => ['a', age]), other: 'Rest' },
      }
      const by = (name, more = {}) => [name, { by: [name], ...more }]
      const asked = Object.fromEntries([
        by('store'),
        by('band'),
        by('years', { hideBelow: 1 }),
        by('place'),
        by('shop'),
      ])
      // biome-ignore format: one table a line
      expect(await tablesOf(PEOPLE, { rowIsUnit: true, dimensions, tables: asked })).toEqual({
        store: [['b', 1], ['a', 2], ['Other', 2]],
        band: [[0, 1], [18, 3], ['Not stated', 1]],
        years: [[10, 1], [-1, 4]],
        place: [['a', 10, 1], ['a', 30, 1], ['Rest', 'Rest', 3]],
        shop: [['a', 2], ['Rest', 3]],
      })
    })

    test('a missing value leaves only the measures that read it, and is an error only in a table that does', async () => {
      const measures = { people: count, sum: { kind: 'sum', ...x }, mean: { kind: 'mean', ...x } }
      const total = { by: [], measures: { ...measures, least: { kind: 'quantile', ...x, at: 0.1, step: 1 } } }
      const skipping = { rowIsUnit: true, missing: 'skip', tables: { total } }
      expect(await tablesOf(PEOPLE, skipping)).toEqual({ total: [[5, 200, 50, 20]] })
      await expect(tablesOf(PEOPLE, { ...skipping, missing: 'error' })).rejects.toThrow(
        laplaceError('INVALID_VALUE', 'missing'),
      )
      const dimensions = { adult: { column: 'age', edges: [18, 120] } }
      const ofAdults = {
        rowIsUnit: true,
        dimensions,
        tables: { total: { by: [] }, adults: { by: ['adult'], measures } },
      }
      expect(await tablesOf(PEOPLE, ofAdults)).toEqual({ total: [[5]], adults: [[18, 3, 150, 50]] })
    })

    test('a row that is in no table, or that nothing can use, takes no place under the cap', async () => {
      const rows = times(40, (user) => [
        { user, shop: 'a', x: 1 },
        { user, shop: 'z', x: 1 },
        { user, shop: 'a' },
      ]).flat()
      const measures = { sum: { kind: 'sum', ...x } }
      const dimensions = { shop: ['a'], town: ['t'] }
      const asked = { shops: { by: ['shop'], measures }, towns: { by: ['town'] } }
      const plan = { unit: 'user', maxContributions: 1, missing: 'skip', dimensions, tables: asked }
      expect(await tablesOf(rows, plan)).toEqual({ shops: [['a', 40]], towns: [['t', 0]] })
    })

    test('a time outside its range is in no table, and a missing one is in those that need none', async () => {
      const rows = ['2026-11-30', '2027-01-03T23:00:00Z', '2027-01-04', undefined].map((at) => ({ at }))
      const range = { column: 'at', from: '2026-11-30', to: '2027-01-04' }
      const dimensions = { week: { ...range, time: 'week' }, year: { ...range, time: 'year' } }
      const asked = { total: { by: [] }, weeks: { by: ['week'], hideBelow: 1 }, years: { by: ['year'] } }
      // biome-ignore format: one table a line
      expect(await tablesOf(rows, { rowIsUnit: true, dimensions, tables: asked })).toEqual({
        total: [[3]],
        weeks: [['2026-W49', 1], ['2026-W53', 1]],
        years: [['2026', 1], ['2027', 1]],
      })
    })

    test('a table by several parts of a calendar has no impossible cells', async () => {
      const range = { column: 'at', from: '2026-12-31', to: '2027-01-02' }
      const dimensions = Object.fromEntries(['year', 'month', 'day'].map((time) => [time, { ...range, time }]))
      const rows = ['2026-12-31', '2027-01-01', '2027-01-01'].map((at) => ({ user: 1, at }))
      const days = { by: ['year', 'month', 'day'], measures: { count, distinct } }
      expect((await tablesOf(rows, { unit: 'user', maxContributions: 3, dimensions, tables: { days } })).days).toEqual([
        ['2026', '2026-12', '2026-12-31', 1, 1],
        ['2027', '2027-01', '2027-01-01', 2, 1],
      ])
    })

    test('distinct counts each unit once in each cell of its own table', async () => {
      const rows = times(50, (user) => times(20, (at) => ({ user, shop: 'abc'[at % 3], town: `t${at % 5}` }))).flat()
      const place = {
        columns: ['town', 'shop'],
        tuples: ['t0', 't1'].flatMap((town) => ['a', 'b'].map((shop) => [town, shop])),
      }
      const measures = { distinct }
      const asked = {
        total: { by: [], measures },
        towns: { by: ['town'], measures },
        places: { by: ['place'], measures },
      }
      for (const cap of [{}, { maxCells: 5 }, { maxCells: 5, maxPerCell: 1 }, { maxContributions: 20 }]) {
        const { total, towns, places } = await tablesOf(rows, {
          unit: 'user',
          ...cap,
          dimensions: { place },
          tables: asked,
        })
        expect([...total, ...towns, ...places].map((row) => row.at(-1))).toEqual(times(7, () => 50))
      }
    })

    test('distinct picks unknown keys with no maxPerCell, beside a total that needs no key', async () => {
      const rows = times(9, (at) => ({ user: at % 3, shop: at < 6 ? 'busy' : at === 6 ? 'rare' : undefined }))
      const measures = { distinct }
      const asked = { total: { by: [], measures }, shops: { by: ['store'], measures } }
      const dimensions = { store: { column: 'shop', keys: 'unknown' } }
      const plan = { unit: 'user', maxCells: 3, delta: 1e-6, dimensions, tables: asked }
      expect(await tablesOf([...rows, { user: 7 }], plan)).toEqual({ total: [[4]], shops: [['busy', 3]] })
    })

    test("a cellTotal sum adds all of a unit's rows in a kept cell, whatever maxPerCell keeps", async () => {
      const rows = times(110, (at) => ({ user: at % 10, shop: 'a', x: at < 10 ? undefined : at % 10 === 0 ? 50 : 1 }))
      const sum = { ...x, clip: 'cellTotal' }
      const plan = { unit: 'user', maxCells: 1, maxPerCell: 1, missing: 'skip' }
      const shops = { by: ['shop'], measures: { count, total: { kind: 'sum', ...sum } } }
      expect(await tablesOf(rows, { ...plan, dimensions: { shop: ['a'] }, tables: { shops } })).toEqual({
        shops: [['a', 10, 190]],
      })
      expect(listed(await release(await sourceOf(rows), { ...plan, by: { shop: ['a'] }, sum }))).toEqual([['a', 190]])
    })

    test("maxTotal scales a unit's rows in its own table alone", async () => {
      const rows = [
        { user: 1, shop: 'a', x: 10 },
        { user: 1, shop: 'z', x: 30 },
        { user: 1, shop: 'a' },
      ]
      const measures = { sum: { kind: 'sum', column: 'x', maxTotal: 20 } }
      const asked = { total: { by: [], measures }, shops: { by: ['shop'], measures } }
      const plan = { unit: 'user', missing: 'skip', dimensions: { shop: ['a'] }, tables: asked }
      expect(await tablesOf(rows, plan)).toEqual({ total: [[20]], shops: [['a', 10]] })
    })

    test("a histogram's mean is tabulate's, and its rows have the count and the sum", async () => {
      const [source, mean] = [await sourceOf(PEOPLE), { ...x, lower: 10 }]
      const plan = { rowIsUnit: true, missing: 'skip', epsilon: 50 }
      const one = await release(source, { ...plan, by: { shop: ['a', 'b'] }, mean })
      const shops = { by: ['shop'], measures: { mean: { kind: 'mean', ...mean } } }
      const { tables } = await release(source, { ...plan, dimensions: { shop: ['a', 'b'] }, tables: { shops } })
      expect(one.values).toEqual(tables.shops.measures.mean.values)
      expect(one.interval(1, { beta: 0.05 })).toEqual(tables.shops.measures.mean.interval(1, { beta: 0.05 }))
      expect(listed(await release(source, { ...plan, epsilon: 1e10, by: {}, mean }))).toEqual([[4, 200, 50]])
    })

    test('values and intervals are parallel to the rows that hideBelow leaves', async () => {
      const rows = times(520, (at) => ({ shop: at < 499 ? 'b' : 'c', x: at < 499 ? 70 : 5 }))
      const mean = { kind: 'mean', ...x }
      const asked = {
        counted: { by: ['shop'], measures: { mean, count }, hideBelow: 100 },
        uncounted: { by: ['shop'], measures: { mean }, hideBelow: 50 },
      }
      const plan = { rowIsUnit: true, epsilon: 60, dimensions: { shop: ['a', 'b', 'c'] }, tables: asked }
      const result = await release(await sourceOf(rows), plan)
      for (const { counted, uncounted } of [result.tables, parseRelease(JSON.stringify(result)).tables]) {
        expect([...counted.measures.count.values]).toEqual([499])
        expect(counted.measures.count.interval(0, { beta: 0.05 })).toEqual({ lower: 499, upper: 499 })
        for (const table of [counted, uncounted]) {
          expect(Array.from(table.rows(), ({ shop, mean }) => [shop, mean])).toEqual([
            ['b', table.measures.mean.values[0]],
          ])
          expect(table.measures.mean.interval(0, { beta: 1e-6 }).lower).toBeGreaterThan(69)
          expect(() => table.measures.mean.interval(1, { beta: 0.05 })).toThrow(
            laplaceError('INVALID_OPTION', 'below 1'),
          )
        }
      }
    })

    test('cumulative counts, pooled quantiles and consistent counts come from the right rows', async () => {
      const rows = times(1000, (at) => ({ shop: 'ab'[at % 2], age: at % 10 === 0 ? undefined : at % 40, x: at % 100 }))
      const dimensions = {
        shop: { keys: ['a'], other: 'Other' },
        band: { column: 'age', edges: [0, 10, 40], other: '?' },
      }
      const deciles = Object.fromEntries(
        times(9, (at) => [`d${at + 1}`, { kind: 'quantile', ...x, step: 1, at: (at + 1.01) / 10 }]),
      )
      const asked = {
        total: { by: [], measures: { count, ...deciles } },
        shops: { by: ['shop'] },
        upTo: { by: ['band', 'shop'], measures: { upTo: { kind: 'cumulative', along: 'band' } } },
      }
      // biome-ignore format: one table a line
      expect(await tablesOf(rows, { rowIsUnit: true, consistent: true, dimensions, tables: asked })).toEqual({
        total: [[1000, 10, 20, 30, 40, 50, 60, 70, 80, 90]],
        shops: [['a', 500], ['Other', 500]],
        upTo: [[0, 'a', 100], [0, 'Other', 125], [10, 'a', 400], [10, 'Other', 500], ['?', 'a', 100], ['?', 'Other', 0]],
      })
    })

    test('any plan gives what a plain count of each table gives', async () => {
      const rows = times(300, (at) => ({
        user: at % 37,
        shop: [undefined, 'a', 'b', 'z'][at % 4],
        town: [undefined, 's', 't'][at % 3],
        age: [undefined, 0, 1, 2, 2 ** 30][at % 5],
        x: at % 7 === 0 ? undefined : at % 11,
      }))
      const source = await sourceOf(rows)
      const forms = {
        shop: [['a', 'b'], { keys: ['a', 'b'], other: 'rest' }, 'unknown'],
        town: [['s'], 'unknown'],
        age: [{ count: 2 }, { count: 2, other: 'rest' }, { edges: [1, 2, 3] }],
      }
      const keyOf = (form, value) => {
        const keys =
          form === 'unknown'
            ? [value]
            : (form.count && [0, 1]) || form.edges?.slice(0, 2) || (Array.isArray(form) ? form : form.keys)
        return keys.includes(value) ? value : form.other
      }
      const measures = { distinct, count, sum: { kind: 'sum', ...x } }
      const plans = fc.record({
        dimensions: fc.record(
          Object.fromEntries(Object.entries(forms).map(([name, all]) => [name, fc.constantFrom(...all)])),
        ),
        bys: fc.array(fc.shuffledSubarray(Object.keys(forms)), { minLength: 1, maxLength: 3 }),
        outside: fc.constantFrom(undefined, undefined, 'skip'),
        cap: fc.constantFrom({ maxContributions: 9 }, { maxCells: 9, maxPerCell: 9 }),
      })
      const property = fc.asyncProperty(plans, async ({ dimensions, bys, outside, cap }) => {
        const asked = Object.fromEntries(bys.map((by, at) => [`t${at}`, { by, measures, hideBelow: 1 }]))
        const plan = { unit: 'user', ...cap, delta: 1e-6, missing: 'skip', outside, dimensions, tables: asked }
        const { tables } = await release(source, plan)
        const keysOf = (row, names) => names.map((name) => keyOf(dimensions[name], row[name]))
        for (const [at, by] of bys.entries()) {
          const cells = new Map()
          for (const row of rows.filter((one) => !keysOf(one, outside ? Object.keys(forms) : by).includes(undefined))) {
            cells.set(String(keysOf(row, by)), [...(cells.get(String(keysOf(row, by))) ?? []), row])
          }
          const plain = Array.from(cells.values(), (own) => [
            ...keysOf(own[0], by),
            new Set(own.map(({ user }) => user)).size,
            own.length,
            own.reduce((sum, row) => sum + (row.x ?? 0), 0),
          ]).filter((row) => row.at(-3) >= (tables[`t${at}`].threshold ?? 1))
          expect(listed(tables[`t${at}`]).sort()).toEqual(plain.sort())
        }
      })
      await fc.assert(property, { seed: 1, numRuns: randomPlans })
    })
  })
}
