// Tells a file's format from its name and its first bytes.
import { invalidFile } from './errors.js'
import type { Input } from './input.js'

/** Formats that are not read, by their first bytes, with the way out. */
const FOREIGN_FORMATS: readonly (readonly [signature: string, advice: string])[] = [
  ['PK\x03\x04', 'is a ZIP archive or an Excel workbook. Unpack it, or save the sheet as CSV'],
  ['\xd0\xcf\x11\xe0', 'is an Excel workbook. Save the sheet as CSV'],
  ['\x1f\x8b', 'is compressed with gzip. Unpack it'],
  ['\x28\xb5\x2f\xfd', 'is compressed with Zstandard. Pipe it through zstd -dc'],
  ['\xfd7zXZ\0', 'is compressed with xz. Pipe it through xz -dc'],
  ['BZh91AY', 'is compressed with bzip2. Pipe it through bzip2 -dc'],
  ['ARROW1\0', 'is an Arrow file. Save it as Parquet'],
  ['SQLite format 3\0', 'is an SQLite database. Export the table as CSV'],
  ['\xff\xfe\0\0', 'is in UTF-32. Save it as UTF-8'],
  ['\0\0\xfe\xff', 'is in UTF-32. Save it as UTF-8'],
]

export function extensionOf(name: string): string | undefined {
  return /\.(\w+)(\.gz)?$/i.exec(name)?.[1].toLowerCase()
}

/** Throws for a format that is known and cannot be read. */
export function formatOf({ name, start }: Input): 'parquet' | 'text' {
  const signature = String.fromCharCode(...start)
  const foreign = FOREIGN_FORMATS.find(([first]) => signature.startsWith(first))
  if (foreign) throw invalidFile(`${name} ${foreign[1]}.`)
  const isNamedParquet = extensionOf(name) === 'parquet'
  // A header may start with PAR1 or PARENT, but no control code follows.
  const isBinary = (bytes: Uint8Array): boolean => bytes.some((byte) => byte < 32 && ![9, 10, 13].includes(byte))
  if (signature.startsWith('PAR1') && isBinary(start.subarray(4, 5))) return 'parquet'
  if (signature.startsWith('PARE') && (isNamedParquet || isBinary(start))) {
    throw invalidFile(`${name} is an encrypted Parquet file. Decrypt it with the program that wrote it.`)
  }
  if (isNamedParquet) throw invalidFile(`${name} is empty or damaged: it does not start as Parquet files do.`)
  return 'text'
}
