// The seeds are fixed. With others, each test of a distribution would reject correct code with probability under 10⁻⁹.
import { expect, test } from 'vitest'
import { toDyadic } from '../../../src/exact/dyadic.js'
import { selectPlace } from '../../../src/exact/run-selection.js'
import { tabulate } from '../../../src/index.js'
import { laplaceError } from '../../helpers/errors.js'
import { chiSquaredExcess } from '../../helpers/statistics.js'
import { times, total } from '../cases.js'
import { repeated } from '../report-cases.js'

const distance = (xs, at, point) =>
  Math.max(0, xs.filter((x) => x < point).length - at * xs.length, at * xs.length - xs.filter((x) => x <= point).length)

test.each([
  [0.5, [1, 1, 4, 5, 5, 5, 9], 1],
  [0.1, [2, 3, 3, 8], 2],
  [1, [0, 6, 6], 2],
  [0, [6, 7, 9], 2],
  [0.5, [], 1],
])('at %d of %j, each point is picked with the probability due', (at, xs, epsilon) => {
  const { values } = repeated({ kind: 'quantile', at, lower: 0, upper: 9, step: 1 }, xs, 12_000, epsilon)
  const weights = times(10, (point) => Math.exp((-epsilon * distance(xs, at, point)) / (2 * Math.max(at, 1 - at))))
  const counts = times(10, (point) => values.filter((value) => value === point).length)
  expect(total(counts)).toBe(12_000)
  expect(
    chiSquaredExcess(
      counts,
      weights.map((weight) => (12_000 * weight) / total(weights)),
    ),
  ).toBeLessThan(1)
})

test('with no noise it is the quantile, rounded to the grid and free of stray digits', () => {
  const quantile = (at, xs) => repeated({ kind: 'quantile', at, lower: 0, upper: 0.7, step: 0.1 }, xs, 1, 1e9).values[0]
  expect([quantile(0.5, [0.1, 0.26, 0.6]), quantile(0.9, [0.1, 0.2, 99]), quantile(0.1, [-5, 0.5, 0.5])]).toEqual([
    0.3, 0.7, 0,
  ])
})

test('ties do not hurt, the rank error holds, and a fine grid costs no more than its rows', () => {
  const xs = [...times(700, () => 0), ...times(300, (at) => at * 999)]
  const grid = { kind: 'quantile', lower: 0, upper: 1e7, step: 1 }
  expect(new Set(repeated({ ...grid, at: 0.5 }, xs, 100, 1).values)).toEqual(new Set([0]))
  const { values, rankError, interval } = repeated({ ...grid, at: 0.8 }, xs, 100, 1)
  expect(rankError({ beta: 1e-9, cells: 100 })).toBeCloseTo(1.6 * Math.log((100 * (1e7 + 1)) / 1e-9), 4)
  expect(Math.max(...values.map((value) => distance(xs, 0.8, value)))).toBeLessThan(
    rankError({ beta: 1e-9, cells: 100 }),
  )
  expect(interval).toBeUndefined()
})

test('no tail is cut off: a run 1,000 scales away is picked by the bits that call for it', () => {
  const runs = { lengths: [1, 1], distances: [0, 1000], exactDistance: (run) => toDyadic(1000 * run) }
  // The first two words propose the far run, whose k stops at 28. It is kept once U is below 2²⁸·e^−1000 ≈ 2^−1414.7.
  const pick = (lastWord) => {
    const words = [0, 2 ** 28, ...times(44, () => 0), lastWord]
    return selectPlace(runs, 1, () => words.shift() ?? 0)
  }
  expect([pick(2 ** 25), pick(2 ** 26)]).toEqual([1, 0])
})

test('a grid past the limit is refused before any data', () => {
  const measures = { m: { kind: 'quantile', column: 'x', at: 0.5, lower: 0, upper: 1, step: 1e-9 } }
  const make = () => tabulate({ epsilon: 1, rowIsUnit: true, tables: { t: { by: [], measures } } })
  expect(make).toThrow(laplaceError('LIMIT_EXCEEDED', 'larger step'))
})
