import { describeType, listInWords } from '../../base/describe.js'
import { LaplaceError } from '../../base/errors.js'
import { checkOptions, conflict, invalidOption } from '../../base/options.js'
import { type BudgetRecord, type BudgetStore, reasonOf } from '../store.js'

/** A `pg` Pool or Client, or anything else that runs one statement with parameters in the same way. */
export interface PostgresClient {
  /** Runs the statement, with `values` for `$1`, `$2` and so on, and gives its rows as objects. */
  query(text: string, values: unknown[]): PromiseLike<{ readonly rows: readonly unknown[] }>
}

/** Every column is cast to text, so that a client's own type parsers change nothing. */
type Row = Readonly<Record<string, string | null>>

const TABLE = 'laplace_dp_budget'
const VERSION = '1'

const SERIALIZATION_FAILURE = '40001'
const NOT_PERMITTED = '42501'
const NO_SUCH_SCHEMA = '3F000'
/** The server's codes for a statement that failed, and so wrote nothing. Those for a lost session are not among them. */
const STATEMENT_FAILED = /^(?!40003|25P0[34])([234]\w|5[345])\w{3}$|^57014$/

/** After a connection fails in a write, the store asks again, with these pauses, for as long as `ASKING_MS`. */
const PAUSES_MS = [0, 100, 400, 1000, 2500]
const ASKING_MS = 5000

/** The tables of our name in the whole database. The catalogue shows them to every role. */
const TABLES = `FROM pg_catalog.pg_class JOIN pg_catalog.pg_namespace ON pg_namespace.oid = relnamespace
  WHERE relname = '${TABLE}' AND relpersistence <> 't'`

const DESCRIBE = `SELECT nspname::text AS schema, obj_description(pg_class.oid, 'pg_class') AS comment,
  pg_table_is_visible(pg_class.oid)::text AS visible ${TABLES}`

const identifier = (name: string): string => `"${name.replaceAll('"', '""')}"`

/**
 * Sessions take turns to make the table, and with no `schema` make none if the database has one anywhere. Above READ
 * COMMITTED, a session would not see the table that was made while it waited.
 */
function createTable(schema: string | undefined): string {
  const table = schema === undefined ? TABLE : `${identifier(schema)}.${TABLE}`
  return `DO $$ BEGIN
  IF current_setting('transaction_isolation') <> 'read committed' THEN
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
  END IF;
  PERFORM pg_advisory_xact_lock(hashtext('${TABLE}'));
  ${schema === undefined ? `IF EXISTS (SELECT ${TABLES}) THEN RETURN; END IF;` : ''}
  BEGIN
    CREATE TABLE ${table} (
      account text COLLATE "C" NOT NULL,
      position bigint NOT NULL,
      id text COLLATE "C",
      record text NOT NULL,
      PRIMARY KEY (account, position),
      UNIQUE (id, account)
    );
    COMMENT ON TABLE ${table} IS 'laplace-dp budget store, version ${VERSION}';
  EXCEPTION WHEN duplicate_table THEN NULL;
  END;
END $$`
}

/** One statement, since a pool may run each on another connection. Its commit waits for the disk in any session. */
const insertInto = (table: string): string => `WITH added AS (
  INSERT INTO ${table} (account, position, id, record) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING 1
)
SELECT txid_current()::text AS transaction,
  CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END
FROM added`

const codeOf = (error: unknown): string => String((error as { code?: unknown } | undefined)?.code)

/**
 * Keeps accounts in the PostgreSQL table `laplace_dp_budget`, which is made with the first account. Give it a pool, or a
 * client that is not in a transaction: a charge that could be rolled back gives no budget.
 *
 * All roles share the database's one table, wherever it is. With `schema`, the store uses the table in that schema, and
 * makes it even if another has one.
 *
 * @example await budgetAccount({ store: postgresStore(pool), name: 'conversions/2026-12', epsilon: 2 })
 */
