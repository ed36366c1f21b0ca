import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { budgetAccount } from '../../src/index.js'
import { postgresStore } from '../../src/sql/index.js'
import { checkBudgetStore } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'
import { expectWholeAccount, fixture, useAccount } from '../released/budgets/cases.js'
import { newRole, poolAt, usePostgres } from './database.js'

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

test('through 40 kills of clients and crashes of the server, no budget is given without its charge', async () => {
  // Left to this setting, the server would report commits that a crash then loses.
  const url = await newDatabase({ synchronous_commit: 'off' })
  const clients = []
  for (let round = 0; round < 10; round++) {
    const rivals = await Promise.all([0, 1, 2, 3].map((rival) => startClient(url, 1e-6, `${round}.${rival}`)))
    clients.push(...rivals)
    for (const rival of rivals) rival.go()
    await Promise.all(rivals.map((rival) => rival.nextLine()))
    if (round % 4 === 1) {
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
  expect(clients.filter(({ granted }) => granted.length > 0)).toHaveLength(40)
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
  const account = await open(poolAt(`${url}${encodeURIComponent('-c role=job')}`), { name: 'new' })
  expect((await account.reserve({ epsilon: 1, id: 'a' })).epsilon).toBe(1)
})

test('a table of version 1, as it was released, opens whole', async () => {
  const pool = poolAt(await newDatabase())
  await pool.query(fixture('postgres.sql'))
  expectWholeAccount(await useAccount({ budgetAccount }, postgresStore(pool)), 'postgres.sql')
})

describe('one table in a database', () => {
  const OWN_SCHEMA = 'CREATE SCHEMA AUTHORIZATION %r'
  const schemasOf = async (url) =>
    (
      await poolAt(url).query("SELECT schemaname FROM pg_tables WHERE tablename = 'laplace_dp_budget' ORDER BY 1")
    ).rows.map(({ schemaname }) => schemaname)

  test('a second role is told what to grant, and then shares the budget of the first', async () => {
    const url = await newDatabase()
    const [first, second] = [await newRole(url, OWN_SCHEMA), await newRole(url, OWN_SCHEMA)]
    await (await open(poolAt(first.url))).reserve({ epsilon: 1, id: 'monday' })
    const { code, message } = await open(poolAt(second.url)).catch((error) => error)
    expect(code).toBe('IO_FAILED')
    await poolAt(url).query(/GRANT.*>/.exec(message)[0].replaceAll('<role>', second.name))
    const account = await open(poolAt(second.url))
    await expect(account.reserve({ epsilon: 1, id: 'monday' })).rejects.toEqual(laplaceError('ALREADY_SPENT'))
    expect(await schemasOf(url)).toEqual([first.name])
  })

  test.each(['read\\ committed', 'serializable'])(
    'roles that start at once make one between them, at %s',
    async (level) => {
      const url = await newDatabase({ default_transaction_isolation: level })
      const roles = [await newRole(url, OWN_SCHEMA), await newRole(url, OWN_SCHEMA)]
      const gate = await poolAt(url).connect()
      await gate.query("SELECT pg_advisory_lock(hashtext('laplace_dp_budget'))")
      const openings = Promise.allSettled(roles.map((role) => open(poolAt(role.url))))
      while ((await gate.query('SELECT FROM pg_locks WHERE NOT granted')).rowCount < 2) await sleep(10)
      gate.release(true)
      expect((await openings).map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected'])
      expect(await schemasOf(url)).toHaveLength(1)
    },
  )

  test('a role that may not make it is told what to grant', async () => {
    const url = await newDatabase()
    const role = await newRole(url, 'REVOKE CREATE ON SCHEMA public FROM PUBLIC')
    const { message } = await open(poolAt(role.url)).catch((error) => error)
    await poolAt(url).query(/GRANT.*>/.exec(message)[0].replace('<role>', role.name))
    expect((await open(poolAt(role.url))).name).toBe('shared')
  })

  test('schema asks for another, and with several a store must be told which', async () => {
    const url = await newDatabase()
    const pool = poolAt(url)
    const inSchema = (schema) => budgetAccount({ store: postgresStore(pool, { schema }), name: 'shared', epsilon: 1 })
    await pool.query('CREATE SCHEMA privacy; CREATE SCHEMA "Odd ""one\'"')
    for (const schema of ['privacy', 'Odd "one\'']) await (await inSchema(schema)).reserve({ epsilon: 1 })
    await expect(inSchema('typo')).rejects.toEqual(laplaceError('IO_FAILED', 'does not exist'))
    expect(() => postgresStore(pool, { schema: '$$' })).toThrow(laplaceError('INVALID_OPTION', 'schema'))
    await expect(open(pool)).rejects.toEqual(laplaceError('LEDGER_MISMATCH', 'Say which'))
    expect(await storedIds(`${url}${encodeURIComponent('-c search_path=privacy')}`)).toHaveLength(1)
    expect(await schemasOf(url)).toHaveLength(2)
  })
})

describe('a connection that drops', () => {
  /** An account whose next INSERT is run by `insert`, and whose `failures` statements after that fail. */
  async function unsteady(url, insert, failures = 0) {
    const pool = poolAt(url)
    await open(pool)
    let left: number | undefined
    return open({
      async query(text, values) {
        if (left === undefined && text.includes('INSERT')) {
          left = failures
          return insert(() => pool.query(text, values))
        }
        return left !== undefined && left-- > 0 ? drop() : pool.query(text, values)
      },
    })
  }
  const drop = () => Promise.reject(Object.assign(new Error('write EPIPE'), { code: 'EPIPE' }))

  test.each([
    ['before the INSERT', drop, 0],
    ['before its answer', (run) => run().then(drop), 1],
    ['after its answer', (run) => run(), 2],
  ])('%s is made again, and the budget is given for one charge', async (_, insert, failures) => {
    const url = await newDatabase()
    expect((await (await unsteady(url, insert, failures)).reserve({ epsilon: 1 })).epsilon).toBe(1)
    expect(await storedIds(url)).toHaveLength(1)
  })

  test("does not take a rival's charge, the same to the millisecond, for its own", async () => {
    const url = await newDatabase()
    const rival = await open(poolAt(url))
    const now = vi.spyOn(Date.prototype, 'toISOString').mockReturnValue('2027-01-01T00:00:00.000Z')
    onTestFinished(() => now.mockRestore())
    const account = await unsteady(url, () => rival.reserve({ epsilon: 1 }).then(drop))
    await expect(account.reserve({ epsilon: 1 })).rejects.toEqual(laplaceError('BUDGET_EXCEEDED'))
  })

  test('for good leaves the charge in doubt, and says so', async () => {
    const account = await unsteady(await newDatabase(), (run) => run(), 1000)
    await expect(account.reserve({ epsilon: 1 })).rejects.toEqual(laplaceError('IO_FAILED', 'may have been kept'))
  })
})
