export type { SqlDialect, SqlOptions, SqlQueryOptions, SqlRows, SqlSource, SqlTable } from './options.js'
export { type PostgresClient, postgresStore } from './postgres-store.js'
export { histogramSql, releaseFromSql, tabulateFromSql } from './release.js'
