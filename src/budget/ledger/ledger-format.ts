// The text of a ledger file. docs/formats.md describes it.
import { createHash } from 'node:crypto'
import { readSync } from 'node:fs'
import { LaplaceError } from '../../base/errors.js'
import { parseJson } from '../../base/json.js'
import type { LedgerEntry, Replay, StartReplay } from '../entries.js'

const NAME = 'laplace-dp ledger '
const LATEST_VERSION = 3
const FIELDS_OF_VERSION_2 = ['id', 'label', 'dataset']
const CHECKSUM_DIGITS = 16
const TALLY_DIGITS = 16
const NEWLINE = 0x0a
const READ_BYTES = 1 << 16

/** Where the one digit of the version is. */
export const VERSION_OFFSET: number = NAME.length

/** Where the tally starts. It is the one line that is rewritten, and its length never changes. */
export const TALLY_OFFSET: number = VERSION_OFFSET + 2

/** The lowest version of the format whose readers do right by these settings, or this entry. */
export function versionFor(entry: LedgerEntry): number {
  if (entry.releases !== undefined) return 3
  return FIELDS_OF_VERSION_2.some((field) => entry[field] !== undefined) ? 2 : 1
}

/** The end of a ledger's sound part, and what holds there. */
export interface LedgerEnd {
  readonly version: number
  readonly dataset: string | undefined
  readonly bytes: number
  readonly charges: number
  readonly checksum: string
}

/** A line whose checksum covers the one before, so that a lost or moved line shows. */
export function sealedLine(previousChecksum: string, text: string): { line: string; checksum: string } {
  const checksum = checksumOf(previousChecksum, text)
  return { line: `${checksum} ${text}\n`, checksum }
}

/** Says that at least this many charges follow, so that a file cut short is not taken for one with a torn end. */
export function tallyLine(charges: number): string {
  return sealedLine('', String(charges).padStart(TALLY_DIGITS, '0')).line
}

export function newLedgerText(settings: LedgerEntry): string {
  return `${NAME}${versionFor(settings)}\n${tallyLine(0)}${sealedLine('', JSON.stringify(settings)).line}`
}

export function damaged(path: string, cause: string): LaplaceError {
  const advice = 'It cannot tell what was spent, and was left as it is.'
  return new LaplaceError('LEDGER_DAMAGED', `The ledger ${path} is damaged: ${cause}. ${advice}`)
}

/** Checks a whole ledger and replays its charges. The end that it returns counts a last newline, even a missing one. */
export function readLedgerFile(file: number, path: string, start: StartReplay): LedgerEnd {
  const version = readVersion(file, path)
  let replay: Replay | undefined
  let dataset: string | undefined
  let tally = 0
  let lineNumber = 1
  let bytes = TALLY_OFFSET
  let checksum = ''
  for (const { content, isFinished } of linesOf(file, bytes)) {
    // A last line that lacks only its newline still counts, since its answer may have been given.
    const line = isFinished || isSealed(checksum, content) ? content : content.subarray(0, -1)
    if (!isSealed(checksum, line)) {
      if (!isFinished) break
      const isBlank = line.length <= CHECKSUM_DIGITS && line.toString().trim() === ''
      throw damaged(path, `line ${lineNumber + 1} ${isBlank ? 'is blank' : 'does not match its checksum'}`)
    }
    lineNumber++
    bytes += line.length + 1
    const text = line.toString('utf8', CHECKSUM_DIGITS + 1)
    if (lineNumber === 2) {
      if (text.length !== TALLY_DIGITS || /\D/.test(text)) throw damaged(path, 'line 2 is not a tally')
      tally = Number(text)
      continue
    }
    checksum = line.toString('latin1', 0, CHECKSUM_DIGITS)
    const entry: LedgerEntry | null | undefined = parseJson(text)
    const isEntry = typeof entry === 'object' && entry !== null
    if (replay === undefined) {
      replay = isEntry ? start(entry) : undefined
      if (replay === undefined) throw damaged(path, 'line 3 holds no possible settings')
    } else if (typeof entry?.dataset === 'string' && dataset === undefined) dataset = entry.dataset
    else if (!isEntry || !replay(entry)) throw damaged(path, `line ${lineNumber} is not a possible entry`)
  }
  const charges = lineNumber - 3
  if (charges < 0) throw damaged(path, 'it ends before its settings do')
  if (charges < tally) throw damaged(path, `it was cut short, to ${charges} of at least ${tally} charges`)
  return { version, dataset, bytes, charges, checksum }
}

function checksumOf(previousChecksum: string, text: string | Buffer): string {
  return createHash('sha256').update(previousChecksum).update(text).digest('hex').slice(0, CHECKSUM_DIGITS)
}

function isSealed(previousChecksum: string, line: Buffer): boolean {
  const checksum = checksumOf(previousChecksum, line.subarray(CHECKSUM_DIGITS + 1))
  return line.toString('latin1', 0, CHECKSUM_DIGITS + 1) === `${checksum} `
}

function readVersion(file: number, path: string): number {
  const buffer = Buffer.alloc(64)
  const start = buffer.toString('latin1', 0, readSync(file, buffer, 0, buffer.length, 0))
  if (start === '') throw damaged(path, 'it is empty (a new ledger needs a path where there is no file yet)')
  const version = /^laplace-dp ledger (\d+)\n/.exec(start)?.[1]
  if (version?.length === 1 && Number(version) >= 1 && Number(version) <= LATEST_VERSION) return Number(version)
  if (version !== undefined) {
    const message = `The ledger ${path} has format version ${version}, but this laplace-dp reads versions 1 to ${LATEST_VERSION}.`
    throw new LaplaceError('UNSUPPORTED_VERSION', message)
  }
  if (/laplace-dp ledger \d+\s/.test(start.replaceAll('\0', ''))) {
    throw damaged(
      path,
      'its encoding or spacing was changed (it must be UTF-8 with LF line ends and no byte-order mark)',
    )
  }
  throw damaged(path, 'it does not start as a ledger does, so it may be some other file')
}

function* linesOf(file: number, start: number): Generator<{ content: Buffer; isFinished: boolean }> {
  let pieces: Buffer[] = []
  for (let position = start; ; ) {
    const buffer = Buffer.allocUnsafe(READ_BYTES)
    let rest = buffer.subarray(0, readSync(file, buffer, 0, READ_BYTES, position))
    if (rest.length === 0) break
    position += rest.length
    for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
      yield { content: Buffer.concat([...pieces, rest.subarray(0, end)]), isFinished: true }
      pieces = []
      rest = rest.subarray(end + 1)
    }
    if (rest.length > 0) pieces.push(rest)
  }
  if (pieces.length > 0) yield { content: Buffer.concat(pieces), isFinished: false }
}
