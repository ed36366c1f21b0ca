import { expect, test } from 'vitest'
import { bestShares } from '../../src/fit/allocation.js'
import { cellsOf, fitMarginals, marginalErrors, residualGroups } from '../../src/fit/marginals.js'
import { coefficientsBy, dot } from './dense.js'

const SIZES = [2, 3, 1, 4]
const keysOf = (shape, cell) =>
  shape.map((one, axis) => Math.floor(cell / cellsOf(shape.slice(axis + 1), SIZES)) % SIZES[one])
const WHOLE = [0, 1, 2, 3]
const FINEST = Array.from({ length: cellsOf(WHOLE, SIZES) }, (_, cell) => keysOf(WHOLE, cell))
const queriesOf = (shape) =>
  Array.from({ length: cellsOf(shape, SIZES) }, (_, cell) =>
    FINEST.map((keys) => Number(keysOf(shape, cell).every((key, axis) => key === keys[shape[axis]]))),
  )

test.for([
  { shapes: [[], [0], [1], [1, 0], [0, 3], [3, 2, 1]], variances: [1, 2, 3, 4, 5, 6] },
  { shapes: [[], [0], [0, 1], [3, 1], [1, 3]], variances: [Infinity, Infinity, 2, 7, 1] },
  { shapes: [[3, 0, 1], [2]], variances: [1, 9] },
])('the fit and its errors are those of least squares: $shapes', ({ shapes, variances }) => {
  const cells = shapes.map((shape) => cellsOf(shape, SIZES))
  const weights = variances.map((variance, at) => 1 / (variance * cells[at]))
  const owners = cells.flatMap((count, table) => new Array(count).fill(table))
  const noisy = owners.map((_, at) => ((at * 7919) % 31) - 9)
  const tables = shapes.map((_, table) => Float64Array.from(noisy.filter((_, at) => owners[at] === table)))
  fitMarginals(tables, shapes, SIZES, weights)
  const errors = marginalErrors(residualGroups(shapes, SIZES), cells, weights)

  const each = owners.map((table) => variances[table])
  const coefficientsOf = coefficientsBy(shapes.flatMap(queriesOf), each, 1e-8)
  for (const [table, shape] of shapes.entries()) {
    for (const [cell, query] of queriesOf(shape).entries()) {
      const coefficients = coefficientsOf(query)
      expect(tables[table][cell]).toBeCloseTo(dot(coefficients, noisy), 3)
      const variance = coefficients.reduce((sum, one, at) => sum + (one && one * one * each[at]), 0)
      expect(errors[table].variance).toBeCloseTo(variance, 3)
      for (const other of shapes.keys()) {
        const largest = Math.max(...coefficients.filter((_, at) => owners[at] === other).map(Math.abs))
        expect(errors[table].coefficients[other]).toBeCloseTo(largest, 4)
      }
    }
  }
})

test('the work does not follow the subsets of a table', () => {
  const all = [...Array(200).keys()]
  expect(residualGroups([all, all.slice(1), []], new Array(200).fill(2))).toHaveLength(3)
})

test.for([
  { sizes: [2, 3], importance: [1, 1, 1, 1] },
  { sizes: [40, 50], importance: [1, 1, 1, 1] },
  { sizes: [6, 30], importance: [8, 1, 2, 1] },
])('the shares are as good as the best on a grid: $sizes', ({ sizes, importance }) => {
  const shapes = [[], [0], [1], [0, 1]]
  const [groups, cells] = [residualGroups(shapes, sizes), shapes.map((shape) => cellsOf(shape, sizes))]
  const loss = (shares) => {
    const weights = shares.map((share, at) => share ** 2 / cells[at])
    return marginalErrors(groups, cells, weights).reduce(
      (sum, { variance }, at) => sum + variance * importance[at] ** 2,
      0,
    )
  }
  let least = Infinity
  for (let a = 0; a < 20; a++) {
    for (let b = 0; a + b < 20; b++) {
      for (let c = 0; a + b + c < 20; c++) least = Math.min(least, loss([a, b, c, 20 - a - b - c].map((n) => n / 20)))
    }
  }
  const shares = bestShares(groups, cells, importance)
  expect(shares.reduce((sum, share) => sum + share)).toBeCloseTo(1, 12)
  expect(loss(shares)).toBeLessThan(least * 1.0001)
})
