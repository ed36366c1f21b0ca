// Runs in a tab or a worker, and gives the tests one shared account.
import { budgetAccount, indexedDbStore } from 'laplace-dp'
import { checkBudgetStore } from 'laplace-dp/testing'

const store = indexedDbStore('budgets')
const open = () => budgetAccount({ store, name: 'shared', epsilon: 1 })

Object.assign(globalThis, {
  library: { budgetAccount, checkBudgetStore, indexedDbStore },
  spent: async () => (await open()).status(),
  reserve: (options) =>
    open()
      .then((account) => account.reserve(options))
      .then(
        () => 'granted',
        ({ code }) => code,
      ),
})
if (typeof document === 'undefined') postMessage('ready')
