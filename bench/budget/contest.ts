// Times `reserve` on a new account and on one with many entries, in interleaved rounds. It runs in Node and in a browser.
import { type BudgetAccount, type BudgetRecord, type BudgetStore, budgetAccount, indexedDbStore } from 'laplace-dp'
import { memoryStore } from 'laplace-dp/testing'

export const ENTRIES = 100_000
export const ROUNDS = 15
const LARGE = 'large'

/** Median microseconds a call. */
export interface Times {
  readonly fresh: number
  readonly large: number
}

/** Writes many records at once, since a commit for each would take minutes. */
export type Fill = (account: string, records: readonly BudgetRecord[]) => Promise<unknown>

const open = (store: BudgetStore, name: string): Promise<BudgetAccount> => budgetAccount({ store, name, epsilon: 1 })
const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1]

let charges = 0
async function microsecondsACall(account: BudgetAccount, calls: number): Promise<number> {
  const start = performance.now()
  for (let call = 0; call < calls; call++)
    await account.reserve({ epsilon: 1e-7, id: `job ${charges++}`, label: 'daily' })
  return (1000 * (performance.now() - start)) / calls
}

export async function contest(store: BudgetStore, fill: Fill, calls: number): Promise<Times> {
  const source = memoryStore()
  await microsecondsACall(await open(source, LARGE), ENTRIES)
  const large = await open(store, LARGE)
  await fill(LARGE, (await source.list(LARGE)).slice(1))
  if ((await store.last(LARGE))?.position !== ENTRIES) throw new Error('The large account was not filled.')

  const times = { fresh: [] as number[], large: [] as number[] }
  for (let round = 0; round < ROUNDS; round++) {
    const accounts = { fresh: await open(store, `new ${round}`), large }
    for (const kind of round % 2 ? (['fresh', 'large'] as const) : (['large', 'fresh'] as const)) {
      times[kind].push(await microsecondsACall(accounts[kind], calls))
    }
  }
  return { fresh: median(times.fresh), large: median(times.large) }
}

export function inMemory(): Promise<Times> {
  const store = memoryStore()
  return contest(store, (account, records) => Promise.all(records.map((record) => store.append(account, record))), 500)
}

export function inIndexedDb(): Promise<Times> {
  const fill: Fill = (account, records) =>
    new Promise((resolve, reject) => {
      const request = indexedDB.open('bench')
      request.onsuccess = () => {
        const transaction = request.result.transaction('records', 'readwrite')
        for (const record of records) transaction.objectStore('records').add({ account, ...record })
        transaction.oncomplete = resolve
        transaction.onabort = () => reject(transaction.error)
      }
    })
  return contest(indexedDbStore('bench'), fill, 20)
}
