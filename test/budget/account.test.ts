import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { CHARGE } from '../../src/base/spending.js'
import { budgetAccount, histogram, laplaceMechanism, parseRelease } from '../../src/index.js'
import { memoryStore } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'
import { exactly, ONE } from '../helpers/rational.js'

const exceeded = laplaceError('BUDGET_EXCEEDED')
const open = (options = {}) => budgetAccount({ store: memoryStore(), name: 'visits', epsilon: 1, ...options })
const outcomesOf = (promises) =>
  Promise.all(promises.map((promise) => promise.then(() => 'granted').catch(({ code }) => code)))

describe('reserving', () => {
  test('gives an ordinary budget of that size, and every opening sees the charge', async () => {
    const settings = { store: memoryStore(), epsilon: 2, delta: 1e-6 }
    const before = new Date().toISOString()
    const account = await open(settings)
    const budget = await account.reserve({ epsilon: 0.5, delta: 4e-7, id: 'monday', label: 'daily table' })
    await account.reserve({ epsilon: 0.1 })
    expect(budget).toMatchObject({ epsilon: 0.5, delta: 4e-7, epsilonSpent: 0, deltaSpent: 0 })

    const options = { epsilon: 0.5, delta: 4e-7, by: { page: 'unknown' }, rowIsUnit: true, budget }
    const release = () =>
      histogram(options)
        .add({ page: ['a'] })
        .release()
    expect(parseRelease(JSON.stringify(release())).noise.scale).toBe(2 * (1 + 2 ** -30))
    expect(release).toThrow(exceeded)

    const status = await (await open(settings)).status()
    expect(status).toEqual({
      epsilonSpent: 0.6,
      deltaSpent: 4e-7,
      entries: [
        { id: 'monday', label: 'daily table', epsilon: 0.5, delta: 4e-7, at: expect.stringMatching(/^\d{4}-.*Z$/) },
        { epsilon: 0.1, delta: 0, at: expect.any(String) },
      ],
    })
    expect(status.entries[0].at >= before).toBe(true)
  })

  test.each([
    [0.3, [0.1, 0.2]],
    [0.7, Array(10).fill(0.07)],
    [1, Array(3).fill(1 / 3)],
  ])('an honest split of %d fits, and no more does', async (epsilon, shares) => {
    const account = await open({ epsilon })
    for (const share of shares) await account.reserve({ epsilon: share })
    await expect(account.reserve({ epsilon: 1e-9 })).rejects.toEqual(exceeded)
    expect(await account.status()).toMatchObject({ epsilonSpent: epsilon, entries: { length: shares.length } })
  })

  test('δ has its own limit, and a refusal costs nothing and leaves the id free', async () => {
    const account = await open({ delta: 1e-6 })
    await account.reserve({ epsilon: 0.1, delta: 6e-7 })
    await expect(account.reserve({ epsilon: 0.1, delta: 6e-7, id: 'a' })).rejects.toEqual(
      laplaceError('BUDGET_EXCEEDED', 'delta'),
    )
    await expect(account.reserve({ epsilon: 1e308, id: 'a' })).rejects.toEqual(exceeded)
    await account.reserve({ epsilon: 0.9, delta: 4e-7, id: 'a' })
    await expect((await open()).reserve({ epsilon: 0.1, delta: Number.MIN_VALUE })).rejects.toEqual(exceeded)
  })

  test('an id is spent once, and says so even when the account is empty', async () => {
    const account = await open()
    await account.reserve({ epsilon: 0.5, id: 'monday' })
    const spent = laplaceError('ALREADY_SPENT', '"monday"')
    await expect(account.reserve({ epsilon: 0.1, id: 'monday' })).rejects.toEqual(spent)
    await account.reserve({ epsilon: 0.5, id: 'Monday' })
    await expect(account.reserve({ epsilon: 0.5, id: 'monday' })).rejects.toEqual(spent)
  })

  test('of rivals, exactly those that fit are granted, and one for each id', async () => {
    const store = memoryStore()
    const rivals = await Promise.all(Array.from({ length: 40 }, () => open({ store })))
    const same = await outcomesOf(rivals.map((account) => account.reserve({ epsilon: 0.1, id: 'job' })))
    expect(same.toSorted()).toEqual([...Array(39).fill('ALREADY_SPENT'), 'granted'])
    const rest = await outcomesOf(rivals.map((account) => account.reserve({ epsilon: 0.03 })))
    expect(rest.toSorted()).toEqual([...Array(10).fill('BUDGET_EXCEEDED'), ...Array(30).fill('granted')])
  })

  test('calls on one account take turns, so each writes once', async () => {
    const store = memoryStore()
    let appends = 0
    const account = await open({ store: { ...store, append: (...args) => ++appends && store.append(...args) } })
    await Promise.all(Array.from({ length: 100 }, () => account.reserve({ epsilon: 0.01 })))
    expect(appends).toBe(101)
  })

  test('the true loss never passes ε, even when both slacks are used up', async () => {
    const slivers = [30, 31, 32, 33, 34, 35, 36].map((bits) => 2 ** -bits)
    const property = fc.asyncProperty(fc.integer({ min: 1, max: 999 }), async (size) => {
      const account = await open({ epsilon: size / 100 })
      let loss = 0n
      for (const part of [1 - 2 ** -28, ...slivers.flatMap((sliver) => Array(6).fill(sliver))]) {
        const budget = await account.reserve({ epsilon: account.epsilon * part }).catch(() => undefined)
        for (const share of budget ? [1, ...(part > 0.5 ? slivers : [])] : []) {
          const mechanism = laplaceMechanism({ epsilon: budget.epsilon * share, sensitivity: 1, budget })
          try {
            mechanism.release(0)
            loss += (ONE * ONE) / exactly(mechanism.scale) + 1n
          } catch (error) {
            expect(error).toEqual(exceeded)
          }
        }
      }
      expect(loss).toBeLessThanOrEqual(exactly(account.epsilon))
      expect(loss).toBeGreaterThan(exactly(account.epsilon * (1 - 2 ** -30)))
      expect(exactly((await account.status()).epsilonSpent)).toBeGreaterThanOrEqual(loss)
    })
    await fc.assert(property, { seed: 1, numRuns: 20 })
  })

  test('2^18 equal shares of a reserved budget fit', async () => {
    const budget = await (await open()).reserve({ epsilon: 0.3 })
    const shares = 2 ** 18 - 1
    for (let share = 0; share < shares; share++) budget[CHARGE](0.3 / shares, 0)
    expect(budget.epsilonSpent).toBe(0.3)
  })
})

