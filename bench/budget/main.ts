// `npm run bench:budget`: whether `reserve` slows as an account grows, on each store. Arguments pick stores by name.
import { mkdtempSync, rmSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { postgresStore } from 'laplace-dp/sql'
import pg from 'pg'
import { chromium } from 'playwright-core'
import { bundle } from '../../scripts/web/bundle.js'
import { findChromium, NO_CHROMIUM } from '../../scripts/web/chromium.js'
import { BARE_PAGE, serve } from '../../scripts/web/server.js'
import { findOrInstallPostgres } from '../../test/postgres/install.js'
import { startPostgres } from '../../test/postgres/server.js'
import { figure, markdownTable } from '../tables.js'
import { contest, ENTRIES, type Fill, inMemory, ROUNDS, type Times } from './contest.js'

async function inPostgres(): Promise<Times> {
  const server = await startPostgres(findOrInstallPostgres())
  const pool = new pg.Pool({ connectionString: server.url }).on('error', () => {})
  const fill: Fill = (account, records) =>
    pool.query('INSERT INTO laplace_dp_budget SELECT $1, * FROM unnest($2::bigint[], $3::text[], $4::text[])', [
      account,
      ...(['position', 'id', 'text'] as const).map((field) => records.map((record) => record[field])),
    ])
  try {
    return await contest(postgresStore(pool), fill, 30)
  } finally {
    await pool.end()
    await server.stop()
  }
}

async function inChromium(): Promise<Times> {
  const executablePath = findChromium()
  if (executablePath === undefined) throw new Error(`IndexedDB needs a browser, but ${NO_CHROMIUM}`)
  const script = await bundle(new URL('contest.ts', import.meta.url))
  const site = await serve(new Map(Object.entries({ 'index.html': BARE_PAGE, 'main.js': script })))
  // Without a profile on disk, IndexedDB is kept in memory.
  const profile = mkdtempSync(join(tmpdir(), 'laplace-dp-bench-'))
  const browser = await chromium.launchPersistentContext(profile, { executablePath, args: ['--disable-quic'] })
  try {
    const page = await browser.newPage()
    await page.goto(site.url)
    return await page.evaluate<Times>("import('./main.js').then(({ inIndexedDb }) => inIndexedDb())")
  } finally {
    await browser.close()
    site.close()
    rmSync(profile, { recursive: true })
  }
}

const STORES = { memoryStore: inMemory, postgresStore: inPostgres, indexedDbStore: inChromium }
const picked = process.argv.slice(2)
const unknown = picked.find((name) => !Object.hasOwn(STORES, name))
if (unknown) throw new Error(`There is no store ${unknown}. The stores are ${Object.keys(STORES).join(', ')}.`)

const rows: string[][] = []
for (const [name, measure] of Object.entries(STORES)) {
  if (picked.length > 0 && !picked.includes(name)) continue
  const { fresh, large } = await measure()
  rows.push([`\`${name}\``, `${figure(fresh)} µs`, `${figure(large)} µs`, `${(large / fresh).toFixed(2)}×`])
}
console.log(`${cpus()[0]?.model}, ${cpus().length} cores, Node ${process.versions.node}.`)
console.log(`One \`reserve\` with an id, median of ${ROUNDS} interleaved rounds.\n`)
console.log(markdownTable(['Store', 'New account', `${figure(ENTRIES)} entries`, 'Ratio'], rows))
