// The peer range admits every DuckDB, so that a project which has another one can still install this package.
import { LaplaceError } from '../../base/errors.js'

/** The release lines that the tests have passed on. Another might read or convert a value differently. */
const SUPPORTED_LINES = ['1.4', '1.5', '2.0']

/** Refuses an unsupported DuckDB. It takes the loaded `@duckdb/node-api`, whose earliest releases have no `version`. */
export function checkDuckdbVersion(duckdb: { version?: () => string }): void {
  const version = duckdb.version?.() ?? 'an older one'
  if (SUPPORTED_LINES.some((line) => version.startsWith(`v${line}.`))) return
  const lines = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(SUPPORTED_LINES)
  const remedy = 'Leave the flag out, or install a supported version: npm install @duckdb/node-api@2.0.0-r.1'
  throw new LaplaceError('MISSING_DEPENDENCY', `--engine duckdb needs DuckDB ${lines}, but found ${version}. ${remedy}`)
}
