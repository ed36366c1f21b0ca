import fc from 'fast-check'
import { expect, test } from 'vitest'
import { bestTree, CountTree } from '../../src/fit/count-tree.js'
import { IsotonicFit } from '../../src/fit/isotonic.js'
import { coefficientsBy, dot } from './dense.js'

test.for([
  [1, 1],
  [7, 1],
  [16, 2],
  [17, 2],
  [23, 3],
  [28, 3],
  [37, 4],
])('%i bins in %i levels: the fit and its variances are those of least squares', ([bins, height]) => {
  const tree = new CountTree(bins, height)
  const columns = Array.from({ length: bins }, (_, bin) => {
    const nodes = new Float64Array(tree.nodes)
    nodes[bin] = 1
    tree.addUp(nodes)
    return nodes
  })
  // This is the sensitivity: a row is in one node of each level.
  for (const nodes of columns) expect(nodes.reduce((sum, node) => sum + Math.abs(node))).toBe(height)
  const design = Array.from({ length: tree.nodes }, (_, node) => columns.map((nodes) => nodes[node]))
  const coefficientsOf = coefficientsBy(design, new Array(tree.nodes).fill(1))
  const noisy = design.map((_, node) => ((node * 7919) % 23) - 9)
  const fitted = Float64Array.from(noisy)
  tree.fit(fitted)
  for (let bin = 0; bin < bins; bin++) {
    const coefficients = coefficientsOf(columns.map((_, other) => Number(other <= bin)))
    expect(fitted[bin]).toBeCloseTo(dot(coefficients, noisy), 9)
    expect(tree.varianceAt(bin)).toBeCloseTo(dot(coefficients, coefficients), 9)
    expect(Math.max(...coefficients.map(Math.abs))).toBeLessThan(1 + 1e-9)
  }
})

test('few bins get no tree, nor do many where one level would be nearly free of noise', () => {
  expect(bestTree(8, (height) => height ** 2).height).toBe(1)
  expect(bestTree(4096, (height) => Math.exp(-20 / height)).height).toBe(1)
  const tree = bestTree(4096, (height) => height ** 2)
  expect(tree.height ** 2 * tree.meanVariance()).toBeLessThan(new CountTree(4096, 1).meanVariance() / 16)
})

test('the isotonic fit is the largest of the least means, and is not negative', () => {
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length
  const property = fc.property(fc.array(fc.integer({ min: -20, max: 40 }), { minLength: 1 }), (values) => {
    const fitted = Float64Array.from(values)
    new IsotonicFit(values.length).apply(fitted)
    for (const at of values.keys()) {
      const leastFrom = (start) =>
        Math.min(...values.slice(at).map((_, more) => mean(values.slice(start, at + more + 1))))
      expect(fitted[at]).toBeCloseTo(Math.max(0, ...values.slice(0, at + 1).map((_, start) => leastFrom(start))), 9)
    }
  })
  fc.assert(property, { seed: 1 })
})
