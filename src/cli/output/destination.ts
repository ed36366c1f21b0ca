// Where a release goes: a stream, a file or a folder of files. All that can be checked is, before any data is read.
import * as fs from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { basename, dirname, join, resolve, sep } from 'node:path'
import { ioError, usageError } from '../errors.js'
import type { Screen } from './terminal.js'

interface Place {
  /** For messages, as in "standard output" or "the folder out". */
  readonly inWords: string
  readonly isTerminal: boolean
}

/** Standard output, a device or a named pipe, which is written to and never replaced. */
export interface StreamDestination extends Place {
  readonly paths?: undefined
  readonly folder?: undefined
  /** Gives false if the reader closed the pipe first. */
  write(chunks: Iterable<string> | AsyncIterable<string>): Promise<boolean>
}

/** Ordinary files, each of which is replaced whole. */
export interface FileDestination extends Place {
  readonly names: readonly string[]
  /** Where each name leads, with its links followed. */
  readonly paths: readonly string[]
  /** If the files make up one release together, the folder that holds them. It may not exist yet. */
  readonly folder: string | undefined
}

export type Destination = StreamDestination | FileDestination

/** A file that the run reads or keeps, and what to call it. */
export type KeptFile = readonly [role: string, path: string]

interface Flags {
  readonly output?: string | undefined
  readonly ledger?: string | undefined
}

interface Streams {
  readonly stdin: { readonly fd?: number }
  readonly stdout: Screen
}

/** For a release of one text, which goes to -o or else to standard output. */
export function prepareDestination(flags: Flags, kept: readonly KeptFile[], streams: Streams): Destination {
  const { output: path = '-' } = flags
  if (isStandardOutput(path)) return standardOutput(flags, kept, streams)
  const existing = statsOf(path)
  if (existing?.isDirectory() || /[\\/]$|^$/.test(path)) throw usageError(`-o must name a file, but it is "${path}".`)
  refuseOverwrite(path, flags, kept, streams)
  if (/\.(gz|zip|parquet|xlsx?)$/i.test(path)) {
    throw usageError(`The output is plain text, so it should not be called ${basename(path)}.`)
  }
  if (existing && !existing.isFile()) {
    checkWritable(path, path)
    return streamAt(path, existing.isCharacterDevice(), (chunks) => writeFile(path, chunks))
  }
  checkWritable(path, dirname(resolved(path)))
  return { inWords: path, isTerminal: false, names: [basename(path)], paths: [resolved(path)], folder: undefined }
}

/** For a release of several texts, which go to the files `names` in the folder -o. */
export function prepareFolder(
  flags: Flags & { readonly output: string },
  names: readonly string[],
  kept: readonly KeptFile[],
  streams: Streams,
): FileDestination {
  const { output, ledger } = flags
  const existing = statsOf(output)
  if (existing ? !existing.isDirectory() : /\.(csv|tsv|gz|zip|parquet|xlsx?)$|^$/i.test(output)) {
    throw usageError(
      `-o must name a folder, which gets one CSV file for each table, or an .html or .json file, but it is "${output}".`,
    )
  }
  const folder = resolved(output)
  if (ledger !== undefined && `${folder}${sep}`.startsWith(`${resolved(ledger)}${sep}`)) {
    throw usageError('The output would overwrite the ledger. Write it to another folder.')
  }
  const targets = new Map<string, string>()
  for (const path of names.map((name) => join(output, name))) {
    if (statsOf(path)?.isFile() === false) throw usageError(`${path} is in the way: it is not an ordinary file.`)
    const twin = targets.get(resolved(path))
    if (twin !== undefined) throw usageError(`${twin} and ${path} are links to one file.`)
    targets.set(resolved(path), path)
    refuseOverwrite(path, flags, kept, streams)
    checkWritable(path, dirname(missingFolders(folder).at(-1) ?? resolved(path)))
  }
  return { inWords: `the folder ${output}`, isTerminal: false, names, paths: [...targets.keys()], folder }
}

export function standardOutput(flags: Flags, kept: readonly KeptFile[], streams: Streams): StreamDestination {
  const { stdout } = streams
  refuseOverwrite(stdout.fd, flags, kept, streams)
  const file = statsOf(stdout.fd)?.isFile() ? stdout.fd : undefined
  return streamAt('standard output', stdout.isTTY ?? false, async (chunks) => {
    for await (const chunk of chunks) {
      // Node's own stream ignores a write that a full disk cuts short. `writeFileSync` goes on with the rest, and fails.
      if (file !== undefined) fs.writeFileSync(file, chunk)
      else await new Promise<void>((done, fail) => stdout.write(chunk, (error) => (error ? fail(error) : done())))
    }
    // With a ledger, the staged copy is removed next, so this one must outlast a power cut.
    if (file !== undefined && flags.ledger !== undefined) fs.fsyncSync(file)
  })
}

export function isStandardOutput(path: string): boolean {
  return path === '-' || path === '/dev/stdout'
}

function streamAt(
  inWords: string,
  isTerminal: boolean,
  write: (chunks: Iterable<string> | AsyncIterable<string>) => Promise<void>,
): StreamDestination {
  return {
    inWords,
    isTerminal,
    async write(chunks) {
      try {
        await write(chunks)
        return true
      } catch (error) {
        const { code } = error as NodeJS.ErrnoException
        if (code === 'EPIPE' || code === 'ECONNRESET') return false
        throw ioError(`write to ${inWords}`, error)
      }
    },
  }
}

/** `output` is a path or a file descriptor. */
function refuseOverwrite(
  output: string | number | undefined,
  { ledger }: Flags,
  kept: readonly KeptFile[],
  { stdin }: Streams,
): void {
  const existing = statsOf(output)
  for (const [role, other] of ledger === undefined ? kept : [...kept, ['the ledger', ledger]]) {
    const isSame = existing
      ? isSameFile(existing, statsOf(other === '-' ? stdin.fd : other))
      : typeof output === 'string' && resolved(output) === resolved(other)
    if (isSame) throw usageError(`The output would overwrite ${role}. Write it to another file.`)
  }
}

/** Checks that `path` may be written if it exists, and `holder` in any case. */
function checkWritable(path: string, holder: string): void {
  try {
    if (fs.statSync(path, { throwIfNoEntry: false })) fs.accessSync(path, fs.constants.W_OK)
    fs.accessSync(holder, fs.constants.W_OK)
  } catch (error) {
    throw ioError(`write ${path}`, error)
  }
}

/** The absolute path with its links followed, as far as it exists. */
export function resolved(path: string): string {
  try {
    return fs.realpathSync.native(path)
  } catch {
    return dirname(path) === path ? resolve(path) : join(resolved(dirname(path)), basename(path))
  }
}

/** The folder and its parents, for as long as they do not exist. */
export function missingFolders(folder: string): string[] {
  return statsOf(folder) || folder === dirname(folder) ? [] : [folder, ...missingFolders(dirname(folder))]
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
