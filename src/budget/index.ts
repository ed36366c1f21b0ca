export {
  type AccountStatus,
  type BudgetAccount,
  type BudgetAccountOptions,
  budgetAccount,
  type ReserveOptions,
} from './account.js'
export type { AccountEntry } from './account-record.js'
export { indexedDbStore } from './indexed-db-store.js'
export type { Ledger } from './ledger.js'
export { type PrivacyBudgetOptions, privacyBudget } from './privacy-budget.js'
export type { BudgetRecord, BudgetStore } from './store.js'
