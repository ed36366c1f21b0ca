// What a plan's file may hold. plan.schema.json is generated from this, by `npm run reference`.
import type { ReadsColumn, ReportFields, TableOptions, TakesRest, TimeKeys } from '../src/tables/options.js'

/** The options of `tabulate`, for the command. */
export interface Plan extends Omit<ReportFields<Tables, Dimensions, boolean>, 'budget' | 'entropy'> {
  /** The path of this schema, for editors. */
  readonly $schema?: string
}

type Tables = { [name: string]: TableOptions }
type Dimensions = { [name: string]: Dimension }
type Dimension = Keys | 'unknown' | ListedKeys | UnknownKeys | KeysInFile | Integers | Bins | Tuples | TimeKeys
type Key = string | number | boolean
type Keys = Key[]

interface ListedKeys extends ReadsColumn, TakesRest {
  /** The public keys. */
  readonly keys: Keys
}

interface UnknownKeys extends ReadsColumn {
  /** The keys are found in the data, and `delta` pays for them. */
  readonly keys: 'unknown'
}

interface KeyFile {
  /** A file of public keys, relative to the plan: one key a line, or a table whose header names the columns. */
  readonly file: string
}

interface KeysInFile extends KeyFile, ReadsColumn, TakesRest {}

interface Integers extends ReadsColumn, TakesRest {
  /** The keys are the integers from 0 to `count` − 1. */
  readonly count: number
}

interface Bins extends ReadsColumn, TakesRest {
  /** The edges of bins that are closed on the left, in increasing order. */
  readonly edges: (number | '-Infinity' | 'Infinity')[]
}

interface Tuples extends TakesRest {
  /** The columns that each tuple has a key for. */
  readonly columns: string[]
  /** The public combinations of keys. */
  readonly tuples: Key[][] | KeyFile
}
