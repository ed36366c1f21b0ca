// Opens a file or standard input, and undoes gzip.
import { open } from 'node:fs/promises'
import { pipeline, Readable } from 'node:stream'
import { createGunzip } from 'node:zlib'
import type { AsyncBuffer } from 'hyparquet'
import { type Input, prepend } from '../../read/table.js'
import { invalidFile, ioError } from '../errors.js'
import type { Session } from '../session.js'

export const STANDARD_INPUT = '-'
/** Small enough that a chunk's rows die in the young generation. */
const CHUNK_BYTES = 65_536
const READ_BYTES = 4 * CHUNK_BYTES
const SIGNATURE_BYTES = 16

export function nameOf(path: string): string {
  return path === STANDARD_INPUT ? 'standard input' : path
}

/** Keeps the file open while `work` runs. */
export async function withBytes<Result>(
  path: string,
  { streams, progress }: Session,
  work: (input: Input) => Promise<Result>,
): Promise<Result> {
  const name = nameOf(path)
  const { stream, size } = path === STANDARD_INPUT ? { stream: streams.stdin, size: undefined } : await openFile(path)

  async function* stored(): AsyncGenerator<Buffer> {
    let read = 0
    try {
      for await (const chunk of stream) {
        read += chunk.length
        progress.show(`Reading ${name}`, read, size)
        for (let at = 0; at < chunk.length; at += CHUNK_BYTES) yield chunk.subarray(at, at + CHUNK_BYTES)
      }
    } catch (error) {
      throw ioError(`read ${name}`, error)
    }
  }

  try {
    const outer = await peek(stored())
    const isGzip = outer.start[0] === 0x1f && outer.start[1] === 0x8b
    const { start, chunks } = isGzip ? await peek(gunzip(outer.chunks, name)) : outer
    const randomAccess = async (): Promise<AsyncBuffer> => {
      const file = await (await import('hyparquet')).asyncBufferFromFile(path)
      const fail = (error: unknown): Promise<never> => Promise.reject(ioError(`read ${name}`, error))
      return { ...file, slice: (from, to) => Promise.resolve(file.slice(from, to)).catch(fail) }
    }
    return await work({ name, start, chunks, randomAccess: size === undefined || isGzip ? undefined : randomAccess })
  } finally {
    stream.destroy()
    progress.clear()
  }
}

async function openFile(path: string): Promise<{ stream: Readable; size: number | undefined }> {
  try {
    const file = await open(path)
    const stats = await file.stat()
    if (stats.isDirectory()) {
      await file.close()
      throw invalidFile(`${path} is a folder, not a file.`)
    }
    const size = stats.isFile() ? stats.size : undefined
    return { stream: file.createReadStream({ highWaterMark: READ_BYTES }), size }
  } catch (error) {
    throw ioError(`read ${path}`, error)
  }
}

async function* gunzip(chunks: AsyncIterable<Buffer>, name: string): AsyncGenerator<Buffer> {
  try {
    // A failure at any stage destroys the last stream, and so is thrown here.
    yield* pipeline(Readable.from(chunks, { highWaterMark: 1 }), createGunzip({ chunkSize: CHUNK_BYTES }), () => {})
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith('Z_')) throw error
    throw invalidFile(`${name} is a gzip file that is damaged or cut short.`, error)
  }
}

async function peek(source: AsyncGenerator<Buffer>): Promise<{ start: Buffer; chunks: AsyncIterable<Buffer> }> {
  let first = Buffer.alloc(0)
  while (first.length < SIGNATURE_BYTES) {
    const next = await source.next()
    if (next.done) break
    first = Buffer.concat([first, next.value])
  }
  return { start: first.subarray(0, SIGNATURE_BYTES), chunks: prepend(first, source) }
}
