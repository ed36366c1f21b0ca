import { DuckDBInstance } from '@duckdb/node-api'

/** A database of its own, in the form that the cases take. */
export async function openDuckdb(settings = {}) {
  const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false', ...settings })
  const connection = await instance.connect()
  return {
    dialect: 'duckdb',
    schema: 'main',
    run: async (sql) => (await connection.runAndReadAll(sql)).getRows(),
    numbers: (count) => `range(${count}) AS numbers(i)`,
  }
}
