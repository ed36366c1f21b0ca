import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { Readable } from 'node:stream'
import { promisify } from 'node:util'
import { beforeEach, describe, expect, test, vi } from 'vitest'
import { BUILT, command, failure, scratch, words } from '../cli/command.js'
import { fileLedgerAt, hiddenIn, OUTPUTS, STOPS, tryEveryStep } from '../cli/publish/every-step.js'
import { watchPostgres } from '../helpers/saboteur.mjs'
import { newRole, poolAt, usePostgres } from './database.js'
import { proxyTo } from './proxy.js'

const database = usePostgres()
let home: string
beforeEach(() => {
  home = scratch().folder
  vi.stubEnv('XDG_STATE_HOME', home)
})

/** The URL of a database in which the account has been started. */
async function newDatabase(limits = '') {
  const url = await database.newDatabase()
  expect((await command([['ledger', url], '--account visits --new-ledger --budget 1', limits])).status).toBe(0)
  return url
}

const GOOD = 'key,n\na,1\n'
const BAD = 'key,n\na,oops\n'
const NOISE = 'noise --keys-are-public --by key --column n --sensitivity 1'
const SUM = 'histogram --row-is-unit --sum n --lower 0 --upper 5'
const on = (url, epsilon) => [['--ledger', url], `--account visits --budget 1 --epsilon ${epsilon}`]
const shown = async (url) => JSON.parse((await command([['ledger', url], '--account visits --format json'])).stdout)

test.each([NOISE, `${NOISE} --format json`, SUM, `${SUM} --engine duckdb`])(
  '%s charges the account once, and bad input costs nothing',
  async (run) => {
    const url = await newDatabase()
    const { file } = scratch()
    const args = (text) => [run, [file('input.csv', text)], ...on(url, 0.6), '--id monday', ['--label', 'daily table']]
    await failure(1, args(BAD))
    expect(await shown(url)).toMatchObject({ epsilonSpent: 0, entries: [] })
    expect(await command(args(GOOD))).toMatchObject({ status: 0, stderr: expect.stringContaining('ε = 0.6 of 1') })
    expect(await shown(url)).toMatchObject({
      epsilonSpent: 0.6,
      epsilonLeft: 0.4,
      entries: [{ id: 'monday', label: 'daily table', epsilon: 0.6, at: expect.stringMatching(/Z$/) }],
    })
  },
)

test('δ is charged too', async () => {
  const url = await newDatabase('--budget-delta 1.5e-6')
  const args = ['histogram --row-is-unit --by key --delta 1e-6', ...on(url, 0.1)]
  expect((await command(args, { input: GOOD })).stderr).toContain('δ = 1e-6 of 1.5e-6')
  expect(await failure(1, args, { input: GOOD })).toContain('needs delta')
})

test('a used id, or a run that cannot fit, is refused before the data is read', async () => {
  const url = await newDatabase()
  await command([NOISE, ...on(url, 0.6), '--id monday'], { input: GOOD })
  expect(await failure(1, [NOISE, ...on(url, 0.1), '--id monday'], { input: BAD })).toContain('the id "monday"')
  expect(await failure(1, [NOISE, ...on(url, 0.6)], { input: BAD })).toContain('does not fit')
})

test('a run that is overtaken while it reads releases nothing', async () => {
  const url = await newDatabase()
  async function* slowly() {
    expect((await command([NOISE, ...on(url, 0.6)], { input: GOOD })).status).toBe(0)
    yield* Readable.from([Buffer.from(GOOD)])
  }
  expect(await failure(1, [NOISE, ...on(url, 0.6)], { input: slowly() })).toContain('does not fit')
  expect([(await shown(url)).entries.length, hiddenIn(home)]).toEqual([1, []])
})

test('no output holds the password', async () => {
  const url = await newDatabase()
  const { password } = new URL(url)
  const runs = [
    [0, 'Spent so far', [NOISE, ...on(url, 0.6)]],
    [1, 'does not fit', [NOISE, ...on(url, 0.6)]],
    [1, 'was started with', [NOISE, ...on(url, 0.1), '--budget 2']],
    [1, 'authentication failed', [NOISE, ...on(url.replace(password, `${password}0`), 0.1)]],
    [0, '0.4 left', [['ledger', url], '--account visits']],
    [1, 'does not exist', [['ledger', url], '--account vists']],
  ]
  for (const [status, text, args] of runs) {
    const result = await command(args, { input: GOOD })
    expect([result.status, result.stdout + result.stderr]).toEqual([status, expect.stringContaining(text)])
    expect(result.stdout + result.stderr).not.toContain(password)
  }
})

const COUNTS = 'histogram --row-is-unit --by n --count n=3'

test('only --new-ledger starts an account, and only one that is not there', async () => {
  const url = await database.newDatabase()
  const args = [COUNTS, ...on(url, 0.1), '--releases 2']
  expect(await failure(1, args, { input: GOOD })).toMatch(/does not exist.*--new-ledger/)
  expect((await command([...args, '--new-ledger'], { input: GOOD })).stderr).toContain('1 of 2 releases')
  expect(await failure(1, [...args, '--new-ledger'], { input: GOOD })).toContain('already exists')
})

