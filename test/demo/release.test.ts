import { expect, test } from 'vitest'
import { compareKeys } from '../../demo/worker/key-order.js'
import { preview, publish } from '../../demo/worker/release.js'

const dataOf = (rows) => ({ batches: [rows], warnings: [], isPlain: true })
const SETTINGS = {
  epsilon: 0.1,
  statistic: 'count',
  columns: { key: 'secret' },
  cap: 3,
  lower: 0,
  upper: 4,
  publicKeys: [],
}

test.each([
  ['a count', {}, 10],
  ['a count under a cap', { columns: { key: 'secret', unit: 'secret user' } }, 30],
  ['a sum', { statistic: 'sum', columns: { key: 'secret', value: 'secret amount' } }, 40],
  ['a counted table', { statistic: 'counted', columns: { key: 'secret', value: 'secret count' } }, 30],
])('the download of %s has all of its noise, and no name from the file', async (_, changes, scale) => {
  const publicKeys = Array.from({ length: 4000 }, (_, key) => `k${key}`)
  const data = dataOf({ key: ['k0'], unit: ['ann'], value: Float64Array.of(1) })
  const { csv, json } = publish(data, { ...SETTINGS, ...changes, publicKeys })
  const text = await csv.text()
  const sizes = text
    .split('\n')
    .slice(1, -1)
    .map((line) => Math.abs(Number(line.split(',')[1])))
  // A tenth is six standard errors, which are passed once in 10⁸ runs.
  expect(Math.abs(sizes.reduce((sum, size) => sum + size) / 4000 / scale - 1)).toBeLessThan(0.1)
  expect(text + (await json.text())).not.toContain('secret')
})

test('of many keys, the thirty with the most rows are charted, in order', () => {
  const key = Array.from({ length: 40 }, (_, number) => Array(number < 20 ? 1 : 2).fill(String(number))).flat()
  const { bars, keys } = preview(dataOf({ key }), SETTINGS)
  expect([keys, bars.length]).toEqual([40, 30])
  expect(bars.slice(10).map((bar) => bar.key)).toEqual(Array.from({ length: 20 }, (_, at) => String(20 + at)))
})

test('the order of keys does not show their order in the file', () => {
  const keys = ['1', '01', '1.0', 'a1', 'a01']
  expect(keys.toReversed().sort(compareKeys)).toEqual(keys.toSorted(compareKeys))
})
