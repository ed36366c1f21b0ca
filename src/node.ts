export type { Ledger } from './budget/entries.js'
export { type FileLedgerOptions, fileLedger } from './budget/ledger/file-ledger.js'