describe('never stuck', () => {
  test.each([
    ['ACCESS EXCLUSIVE', /Cannot read.*timeout/],
    ['EXCLUSIVE', /timeout\. Nothing was charged/],
  ])('a table locked in %s mode ends the run, and no charge comes later', async (mode, message) => {
    const url = await newDatabase()
    const holder = await poolAt(url).connect()
    await holder.query(`BEGIN; LOCK laplace_dp_budget IN ${mode} MODE`)
    // The default limit is tried once, and the URL's own once.
    const limit = mode === 'EXCLUSIVE' ? '' : '&statement_timeout=200'
    expect(await failure(1, [COUNTS, ...on(url + limit, 0.1)], { input: GOOD })).toMatch(message)
    await holder.query('COMMIT')
    holder.release()
    expect([(await shown(url)).entries, hiddenIn(home)]).toEqual([[], []])
  })

  test('a connection that stalls ends the run', async () => {
    const url = await proxyTo(await newDatabase(), (text) => (text.includes('BEGIN') ? 'stall' : undefined))
    expect(await failure(1, [COUNTS, ...on(url, 0.1)], { input: GOOD })).toMatch(/Cannot read.*timeout/)
  })

  test('with no password, it says so and exits', async () => {
    const url = (await newDatabase()).replace(/:\w+@/, '@')
    const env = { PGPASSFILE: scratch().file('absent') }
    // The server would wait for a minute.
    const run = promisify(execFile)(process.execPath, words([[BUILT], COUNTS, ...on(url, 0.1)]), {
      env,
      timeout: 30_000,
    })
    await expect(run).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/asks for a password.*PGPASSWORD/),
    })
  })

  test.each([
    ['GRANT SELECT ON laplace_dp_budget TO %r', /GRANT SELECT, INSERT.*Nothing was charged/],
    [
      'GRANT ALL ON laplace_dp_budget TO %r; ALTER ROLE %r SET default_transaction_read_only = on',
      /read-only.*Nothing was charged/,
    ],
  ])('after %s, a role is told that nothing was charged', async (setUp, message) => {
    const role = await newRole(await newDatabase(), setUp)
    expect(await failure(1, [COUNTS, ...on(role.url, 0.1)], { input: GOOD })).toMatch(message)
    expect(hiddenIn(home)).toEqual([])
  })
})

describe('a connection that drops', () => {
  /** Gives `verdict` for the charge's COMMIT, and `later` for every message after it. */
  function atCommit(verdict, later?) {
    let stage = 'before'
    return (text) => {
      if (stage === 'after') return later
      if (text.includes('INSERT')) stage = 'inserting'
      if (stage !== 'inserting' || !text.includes('COMMIT\0')) return undefined
      stage = 'after'
      return verdict
    }
  }

  test.each(['drop', 'drop after'])('once (%s the commit) is made again, and the run publishes', async (verdict) => {
    const url = await newDatabase()
    const { status } = await command([COUNTS, ...on(await proxyTo(url, atCommit(verdict)), 0.6)], { input: GOOD })
    expect([status, (await shown(url)).entries.length]).toEqual([0, 1])
  })

  test('or stalls before its commit holds up no other run', async () => {
    const url = await newDatabase()
    const stall = atCommit('stall')
    let rival: ReturnType<typeof command> | undefined
    const proxy = await proxyTo(url, (text) => {
      const verdict = stall(text)
      if (verdict) rival = command([COUNTS, ...on(url, 0.1)], { input: GOOD })
      return verdict
    })
    const stalled = await command([COUNTS, ...on(proxy, 0.1)], { input: GOOD })
    expect([stalled.status, (await rival).status, (await shown(url)).entries.length]).toEqual([0, 0, 2])
  })

  test.each(['drop', 'drop after'])('for good (%s the commit) publishes nothing until a retry', async (verdict) => {
    const url = await newDatabase()
    let decide = atCommit(verdict, 'drop')
    const args = [COUNTS, ...on(await proxyTo(url, (text) => decide(text)), 1e-9), '--id monday']
    expect(await failure(1, args, { input: GOOD })).toMatch(/may have been kept.*same command again/)
    const drawn = readFileSync(`${home}/${hiddenIn(home).find((path) => path.endsWith('.csv'))}`, 'utf8')
    decide = () => undefined
    const retry = await command(args, { input: GOOD })
    expect([retry.status, retry.stdout === drawn]).toEqual([0, verdict === 'drop after'])
    expect([(await shown(url)).entries.length, hiddenIn(home)]).toEqual([1, []])
  })
})

describe('at every step, nothing is charged or the release that was paid for is published', async () => {
  await watchPostgres()
  const EVERY_OUTCOME = ['free', 'published', 'published by the retry']

  test.each([
    ['one step fails', 'stream'],
    ['the process is killed', 'folder'],
  ])('when %s, for a %s', async (stop, output) => {
    const url = await database.newDatabase()
    async function accountAt(work) {
      vi.stubEnv('XDG_STATE_HOME', work)
      const flags = ['--ledger', url, '--account', work]
      expect((await command([['ledger', ...flags], '--new-ledger --budget 1'])).status).toBe(0)
      return flags
    }
    expect(await tryEveryStep(OUTPUTS[output], STOPS[stop], accountAt)).toEqual(EVERY_OUTCOME)
  })

  // It needs no server, but a process for each step is too slow for `npm test`.
  test('when the process is killed, with a file for its ledger', async () => {
    expect(await tryEveryStep(OUTPUTS.file, STOPS['the process is killed'], fileLedgerAt)).toEqual(EVERY_OUTCOME)
  })
})
