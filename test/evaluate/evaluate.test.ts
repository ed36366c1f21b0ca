import { tableFromArrays } from 'apache-arrow'
import { expect, test } from 'vitest'
import { readInto } from '../../src/files.js'
import { parseRelease, privacyBudget, tabulate } from '../../src/index.js'
import { evaluate, insecureSeededEntropy } from '../../src/testing.js'
import { EVERY_KIND, ROWS } from '../write/pages.js'

/** At this ε the noise is far below any difference that a test looks for. */
const EXACT = { epsilon: 1e9 }
const byShop = (measure, more = {}) => ({
  ...EXACT,
  dimensions: { shop: ['a', 'b'] },
  tables: { shops: { by: ['shop'], measures: { it: measure } } },
  ...more,
})
const errorsOf = async (plan, records, runs = 3) =>
  (await evaluate(plan, records, { runs }))[0].tables.shops.measures.it
const near = (value) => expect.closeTo(value, 4)
const size = (bias, rmse) => ({ bias: near(bias), rmse: near(rmse) })
const NONE = size(0, 0)

// User 1 has four rows in shop a, and users 2 and 3 have one each in b.
const VISITS = { user: [1, 1, 1, 1, 2, 3], shop: [...'aaaabb'], x: [10, 10, 10, 10, 1, 7] }
const capped = (maxContributions) => ({ unit: 'user', maxContributions })
const X = { column: 'x', lower: 0, upper: 5 }

test('the cap costs the rows that it drops, and the intervals then miss', async () => {
  const trials = await evaluate(byShop({ kind: 'count' }, capped(9)), VISITS, { vary: { maxContributions: [1, 4] } })
  expect(trials.map(({ settings, isBest }) => [settings, isBest])).toEqual([
    [{ maxContributions: 1 }, false],
    [{ maxContributions: 4 }, true],
  ])
  const lost = size(-1.5, Math.sqrt(9 / 2))
  expect(trials[0].tables.shops).toEqual({
    keysShown: 1,
    measures: {
      it: {
        ...lost,
        medianRelativeError: 0.375,
        coverage: 0.5,
        overall: lost,
        costs: { cap: lost, clipping: NONE, threshold: NONE, noise: NONE },
        isBest: false,
      },
    },
  })
  expect(trials[1].tables.shops.measures.it).toMatchObject({ bias: 0, rmse: 0, coverage: 1, isBest: true })
})

test.for([
  ['a sum', { kind: 'sum', ...X }, capped(2), [-20, 0], [-10, -2]],
  ['a mean', { kind: 'mean', ...X }, capped(2), [0, 0], [-5, -1]],
  ['a variance', { kind: 'variance', ...X }, capped(2), [0, 0], [0, -5]],
  ['a quantile', { kind: 'quantile', at: 0.25, step: 2.5, ...X }, capped(2), [0, 0], [-5, -1]],
  ['a distinct count', { kind: 'distinct' }, capped(1), [0, 0], [0, 0]],
  ['a running count', { kind: 'cumulative', along: 'shop' }, capped(1), [-3, -3], [0, 0]],
  ['a scaled sum', { kind: 'sum', column: 'x', maxTotal: 6 }, { unit: 'user' }, [0, 0], [-34, -1]],
  ['a scaled sum of single rows', { kind: 'sum', column: 'x', maxTotal: 6 }, { rowIsUnit: true }, [0, 0], [-16, -1]],
  [
    'a total in a cell',
    { kind: 'sum', ...X, upper: 25, clip: 'cellTotal' },
    { unit: 'user', maxCells: 1, maxPerCell: 1 },
    [0, 0],
    [-15, 0],
  ],
  ['counts that were counted', { kind: 'count' }, { counted: { column: 'x', sensitivity: 1 } }, [0, 0], [0, 0]],
] as const)('%s: the error is split between the cap and the clipping', async ([, measure, who, byCap, byClipping]) => {
  const sizeOf = ([a, b]: readonly number[]) => size((a + b) / 2, Math.hypot(a, b) / Math.SQRT2)
  const { costs } = await errorsOf(byShop(measure, who), VISITS)
  expect(costs).toEqual({ cap: sizeOf(byCap), clipping: sizeOf(byClipping), threshold: NONE, noise: NONE })
})

