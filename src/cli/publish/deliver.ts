// The last step: from the staged files to the output. The staged files stay whole until all of it is done.
import * as fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { LaplaceError } from '../../base/errors.js'
import { syncFile, syncFolder } from '../../budget/ledger/ledger-file.js'
import { attempt } from '../../budget/ledger/lock.js'
import { printable } from '../../write/text.js'
import { ioError } from '../errors.js'
import { type Destination, resolved, type StreamDestination } from '../output/destination.js'
import { lockWithin, PREFIX, Staging } from './staging.js'

/** A turn lasts for a few renames, so one that lasts this long belongs to a run that is suspended. */
const TURN_WAIT_MS = 60_000

/** Publishes the files, and then removes them from staging. */
export async function deliver(staging: Staging, destination: Destination): Promise<void> {
  const { paths, folder } = destination
  try {
    if (paths === undefined) await copyToStream(staging.files[0], destination)
    else if (folder === undefined) replaceFiles(staging, paths)
    else await inTurn(folder, staging.token, () => replaceInFolder(staging, folder, paths))
  } catch (error) {
    throw ioError(`write to ${destination.inWords}`, error)
  }
  staging.remove()
}

async function copyToStream(path: string, destination: StreamDestination): Promise<void> {
  // A retry may send to a terminal what was drawn for a pipe.
  async function* forTerminal(chunks: AsyncIterable<string>): AsyncGenerator<string> {
    for await (const chunk of chunks) yield chunk.replace(/[^\n]+/g, printable)
  }
  const text = fs.createReadStream(path, 'utf8')
  if (await destination.write(destination.isTerminal ? forTerminal(text) : text)) return
  throw new LaplaceError('IO_FAILED', `Cannot write to ${destination.inWords}: its reader closed it before the end.`)
}

/**
 * Runs `work` while no other run publishes into the folder. It first finishes what a killed run had begun there, unless
 * that is the release `own`. Where the file system cannot hold a lock, it only runs `work`.
 */
export async function inTurn(folder: string, own: string | undefined, work: () => void): Promise<void> {
  fs.mkdirSync(folder, { recursive: true })
  const turn = await lockWithin(join(folder, `${PREFIX}turn`), TURN_WAIT_MS)
  if (turn === 'impossible') return work()
  if (turn === 'busy')
    throw new LaplaceError('IO_FAILED', `Another run has been publishing into ${folder} for a minute.`)
  try {
    for (const left of Staging.allIn([folder])) {
      if (left.token === own || left.publishingTo !== folder || (await left.lock(0)) !== 'held') continue
      try {
        const paths = left.readManifest() && left.names.map((name) => resolved(join(folder, name)))
        if (paths) replaceFiles(left, paths)
        left.remove()
      } catch (error) {
        throw ioError(`finish publishing the release that an earlier run left in ${left.path}`, error)
      } finally {
        left.close()
      }
    }
    work()
  } finally {
    turn()
  }
}

function replaceInFolder(staging: Staging, folder: string, paths: readonly string[]): void {
  const wasBegun = staging.publishingTo === folder
  if (!wasBegun) staging.publishingTo = folder
  try {
    replaceFiles(staging, paths)
  } catch (error) {
    // The old files are back, so there is nothing for another run to finish.
    if (!wasBegun) staging.publishingTo = undefined
    throw error
  }
  // Within the turn, or the next run would publish it a second time.
  staging.remove()
}

/** Each path is at all times either its old file or its new one. If one is refused, those before it are put back. */
function replaceFiles(staging: Staging, paths: readonly string[]): void {
  const undos: (() => void)[] = []
  try {
    for (const [at, from] of staging.files.entries()) {
      const to = paths[at]
      const old = fs.statSync(to, { throwIfNoEntry: false })
      const oldCopy = join(staging.path, `${PREFIX}old-${at}`)
      fs.rmSync(oldCopy, { force: true })
      if (old && at < paths.length - 1) attempt(() => fs.linkSync(to, oldCopy))
      if (old) fs.chmodSync(from, old.mode & 0o777)
      replaceFile(from, to)
      undos.push(() => (old ? fs.renameSync(oldCopy, to) : fs.unlinkSync(to)))
    }
  } catch (error) {
    for (const undo of undos) attempt(undo)
    throw error
  }
  for (const folder of new Set(paths.map((path) => dirname(path)))) attempt(() => syncFolder(folder))
}

/** Renames a second link to the staged file or, where no link can be made or moved, a copy of it beside the output. */
function replaceFile(from: string, to: string): void {
  const link = join(dirname(from), `${PREFIX}new`)
  fs.rmSync(link, { force: true })
  if (attempt(() => fs.linkSync(from, link))) {
    try {
      fs.renameSync(link, to)
      return
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error
    }
  }
  const copy = join(dirname(to), `${basename(dirname(from))}.tmp`)
  try {
    fs.copyFileSync(from, copy)
    syncFile(copy)
    fs.renameSync(copy, to)
  } finally {
    fs.rmSync(copy, { force: true })
  }
}
