import { runInNewContext } from 'node:vm'
import { describe, expect, test, vi } from 'vitest'
import { privacyBudget, queryServer } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'

const zeros = (length) => new Int32Array(length)
/** At scale 10⁻⁹, discrete noise is 0 and continuous noise is below 10⁻⁷, but with probability e⁻¹⁰⁰. */
const nearlyExact = (counts) => queryServer(counts, { epsilon: 1e12, sensitivityLimit: 1000 })

describe('refusals', () => {
  test('a thousand disjoint ranges are answered, and the first overlap is refused', () => {
    const server = queryServer(zeros(10_010), { epsilon: 1, sensitivityLimit: 1 })
    for (let at = 0; at < 10_000; at += 10) expect(server.ask({ range: [at, at + 10] }).answered).toBe(true)
    expect(server.ask({ range: [9999, 10_005] })).toEqual({
      answered: false,
      code: 'BUDGET_EXCEEDED',
      reason: expect.stringContaining('joint'),
      epsilonLeft: 0,
    })
    expect(server.ask({ range: [10_000, 10_010] }).answered).toBe(true)
    expect([server.jointSensitivity, server.epsilonSpent]).toEqual([1, 1])
  })

  test.each([1, 2, 3, 7, 49, 1000])('with limit %i, that many nested ranges are answered', (limit) => {
    const server = queryServer(zeros(2002), { epsilon: 0.3, sensitivityLimit: limit })
    for (let depth = 0; depth < limit; depth++) {
      expect(server.jointSensitivity).toBe(depth)
      expect(server.ask({ range: [depth, 2002 - depth] }).answered).toBe(true)
    }
    expect(server.ask({ range: [limit, 2002 - limit] }).answered).toBe(false)
    expect([server.jointSensitivity, server.epsilonSpent]).toEqual([limit, 0.3])
  })

  describe.each([{ range: [0, 2] }, { weights: [0.3, -0.7] }, { compute: () => 0, sensitivity: 3 }])('%o', (query) => {
    test.each([
      [1, Array(10).fill(1 / 10)],
      [0.7, Array(10).fill(0.7 / 10)],
      [0.3, [0.1, 0.2]],
      [1, [0.1, 0.9]],
    ])('an honest split of %d fits, and no more does', (epsilon, shares) => {
      const server = queryServer([1, 2], { epsilon })
      for (const share of shares) expect(server.ask(query, { epsilon: share }).answered).toBe(true)
      expect(server.ask(query, { epsilon: 1e-8 }).answered).toBe(false)
      expect(server.epsilonSpent).toBe(epsilon)
    })
  })

  test('a huge cost is refused and leaves no trace, and a tiny one is not free', () => {
    const server = queryServer([1, 2], { epsilon: 1 })
    server.ask({ weights: [Number.MIN_VALUE, 0] })
    const spent = server.epsilonSpent
    expect(spent).toBeGreaterThan(0)
    expect(server.ask({ weights: [1e308, 0] }).answered).toBe(false)
    expect(server.ask({ range: [0, 1] }, { epsilon: 1e300 }).answered).toBe(false)
    expect(server.epsilonSpent).toBe(spent)
  })

  test.each([{ range: [1, 1] }, { indices: [] }, { weights: [0, 0] }, { partition: [-1, -1] }])(
    '%o touches no cell, so it fits where no other query would',
    (query) => {
      const server = queryServer([1, 2], { epsilon: 1, sensitivityLimit: 0.5 })
      expect([server.ask(query).answered, server.ask(query, { epsilon: 2 }).answered]).toEqual([true, true])
      expect(server.epsilonSpent).toBe(0)
    },
  )

  test('the limit is for a whole unit', () => {
    const server = queryServer([1], { epsilon: 1, sensitivityLimit: 14, maxContributions: 3, neighbours: 'replace' })
    expect([1, 2, 3].map(() => server.ask({ range: [0, 1] }).answered)).toEqual([true, true, false])
    expect(server.jointSensitivity).toBe(12)
    expect(server.ask({ compute: () => 0, sensitivity: 2 }).answered).toBe(true)
    expect(queryServer([1], { epsilon: 1, maxContributions: 3 }).sensitivityLimit).toBe(3)
  })
})