export function postgresStore(
  client: PostgresClient,
  options: { readonly schema?: string | undefined } = {},
): BudgetStore {
  if (typeof client?.query !== 'function') {
    // A connection string holds a password, so it is not quoted.
    const message = `postgresStore takes a pg Pool, or an object with its query method, but got ${describeType(client)}.`
    throw new LaplaceError('INVALID_OPTION', message)
  }
  checkOptions('postgresStore', options, ['schema'])
  const wanted = readSchema(options.schema)
  const rowsOf = async (text: string, ...values: unknown[]): Promise<readonly Row[]> =>
    (await client.query(text, values)).rows as readonly Row[]

  /** The schema that holds the table, once it has been seen. */
  let schema: string | undefined

  /** The table's full name, or undefined if it has not been made. */
  async function findTable(): Promise<string | undefined> {
    schema ??= schemaAmong(await rowsOf(DESCRIBE), wanted)
    return schema === undefined ? undefined : `${identifier(schema)}.${TABLE}`
  }

  /** Adds the way out to a refusal that a grant would end. */
  function withAdvice(cause: unknown): unknown {
    if (![NOT_PERMITTED, NO_SUCH_SCHEMA].includes(codeOf(cause))) return cause
    const place = identifier(schema ?? wanted ?? 'public')
    const advice =
      schema === undefined
        ? `To make the table ${TABLE}, the role needs a schema that exists: GRANT USAGE, CREATE ON SCHEMA ${place} TO <role>`
        : `All roles share one table: GRANT USAGE ON SCHEMA ${place} TO <role>; GRANT SELECT, INSERT ON ${place}.${TABLE} TO <role>`
    return Object.assign(new Error(`${reasonOf(cause)}. ${advice}`, { cause }), { code: codeOf(cause) })
  }

  async function select(clause: string, ...values: string[]): Promise<BudgetRecord[]> {
    const table = await findTable()
    if (table === undefined) return []
    const text = `SELECT position::text AS place, id, record FROM ${table} WHERE account = $1 ${clause}`
    const rows = await rowsOf(text, ...values).catch((error) => Promise.reject(withAdvice(error)))
    return rows.map(({ place, id, record }) => ({ position: Number(place), id: id ?? undefined, text: String(record) }))
  }

  /** A statement's transaction has committed by the next statement, unless it is one that the caller began. */
  async function checkCommitted([{ transaction }]: readonly Row[]): Promise<void> {
    const [{ status }] = await rowsOf('SELECT txid_status($1::bigint) AS status', transaction)
    if (status === 'committed') return
    throw conflict(
      'The client of postgresStore is inside a transaction, where a charge could be rolled back after its release. ' +
        'Give the store a pool, or a connection of its own.',
    )
  }

  /** One try at an append. It is safe to repeat, and `progress` keeps whether any try may have written the row. */
  async function tryAppend(
    account: string,
    record: BudgetRecord,
    progress: { mayBeStored: boolean },
  ): Promise<boolean> {
    const { position, id, text } = record
    // Checking first leaves nothing behind in the caller's transaction.
    await checkCommitted(await rowsOf('SELECT txid_current()::text AS transaction'))
    if ((await findTable()) === undefined) await rowsOf(createTable(wanted))
    // If an earlier try is still in flight, this waits for it to commit or fail.
    const added = await rowsOf(insertInto((await findTable()) as string), account, position, id ?? null, text).catch(
      (error) => {
        // Above READ COMMITTED, this is how a rival's row shows.
        if (codeOf(error) === SERIALIZATION_FAILURE) return []
        progress.mayBeStored ||= !STATEMENT_FAILED.test(codeOf(error))
        throw error
      },
    )
    if (added.length > 0) {
      progress.mayBeStored = true
      // A transaction may have begun since the first check, or be open on another connection of the pool.
      await checkCommitted(added)
    }
    // Such a transaction may also have gone back to a savepoint, and committed without the row.
    return progress.mayBeStored && (await select('AND position = $2', account, String(position)))[0]?.text === text
  }

  return {
    async append(account, record) {
      const progress = { mayBeStored: false }
      let deadline: number | undefined
      for (let failures = 0; ; failures++) {
        try {
          return await tryAppend(account, record, progress)
        } catch (cause) {
          if (cause instanceof LaplaceError) throw cause
          deadline ??= Date.now() + ASKING_MS
          const isFinal = STATEMENT_FAILED.test(codeOf(cause)) || failures === PAUSES_MS.length || Date.now() > deadline
          if (isFinal && progress.mayBeStored) throw cause
          if (isFinal) {
            const message = `Cannot write to the account ${JSON.stringify(account)}: ${reasonOf(withAdvice(cause))}.`
            throw new LaplaceError('IO_FAILED', `${message} Nothing was charged.`, { cause })
          }
        }
        await new Promise((resolve) => setTimeout(resolve, PAUSES_MS[failures]))
      }
    },
    last: async (account) => (await select('ORDER BY position DESC LIMIT 1', account))[0],
    find: async (account, id) => (await select('AND id = $2', account, id))[0],
    list: (account) => select('ORDER BY position', account),
  }
}

/** The server would cut a longer name short, and a `$` could end the block that makes the table. */
function readSchema(schema: unknown): string | undefined {
  if (schema === undefined) return undefined
  const isName = typeof schema === 'string' && /^[^\0$\p{Cs}]+$/u.test(schema)
  if (isName && new TextEncoder().encode(schema).length <= 63) return schema
  throw invalidOption('schema', 'the name of a schema, of up to 63 bytes and with no $', schema)
}

/** Picks the table in the `wanted` schema, or else the one that `search_path` finds, or else the only one. */
function schemaAmong(tables: readonly Row[], wanted: string | undefined): string | undefined {
  const visible = tables.filter((table) => table.visible === 'true')
  const found = wanted ? tables.filter(({ schema }) => schema === wanted) : visible.length > 0 ? visible : tables
  if (found.length === 0) return undefined
  if (found.length > 1) {
    throw new LaplaceError(
      'LEDGER_MISMATCH',
      `The table ${TABLE} is in the schemas ${listInWords(found.map(({ schema }) => identifier(String(schema))))}. ` +
        "Say which holds the budget, with postgresStore's schema option or the connection's search_path.",
    )
  }
  // A dump may be restored without its comments. Each record states its own version as well.
  const version = /^laplace-dp budget store, version (\d+)/.exec(found[0].comment ?? '')?.[1] ?? VERSION
  if (version === VERSION) return String(found[0].schema)
  const message = `The table ${TABLE} has version ${version}, but this laplace-dp reads version ${VERSION}.`
  throw new LaplaceError('UNSUPPORTED_VERSION', message)
}
