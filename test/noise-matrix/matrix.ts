// Shows, through the public API alone, that every way to release is noised as its sensitivity calls for.
//
// A test's name is its engine, its row and its claim, so `-t 'duckdb mean, unknown keys.*js, budget'` picks a few.
//
// The seeds are fixed. With others, each `expectRate` would reject correct code with probability under 10⁻⁹. A rare draw
// could also hide a full cell, or be 0 at the largest scale. For one engine, all of that adds up to under 10⁻⁵.
import { describe, expect, test } from 'vitest'
import { privacyBudget } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { FALSE_ALARM, surprise, upperTail } from '../helpers/statistics.js'
import { REPORT_ROWS } from './report-rows.js'
import { HISTOGRAM_ROWS } from './rows.js'

export const ROWS = [...HISTOGRAM_ROWS, ...REPORT_ROWS]

/** Each measure with public and with unknown keys, under caps in turn. */
function sampleOf(rows) {
  const kinds = new Map<string, typeof rows>()
  for (const row of rows) {
    const kind = row.name.match(/^.*, (public keys|unknown keys|too many keys)/)?.[0]
    if (kind) kinds.set(kind, [...(kinds.get(kind) ?? []), row])
  }
  return [...kinds.values()].map((caps, at) => caps[at % caps.length])
}

/** A database only adds up the true cells, and the noise is the same code as in memory, so it runs these rows alone. */
export const SAMPLE = sampleOf(ROWS)

/** A back end, and whether there is a budget. A budget only widens the scale, whichever back end then draws. */
const SETTINGS = [
  ['wasm', false],
  ['js', true],
]
const DELTA = 0.01
/** What a budget multiplies a scale by, and divides δ by. */
const WIDENING = 1 + 2 ** -30
/** Counts are then exact, and sums are within 10⁻⁷. */
const EXACT = { epsilon: 1e10 }

// Twenty rows put a cell over 25 scales above any threshold, so those shown are not picked by their noise. A sum of
// 21 times 4.1 has more digits than a double holds, and such sums are noised on a path of their own.
const GROUP = 500
const ROUND = { firstKey: 0, keys: GROUP, rowsEach: 20, amount: 4 }
const CROWD = [ROUND, { firstKey: GROUP, keys: GROUP, rowsEach: 21, amount: 4.1 }]
const GROUPS = ['round sums', 'long sums', 'empty cells']
const CELLS = GROUPS.length * GROUP
const FEW_CELLS = 12
const FEW = [{ ...ROUND, keys: FEW_CELLS }]

const scaleOf = (row, { sensitivity, share }, hasBudget) =>
  (sensitivity / (row.epsilon * share)) * (hasBudget ? WIDENING : 1)
const newBudget = (row) => privacyBudget({ epsilon: 1.5 * row.epsilon, delta: 0.5 })

function expectRate(count, trials, chance, what) {
  const message = `${what}: ${count} of ${trials}, where about ${Math.round(trials * chance)} are due`
  expect(surprise(count, trials, chance), message).toBeLessThan(Math.log(2 / FALSE_ALARM))
}

/** With no noise or half the scale, under a third as many values lie in the tails. */
function expectLaplace(noise, kind, scale, what) {
  const edge = kind === 'discrete' ? Math.ceil(1.4 * scale) : 1.4 * scale
  const tails = noise.filter((one) => Math.abs(one) >= edge)
  expectRate(tails.length, noise.length, 2 * upperTail(kind, scale, edge), `${what}, in the tails`)
  expectRate(tails.filter((one) => one > 0).length, tails.length, 0.5, `${what}, in the upper tail`)
}

/** Noise that is used twice could be subtracted away. Independent values agree in sign half of the time. */
function expectIndependent(noise, others, what) {
  const products = noise.map((one, at) => one * others[at]).filter((product) => Math.abs(product) > 1e-5)
  expectRate(products.filter((product) => product > 0).length, products.length, 0.5, `${what}, alike in sign`)
}

