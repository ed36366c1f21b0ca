import { expect, test } from 'vitest'
import { parseRelease } from '../../../src/index.js'
import { noiseless, trueCells } from '../cases.js'
import { noiselessReport } from '../report-cases.js'

const sum = { column: 'x', lower: 2, upper: 10, clip: 'cellTotal' }
const options = { by: { key: ['a', 'b', 'c'] }, unit: 'user', maxCells: 2, sum }
const near = (values) => values.map((value) => expect.closeTo(value, 5))

test("a unit's total is clipped in each cell where it has a row, across batches", () => {
  const made = noiseless(options)
  made.add({ user: [1, 1, 2, 2], key: ['a', 'b', 'b', 'a'], x: [7, 1, 30, 3] })
  made.add({ user: [1, 2, 3], key: ['a', 'b', 'a'], x: [7, -26, 4] })
  expect([...made.release().values]).toEqual(near([10 + 3 + 4, 2 + 4, 0]))
  expect(made).toMatchObject({ sensitivity: 20, protection: { kind: 'cellTotal', maxCells: 2 } })
  expect(made.diagnostics()).toMatchObject({ rowsKept: 7, unitsCapped: 1 })
})

test('under maxPerCell the total is that of all the rows in a kept cell, and coarser tables add the cells up', () => {
  const tables = { all: { by: [], measures: { sum: { kind: 'sum', ...sum } } } }
  const report = noiselessReport({ unit: 'user', maxCells: 2, maxPerCell: 2, dimensions: options.by, tables })
  report.add({ user: [1, 1, 1, 1], key: ['a', 'a', 'a', 'b'], x: [3, 3, 3, 50] })
  expect([...report.release().tables.all.measures.sum.values]).toEqual(near([9 + 10]))
})

test('a total is exact in any order, however its values cancel', () => {
  const x = [1e9, 3 + 2 ** -40, -1e9, 1e308, -1e308]
  for (const order of [x, x.toSorted(), x.toReversed()]) {
    const { cells } = trueCells(options, { user: x.map(() => 1), key: x.map(() => 'a'), x: order })
    expect(cells.sums.get(0)).toBe(3n * 2n ** 48n + 2n ** 8n)
  }
})

test('it comes back whole from JSON', () => {
  const file = noiseless(options).release().toJSON()
  expect(file).toMatchObject({ measure: { kind: 'sum', clip: 'cellTotal' } })
  expect(parseRelease(file).toJSON()).toEqual(file)
})
