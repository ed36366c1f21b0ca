import { LaplaceError } from '../../base/errors.js'
import { readName } from '../account-record.js'
import type { BudgetRecord, BudgetStore } from '../store.js'

const VERSION = 1
const RECORDS = 'records'
const BY_ID = 'byId'

/**
 * Keeps accounts in the IndexedDB database of this name, which the tabs and workers of one origin share. The database
 * is the store's own. Where storage is denied, every call rejects and no budget is given.
 *
 * The user can clear it, so it protects that user from a page that asks too often, and promises a server nothing.
 *
 * @example await budgetAccount({ store: indexedDbStore('privacy'), name: 'reports/2026-12-25', epsilon: 2 })
 */
export function indexedDbStore(name: string): BudgetStore {
  readName('name', name)
  let connection: Promise<IDBDatabase> | undefined
  const forget = (): void => {
    connection = undefined
  }

  /** Makes one request in a transaction of its own, and gives its result once that has committed. */
  async function transact<Result>(
    mode: IDBTransactionMode,
    ask: (records: IDBObjectStore) => IDBRequest<Result>,
  ): Promise<Result> {
    connection ??= connect(name, forget).catch((error) => {
      forget()
      throw error
    })
    // Without `strict`, a browser reports a commit before it is on disk.
    const transaction = (await connection).transaction(RECORDS, mode, { durability: 'strict' })
    const request = ask(transaction.objectStore(RECORDS))
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result)
      transaction.onabort = () => reject(transaction.error ?? new Error('the transaction was aborted'))
    })
  }

  const allOf = (account: string): IDBKeyRange => IDBKeyRange.bound([account, 0], [account, Number.MAX_SAFE_INTEGER])
  return {
    async append(account, { position, id, text }) {
      try {
        await transact('readwrite', (records) => records.add({ account, position, id, text }))
        return true
      } catch (error) {
        if ((error as Error).name === 'ConstraintError') return false
        throw error
      }
    },
    last: async (account) =>
      (await transact('readonly', (records) => records.openCursor(allOf(account), 'prev')))?.value,
    find: (account, id) => transact('readonly', (records) => records.index(BY_ID).get([account, id])),
    list: (account) => transact<BudgetRecord[]>('readonly', (records) => records.getAll(allOf(account))),
  }
}

function connect(name: string, onClosed: () => void): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(name, VERSION)
    request.onupgradeneeded = () => {
      // A record with no id is left out of the index, so any number of them may be added.
      request.result
        .createObjectStore(RECORDS, { keyPath: ['account', 'position'] })
        .createIndex(BY_ID, ['account', 'id'], { unique: true })
    }
    request.onerror = () => {
      const message = `The IndexedDB database ${JSON.stringify(name)} has a later version than ${VERSION}, which this laplace-dp reads.`
      reject(request.error?.name === 'VersionError' ? new LaplaceError('UNSUPPORTED_VERSION', message) : request.error)
    }
    request.onsuccess = () => {
      const database = request.result
      if (!database.objectStoreNames.contains(RECORDS)) {
        database.close()
        const message = `The IndexedDB database ${JSON.stringify(name)} holds something else. Give the store a name of its own.`
        return reject(new LaplaceError('LEDGER_MISMATCH', message))
      }
      database.onclose = onClosed
      // An open connection would block a tab that deletes or upgrades the database.
      database.onversionchange = () => {
        database.close()
        onClosed()
      }
      resolve(database)
    }
  })
}
