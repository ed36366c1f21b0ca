// Releases that were paid for, kept in this browser. They hold no true figure.
import type { Statistic } from '../shared/settings.js'

const DATABASE = 'laplace-dp-playground-releases'
const RELEASES = 'releases'

export interface Release {
  /** When it was made, in ISO 8601. */
  readonly time: string
  readonly statistic: Statistic
  /** It names the file and its columns, so it is in no download. */
  readonly summary: string
  /** What `parseRelease` opens. Every download is made from it. */
  readonly json: string
}

/** Gives the result of one request, once that is on disk. It rejects where the browser denies storage, or is full. */
async function transact<Result>(
  mode: IDBTransactionMode,
  ask: (releases: IDBObjectStore) => IDBRequest<Result>,
): Promise<Result> {
  const database = await new Promise<IDBDatabase>((resolve, reject) => {
    const opening = indexedDB.open(DATABASE, 1)
    opening.onupgradeneeded = () => opening.result.createObjectStore(RELEASES, { keyPath: 'time' })
    opening.onsuccess = () => resolve(opening.result)
    opening.onerror = () => reject(opening.error)
  })
  return new Promise<Result>((resolve, reject) => {
    const transaction = database.transaction(RELEASES, mode, { durability: 'strict' })
    const request = ask(transaction.objectStore(RELEASES))
    transaction.oncomplete = () => resolve(request.result)
    transaction.onabort = () => reject(transaction.error)
  }).finally(() => database.close())
}

/** The oldest comes first. */
export const keptReleases = (): Promise<Release[]> => transact('readonly', (releases) => releases.getAll())
export const keep = (release: Release): Promise<unknown> => transact('readwrite', (releases) => releases.add(release))
export const forget = ({ time }: Release): Promise<unknown> =>
  transact('readwrite', (releases) => releases.delete(time))
