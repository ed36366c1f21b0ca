import { existsSync, readFileSync } from 'node:fs'
import { describe, expect, onTestFinished, test } from 'vitest'
import { privacyBudget, queryServer } from '../../../src/index.js'
import { fileLedger } from '../../../src/node.js'
import { command, failure, scratch } from '../command.js'

const input = 'key,n\na,1\n'
const BAD = 'key,n\na,oops\n'
const NOISE = 'noise --keys-are-public --by key --column n --sensitivity 1'
const START = '--new-ledger --budget 1'
const spend = (ledger, epsilon, ...rest) => [NOISE, ['--ledger', ledger], `--epsilon ${epsilon}`, ...rest]
const shown = async (...args) => JSON.parse((await command([['ledger', ...args], '--format json'])).stdout)
const titleOf = (path) => readFileSync(path, 'utf8').split('\n')[0]
const released = (name) => readFileSync(new URL(`../../released/budgets/fixtures/${name}`, import.meta.url))

describe('--new-ledger', () => {
  test('is needed to start a ledger, and is refused once there is one', async () => {
    const ledger = scratch().file('ledger')
    expect(await failure(1, spend(ledger, 0.1, '--budget 1'), { input })).toMatch(/does not exist.*--new-ledger/)
    expect(existsSync(ledger)).toBe(false)
    expect((await command(spend(ledger, 0.1, START), { input })).stderr).toContain('ε = 0.1 of 1')
    for (const args of [spend(ledger, 0.1, START), [['ledger', ledger], START]]) {
      expect(await failure(1, args, { input })).toContain('already exists')
    }
    expect((await command(spend(ledger, 0.1), { input })).stderr).toContain('ε = 0.2 of 1')
  })

  test('starts none for a run that is refused, so the same command can be run again', async () => {
    const { file } = scratch()
    expect(await failure(1, spend(file('ledger'), 2, START), { input })).toContain('its budget of 1')
    await failure(1, spend(file('ledger'), 1, START), { input: BAD })
    expect(await failure(1, spend(file('ledger'), 1, START, ['-o', file('no/out.csv')]))).toContain('Cannot write')
    expect(existsSync(file('ledger'))).toBe(false)
  })

  test.each(['--budget 2', '--budget-delta 1e-5', '--releases 2'])(
    'fixes the limits, so %s is refused',
    async (flag) => {
      const ledger = scratch().file('ledger')
      await command([['ledger', ledger], START, '--budget-delta 1e-6'])
      expect(await failure(1, spend(ledger, 0.1, flag), { input })).toContain('was started with')
      expect(await failure(1, [['ledger', ledger], flag])).toContain('was started with')
      expect((await command(spend(ledger, 0.1, '--budget 1 --budget-delta 1e-6'), { input })).status).toBe(0)
    },
  )
})

test('a series gives each run the ε that it prints, and no more runs than it has', async () => {
  const ledger = scratch().file('ledger')
  const { stdout } = await command([['ledger', ledger], START, '--budget-delta 0.1 --releases 3'])
  const [, epsilon, delta] = /may spend ε = (\S+) and δ = (\S+)\.\n/.exec(stdout)
  expect(Number(epsilon)).toBeGreaterThan(0.4)
  expect(await failure(1, spend(ledger, epsilon * 1.0001), { input })).toContain('allows each release')
  const unknownKeys = [`histogram --row-is-unit --by key --epsilon ${epsilon} --delta ${delta}`, ['--ledger', ledger]]
  expect((await command(unknownKeys, { input })).stderr).toContain('1 of 3 releases')
  for (const share of [epsilon, 0.001]) expect((await command(spend(ledger, share), { input })).status).toBe(0)
  expect(await failure(1, spend(ledger, 0.001), { input: BAD })).toContain('all 3 of its releases')
  expect(titleOf(ledger)).toBe('laplace-dp ledger 3')
  expect(await shown(ledger)).toMatchObject({
    releasesLeft: 0,
    epsilonSpent: 1,
    entries: [{ epsilon: Number(epsilon), delta: Number(delta) }, { delta: 0 }, { epsilon: 0.001 }],
  })
  const file = fileLedger(ledger)
  expect(privacyBudget({ epsilon: 1, delta: 0.1, releases: 3, ledger: file }).epsilonSpent).toBe(1)
  file.close()
})

describe('a file', () => {
  test('a job run again cannot overspend, and an honest split fits', async () => {
    const { file } = scratch()
    await command(spend(file('ledger'), 0.1, '--new-ledger --budget 0.3'), { input })
    expect(await failure(1, spend(file('ledger'), 0.25), { input: BAD })).toContain(
      'has spent 0.1 of its budget of 0.3',
    )
    expect((await command(spend(file('ledger'), 0.2), { input })).status).toBe(0)
    await failure(1, spend(file('ledger'), 1e-9, ['-o', file('out.csv')]), { input })
    expect(existsSync(file('out.csv'))).toBe(false)
  })

  test('an id is spent once, by a run that released, and a retry is refused before it reads', async () => {
    const ledger = scratch().file('ledger')
    await command([['ledger', ledger], START])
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
    await command(spend(ledger, 0.3, START, '--id monday', ['--label', 'daily\n\x1b[2J table']), { input })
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
    ledger.close()
    expect(await failure(1, spend(path, 0.1), { input })).toContain('belongs to a queryServer')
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
    expect(await failure(2, [NOISE, '--epsilon 1 --budget 1'], { input })).toContain('--budget needs --ledger')
    expect(await failure(2, spend(ledger, 1, '--new-ledger'), { input })).toContain('needs --budget')
    expect(await failure(2, spend(ledger, 1, START, '--releases 2000000'), { input })).toContain('releases must be')
    expect(await failure(2, spend(ledger, 1, '--account a'), { input })).toContain('postgres://')
    expect(await failure(2, spend(ledger, 1, START, ['--id', '']), { input })).toContain('--id must be')
    expect(existsSync(ledger)).toBe(false)
  })
})
