import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MAX_UNITS } from '../../src/budget/units.js'
import { Loads, toEntry } from '../../src/server/loads.js'
import { laplaceError } from '../helpers/errors.js'

// The sizes lie on both sides of each point at which the tree gains a leaf or a level.
test.each([1, 7, 8, 31, 32, 33, 127, 128, 511, 512, 2047, 2048, 3000])('%i cells agree with a plain array', (cells) => {
  const edge = fc.oneof(fc.integer({ min: 0, max: cells }), fc.constantFrom(0, cells))
  const units = fc.integer({ min: 1, max: 12 }).map((parts) => Math.floor(MAX_UNITS / parts))
  const spans = fc.array(fc.tuple(edge, edge), { maxLength: 4 }).map((pairs) => pairs.flat().sort((a, b) => a - b))
  const perCell = fc.tuple(units, fc.integer({ min: 2, max: 40 })).map(([most, period]) => ({
    units: new Float64Array(cells).map((_, at) => Math.floor(most / (1 + (at % period)))),
  }))
  const charge = fc.oneof({ arbitrary: fc.record({ spans, units }), weight: 6 }, { arbitrary: perCell, weight: 1 })

  const property = fc.property(fc.array(charge, { maxLength: 25, size: 'max' }), (charges) => {
    const loads = new Loads(cells)
    const restored = new Loads(cells)
    let plain = Array(cells).fill(0)
    for (const next of charges) {
      const covers = (cell) => next.spans.filter((at) => at <= cell).length % 2
      const after = plain.map((load, cell) => load + (next.spans ? covers(cell) * next.units : next.units[cell]))
      const fits = Math.max(...after) <= MAX_UNITS
      if (fits) plain = after
      expect([loads.tryAdd(next), restored.restore(toEntry(next))]).toEqual([fits, fits])
      expect([loads.largest, restored.largest]).toEqual(Array(2).fill(Math.max(...plain)))
    }
  })
  fc.assert(property, { seed: cells, numRuns: 30 })
})

test('a charge too large for one entry is refused before it is written out', () => {
  expect(() => toEntry({ units: new Float64Array(2 ** 24 + 1) })).toThrow(laplaceError('LIMIT_EXCEEDED', 'ledger'))
})

test.each([
  {},
  { spans: [0, 1], units: -1 },
  { spans: [0, 1], units: 0.5 },
  { spans: [1, 0], units: 1 },
  { spans: [-1, 1], units: 1 },
  { spans: [0, 3], units: 1 },
  { spans: [0], units: 1 },
  { units: [1] },
  { units: [1, -1] },
])('the entry %j is not restored', (entry) => {
  expect(new Loads(2).restore(entry)).toBe(false)
})
