import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { discreteLaplace, laplace, privacyBudget } from '../../../src/index.js'
import { parseRelease } from '../../../src/tables/stored/parse.js'
import { laplaceError } from '../../helpers/errors.js'
import { noiseless, times } from '../cases.js'

/** These files are version 1 as it was released. They must stay readable, so they are never written again. */
const fixture = (name) => readFileSync(new URL(`fixtures/version-1-${name}.json`, import.meta.url), 'utf8')

test('version 1: public keys of every kind', () => {
  const result = parseRelease(fixture('counts'))
  expect(result).toMatchObject({
    epsilon: 0.5,
    delta: 0,
    sensitivity: 3,
    noise: { kind: 'discrete', scale: 6 },
    protection: { kind: 'maxContributions', unit: 'user', maxContributions: 3 },
    threshold: undefined,
  })
  expect([...result.values]).toEqual([12, -3, 40, 7, 0, 19, 5, 88])
  const rows = [...result.rows()]
  expect(rows.map(({ key }) => key).filter((_, at) => at % 2)).toEqual(['a', 7, 2n ** 64n, new Date('2026-08-19')])
  expect(rows[1]).toEqual({ key: 'a', age: 18, value: -3 })
})

test('version 1: hidden cells', () => {
  const result = parseRelease(fixture('hidden'))
  expect([...result.rows()]).toEqual([{ site: 'de', page: 2, hour: 0, value: 512.25 }])
  expect([...result.values]).toEqual([512.25])
  expect(result).toMatchObject({ hideBelow: 450, measure: { maxTotal: 30 }, noise: { kind: 'continuous', scale: 30 } })
})

test('version 1: means over unknown keys', () => {
  const result = parseRelease(fixture('means'))
  expect([...result.rows()]).toEqual([
    { word: '', shop: 'south', count: 200, sum: 500.5, value: 2.5025 },
    { word: '__proto__', shop: 'north', count: 128, sum: 1024, value: 8 },
  ])
  expect(result).toMatchObject({
    delta: 1e-6,
    threshold: 119,
    keyCount: { noise: { scale: 8 } },
  })
  // The ends are those of the sum over those of the count, each at half of the chance of a miss.
  const [rows, sum] = [discreteLaplace(8), laplace(80)].map((noise) => noise.errorBound({ beta: 0.025 }))
  expect(result.interval(0, { beta: 0.05 })).toEqual({
    lower: expect.closeTo((500.5 - sum) / (200 + rows), 9),
    upper: expect.closeTo((500.5 + sum) / (200 - rows), 9),
  })
})

test.each(['counts', 'hidden', 'means'])('version 1 is written back as it was read: %s', (name) => {
  expect(JSON.stringify(parseRelease(fixture(name)))).toBe(JSON.stringify(JSON.parse(fixture(name))))
})

const bounds = { column: 'x', lower: -1, upper: 4 }
test.each([
  { by: {}, rowIsUnit: true },
  { by: { key: ['k0', true, 1.5, -0], user: { count: 3 } }, counted: { column: 'x', sensitivity: 2.5 } },
  { by: { key: ['k0', 'k1', 'none'] }, unit: 'user', maxContributions: 2, mean: bounds, hideBelow: 1.2 },
  {
    by: { key: 'unknown', x: { edges: [0, 1, 9] } },
    delta: 1e-3,
    unit: 'user',
    maxCells: 2,
    maxPerCell: 1,
    sum: bounds,
  },
  { by: { key: 'unknown' }, delta: 1e-3, rowIsUnit: true, sum: { column: 'x', maxTotal: 3 }, hideBelow: 1e9 },
  { by: { key: ['k0'] }, unit: 'user', maxContributions: 3, budget: privacyBudget({ epsilon: 1 }) },
  {
    by: { key: 'unknown' },
    delta: 1e-3,
    rowIsUnit: true,
    sum: bounds,
    budget: privacyBudget({ epsilon: 1, delta: 0.1 }),
  },
])('a release comes back whole: %o', (options) => {
  const rows = times(900, (user) => ({ user, key: `k${user % 2}`, x: user % 3 }))
  const result = noiseless({ ...options, epsilon: 1 })
    .add(rows)
    .release()
  const json = JSON.stringify(result)
  for (const stored of [json, `\uFEFF${json}\r\n`, structuredClone(result.toJSON())]) {
    const restored = parseRelease(stored)
    expect([...restored.rows()]).toEqual([...result.rows()])
    expect(JSON.stringify(restored)).toBe(json)
    expect(restored.noise?.variance).toBe(result.noise?.variance)
  }
})

