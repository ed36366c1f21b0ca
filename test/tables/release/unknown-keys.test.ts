import { expect, test } from 'vitest'
import { privacyBudget } from '../../../src/index.js'
import { histogram } from '../../../src/tables/histogram.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { noiseless, rowsOf, times } from '../cases.js'

const unknown = { by: { key: 'unknown' }, delta: 1e-6 }

test.each([
  [{ rowIsUnit: true }, 15],
  [{ rowIsUnit: true, delta: 0.01 }, 6],
  [{ unit: 'user', maxCells: 1, maxPerCell: 1 }, 15],
  [{ unit: 'user', maxCells: 4, maxPerCell: 2 }, 119],
  [{ unit: 'user', maxContributions: 3 }, 45],
  [{ unit: 'user', maxContributions: 10 }, 156],
  [{ rowIsUnit: true, delta: 0.9 }, 1],
  [{ rowIsUnit: true, delta: Number.MIN_VALUE }, 746],
  [{ rowIsUnit: true, epsilon: 2, sum: { column: 'x', lower: 0, upper: 5 } }, 15],
])('the threshold for %o is %i', (options, threshold) => {
  expect(histogram({ epsilon: 1, ...unknown, ...options }).threshold).toBe(threshold)
})

test('the threshold is the least that keeps every spread of a unit within δ', () => {
  const spreads = (rows, most) =>
    rows === 0
      ? [[]]
      : times(Math.min(rows, most), (at) => spreads(rows - at - 1, at + 1).map((rest) => [at + 1, ...rest])).flat()
  for (const epsilon of [0.1, 1, 7, 40]) {
    for (const delta of [0.2, 1e-3, 1e-12]) {
      for (const rows of [1, 2, 7]) {
        const { threshold, noise } = histogram({ ...unknown, epsilon, delta, unit: 'user', maxContributions: rows })
        const q = Math.exp(-1 / noise.scale)
        const lnHidden = (spread, least) =>
          spread.reduce((sum, count) => sum + Math.log1p(-(q ** (least - count)) / (1 + q)), 0)
        const worst = (least) => Math.max(...spreads(rows, rows).map((spread) => -Math.expm1(lnHidden(spread, least))))
        expect(worst(threshold)).toBeLessThanOrEqual(delta)
        if (threshold > rows) expect(worst(threshold - 1)).toBeGreaterThan(delta)
      }
    }
  }
})

test('a budget shrinks δ, so a δ just above a step of the threshold no longer reaches it', () => {
  const delta = (Math.exp(-14) / (1 + Math.exp(-1))) * (1 + 1e-12)
  const options = { ...unknown, epsilon: 1, delta, rowIsUnit: true }
  expect(histogram(options).threshold).toBe(15)
  expect(histogram({ ...options, budget: privacyBudget({ epsilon: 1, delta }) }).threshold).toBe(16)
})

// Each unit has keys of its own, so one release is many independent trials. The bound is 5 standard deviations above
// δ, for a false alarm in 3·10⁻⁷ of seeds at most.
test.each([
  ['one row each', { rowIsUnit: true }, [0]],
  ['rows on one key', { unit: 'user', maxContributions: 3 }, [0, 0, 0, 0, 0]],
  ['rows spread out', { unit: 'user', maxContributions: 3 }, [0, 1, 2, 3, 4]],
  ['full cells', { unit: 'user', maxCells: 2, maxPerCell: 2 }, [0, 0, 0, 1, 1, 1, 2, 2]],
  ['a mean', { unit: 'user', maxContributions: 3, mean: { column: 'part', lower: 0, upper: 1 } }, [0, 1, 2, 3]],
])('keys of one unit alone show no more often than δ: %s', (_, cap, parts) => {
  const [units, delta] = [10_000, 0.05]
  const rows = times(units, (user) => parts.map((part) => ({ user, part, owner: user, key: `${user}/${part}` }))).flat()
  for (const by of [{ key: 'unknown' }, { part: { count: 5 }, owner: 'unknown' }]) {
    const made = histogram({ epsilon: 1, delta, by, ...cap, entropy: insecureSeededEntropy(2) })
    const exposed = new Set(
      [...made.add(rows).release().rows()].map((row) => Number.parseInt(row.owner ?? row.key, 10)),
    )
    expect(exposed.size).toBeLessThan(units * delta + 5 * Math.sqrt(units * delta))
    expect(exposed.size).toBeGreaterThan((units * delta) / 5)
  }
})

