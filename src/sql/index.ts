export { type PostgresClient, postgresStore } from '../budget/stores/postgres.js'
export type { SqlDialect, SqlOptions, SqlRows, SqlSource, SqlTable } from './options.js'
export { histogramSql, releaseFromSql, tabulateFromSql, tabulateSql } from './release.js'
