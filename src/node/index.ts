export type { Ledger } from '../budget/ledger.js'
export { type FileLedgerOptions, fileLedger } from './file-ledger.js'
