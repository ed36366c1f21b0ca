// What released versions stored opens whole, for good. Ledgers of version 1 are from commit 73838bb, and the rest from
// de35df5. test/postgres/store.cases.ts opens the table, and test/browser/indexed-db-store.test.ts the database.
import { describe, expect, onTestFinished, test } from 'vitest'
import * as library from '../../../src/index.js'
import { fileLedger } from '../../../src/node.js'
import { memoryStore } from '../../../src/testing.js'
import { command, failure, scratch } from '../../cli/command.js'
import { BUDGET, COUNTS, expectWholeAccount, fixture, QUERIES, SERVER, useAccount } from './cases.js'

const copyOf = (name) => scratch().file(name, fixture(name))

/** Gives a function that opens one copy of a stored ledger, as often as it is called. */
function opener(name) {
  const path = copyOf(name)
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

  test.for(['budget.ledger', 'command.ledger'])('%s keeps what was spent, and gives exactly the rest', (name) => {
    const open = opener(name)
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

test.for([
  ['remembered.ledger', 'visits'],
  ['remembered-unnamed.ledger', 'named now'],
])('%s gives its answers again at no cost, beside those that are remembered now', ([name, dataset]) => {
  const open = opener(name)
  const newServer = () => library.queryServer(COUNTS, { ...SERVER, remember: true, dataset, ledger: open() })
  const fresh = newServer().ask({ range: [5, 6] }).value
  const server = newServer()
  const answers = QUERIES.map(([query, epsilon]) => server.ask(query, { epsilon }).value)
  expect(answers).toEqual(JSON.parse(fixture('read.json'))[name])
  expect([server.ask({ range: [5, 6] }).value, server.epsilonSpent]).toEqual([fresh, 0.625])
})

test('the command shows its ledger as it did, and refuses an id that is in it', async () => {
  const ledger = copyOf('command.ledger')
  const { stdout } = await command([['ledger', ledger], '--format json'])
  expect(JSON.parse(stdout)).toEqual(JSON.parse(fixture('read.json'))['command.ledger'])
  const args = ['histogram --row-is-unit --epsilon 0.1 --id monday', ['--ledger', ledger]]
  expect(await failure(1, args)).toContain('the id "monday"')
})

test("an account's records open whole in any store", async () => {
  const store = memoryStore()
  for (const record of JSON.parse(fixture('account.json'))) await store.append('visits', record)
  expectWholeAccount(await useAccount(library, store), 'account.json')
})
