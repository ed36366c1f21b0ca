import { lstatSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { LaplaceError, messageOf } from '../../base/errors.js'
import { checkOptions, invalidOption } from '../../base/options.js'
import { type Ledger, RESUME, type ResumableLedger } from '../entries.js'
import { readSwitch } from '../options.js'
import { checkExists, LedgerFile } from './ledger-file.js'
import { tryLock, type Unlock } from './lock.js'

/** The settings of a file ledger. */
export interface FileLedgerOptions {
  /** Makes a missing file an error, so that a typo or an unmounted volume does not start a fresh budget. */
  readonly mustExist?: boolean | undefined
}

/**
 * Keeps what one `privacyBudget` or one `queryServer` has spent in a file, which is made if there is none. A charge is
 * on disk before its answer is returned. The file is held until `close()`, or until the process ends in any way.
 *
 * A file that is damaged, in use, or was started with other settings is an error, and never a fresh budget.
 *
 * @example privacyBudget({ epsilon: 1, ledger: fileLedger('spent.ledger') })
 */
export function fileLedger(path: string | URL, options: FileLedgerOptions = {}): Ledger {
  const isUrl = (path as URL | undefined)?.protocol === 'file:'
  if (!isUrl && (typeof path !== 'string' || path === '')) throw invalidOption('path', 'a file path', path)
  checkOptions('fileLedger', options, ['mustExist'])
  const mustExist = readSwitch('mustExist', options.mustExist)
  const realPath = orIoFailure('open', path, () => resolveLinks(isUrl ? fileURLToPath(path) : (path as string)))
  if (mustExist) orIoFailure('open', realPath, () => checkExists(realPath))
  let unlock: Unlock | undefined = lock(realPath)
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
    [RESUME](settings, replay) {
      checkOpen()
      if (file !== undefined) {
        throw new LaplaceError('LEDGER_IN_USE', `The ledger ${realPath} already serves a budget or a query server.`)
      }
      unlock ??= lock(realPath)
      try {
        file = orIoFailure('open', realPath, () => new LedgerFile(realPath, settings, replay, mustExist))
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

/** Every path to one file must lead to one lock. A link to nowhere fails here, and does not start a fresh ledger. */
export function resolveLinks(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false }) === undefined) {
    return join(realpathSync.native(dirname(path)), basename(path))
  }
  if (!statSync(path).isFile()) throw new Error('it is not a regular file')
  return realpathSync.native(path)
}

function lock(path: string): Unlock {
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
