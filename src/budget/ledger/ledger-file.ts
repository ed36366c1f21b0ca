import { randomBytes } from 'node:crypto'
import * as fs from 'node:fs'
import { dirname } from 'node:path'
import { LaplaceError } from '../../base/errors.js'
import type { LedgerEntry, StartReplay } from '../entries.js'
import {
  damaged,
  type LedgerEnd,
  newLedgerText,
  readLedgerFile,
  sealedLine,
  TALLY_OFFSET,
  tallyLine,
  VERSION_OFFSET,
  versionFor,
} from './ledger-format.js'
import { DRAFT_PREFIX } from './lock.js'

/** An open ledger file, and the order of writes that keeps it sound wherever a crash falls. The caller holds its lock. */
export class LedgerFile {
  readonly #path: string
  readonly #file: number
  /** The same file in append mode, so that even a writer that slipped past the lock is never overwritten. */
  readonly #appender: number
  #end: LedgerEnd

  constructor(path: string, start: StartReplay) {
    this.#path = path
    this.#file = fs.openSync(path, 'r+')
    try {
      this.#end = readLedgerFile(this.#file, path, start)
      this.#mendEnd()
      this.#appender = fs.openSync(path, 'a')
    } catch (error) {
      fs.closeSync(this.#file)
      throw error
    }
  }

  /** The `dataset` that the file had when it was opened. */
  get dataset(): string | undefined {
    return this.#end.dataset
  }

  append(entry: LedgerEntry): void {
    const { bytes, charges, checksum: previous } = this.#end
    const { line, checksum } = sealedLine(previous, JSON.stringify(entry))
    const version = Math.max(this.#end.version, versionFor(entry))
    const end = { ...this.#end, version, bytes: bytes + Buffer.byteLength(line), charges: charges + 1, checksum }
    this.#checkUndisturbed(bytes)
    if (version > this.#end.version) this.#upgrade(version)
    try {
      // The tally leaves out the charge being written, so it is true whichever write reaches the disk first.
      fs.writeSync(this.#file, tallyLine(charges), TALLY_OFFSET)
      fs.writeFileSync(this.#appender, line)
      fs.fdatasyncSync(this.#appender)
    } catch (error) {
      fs.ftruncateSync(this.#file, bytes)
      fs.fdatasyncSync(this.#file)
      throw error
    }
    this.#checkUndisturbed(end.bytes)
    this.#end = end
  }

  close(): void {
    fs.closeSync(this.#appender)
    fs.closeSync(this.#file)
  }

  /** Every file of version 1 is also one of version 2, so an upgrade changes one byte, which cannot be half written. */
  #upgrade(version: number): void {
    fs.writeSync(this.#file, String(version), VERSION_OFFSET)
    fs.fdatasyncSync(this.#file)
  }

  /** Drops a torn record, and syncs what a killed holder wrote, before any tally counts it. */
  #mendEnd(): void {
    fs.writeSync(this.#file, '\n', this.#end.bytes - 1)
    fs.ftruncateSync(this.#file, this.#end.bytes)
    fs.fdatasyncSync(this.#file)
  }

  #checkUndisturbed(bytes: number): void {
    const open = fs.fstatSync(this.#file, { bigint: true })
    const named = fs.statSync(this.#path, { bigint: true, throwIfNoEntry: false })
    if (named?.ino !== open.ino) throw damaged(this.#path, 'it was removed or replaced while in use')
    if (open.size < bytes) throw damaged(this.#path, 'it was cut short while in use')
    if (open.size > bytes) {
      throw new LaplaceError('LEDGER_IN_USE', `Something else has written to the ledger ${this.#path}. Open it anew.`)
    }
  }
}

/** `existsSync` says no on any error, and a ledger that could not be seen would then be replaced by a fresh one. */
export function isAbsent(path: string): boolean {
  return fs.lstatSync(path, { throwIfNoEntry: false }) === undefined
}

/** A new ledger appears whole or not at all, so a short or empty one is always damage. The caller holds its lock. */
export function createLedger(path: string, settings: LedgerEntry): void {
  const draft = `${path}.lock/${DRAFT_PREFIX}${randomBytes(12).toString('hex')}`
  try {
    fs.writeFileSync(draft, newLedgerText(settings), { flag: 'wx' })
    syncFile(draft)
    fs.renameSync(draft, path)
  } finally {
    fs.rmSync(draft, { force: true })
  }
  syncFolder(dirname(path))
}

/** Makes the names in a folder durable. Windows cannot sync a folder. */
export function syncFolder(path: string): void {
  if (process.platform !== 'win32') syncFile(path, 'r')
}

export function syncFile(path: string, flags = 'r+'): void {
  const file = fs.openSync(path, flags)
  try {
    fs.fsyncSync(file)
  } finally {
    fs.closeSync(file)
  }
}
