// Files appear whole, and all together, or not at all.
import { randomUUID } from 'node:crypto'
import { closeSync, openSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs'
import { open, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'

export interface NewFile {
  /** Its folder must exist. A link is followed, and a file that is replaced keeps its permissions. */
  readonly path: string
  readonly chunks: Iterable<string>
}

interface Move {
  readonly from: string
  readonly to: string
}

/** Writes each to a temporary file beside it, and renames them once all are on disk. */
export async function replaceFiles(files: readonly NewFile[]): Promise<void> {
  const moves = files.map(({ path }) => resolved(path)).map((to) => ({ from: temporaryBeside(to), to }))
  const removeTemporaries = (): void => {
    for (const { from } of moves) rmSync(from, { force: true })
  }
  const stopWatching = (await import('signal-exit')).onExit(removeTemporaries)
  try {
    for (const [at, { chunks }] of files.entries()) await writeTemporary(moves[at], chunks)
    renameAll(moves)
  } finally {
    removeTemporaries()
    stopWatching()
  }
}

/** The path with its links followed, as far as it exists. */
export function resolved(path: string): string {
  try {
    return realpathSync(path)
  } catch {
    return dirname(path) === path ? path : join(resolved(dirname(path)), basename(path))
  }
}

export function temporaryBeside(target: string): string {
  return join(dirname(target), `.laplace-dp-${randomUUID()}.tmp`)
}

async function writeTemporary({ from, to }: Move, chunks: Iterable<string>): Promise<void> {
  const replaced = statSync(to, { throwIfNoEntry: false })
  // It is made at once, so that a signal cannot come between the request and the file.
  closeSync(openSync(from, 'wx', replaced && 0o600))
  const file = await open(from, 'r+')
  try {
    await writeFile(file, chunks)
    if (replaced) await file.chmod(replaced.mode & 0o777)
    await file.sync()
  } finally {
    await file.close()
  }
}

/** Nothing here waits, so no signal that can be caught comes between two renames. */
function renameAll(moves: readonly Move[]): void {
  const done: Move[] = []
  const setAside: string[] = []
  const rename = (move: Move): void => {
    renameSync(move.from, move.to)
    done.push(move)
  }
  try {
    for (const move of moves) {
      // An old file is kept for as long as a later rename can fail.
      if (move !== moves.at(-1) && statSync(move.to, { throwIfNoEntry: false })?.isFile()) {
        const aside = temporaryBeside(move.to)
        rename({ from: move.to, to: aside })
        setAside.push(aside)
      }
      rename(move)
    }
  } catch (error) {
    for (const { from, to } of done.reverse()) renameSync(to, from)
    throw error
  }
  for (const path of setAside) rmSync(path)
}
