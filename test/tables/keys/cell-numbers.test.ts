import { expect, test } from 'vitest'
import { ABSENT } from '../../../src/columns/column.js'
import { CellNumbers } from '../../../src/tables/keys/cell-numbers.js'
import { seededRandom } from '../../helpers/strings.js'
import { planHistogram, times } from '../cases.js'

test.each([
  [[7, 5, 3]],
  [[1e6, 100, 1e4]],
  [[2 ** 15, 2 ** 14]],
  [[2 ** 16, 2 ** 15 - 1, 9]],
  [[2 ** 16, 2 ** 15 + 1, 2, 3]],
  [['unknown']],
  [['unknown', 50, 30]],
  [['unknown', 'unknown', 2 ** 40, 4]],
])('cells of %j have one number each, and give their codes back', (sizes) => {
  const by = Object.fromEntries(sizes.map((count, axis) => [`d${axis}`, count === 'unknown' ? count : { count }]))
  const { domain } = planHistogram({
    epsilon: 1,
    rowIsUnit: true,
    by,
    ...(sizes.includes('unknown') ? { delta: 1e-6 } : { hideBelow: 40 }),
  })
  const random = seededRandom('cells')
  const choices = sizes.map((size) => [ABSENT, 0, 1, size <= 2 ** 28 ? size - 1 : 2])
  const rows = times(500, () => choices.map((codes) => codes[random.below(4)]))
  const numbers = new CellNumbers(domain)
  const cells = numbers.find(rows.length, (axis) => Int32Array.from(rows, (row) => row[axis]))

  const expected = rows.map((row) => (row.includes(ABSENT) ? row.map(() => ABSENT) : row))
  const codes = sizes.map((_, axis) => numbers.codesOf(axis, cells))
  expect(rows.map((_, row) => codes.map((column) => column[row]))).toEqual(expected)
  const distinct = new Set(expected.map(String)).size
  expect(new Set(cells).size).toBe(distinct)
  expect(numbers.size).toBe(domain.isDense ? domain.size : distinct - 1)
})
