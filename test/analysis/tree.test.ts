import fc from 'fast-check'
import { expect, test } from 'vitest'
import { apportion, wholeChildren } from '../../src/analysis/apportion.js'
import { nearestHistogram } from '../../src/analysis/index.js'
import { leastSquares } from '../../src/fit/nested.js'

const RUNS = { seed: 1, numRuns: 200 }
const sum = (cells) => cells.reduce((a, b) => a + b, 0)
const dot = (a, b) => sum(a.map((x, index) => x * b[index]))

/** Forests of one to four levels, with uneven families whose members are not next to each other. */
const forests = fc
  .array(
    fc.record({
      variance: fc.constantFrom(0.1, 1, 1.84, 7, 200),
      extraParents: fc.array(fc.nat(100), { maxLength: 5 }),
      counts: fc.array(fc.integer({ min: -20, max: 60 }), { minLength: 21, maxLength: 21 }),
    }),
    { minLength: 1, maxLength: 4 },
  )
  .map((drawn) => {
    let above = 1
    return drawn.map(({ variance, extraParents, counts }, depth) => {
      const parents = [...extraParents.map((parent) => parent % above), ...new Array(above).keys()]
      above = parents.length
      const released = Float64Array.from(counts.slice(0, above))
      return { released, variance, parents: Int32Array.from(depth === 0 ? [] : parents) }
    })
  })

/** Gauss–Jordan elimination, which needs no pivoting on a positive definite matrix. */
function inverse(matrix) {
  const rows = matrix.map((row, i) => [...row, ...row.map((_, j) => Number(i === j))])
  for (let i = 0; i < rows.length; i++) {
    rows[i] = rows[i].map((x) => x / rows[i][i])
    for (let j = 0; j < rows.length; j++) if (j !== i) rows[j] = rows[j].map((x, k) => x - rows[j][i] * rows[i][k])
  }
  return rows.map((row) => row.slice(rows.length))
}

/** Solves the weighted normal equations for the leaves. */
function denseSolution(levels) {
  const leaves = [...levels.at(-1).released.keys()]
  const ancestor = (leaf, depth) => levels.slice(depth + 1).reduceRight((cell, { parents }) => parents[cell], leaf)
  const equations = levels.flatMap(({ released, variance }, depth) =>
    [...released].map((y, cell) => ({
      y,
      variance,
      row: leaves.map((leaf) => Number(ancestor(leaf, depth) === cell)),
    })),
  )
  const weighted = (term) => sum(equations.map((equation) => term(equation) / equation.variance))
  const covariance = inverse(leaves.map((i) => leaves.map((j) => weighted(({ row }) => row[i] * row[j]))))
  const timesCovariance = (vector) => covariance.map((row) => dot(row, vector))
  const solution = timesCovariance(leaves.map((i) => weighted(({ row, y }) => row[i] * y)))
  return equations.map(({ row }) => ({ mean: dot(row, solution), variance: dot(row, timesCovariance(row)) }))
}

test('estimates and their variances are those of dense least squares', () => {
  fc.assert(
    fc.property(forests, (levels) => {
      const estimates = leastSquares(levels)
      const means = estimates.flatMap((level) => [...level.means])
      const variances = estimates.flatMap((level) => [...level.variances])
      for (const [cell, { mean, variance }] of denseSolution(levels).entries()) {
        expect(means[cell]).toBeCloseTo(mean, 7)
        expect(variances[cell] / variance).toBeCloseTo(1, 8)
      }
    }),
    RUNS,
  )
})

test('each family is its projection, rounded by largest remainder to its total', () => {
  fc.assert(
    fc.property(forests, (levels) => {
      fc.pre(levels.length > 1)
      const totals = levels[0].released.map(Math.abs)
      const { parents } = levels[1]
      const { means } = leastSquares(levels)[1]
      const whole = wholeChildren(means, parents, totals)
      for (const [parent, total] of totals.entries()) {
        const family = (cells) => [...cells].filter((_, cell) => parents[cell] === parent)
        const projected = nearestHistogram(family(means), { total })
        const moves = family(whole).map((count, index) => count - projected[index])
        expect(family(whole).every((count) => Number.isInteger(count) && count >= 0)).toBe(true)
        expect(sum(family(whole))).toBe(total)
        // Otherwise moving one unit between two cells would bring both nearer.
        expect(Math.max(...moves) - Math.min(...moves)).toBeLessThan(1 + 1e-5)
      }
    }),
    RUNS,
  )
})

test('equal remainders round up evenly along the cells, whatever their size', () => {
  const estimates = Float64Array.from({ length: 1000 }, (_, index) => 3 * index + 0.3)
  const cells = estimates.slice()
  apportion(cells, Math.round(sum(estimates)))
  let drift = 0
  for (const [index, count] of cells.entries()) {
    drift += count - estimates[index]
    expect(Math.abs(drift)).toBeLessThan(0.51)
  }
})

test('totals near 2^53 are met exactly', () => {
  const offsets = fc.array(fc.integer({ min: -50, max: 50 }), { minLength: 1, maxLength: 40 })
  fc.assert(
    fc.property(offsets, fc.nat(1000), (drawn, less) => {
      const cells = Float64Array.from(drawn, (offset) => 2 ** 53 + 2 * offset)
      const total = 2 ** 53 - 100 - less
      apportion(cells, total)
      expect(cells.every((count) => Number.isInteger(count) && count >= 0)).toBe(true)
      expect(sum(cells)).toBe(total)
    }),
    RUNS,
  )
})
