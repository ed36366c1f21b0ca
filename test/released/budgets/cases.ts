// What the fixtures were made from, and how to check an account that is opened from one.
import { deepStrictEqual } from 'node:assert'
import { readFileSync } from 'node:fs'

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8')

export const BUDGET = { epsilon: 1, delta: 1e-6 }
export const SERVER = { epsilon: 1, sensitivityLimit: 4 }
export const COUNTS = [5, 0, 12, 7, 1, 30]

/** Each query, with any ε of its own. */
export const QUERIES = [
  [{ range: [0, 3] }],
  [{ indices: [2, 4] }, 0.125],
  [{ weights: [0, 1, 0, 0.5, 0, 0] }],
  [{ partition: [0, -1, 1, -1, -1, -1] }],
]

/** Starts the account. It also runs in a browser, so it uses nothing from outside itself. */
export async function fillAccount({ budgetAccount }, store) {
  const account = await budgetAccount({ store, name: 'visits', epsilon: 1, delta: 1e-6 })
  await account.reserve({ epsilon: 0.1, id: 'monday', label: "café 'daily'\n東京" })
  await account.reserve({ epsilon: 0.25, delta: 4e-7 })
  return account.status()
}

/** Reads the account, and tries its id and what is left of it. It also runs in a browser. */
export async function useAccount({ budgetAccount }, store) {
  const account = await budgetAccount({ store, name: 'visits', epsilon: 1, delta: 1e-6, mustExist: true })
  const status = await account.status()
  const outcomes = []
  for (const charge of [{ epsilon: 0.1, id: 'monday' }, { epsilon: 0.650001 }, { epsilon: 0.65 }, { epsilon: 1e-8 }]) {
    outcomes.push(
      await account.reserve(charge).then(
        () => 'granted',
        ({ code }) => code,
      ),
    )
  }
  return { status, outcomes }
}

/** Checks what `useAccount` gave against what the released code read from the same fixture. */
export function expectWholeAccount(used, name) {
  deepStrictEqual(JSON.parse(JSON.stringify(used)), {
    status: JSON.parse(fixture('read.json'))[name],
    outcomes: ['ALREADY_SPENT', 'BUDGET_EXCEEDED', 'granted', 'BUDGET_EXCEEDED'],
  })
}
