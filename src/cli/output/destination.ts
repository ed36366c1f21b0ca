// Where a release goes.
import * as fs from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { basename } from 'node:path'
import { ioError, usageError } from '../errors.js'
import { type Format, formatOf, warnOfLongJson } from './format.js'
import { replaceFiles, resolved, temporaryBeside } from './replace.js'
import type { Screen } from './terminal.js'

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
  flags: { readonly output?: string; readonly ledger?: string; readonly format?: Format },
  inputs: readonly KeptFile[],
  streams: { readonly stdin: { readonly fd?: number }; readonly stdout: Screen; readonly stderr: Screen },
): Destination {
  const { output: path, ledger } = flags
  const kept: readonly KeptFile[] = ledger === undefined ? inputs : [...inputs, ['the ledger', ledger]]
  const { stdout, stderr } = streams
  const isStandard = path === undefined || isStandardOutput(path)
  const existing = statsOf(isStandard ? stdout.fd : path)
  for (const [role, other] of kept) {
    const isSame = existing
      ? isSameFile(existing, statsOf(other === '-' ? streams.stdin.fd : other))
      : !isStandard && resolved(path) === resolved(other)
    if (isSame) throw usageError(`The output would overwrite ${role}. Write it to another file.`)
  }
  // A device or a named pipe is written to, and never replaced.
  const isSpecial = existing !== undefined && !existing.isFile()
  if (!isStandard) checkWritable(path, existing, isSpecial)

  async function write(chunks: Iterable<string>): Promise<boolean> {
    let length = 0
    function* measured(): Generator<string> {
      for (const chunk of chunks) {
        length += chunk.length
        yield chunk
      }
    }
    try {
      if (isStandard) await writeStream(stdout, existing, measured())
      else await (isSpecial ? writeFile(path, measured()) : replaceFiles([{ path, chunks: measured() }]))
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException
      if (code === 'EPIPE' || code === 'ECONNRESET') return false
      throw ioError(`write ${isStandard ? 'to standard output' : path}`, error)
    }
    if (formatOf(flags) === 'json') warnOfLongJson(length, stderr)
    return true
  }
  const isTerminal = isStandard ? stdout.isTTY : existing?.isCharacterDevice()
  return { path: isStandard ? undefined : path, isTerminal: !!isTerminal, write }
}

export function isStandardOutput(path: string): boolean {
  return path === '-' || path === '/dev/stdout'
}

async function writeStream(stdout: Screen, stats: fs.BigIntStats | undefined, chunks: Iterable<string>): Promise<void> {
  for (const chunk of chunks) {
    // Node's own stream ignores a write that a full disk cuts short. `writeFileSync` goes on with the rest, and fails.
    if (stats?.isFile()) fs.writeFileSync(stdout.fd as number, chunk)
    else await new Promise<void>((done, fail) => stdout.write(chunk, (error) => (error ? fail(error) : done())))
  }
}

function checkWritable(path: string, existing: fs.BigIntStats | undefined, isSpecial: boolean): void {
  if (existing?.isDirectory() || /[\\/]$|^$/.test(path)) throw usageError(`-o must name a file, but it is "${path}".`)
  if (/\.(gz|zip|parquet|xlsx?)$/i.test(path)) {
    throw usageError(`The output is plain CSV or JSON, so it should not be called ${basename(path)}.`)
  }
  try {
    if (existing) fs.accessSync(path, fs.constants.W_OK)
    else fs.statSync(path, { throwIfNoEntry: false })
    if (!isSpecial) {
      const probe = temporaryBeside(resolved(path))
      fs.closeSync(fs.openSync(probe, 'wx'))
      fs.rmSync(probe)
    }
  } catch (error) {
    throw ioError(`write ${path}`, error)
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
