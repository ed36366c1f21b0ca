export type { Ledger } from './budget/entries.js'
export { fileLedger } from './budget/ledger/file-ledger.js'
