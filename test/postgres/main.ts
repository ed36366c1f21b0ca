// `npm run test:postgres`: runs the cases of the store and the command on a real PostgreSQL. Arguments go to Vitest.
// The cases start and stop the server themselves, since one of them crashes it.
import { spawnSync } from 'node:child_process'
import { findOrInstallPostgres } from './install.js'

try {
  findOrInstallPostgres()
  const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'test/postgres/vitest.config.ts']
  process.exitCode =
    spawnSync(process.execPath, [...vitest, ...process.argv.slice(2)], { stdio: 'inherit' }).status ?? 1
} catch (error) {
  console.error((error as Error).message)
  process.exitCode = 1
}
