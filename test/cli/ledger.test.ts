import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { CHARGE } from '../../src/base/spending.js'
import { postgresStore } from '../../src/budget/stores/postgres.js'
import { withBudget } from '../../src/cli/ledger/charge.js'
import { privacyBudget, queryServer } from '../../src/index.js'
import { fileLedger } from '../../src/node.js'
import { memoryStore } from '../../src/testing.js'
import { command, failure, scratch } from './command.js'

vi.mock('../../src/budget/stores/postgres.js', { spy: true })

const input = 'key,n\na,1\n'
const BAD = 'key,n\na,oops\n'
const NOISE = 'noise --by key --column n --sensitivity 1'
const SUM = 'histogram --row-is-unit --sum n --lower 0 --upper 5'
const spend = (ledger, epsilon, ...rest) => [NOISE, ['--ledger', ledger], `--budget 1 --epsilon ${epsilon}`, ...rest]
const shown = async (...args) => JSON.parse((await command([['ledger', ...args], '--format json'])).stdout)
const titleOf = (path) => readFileSync(path, 'utf8').split('\n')[0]
const released = (name) => readFileSync(new URL(`../released/fixtures/${name}`, import.meta.url))

describe('a file', () => {
  test('a first run that could never fit starts no ledger, so the budget can still be raised', async () => {
    const ledger = scratch().file('ledger')
    expect(await failure(1, spend(ledger, 2), { input })).toContain('--budget is 1')
    expect(existsSync(ledger)).toBe(false)
  })

  test('an id is spent once, by a run that released, and a retry is refused before it reads', async () => {
    const ledger = scratch().file('ledger')
    await failure(1, spend(ledger, 0.5, '--id monday'), { input: BAD })
    expect((await command(spend(ledger, 0.5, '--id monday'), { input })).status).toBe(0)
    expect((await command(spend(ledger, 0.25, '--id tuesday'), { input })).status).toBe(0)
    expect(await failure(1, spend(ledger, 0.5, '--id monday'), { input: BAD })).toMatch(/the id "monday" at 2\d{3}-/)
    expect((await shown(ledger)).epsilonSpent).toBe(0.75)
  })

  test('one of version 1 is shown whole, and stays version 1 until a run has a label', async () => {
    const ledger = scratch().file('ledger', released('budget.ledger'))
    const { entries, ...totals } = await shown(ledger)
    expect(totals).toEqual({
      epsilon: 1,
      delta: 1e-6,
      epsilonSpent: 0.35,
      deltaSpent: 4e-7,
      epsilonLeft: 0.65,
      deltaLeft: 6e-7,
    })
    await command(spend(ledger, 0.1, '--budget-delta 1e-6'), { input })
    expect(titleOf(ledger)).toBe('laplace-dp ledger 1')
    await command(spend(ledger, 0.2, '--budget-delta 1e-6 --label weekly'), { input })
    expect(titleOf(ledger)).toBe('laplace-dp ledger 2')
    const at = expect.stringMatching(/^2\d{3}-.*Z$/)
    expect((await shown('--ledger', ledger)).entries).toEqual([
      ...entries,
      { epsilon: 0.1, delta: 0, at },
      { epsilon: 0.2, delta: 0, at, label: 'weekly' },
    ])
    const file = fileLedger(ledger)
    expect(privacyBudget({ epsilon: 1, delta: 1e-6, ledger: file }).epsilonSpent).toBe(0.65)
    file.close()
  })

  test.each(['budget-brim.ledger', 'server-full.ledger'])('%s is shown with nothing left', async (name) => {
    expect((await shown(scratch().file(name, released(name)))).epsilonLeft).toBe(0)
  })

  test('is shown while it is held, with its labels made safe for a terminal, and is not changed', async () => {
    const ledger = scratch().file('ledger')
    await command(spend(ledger, 0.3, '--id monday', ['--label', 'daily\n\x1b[2J table']), { input })
    const holder = fileLedger(ledger)
    onTestFinished(() => holder.close())
    const before = readFileSync(ledger, 'utf8')
    expect((await command([['ledger', ledger]])).stdout.replace(/2\d{3}-\S+Z/, 'TIME').split('\n')).toEqual([
      'When                      ε    δ  Id      Label',
      'TIME  0.3  0  monday  daily\\u000a\\u001b[2J table',
      '',
      'ε: 0.3 spent of 1, and 0.7 left.',
      '',
    ])
    expect(readFileSync(ledger, 'utf8')).toBe(before)
  })

  test("a server's is shown by its most used cell, without its answers", async () => {
    const path = scratch().file('ledger')
    const ledger = fileLedger(path)
    onTestFinished(() => ledger.close())
    const { ask } = queryServer([1, 2, 3], { epsilon: 1, ledger, dataset: 'visits', remember: true })
    ask({ range: [0, 2] }, { epsilon: 0.5 })
    ask({ weights: [0, 1, 2] }, { epsilon: 0.4 })
    expect(await shown(path)).toMatchObject({
      dataset: 'visits',
      epsilonSpent: 0.7,
      entries: [{ label: 'cells 0 to 1', epsilon: 0.5 }, { epsilon: 0.4 }],
    })
  })

  test('one that is missing or damaged is not shown, and none is started', async () => {
    const { file } = scratch()
    expect(await failure(1, [['ledger', file('typo')]])).toContain('does not exist')
    expect(existsSync(file('typo'))).toBe(false)
    expect(await failure(1, [['ledger', file('events.csv', input)]])).toContain('some other file')
    expect(await failure(2, 'ledger')).toContain('Name one ledger')
  })

  test('flags that need another are refused', async () => {
    const ledger = scratch().file('ledger')
    expect(await failure(2, [NOISE, '--epsilon 1 --id monday'], { input })).toContain('--id needs --ledger')
    expect(await failure(2, spend(ledger, 1, '--account a'), { input })).toContain('postgres://')
    expect(await failure(2, spend(ledger, 1, ['--id', '']), { input })).toContain('--id must be')
    expect(existsSync(ledger)).toBe(false)
  })
})

