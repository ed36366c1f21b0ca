import { BasicAuth, Trino } from 'trino-client'

/** A `run` function for the Trino at `server`. */
export function trinoRunner(server: string, schema = 'default'): (sql: string) => AsyncGenerator<unknown[]> {
  const trino = Trino.create({ server, catalog: 'memory', schema, auth: new BasicAuth('laplace-dp') })
  return async function* (sql) {
    for await (const page of await trino.query(sql)) {
      if (page.error) throw new Error(page.error.message)
      yield* page.data ?? []
    }
  }
}
