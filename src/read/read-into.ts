import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { spellOption } from '../base/options.js'
import { isBytes } from '../columns/key-text.js'
import { FILL, type Fill } from '../columns/target.js'
import { type DataFile, fileOfBlob, fileOfBytes, fileOfStream } from './input.js'
import { type ReadOptions, readSettings } from './options.js'
import { type Disk, filesAt } from './paths.js'
import { readFiles } from './read-files.js'

/** The bytes of a file or, in Node, a path or a pattern such as `'events/*.csv'`. */
export type FileContents = string | Blob | Uint8Array | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>

/** What a reading gives, beside the rows that it adds. */
export interface ReadResult {
  /** Things to check. They quote no value, but depend on the data, so they are **not for publishing**. */
  readonly warnings: string[]
}

/**
 * Reads CSV and its kin, JSON or Parquet, gzipped or not, into a histogram, a report or a chooser. It reads only the
 * columns that the target needs. Nothing is guessed: a file that could be read in two ways is an error, which names the
 * option that settles it. After a failure part way, the target refuses to release.
 *
 * @example
 * await readInto(report, 'events/*.csv', { where: ['age>=15'], missingMarkers: ['N'] })
 */
export async function readInto(
  target: { add(records: object): unknown; release(): unknown },
  source: FileContents | readonly FileContents[],
  options: ReadOptions = {},
): Promise<ReadResult> {
  const fill = (target as { [FILL]?: Fill } | undefined)?.[FILL]
  if (typeof fill !== 'function') {
    throw invalidInput(
      `readInto fills a histogram, a report or a chooser that has not been released, but got ${describeType(target)}.`,
    )
  }
  const settings = readSettings(options, spellOption)
  const warnings = new Set<string>()
  await fill(async (open, begin) => {
    const files = await filesOf(Array.isArray(source) ? source : [source])
    begin()
    await readFiles(open, files, settings, { warnings })
  })
  return { warnings: [...warnings] }
}

async function filesOf(sources: readonly unknown[]): Promise<DataFile[]> {
  if (sources.length === 0) throw invalidInput('readInto was given an empty list of files.')
  const paths = sources.filter((source) => typeof source === 'string')
  const others = [...new Set(sources)].filter((source) => typeof source !== 'string').map(fileOf)
  return paths.length > 0 ? [...(await filesAt(paths, disk())), ...others] : others
}

function fileOf(source: unknown): DataFile {
  if (isBytes(source)) return fileOfBytes(source)
  const shape = Object(source)
  if (typeof shape.arrayBuffer === 'function' && typeof shape.size === 'number') return fileOfBlob(shape)
  if ('getReader' in shape || Symbol.asyncIterator in shape) return fileOfStream(shape)
  throw invalidInput(
    `readInto reads a path, a Blob, a stream or a Uint8Array, or a list of those, but got ${describeType(source)}.`,
  )
}

/** Node's modules are asked for as it runs, so that a bundler for the browser meets no import of them. */
function disk(): Disk {
  const { process } = globalThis
  if (typeof process?.getBuiltinModule !== 'function') {
    throw invalidInput(
      'Text is read as a path, which needs Node 20.16 or later. Here, give a Blob, a stream or a Uint8Array.',
    )
  }
  return { fs: process.getBuiltinModule('node:fs/promises'), path: process.getBuiltinModule('node:path') }
}

function invalidInput(message: string): LaplaceError {
  return new LaplaceError('INVALID_INPUT', message)
}
