import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { readInto } from '../../src/files.js'
import { evaluate } from '../../src/testing.js'
import { sharedFile } from './shared.js'

test("on votes, each cap's bias is the rows that it drops, and coverage collapses at a low one", async (context) => {
  const path = sharedFile(context, 'polis-uberx-votes.csv')
  const votes = new Map<string, number>()
  for (const line of readFileSync(path, 'utf8').trim().split('\n').slice(1)) {
    const voter = line.split(',')[3]
    votes.set(voter, (votes.get(voter) ?? 0) + 1)
  }
  const [caps, runs] = [[1, 3, 10, 30, 100, 132], 50]
  const plan = { epsilon: 1, unit: 'voter-id', dimensions: { vote: [-1, 0, 1] }, tables: { votes: { by: ['vote'] } } }
  const trials = await evaluate(plan, (target) => readInto(target, path), { runs, vary: { maxContributions: caps } })

  const errors = trials.map(({ tables }) => tables.votes.measures.count)
  for (const [at, cap] of caps.entries()) {
    const dropped = [...votes.values()].reduce((sum, count) => sum + Math.max(count - cap, 0), 0)
    expect(errors[at].costs.cap.bias * 3).toBeCloseTo(-dropped, 6)
    // Six standard errors of the mean of 150 draws: a false alarm less than once in a million.
    expect(Math.abs(errors[at].bias + dropped / 3)).toBeLessThan((6 * Math.SQRT2 * cap) / Math.sqrt(3 * runs))
  }
  expect(errors.slice(0, 3).map(({ coverage }) => coverage)).toEqual([0, 0, 0])
  // Under 120 of 150 at a rate of 95% has a chance below 10⁻⁹.
  expect(errors[5].coverage).toBeGreaterThan(0.8)
})
