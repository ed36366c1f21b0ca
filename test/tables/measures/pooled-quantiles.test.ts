// The seeds are fixed. With others, each statistical check here would reject correct code with probability under 10⁻⁹.
import { expect, test, vi } from 'vitest'
import { parseRelease, tabulate } from '../../../src/index.js'
import { planReport } from '../../../src/tables/plan/report-plan.js'
import { chargeAndNoise } from '../../../src/tables/release/noising.js'
import { Tally } from '../../../src/tables/tally/tally.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { expectAtMostRate, expectRate } from '../../helpers/coverage.js'

const DECILES = [0.9, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]

function reportOf(ats, cells, upper, more = {}) {
  const measures = Object.fromEntries(
    ats.map((at, index) => [`q${index}`, { kind: 'quantile', column: 'x', lower: 0, upper, step: 1, at }]),
  )
  const dimensions = { key: { count: cells } }
  const tables = { t: { by: ['key'], measures } }
  return tabulate({ epsilon: 1, rowIsUnit: true, entropy: insecureSeededEntropy(1), dimensions, tables, ...more })
}

function filled(report, cells, values) {
  const key = new Int32Array(cells * values.length).map((_, row) => row % cells)
  return report
    .add({
      key,
      x: Float64Array.from(key, (_, row) => values[Math.floor(row / cells)]),
      user: key.map((_, row) => row),
    })
    .release()
}

const heightOf = (report) => report.release().toJSON().tables[0].measures[0].height

test('deciles pool their ε, a median and quartiles do not, and nor does a table with too many points', () => {
  expect(heightOf(reportOf(DECILES, 1, 1000))).toBeGreaterThan(1)
  for (const ats of [[0.5], [0.25, 0.5, 0.75]]) expect(heightOf(reportOf(ats, 1, 1000))).toBeUndefined()
  expect(heightOf(reportOf(DECILES, 100, 10 ** 6))).toBeUndefined()
})

test.each([[DECILES], [[0.51, 0.49, 0.5]]])(
  'the quantiles at %j never cross, and keep within their rank error',
  (ats) => {
    const [cells, rows, beta] = [300, 400, 0.2]
    const result = filled(
      reportOf(ats, cells, 1000),
      cells,
      Array.from({ length: rows }, (_, at) => at),
    )
    const stored = parseRelease(JSON.stringify(result))
    expect([...stored.tables.t.rows()]).toEqual([...result.tables.t.rows()])
    const measures = Object.values(stored.tables.t.measures).sort((a, b) => a.at - b.at)
    for (const [place, { values, at, rankError }] of measures.entries()) {
      expect(values.filter((value, cell) => value < measures[place - 1]?.values[cell])).toHaveLength(0)
      const distanceOf = (value) => Math.max(0, Math.min(value, rows) - at * rows, at * rows - value - 1)
      const bound = rankError({ beta })
      expect(bound).toBeLessThan(rows / 2)
      expectAtMostRate(values.filter((value) => distanceOf(value) > bound).length, cells, beta)
    }
  },
)

test('a pooled tree has noise of scale cap/ε on each of two points', () => {
  // With 3 rows at 1, the median is 0 if the noisy count there, K, is at least that at 1, which is 3 + K'. It is also 0
  // where their total is not positive. The rate is worked out here from the distribution alone.
  const [cells, scale] = [6000, 4]
  const chance = (k) => Math.tanh(0.5 / scale) * Math.exp(-Math.abs(k) / scale)
  let due = 0
  for (let a = -150; a <= 150; a++) {
    for (let b = -150; b <= 150; b++) if (a >= b + 3 || a + b + 3 <= 0) due += chance(a) * chance(b)
  }
  const report = reportOf([0.5, 0.5, 0.5, 0.5], cells, 1, {
    epsilon: 0.5,
    rowIsUnit: false,
    unit: 'user',
    maxContributions: 2,
  })
  const result = filled(report, cells, [1, 1, 1])
  expect(result.toJSON().tables[0].measures[0]).toMatchObject({ height: 1, noise: { kind: 'discrete', scale } })
  expectRate(result.tables.t.measures.q0.values.filter((value) => value === 0).length, cells, due)
})

test('every node of a tall tree is noised, at a scale of levels · cap/ε', () => {
  const measures = Object.fromEntries(
    DECILES.map((at, index) => [`q${index}`, { kind: 'quantile', column: 'x', lower: 0, upper: 1023, step: 1, at }]),
  )
  const plan = planReport({ epsilon: 1, unit: 'user', maxContributions: 2, tables: { t: { by: [], measures } } })
  const [
    {
      height,
      parts: [{ sampler }],
    },
  ] = plan.tables[0].measures
  expect([height, sampler.scale]).toEqual([3, expect.closeTo(6, 9)])
  const noiseArray = vi.spyOn(sampler, 'noiseArray')
  chargeAndNoise(plan, new Tally(plan).total().cells)
  // The branching is 11, the least whose cube reaches 1,024.
  expect(noiseArray.mock.calls.map(([values]) => values.length)).toEqual([1024 + 94 + 9])
})
