import { lstatSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { LaplaceError, messageOf } from '../../base/errors.js'
import { checkOptions, invalidOption } from '../../base/options.js'
import { type Ledger, type LedgerEntry, RESUME, type ResumableLedger, type StartReplay } from '../entries.js'
import { checkSame } from '../limits.js'
import { readSwitch } from '../options.js'
import { createLedger, isAbsent, LedgerFile } from './ledger-file.js'
import { tryLock, type Unlock } from './lock.js'

/**
 * Keeps what one `privacyBudget` or one `queryServer` has spent in a file, which is made if there is none. A charge is
 * on disk before its answer is returned. The file is held until `close()`, or until the process ends in any way.
 *
 * A file that is damaged, in use, or was started with other settings is an error, and never a fresh budget. With
 * `mustExist: true` so is a missing file, so that a typo or an unmounted volume does not start one.
 *
 * @example privacyBudget({ epsilon: 1, ledger: fileLedger('spent.ledger') })
 */
export function fileLedger(path: string | URL, options: { readonly mustExist?: boolean | undefined } = {}): Ledger {
  const isUrl = (path as URL | undefined)?.protocol === 'file:'
  if (!isUrl && (typeof path !== 'string' || path === '')) throw invalidOption('path', 'a file path', path)
  checkOptions('fileLedger', options, ['mustExist'])
  const mustExist = readSwitch('mustExist', options.mustExist)
  const realPath = orIoFailure('open', path, () => resolveLinks(isUrl ? fileURLToPath(path) : (path as string)))
  if (mustExist) orIoFailure('open', realPath, () => checkExists(realPath))
  let unlock: Unlock | undefined = lockLedger(realPath)
  let file: LedgerFile | undefined
  let isClosed = false

  const checkOpen = (): void => {
    if (isClosed)
      throw new LaplaceError('LEDGER_CLOSED', `The ledger ${realPath} is closed, so nothing can be charged.`)
  }
  const letGo = (): void => {
    unlock?.()
    unlock = undefined
  }

  const ledger: ResumableLedger = {
    [Symbol.toStringTag]: 'laplace-dp fileLedger',
    [RESUME](settings, start) {
      checkOpen()
      if (file !== undefined) {
        throw new LaplaceError('LEDGER_IN_USE', `The ledger ${realPath} already serves a budget or a query server.`)
      }
      unlock ??= lockLedger(realPath)
      try {
        file = orIoFailure('open', realPath, () => resume(realPath, settings, start, mustExist))
      } catch (error) {
        // The caller may have kept no reference to close.
        letGo()
        throw error
      }
      const opened = file
      return (entry) => {
        checkOpen()
        orIoFailure('write to', realPath, () => opened.append(entry))
      }
    },
    close() {
      if (isClosed) return
      isClosed = true
      try {
        orIoFailure('close', realPath, () => file?.close())
      } finally {
        letGo()
      }
    },
  }
  return Object.freeze(ledger)
}

function resume(
  path: string,
  { dataset, ...settings }: LedgerEntry,
  start: StartReplay,
  mustExist: boolean,
): LedgerFile {
  if (mustExist) checkExists(path)
  else if (isAbsent(path)) createLedger(path, settings)
  const holder = `the ledger ${path}`
  const file = new LedgerFile(path, (stored) => {
    checkOwner(path, stored, settings.owner)
    // The stored `each` holds for good, even if a later version would work out another.
    const names = Object.keys({ ...settings, ...stored }).filter((name) => name !== 'each')
    checkSame(holder, stored, settings, names)
    return start(stored)
  })
  try {
    if (file.dataset !== undefined) checkSame(holder, file, { dataset }, ['dataset'])
    else if (dataset !== undefined) file.append({ dataset })
    return file
  } catch (error) {
    file.close()
    throw error
  }
}

export function checkOwner(path: string, stored: LedgerEntry, owner: unknown): void {
  if (stored.owner === owner) return
  throw new LaplaceError(
    'LEDGER_MISMATCH',
    `The ledger ${path} belongs to a ${stored.owner}, so a ${owner} cannot use it.`,
  )
}

export function checkExists(path: string, advice = 'Check its path.'): void {
  if (isAbsent(path)) throw new LaplaceError('LEDGER_MISMATCH', `The ledger ${path} does not exist. ${advice}`)
}

/** Every path to one file must lead to one lock. A link to nowhere fails here, and does not start a fresh ledger. */
export function resolveLinks(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false }) === undefined) {
    return join(realpathSync.native(dirname(path)), basename(path))
  }
  if (!statSync(path).isFile()) throw new Error('it is not a regular file')
  return realpathSync.native(path)
}

export function lockLedger(path: string): Unlock {
  const unlock = orIoFailure('lock', path, () => tryLock(path))
  if (unlock !== undefined) return unlock
  throw new LaplaceError(
    'LEDGER_IN_USE',
    `The ledger ${path} is in use by another live process, or by a fileLedger of this one that was not closed.`,
  )
}

export function orIoFailure<Result>(action: string, path: string | URL, work: () => Result): Result {
  try {
    return work()
  } catch (cause) {
    if (cause instanceof LaplaceError) throw cause
    throw new LaplaceError('IO_FAILED', `Cannot ${action} the ledger ${path}: ${messageOf(cause)}.`, { cause })
  }
}
