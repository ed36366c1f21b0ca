import fc from 'fast-check'
import { expect, test } from 'vitest'
import { queryServer, sensitivity } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { exactly, largest, magnitude, ONE, total } from '../helpers/rational.js'

const CELLS = 5
const cells = Array.from({ length: CELLS }, (_, cell) => cell)
const perCell = (arbitrary) => fc.array(arbitrary, { minLength: CELLS, maxLength: CELLS })
const edge = fc.integer({ min: 0, max: CELLS })
const linearQuery = fc.oneof(
  fc.tuple(edge, edge).map((ends) => ({ range: ends.sort() })),
  fc.record({ indices: fc.shuffledSubarray(cells) }),
  fc.record({ partition: perCell(fc.integer({ min: -1, max: 2 })) }),
  fc.record({ weights: perCell(fc.constantFrom(0, 0, 0.25, -0.5, 0.75, 1, -2)) }),
)
const move = fc.record({ query: linearQuery, share: fc.constantFrom(undefined, undefined, 0.125, 0.25, 0.5) })
const games = fc.record({
  counts: perCell(fc.nat(50)),
  otherCounts: perCell(fc.maxSafeNat()),
  sensitivityLimit: fc.integer({ min: 1, max: 9 }),
  maxContributions: fc.integer({ min: 1, max: 2 }),
  // At each turn, the last answer picks one of three moves.
  strategy: fc.array(fc.tuple(move, move, move), { minLength: 4, maxLength: 14 }),
  seed: fc.nat(),
})

function trueValues(query, counts) {
  const weighted = (weightOf) => counts.reduce((sum, count, cell) => sum + weightOf(cell) * count, 0)
  if (query.range) return [weighted((cell) => +(cell >= query.range[0] && cell < query.range[1]))]
  if (query.indices) return [weighted((cell) => +query.indices.includes(cell))]
  if (query.weights) return [weighted((cell) => query.weights[cell])]
  return [0, 1, 2].map((group) => weighted((cell) => +(query.partition[cell] === group)))
}

/** The counts of every pair of neighbours: one database with each possible unit, beside itself or each other unit. */
function neighbourPairs(counts, maxContributions, neighbours) {
  const pairsOfCells = cells.flatMap((a) => cells.slice(a).map((b) => [a, b]))
  const units = [...cells.map((cell) => [cell]), ...(maxContributions === 2 ? pairsOfCells : [])]
  const grown = units.map((unit) => counts.map((count, cell) => count + unit.filter((own) => own === cell).length))
  return grown.flatMap((one, at) =>
    (neighbours === 'replace' ? grown.slice(at + 1) : [counts]).map((two) => [one, two]),
  )
}

function distances(query, pairs) {
  return pairs.map(([one, two]) => {
    const others = trueValues(query, two)
    return trueValues(query, one).reduce((sum, value, at) => sum + Math.abs(value - others[at]), 0)
  })
}

test.each(['add-remove', 'replace'])('adaptive strategies against brute force over %s neighbours', (neighbours) => {
  const decisions = { answered: 0, refused: 0 }
  const property = fc.property(games, ({ counts, otherCounts, strategy, seed, ...settings }) => {
    const options = { epsilon: 1, neighbours, ...settings }
    const server = queryServer(counts, { ...options, entropy: insecureSeededEntropy(seed) })
    const twin = queryServer(otherCounts, options)
    const pairs = neighbourPairs(counts, settings.maxContributions, neighbours)
    let idealLosses = pairs.map(() => 0)
    let trueLosses = pairs.map(() => 0n)
    let last = 0

    for (const moves of strategy) {
      const { query, share } = moves[Math.abs(Math.round(last)) % 3]
      const moved = distances(query, pairs)
      const scale = share ? (Math.max(...moved) || 1) / share : settings.sensitivityLimit
      const lossesAfter = idealLosses.map((loss, at) => loss + moved[at] / scale)
      // Losses here are fractions with small denominators, so none lies within 10⁻⁹ of 1 without being 1.
      const fits = Math.max(...lossesAfter) <= 1 + 1e-9

      const foretold = server.wouldAnswer(query, { epsilon: share })
      const answer = server.ask(query, { epsilon: share })
      expect(answer.answered).toBe(foretold)
      if (neighbours === 'add-remove') expect(answer.answered).toBe(fits)
      const twinAnswer = twin.ask(query, { epsilon: share })
      expect([twinAnswer.answered, twinAnswer.reason, twin.epsilonSpent]).toEqual([
        answer.answered,
        answer.reason,
        server.epsilonSpent,
      ])
      decisions[answer.answered ? 'answered' : 'refused']++
      if (!answer.answered) continue

      last = [answer.value].flat()[0] ?? 0
      idealLosses = lossesAfter
      // The loss at the scale that the noise really has, rounded up, with no tolerance.
      trueLosses = trueLosses.map((loss, at) => loss + (exactly(moved[at]) * ONE) / exactly(answer.noise.scale) + 1n)
      expect(largest(trueLosses)).toBeLessThanOrEqual(ONE)
      expect(largest(trueLosses)).toBeLessThanOrEqual(exactly(server.epsilonSpent) + 20n)
      if (neighbours === 'add-remove') expect(server.epsilonSpent).toBeCloseTo(Math.max(...idealLosses), 9)
    }
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
  expect(Math.min(decisions.answered, decisions.refused)).toBeGreaterThan(500)
})

test('with any real weights, the server agrees with sensitivity.joint and never overspends', () => {
  const weight = fc.oneof(
    fc.double({ min: -2, max: 2, noNaN: true }),
    fc.integer({ min: -9, max: 9 }).map((n) => n / 10),
  )
  const property = fc.property(fc.array(perCell(weight), { maxLength: 20, size: 'max' }), (rows) => {
    const server = queryServer(cells, { epsilon: 0.7, sensitivityLimit: 3 })
    const answers = rows.map((weights) => ({ weights, ...server.ask({ weights }) })).filter(({ answered }) => answered)
    const queries = answers.map(({ weights }) => ({ weights }))
    expect(server.jointSensitivity).toBeCloseTo(sensitivity.joint(queries, { cells: CELLS }), 8)
    const lossAt = (cell) =>
      total(answers.map(({ weights, noise }) => (magnitude(exactly(weights[cell])) * ONE) / exactly(noise.scale) + 1n))
    expect(largest(cells.map(lossAt))).toBeLessThanOrEqual(exactly(0.7))
  })
  fc.assert(property, { seed: 1 })
})
