import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished, test } from 'vitest'
import { budgetAccount } from '../../src/index.js'
import { postgresStore } from '../../src/sql/index.js'
import { checkBudgetStore } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'
import { poolAt, usePostgres } from './database.js'

const CLIENT = fileURLToPath(new URL('client.mjs', import.meta.url))
const { newDatabase, crashAndRestart } = usePostgres()
const open = (client, options = {}) =>
  budgetAccount({ store: postgresStore(client), name: 'shared', epsilon: 1, ...options })
const storedIds = async (url) => (await (await open(poolAt(url))).status()).entries.map(({ id }) => id)

async function startClient(url, epsilon, name) {
  const child = spawn(process.execPath, [CLIENT, url, String(epsilon), name], { stdio: ['pipe', 'pipe', 'inherit'] })
  const closed = once(child, 'close')
  const kill = () => child.kill('SIGKILL')
  onTestFinished(() => void kill())
  const lines = createInterface(child.stdout)
  const nextLine = () => Promise.race([once(lines, 'line'), closed])
  expect(await nextLine()).toEqual(['ready'])
  const granted = []
  lines.on('line', (id) => granted.push(id))
  return { granted, closed, kill, nextLine, go: () => child.stdin.write('\n') }
}

test.each(['read\\ committed', 'repeatable\\ read', 'serializable'])('the contract holds at %s', async (level) => {
  const pool = poolAt(await newDatabase({ default_transaction_isolation: level }))
  await expect(checkBudgetStore(() => postgresStore(pool))).resolves.toBeUndefined()
})

test('eight processes start one table and race for one account, and exactly the charges that fit are granted', async () => {
  const url = await newDatabase()
  const clients = await Promise.all(Array.from({ length: 8 }, (_, name) => startClient(url, 0.003, `${name}`)))
  for (const client of clients) client.go()
  expect(await Promise.all(clients.map(({ closed }) => closed))).toEqual(Array(8).fill([0, null]))
  const granted = clients.flatMap((client) => client.granted)
  expect(granted).toHaveLength(333)
  expect((await storedIds(url)).toSorted()).toEqual(granted.toSorted())
})

test('stores that start at once all open, and the table records its version', async () => {
  for (let round = 0; round < 10; round++) {
    const pool = poolAt(await newDatabase(), { max: 8, idleTimeoutMillis: 200 })
    await Promise.all(Array.from({ length: 8 }, () => pool.query('SELECT pg_sleep(0.01)')))
    await Promise.all(Array.from({ length: 8 }, () => open(pool)))
    const { rows } = await pool.query("SELECT obj_description('laplace_dp_budget'::regclass, 'pg_class') AS comment")
    expect(rows).toEqual([{ comment: 'laplace-dp budget store, version 1' }])
    await pool.query("COMMENT ON TABLE laplace_dp_budget IS 'laplace-dp budget store, version 2'")
    await expect(open(pool)).rejects.toEqual(laplaceError('UNSUPPORTED_VERSION', 'version 2'))
  }
})

test('through 100 kills of clients and crashes of the server, no budget is given without its charge', async () => {
  // Left to this setting, the server would report commits that a crash then loses.
  const url = await newDatabase({ synchronous_commit: 'off' })
  const clients = []
  for (let round = 0; round < 25; round++) {
    const rivals = await Promise.all([0, 1, 2, 3].map((rival) => startClient(url, 1e-6, `${round}.${rival}`)))
    clients.push(...rivals)
    for (const rival of rivals) rival.go()
    await Promise.all(rivals.map((rival) => rival.nextLine()))
    if (round % 10 === 4) {
      await crashAndRestart()
      await Promise.all(rivals.map((rival) => rival.nextLine()))
    }
    for (const rival of rivals) {
      await sleep(Math.random() * 10)
      rival.kill()
      expect(await rival.closed).toEqual([null, 'SIGKILL'])
    }
  }
  const stored = new Set(await storedIds(url))
  expect(clients.filter(({ granted }) => granted.length > 0)).toHaveLength(100)
  expect(clients.flatMap(({ granted }) => granted).filter((id) => !stored.has(id))).toEqual([])
  expect((await (await open(poolAt(url))).status()).epsilonSpent).toBeCloseTo(stored.size * 1e-6, 9)
})

test("inside the caller's transaction, no budget is given and nothing is written", async () => {
  const url = await newDatabase()
  const client = await poolAt(url).connect()
  onTestFinished(() => client.release())
  const refusal = laplaceError('INVALID_OPTION', 'inside a transaction')
  const account = await open(client)
  await client.query('BEGIN')
  await expect(account.reserve({ epsilon: 0.1, id: 'early' })).rejects.toEqual(refusal)
  await client.query('COMMIT')
  await account.reserve({ epsilon: 0.1, id: 'outside' })

  const interrupted = await open({
    query: async (text, values) => {
      if (text.includes('INSERT')) await client.query('BEGIN')
      return client.query(text, values)
    },
  })
  await expect(interrupted.reserve({ epsilon: 0.1, id: 'late' })).rejects.toEqual(refusal)
  await client.query('ROLLBACK')
  expect(await storedIds(url)).toEqual(['outside'])

  let inserts = 0
  const undone = await open({
    query: async (text, values) => {
      if (!text.includes('INSERT') || inserts++ > 0) return client.query(text, values)
      await client.query('BEGIN; SAVEPOINT mine')
      return client.query(text, values).finally(() => client.query('ROLLBACK TO mine; COMMIT'))
    },
  })
  await undone.reserve({ epsilon: 0.1, id: 'again' })
  expect((await storedIds(url)).sort()).toEqual(['again', 'outside'])
})

test('names, ids and labels go in as parameters', async () => {
  const pool = poolAt(await newDatabase())
  const text = `x'); DROP TABLE laplace_dp_budget; -- $1 \\ "é😀`
  const statements = []
  const account = await open(
    { query: (sql, values) => statements.push(sql) && pool.query(sql, values) },
    { name: text },
  )
  await account.reserve({ epsilon: 0.1, id: text, label: text })
  await expect(account.reserve({ epsilon: 0.1, id: text })).rejects.toEqual(laplaceError('ALREADY_SPENT'))
  expect((await account.status()).entries).toMatchObject([{ id: text, label: text }])
  expect(statements.join()).not.toContain('DROP')
})

test('mustExist makes no table, and once there is one, SELECT and INSERT are enough', async () => {
  const url = await newDatabase()
  const pool = poolAt(url)
  await expect(open(pool, { mustExist: true })).rejects.toEqual(laplaceError('LEDGER_MISMATCH', 'does not exist'))
  const [{ name, schema }] = (
    await pool.query("SELECT to_regclass('laplace_dp_budget') AS name, current_schema AS schema")
  ).rows
  expect(name).toBeNull()
  await open(pool)
  await pool.query(
    `CREATE ROLE job; GRANT USAGE ON SCHEMA ${schema} TO job; GRANT SELECT, INSERT ON laplace_dp_budget TO job`,
  )
  const account = await open(poolAt(`${url}${encodeURIComponent(' -c role=job')}`), { name: 'new' })
  expect((await account.reserve({ epsilon: 1, id: 'a' })).epsilon).toBe(1)
})
