// A report as a folder with a CSV file for each table. All of the files appear, or none.
import { mkdirSync, rmdirSync } from 'node:fs'
import { dirname, join, resolve, sep } from 'node:path'
import { ioError, usageError } from '../errors.js'
import { type KeptFile, prepareDestination, statsOf } from '../output/destination.js'
import { replaceFiles, resolved } from '../output/replace.js'
import type { Streams } from '../session.js'

/** Checks all that can be checked, leaving nothing behind, and gives the function that writes the tables. */
export function prepareFolder(
  folder: string,
  names: readonly string[],
  ledger: string | undefined,
  kept: readonly KeptFile[],
  streams: Streams,
): (tables: readonly Iterable<string>[]) => Promise<void> {
  const existing = statsOf(folder)
  if (existing ? !existing.isDirectory() : /\.(csv|tsv|gz|zip|parquet|xlsx?)$|^$/i.test(folder)) {
    throw usageError(`-o must name a folder, for a CSV file a table, or a .json file, but it is "${folder}".`)
  }
  if (ledger !== undefined && `${resolved(resolve(folder))}${sep}`.startsWith(`${resolved(resolve(ledger))}${sep}`)) {
    throw usageError('The output would overwrite the ledger. Write it to another folder.')
  }
  const paths = names.map((name) => join(folder, `${name}.csv`))
  const removeFolder = makeFolder(folder)
  try {
    const targets = new Map<string, string>()
    for (const path of paths) {
      if (statsOf(path)?.isFile() === false) throw usageError(`${path} is in the way: it is not an ordinary file.`)
      const twin = targets.get(resolved(path))
      if (twin !== undefined) throw usageError(`${twin} and ${path} are links to one file.`)
      targets.set(resolved(path), path)
      prepareDestination({ output: path, ledger }, kept, streams)
    }
  } finally {
    removeFolder()
  }

  return async (tables) => {
    const removeFolder = makeFolder(folder)
    try {
      await replaceFiles(paths.map((path, at) => ({ path, chunks: tables[at] })))
    } catch (error) {
      removeFolder()
      throw ioError(`write to ${folder}`, error)
    }
  }
}

/** Makes the folder and any parents that it lacks, and gives the function that removes just those. */
function makeFolder(folder: string): () => void {
  const made: string[] = []
  for (let path = resolve(folder); !statsOf(path) && path !== dirname(path); path = dirname(path)) made.push(path)
  const remove = (): void => {
    try {
      for (const path of made) if (statsOf(path)) rmdirSync(path)
    } catch {
      // Something else has put a file there since, so the folder stays.
    }
  }
  try {
    mkdirSync(folder, { recursive: true })
  } catch (error) {
    remove()
    throw ioError(`make the folder ${folder}`, error)
  }
  return remove
}