test('with no noise to speak of, none is found in any measure, so the figures follow the real release', async () => {
  // There are enough rows for the cap to split units into shards, and enough keys for their numbers to matter.
  const rows = Array.from({ length: 40_000 }, (_, row) => ({
    ...ROWS[row % 899],
    user: `u${(row * row) % 4001}`,
    tag: `t${(row * 7) % 211}`,
    spend: row % 11 === 0 ? null : (row * 13) % 71,
  }))
  const { median: _, ...measures } = EVERY_KIND.tables.shops.measures
  const whole = { kind: 'sum', column: 'spend', lower: 0, upper: 90, clip: 'cellTotal' }
  const scaled = { kind: 'sum', column: 'spend', maxTotal: 99 }
  const tables = {
    ...EVERY_KIND.tables,
    shops: { by: ['shop'], measures: { ...measures, whole, scaled } },
    pairs: { by: ['shop', 'tag'], measures },
  }
  const cap = { maxContributions: undefined, maxCells: 9, maxPerCell: 1 }
  const plan = { ...EVERY_KIND, ...EXACT, ...cap, tables, missing: 'skip', outside: undefined, consistent: false }
  const [trial] = await evaluate(plan, (target) => target.add(rows.slice(0, 999)).add(rows.slice(999)), { runs: 2 })
  for (const [table, { measures }] of Object.entries(trial.tables)) {
    for (const [name, { costs, overall }] of Object.entries(measures)) {
      expect(costs.noise.rmse, `${table} ${name}`).toBeLessThan(0.01)
      expect(costs.cap.rmse, `${table} ${name}`).toBeGreaterThan(0)
      expect(Object.values(costs).reduce((sum, { bias }) => sum + bias, 0)).toBeCloseTo(overall.bias, 4)
    }
  }
})

test('a threshold costs the cells that it hides', async () => {
  const records = { shop: [...'aaaaabbbc'] }
  const rest = { rowIsUnit: true, delta: 1e-6 }
  const tableOf = async (shop, hideBelow?) =>
    (
      await evaluate(
        { ...EXACT, ...rest, dimensions: { shop }, tables: { shops: { by: ['shop'], hideBelow } } },
        records,
      )
    )[0].tables.shops
  const unknown = await tableOf('unknown')
  expect(unknown.keysShown).toBeCloseTo(2 / 3)
  expect(unknown.measures.count).toMatchObject({
    bias: 0,
    coverage: 1,
    costs: { threshold: size(-1 / 3, Math.sqrt(1 / 3)) },
  })
  const hidden = await tableOf([...'abcd'], 4)
  expect(hidden.keysShown).toBeCloseTo(1 / 3)
  expect(hidden.measures.count.overall).toEqual(size(-1, Math.sqrt(10 / 4)))
  const nothing = await tableOf([...'abcd'], 9)
  expect(nothing).toMatchObject({
    keysShown: 0,
    measures: { count: { bias: NaN, medianRelativeError: NaN, coverage: NaN } },
  })
})

test('a domain too large to list is compared by its keys', async () => {
  const dimensions = { a: { count: 1e9 }, b: { count: 1e3 } }
  const plan = { ...EXACT, rowIsUnit: true, dimensions, tables: { pairs: { by: ['a', 'b'], hideBelow: 2 } } }
  const [{ tables }] = await evaluate(plan, { a: [7e8, 7e8, 5], b: [1, 1, 2] }, { runs: 1 })
  expect(tables.pairs).toMatchObject({ keysShown: 0.5, measures: { count: { rmse: 0, overall: { bias: -0.5 } } } })
})

// Each bound is over six standard errors of 20,000 draws, so a seed would fail by chance less than once in 10⁸.
test.for([{ rowIsUnit: true }, capped(1)])(
  'the noise is drawn anew in each run, at its stated size: %o',
  async (who) => {
    const sum = { kind: 'sum', column: 'x', lower: 0, upper: 1 }
    const plan = byShop(sum, {
      ...who,
      epsilon: 0.5,
      dimensions: { shop: { count: 20 } },
      entropy: insecureSeededEntropy(1),
    })
    const { bias, rmse, coverage, costs } = await errorsOf(plan, { user: [1], shop: [0], x: [1] }, 1000)
    expect(Math.abs(rmse / (2 * Math.SQRT2) - 1)).toBeLessThan(0.05)
    expect(Math.abs(bias)).toBeLessThan(0.13)
    expect(Math.abs(coverage - 0.95)).toBeLessThan(0.01)
    expect(costs.noise).toEqual(size(bias, rmse))
  },
)

test('the cap picks anew in each run', async () => {
  const plan = byShop(
    { kind: 'sum', ...X },
    { ...capped(1), dimensions: { shop: ['a'] }, entropy: insecureSeededEntropy(1) },
  )
  const { bias } = await errorsOf(plan, { user: [1, 1], shop: ['a', 'a'], x: [0, 2] }, 200)
  // The standard error is 0.07, and one pick for all runs would give 0 or −2.
  expect(Math.abs(bias + 1)).toBeLessThan(0.45)
})

