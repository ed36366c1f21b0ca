export { type PostgresClient, postgresStore } from '../budget/stores/postgres.js'
export type { SqlDialect, SqlOptions, SqlQueryOptions, SqlRows, SqlSource, SqlTable } from './options.js'
export { histogramSql, releaseFromSql, tabulateFromSql } from './release.js'
