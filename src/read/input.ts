// The bytes of a file, wherever they come from, with gzip undone.
import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { isBytes } from '../columns/key-text.js'
import { cannotRead, invalidFile } from './errors.js'

/** A file that has yet to be opened. */
export interface DataFile {
  /** What messages call it. */
  readonly name: string
  /** Its absolute path, if it is on disk. */
  readonly path?: string
  open(): Promise<Bytes>
}

/** Each chunk may be overwritten once the next is asked for. */
export type ByteChunks = AsyncIterable<Uint8Array>

/** Bytes that can be read in any order. */
export interface Slices {
  readonly byteLength: number
  slice(start: number, end?: number): Promise<ArrayBuffer>
}

export interface Bytes {
  readonly chunks: ByteChunks
  readonly slices?: Slices | undefined
  close?(): unknown
}

/** An open file. */
export interface Input extends Bytes, Omit<DataFile, 'open'> {
  /** The first 16 bytes, which `chunks` gives too. */
  readonly start: Uint8Array
}

/** Is told how far a file has been read: `done` is a part of `total`, or else a number of bytes. */
export type OnProgress = (name: string, done: number, total: number | undefined) => void

export const CHUNK_BYTES: number = 2 ** 20
const SIGNATURE_BYTES = 16
const UNNAMED = 'the file'

export function fileOfBlob(blob: Blob): DataFile {
  const slice = (start: number, end?: number): Promise<ArrayBuffer> => blob.slice(start, end).arrayBuffer()
  return fileOfSlices((blob as File).name || UNNAMED, { byteLength: blob.size, slice })
}

export function fileOfBytes(bytes: Uint8Array): DataFile {
  const slice = async (start: number, end?: number): Promise<ArrayBuffer> =>
    new Uint8Array(bytes.subarray(start, end)).buffer
  return fileOfSlices(UNNAMED, { byteLength: bytes.length, slice })
}

function fileOfSlices(name: string, slices: Slices): DataFile {
  async function* chunks(): AsyncGenerator<Uint8Array> {
    for (let at = 0; at < slices.byteLength; at += CHUNK_BYTES)
      yield new Uint8Array(await slices.slice(at, at + CHUNK_BYTES))
  }
  return { name, open: async () => ({ chunks: chunks(), slices }) }
}

export function fileOfStream(stream: ReadableStream<Uint8Array> | ByteChunks, name: string = UNNAMED): DataFile {
  return { name, open: async () => ({ chunks: 'getReader' in stream ? chunksOf(stream) : stream }) }
}

/** Not every browser can iterate over a stream. */
async function* chunksOf(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = stream.getReader()
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value
  } finally {
    reader.cancel().catch(() => {})
  }
}

/** Keeps the file open while `work` runs. */
export async function withInput<Result>(
  file: DataFile,
  onProgress: OnProgress | undefined,
  work: (input: Input) => Promise<Result>,
): Promise<Result> {
  const { name, path } = file
  const fail = (error: unknown): Promise<never> => Promise.reject(cannotRead(name, error))
  const bytes = await file.open().catch(fail)
  const size = bytes.slices?.byteLength

  async function* checked(): AsyncGenerator<Uint8Array> {
    let done = 0
    try {
      for await (const chunk of bytes.chunks) {
        if (!isBytes(chunk))
          throw new LaplaceError('INVALID_INPUT', `A stream must give bytes, but it gave ${describeType(chunk)}.`)
        done += chunk.length
        onProgress?.(name, done, size)
        yield chunk
      }
    } catch (error) {
      throw cannotRead(name, error)
    }
  }

  const stored = checked()
  try {
    const outer = await peek(stored, SIGNATURE_BYTES)
    if (outer.start[0] === 0x1f && outer.start[1] === 0x8b) {
      return await work({ name, path, ...(await peek(gunzip(outer.chunks, name), SIGNATURE_BYTES)) })
    }
    const { slices } = bytes
    const slice: Slices['slice'] = (start, end) => (slices as Slices).slice(start, end).catch(fail)
    return await work({ name, path, ...outer, slices: slices && { byteLength: slices.byteLength, slice } })
  } finally {
    // This waits behind any read that is under way, and a pipe may never answer that.
    stored.return(undefined).catch(() => {})
    await bytes.close?.()
  }
}

async function* gunzip(chunks: ByteChunks, name: string): AsyncGenerator<Uint8Array> {
  let failure: unknown
  // A source may reuse its buffer before the decompressor has read it.
  async function* copies(): AsyncGenerator<Uint8Array<ArrayBuffer>> {
    try {
      for await (const chunk of chunks) yield new Uint8Array(chunk)
    } catch (error) {
      failure = error
      throw error
    }
  }
  // The web's decompressor refuses gzip files that were joined end to end, as logs often are. Node's own reads them.
  const { process } = globalThis
  const zlib = process?.getBuiltinModule?.('node:zlib')
  try {
    if (zlib) yield* process.getBuiltinModule('node:stream').pipeline(copies(), zlib.createGunzip(), () => {})
    else yield* decompressed(copies())
  } catch (error) {
    const joined = zlib ? '' : ', or is several that were joined'
    throw failure ?? invalidFile(`${name} is a gzip file that is damaged or cut short${joined}.`, error)
  }
}

function decompressed(chunks: AsyncIterable<Uint8Array<ArrayBuffer>>): ByteChunks {
  const { readable, writable } = new DecompressionStream('gzip')
  const writer = writable.getWriter()
  async function feed(): Promise<void> {
    for await (const chunk of chunks) await writer.write(chunk)
    await writer.close()
  }
  feed().catch((error) => writer.abort(error).catch(() => {}))
  return chunksOf(readable)
}

/** The first `length` bytes, or all if there are fewer, and all the chunks from the start. */
export async function peek(source: ByteChunks, length: number): Promise<{ start: Uint8Array; chunks: ByteChunks }> {
  const iterator = source[Symbol.asyncIterator]()
  const start = new Uint8Array(length)
  let [filled, rest]: [number, Uint8Array] = [0, start.subarray(length)]
  while (filled < length) {
    const { done, value } = await iterator.next()
    if (done) break
    start.set(value.subarray(0, length - filled), filled)
    rest = value.subarray(length - filled)
    filled = Math.min(filled + value.length, length)
  }
  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield start.subarray(0, filled)
    yield rest
    yield* { [Symbol.asyncIterator]: () => iterator }
  }
  return { start: start.subarray(0, filled), chunks: chunks() }
}
