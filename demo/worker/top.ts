// The names of a file's columns, and its first rows. `readInto` must be told the names and cannot list them, so this
// calls the parts of the reader that it is made of.
import type { ReadOptions } from 'laplace-dp/files'
import { spellOption } from '../../src/base/options.js'
import { valueAt } from '../../src/columns/column.js'
import { findHeader } from '../../src/read/delimited/header.js'
import { filledWidth } from '../../src/read/delimited/parser.js'
import { readDelimited } from '../../src/read/delimited/rows.js'
import { fileOfBlob, withInput } from '../../src/read/input.js'
import { contentsOf } from '../../src/read/open.js'
import { readSettings } from '../../src/read/options.js'
import type { Request } from '../../src/read/raw.js'
import { type Lines, markedEncoding } from '../../src/read/text.js'
import { forTheCommand } from './plain-words.js'

/** More than are shown, since the page's questions look at them too. */
const FIRST_ROWS = 200

export interface HeaderLine {
  readonly line: number
  readonly separator: string
  /** A name may be empty, or the same as another. */
  readonly fields: readonly string[]
  /** The fields up to the last that holds anything. */
  readonly names: readonly string[]
}

function requestOf(options: ReadOptions): Request {
  const settings = readSettings(options, spellOption)
  return { wanted: [], settings, findsTotals: false, isOneOfMany: false, warnings: new Set() }
}

export class Top {
  private constructor(
    private readonly text: Lines,
    private readonly options: ReadOptions,
    /** The encoding that a BOM names. */
    readonly marked: string | undefined,
  ) {}

  /** The file stays open while `work` runs. */
  static read<Result>(body: Blob, options: ReadOptions, work: (top: Top) => Promise<Result>): Promise<Result> {
    return withInput(fileOfBlob(body), undefined, async (input) => {
      const contents = await contentsOf(input, requestOf(options).settings)
      if (contents.format !== 'delimited') throw forTheCommand(contents.format === 'parquet' ? 'is Parquet' : 'is JSON')
      return work(new Top(contents.lines, options, markedEncoding(input.start)))
    })
  }

  get lines(): readonly string[] {
    return this.text.top
  }

  /** Reads a line as the header. The default is the first that is not blank or a comment. */
  headerOn(given?: number): HeaderLine {
    const line = given ?? (findHeader(this.text, requestOf(this.options)).line as number)
    const { separator, names } = findHeader(this.text, requestOf({ ...this.options, headerLine: line }))
    return { line, separator, fields: names, names: names.slice(0, filledWidth(names)) }
  }

  /** It can be called once. It keeps any row that repeats the header, and shows a short one with blanks. */
  async firstRows(options: ReadOptions): Promise<string[][]> {
    const request = requestOf(options)
    const header = findHeader(this.text, request)
    const unmatched = header.names.map(() => '\n')
    const everyColumn = { ...header, names: unmatched, places: [...unmatched.keys()], leastFields: 0 }
    const firstRows: string[][] = []
    for await (const { rows, columns } of readDelimited(this.text, request, everyColumn).parts) {
      for (let row = 0; row < rows && firstRows.length < FIRST_ROWS; row++) {
        firstRows.push(columns.map((column) => String(valueAt([column], row) ?? '').trim()))
      }
      if (firstRows.length === FIRST_ROWS) break
    }
    return firstRows
  }
}
