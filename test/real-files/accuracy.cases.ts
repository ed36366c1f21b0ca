// Errors on real data. The seeds are fixed. With others, each test of a measure would fail with probability under 10⁻⁶.
import { readFileSync } from 'node:fs'
import Papa from 'papaparse'
import { expect, test } from 'vitest'
import { chooseCap, histogram } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { times, total } from '../tables/cases.js'
import { repeated } from '../tables/report-cases.js'
import { sharedFile } from './shared.js'

const meanOf = (xs) => total(xs) / xs.length
const TRUTHS = { mean: meanOf, variance: (xs) => meanOf(xs.map((x) => (x - meanOf(xs)) ** 2)) }

test.for([
  ['mean', 0.11],
  ['variance', 6.5],
])('on 1,000 real ages at ε = 1, the %s has an error under %d, and intervals cover', ([kind, most], context) => {
  const lines = readFileSync(sharedFile(context, 'acs-national2019.csv'), 'utf8').split('\n')
  const column = lines[0].split(',').indexOf('AGEP')
  const ages = times(1000, (at) => Number(lines[1 + 27 * at].split(',')[column]))
  const { values, interval, errorBound } = repeated({ kind, lower: 0, upper: 100 }, ages, 4000, 1)
  const truth = TRUTHS[kind](ages)
  const rootMeanSquare = Math.sqrt(meanOf([...values].map((value) => (value - truth) ** 2)))
  expect(rootMeanSquare).toBeLessThan(most)
  expect(rootMeanSquare).toBeGreaterThan(0.7 * most)
  for (const beta of [0.05, 0.5]) {
    const missed = [...values].filter(
      (_, cell) => interval(cell, { beta }).lower > truth || interval(cell, { beta }).upper < truth,
    )
    expect(missed.length).toBeLessThan(beta * 4000)
    expect(values.filter((value) => Math.abs(value - truth) > errorBound({ beta, rows: 1000 })).length).toBeLessThan(
      beta * 4000,
    )
  }
})

test('on real votes, nine caps in ten give a total error within 1.15 times that of the best', (context) => {
  const text = readFileSync(sharedFile(context, 'polis-uberx-votes.csv'), 'utf8')
  const { data } = Papa.parse(text, { header: true, skipEmptyLines: true, dynamicTyping: true })
  const votes = {
    user: Int32Array.from(data, (row) => row['voter-id']),
    hour: Int32Array.from(data, (row) => new Date(row.timestamp).getUTCHours()),
    agrees: Int32Array.from(data, (row) => Number(row.vote === 1)),
  }
  const entropy = insecureSeededEntropy(16)
  const [cells, releaseEpsilon] = [48, 0.9]
  const rowsByVoter = Array.from({ length: Math.max(...new Set(votes.user)) + 1 }, () => [])
  for (const [row, voter] of votes.user.entries()) rowsByVoter[voter].push(row)

  // A cap takes the same share of each of a unit's rows on average. Noise of scale λ makes a loss of b rows an error of
  // b + e^(−b/λ)/sinh(1/λ) on average.
  const errorAt = (cap) => {
    const lost = new Float64Array(cells)
    for (const rows of rowsByVoter) {
      if (rows.length > cap)
        for (const row of rows) lost[2 * votes.hour[row] + votes.agrees[row]] += 1 - cap / rows.length
    }
    const scale = cap / releaseEpsilon
    return lost.reduce((total, rows) => total + rows + Math.exp(-rows / scale) / Math.sinh(1 / scale), 0)
  }
  const errors = Array.from({ length: 1000 }, (_, at) => errorAt(at + 1))
  const least = Math.min(...errors)

  // Real releases bear that formula out.
  const by = { hour: { count: 24 }, agrees: { count: 2 } }
  const truth = histogram({ epsilon: 1e6, by, rowIsUnit: true }).add(votes).release().values
  const best = { epsilon: releaseEpsilon, by, unit: 'user', maxContributions: errors.indexOf(least) + 1, entropy }
  let measured = 0
  for (let trial = 0; trial < 50; trial++) {
    const { values } = histogram(best).add(votes).release()
    measured += values.reduce((total, value, cell) => total + Math.abs(value - truth[cell]), 0) / 50
  }
  expect(Math.abs(measured / least - 1)).toBeLessThan(0.1)

  const options = { epsilon: 0.1, unit: 'user', atMost: 1000, cells, releaseEpsilon, entropy }
  const caps = Array.from({ length: 500 }, () => chooseCap(options).add(votes).release().maxContributions)
  // The simpler measure of Amin and others adds the lost rows to the noise, as if they never cancelled.
  const added = errors.map((_, at) =>
    rowsByVoter.reduce(
      (total, { length }) => total + Math.max(length - at - 1, 0),
      (cells * (at + 1)) / releaseEpsilon,
    ),
  )
  for (const measure of [errors, added]) {
    const limit = 1.15 * Math.min(...measure)
    expect(caps.filter((cap) => measure[cap - 1] <= limit).length).toBeGreaterThanOrEqual(0.9 * caps.length)
  }
})
