export type { SqlDialect, SqlOptions, SqlQueryOptions, SqlRows } from './options.js'
export { type PostgresClient, postgresStore } from './postgres-store.js'
export { histogramSql, releaseFromSql } from './release.js'
