// From paths and patterns to files on disk. Node's modules are handed in, so that this bundles for a browser too.
import type { BigIntStats } from 'node:fs'
import type * as fsModule from 'node:fs/promises'
import type * as pathModule from 'node:path'
import { LaplaceError } from '../base/errors.js'
import { conflict } from '../base/options.js'
import { cannotRead } from './errors.js'
import { type Bytes, CHUNK_BYTES, type DataFile } from './input.js'

export interface Disk {
  readonly fs: typeof fsModule
  readonly path: typeof pathModule
}

const WILDCARD = /[*?[]/

/**
 * The files that have these names or, where none has, that match them as patterns, in order. A file that is named twice,
 * as through a link, is listed once: its rows would otherwise count twice.
 */
export async function filesAt(patterns: readonly string[], disk: Disk): Promise<DataFile[]> {
  const files = new Map<string, DataFile>()
  for (const pattern of patterns) {
    const isPattern = WILDCARD.test(pattern) && !(await statsAt(pattern, disk).catch(() => undefined))
    let isMatched = false
    for (const name of isPattern ? await matchesOf(pattern, disk) : [pattern]) {
      const stats = await statsAt(name, disk)
      if (stats.isDirectory()) {
        if (isPattern) continue
        throw conflict(
          `${name} is a folder. For the files in it, give a pattern in quotes, such as '${name}/*.parquet'.`,
        )
      }
      isMatched = true
      const file = fileAt(name, disk)
      // Some file systems number no files.
      const identity = stats.ino === 0n ? (file.path as string) : `${stats.dev} ${stats.ino}`
      if (!files.has(identity)) files.set(identity, file)
    }
    if (!isMatched) throw new LaplaceError('IO_FAILED', `Cannot read ${pattern}: no file has or matches that name.`)
  }
  return [...files.values()]
}

function statsAt(name: string, { fs }: Disk): Promise<BigIntStats> {
  return fs.stat(name, { bigint: true }).catch((error) => Promise.reject(cannotRead(name, error)))
}

/** As in a shell, a wildcard matches no hidden name, and `**` follows no link. A folder that cannot be listed is an error. */
async function matchesOf(pattern: string, { fs, path }: Disk): Promise<string[]> {
  const { default: picomatch } = await import('picomatch/posix.js')
  const isAbsent = (error: NodeJS.ErrnoException): boolean => error.code === 'ENOENT' || error.code === 'ENOTDIR'

  async function under(place: string, [step, ...rest]: readonly string[]): Promise<string[]> {
    const fail = (error: NodeJS.ErrnoException): never[] | Promise<never> =>
      isAbsent(error) ? [] : Promise.reject(cannotRead(place, error))
    if (step === undefined) return fs.lstat(place).then(() => [place], fail)
    if (!WILDCARD.test(step)) return under(path.join(place, step), rest)
    const entries = await fs.readdir(place || '.', { withFileTypes: true }).catch(fail)
    // Only * ? and [ ] are special.
    const isMatch = picomatch(step.replace(/[(){}|+@\\]|^!/g, '\\$&'), { posix: true })
    const found = step === '**' ? [await under(place, rest.length > 0 ? rest : ['*'])] : []
    for (const entry of entries.filter(({ name }) => isMatch(name))) {
      const inner = path.join(place, entry.name)
      if (step !== '**') found.push(await under(inner, rest))
      else if (entry.isDirectory()) found.push(await under(inner, [step, ...rest]))
    }
    return found.flat()
  }

  const { root } = path.parse(pattern)
  return (await under(root, pattern.slice(root.length).split(path.sep === '/' ? '/' : /[/\\]/))).sort()
}

export function fileAt(name: string, { fs, path }: Disk): DataFile {
  async function open(): Promise<Bytes> {
    const file = await fs.open(name)
    const stats = await file.stat()
    const size = stats.isFile() ? stats.size : undefined

    /** The next chunk is read while this one is being used. Small files take small buffers. */
    async function* chunks(): AsyncGenerator<Uint8Array> {
      const buffers = [0, 1].map(() => new Uint8Array(Math.min(CHUNK_BYTES, 4096 + (size ?? CHUNK_BYTES))))
      const read = (turn: number): ReturnType<typeof file.read<Uint8Array>> =>
        file.read(buffers[turn & 1], 0, buffers[0].length, null)
      let next = read(0)
      for (let turn = 1; ; turn++) {
        const { buffer, bytesRead } = await next
        if (bytesRead === 0) return
        // A pipe is not read ahead, since the file cannot be closed while a read waits.
        const ahead = size === undefined ? undefined : read(turn)
        ahead?.catch(() => {})
        yield buffer.subarray(0, bytesRead)
        next = ahead ?? read(turn)
      }
    }

    async function slice(start: number, end = size as number): Promise<ArrayBuffer> {
      const bytes = new Uint8Array(Math.max(0, Math.min(end, size as number) - start))
      for (let at = 0; at < bytes.length; ) {
        const { bytesRead } = await file.read(bytes, at, Math.min(bytes.length - at, 2 ** 30), start + at)
        if (bytesRead === 0) throw new Error('it was cut short while it was being read')
        at += bytesRead
      }
      return bytes.buffer
    }

    return {
      chunks: chunks(),
      slices: size === undefined ? undefined : { byteLength: size, slice },
      close: () => file.close(),
    }
  }
  return { name, path: path.resolve(name), open }
}