describe('answers', () => {
  const counts = [5, 0, 7, 11, 2]

  test.each(
    [
      counts,
      Uint8Array.from(counts),
      Float64Array.from(counts),
      BigInt64Array.from(counts, BigInt),
      runInNewContext('Int32Array.of(5, 0, 7, 11, 2)'),
    ].map((given) => [given]),
  )('each kind of query has the right value on %o', (given) => {
    const { ask } = nearlyExact(given)
    expect(ask({ range: [1, 4] }).value).toBe(18)
    expect(ask({ range: [5, 5] }).value).toBe(0)
    expect(ask({ indices: [4, 0, 3] }).value).toBe(18)
    expect(ask({ partition: [2, -1, 0, 2, -1] }).value).toEqual([7, 0, 16])
    expect(ask({ weights: [0.5, 9, -1, 0, 0.25] }).value).toBeCloseTo(-4, 6)
    expect(ask({ compute: (all) => Math.max(...all), sensitivity: 1 }).value).toBeCloseTo(11, 6)
    expect(ask({ compute: (all) => all.subarray(2, 4), sensitivity: 1 }).value.map(Math.round)).toEqual([7, 11])
  })

  test('sums are exact where doubles would round', () => {
    const big = Number.MAX_SAFE_INTEGER
    const { ask } = nearlyExact([big, big, 3, big, big, 1, ...Array(20).fill(0)])
    const padded = (start, filler) => [...start, ...Array(20).fill(filler)]
    expect(ask({ weights: padded([0.1, 0.7, 0.5, -0.7, -0.1, 1], 1) }).value).toBeCloseTo(2.5, 6)
    expect(ask({ range: [2, 3] }).value).toBe(3)
    expect(ask({ indices: [2, 5] }).value).toBe(4)
    expect(ask({ range: [0, 6] }).value).toBe(2 ** 55)
    expect(ask({ partition: padded([0, 0, 1, 0, 2, 0], -1) }).value).toEqual([Number(3n * BigInt(big) + 1n), 3, big])
  })

  test.each([
    [{ range: [0, 1] }, undefined, 8],
    [{ weights: [0.5, 0] }, undefined, 8],
    [{ indices: [0] }, 0.25, 12],
    [{ weights: [0.5, -2] }, 0.25, 24],
    [{ compute: () => 1, sensitivity: 5 }, 0.25, 20],
  ])('%o with ε = %s has scale %d, widened by the slack', (query, epsilon, scale) => {
    const server = queryServer([1, 2], { epsilon: 1, sensitivityLimit: 8, maxContributions: 3 })
    expect(server.ask(query, { epsilon }).noise.scale).toBe(scale * (1 + 2 ** -30))
  })

  // Each bound is over five standard errors wide, so a false alarm has probability below 10⁻⁵ over all the cases.
  test.each([
    { range: [0, 1] },
    { partition: [0] },
    { weights: [1] },
    { compute: ([count]) => count, sensitivity: 1 },
    { compute: (all) => all, sensitivity: 1 },
  ])('the noise of %o has the variance that its law states', (query) => {
    const draws = 4000
    const server = queryServer([100], {
      epsilon: draws / 3,
      sensitivityLimit: draws,
      entropy: insecureSeededEntropy(1),
    })
    const answers = Array.from({ length: draws }, () => server.ask(query))
    const meanSquare = answers.reduce((sum, { value }) => sum + (Number(value) - 100) ** 2, 0) / draws
    expect(Math.abs(meanSquare / answers[0].noise.variance - 1)).toBeLessThan(5.2 * Math.sqrt(5.1 / draws))
  })

  test('the server keeps its own copy of the counts, and gives compute another', () => {
    const given = Float64Array.of(1, 2)
    const server = nearlyExact(given)
    given.fill(50)
    server.ask({ compute: (all) => all.fill(9)[0], sensitivity: 1 })
    expect(server.ask({ range: [0, 2] }).value).toBe(3)
  })

  test('a query that changes as it is read is answered as it was charged', () => {
    const server = queryServer([1000, 7], { epsilon: 1e9 })
    let reads = 0
    const weights = Object.defineProperty([0, 1], 0, { get: () => (reads++ === 0 ? 0 : 1) })
    expect(server.ask({ weights }).value).toBeCloseTo(7, 6)
    expect([reads, server.wouldAnswer({ indices: [0] })]).toEqual([1, true])
  })
})

