// From the paths and flags on the command line to the reader of files.

import * as fs from 'node:fs/promises'
import * as path from 'node:path'
import type { LaplaceError } from '../../base/errors.js'
import type { Spell } from '../../base/options.js'
import { type DataFile, type Input, withInput } from '../../read/input.js'
import type { Settings } from '../../read/options.js'
import { fileAt, filesAt } from '../../read/paths.js'
import { type FileTarget, type RowCounts, readFiles } from '../../read/read-files.js'
import { usageError } from '../errors.js'
import { isSameFile, type KeptFile, statsOf } from '../output/destination.js'
import type { Session, Streams } from '../session.js'

export const STANDARD_INPUT = '-'

/** The private files, and what the flags say about reading them. */
export interface Source {
  readonly files: readonly DataFile[]
  readonly settings: Settings
}

/** Reads the whole input into a target. */
export type Read = (target: FileTarget) => Promise<unknown>

/** Writes an option of the reader as its flag. */
export const spellFlag: Spell = (option, value) => {
  const name = option === 'missingMarkers' ? 'missingMarker' : option
  const flag = `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`
  if (value === undefined || value === true) return flag
  return /^[\w-]+$/.test(String(value)) ? `${flag} ${value}` : `${flag} '${value}'`
}

export function nameOf(given: string): string {
  return given === STANDARD_INPUT ? 'standard input' : given
}

const standardInput = ({ stdin }: Streams): DataFile => ({
  name: nameOf(STANDARD_INPUT),
  open: async () => ({ chunks: stdin, close: () => stdin.destroy() }),
})

/** The files that some paths and patterns name. No data is read. */
export async function filesOf(paths: readonly string[], streams: Streams): Promise<DataFile[]> {
  if (paths.length === 0 && streams.stdin.isTTY) throw usageError('Name the file to read, or pipe it in.')
  const named = paths.filter((given) => given !== STANDARD_INPUT)
  if (named.length === 0) return [standardInput(streams)]
  if (named.length < paths.length) throw usageError('Give standard input or files, not both.')
  try {
    return await filesAt(named, { fs, path })
  } catch (error) {
    if ((error as LaplaceError).code !== 'IO_FAILED') throw error
    // A retry of a release that was paid for needs no data, so a file that is gone is an error only once it is opened.
    return named.map((name) => ({ name, path: name, open: () => Promise.reject(error) }))
  }
}

/** The files of the input and of keys, which the output must not overwrite. */
export function keptFiles({ files }: Source, keyFiles: readonly string[] = []): KeptFile[] {
  return [
    ...files.map((file): KeptFile => ['the input', file.path ?? STANDARD_INPUT]),
    ...keyFiles.map((file): KeptFile => ['a file of keys', file]),
  ]
}

/** Whether a path names one of the private files, under any name. */
export function isAmong(files: readonly DataFile[], given: string, { stdin }: Streams): boolean {
  if (given === STANDARD_INPUT && files.some((file) => file.path === undefined)) return true
  const stats = statsOf(given === STANDARD_INPUT ? stdin.fd : given)
  return files.some((file) => isSameFile(stats, statsOf(file.path ?? stdin.fd)))
}

/** Keeps a public file, such as a plan or a list of keys, open while `work` runs. */
export function withPublicFile<Result>(
  given: string,
  { streams }: Session,
  work: (input: Input) => Promise<Result>,
): Promise<Result> {
  return withInput(given === STANDARD_INPUT ? standardInput(streams) : fileAt(given, { fs, path }), undefined, work)
}

export async function readSource(source: Source, target: FileTarget, session: Session): Promise<RowCounts> {
  const { progress, warnings } = session
  try {
    return await readFiles(target, source.files, source.settings, {
      warnings,
      onProgress: (name, done, total) => progress.show(`Reading ${name}`, done, total),
    })
  } finally {
    progress.clear()
  }
}
