import { LaplaceError } from '../../base/errors.js'
import { readName } from '../options.js'
import type { BudgetRecord, BudgetStore } from '../store.js'

const VERSION = 1
const RECORDS = 'records'
const BY_ID = 'byId'
const KEY = ['account', 'position']
const ID_KEY = ['account', 'id']
/** An opening that is queued behind a blocked delete or upgrade gets no event, so only a timer can end it. */
const OPEN_TIMEOUT_MS = 10_000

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
  const database = `The IndexedDB database ${JSON.stringify(name)}`
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(name, VERSION)
    const timer = setTimeout(() => {
      request.onsuccess = () => request.result.close()
      const message = `${database} did not open in ${OPEN_TIMEOUT_MS / 1000} seconds. Close any tab that holds it open while it is being deleted.`
      reject(new LaplaceError('IO_FAILED', message))
    }, OPEN_TIMEOUT_MS)
    request.onupgradeneeded = () => {
      // A record with no id is left out of the index, so any number of them may be added.
      request.result.createObjectStore(RECORDS, { keyPath: KEY }).createIndex(BY_ID, ID_KEY, { unique: true })
    }
    request.onerror = () => {
      clearTimeout(timer)
      const message = `${database} has a later version than ${VERSION}, which this laplace-dp reads.`
      reject(request.error?.name === 'VersionError' ? new LaplaceError('UNSUPPORTED_VERSION', message) : request.error)
    }
    request.onsuccess = () => {
      clearTimeout(timer)
      const opened = request.result
      if (!isOurs(opened)) {
        opened.close()
        const message = `${database} holds something else. Give the store a name of its own.`
        return reject(new LaplaceError('LEDGER_MISMATCH', message))
      }
      opened.onclose = onClosed
      // An open connection would block a tab that deletes or upgrades the database.
      opened.onversionchange = () => {
        opened.close()
        onClosed()
      }
      resolve(opened)
    }
  })
}

/** An application may well have a store called `records`, so the keys are compared too. */
function isOurs(database: IDBDatabase): boolean {
  if (!database.objectStoreNames.contains(RECORDS)) return false
  const records = database.transaction(RECORDS).objectStore(RECORDS)
  if (String(records.keyPath) !== String(KEY) || !records.indexNames.contains(BY_ID)) return false
  const { keyPath, unique } = records.index(BY_ID)
  return unique && String(keyPath) === String(ID_KEY)
}