describe('compute', () => {
  test('it is charged to every cell before it runs, and does not run if refused', () => {
    const server = queryServer([1, 2], { epsilon: 1, sensitivityLimit: 2 })
    const compute = vi.fn(() => Number(server.ask({ indices: [1] }).answered))
    expect(server.wouldAnswer({ compute, sensitivity: 2 })).toBe(true)
    expect(server.ask({ compute, sensitivity: 2 }).answered).toBe(true)
    expect(server.ask({ compute, sensitivity: 2 }).answered).toBe(false)
    expect(compute.mock.results).toEqual([{ type: 'return', value: 0 }])
  })

  test.each([
    [() => JSON.parse('{'), SyntaxError],
    [() => Number.NaN, laplaceError('INVALID_VALUE', 'not finite')],
    [() => [1, Infinity], laplaceError('INVALID_VALUE', '[1]')],
    [() => Promise.resolve(1), laplaceError('INVALID_VALUE', 'Promise')],
  ])('failure %# is not refunded', (compute, error) => {
    const server = queryServer([1, 2], { epsilon: 1, sensitivityLimit: 4 })
    expect(() => server.ask({ compute, sensitivity: 1 })).toThrow(error)
    expect(server.epsilonSpent).toBe(0.25)
  })
})

describe('bad input', () => {
  test.each([
    [null, 'must be an object'],
    [[0, 1], 'must be an object'],
    [{}, 'needs one of'],
    [{ rnage: [0, 1] }, 'Did you mean "range"'],
    [{ range: [0, 1], epsilon: 0.1 }, 'ask(query, { epsilon })'],
    [{ range: [0, 1], indices: [2] }, 'both range and indices'],
    [{ range: [0, 1], sensitivity: 0.1 }, 'Only a compute query'],
    [{ range: '01' }, 'must be an array'],
    [{ range: [0] }, '[start, end]'],
    [{ range: [-1, 1] }, 'start of range'],
    [{ range: [0.5, 1] }, 'start of range'],
    [{ range: ['0', 1] }, 'the string "0"'],
    [{ range: [2, 1] }, 'end of range'],
    [{ range: [0, 4] }, 'end of range'],
    [{ range: [0, Number.NaN] }, 'end of range'],
    [{ indices: [1, 0, 1] }, 'cell 1 twice'],
    [{ indices: [0, -0] }, 'cell 0 twice'],
    [{ indices: [3] }, 'indices[0]'],
    [{ indices: new Array(2 ** 32 - 1) }, 'twice or does not exist'],
    [{ weights: [1, 1] }, 'each of the 3 cells'],
    [{ weights: [1, 1, Infinity] }, 'weights[2]'],
    [{ weights: [1, null, 1] }, 'weights[1]'],
    [{ partition: [0, -2, 1] }, 'partition[1]'],
    [{ partition: [0, 1, 2 ** 31] }, 'partition[2]'],
    [{ compute: 'return 1', sensitivity: 1 }, 'must be a function'],
    [{ compute: () => 1 }, 'missing'],
    [{ compute: () => 1, sensitivity: 0 }, 'positive'],
  ])('malformed query %# is an error and costs nothing', (query, message) => {
    const server = queryServer([1, 2, 3], { epsilon: 1 })
    expect(() => server.ask(query)).toThrow(laplaceError('INVALID_QUERY', message))
    expect(() => server.wouldAnswer(query)).toThrow(laplaceError('INVALID_QUERY', message))
    expect(server.epsilonSpent).toBe(0)
  })

  test.each([
    [{ epsilon: 0 }, 'INVALID_OPTION'],
    [{ epsilon: -1 }, 'INVALID_OPTION'],
    [{ epsilon: Number.NaN }, 'INVALID_OPTION'],
    [0.1, 'INVALID_OPTION'],
    [{ eps: 0.1 }, 'UNKNOWN_OPTION'],
    [{ epsilon: 1e-20 }, 'SCALE_OUT_OF_RANGE'],
  ])('the options %o are an error and cost nothing', (options, code) => {
    const server = queryServer([1], { epsilon: 1 })
    expect(() => server.ask({ range: [0, 1] }, options)).toThrow(laplaceError(code))
    expect(() => server.wouldAnswer({ range: [0, 1] }, options)).toThrow(laplaceError(code))
    expect(server.epsilonSpent).toBe(0)
  })

  test('a broken entropy source costs nothing, and is not asked before the first query', () => {
    const entropy = vi.fn()
    const server = queryServer([1], { epsilon: 1, entropy })
    expect(entropy).not.toHaveBeenCalled()
    expect(() => server.ask({ range: [0, 1] })).toThrow(laplaceError('ENTROPY_FAILED'))
    expect(server.epsilonSpent).toBe(0)
  })

  test.each([
    [[1, 2.5], {}, 'INVALID_VALUE', /^counts\[1\] is not a whole number from 0 to 2\^53 − 1\.$/],
    [[-1], {}, 'INVALID_VALUE', 'counts[0]'],
    [[2 ** 53], {}, 'INVALID_VALUE', 'counts[0]'],
    [[], {}, 'INVALID_INPUT', 'empty'],
    ['123', {}, 'INVALID_INPUT', 'a string'],
    [new Array(2 ** 32 - 1), {}, 'LIMIT_EXCEEDED', '2^28'],
    [[1], { epsilon: Infinity }, 'INVALID_OPTION', 'epsilon'],
    [[1], { sensitivityLimit: 0 }, 'INVALID_OPTION', 'sensitivityLimit'],
    [[1], { sensitivityLimit: 1e308 }, 'SCALE_OUT_OF_RANGE', 'sensitivityLimit/epsilon'],
    [[1], { sensitivity: 1 }, 'UNKNOWN_OPTION', 'sensitivityLimit'],
  ])('server %# cannot be made, and its budget is not charged', (counts, options, code, message) => {
    const budget = privacyBudget({ epsilon: 1 })
    expect(() => queryServer(counts, { epsilon: 1, budget, ...options })).toThrow(laplaceError(code, message))
    expect(budget.epsilonSpent).toBe(0)
  })
})

