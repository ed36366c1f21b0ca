import { expect, test } from 'vitest'
import { formatValue } from '../../demo/page/chart.js'
import { fileOf } from '../../demo/page/downloads.js'
import { compareKeys } from '../../demo/worker/key-order.js'
import { lines, open, settingsOf } from './worker.js'

const FILE = 'secret,secret user,secret amount\nk0,ann,1\n'
const [key, unit, value] = FILE.split(/[,\n]/)
const textOf = ({ json }, format) => fileOf({ time: '', statistic: 'count', json }, format).text()

test.each([
  ['a count', { columns: { key } }, 10],
  ['a count under a cap', { columns: { key, unit } }, 30],
  ['a sum', { statistic: 'sum', columns: { key, value } }, 40],
  ['a counted table', { statistic: 'counted', columns: { key, value } }, 30],
])('the download of %s has all of its noise', async (_, changes, scale) => {
  const publicKeys = Array.from({ length: 4000 }, (_, number) => `k${number}`)
  const { publish } = await open(FILE)
  const text = await textOf(
    await publish(settingsOf({ epsilon: 0.1, cap: 3, upper: 4, publicKeys, ...changes })),
    'csv',
  )
  const sizes = text
    .split('\n')
    .slice(1, -1)
    .map((line) => Math.abs(Number(line.split(',')[1])))
  // A tenth is six standard errors, which are passed once in 10⁸ runs.
  expect(Math.abs(sizes.reduce((sum, size) => sum + size) / 4000 / scale - 1)).toBeLessThan(0.1)
})

test.each(['count', 'sum', 'mean', 'median', 'counted'])(
  'no download of a %s has a name from the file',
  async (statistic) => {
    const columns = { key, ...(statistic !== 'counted' && { unit }), ...(statistic !== 'count' && { value }) }
    const { publish } = await open(`${FILE}${lines(50, (at) => `k0,p${at},1`)}`, {}, 'secret.csv')
    for (const publicKeys of statistic === 'counted' ? [['k0']] : [['k0'], []]) {
      const published = await publish(settingsOf({ statistic, columns, publicKeys }))
      for (const format of ['csv', 'html', 'json']) {
        const text = await textOf(published, format)
        expect(text).toContain('k0')
        expect(text).not.toContain('secret')
      }
    }
  },
)

test('columns may be called what the release calls its own', async () => {
  const { publish } = await open(`sum,value,key\n${'Oslo,ann,2\n'.repeat(3)}`)
  const columns = { key: 'sum', unit: 'value', value: 'key' }
  const published = await publish(settingsOf({ statistic: 'sum', columns, publicKeys: ['Oslo'] }))
  expect(published.bars[0].truth).toBe(6)
  expect(await textOf(published, 'csv')).toMatch(/^key,sum,sum_lower,sum_upper\nOslo,/)
})

test('of many keys, the thirty with the most rows are charted, in order', async () => {
  const { preview } = await open(`number\n${lines(60, (at) => (at < 40 ? at : at - 20))}`)
  const { bars, keys } = await preview(settingsOf({ columns: { key: 'number' } }))
  expect([keys, bars.length]).toEqual([40, 30])
  expect(bars.slice(10).map((bar) => bar.key)).toEqual(Array.from({ length: 20 }, (_, at) => String(20 + at)))
})

test('numbers are charted by size, and the order of keys does not show their order in the file', () => {
  const sorted = ['-2', '-1', '0.25', '0.5', '01', '1', '1.0', '9', '10', 'a01', 'a1']
  expect(sorted.toReversed().sort(compareKeys)).toEqual(sorted)
  expect(sorted.toSorted(compareKeys)).toEqual(sorted)
})

test.each([
  [1234.56, 20, '1,235'],
  [1234.5678, 0.02, '1,234.57'],
  [-0.012345, undefined, '−0.0123'],
  [0, undefined, '0'],
])('%d with an error of %d is shown as %s', (number, error, text) => {
  expect(formatValue(number, error)).toBe(text)
})

test('only the rows of listed groups have a say in the cap and the bounds', async () => {
  const others = lines(8000, (at) => `Paris,9000,q${at % 400}`)
  const { chooseCap, chooseBounds } = await open(`city,amount,user\n${lines(400, (at) => `Oslo,300,p${at}`)}${others}`)
  const columns = { key: 'city', unit: 'user', value: 'amount' }
  const listed = settingsOf({ statistic: 'sum', columns, publicKeys: ['Oslo'], epsilon: 0.01 })
  // At ε = 50, an empty range passes for a full one once in 10⁶ runs, and the cap misses far more seldom.
  expect([await chooseCap(listed, 50), await chooseBounds(listed, 50)]).toEqual([1, { lower: 256, upper: 512 }])
  const unlisted = { ...listed, publicKeys: [], epsilon: 1 }
  expect(await chooseCap(unlisted, 50)).toBeGreaterThanOrEqual(20)
  expect(await chooseBounds(unlisted, 50)).toEqual({ lower: 256, upper: 16_384 })
})
