export type { Entropy } from './base/entropy.js'
export { type ErrorCode, LaplaceError } from './base/errors.js'
export type { PrivacyBudget } from './base/spending.js'
export {
  type AccountStatus,
  type BudgetAccount,
  type BudgetAccountOptions,
  budgetAccount,
  type ReserveOptions,
} from './budget/account.js'
export type { Ledger } from './budget/entries.js'
export { type PrivacyBudgetOptions, privacyBudget } from './budget/privacy-budget.js'
export type { BudgetRecord, BudgetStore } from './budget/store.js'
export { indexedDbStore } from './budget/stores/indexed-db.js'
export { allocate } from './kernel/allocate.js'
export type { NoiseOptions } from './kernel/sampler.js'
export * from './noise/index.js'
export * from './sensitivity/index.js'
export type { Answer, AskOptions } from './server/desk.js'
export { type QueryServer, type QueryServerOptions, queryServer } from './server/query-server.js'
export * from './tables/index.js'
