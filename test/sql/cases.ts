// The one suite that every engine passes. An engine is `{ dialect, schema, run, numbers(count) }`, where `numbers`
// is a relation with the bigints from 0 to count − 1 in a column `i`. One that `isSlow` tries fewer combinations.
import fc from 'fast-check'
import { beforeAll, describe, expect, test } from 'vitest'
import { histogram, privacyBudget } from '../../src/index.js'
import { histogramSql, releaseFromSql } from '../../src/sql/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'
import { planHistogram } from '../tables/cases.js'
import { allRows, cellsInEngine, cellsInMemory, countsOf, load, stored } from './tables.js'

const each = (values) => values.map((value) => [value])
const utc = (text) => new Date(`${text}Z`)
const time = (text, iso) => stored(text, utc(iso))
const HOSTILE = [`'); DROP TABLE t; --`, `a'b`, `a''b`, '"', '\\', `\\'`, '$$', '?', '/*', 'a\nb', '%', '_', '\u00a0']

export function defineCases(engine) {
  const { dialect, schema, run } = engine

  /** Returns the cells, once they have been found equal in the engine and in memory. */
  async function agreed(data, options) {
    const cells = await cellsInEngine(engine, data, options)
    expect(cells).toEqual(cellsInMemory(data, options))
    return cells
  }

  async function view(name, select) {
    await allRows(engine, `CREATE VIEW ${name} AS ${select}`)
    return { table: name }
  }

  describe('keys', () => {
    // biome-ignore format: one type a line
    const KEYS = [
      ['varchar', ['a', 'A', 'a ', '', '01', '1', '__proto__', 'caf\u00e9', 'cafe\u0301', '\u212b', '\u1112\u1161\u11ab', '\ufb01', '😀', '\uffff', '\ufeffa', 'e\u0301\0a', 'e\u0301\0b', '\0', null], 17],
      ['bigint', [0n, -1n, 2n ** 53n, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n), null], 6],
      ['smallint', [1, 1, -7], 2],
      ['decimal(38,0)', [10n ** 37n, 10n ** 37n + 1n, -5n, 0n], 4],
      ['decimal(12,4)', [1.5, 100, 0, -0.25, 0.0001, null], 5],
      ['double', [0, -0, 1, -100, 0.1, 0.1 + 0.2, 1e15, 2 ** 53 - 1, 2 ** 52 - 0.5, 1e-5, -1.2345678901234567e-6, 1e-6, 1e-7, -1.5e-10, 1e-300, 5e-324, 2 ** -44, NaN, Infinity, -Infinity, null], 16],
      ['real', [Math.fround(0.1), 3, 16777216, NaN], 3],
      ['boolean', [true, false, null], 2],
      ['date', [time('2026-08-19', '2026-08-19T00:00'), time('0987-01-02', '0987-01-02T00:00'), null], 2],
      ['timestamp(6)', [time('2026-08-19 00:00:00', '2026-08-19T00:00'), time('2026-08-19 00:00:00.0009', '2026-08-19T00:00'), time('2026-08-19 23:59:59.999999', '2026-08-19T23:59:59.999'), time('1969-12-31 12:00:00.5', '1969-12-31T12:00:00.500'), null], 3],
      ['timestamp(9)', [time('2026-08-19 23:59:59.999999999', '2026-08-19T23:59:59.999')], 1],
      ['timestamp(0)', [time('2026-08-19 07:08:09', '2026-08-19T07:08:09')], 1],
      [dialect === 'trino' ? 'timestamp(6) with time zone' : 'timestamptz', [time('2026-08-19 02:00:00+02:00', '2026-08-19T00:00'), time('2026-08-19 00:00:00+00:00', '2026-08-19T00:00'), time('1969-08-19 00:00:00.999999-07:00', '1969-08-19T07:00:00.999'), null], 2],
      ['uuid', ['123e4567-e89b-12d3-a456-426614174000'], 1],
    ]

    test.each(KEYS)('of type %s have the same text, as keys and as units', async (type, values, distinct) => {
      const data = await load(engine, { k: type }, each(values))
      expect(Object.keys(await agreed(data, { by: { k: 'unknown' }, rowIsUnit: true }))).toHaveLength(distinct)
      const units = await agreed(data, { by: {}, unit: 'k', maxContributions: 1, missing: 'skip' })
      expect(countsOf(units)).toEqual({ 0: distinct })
    })

    test('random doubles and random text are spelled alike', async () => {
      const marks = fc.string({
        unit: fc.constantFrom(...'aeAo\u0301\u0323\u0308\u00e9\u212b\u1100\u1161\0 '),
        maxLength: 5,
      })
      const anyDouble = fc.oneof(
        fc.double({ min: -(2 ** 52), max: 2 ** 52 }),
        fc.tuple(fc.integer(), fc.nat(18)).map(([digits, places]) => digits / 10 ** places),
      )
      const rows = fc.sample(fc.tuple(anyDouble, marks), { seed: 8, numRuns: 400 })
      const data = await load(engine, { x: 'double', t: 'varchar' }, rows)
      const cells = await agreed(data, { by: { x: 'unknown', t: 'unknown' }, rowIsUnit: true })
      expect(Object.keys(cells).length).toBeGreaterThan(380)
    })

    test('public keys match by text, whatever the types, and empty ones stay', async () => {
      const rows = [
        [1n, '1', 1, time('2026-08-19', '2026-08-19T00:00')],
        [1n, '01', 1, time('2026-08-19', '2026-08-19T00:00')],
        [2n, 'e\u0301', 0.5, time('2026-08-20', '2026-08-20T00:00')],
        [3n, '1', 1, time('2026-08-19', '2026-08-19T00:00')],
        [1n, '\ufffd', 1, time('2026-08-19', '2026-08-19T00:00')],
        [1n, null, 1, time('2026-08-19', '2026-08-19T00:00')],
      ]
      const data = await load(engine, { n: 'bigint', t: 'varchar', x: 'double', d: 'date' }, rows)
      const by = {
        n: ['1', 2, '03'],
        t: [1, '\u00e9', '\ud800'],
        x: [1n, '0.5'],
        d: [utc('2026-08-19T00:00'), '2026-08-20'],
      }
      expect(countsOf(await agreed(data, { by, rowIsUnit: true }))).toEqual({ 0: 1, 19: 1 })
    })

    test('tuples match whole', async () => {
      const rows = [
        ['ab', 'c'],
        ['a', 'bc'],
        ['a', 'c'],
        ['a', 'bc'],
        [null, 'c'],
      ]
      const data = await load(engine, { p: 'varchar', q: 'varchar' }, rows)
      const by = {
        pair: {
          columns: ['p', 'q'],
          tuples: [
            ['a', 'bc'],
            ['x', 'y'],
            ['ab', 'c'],
          ],
        },
      }
      expect(countsOf(await agreed(data, { by, rowIsUnit: true }))).toEqual({ 0: 2, 2: 1 })
    })

    test.each([
      ['varchar', ['0', '2', '02', ' 2', '2\n', '2.0', '+2', '-0', '3', '9'.repeat(30), '', null]],
      ['double', [-0, 2, 1.5, 2.4, -1, 3, NaN, null]],
      ['bigint', [0n, 2n, -1n, 3n, 2n ** 32n, 2n ** 63n - 1n, null]],
    ])('{ count } takes only its own integers from a %s', async (type, values) => {
      const data = await load(engine, { k: type }, each(values))
      expect(countsOf(await agreed(data, { by: { k: { count: 3 } }, rowIsUnit: true }))).toEqual({ 0: 1, 2: 1 })
    })

    test('bins are closed on the left, and NaN, NULL and infinities lie in none', async () => {
      const data = await load(
        engine,
        { age: 'double' },
        each([NaN, null, -Infinity, Infinity, 17, 30, 18, 0.1 + 0.2, 0.3]),
      )
      const counts = async (edges) => countsOf(await agreed(data, { by: { age: { edges } }, rowIsUnit: true }))
      expect(await counts([18, 30])).toEqual({ 0: 1 })
      expect(await counts([-Infinity, 0.1 + 0.2, 18, Infinity])).toEqual({ 0: 1, 1: 2, 2: 2 })
    })

    test('bins take numerals from text, and nothing else', async () => {
      const data = await load(
        engine,
        { x: 'varchar' },
        each(['5', '+.5e1', '5.', '', ' 5', '5\n', '5d', '0x5', '1_0', 'NaN', '1e999']),
      )
      const by = { x: { edges: [0, 6, Infinity] } }
      expect(countsOf(await agreed(data, { by, rowIsUnit: true }))).toEqual({ 0: 3 })
    })

    test('many bins are closed on the left too, in two dimensions', async () => {
      const edges = [-Infinity, ...Array.from({ length: 301 }, (_, at) => (at - 100) * 0.1), Infinity]
      const values = [NaN, null, Infinity, -1e300, 1e300, -0, -5e-324, 0.3, 0.1 * 3, 0.1 * 3, -10, 20]
      const rows = values.map((x, at) => [x, values.at(-1 - at) ?? 1])
      const data = await load(engine, { x: 'double', y: 'double' }, rows)
      const cells = await agreed(data, { by: { x: { edges } }, rowIsUnit: true })
      expect(countsOf(cells)).toEqual({ 0: 1, 1: 1, 100: 1, 101: 1, 103: 1, 104: 2, 301: 2 })
      await agreed(data, { by: { x: { edges }, y: { edges: edges.slice(1, -1) } }, rowIsUnit: true })
    })

    test('a thousand bins and ten thousand keys', async () => {
      const data = await view('many_keys', `SELECT i, i AS j FROM ${engine.numbers(12_000)}`)
      const edges = Array.from({ length: 1001 }, (_, at) => 10 * at)
      const bins = countsOf(await cellsInEngine(engine, data, { by: { i: { edges } }, rowIsUnit: true }))
      expect(Object.values(bins)).toEqual(Array(1000).fill(10))
      const j = Array.from({ length: 10_000 }, (_, at) => 2 * at)
      const keys = countsOf(await cellsInEngine(engine, data, { by: { j }, rowIsUnit: true }))
      expect(Object.values(keys)).toEqual(Array(6000).fill(1))
    })
  })

  describe('text stays text', () => {
    test('in keys', async () => {
      const keys = [...HOSTILE, '__proto__', '', '\0', 'é😀']
      const data = await load(engine, { k: 'varchar' }, each([...keys, 'other']))
      expect(Object.values(countsOf(await agreed(data, { by: { k: keys }, rowIsUnit: true })))).toEqual(
        keys.map(() => 1),
      )
    })

    test.each([`t"; DROP TABLE t; --`, `it's a.b\\`, 'line\nbreak', 'dp_cells', 'source'])(
      'in the name %j',
      async (name) => {
        const [key, unit, column] = [name, `${name}'`, `${name}"`]
        const rows = [
          ['a', 1n, 2],
          ['a', 2n, 3],
        ]
        const data = await load(engine, { [key]: 'varchar', [unit]: 'bigint', [column]: 'double' }, rows, name)
        const options = { by: { [key]: ['a'] }, unit, maxContributions: 1, sum: { column, lower: 0, upper: 4 } }
        expect(await agreed(data, options)).toEqual({ 0: { count: 0, steps: 5n << 49n } })
      },
    )

    test('a table may be qualified, or have a dot in its name', async () => {
      await load(engine, { k: 'bigint' }, each([1n]), 'dotted.name')
      await load(engine, { k: 'bigint' }, each([1n, 2n]), 'plain')
      const count = async (table) => (await cellsInEngine(engine, { table }, { by: {}, rowIsUnit: true }))[0].count
      expect(await count(['dotted.name'])).toBe(1)
      expect(await count(`memory.${schema}.plain`)).toBe(2)
      expect(await count([schema, 'plain'])).toBe(2)
    })
  })

  describe('sums', () => {
    const sum = { column: 'x', lower: -1, upper: 1 }
    const total = async (type, values, options) =>
      (await agreed(await load(engine, { x: type }, each(values)), { by: {}, rowIsUnit: true, ...options }))[0]

    test('are clipped, and rounded toward zero on the grid', async () => {
      expect((await total('double', [1e9, 1e308, -3, 2 ** -51, 1.9 * 2 ** -51, -0.9 * 2 ** -51], { sum })).steps).toBe(
        2n ** 51n + 2n,
      )
    })

    test('read decimals, floats and long integers as the nearest doubles', async () => {
      await total('decimal(38,18)', [0.07, 0.1, -0.3, stored('0.123456789012345678', 0.12345678901234568)], { sum })
      await total('real', [Math.fround(0.1), Math.fround(1 / 3)], { sum })
      await total('bigint', [2n ** 63n - 1n, 2n ** 53n + 1n, -5n], {
        epsilon: 100,
        sum: { column: 'x', lower: -1e19, upper: 1e19 },
      })
    })

    test.each([1e-290, 1e300])('work with bounds of %d', async (bound) => {
      const { steps } = await total('double', [bound, bound / 3, -bound / 7], {
        epsilon: bound,
        sum: { column: 'x', lower: -bound, upper: bound },
      })
      expect(steps).toBeGreaterThan(2n ** 51n)
    })

    test('pass 64 bits with nothing lost', async () => {
      const data = await view('long_sum', `SELECT 1 - power(2e0, -51) AS x FROM ${engine.numbers(10_001)}`)
      const cells = await cellsInEngine(engine, data, { by: {}, rowIsUnit: true, sum })
      expect(cells[0].steps).toBe(10_001n * (2n ** 51n - 1n))
    })

    test('of counts stop at 2^53 - 1', async () => {
      const counted = { column: 'x', sensitivity: 1 }
      expect((await total('bigint', [2n ** 52n, 2n ** 52n - 3n, 1n], { rowIsUnit: false, counted })).count).toBe(
        2 ** 53 - 2,
      )
      const data = await view('long_count', `SELECT 9007199254740991 AS x FROM ${engine.numbers(2000)}`)
      expect((await cellsInEngine(engine, data, { by: {}, counted }))[0].count).toBe(2 ** 53 - 1)
    })

    test('under maxTotal are scaled to the very same steps', async () => {
      const amount = fc.oneof(
        fc.double({ min: -40, max: 40, noNaN: true }),
        fc.integer({ min: -999, max: 999 }).map((n) => n / 37),
      )
      const rows = fc.sample(fc.tuple(fc.nat(60), fc.nat(4), amount), { seed: 8, numRuns: 300 })
      rows.push([99, 0, 1.7e308], [99, 1, -1.7e308], [98, 0, 0])
      const data = await load(engine, { u: 'bigint', k: 'bigint', x: 'double' }, rows)
      const options = { by: { k: { count: 4 } }, sum: { column: 'x', maxTotal: 33.3 } }
      expect(Object.keys(await agreed(data, { ...options, unit: 'u' }))).toHaveLength(4)
      await agreed(data, { ...options, rowIsUnit: true })
    })
  })

  const CAPS = { maxContributions: { maxContributions: 12 }, maxCells: { maxCells: 5, maxPerCell: 4 } }
  const MEASURES = {
    count: {},
    sum: { sum: { column: 'x', lower: -2, upper: 7.3 } },
    mean: { mean: { column: 'x', lower: 1, upper: 9 } },
    maxTotal: { sum: { column: 'x', maxTotal: 10 } },
  }
  const DOMAINS = {
    public: { k: ['a', 'b', 'c', 'z'], h: { count: 3 } },
    mixed: { k: 'unknown', h: { edges: [0, 1, 2, 3] } },
  }
  const COMBINATIONS = Object.entries(CAPS).flatMap(([capName, cap]) =>
    Object.entries(MEASURES).flatMap(([measureName, measure]) =>
      Object.entries(DOMAINS).map(([domainName, by]) => [
        `${measureName} under ${capName} over ${domainName} keys`,
        { by, unit: 'u', missing: 'skip', ...cap, ...measure },
      ]),
    ),
  )
  COMBINATIONS.push(['maxTotal alone', { by: DOMAINS.public, unit: 'u', missing: 'skip', ...MEASURES.maxTotal }])

  describe('caps', () => {
    let light = { table: '' }
    let withHeavy = { table: '' }
    beforeAll(async () => {
      const record = fc.tuple(
        fc.constantFrom('a', 'b', 'c', 'd', null),
        fc.nat(3),
        fc.oneof(
          { weight: 9, arbitrary: fc.integer({ min: -50, max: 120 }).map((n) => n / 10) },
          fc.constantFrom(NaN, null),
        ),
      )
      const records = fc.sample(record, { seed: 8, numRuns: 500 })
      // Four rows a unit are within every cap. The heavy unit is spelled in two ways.
      const rows = records.slice(0, 200).map((row, at) => [at % 50 === 0 ? null : `user ${at % 50}`, ...row])
      const heavy = records.slice(200).map((row, at) => [at % 2 ? 'Zo\u00eb' : 'Zoe\u0308', ...row])
      const types = { u: 'varchar', k: 'varchar', h: 'integer', x: 'double' }
      light = await load(engine, types, rows)
      withHeavy = await load(engine, types, [...heavy.slice(0, 150), ...rows, ...heavy.slice(150)])
    })

    // A fifth of them still holds each cap, each measure and each domain.
    test.each(COMBINATIONS.filter((_, at) => !engine.isSlow || at % 5 === 0 || at === COMBINATIONS.length - 1))(
      '%s: equal within the cap, and a heavy unit moves it by the sensitivity at most',
      async (_, options) => {
        const without = await agreed(light, options)
        const within = await cellsInEngine(engine, withHeavy, options)
        const moves = Object.keys({ ...without, ...within }).map((key) => ({
          count: (within[key]?.count ?? 0) - (without[key]?.count ?? 0),
          steps: (within[key]?.steps ?? 0n) - (without[key]?.steps ?? 0n),
        }))
        const plan = planHistogram({ epsilon: 1, delta: 1e-6, ...options })
        if (plan.count) {
          // The unit has rows to spare in every cell, so it fills its cap.
          expect(moves.reduce((moved, { count }) => moved + Math.abs(count), 0)).toBe(plan.count.sensitivity)
          if (options.maxCells) expect(moves.map(({ count }) => count).filter(Boolean)).toEqual([4, 4, 4, 4, 4])
        }
        if (plan.sum) {
          const moved = moves.reduce((sum, { steps }) => sum + (steps < 0n ? -steps : steps), 0n)
          expect(moved).toBeGreaterThan(0n)
          expect(moved).toBeLessThanOrEqual(BigInt(Math.floor(plan.sum.sensitivity * plan.grid.stepsInOne)))
        }
      },
    )

    test('the cells that a unit keeps follow from the seed and its own rows', async () => {
      const alone = await view('alone', `SELECT * FROM ${withHeavy.table} WHERE u LIKE 'Z%'`)
      const options = { by: DOMAINS.public, unit: 'u', ...CAPS.maxCells, missing: 'skip' }
      const counts = async (data, seed) =>
        countsOf(await cellsInEngine(engine, data, { ...options, entropy: insecureSeededEntropy(seed) }))
      const [own, others, together] = [await counts(alone, 1), await counts(light, 1), await counts(withHeavy, 1)]
      for (const [key, count] of Object.entries(together)) expect(count).toBe((own[key] ?? 0) + (others[key] ?? 0))
      expect(await counts(alone, 2)).not.toEqual(own)
    })

    test.each([
      { maxContributions: 20_000 },
      { maxContributions: 2 ** 31 - 1 },
      { maxContributions: 2 ** 40 },
      { maxCells: 2 ** 31, maxPerCell: 20_000 },
      { maxCells: 1, maxPerCell: 2 ** 40 },
    ])('as large as %j work', async (cap) => {
      const data = await view(`large_${Object.values(cap).join('_')}`, `SELECT 1 AS u FROM ${engine.numbers(20_001)}`)
      const cells = await cellsInEngine(engine, data, { by: {}, unit: 'u', epsilon: 1e6, ...cap })
      expect(countsOf(cells)).toEqual({ 0: Math.min(cap.maxContributions ?? cap.maxPerCell, 20_001) })
    })

    test("under clip: 'cellTotal', a unit keeps maxCells cells, each with all of its rows", async () => {
      const data = await view('baskets', `SELECT 1 AS u, i % 5 AS k, 1 AS x FROM ${engine.numbers(35)}`)
      const sum = { column: 'x', lower: 0, upper: 8, clip: 'cellTotal' }
      const cells = await cellsInEngine(engine, data, { by: { k: { count: 5 } }, unit: 'u', maxCells: 2, sum })
      expect(Object.values(cells).map(({ steps }) => steps)).toEqual([7n << 48n, 7n << 48n])
    })

    test('rows outside the domain, or skipped, use up none of a cap', async () => {
      const rows = [...Array(40).fill([1n, 'out', 1]), ...Array(40).fill([1n, 'in', null]), [1n, 'in', 1]]
      const data = await load(engine, { u: 'bigint', k: 'varchar', x: 'double' }, rows)
      const options = { by: { k: ['in'] }, unit: 'u', maxContributions: 1, missing: 'skip', ...MEASURES.mean }
      expect(countsOf(await agreed(data, options))).toEqual({ 0: 1 })
    })

    // Each of 4,000 units has rows in the cells 0, 0, 0, 1, 2, with amounts 0, 0, 1, 0, 0. By Hoeffding's bound, one
    // figure is off by more than 0.05 of its range with probability 2·e^(−20), so these raise a false alarm 3e-8 of the time.
    test('every row, and under maxCells every cell, is as likely to be kept', async () => {
      const select = `SELECT i - i % 5 AS u, greatest(i % 5 - 2, 0) AS k, CASE WHEN i % 5 = 2 THEN 1 ELSE 0 END AS x FROM ${engine.numbers(20_000)}`
      const data = await view('fair', select)
      const options = { by: { k: { count: 3 } }, unit: 'u', mean: { column: 'x', lower: 0, upper: 1 } }
      for (const [cap, shares] of [
        [{ maxContributions: 1 }, [3 / 5, 1 / 5, 1 / 5]],
        [{ maxCells: 1, maxPerCell: 1 }, [1 / 3, 1 / 3, 1 / 3]],
      ]) {
        const cells = await cellsInEngine(engine, data, { ...options, ...cap })
        for (const [cell, share] of shares.entries()) expect(cells[cell].count / 4000).toBeCloseTo(share, 1)
        expect(Number(cells[0].steps >> 51n) / 4000).toBeCloseTo(shares[0] / 3, 1)
      }
    })

    // Each of 4,000 units keeps two of its amounts 1, 1, 4, 16, 64, whose total tells which. Its neighbour has the same
    // rows. With 16 figures and the bound above, a false alarm comes 7e-8 of the time.
    test.each([
      ['maxContributions', { maxContributions: 2 }],
      ['maxPerCell', { maxCells: 1, maxPerCell: 2 }],
    ])('under %s, every set of rows is as likely, whatever the next unit keeps', async (name, cap) => {
      const select = `SELECT (i - i % 5) / 5 AS u, power(4, greatest(i % 5 - 1, 0)) AS x FROM ${engine.numbers(20_000)}`
      const options = { by: { u: { count: 4000 } }, unit: 'u', ...cap, sum: { column: 'x', lower: 0, upper: 64 } }
      const cells = await cellsInEngine(engine, await view(`sets_${name}`, select), options)
      const totals = Array.from({ length: 4000 }, (_, unit) => Number(cells[unit].steps >> 45n))
      const shares = { 2: 0.1, 5: 0.2, 17: 0.2, 65: 0.2, 20: 0.1, 68: 0.1, 80: 0.1 }
      for (const [total, share] of Object.entries(shares)) {
        expect(totals.filter((one) => one === Number(total)).length / 4000).toBeCloseTo(share, 1)
      }
      // A unit's choice is new given all before it, so Azuma's bound is the same. The chance is 0.1 or 0.2 each time.
      const agreeing = totals.filter((total, unit) => total === totals[unit - 1]).length
      const due = totals.reduce((sum, total) => sum + shares[total], 0)
      expect(agreeing / 4000).toBeCloseTo(due / 4000, 1)
    })

    test('they hold on a view that gives other rows each time it is read', async () => {
      const select = `SELECT i % 50 AS u, CAST(floor(random() * 9) AS bigint) AS k, random() AS x FROM ${engine.numbers(5000)}`
      const data = await view('restless', select)
      const options = { by: { u: { count: 50 }, k: { count: 9 } }, unit: 'u' }
      const byUnit = async (more, field) => {
        const totals = Array(50).fill(0n)
        for (const [cell, found] of Object.entries(await cellsInEngine(engine, data, { ...options, ...more }))) {
          totals[Math.floor(cell / 9)] += BigInt(found[field])
        }
        return totals
      }
      expect(await byUnit({ maxContributions: 3 }, 'count')).toEqual(Array(50).fill(3n))
      expect(await byUnit({ maxCells: 2, maxPerCell: 1 }, 'count')).toEqual(Array(50).fill(2n))
      // Each of a unit's 100 rows loses less than a step.
      for (const steps of await byUnit({ sum: { column: 'x', maxTotal: 1 } }, 'steps')) {
        expect(Number(2n ** 51n - steps)).toSatisfy((lost) => lost >= 0 && lost < 100)
      }
    })
  })

  describe('the result', () => {
    test.each(Object.entries(MEASURES))('of a %s is that of histogram, noise and all', async (_, measure) => {
      const rows = Array.from({ length: 120 }, (_, at) => [
        at % 40 === 0 ? `rare ${at}` : 'ab'[at % 2],
        at % 3,
        at / 16,
      ])
      const { table, records } = await load(engine, { k: 'varchar', h: 'integer', x: 'double' }, rows)
      for (const by of Object.values(DOMAINS)) {
        const options = () => ({
          epsilon: 4,
          delta: 1e-6,
          by,
          rowIsUnit: true,
          ...measure,
          entropy: insecureSeededEntropy(8),
        })
        const result = await releaseFromSql({ dialect, table, run, ...options() })
        expect(result.values.length).toBeGreaterThanOrEqual(6)
        expect(result.toJSON()).toEqual(histogram(options()).add(records).release().toJSON())
      }
    })

    test('of an empty table has every public cell, and no unknown one', async () => {
      const { table } = await load(engine, { u: 'bigint', k: 'varchar' }, [])
      const options = { dialect, table, run, epsilon: 1e9, delta: 1e-6, unit: 'u', maxContributions: 1 }
      expect([...(await releaseFromSql({ ...options, by: { k: ['a', 'b'] } })).values]).toEqual([0, 0])
      expect([...(await releaseFromSql({ ...options, by: { k: 'unknown' } })).rows()]).toEqual([])
    })

    test('comes from the query that histogramSql shows', async () => {
      const { table } = await load(engine, { u: 'bigint' }, each([1n, 1n, 1n, 2n]))
      const options = () => ({
        dialect,
        table,
        epsilon: 1e9,
        by: {},
        unit: 'u',
        maxContributions: 2,
        entropy: insecureSeededEntropy(8),
      })
      const queries = []
      const result = await releaseFromSql({ ...options(), run: (sql) => queries.push(sql) && run(sql) })
      expect([...result.values]).toEqual([3])
      expect(queries).toEqual([histogramSql(options())])
    })
  })

  describe('nothing is released or charged', () => {
    async function refusal(data, options, client = run) {
      const budget = privacyBudget({ epsilon: 1, delta: 1e-3 })
      const all = { dialect, table: data.table, run: client, epsilon: 1, delta: 1e-6, budget, by: {}, ...options }
      const error = await releaseFromSql(all).then(
        () => expect.unreachable(),
        (thrown) => thrown,
      )
      expect(budget.epsilonSpent).toBe(0)
      return error
    }

    const sum = { rowIsUnit: true, sum: { column: 'x', lower: 0, upper: 1 } }
    const counted = { counted: { column: 'x', sensitivity: 1 } }
    test.each([
      ['a NULL unit', 'varchar', null, { unit: 'x', maxContributions: 1 }, "missing: 'skip'"],
      ['a NaN unit', 'double', NaN, { unit: 'x', maxContributions: 1 }, "missing: 'skip'"],
      ['a NULL value', 'double', null, sum, "missing: 'skip'"],
      ['a NaN value', 'double', NaN, sum, "missing: 'skip'"],
      ['an infinite value', 'double', Infinity, sum, "missing: 'skip'"],
      ['text for a value', 'varchar', '7731', sum, 'numeric type'],
      ['a negative count', 'bigint', -7731n, counted, 'not a count'],
      ['a fraction for a count', 'double', 7731.5, counted, 'not a count'],
      ['an unsafe integer for a key', 'double', 7731e20, { by: { x: 'unknown' }, rowIsUnit: true }, 'too large'],
    ])('for %s, as in memory', async (_, type, value, options, words) => {
      const data = await load(engine, { x: type }, [[value]])
      expect(() => cellsInMemory(data, { by: {}, ...options })).toThrow(laplaceError('INVALID_VALUE'))
      const error = await refusal(data, options)
      expect(error).toEqual(laplaceError('INVALID_VALUE', words))
      expect(error.message).toContain('"x"')
      expect(error.message).not.toContain('7731')
    })

    test('but a missing unit or value outside the domain is no fault', async () => {
      const data = await load(engine, { u: 'bigint', k: 'varchar', x: 'double' }, [
        [null, 'out', null],
        [1n, 'in', 1],
      ])
      const options = { by: { k: ['in'] }, unit: 'u', maxContributions: 1, ...MEASURES.mean }
      expect(countsOf(await agreed(data, options))).toEqual({ 0: 1 })
    })

    test('for keys that are lists', async () => {
      const data = await view('lists', `SELECT ARRAY[i] AS k FROM ${engine.numbers(2)}`)
      expect((await refusal(data, { by: { k: 'unknown' }, rowIsUnit: true })).message).toMatch(/lists|array/)
    })

    test('when the engine fails, and its message is kept', async () => {
      expect(await refusal({ table: 'absent_table' }, { rowIsUnit: true })).toEqual(
        laplaceError('ENGINE_FAILED', 'absent_table'),
      )
      const data = await view(
        'late_fault',
        `SELECT CAST(CASE WHEN i = 9000 THEN 'oops' ELSE '1' END AS bigint) AS k FROM ${engine.numbers(10_000)}`,
      )
      expect(await refusal(data, { unit: 'absent_column', maxContributions: 1 })).toEqual(
        laplaceError('ENGINE_FAILED', 'absent_column'),
      )
      expect(await refusal(data, { by: { k: 'unknown' }, rowIsUnit: true })).toEqual(
        laplaceError('ENGINE_FAILED', 'oops'),
      )
    })

    test('when a result of many pages is cut off', async () => {
      const data = await view('many_pages', `SELECT i FROM ${engine.numbers(100_000)}`)
      const options = { by: { i: { count: 100_000 } }, rowIsUnit: true }
      const { values } = await releaseFromSql({ dialect, table: data.table, run, epsilon: 1e9, ...options })
      expect(values.every((value) => value === 1)).toBe(true)
      const half = async (sql) => (await allRows(engine, sql)).slice(0, 50_000)
      expect(await refusal(data, options, half)).toEqual(laplaceError('ENGINE_FAILED', 'incomplete'))
    })
  })
}
