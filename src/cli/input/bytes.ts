// Opens a file or standard input, and undoes gzip.
import { open } from 'node:fs/promises'
import { pipeline, Readable } from 'node:stream'
import { createGunzip } from 'node:zlib'
import { invalidFile, ioError } from '../errors.js'
import type { Session } from '../session.js'

export const STANDARD_INPUT = '-'
/** Small enough that a chunk's rows die in the young generation. */
const CHUNK_BYTES = 65_536
const READ_BYTES = 4 * CHUNK_BYTES
const SIGNATURE_BYTES = 16

/** Formats that are not read, by their first bytes, with the way out. */
const FOREIGN_FORMATS: readonly (readonly [signature: string, advice: string])[] = [
  ['504b0304', 'is a ZIP archive or an Excel workbook. Unpack it, or save the sheet as CSV'],
  ['d0cf11e0', 'is an Excel workbook. Save the sheet as CSV'],
  ['28b52ffd', 'is compressed with Zstandard. Pipe it through zstd -dc'],
  ['fd377a585a00', 'is compressed with xz. Pipe it through xz -dc'],
  ['425a6839314159', 'is compressed with bzip2. Pipe it through bzip2 -dc'],
  ['4152524f573100', 'is an Arrow file. Save it as Parquet'],
  ['53514c69746520666f726d6174203300', 'is an SQLite database. Export the table as CSV'],
  ['fffe0000', 'is in UTF-32. Save it as UTF-8'],
  ['0000feff', 'is in UTF-32. Save it as UTF-8'],
]

export interface Bytes {
  /** What messages call it. */
  readonly name: string
  /** The first few bytes, which `chunks` gives too. */
  readonly start: Buffer
  readonly chunks: AsyncIterable<Buffer>
  /** Whether the bytes can also be read from the path, in any order. */
  readonly seekable: boolean
  close(): void
}

export function nameOf(path: string): string {
  return path === STANDARD_INPUT ? 'standard input' : path
}

export async function openBytes(path: string, { streams, progress }: Session): Promise<Bytes> {
  const name = nameOf(path)
  const { stream, size } = path === STANDARD_INPUT ? { stream: streams.stdin, size: undefined } : await openFile(path)
  const close = (): void => void stream.destroy()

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
    const foreign = FOREIGN_FORMATS.find(([signature]) => start.toString('hex').startsWith(signature))
    if (foreign) throw invalidFile(`${name} ${foreign[1]}.`)
    return { name, start, chunks, seekable: size !== undefined && !isGzip, close }
  } catch (error) {
    close()
    throw error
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

async function peek(source: AsyncGenerator<Buffer>): Promise<Pick<Bytes, 'start' | 'chunks'>> {
  let first = Buffer.alloc(0)
  while (first.length < SIGNATURE_BYTES) {
    const next = await source.next()
    if (next.done) break
    first = Buffer.concat([first, next.value])
  }
  return { start: first.subarray(0, SIGNATURE_BYTES), chunks: prepend(first, source) }
}

export async function* prepend<Item>(first: Item, rest: AsyncIterable<Item>): AsyncGenerator<Item> {
  yield first
  yield* rest
}
