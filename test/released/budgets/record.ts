// Writes the fixtures from a built checkout of de35df5: npx tsx test/released/budgets/record.ts CHECKOUT
// They stand for what users have stored, so they are never made again to get a test to pass. It needs Chromium,
// PostgreSQL and pg_dump. `read.json` has what that version read back from each.
import { execFileSync } from 'node:child_process'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import pg from 'pg'
import { launchChromium } from '../../../scripts/web/chromium.js'
import { BARE_PAGE, serve } from '../../../scripts/web/server.js'
import { findOrInstallPostgres } from '../../postgres/install.js'
import { startPostgres } from '../../postgres/server.js'
import { COUNTS, fillAccount, QUERIES, SERVER } from './cases.js'

const checkout = resolve(process.argv[2])
const require = createRequire(join(checkout, 'package.json'))
const library = require('laplace-dp')
const read = {}

function newFixture(name) {
  const path = fileURLToPath(new URL(`fixtures/${name}`, import.meta.url))
  rmSync(path, { force: true })
  return path
}
const writeJson = (name, data) => writeFileSync(newFixture(name), `${JSON.stringify(data, undefined, 1)}\n`)

const ledgerPath = newFixture('command.ledger')
const run = (args) =>
  execFileSync(process.execPath, [join(checkout, 'dist/esm/cli/main.js'), ...args.split(' '), '--ledger', ledgerPath], {
    input: 'key\na\n',
    stdio: 'pipe',
  })
run('histogram --row-is-unit --epsilon 0.1 --budget 1 --budget-delta 1e-6 --id monday --label café')
run('histogram --row-is-unit --epsilon 0.25 --by key --delta 4e-7 --budget 1 --budget-delta 1e-6')
read['command.ledger'] = JSON.parse(run('ledger --format json'))

for (const [name, dataset] of [['remembered.ledger', 'visits'], ['remembered-unnamed.ledger']]) {
  const ledger = require('laplace-dp/node').fileLedger(newFixture(name))
  const server = library.queryServer(COUNTS, { ...SERVER, remember: true, dataset, ledger })
  read[name] = QUERIES.map(([query, epsilon]) => server.ask(query, { epsilon }).value)
  ledger.close()
}

const store = require('laplace-dp/testing').memoryStore()
read['account.json'] = await fillAccount(library, store)
writeJson('account.json', await store.list('visits'))

const programs = findOrInstallPostgres()
const server = await startPostgres(programs)
const pool = new pg.Pool({ connectionString: server.url })
read['postgres.sql'] = await fillAccount(library, require('laplace-dp/sql').postgresStore(pool))
const dump = execFileSync(join(programs, 'pg_dump'), ['--inserts', '--no-owner', server.url], { encoding: 'utf8' })
// Comments, settings and psql's own commands are left out.
writeFileSync(newFixture('postgres.sql'), dump.replace(/^(--|SET |SELECT pg_catalog|\\|$).*\n/gm, ''))
await pool.end()
await server.stop()

const files = { 'index.html': BARE_PAGE, 'main.js': readFileSync(join(checkout, 'dist/laplace-dp.js')) }
const site = await serve(new Map(Object.entries(files)))
const browser = await launchChromium()
const page = await browser.newPage()
await page.goto(site.url)
read['indexed-db.json'] = await page.evaluate(
  `import('./main.js').then((library) => (${fillAccount})(library, library.indexedDbStore('stored')))`,
)
// A database is no file, so this is all that IndexedDB tells of it.
writeJson(
  'indexed-db.json',
  await page.evaluate(`(async () => {
    const resultOf = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)))
    const database = await resultOf(indexedDB.open('stored'))
    const stores = []
    for (const name of database.objectStoreNames) {
      const store = database.transaction(name).objectStore(name)
      const indices = [...store.indexNames].map((index) => store.index(index))
      stores.push({
        name,
        keyPath: store.keyPath,
        indices: indices.map(({ name, keyPath, unique }) => ({ name, keyPath, unique })),
        values: await resultOf(store.getAll()),
      })
    }
    return { version: database.version, stores }
  })()`),
)
await browser.close()
site.close()
writeJson('read.json', read)