test('a server charges a budget once, when it is made, and repays both slacks', () => {
  const budget = privacyBudget({ epsilon: 0.75 })
  const server = queryServer([1], { epsilon: 0.5, budget })
  expect(budget.epsilonSpent).toBe(0.5)
  expect(server.ask({ range: [0, 1] }).noise.scale).toBeGreaterThan(2 * (1 + 2 ** -29))
  expect(() => queryServer([1], { epsilon: 0.5, budget })).toThrow(laplaceError('BUDGET_EXCEEDED'))
  expect(budget.epsilonSpent).toBe(0.5)
})

test('a query that could never fit is told why', () => {
  const server = queryServer([1, 2], { epsilon: 1, sensitivityLimit: 1, neighbours: 'replace' })
  expect(server.ask({ range: [0, 1] }).reason).toMatch(/even as the first query.*one count is 2\.$/)
  expect(server.ask({ weights: [0, 0.6] }).reason).toMatch(/its own sensitivity is above the limit/)
  expect(server.ask({ range: [0, 1] }, { epsilon: 2 }).reason).toMatch(/its own epsilon is above/)
  expect(server.ask({ weights: [0, 0.5] }).answered).toBe(true)
  expect(server.ask({ weights: [0, 0.5] }).reason).toMatch(/on some cell\.$/)
})

test.each([1e-20, 1e-300, Number.MIN_VALUE])('a weight of %d with its own ε needs too small a scale', (weight) => {
  const server = queryServer([1, 2], { epsilon: 1 })
  for (const call of [server.ask, server.wouldAnswer]) {
    expect(() => call({ weights: [weight, 0] }, { epsilon: 0.5 })).toThrow(laplaceError('SCALE_OUT_OF_RANGE'))
  }
  expect(server.epsilonSpent).toBe(0)
})

test('parts that are undefined are left out', () => {
  const server = nearlyExact([1, 2])
  expect(server.ask({ range: undefined, indices: [1], weights: undefined, sensitivity: undefined }).value).toBe(2)
  expect(() => server.ask({ range: undefined })).toThrow(laplaceError('INVALID_QUERY', 'needs one of'))
})

test('an async function is malformed, so it neither runs nor costs', () => {
  const server = queryServer([1, 2], { epsilon: 1 })
  const seen = []
  const compute = async (counts) => seen.push(counts)
  expect(() => server.ask({ compute, sensitivity: 1 })).toThrow(laplaceError('INVALID_QUERY', 'async'))
  expect([seen, server.epsilonSpent]).toEqual([[], 0])
})

test('an answer can be posted to another thread', () => {
  expect(structuredClone(nearlyExact([1, 2]).ask({ range: [0, 2] }))).toMatchObject({
    answered: true,
    value: 3,
    noise: { kind: 'discrete', scale: expect.closeTo(1e-9, 15) },
  })
})
