// Reads the columns in use from the whole file, field by field as the command does.
import { SPACES } from '../../src/read/fields.js'
import { type ListedKeys, listedKeys } from '../../src/read/listed-keys.js'
import { openTable } from '../../src/read/open.js'
import { type Column, type Field, readRecords } from '../../src/read/records.js'
import type { Batch } from '../../src/read/table.js'
import type { Opened } from '../shared/messages.js'
import type { Settings } from '../shared/settings.js'
import { inputOf } from './input.js'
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
function listedNumbers(publicKeys: readonly string[]): ListedKeys | undefined {
  const numbers = publicKeys.filter((key) => /^-?\d[\d.,]*$/.test(key))
  return numbers.length > 0 ? listedKeys(numbers) : undefined
}

function fieldsOf({ columns: { key, unit, value }, publicKeys }: Settings): Map<keyof Rows, Field> {
  const fields = new Map<keyof Rows, Field>()
  fields.set('key', { column: key, type: 'key', required: false, listed: listedNumbers(publicKeys) })
  if (unit !== undefined) fields.set('unit', { column: unit, type: 'unit', required: false })
  if (value !== undefined) fields.set('value', { column: value, type: 'number', required: false })
  return fields
}

/** Whether trimming, and `Number` for a number, give what the reader gave. */
function isReadPlainly(raw: ArrayLike<unknown>, read: Column): boolean {
  const isNumeric = read instanceof Float64Array
  for (let row = 0; row < read.length; row++) {
    const text = (raw[row] as string).trim() || null
    if (!Object.is(read[row], isNumeric ? Number(text ?? Number.NaN) : text)) return false
  }
  return true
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
    const byJob = fieldsOf(settings)
    const fields = JSON.stringify([...byJob], (_, part) => (part instanceof Set ? [...part] : part))
    if (this.last?.fields !== fields) this.last = { fields, data: this.readFile(byJob) }
    return this.last.data
  }

  private async readFile(byJob: ReadonlyMap<keyof Rows, Field>): Promise<Data> {
    const { dialect, missingMarkers } = this.opened
    const [jobs, fields] = [[...byJob.keys()], [...byJob.values()]]
    const warnings = new Set<string>()
    const wanted = fields.map(({ column }) => column)
    const table = await openTable(await inputOf(this.file, this.onProgress), wanted, dialect, { warnings })
    let raw: Batch
    async function* watched(): AsyncGenerator<Batch> {
      for await (raw of table.batches) yield raw
    }
    const batches: Rows[] = []
    let isPlain = dialect.separator !== SPACES
    let rows = 0
    const options = { dialect, where: [], missingMarkers, skipMissing: false }
    await readRecords({ ...table, batches: watched() }, fields, options, warnings, (records) => {
      rows += records.rows
      if (rows > MOST_ROWS) throw forTheCommand('has over ten million rows')
      // Only Parquet gives Arrow vectors.
      const columns = records.columns as readonly Column[]
      isPlain &&= columns.every((column, place) => isReadPlainly(raw.columns[place], column))
      batches.push(Object.fromEntries(jobs.map((job, place) => [job, columns[place]])) as Rows)
    })
    return { batches, warnings: [...warnings], isPlain: isPlain && warnings.size === 0 }
  }
}