describe('a store that fails gives no budget', () => {
  async function withAppend(append) {
    const store = memoryStore()
    await open({ store })
    return open({ store: { ...store, append: (...args) => append(() => store.append(...args)) } })
  }

  test('nor does one that has not yet committed', async () => {
    const events = []
    const account = await withAppend(async (write) => {
      await new Promise((resolve) => setTimeout(resolve, 5))
      events.push('stored')
      return write()
    })
    events.push((await account.reserve({ epsilon: 1 })).epsilon)
    expect(events).toEqual(['stored', 1])
  })

  test.each([
    ['before it writes', () => Promise.reject(new Error('no route')), 'no route', 0],
    ['after it writes', (write) => write().then(() => Promise.reject(new Error('reset'))), 'may have been kept', 0.1],
    ['with no reply', (write) => write().then(() => {}), 'true or false', 0.1],
    ['by refusing for ever', async () => false, 'refuses the charge', 0],
  ])('%s', async (_, append, message, spent) => {
    const account = await withAppend(append)
    await expect(account.reserve({ epsilon: 0.1 })).rejects.toEqual(laplaceError('IO_FAILED', message))
    expect((await account.status()).epsilonSpent).toBe(spent)
  })

  test.each([
    ['gone', () => undefined, 'LEDGER_DAMAGED'],
    ['cut short', (record) => ({ ...record, text: record.text.slice(0, -1) }), 'LEDGER_DAMAGED'],
    [
      'negative',
      (record) => ({ ...record, text: record.text.replace('"units":{"epsilon":0', '"units":{"epsilon":-9') }),
      'LEDGER_DAMAGED',
    ],
    ['placed by text', (record) => ({ ...record, position: '0' }), 'LEDGER_DAMAGED'],
    ['from a later version', (record) => ({ ...record, text: '{"version":3}' }), 'UNSUPPORTED_VERSION'],
  ])('with a record that is %s', async (_, spoil, code) => {
    const store = memoryStore()
    const account = await open({ store })
    const record = spoil(await store.last('visits'))
    Object.assign(store, { last: async () => record, list: async () => (record ? [record] : []) })
    await expect(account.reserve({ epsilon: 0.1 })).rejects.toEqual(laplaceError(code))
    await expect(account.status()).rejects.toEqual(laplaceError(code))
  })
})

