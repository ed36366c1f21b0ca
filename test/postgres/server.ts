import { type ChildProcess, execFileSync, spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onExit } from 'signal-exit'

const NOBODY = 65534

export interface Postgres {
  /** For its superuser, with a random password. */
  readonly url: string
  /** Ends the server at once, with no checkpoint and no flush, as a crash would. Then it recovers. */
  crashAndRestart(): Promise<void>
  /** Stops the server, and removes its files. */
  stop(): Promise<void>
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), 'close')
  return port
}

/** Starts an empty server that listens on loopback alone. It is also ended if this process is. */
export async function startPostgres(programs: string): Promise<Postgres> {
  const folder = mkdtempSync(join(tmpdir(), 'laplace-dp-postgres-'))
  const data = join(folder, 'data')
  const password = randomBytes(12).toString('hex')
  const port = await freePort()
  const isRoot = process.getuid?.() === 0
  const options = { cwd: folder, env: { LC_ALL: 'C' }, ...(isRoot ? { uid: NOBODY, gid: NOBODY } : {}) }
  let server: ChildProcess | undefined
  const removeFiles = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
  const forget = onExit(() => {
    server?.kill('SIGQUIT')
    removeFiles()
  })

  function start(): Promise<void> {
    const settings = ['listen_addresses=127.0.0.1', `port=${port}`, 'unix_socket_directories=', 'shared_buffers=64MB']
    const args = ['-D', data, ...settings.flatMap((setting) => ['-c', setting])]
    const started = spawn(join(programs, 'postgres'), args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] })
    server = started
    return new Promise((resolve, reject) => {
      let log = ''
      started.stderr.on('data', (text) => {
        log = (log + text).slice(-4000)
        if (log.includes('ready to accept connections')) resolve()
      })
      started.on('error', reject).on('close', () => reject(new Error(`PostgreSQL did not start:\n${log}`)))
    })
  }

  async function end(): Promise<void> {
    if (server?.kill('SIGQUIT')) await once(server, 'close')
  }

  const passwordFile = join(folder, 'password')
  writeFileSync(passwordFile, password, { mode: 0o600 })
  if (isRoot) for (const path of [folder, passwordFile]) chownSync(path, NOBODY, NOBODY)
  const setup = [
    '--username=laplace',
    `--pwfile=${passwordFile}`,
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    '--no-sync',
  ]
  execFileSync(join(programs, 'initdb'), ['-D', data, ...setup], { ...options, stdio: 'pipe' })
  await start()
  return {
    url: `postgres://laplace:${password}@127.0.0.1:${port}/postgres`,
    crashAndRestart: () => end().then(start),
    async stop() {
      await end()
      forget()
      removeFiles()
    },
  }
}
