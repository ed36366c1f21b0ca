// The two places in which the command keeps a ledger: a file, and an account in PostgreSQL.
import { mkdirSync, realpathSync, statSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import type { Client } from 'pg'
import { messageOf } from '../../base/errors.js'
import type { Journal } from '../../budget/journal.js'
import { fileJournal } from '../../budget/ledger/file-journal.js'
import { storeJournal } from '../../budget/store.js'
import { type PostgresClient, postgresStore } from '../../budget/stores/postgres.js'
import { missingPackage } from '../errors.js'

const CONNECT_TIMEOUT_MS = 20_000
/** For a connection that has gone silent. It is longer than the server's own limit, whose failure leaves no doubt. */
const QUERY_TIMEOUT_MS = 15_000
/**
 * Sets the server's limits for one transaction: a pooler would refuse them at start-up, and pass a session's on to others.
 * A statement's limit that the URL or the role sets is kept. The other ends the transaction of a client that went
 * silent before its commit, whose row would hold up every other charge.
 */
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL idle_in_transaction_session_timeout = '5s';
  SELECT set_config('statement_timeout', '10s', true) WHERE current_setting('statement_timeout') = '0'`

export interface Storage {
  readonly journal: Journal
  /** A folder that belongs with the ledger, where a release waits if its output is not a file. */
  readonly home: string
  /** Whether this run holds it, so that no other run's charge can be on its way. */
  readonly isExclusive: boolean
  /** Differs between any two ledgers. It is asked for only once the ledger exists. */
  identity(): string
  close(): void
}

export function fileStorage(givenPath: string): Storage {
  const journal = fileJournal(givenPath)
  const { path, close } = journal
  // With the inode, a ledger that was moved away is not taken for the one that now has its path.
  return {
    journal,
    home: dirname(path),
    isExclusive: true,
    identity: () => `${statSync(path, { bigint: true }).ino} ${path}`,
    close,
  }
}

export async function postgresStorage(url: string, account: string): Promise<Storage> {
  const pg = (await import('pg').catch(missingPackage('pg', 'A postgres:// ledger'))).default
  const settings = { connectionTimeoutMillis: CONNECT_TIMEOUT_MS, query_timeout: QUERY_TIMEOUT_MS }
  const newClient = (): Client => new pg.Client({ ...settings, connectionString: url })
  const connection = connectionOf(newClient)
  let home: string | undefined
  return {
    journal: storeJournal(postgresStore(connection), account),
    get home() {
      home ??= stateFolder()
      return home
    },
    isExclusive: false,
    identity() {
      const { host, port, database, user } = newClient()
      const options = /[?&]options=([^&]*)/.exec(url)?.[1] ?? process.env.PGOPTIONS
      return JSON.stringify([host, port, database, user, options, account])
    },
    close: connection.close,
  }
}

/** Runs each statement within a time limit. After any failure it hangs up, and the next statement connects anew. */
function connectionOf(newClient: () => Client): PostgresClient & { close(): void } {
  let client: Client | undefined

  function close(): void {
    const socket = client?.connection.stream
    client?.end().catch(() => {})
    // `end` waits for a server that may never answer, and would keep the process alive.
    socket?.destroy()
    client = undefined
  }

  async function connect(): Promise<Client> {
    const opened = newClient()
    client = opened
    // The server may drop an idle connection while a large file is being read.
    opened.on('error', () => client === opened && close())
    await opened.connect()
    return opened
  }

  async function begin(): Promise<Client> {
    const idle = client
    // An idle connection may have been dropped unnoticed. BEGIN changes nothing, so it is safe to try again on a new one.
    if (idle && (await idle.query(BEGIN).catch(close))) return idle
    const opened = await connect()
    await opened.query(BEGIN)
    return opened
  }

  return {
    close,
    async query(text, values) {
      try {
        const open = await begin()
        const result = await open.query(text, values)
        await open.query('COMMIT')
        return result
      } catch (cause) {
        close()
        if (!/client password must be/.test(messageOf(cause))) throw cause
        throw new Error('the server asks for a password. Give it in PGPASSWORD, in ~/.pgpass or in the URL', { cause })
      }
    },
  }
}

/** The user's folder for state that must outlast a restart. A user with no home gets the temporary folder. */
function stateFolder(): string {
  try {
    const folder = join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'laplace-dp')
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    return realpathSync(folder)
  } catch {
    return tmpdir()
  }
}