test('a count equal to the threshold is released, and one below it is not', () => {
  const result = noiseless({ ...unknown, rowIsUnit: true })
    .add({ key: ['a', 'b', 'b'] })
    .release()
  expect(result.threshold).toBe(2)
  expect([...result.rows()]).toEqual([{ key: 'b', value: 2 }])
})

test('keys come back as NFC text in code-unit order, whatever their spelling', () => {
  const id = 2n ** 127n + 1n
  const key = [
    ['__proto__', '__proto__'],
    ['', ''],
    [id, String(id)],
    [10, '10'],
    [9n, 9],
    [-0, 0],
    ['e\u0301', 'é'],
    [1.5, '1.5'],
    [new Date('2026-08-19'), '2026-08-19'],
    [new Date(1), new Date(1)],
    [true, 'true'],
    ['\ud800', '\ud800'],
    [-(2 ** 53) + 1, '-9007199254740991'],
    ['Z', 'Z'],
    [null, null],
    [Number.NaN, new Date(Number.NaN)],
  ].flat()
  expect(rowsOf({ ...unknown, rowIsUnit: true }, { key }).map((row) => row.key)).toEqual([
    '',
    '-9007199254740991',
    '0',
    '1.5',
    '10',
    String(id),
    '1970-01-01T00:00:00.001Z',
    '2026-08-19',
    '9',
    'Z',
    '__proto__',
    'true',
    'é',
    '\ud800',
  ])
})

test('with mixed dimensions the whole tuple is the key, and public keys come back as listed', () => {
  const by = { first: 'unknown', size: [20, 10], second: 'unknown' }
  const rows = [
    ['a,b', 10, 'c'],
    ['a', '10', 'b,c'],
    ['a', 20, 'z'],
    ['a', 30, 'z'],
  ].map(([first, size, second]) => ({ first, size, second }))
  expect(
    rowsOf({ by, delta: 1e-6, rowIsUnit: true }, [...rows, ...rows, { first: 'a', size: 20, second: 'c' }]),
  ).toEqual([
    { first: 'a', size: 20, second: 'z', value: 2 },
    { first: 'a', size: 10, second: 'b,c', value: 2 },
    { first: 'a,b', size: 10, second: 'c', value: 2 },
  ])
})

test('the same bits give the same release in any row order', () => {
  const key = times(2000, (row) => `k${(row * row) % 37}`)
  const [forward, backward] = [key, key.toReversed()].map((order) =>
    JSON.stringify(
      noiseless({ ...unknown, epsilon: 1, rowIsUnit: true })
        .add({ key: order })
        .release(),
    ),
  )
  expect(forward).toBe(backward)
})

test('nothing of a key that failed or is hidden is left in the result, not even room for it', () => {
  const key = [...times(500, (index) => `secret${index}`), 'small', 'small', 'big', 'big', 'big']
  const options = { ...unknown, rowIsUnit: true, hideBelow: 2.5, sum: { column: 'x', lower: 0, upper: 1 } }
  const result = noiseless(options)
    .add({ key, x: key.map(() => 1) })
    .release()
  expect([...result.rows()]).toEqual([{ key: 'big', value: expect.closeTo(3, 5) }])
  expect(result.values.buffer.byteLength).toBe(8)
  expect(JSON.stringify(result)).not.toMatch(/secret|small/)
})

test('no rows give no keys', () => {
  expect(rowsOf({ ...unknown, unit: 'user', maxCells: 1, maxPerCell: 1 }, [])).toEqual([])
})

// A pass of the sort takes 11 bits, so these keys need from one pass to three. Only the keys that pass are sorted, unless there is a seed.
test.each([
  [100, true],
  [5000, true],
  [5000, false],
])('%i keys come in sorted order whatever their order of arrival, with a seed: %s', (size, isSeeded) => {
  const options = { epsilon: 1e9, rowIsUnit: true, entropy: isSeeded ? insecureSeededEntropy(1) : undefined }
  const keys = Array.from({ length: size }, (_, at) => ((at * 7919) % size) * 50_021)
  const key = [...keys, ...keys, 1]
  const found = (more) =>
    Array.from(
      histogram({ ...options, ...more })
        .add({ key, side: key.map(() => 0) })
        .release()
        .rows(),
      (row) => row.key,
    )
  expect(found({ by: { key: 'unknown' }, delta: 1e-6 })).toEqual(keys.map(String).sort())
  for (const by of [{ key: { count: 2 ** 40 } }, { key: { count: 2 ** 28 }, side: { count: 2 } }]) {
    expect(found({ by, hideBelow: 2 })).toEqual(keys.toSorted((a, b) => a - b))
  }
})
