// A process for the tests to race and to kill: node client.mjs URL EPSILON NAME. Once a line arrives on standard input, it
// reserves until the account is empty, and prints the id of each budget that it is given.
import { once } from 'node:events'
import { writeSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { budgetAccount } from 'laplace-dp'
import { postgresStore } from 'laplace-dp/sql'
import pg from 'pg'

const [url, epsilon, name] = process.argv.slice(2)
const pool = new pg.Pool({ connectionString: url, max: 1 }).on('error', () => {})
await pool.query('SELECT 1').catch(() => {})
writeSync(1, 'ready\n')
await once(process.stdin, 'data')
// An orphan must not run on.
process.stdin.on('end', () => process.exit(1))

const account = await budgetAccount({ store: postgresStore(pool), name: 'shared', epsilon: 1 })
for (let charge = 0; ; charge++) {
  const id = `${name}/${charge}`
  try {
    await account.reserve({ epsilon: Number(epsilon), id })
    writeSync(1, `${id}\n`)
  } catch (error) {
    if (error.code === 'BUDGET_EXCEEDED') process.exit(0)
    if (error.code !== 'IO_FAILED') throw error
    await sleep(10)
  }
}
