import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { compare, toDyadic } from '../../../src/exact/dyadic.js'
import { trueCells } from '../cases.js'

const DOMAINS = {
  public: { by: { a: { count: 4 }, b: ['x', 'y'] } },
  mixed: { by: { a: 'unknown', b: ['x', 'y'] }, delta: 1e-6 },
}
const CAPS = {
  maxContributions: { unit: 'user', maxContributions: 3 },
  maxCells: { unit: 'user', maxCells: 2, maxPerCell: 2 },
  rowIsUnit: { rowIsUnit: true },
  'no cap but the total': { unit: 'user' },
}
const MEASURES = {
  count: {},
  sum: { sum: { column: 'x', lower: -0.7, upper: 0.3 } },
  'wide sum': { sum: { column: 'x', lower: 0.1, upper: 1e9 / 3 } },
  maxTotal: { sum: { column: 'x', maxTotal: 0.1 } },
}

const value = fc.oneof(fc.double({ noNaN: true, noDefaultInfinity: true }), fc.double({ min: -1, max: 1, noNaN: true }))
const row = fc.record({ a: fc.nat(4), b: fc.constantFrom('x', 'y', 'outside'), x: value, order: fc.nat() })

/** Each cell's count and steps, by key. */
function cellsByKey(options, rows, cut) {
  const { plan, cells } = trueCells(options, rows.slice(0, cut), rows.slice(cut))
  const byKey = new Map()
  for (let cell = 0; cell < (cells.keys?.[0].length ?? plan.domain.size); cell++) {
    const key = cells.keys?.map((column) => column[cell]).join() ?? cell
    byKey.set(key, { count: BigInt(cells.counts?.[cell] ?? 0), steps: cells.sums?.get(cell) ?? 0n })
  }
  return { plan, byKey }
}

function distance(first, second, field) {
  let sum = 0n
  for (const key of new Set([...first.keys(), ...second.keys()])) {
    const change = (first.get(key)?.[field] ?? 0n) - (second.get(key)?.[field] ?? 0n)
    sum += change < 0n ? -change : change
  }
  return sum
}

describe.each(Object.keys(DOMAINS))('removing one heavy unit, with %s keys', (domain) => {
  const kinds = Object.keys(CAPS)
    .flatMap((cap) => Object.keys(MEASURES).map((measure) => [cap, measure]))
    .filter(([cap, measure]) => cap !== 'no cap but the total' || (measure === 'maxTotal' && domain === 'public'))

  test.each(kinds)('%s, %s: moves the true cells by at most the sensitivity, and can reach it', (cap, measure) => {
    const options = { ...DOMAINS[domain], ...CAPS[cap], ...MEASURES[measure] }
    const heavyRows = fc.array(row, { minLength: 1, maxLength: cap === 'rowIsUnit' ? 1 : 60, size: 'max' })
    let nearest = 0
    const property = fc.property(
      fc.array(fc.array(row, { maxLength: 2 })),
      heavyRows,
      fc.nat(30),
      (light, heavy, cut) => {
        const others = light.flatMap((rows, user) => rows.map((own) => ({ ...own, user })))
        const all = [...others, ...heavy.map((own) => ({ ...own, user: 'heavy' }))].sort((p, q) => p.order - q.order)
        const { plan, byKey } = cellsByKey(options, all, cut)
        const without = cellsByKey(options, others, 0).byKey
        const counts = Number(distance(byKey, without, 'count'))
        if (plan.count) expect(counts).toBeLessThanOrEqual(plan.count.sensitivity)
        if (!plan.sum) nearest = Math.max(nearest, counts / plan.count.sensitivity)
        else {
          const moved = { mantissa: distance(byKey, without, 'steps'), exponent: plan.grid.exponent }
          expect(compare(moved, toDyadic(plan.sum.sensitivity))).toBeLessThanOrEqual(0)
          nearest = Math.max(nearest, (Number(moved.mantissa) * 2 ** moved.exponent) / plan.sum.sensitivity)
        }
      },
    )
    // Shrinking this many doubles takes minutes, so a failure is reported as found.
    fc.assert(property, { seed: 5, numRuns: 60, endOnFailure: true })
    expect(nearest).toBeGreaterThan(0.4)
  })
})

test('counted rows move the cells by just what they hold, even where a total stops', () => {
  const options = { by: { a: { count: 2 } }, counted: { column: 'n', sensitivity: 3 } }
  const count = fc.oneof(fc.nat(), fc.maxSafeNat())
  const property = fc.property(fc.array(count), fc.nat(3), (others, own) => {
    const [first, second] = [[own, ...others], others].map((n) => trueCells(options, { a: n.map(() => 1), n }).cells)
    const moved = first.counts[1] - second.counts[1]
    expect(moved).toBe(Math.min(own, Number.MAX_SAFE_INTEGER - second.counts[1]))
  })
  fc.assert(property, { seed: 5 })
})
