export type { Ledger } from '../budget/ledger.js'
export { fileLedger } from './file-ledger.js'
