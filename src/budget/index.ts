export {
  type AccountStatus,
  type BudgetAccount,
  type BudgetAccountOptions,
  budgetAccount,
  type ReserveOptions,
} from './account.js'
export type { Ledger } from './entries.js'
export { type PrivacyBudgetOptions, privacyBudget } from './privacy-budget.js'
export type { BudgetRecord, BudgetStore } from './store.js'
export { indexedDbStore } from './stores/indexed-db.js'
