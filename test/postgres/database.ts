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

/** Gives the tests of one file a server. `newDatabase` gives the URL of an empty database in it. */
export function usePostgres() {
  let server: Postgres
  let databases = 0
  beforeAll(async () => {
    server = await startPostgres(findOrInstallPostgres())
  })
  afterAll(() => server?.stop())

  async function newDatabase(settings = {}) {
    const name = `case_${databases++}`
    await poolAt(server.url).query(`CREATE DATABASE ${name}`)
    const options = Object.entries(settings).map(([setting, value]) => `-c ${setting}=${value}`)
    return `${server.url.replace(/\w+$/, name)}?options=${encodeURIComponent(options.join(' '))}`
  }
  return { newDatabase, crashAndRestart: () => server.crashAndRestart() }
}

let roles = 0

/** Makes a role that may log in, after `setUp`, in which it is `%r`. Gives its name and the database's URL for it. */
export async function newRole(url, setUp = '') {
  const name = `role_${roles++}`
  await poolAt(url).query(`CREATE ROLE ${name} LOGIN PASSWORD 'secret'; ${setUp.replaceAll('%r', name)}`)
  return { name, url: url.replace(/\/\/.*@/, `//${name}:secret@`) }
}
