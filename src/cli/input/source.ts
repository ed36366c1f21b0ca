// Reads the file that the command line names, and feeds its columns to the library.
import { RowError } from '../../columns/row-error.js'
import { nearMissWatch } from '../../read/listed-keys.js'
import { openTable } from '../../read/open.js'
import { columnsOf, type Field, type ReadOptions, type Records, readRecords, type Tally } from '../../read/records.js'
import type { Session } from '../session.js'
import { withBytes } from './bytes.js'

/** A file, and what the flags say about reading it. */
export interface Source extends ReadOptions {
  readonly path: string
}

/** The field behind each column that the library reads, by the name that the library knows it by. */
export type Inputs = ReadonlyMap<string, Field>

/** One reading of the input, by either engine. */
export interface Scan {
  readonly source: Source
  readonly inputs: Inputs
  readonly session: Session
}

export function readSource(
  source: Source,
  fields: readonly Field[],
  session: Session,
  take: (records: Records) => void,
): Promise<Tally> {
  return withBytes(source.path, session, async (input) => {
    const table = await openTable(input, columnsOf(fields, source), source.dialect, session)
    return readRecords(table, fields, source, session.warnings, take)
  })
}

/** Adds every batch to `sink`. A row that it refuses is named by its place in the file. */
export function feed({ source, inputs, session }: Scan, sink: { add(records: object): unknown }): Promise<Tally> {
  const names = [...inputs.keys()]
  const fields = [...inputs.values()]
  const watches = fields.map((field) => field.listed && nearMissWatch(field.column, field.listed, session.warnings))
  return readSource(source, fields, session, (records) => {
    for (const [place, watch] of watches.entries()) watch?.(records.columns[place])
    const columns = Object.fromEntries(names.map((name, place) => [name, records.columns[place]]))
    try {
      // With no column in use, any one tells the number of rows.
      sink.add(names.length > 0 ? columns : { rows: new Uint8Array(records.rows) })
    } catch (error) {
      if (!(error instanceof RowError)) throw error
      const { column } = inputs.get(error.column) as Field
      throw records.faultAt(column, error.row, error.isMissing ? undefined : error.problem.replace(/\.$/, ''))
    }
  })
}