/** The chance that some key of a unit's own is shown, when the unit spreads its rows in the worst way. */
function chanceOfLeak(spreads, scale, threshold) {
  const shown = ([keys, rows]) => -Math.expm1(keys * Math.log1p(-upperTail('discrete', scale, threshold - rows)))
  return Math.max(...spreads.map(shown))
}

function leastThreshold(spreads, scale, delta) {
  let threshold = Math.max(...spreads.map(([, rows]) => rows))
  while (chanceOfLeak(spreads, scale, threshold) > delta) threshold++
  return threshold
}

export function defineMatrix(engine, rows = ROWS) {
  for (const row of rows) describe(`${engine.name} ${row.name}:`, () => defineRow(engine, row))
}

function defineRow(engine, row) {
  const parts = Object.entries(row.parts)
  const { selection, choice } = row

  async function release(data, cells, settings) {
    const entropy = insecureSeededEntropy(row.name)
    const options = {
      ...row.options(cells, settings.epsilon ?? row.epsilon),
      epsilon: row.epsilon,
      delta: DELTA,
      entropy,
      ...settings,
    }
    return row.release(await engine.sourceOf(row.data?.(data) ?? data), options)
  }
  const numbersOf = async (...given) => new Map(row.read(await release(...given)))

  let crowd: Promise<Map<number, object>> | undefined
  /** The noise in one part of each released cell, by key. */
  async function noiseOf(result, part) {
    crowd ??= numbersOf(CROWD, CELLS, EXACT)
    const truth = await crowd
    return new Map(row.read(result).map(([key, numbers]) => [key, numbers[part] - (truth.get(key)?.[part] ?? 0)]))
  }

  for (const [backend, hasBudget] of SETTINGS) {
    const name = `${backend}, ${hasBudget ? 'budget' : 'no budget'}`
    const settings = () => ({ backend, budget: hasBudget ? newBudget(row) : undefined })

    if (choice)
      test(`the wrong value is picked at the rate due (${name})`, async () => {
        // With these rows, all nearest the upper bound, half the scale would pick the lower one far less often.
        const picks = row.read(
          await release([{ ...ROUND, keys: CELLS, rowsEach: choice.rowsEach }], CELLS, { ...settings(), delta: 0.4 }),
        )
        const wrong = picks.filter(([, { value }]) => value === choice.lower).length
        expect(picks.length).toBeGreaterThan(0.9 * CELLS)
        expectRate(wrong, picks.length, choice.chanceOfWrong(scaleOf(row, choice, hasBudget)), 'wrong picks')
      })
    else
      test(`the noise has its scale (${name})`, async () => {
        const result = await release(CROWD, CELLS, settings())
        const seen = []
        for (const [part, terms] of parts) {
          const scale = scaleOf(row, terms, hasBudget)
          expect(terms.law(result).scale / scale, `the stated scale of ${part}`).toBeCloseTo(1, 12)
          const noise = await noiseOf(result, part)
          const inGroup = (group) => Array.from({ length: GROUP }, (_, at) => noise.get(group * GROUP + at))
          for (const [at, group] of GROUPS.slice(0, row.showsEmpty ? 3 : 2).entries()) {
            expect(inGroup(at).includes(undefined), `one of the ${group} is not shown`).toBe(false)
            expectLaplace(inGroup(at), terms.kind, scale, `${part} of ${group}`)
          }
          const full = [...inGroup(0), ...inGroup(1)]
          expectIndependent(full.slice(1), full, `${part} of neighbouring cells`)
          for (const other of seen) expectIndependent(full, other, `${part} and another part`)
          seen.push(full)
        }
      })

    // A sum does not release the count that picks its keys, so this is the only view of that count's noise.
    if (selection)
      test(`keys just under the threshold are shown at the rate due (${name})`, async () => {
        const scale = scaleOf(row, selection, hasBudget)
        const threshold = leastThreshold(selection.spreads, scale, DELTA)
        const result = await release([{ ...ROUND, keys: CELLS, rowsEach: threshold - 1 }], CELLS, {
          ...settings(),
          ...('hideBelow' in row.options(CELLS) && { hideBelow: undefined }),
        })
        expect(selection.threshold(result)).toBe(threshold)
        expectRate(row.read(result).length, CELLS, upperTail('discrete', scale, 1), 'keys shown')
      })

    if (choice) continue
    test(`no number is left without noise (${backend})`, async () => {
      // The rates above would not miss a few bare cells. At this scale noise is almost never 0.
      const result = await release(CROWD, CELLS, { backend, epsilon: row.epsilon * 2 ** -39, delta: 0.9 })
      for (const [part] of parts) {
        const noise = [...(await noiseOf(result, part))]
        expect(noise.length).toBeGreaterThan(50)
        expect(noise.filter(([, one]) => !(Math.abs(one) > 1e-3))).toEqual([])
      }
    })
  }

  if (choice)
    test('a worst-case unit moves a rank by no more than the rows that it keeps', async () => {
      // The unit's rows are the lowest, and the quantile stays above them while they are under α of all.
      const others = { ...ROUND, keys: 1, rowsEach: Math.floor(choice.rows / choice.at) - choice.rows + 1 }
      for (const unit of row.units) {
        const added = await numbersOf([others, { ...unit, amount: -Math.abs(unit.amount) }], FEW_CELLS, EXACT)
        expect(added.get(0).value).toBe(choice.upper)
      }
    })
  else
    test('a worst-case unit moves the true cells by the sensitivity, and no more', async () => {
      const without = await numbersOf(FEW, FEW_CELLS, EXACT)
      for (const [at, unit] of row.units.entries()) {
        const added = await numbersOf([...FEW, unit], FEW_CELLS, EXACT)
        expect([...added.keys()]).toEqual([...without.keys()])
        const movedIn = (part) =>
          [...added].reduce((sum, [key, numbers]) => sum + Math.abs(numbers[part] - without.get(key)[part]), 0)
        for (const [part, { sensitivity, isJoint }] of parts) {
          const moved = isJoint ? parts.reduce((sum, [other]) => sum + movedIn(other), 0) : movedIn(part)
          expect(moved, part).toBeLessThan(sensitivity + 1e-5)
          if (at === 0) expect(moved, part).toBeGreaterThan(sensitivity - 1e-5)
        }
      }
    })

  test('the budget is charged, and refuses what does not fit', async () => {
    const budget = newBudget(row)
    const spent = () => [budget.epsilonSpent, budget.deltaSpent]
    const due = [row.epsilon, selection ? DELTA : 0].map((amount) => expect.closeTo(amount, 9))
    await release(FEW, FEW_CELLS, { budget })
    expect(spent()).toEqual(due)
    await expect(release(FEW, FEW_CELLS, { budget })).rejects.toMatchObject({ code: 'BUDGET_EXCEEDED' })
    expect(spent()).toEqual(due)
  })

  if (!selection) return

  test('a budget shrinks δ before the threshold is set', async () => {
    const scale = scaleOf(row, selection, true)
    const threshold = leastThreshold(selection.spreads, scale, DELTA)
    const justEnough = chanceOfLeak(selection.spreads, scale, threshold)
    const thresholdAt = async (delta) =>
      selection.threshold(await release(FEW, FEW_CELLS, { delta, budget: newBudget(row) }))
    expect(await thresholdAt(justEnough * (1 + 2 ** -29))).toBe(threshold)
    expect(await thresholdAt(justEnough * (1 + 2 ** -31))).toBe(threshold + 1)
  })

  test('keys come in sorted order, and not in order of arrival', async () => {
    // Text puts 10 before 2, so this is not the order of the rows, forward or backward.
    const sorted = Array.from({ length: FEW_CELLS }, (_, key) => String(key)).sort()
    expect([...(await numbersOf(FEW, FEW_CELLS, {})).keys()]).toEqual(sorted.map(Number))
  })
}
