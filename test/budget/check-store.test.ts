import { expect, test } from 'vitest'
import { checkBudgetStore, memoryStore } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'

test('the memory store passes, fresh or shared', async () => {
  const shared = memoryStore()
  for (const makeStore of [memoryStore, async () => shared, () => shared]) {
    await expect(checkBudgetStore(makeStore)).resolves.toBeUndefined()
  }
})

/** A store in a plain list, with one fault. */
function listStore({ clashes = (a, b) => a.position === b.position || (a.id && a.id === b.id), pause = false }) {
  const all = []
  const list = async (account) => all.filter((record) => record.account === account)
  return {
    list,
    last: async (account) => (await list(account)).at(-1),
    find: async (account, id) => (await list(account)).find((record) => record.id === id),
    async append(account, record) {
      if (all.some((other) => other.account === account && clashes(other, record))) return false
      if (pause) await Promise.resolve()
      return all.push({ account, ...record }) > 0
    },
  }
}

const changed = (change) => {
  const store = memoryStore()
  return { ...store, ...change(store) }
}
const renamed = (rename) =>
  changed((store) =>
    Object.fromEntries(Object.keys(store).map((method) => [method, (name, more) => store[method](rename(name), more)])),
  )

test.each([
  ['tests and then writes', () => listStore({ pause: true }), 'race'],
  ['ignores ids', () => listStore({ clashes: (a, b) => a.position === b.position }), 'an id that is taken'],
  ['ignores positions', () => listStore({ clashes: (a, b) => a.id && a.id === b.id }), 'a position that is taken'],
  ['takes no id for an id', () => listStore({ clashes: (a, b) => a.id === b.id }), 'read back'],
  [
    'folds the case of ids',
    () =>
      listStore({
        clashes: (a, b) => a.position === b.position || (a.id && a.id.toLowerCase() === b.id?.toLowerCase()),
      }),
    'ids are compared exactly',
  ],
  ['trims names', () => renamed((name) => name.trim()), 'kept apart'],
  ['keeps nothing', () => changed(() => ({ append: async () => true })), 'read back'],
  ['finds no id', () => changed(() => ({ find: async () => undefined })), 'read back'],
  [
    'cuts texts short',
    () =>
      changed((store) => ({
        append: (name, record) => store.append(name, { ...record, text: record.text.slice(0, 255) }),
      })),
    'kept whole',
  ],
  [
    'sorts positions as text',
    () =>
      changed((store) => ({
        list: async (name) => (await store.list(name)).sort((a, b) => (`${a.position}` < `${b.position}` ? -1 : 1)),
      })),
    'in order',
  ],
])('a store that %s is caught', (_, makeStore, rule) =>
  expect(checkBudgetStore(makeStore)).rejects.toEqual(laplaceError('INVALID_OPTION', rule)),
)

test('what is not a store, or fails, is named', async () => {
  await expect(checkBudgetStore(memoryStore())).rejects.toEqual(laplaceError('INVALID_OPTION', 'makeStore'))
  await expect(checkBudgetStore(() => ({}))).rejects.toEqual(laplaceError('INVALID_OPTION', 'BudgetStore'))
  const failing = () => changed(() => ({ last: () => Promise.reject(new Error('no route')) }))
  await expect(checkBudgetStore(failing)).rejects.toEqual(laplaceError('IO_FAILED', 'no route'))
})
