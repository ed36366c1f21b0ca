import fc from 'fast-check'
import { expect, test } from 'vitest'
import { queryServer } from '../../src/index.js'

const TOO_MUCH = { epsilon: 1e6 }

test('a refusal says how much ε its own cells have left', () => {
  const server = queryServer([1, 2, 3, 4], { epsilon: 1 })
  server.ask({ range: [0, 2] }, { epsilon: 0.7 })
  server.ask({ range: [0, 1] }, { epsilon: 0.3 })
  const left = (query) => server.ask(query, TOO_MUCH).epsilonLeft
  expect([0, 1, 2].map((start) => left({ range: [start, 4] }))).toEqual([0, 0.3, 1])
  expect(left({ partition: [-1, 0, 1, 1] })).toBe(0.3)
  expect(left({ weights: [0, -1, 2, 0] })).toBe(0.6)
  expect(left({ weights: [1e-320, 0, 2, 0] })).toBe(0)
  expect(left({ compute: () => 0, sensitivity: 1 })).toBe(0)
  expect(server.ask({ range: [1, 2] })).toMatchObject({ code: 'BUDGET_EXCEEDED', epsilonLeft: 0.3 })
})

test('a query fits at epsilonLeft, and at no more', () => {
  const cells = 20
  const cell = fc.nat(cells - 1)
  const eachCell = (values) => fc.array(values, { minLength: cells, maxLength: cells })
  const query = fc.oneof(
    fc.tuple(cell, cell).map(([a, b]) => ({ range: [Math.min(a, b), Math.max(a, b) + 1] })),
    fc.uniqueArray(cell, { minLength: 1 }).map((indices) => ({ indices })),
    eachCell(fc.integer({ min: -1, max: 2 })).map((groups) => ({ partition: groups.with(0, 0) })),
    eachCell(fc.constantFrom(0, 0.3, -1, 7)).map((weights) => ({ weights: weights.with(3, 0.7) })),
    fc.constant({ compute: () => 0, sensitivity: 3 }),
  )
  const steps = fc.array(fc.tuple(query, fc.constantFrom(0.1, 1 / 7, 0.5, 1)), { minLength: 4 })
  const property = fc.property(fc.constantFrom(0.3, 1, 7), steps, (epsilon, asked) => {
    const server = queryServer(new Int32Array(cells), { epsilon, maxContributions: 3, sensitivityLimit: 11 })
    for (const [query, part] of asked) {
      const { epsilonLeft } = server.ask(query, TOO_MUCH)
      expect(server.wouldAnswer(query, { epsilon: epsilonLeft + epsilon * 1e-7 })).toBe(false)
      if (epsilonLeft < epsilon) expect(server.ask(query, { epsilon }).epsilonLeft).toBe(epsilonLeft)
      if (epsilonLeft === 0) continue
      expect(server.wouldAnswer(query, { epsilon: epsilonLeft })).toBe(true)
      server.ask(query, { epsilon: epsilonLeft * part })
    }
  })
  fc.assert(property, { seed: 1 })
})
