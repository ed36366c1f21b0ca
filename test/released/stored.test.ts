// What commit 73838bb stored opens whole, for good.
import { readFileSync } from 'node:fs'
import { describe, expect, onTestFinished, test } from 'vitest'
import * as library from '../../src/index.js'
import { fileLedger } from '../../src/node.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { scratch } from '../cli/command.js'
import { BUDGET, COUNTS, contentsOf, RELEASES, release, SERVER } from './cases.js'

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8')

describe('release JSON', () => {
  const lines = fixture('releases.ndjson').trimEnd().split('\n')
  const stored = new Map(lines.map((line) => JSON.parse(line)).map((one) => [one.name, one]))

  test.for(RELEASES)('$name: opens whole, and is written back the same', ({ name }) => {
    const { json, read } = stored.get(name)
    const result = library.parseRelease(JSON.stringify(json))
    expect(read.rows).not.toEqual([])
    expect(contentsOf(result)).toEqual(read)
    expect(JSON.stringify(result)).toBe(JSON.stringify(json))
    const { epsilon, delta, protection, measure, sensitivity, threshold, hideBelow } = json
    expect(result).toMatchObject({ epsilon, delta, protection, measure, sensitivity, threshold, hideBelow })
    const scales = (of) => [of.noise, of.count?.noise, of.sum?.noise].map((law) => law?.scale)
    expect(scales(result)).toEqual(scales(json))
  })

  test.for(RELEASES)('$name: the same options still give the same terms', (one) => {
    const termsOf = ({ values, counts, sums, keys, ...terms }) => terms
    const today = JSON.parse(JSON.stringify(release(library, one, insecureSeededEntropy(1))))
    expect(termsOf(today)).toEqual(termsOf(stored.get(one.name).json))
  })
})

/** Gives a function that opens one copy of a stored ledger, as often as it is called. */
function opener(name) {
  const path = scratch().file(name, fixture(name))
  let ledger: ReturnType<typeof fileLedger> | undefined
  onTestFinished(() => ledger?.close())
  return () => {
    ledger?.close()
    ledger = fileLedger(path)
    return ledger
  }
}

describe("a budget's ledger", () => {
  const spend = (budget, epsilon) => library.discreteLaplaceMechanism({ epsilon, sensitivity: 1, budget }).release(0)
  const exceeded = expect.objectContaining({ code: 'BUDGET_EXCEEDED' })

  test('keeps what was spent, and gives exactly the rest', () => {
    const open = opener('budget.ledger')
    const budget = library.privacyBudget({ ...BUDGET, ledger: open() })
    expect(budget).toMatchObject({ epsilonSpent: 0.35, deltaSpent: 4e-7 })
    expect(() => spend(budget, 0.650001)).toThrow(exceeded)
    spend(budget, 0.65)
    expect(library.privacyBudget({ ...BUDGET, ledger: open() })).toMatchObject({ epsilonSpent: 1, deltaSpent: 4e-7 })
  })

  test.for(['budget-full.ledger', 'budget-brim.ledger'])('%s, which is at its limit, opens and stays spent', (name) => {
    const budget = library.privacyBudget({ ...BUDGET, ledger: opener(name)() })
    expect(budget).toMatchObject({ epsilonSpent: 1, deltaSpent: 1e-6 })
    expect(() => spend(budget, 1e-8)).toThrow(exceeded)
  })
})

describe("a server's ledger", () => {
  const answered = (server, epsilonOf) =>
    COUNTS.map((_, cell) => server.ask({ indices: [cell] }, { epsilon: epsilonOf(cell) }).answered)
  const all = (outcome) => COUNTS.map(() => outcome)

  test('keeps what was spent on each cell, and gives exactly the rest', () => {
    const left = [0.5, 0.25, 0.5, 0.875, 1, 0.75]
    const open = opener('server.ledger')
    const server = library.queryServer(COUNTS, { ...SERVER, ledger: open() })
    expect(answered(server, (cell) => left[cell] + 1e-6)).toEqual(all(false))
    expect(answered(server, (cell) => left[cell])).toEqual(all(true))
    expect(answered(library.queryServer(COUNTS, { ...SERVER, ledger: open() }), () => 1e-6)).toEqual(all(false))
  })

  test('one that is at its limit opens and stays spent', () => {
    const server = library.queryServer(COUNTS, { ...SERVER, ledger: opener('server-full.ledger')() })
    expect(answered(server, () => 1e-6)).toEqual(all(false))
  })
})