// test/postgres runs these paths on a real server.
describe('a postgres:// ledger', () => {
  /** The address of a server that hangs up on everyone. */
  async function rudeServer() {
    const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1')
    onTestFinished(() => void server.close())
    await once(server, 'listening')
    return `127.0.0.1:${server.address().port}`
  }

  async function inMemory() {
    const store = memoryStore()
    vi.mocked(postgresStore).mockImplementation(() => store)
    onTestFinished(() => void vi.mocked(postgresStore).mockReset())
    return `postgres://${await rudeServer()}/db`
  }

  test.each([NOISE, SUM, `${SUM} --engine duckdb`])('%s reserves only once its input is read', async (run) => {
    const url = await inMemory()
    const { file } = scratch()
    const args = (text) => [
      run,
      [file('in.csv', text), '--ledger', url],
      '--account a --budget 1 --epsilon 0.6 --id monday',
    ]
    await failure(1, args(BAD))
    expect((await command(args(input))).stderr).toContain('ε = 0.6 of 1')
    expect(await failure(1, args(BAD))).toContain('the id "monday"')
    expect((await shown(url, '--account', 'a')).entries).toMatchObject([{ id: 'monday', epsilon: 0.6 }])
  })

  test('no release can be charged before it is settled, or for more than was reserved', async () => {
    await withBudget(
      { ledger: await inMemory(), account: 'a', budget: 1 },
      { epsilon: 0.5 },
      async (budget, settle) => {
        expect(() => budget[CHARGE](0.5, 0)).toThrow('before its charge')
        await settle()
        budget[CHARGE](0.5, 0)
        await settle()
        expect(() => budget[CHARGE](0.5, 0)).toThrow('Nothing was charged')
      },
    )
  })

  test('no message holds the password, wherever the URL is put', async () => {
    const host = await rudeServer()
    const url = `postgres://me:hunter2@${host}/db`
    const runs = [
      [1, 'Cannot open the account', spend(url, 1, '--account a')],
      [1, 'Cannot open the account', spend(`postgresql://me@${host}/db?password=hunter2`, 1, '--account a')],
      [1, 'Cannot read the account', [['ledger', url], '--account a']],
      [2, 'needs --account', spend(url, 1)],
      [2, '%2F', spend(`postgres://${host}/hunter2@${host}/db`, 1, '--account a')],
      [2, 'starts with postgres://', spend(url.replace('postgres', 'mysql'), 1)],
      [2, 'starts with postgres://', spend(url.replace('//', '/'), 1)],
      [2, 'unknown option', [NOISE, '--epsilon 1', [`--ledgr=${url}`]]],
      [2, 'unknown command', [[url]]],
      [2, '--budget', [NOISE, '--epsilon 1', ['--budget', url]]],
      [1, 'Cannot read', [NOISE, '--epsilon 1', [url]]],
    ]
    for (const [status, text, args] of runs) {
      const message = await failure(status, args, { input })
      expect(message).toContain(text)
      expect(message).not.toContain('hunter2')
    }
  })

  test('without pg, the message says what to install', async () => {
    vi.doMock('pg', () => Promise.reject(new Error('not found')))
    onTestFinished(() => vi.doUnmock('pg'))
    const args = spend(`postgres://${await rudeServer()}/db`, 1, '--account a')
    expect(await failure(1, args, { input })).toContain('npm install pg')
  })
})