test('every combination is tried, also under names with dots, and the best is marked within each ε', async () => {
  const plan = { epsilon: 1, rowIsUnit: true, tables: { 'v1.2': { by: [], measures: { it: { kind: 'sum', ...X } } } } }
  const before = structuredClone(plan)
  const path = 'tables.v1.2.measures.it.upper'
  const trials = await evaluate(plan, VISITS, { runs: 2, vary: { epsilon: [1e6, 1e9], [path]: [5, 10] } })
  expect(
    trials.map(({ settings, isBest, tables }) => [
      settings.epsilon,
      settings[path],
      isBest,
      Math.round(tables['v1.2'].measures.it.bias) + 0,
    ]),
  ).toEqual([
    [1e6, 5, false, -22],
    [1e6, 10, true, 0],
    [1e9, 5, false, -22],
    [1e9, 10, true, 0],
  ])
  expect(plan).toEqual(before)
})

test('records are read once, from a file, from Arrow, or from arrays that are then reused', async () => {
  const plan = byShop({ kind: 'count' }, capped(1))
  const csv = `user,shop\n${VISITS.user.map((user, row) => `${user},${VISITS.shop[row]}`).join('\n')}`
  const stream = new Blob([csv]).stream()
  function reusing(target) {
    const batch = { user: Buffer.alloc(1), shop: [''] }
    for (const [row, user] of VISITS.user.entries()) {
      batch.user[0] = user
      batch.shop[0] = VISITS.shop[row]
      target.add(batch)
    }
  }
  for (const records of [
    (target) => readInto(target, stream),
    tableFromArrays(VISITS),
    reusing,
    (target) => target.addAll([VISITS]),
  ]) {
    expect((await errorsOf(plan, records)).bias).toBe(-1.5)
  }
})

test('what it returns says that it is not private, and is no release', async () => {
  const trials = await evaluate(EVERY_KIND, ROWS, { runs: 1 })
  expect(JSON.stringify(trials)).toMatch(/^\[\{"warning":"NOT PRIVATE/)
  expect(JSON.stringify(trials)).not.toMatch(/tag 0|"values"/)
  for (const part of [trials, trials[0]]) expect(() => parseRelease(JSON.stringify(part))).toThrow('not a release')
  await expect(evaluate(EVERY_KIND, (target) => target.release())).rejects.toThrow('Nothing can be released')
})

test('wrong settings are refused before any record is read', async () => {
  const plan = byShop({ kind: 'count' }, capped(1))
  const range = (length) => Array.from({ length }, (_, at) => at + 1)
  const refusal = (options, more = {}) =>
    evaluate({ ...plan, ...more }, () => expect.unreachable(), options).catch(
      ({ code, message }) => `${code} ${message}`,
    )
  expect(await refusal({ vary: { maxContributions: range(1e5), epsilon: range(1e5) } })).toMatch(
    /^LIMIT_EXCEEDED.*10000000000 combinations/,
  )
  expect(await refusal({ runs: 1e9 })).toMatch(/^LIMIT_EXCEEDED/)
  expect(await refusal({}, { dimensions: { shop: { count: 2 ** 25 } } })).toMatch(/^LIMIT_EXCEEDED/)
  expect(await refusal({ vary: { maxContribution: [1] } })).toContain('Did you mean "maxContributions"?')
  expect(await refusal({ vary: { 'tables.shop.hideBelow': [1] } })).toContain('Did you mean "shops"?')
  expect(await refusal({ vary: { '__proto__.epsilon': [1] } })).toContain('no object at __proto__')
  expect(await refusal({ vary: { maxContributions: [1, 0] } })).toContain('maxContributions must be')
  expect(await refusal({ vary: { maxContributions: [] } })).toContain('one or more values')
  expect(await refusal({ run: 3 })).toContain('Did you mean "runs"?')
  expect(await refusal({}, { budget: privacyBudget({ epsilon: 1 }) })).toContain('takes no budget')
})

test('a bad row gives the error that a release would, and a part of the data never passes for the whole', async () => {
  const plan = byShop({ kind: 'count' }, capped(1))
  const bad = { user: [1, null], shop: ['a', 'a'] }
  const error = await evaluate(plan, bad).catch((thrown) => thrown)
  expect(() => tabulate(plan as never).add(bad)).toThrow(error.message)
  await expect(evaluate(plan, (target) => target.addAll([VISITS, bad]).catch(() => {}))).rejects.toThrow(
    'failed part way',
  )
})
