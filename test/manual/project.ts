// A reader's project: the package installed beside its optional peers, and the files that the pages speak of.
import { cpSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { DuckDBInstance } from '@duckdb/node-api'
import { CHECKOUT } from '../package/installs.js'

/** Windows has no bash, and lets only an administrator link to a file. */
export const HAS_SHELL = process.platform !== 'win32'

export function newProject(): string {
  const folder = mkdtempSync(join(tmpdir(), 'laplace-dp-manual-'))
  const modules = join(folder, 'node_modules')
  mkdirSync(join(modules, '.bin'), { recursive: true })
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }')
  symlinkSync(CHECKOUT, join(modules, 'laplace-dp'), 'junction')
  for (const name of ['@duckdb', '@types', 'pg', 'trino-client']) {
    symlinkSync(join(CHECKOUT, 'node_modules', name), join(modules, name), 'junction')
  }
  if (HAS_SHELL) symlinkSync('../laplace-dp/dist/esm/cli/main.js', join(modules, '.bin/laplace-dp'))
  return folder
}

/** npx takes longer to start than the command does. `npm run test:package` tries the real one. */
export const withQuickNpx = (script: string): string =>
  `npx() { "$PROJECT/node_modules/.bin/$@"; }; PROJECT=$PWD\n${script}`

const copySample = (folder) => cpSync(join(CHECKOUT, 'examples/purchases.csv'), join(folder, 'purchases.csv'))

/** By page, what makes the files that it takes its reader to have. */
export const READERS_FILES = {
  'docs/budget.md': copySample,
  'docs/cli.md': copySample,
  'docs/evaluating.md': copySample,
  'docs/files.md': copySample,
  'docs/sql.md': async (folder) => {
    mkdirSync(join(folder, 'events'))
    const instance = await DuckDBInstance.create()
    const database = await instance.connect()
    const events = "SELECT 'u' || i AS user_id, 'sale' AS campaign, (i % 24)::INTEGER AS hour FROM range(100) AS t(i)"
    for (const name of ['a.csv', 'a.parquet']) {
      await database.run(`COPY (${events}) TO '${join(folder, 'events', name).replaceAll("'", "''")}'`)
    }
    database.closeSync()
    instance.closeSync()
  },
}
