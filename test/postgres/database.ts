import pg from 'pg'
import { afterAll, beforeAll, onTestFinished } from 'vitest'
import { findOrInstallPostgres } from './install.js'
import { type Postgres, startPostgres } from './server.js'

/** A pool that closes with the test. */
export function poolAt(url, options = {}) {
  const pool = new pg.Pool({ connectionString: url, ...options }).on('error', () => {})
  onTestFinished(() => pool.end())
  return pool
}

/** Gives the tests of one file a server. `newDatabase` gives the URL of an empty schema in it. */
export function usePostgres() {
  let server: Postgres
  let schemas = 0
  beforeAll(async () => {
    server = await startPostgres(findOrInstallPostgres())
  })
  afterAll(() => server?.stop())

  async function newDatabase(settings = {}) {
    const schema = `case_${schemas++}`
    await poolAt(server.url).query(`CREATE SCHEMA ${schema}`)
    const options = Object.entries({ search_path: schema, ...settings }).map(([name, value]) => `-c ${name}=${value}`)
    return `${server.url}?options=${encodeURIComponent(options.join(' '))}`
  }
  return { newDatabase, crashAndRestart: () => server.crashAndRestart() }
}
