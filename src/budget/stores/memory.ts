import type { BudgetRecord, BudgetStore } from '../store.js'

interface Records {
  readonly byPosition: BudgetRecord[]
  readonly byId: Map<string, BudgetRecord>
}

/** A store for tests, kept in this process. **A restart forgets what was spent.** */
export function memoryStore(): BudgetStore {
  const accounts = new Map<string, Records>()
  return {
    async append(account, { position, id, text }) {
      const records: Records = accounts.get(account) ?? { byPosition: [], byId: new Map() }
      if (position !== records.byPosition.length || (id !== undefined && records.byId.has(id))) return false
      const record = Object.freeze({ position, id, text })
      records.byPosition.push(record)
      if (id !== undefined) records.byId.set(id, record)
      accounts.set(account, records)
      return true
    },
    last: async (account) => accounts.get(account)?.byPosition.at(-1),
    find: async (account, id) => accounts.get(account)?.byId.get(id),
    list: async (account) => accounts.get(account)?.byPosition.slice() ?? [],
  }
}
