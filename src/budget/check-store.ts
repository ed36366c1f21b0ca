import { LaplaceError } from '../base/errors.js'
import { invalidOption } from '../base/options.js'
import { type BudgetRecord, type BudgetStore, readStore } from './store.js'

const RIVALS = 8
/** Past 10, so that positions sorted as text come out in the wrong order. */
const RECORDS = 12
/** Texts that a careless query, collation or object would confuse or refuse. */
const AWKWARD = ['a', 'A', 'a ', 'á', 'a\u0301', 'a%', 'a_', 'a/b', `'";--\\`, '__proto__', '1', '01', '😀', '😁']

type Rule = (store: BudgetStore, account: string) => Promise<boolean>

const recordAt = (position: number, id?: string, text = `{"n":${position}}`): BudgetRecord => ({ position, id, text })

function isSame(found: BudgetRecord | undefined, expected: BudgetRecord): boolean {
  return found?.position === expected.position && found.text === expected.text && found.id === expected.id
}

async function holdsOnly(store: BudgetStore, account: string, expected: readonly BudgetRecord[]): Promise<boolean> {
  const found = await store.list(account)
  if (found?.length !== expected.length || !expected.every((record, at) => isSame(found[at], record))) return false
  for (const record of expected) {
    if (record.id !== undefined && !isSame(await store.find(account, record.id), record)) return false
  }
  return isSame(await store.last(account), expected[expected.length - 1])
}

async function keeps(store: BudgetStore, account: string, records: readonly BudgetRecord[]): Promise<boolean> {
  for (const record of records) if ((await store.append(account, record)) !== true) return false
  return holdsOnly(store, account, records)
}

async function refuses(store: BudgetStore, account: string, refused: BudgetRecord): Promise<boolean> {
  const records = [recordAt(0), recordAt(1, 'first'), recordAt(2)]
  return (
    (await keeps(store, account, records)) &&
    (await store.append(account, refused)) === false &&
    (await holdsOnly(store, account, records)) &&
    (await store.find(account, 'refused')) === undefined &&
    (await store.append(account, recordAt(3, 'refused'))) === true
  )
}

const RULES: Readonly<Record<string, Rule>> = {
  'an unknown account has no records': async (store, account) =>
    (await store.last(account)) === undefined &&
    (await store.find(account, 'id')) === undefined &&
    (await store.list(account))?.length === 0,

  'records are added, and read back as they were, in order of position': (store, account) =>
    keeps(
      store,
      account,
      Array.from({ length: RECORDS }, (_, position) => recordAt(position, position % 2 ? `id ${position}` : undefined)),
    ),

  'a position that is taken is refused, and nothing is written': (store, account) =>
    refuses(store, account, recordAt(2, 'refused', '{}')),

  'an id that is taken is refused, and nothing is written': (store, account) =>
    refuses(store, account, recordAt(3, 'first')),

  'of appends that race for a position, exactly one is kept': async (store, account) => {
    const kept: BudgetRecord[] = []
    for (let position = 0; position < RECORDS; position++) {
      const rivals = Array.from({ length: RIVALS }, (_, rival) => recordAt(position, undefined, `{"rival":${rival}}`))
      const outcomes = await Promise.all(rivals.map((record) => store.append(account, record)))
      if (outcomes.filter(Boolean).length !== 1) return false
      kept.push(rivals[outcomes.indexOf(true)])
    }
    return holdsOnly(store, account, kept)
  },

  'ids are compared exactly, and long texts are kept whole': (store, account) => {
    const ids = [...AWKWARD, `${'語'.repeat(255)}a`, `${'語'.repeat(255)}b`]
    const text = JSON.stringify({ label: `${AWKWARD.join()}${'語'.repeat(4096)}` })
    return keeps(store, account, [recordAt(0), ...ids.map((id, at) => recordAt(at + 1, id, text))])
  },

  'accounts are kept apart, and their names are compared exactly': async (store, account) => {
    for (const name of [...AWKWARD, '']) {
      if (!(await keeps(store, account + name, [recordAt(0), recordAt(1, 'id', JSON.stringify({ name }))])))
        return false
    }
    return true
  },
}

/**
 * Holds a `BudgetStore` to its contract, and rejects with the first rule that it breaks. `makeStore` is called for each
 * rule. The accounts that it makes have random names that start with `check/`, and are left behind.
 *
 * It cannot cut the power, so whether a commit is durable is for you to make sure.
 *
 * @example await checkBudgetStore(() => postgresStore(pool))
 */
export async function checkBudgetStore(makeStore: () => BudgetStore | PromiseLike<BudgetStore>): Promise<void> {
  if (typeof makeStore !== 'function') throw invalidOption('makeStore', 'a function that gives a store', makeStore)
  for (const [rule, holds] of Object.entries(RULES)) {
    const store = readStore('What makeStore gives', await makeStore())
    const account = `check/${crypto.getRandomValues(new Uint32Array(3)).join('-')}/`
    const isKept = await holds(store, account).catch((cause) => {
      throw new LaplaceError('IO_FAILED', `The store failed in the check that ${rule}: ${cause}`, { cause })
    })
    if (!isKept) throw new LaplaceError('INVALID_OPTION', `The store breaks the rule that ${rule}.`)
  }
}
