import { Readable } from 'node:stream'
import { tableFromArrays } from 'apache-arrow'
import { expect, test } from 'vitest'
import { chooseBounds, chooseCap, histogram, privacyBudget, tabulate } from '../../src/index.js'
import { laplaceError } from '../helpers/errors.js'

const PLAN = { epsilon: 1e9, rowIsUnit: true }
const counts = (more = {}) => histogram({ ...PLAN, by: { key: { count: 2 } }, ...more })
const ROWS = [{ key: 0, tags: ['a', 'b'] }, { key: 1 }, { key: 1 }]
const invalid = (message) => laplaceError('INVALID_INPUT', message)

async function* slowly(items) {
  yield* items
}

test.each([
  ['a list of rows', () => ROWS],
  ['a generator', () => ROWS.values()],
  ['an async generator', () => slowly(ROWS)],
  ['a Node stream', () => Readable.from(ROWS)],
  ['a web stream', () => Readable.toWeb(Readable.from(ROWS))],
  [
    'batches of every form',
    () => slowly([[ROWS[0]], [], { key: Int32Array.of(1) }, tableFromArrays({ key: Int32Array.of(1) })]),
  ],
  ['Arrow record batches', () => tableFromArrays({ key: Int32Array.of(0, 1, 1) }).batches],
  ['an Arrow table', () => tableFromArrays({ key: Int32Array.of(0, 1, 1) })],
])('addAll takes %s', async (_, source) => {
  expect([...(await counts().addAll(source())).release().values]).toEqual([1, 2])
})

test('a cursor may reuse its row, a long run of rows may lack a field, and an error names its row', async () => {
  function* cursor(last) {
    const row = {}
    for (let at = 0; at < 70_000; at++) yield row
    for (row.key of [0, 1, last]) yield row
  }
  expect([...(await counts().addAll(cursor(1))).release().values]).toEqual([1, 2])
  await expect(counts().addAll(cursor({}))).rejects.toThrow(laplaceError('INVALID_VALUE', 'key[70002]'))
  await expect(counts().addAll([{ keys: 1 }])).rejects.toThrow(laplaceError('MISSING_COLUMN', 'Did you mean "keys"'))
})

test.each([
  [[{ key: Uint8Array.of(0, 1) }], 'could be a row of bytes or a batch'],
  [[{ key: 0 }, { key: [1, 1, 1] }], 'Item 1 is a batch'],
  [['key\n0\n'], 'readInto'],
  [{ key: [0] }, 'use add'],
  [Promise.resolve([]), 'Await it first'],
])('addAll refuses %o', async (source, message) => {
  await expect(counts().addAll(source)).rejects.toThrow(invalid(message))
})

const TARGETS = {
  histogram: (budget) => counts({ budget }),
  tabulate: (budget) => tabulate({ ...PLAN, budget, dimensions: { key: [0, 1] }, tables: { keys: { by: ['key'] } } }),
  chooseCap: (budget) => chooseCap({ epsilon: 1, budget, unit: 'key', atMost: 9, cells: 2, releaseEpsilon: 1 }),
  chooseBounds: (budget) => chooseBounds({ ...PLAN, budget, column: 'key' }),
}

test.each(Object.keys(TARGETS))('%s refuses misplaced records, and a part of the data, at no cost', async (name) => {
  const budget = privacyBudget({ epsilon: 1e10 })
  const target = TARGETS[name](budget)
  expect(() => target.release(ROWS)).toThrow(invalid('release takes nothing'))
  expect(() => target.add(ROWS, ROWS)).toThrow(invalid('add takes one batch'))
  for (const stream of [slowly(ROWS), ROWS.values(), Readable.from(ROWS), new Set(ROWS)]) {
    expect(() => target.add(stream)).toThrow(invalid('addAll'))
  }
  async function* broken() {
    yield ROWS
    throw new Error('The connection dropped.')
  }
  const filling = target.addAll(broken())
  expect(() => target.release()).toThrow(invalid('still being filled'))
  await expect(filling).rejects.toThrow('The connection dropped.')
  expect(() => target.release()).toThrow(invalid('failed part way'))
  expect(budget.epsilonSpent).toBe(0)
})
