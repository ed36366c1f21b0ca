const ONE_UNIT = 'test/cli/one-unit.test.ts'
const CASES = 'test/cli/cases.test.ts'

// biome-ignore format: a table
export const FAULTS = [
  ['a row that fits the header may replace it', 'src/read/header.ts', 'this.givesWay(found, next, fits)', 'true', ONE_UNIT, 'commas.*stream'],
  ['lines inside quotes are searched for a header', 'src/read/header.ts', 'if (!row) break', 'if (!row) continue', CASES, 'quoted note'],
  ['a title hides the table below it', 'src/read/header.ts', '2 * rows.length > later.length', 'false', 'test/read/delimited.test.ts', 'the one name in use'],
  ['Parquet ids are not trimmed', 'src/read/text-pool.ts', 'text[0] <= SPACE ||', '', 'test/read/text-pool.test.ts'],
  ['stray quotes hide short rows', 'src/read/delimited.ts', 'fields.length < leastFields ||', 'fields.length < names.length ||', CASES, 'stray quotes'],
  ['a folder overrides a column', 'src/cli/duckdb/parquet.ts', 'hive_partitioning = false', 'hive_partitioning = true', CASES, 'folder'],
  ['files of different types are read together', 'src/cli/duckdb/parquet.ts', '[schema, foldersOf(file)]', '[foldersOf(file)]', CASES, 'decimal type'],
  ['a numeric marker picks rows by their count', 'src/cli/input/totals.ts', 'marker !== undefined && skipMissing', 'false', CASES, 'numeric marker'],
]
