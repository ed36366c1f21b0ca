// DuckDB's errors, in the words of the command. Its own go on to quote the private row, or else our query.
import { LaplaceError } from '../../base/errors.js'
import { ColumnError, type Refusals } from '../../sql/refusals.js'
import { invalidFile } from '../errors.js'

const MORE_FORMS = 'The default engine reads more forms: leave out --engine.'
export const DOUBTFUL_QUOTES =
  'Some lines are ambiguous: they may be several rows, or one with line breaks in quotes. Give --quotes double if ' +
  'quotes enclose fields. If they are plain text, give --quotes none and leave out --engine.'

export function inWordsOfFlags(thrown: unknown, refusals: Refusals): LaplaceError {
  let error = thrown instanceof LaplaceError ? thrown : refusals.explain(thrown)
  if (error.code === 'ENGINE_FAILED' && error.cause !== undefined) error = refusals.explain(error.cause)
  if (error instanceof ColumnError) {
    const remedy = error.isMissing ? ' --skip-missing leaves such rows out.' : ''
    return new LaplaceError(error.code, `${error.fault}${remedy}`)
  }
  if (error.code !== 'ENGINE_FAILED') return error

  const { message } = error
  const [summary] = message.split('\n')
  if (summary.includes(DOUBTFUL_QUOTES)) return invalidFile(DOUBTFUL_QUOTES)
  const file = [...message.matchAll(/^ {2}file = (.*)$/gm)].at(-1)?.[1] ?? 'a file'
  const [, row] = /CSV Error on Line: (\d+)/.exec(summary) ?? []
  if (row !== undefined) return invalidFile(`Row ${row} of ${file} ${faultOfRow(message)}. ${MORE_FORMS}`)
  if (summary.includes('CSV Parser state machine')) {
    return invalidFile(`There is more than one kind of line end, or a stray quote, in ${file}. ${MORE_FORMS}`)
  }
  const [, parquet] = /Invalid string encoding found in (Parquet file.*?): value/.exec(summary) ?? []
  if (parquet !== undefined) return invalidFile(`The ${parquet} holds text that is not UTF-8. ${MORE_FORMS}`)
  return new LaplaceError(error.code, summary)
}

function faultOfRow(message: string): string {
  if (message.includes('Invalid unicode')) return 'is not UTF-8'
  if (message.includes('Expected Number of Columns')) return 'has more or fewer fields than the header'
  return 'has a stray quote or another kind of line end, or is too long'
}
