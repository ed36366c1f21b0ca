import { describeType } from '../../base/describe.js'
import { LaplaceError } from '../../base/errors.js'
import { conflict } from '../../base/options.js'
import type { BudgetRecord, BudgetStore } from '../store.js'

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

const DESCRIBE = `SELECT to_regclass('${TABLE}')::text AS name, obj_description(to_regclass('${TABLE}'), 'pg_class') AS comment`

/** Two sessions that make one table at once collide in the catalogue, so they take turns. */
const CREATE = `DO $$ BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('${TABLE}'));
  CREATE TABLE ${TABLE} (
    account text COLLATE "C" NOT NULL,
    position bigint NOT NULL,
    id text COLLATE "C",
    record text NOT NULL,
    PRIMARY KEY (account, position),
    UNIQUE (id, account)
  );
  COMMENT ON TABLE ${TABLE} IS 'laplace-dp budget store, version ${VERSION}';
EXCEPTION WHEN duplicate_table THEN NULL;
END $$`

const SELECT = `SELECT position::text AS place, id, record FROM ${TABLE} WHERE account = $1`

/** One statement, since a pool may run each on another connection. Its commit waits for the disk in any session. */
const APPEND = `WITH added AS (
  INSERT INTO ${TABLE} (account, position, id, record) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING 1
)
SELECT txid_current()::text AS transaction,
  CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END
FROM added`

/**
 * Keeps accounts in the PostgreSQL table `laplace_dp_budget`, which is made with the first account. Give it a pool, or a
 * client that is not in a transaction: a charge that could be rolled back gives no budget.
 *
 * @example await budgetAccount({ store: postgresStore(new pg.Pool()), name: 'conversions/2026-12', epsilon: 2 })
 */
export function postgresStore(client: PostgresClient): BudgetStore {
  if (typeof client?.query !== 'function') {
    // A connection string holds a password, so it is not quoted.
    const message = `postgresStore takes a pg Pool, or an object with its query method, but got ${describeType(client)}.`
    throw new LaplaceError('INVALID_OPTION', message)
  }
  const rowsOf = async (text: string, ...values: unknown[]): Promise<readonly Row[]> =>
    (await client.query(text, values)).rows as readonly Row[]

  let isTableSeen = false
  async function hasTable(): Promise<boolean> {
    if (isTableSeen) return true
    const [{ name, comment }] = await rowsOf(DESCRIBE)
    // A dump may be restored without its comments. Each record states its own version as well.
    const version = /^laplace-dp budget store, version (\d+)/.exec(comment ?? '')?.[1] ?? VERSION
    if (version !== VERSION) {
      const message = `The table ${TABLE} has version ${version}, but this laplace-dp reads version ${VERSION}.`
      throw new LaplaceError('UNSUPPORTED_VERSION', message)
    }
    isTableSeen = name !== null
    return isTableSeen
  }

  async function select(clause: string, ...values: string[]): Promise<BudgetRecord[]> {
    const rows = (await hasTable()) ? await rowsOf(`${SELECT} ${clause}`, ...values) : []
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

  return {
    async append(account, { position, id, text }) {
      // Checking first leaves nothing behind in the caller's transaction.
      await checkCommitted(await rowsOf('SELECT txid_current()::text AS transaction'))
      if (!(await hasTable())) await rowsOf(CREATE)
      const added = await rowsOf(APPEND, account, position, id ?? null, text).catch((error) => {
        // Above READ COMMITTED, this is how a rival's row shows.
        if (error?.code === SERIALIZATION_FAILURE) return []
        throw error
      })
      if (added.length === 0) return false
      // A transaction may have begun since the first check, or be open on another connection of the pool.
      await checkCommitted(added)
      // Such a transaction may also have gone back to a savepoint, and committed without the row.
      return (await select('AND position = $2', account, String(position)))[0]?.text === text
    },
    last: async (account) => (await select('ORDER BY position DESC LIMIT 1', account))[0],
    find: async (account, id) => (await select('AND id = $2', account, id))[0],
    list: (account) => select('ORDER BY position', account),
  }
}
