// Reads the columns in use from the whole file, field by field as the command does.

import type { KeyList } from '../../src/columns/batch.js'
import { ABSENT, type Column, valueAt } from '../../src/columns/column.js'
import type { Need } from '../../src/columns/target.js'
import { SPACES } from '../../src/read/delimited/parser.js'
import type { FileBatch } from '../../src/read/file-batch.js'
import { readFiles } from '../../src/read/read-files.js'
import type { Opened } from '../shared/messages.js'
import type { Settings } from '../shared/settings.js'
import { dataFileOf, settingsOf } from './input.js'
import { forTheCommand } from './open.js'

const MOST_ROWS = 10_000_000

/** Some rows. The columns go by their jobs, and not by their names in the file. */
export type Rows = {
  readonly key: (string | null)[]
  readonly unit?: (string | null)[]
  readonly value?: Float64Array
}

export interface Data {
  readonly batches: readonly Rows[]
  readonly warnings: readonly string[]
  readonly isPlain: boolean
}

/** Listed keys change the reading only where a number may be spelled in two ways, such as 13 and 13.0. */
function listedNumbers(publicKeys: readonly string[]): string[] {
  return publicKeys.filter((key) => /^-?\d[\d.,]*$/.test(key))
}

function textsOf(column: Column, rows: number): (string | null)[] {
  return Array.from({ length: rows }, (_, row) => valueAt(column, row) as string | null)
}

function keysOf(batch: FileBatch, name: string, list: KeyList): (string | null)[] {
  const texts = textsOf(batch.keys(name), batch.rows)
  if (list.keys.length === 0) return texts
  const ids = Int32Array.from(texts, (text) => list.idOf(text ?? ''))
  batch.rematch(name, list, ids)
  return texts.map((text, row) => (ids[row] === ABSENT ? text : (list.keys[ids[row]] as string)))
}

/** Whether trimming, and `Number` for a number, give what the reader gave. */
function isReadPlainly(trimmed: readonly string[], read: ArrayLike<unknown>): boolean {
  const isNumeric = read instanceof Float64Array
  return trimmed.every((text, row) => Object.is(read[row], isNumeric ? Number(text || Number.NaN) : text || null))
}

/** Keeps the columns that were last read, until others are asked for. */
export class ColumnCache {
  private last: { fields: string; data: Promise<Data> } | undefined

  constructor(
    private readonly file: File,
    private readonly opened: Opened,
    private readonly onProgress: (part: number) => void,
  ) {}

  read(settings: Settings): Promise<Data> {
    const listed = listedNumbers(settings.publicKeys)
    const fields = JSON.stringify([settings.columns, listed])
    if (this.last?.fields !== fields) this.last = { fields, data: this.readFile(settings.columns, listed) }
    return this.last.data
  }

  private async readFile(columns: Settings['columns'], listed: readonly string[]): Promise<Data> {
    const { dialect, missingMarkers } = this.opened
    const { key, unit, value } = columns
    const places = new Map(listed.map((text, place) => [text, place]))
    const list: KeyList = { keys: listed, idOf: (text) => places.get(text) ?? ABSENT }
    const needs: Need[] = [{ column: key, as: 'key' }]
    if (unit !== undefined) needs.push({ column: unit, as: 'unit' })
    if (value !== undefined) needs.push({ column: value, as: 'number' })
    const warnings = new Set<string>()
    const batches: Rows[] = []
    let isPlain = dialect.separator !== SPACES
    let count = 0
    function add(batch: FileBatch): void {
      count += batch.rows
      if (count > MOST_ROWS) throw forTheCommand('has over ten million rows')
      const rows: Rows = {
        key: keysOf(batch, key, list),
        ...(unit !== undefined && { unit: textsOf(batch.units(unit), batch.rows) }),
        ...(value !== undefined && { value: batch.numbers(value) }),
      }
      isPlain &&= Object.entries(rows).every(([job, read]) =>
        isReadPlainly(batch.labels(columns[job as keyof Rows] as string), read),
      )
      batches.push(rows)
    }
    await readFiles({ needs, add }, [dataFileOf(this.file)], settingsOf(dialect, missingMarkers), {
      warnings,
      onProgress: (_, done, total = done) => this.onProgress(done / total),
    })
    return { batches, warnings: [...warnings], isPlain: isPlain && warnings.size === 0 }
  }
}
