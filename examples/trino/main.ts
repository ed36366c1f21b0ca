// Orders by priority, from the TPC-H sample that Trino generates. `npm run test:trino` starts a server and runs this.
// With a server of your own: TRINO_SERVER=http://127.0.0.1:8080 npx tsx examples/trino/main.ts
import { releaseFromSql } from 'laplace-dp/sql'
import { BasicAuth, Trino } from 'trino-client'

const server = process.env.TRINO_SERVER
if (!server) throw new Error('Set TRINO_SERVER to the address of a Trino that has the tpch catalog.')
// The true cells cross this connection. Beyond loopback, use https.
const trino = Trino.create({ server, auth: new BasicAuth('analyst') })

async function* run(sql: string): AsyncGenerator<unknown> {
  for await (const page of await trino.query(sql)) {
    // Trino reports an error in a page, and the client does not throw it.
    if (page.error) throw new Error(page.error.message)
    yield* page.data ?? []
  }
}

const result = await releaseFromSql({
  dialect: 'trino',
  table: 'tpch.tiny.orders',
  run,
  epsilon: 1,
  by: { orderpriority: ['1-URGENT', '2-HIGH', '3-MEDIUM', '4-NOT SPECIFIED', '5-LOW'] },
  unit: 'custkey',
  maxContributions: 20,
})

console.table([...result.rows()])
console.log(
  `With 95% confidence, each is within ${result.noise.errorBound({ beta: 0.05, cells: 5 })} of its capped count.`,
)
