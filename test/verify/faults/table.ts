const ONE_UNIT = 'test/cli/one-unit.test.ts'
const CASES = 'test/cli/cases.test.ts'
const READ_INTO = 'test/read/read-into.test.ts'
const HEADER = 'src/read/delimited/header.ts'
const ROWS = 'src/read/delimited/rows.ts'

// biome-ignore format: a table
export const FAULTS = [
  ['a row that fits the header may replace it', HEADER, 'this.isTitle(found, next, fits)', 'true', 'test/read/delimited.test.ts', 'does not pass for the header'],
  ['stray quotes hide the rows between them', ROWS, 'if (!this.header.quotes &&', 'if (false &&', ONE_UNIT, 'not escaped'],
  ['stray quotes hide short rows', ROWS, 'fields.length < leastFields ||', 'fields.length < this.header.names.length ||', CASES, 'stray quotes swallow the short'],
  ['invalid bytes run ids together', ROWS, 'if (!plain.isAscii) lines.check(block)', '', READ_INTO, 'far into'],
  ['the units 13 and 13.0 are two people', 'src/read/fields/keys.ts', 'ends[entry] = mark', '', READ_INTO, 'across files'],
  ['a file that is named twice counts twice', 'src/read/paths.ts', 'if (!files.has(identity)) files.set(identity,', 'files.set(String(files.size),', READ_INTO, 'named twice'],
  ['a part of the data is released after a failure', 'src/columns/target.ts', 'this.#failure ??= { cause }', '{}', READ_INTO, 'after a failure'],
  ['a row of totals is counted again', 'src/read/file-batch.ts', 'if (total === undefined) return', 'return', READ_INTO, 'row of totals'],
  ['a numeric marker picks rows by their count', 'src/read/totals.ts', 'marker !== undefined &&', 'false &&', CASES, 'numeric marker'],
  ['DuckDB takes two units with one start for one', 'src/cli/duckdb/rows.ts', 'end - start <= WORDS.length', 'end - start <= WORDS.length + 1', 'test/sql/command.test.ts', 'every length'],
]