describe('opening', () => {
  test('the first opening fixes the limits, even in a race', async () => {
    const store = memoryStore()
    expect(await outcomesOf([open({ store }), open({ store, epsilon: 2 })])).toEqual(['granted', 'LEDGER_MISMATCH'])
    await expect(open({ store, delta: 1e-9 })).rejects.toEqual(laplaceError('LEDGER_MISMATCH', 'delta as 0'))
    expect((await open({ store, name: 'other', epsilon: 2 })).epsilon).toBe(2)
  })

  test('mustExist starts nothing', async () => {
    const store = memoryStore()
    await expect(open({ store, mustExist: true })).rejects.toEqual(laplaceError('LEDGER_MISMATCH', 'does not exist'))
    expect(await store.list('visits')).toEqual([])
    await open({ store })
    expect((await open({ store, mustExist: true })).name).toBe('visits')
  })

  test('a record of version 1 is read', async () => {
    const store = memoryStore()
    const limits = '"limits":{"epsilon":1,"delta":0}'
    const at = '2026-12-25T06:00:00.000Z'
    const textOf = (epsilon, units) =>
      `{"version":1,"epsilon":${epsilon},"delta":0,"at":"${at}",${limits},"units":{"epsilon":${units},"delta":0}}`
    await store.append('visits', { position: 0, text: textOf(0, 0) })
    await store.append('visits', { position: 1, id: 'a', text: textOf(0.5, 2 ** 49) })
    expect(await (await open({ store })).status()).toEqual({
      epsilonSpent: 0.5,
      deltaSpent: 0,
      entries: [{ id: 'a', epsilon: 0.5, delta: 0, at }],
    })
  })

  test.each([
    [{ store: 'postgres://me:secret@host' }, 'INVALID_OPTION', /BudgetStore.*it is a string\.$/],
    [{ name: '' }, 'INVALID_OPTION', 'name'],
    [{ name: 'a\0' }, 'INVALID_OPTION', 'name'],
    [{ epsilon: 0 }, 'INVALID_OPTION', 'epsilon'],
    [{ delta: 1 }, 'INVALID_OPTION', 'delta'],
    [{ mustExist: 'no' }, 'INVALID_OPTION', 'mustExist'],
    [{ mustExists: true }, 'UNKNOWN_OPTION', '"mustExist"'],
  ])('the settings %o are refused', (options, code, message) =>
    expect(open(options)).rejects.toEqual(laplaceError(code, message)),
  )

  test.each([
    { epsilon: -1 },
    { epsilon: Number.NaN },
    { delta: -1e-9 },
    { id: 7 },
    { id: '' },
    { id: '\ud800' },
    { id: 'x'.repeat(257) },
    { label: {} },
  ])('the charge %# is refused, and costs nothing', async (options) => {
    const account = await open()
    const refusal = laplaceError('INVALID_OPTION', Object.keys(options)[0])
    await expect(account.reserve({ epsilon: 0.1, ...options })).rejects.toEqual(refusal)
    expect((await account.status()).entries).toEqual([])
  })
})
