import type { Input } from '../../src/read/table.js'

const CHUNK_BYTES = 2 ** 18

/** A file as the reader takes it. `onProgress` is told the part that has been read. */
export async function inputOf(file: File, onProgress?: (part: number) => void): Promise<Input> {
  const bytesAt = async (at: number, length: number): Promise<Uint8Array> =>
    new Uint8Array(await file.slice(at, at + length).arrayBuffer())
  async function* chunks(): AsyncGenerator<Uint8Array> {
    for (let at = 0; at < file.size; at += CHUNK_BYTES) {
      if (at > 0) onProgress?.(at / file.size)
      yield bytesAt(at, CHUNK_BYTES)
    }
  }
  return { name: 'the file', start: await bytesAt(0, 16), chunks: chunks() }
}
