// Where a release goes. A file appears whole or not at all.
import { randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import { open, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { ioError, usageError } from '../errors.js'
import { loadLayout, type Screen } from './terminal.js'

export interface Destination {
  /** Undefined for standard output. */
  readonly path: string | undefined
  readonly isTerminal: boolean
  /** Gives false if the reader closed the pipe first. */
  write(chunks: Iterable<string>): Promise<boolean>
}

/** A file that the run reads or keeps, and what to call it. */
export type KeptFile = readonly [role: string, path: string]

/** Checks all that can be checked before any data is read or any budget is spent. */
export function prepareDestination(
  { output: path, ledger }: { readonly output?: string; readonly ledger?: string },
  inputs: readonly KeptFile[],
  streams: { readonly stdin: { readonly fd?: number }; readonly stdout: Screen; readonly stderr: Screen },
): Destination {
  const kept: readonly KeptFile[] = ledger === undefined ? inputs : [...inputs, ['the ledger', ledger]]
  const { stdout } = streams
  const isStandard = path === undefined || path === '-' || path === '/dev/stdout'
  const existing = statsOf(isStandard ? stdout.fd : path)
  for (const [role, other] of kept) {
    const isSame = existing
      ? isSameFile(existing, statsOf(other === '-' ? streams.stdin.fd : other))
      : !isStandard && resolved(path) === resolved(other)
    if (isSame) throw usageError(`The output would overwrite ${role}. Write it to another file.`)
  }
  // The summary that follows the release is drawn at once, so its layout is loaded meanwhile.
  const finished = async (name: string, writing: Promise<void>): Promise<boolean> =>
    (await Promise.all([unlessClosed(name, writing), loadLayout(streams.stderr)]))[0]
  if (isStandard)
    return {
      path: undefined,
      isTerminal: !!stdout.isTTY,
      write: (chunks) => finished('to standard output', writeStream(stdout, chunks)),
    }

  if (existing?.isDirectory() || /[\\/]$|^$/.test(path)) throw usageError(`-o must name a file, but it is "${path}".`)
  if (/\.(gz|zip|parquet|xlsx?)$/i.test(path)) {
    throw usageError(`The output is plain CSV or JSON, so it should not be called ${basename(path)}.`)
  }
  // A device or a named pipe is written to, and never replaced.
  const isSpecial = existing !== undefined && !existing.isFile()
  const target = resolved(path)
  try {
    if (existing) fs.accessSync(path, fs.constants.W_OK)
    else fs.statSync(path, { throwIfNoEntry: false })
    if (!isSpecial) {
      const probe = temporaryBeside(target)
      fs.closeSync(fs.openSync(probe, 'wx'))
      fs.rmSync(probe)
    }
  } catch (error) {
    throw ioError(`write ${path}`, error)
  }
  const mode = existing && Number(existing.mode) & 0o777
  return {
    path,
    isTerminal: isSpecial && existing.isCharacterDevice(),
    write: (chunks) => finished(path, isSpecial ? writeFile(path, chunks) : replaceFile(target, mode, chunks)),
  }
}

export function statsOf(file: string | number | undefined): fs.BigIntStats | undefined {
  try {
    if (file === undefined) return undefined
    return typeof file === 'number' ? fs.fstatSync(file, { bigint: true }) : fs.statSync(file, { bigint: true })
  } catch {
    // Whatever opens the file will say what is wrong with it.
    return undefined
  }
}

export function isSameFile(a: fs.BigIntStats | undefined, b: fs.BigIntStats | undefined): boolean {
  return a !== undefined && b !== undefined && a.isFile() && a.dev === b.dev && a.ino === b.ino
}

/** The path with its links followed, as far as it exists. */
function resolved(path: string): string {
  try {
    return fs.realpathSync(path)
  } catch {
    return dirname(path) === path ? path : join(resolved(dirname(path)), basename(path))
  }
}

function temporaryBeside(target: string): string {
  return join(dirname(target), `.laplace-dp-${randomUUID()}.tmp`)
}

async function replaceFile(target: string, mode: number | undefined, chunks: Iterable<string>): Promise<void> {
  const temporary = temporaryBeside(target)
  const remove = (): void => fs.rmSync(temporary, { force: true })
  const stopWatching = (await import('signal-exit')).onExit(remove)
  try {
    // It is made at once, so that a signal cannot come between the request and the file.
    fs.closeSync(fs.openSync(temporary, 'wx', mode === undefined ? undefined : 0o600))
    const file = await open(temporary, 'r+')
    try {
      await writeFile(file, chunks)
      if (mode !== undefined) await file.chmod(mode)
      await file.sync()
    } finally {
      await file.close()
    }
    fs.renameSync(temporary, target)
  } finally {
    remove()
    stopWatching()
  }
}

async function writeStream(stream: Screen, chunks: Iterable<string>): Promise<void> {
  for (const chunk of chunks) {
    await new Promise<void>((done, fail) => stream.write(chunk, (error) => (error ? fail(error) : done())))
  }
}

async function unlessClosed(name: string, writing: Promise<void>): Promise<boolean> {
  try {
    await writing
    return true
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'EPIPE' || code === 'ECONNRESET') return false
    throw ioError(`write ${name}`, error)
  }
}
