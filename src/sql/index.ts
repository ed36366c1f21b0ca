export type { SqlDialect, SqlOptions, SqlQueryOptions, SqlRows } from './options.js'
export { histogramSql, releaseFromSql } from './release.js'
