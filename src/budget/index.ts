export type { Ledger } from './ledger.js'
export { type PrivacyBudgetOptions, privacyBudget } from './privacy-budget.js'
