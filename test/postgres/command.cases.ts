import { Readable } from 'node:stream'
import { expect, test } from 'vitest'
import { command, failure, scratch } from '../cli/command.js'
import { usePostgres } from './database.js'

const { newDatabase } = usePostgres()
const GOOD = 'key,n\na,1\n'
const BAD = 'key,n\na,oops\n'
const NOISE = 'noise --by key --column n --sensitivity 1'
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
  const url = await newDatabase()
  const args = ['histogram --row-is-unit --by key --delta 1e-6 --budget-delta 1.5e-6', ...on(url, 0.1)]
  expect((await command(args, { input: GOOD })).stderr).toContain('δ = 1e-6 of 1.5e-6')
  expect(await failure(1, args, { input: GOOD })).toContain('of its delta')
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
  expect((await shown(url)).entries).toHaveLength(1)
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