test('a later version is refused as such', () => {
  expect(() => parseRelease({ ...JSON.parse(fixture('counts')), version: 4 })).toThrow(
    laplaceError('UNSUPPORTED_VERSION'),
  )
})

test('what is no release is refused, and not quoted', () => {
  for (const json of ['', 'null', '[]', 'ann,42', fixture('counts').slice(0, -9), undefined, 5]) {
    expect(() => parseRelease(json)).toThrow(laplaceError('INVALID_RELEASE', /^(?!.*ann,42)/))
  }
})

test('a file read without an encoding is told what to pass', () => {
  expect(() => parseRelease(Buffer.from(fixture('counts')))).toThrow(laplaceError('INVALID_RELEASE', 'as a string'))
})

test.each(['counts', 'hidden', 'means'])('no field of %s can be left out or be null', (name) => {
  const file = JSON.parse(fixture(name))
  const damage = (node) => {
    for (const [field, value] of Object.entries(node)) {
      for (const wrong of [undefined, null]) {
        node[field] = wrong
        expect(() => parseRelease(file), field).toThrow(laplaceError('INVALID_RELEASE'))
      }
      node[field] = value
      if (typeof value === 'object') damage(value)
    }
  }
  damage(file)
})

test.each([
  ['counts', { values: [1, 2] }, 'must have 8'],
  ['counts', { values: times(8, () => 0.5) }, 'not a whole number'],
  ['counts', { noise: { kind: 'continuous', scale: 6 } }, 'noise.kind'],
  ['counts', { epsilon: 0.05 }, 'noise.scale is 6, but its epsilon, delta, caps and bounds call for 60'],
  ['counts', { noise: { kind: 'discrete', scale: 7 } }, 'noise.scale is 7'],
  ['counts', { sensitivity: 1 }, 'sensitivity is 1'],
  ['counts', { protection: { kind: 'rowIsUnit' } }, 'sensitivity is 3'],
  ['counts', { threshold: 5 }, 'call for none'],
  ['counts', { keys: [[0], [0]] }, 'it has keys'],
  ['counts', { version: 0 }, 'no version number'],
  ['counts', { by: [{ name: 'day', keys: [{ date: 'May 1' }] }], values: [1] }, 'a date is not in the form'],
  ['means', { delta: 1e-9 }, 'threshold is 119'],
  ['means', { epsilon: 1 }, 'count.epsilon is 1'],
  ['means', { values: [2.5, 8] }, 'values[0] is not the mean'],
  ['means', { counts: [200, 64], sums: [500.5, 512] }, 'below the threshold'],
  ['hidden', { keys: [[2], [0]] }, 'keys[0][0]'],
  ['hidden', { values: [3] }, 'below hideBelow'],
  [
    'means',
    {
      keys: [
        ['a', 'a'],
        [1, 1],
      ],
    },
    'repeated',
  ],
])('%s with %o is refused', (name, change, message) => {
  expect(() => parseRelease({ ...JSON.parse(fixture(name)), ...change })).toThrow(
    laplaceError('INVALID_RELEASE', message),
  )
})

test('a stored release whose counted column is a dimension still opens, though none can be made', () => {
  const made = noiseless({ by: { n: { count: 2 } }, counted: { column: 'other', sensitivity: 1 } }).release()
  const file = { ...made.toJSON(), protection: { kind: 'counted', column: 'n', sensitivity: 1 } }
  expect(parseRelease(file).toJSON()).toEqual(file)
})
