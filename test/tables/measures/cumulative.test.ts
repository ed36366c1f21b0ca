// The seeds are fixed. With others, each statistical check here would reject correct code with probability under 10⁻⁹.
import { expect, test } from 'vitest'
import { parseRelease, tabulate } from '../../../src/index.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { countMisses, expectAtMostRate, expectRate } from '../../helpers/coverage.js'
import { laplaceError } from '../../helpers/errors.js'

const upTo = { kind: 'cumulative', along: 'bin' }
const planOf = (lines, bins, more = {}) => ({
  epsilon: 1,
  rowIsUnit: true,
  entropy: insecureSeededEntropy(bins),
  dimensions: { line: { count: lines }, bin: { count: bins, other: 'Other' } },
  tables: { t: { by: ['line', 'bin'], measures: { upTo } } },
  ...more,
})

/** Every line has `each` rows in each of its first two bins, and as many in `other`. */
function released(lines, bins, each, more) {
  const line = new Int32Array(3 * lines * each).map((_, row) => row % lines)
  const bin = line.map((_, row) => Math.floor(row / lines / each) - 1)
  return tabulate(planOf(lines, bins, more))
    .add({ line, bin })
    .release()
}

test.each([10, 300])('over %i bins it never falls, is never negative, and keeps within its bounds', (bins) => {
  const [lines, each, beta] = [1000, 20, 0.2]
  const result = released(lines, bins, each)
  const measure = parseRelease(JSON.stringify(result)).tables.t.measures.upTo
  expect(measure.values).toEqual(result.tables.t.measures.upTo.values)
  const truthAt = (bin) => (bin === 0 || bin === bins ? each : 2 * each)
  const lineOf = (line) => measure.values.subarray(line * (bins + 1), (line + 1) * (bins + 1))
  const bound = measure.errorBound({ beta })
  let [falls, strays] = [0, 0]
  for (let line = 0; line < lines; line++) {
    falls += lineOf(line).some((value, bin, all) => !Number.isInteger(value) || value < (bin % bins ? all[bin - 1] : 0))
    strays += lineOf(line).some((value, bin) => Math.abs(value - truthAt(bin)) > bound)
  }
  expect(falls).toBe(0)
  expectAtMostRate(strays, lines, beta)
  for (const bin of [0, 1, bins >> 1, bins - 1, bins]) {
    expectAtMostRate(
      countMisses(lines, truthAt(bin), (line) => measure.interval(line * (bins + 1) + bin, { beta })),
      lines,
      beta,
    )
  }
})

test('every level of a tree has noise of scale levels · cap/ε, and other has cap/ε', () => {
  const [lines, bins] = [600, 1024]
  const plan = planOf(lines, bins, { rowIsUnit: false, unit: 'user', maxContributions: 2 })
  const [
    {
      height,
      noise,
      parts: [drawn],
    },
  ] = tabulate(plan).release().toJSON().tables[0].measures
  expect([height, noise.scale]).toEqual([3, 6])
  const nodes = drawn.length / lines - 1
  const inTails = (scale, at) => {
    const count = Array.from({ length: lines }, (_, line) => drawn[at(line)]).filter(
      (one) => Math.abs(one) >= scale,
    ).length
    expectRate(count, lines, 2 / Math.E / (1 + Math.exp(-1 / scale)))
  }
  for (const node of [0, bins - 1, bins, nodes - 1]) inTails(6, (line) => line * nodes + node)
  inTails(2, (line) => lines * nodes + line)
})

test('a row moves a tree by its height, and no more', () => {
  const drawnWith = (bin) => {
    const [{ parts, height }] = tabulate(planOf(1, 1024))
      .add({ line: bin.map(() => 0), bin })
      .release()
      .toJSON().tables[0].measures
    return { nodes: parts[0], height }
  }
  const { nodes, height } = drawnWith([])
  const moved = (bin) => drawnWith([bin]).nodes.reduce((sum, node, at) => sum + Math.abs(node - nodes[at]), 0)
  expect([0, 500, 1023, -1].map(moved)).toEqual([height, height, height, 1])
})

test('a tree has less than a third of the error of adding up 4,096 noisy counts', () => {
  const { standardError } = tabulate(planOf(1, 4096)).tables.t.measures.upTo
  const variance = Array.from({ length: 4096 }, (_, bin) => standardError(bin) ** 2).reduce((a, b) => a + b) / 4096
  expect(Math.sqrt((1.841 * 2048) / variance)).toBeGreaterThan(3)
})

test.each([
  [{ by: ['line'], measures: { upTo } }, 'It may be "line"'],
  [{ by: ['bin'], measures: { upTo }, hideBelow: 1 }, 'no hideBelow'],
  [{ by: ['bin', 'page'], measures: { upTo } }, 'public keys'],
  [{ by: ['bin'], measures: { upTo: { kind: 'cumulative' } } }, 'along must name'],
])('%o is refused', (t, message) => {
  const plan = { ...planOf(2, 2), delta: 1e-6, tables: { t } }
  expect(() => tabulate({ ...plan, dimensions: { ...plan.dimensions, page: 'unknown' } })).toThrow(
    laplaceError('INVALID_OPTION', message),
  )
})
