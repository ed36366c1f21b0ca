import { expect, test } from 'vitest'
import { KeyTable } from '../../../src/histogram/keys/key-table.js'
import { keyText } from '../../../src/histogram/keys/key-text.js'
import { ABSENT } from '../../../src/histogram/records/rows.js'
import { seededRandom } from '../../helpers/strings.js'
import { times } from '../cases.js'

/** Enough distinct keys that the table looks them up in runs. */
const ROWS = 120_001
const SPELLINGS = [
  (n) => `user-${n}`,
  (n) => `café-${n}`,
  (n) => `cafe\u0301-${n}`,
  (n) => -n * 2 ** 32,
  (n) => String(-n * 2 ** 32),
  (n) => BigInt(-n * 2 ** 32),
  (n) => 2n ** 70n + BigInt(n),
  (n) => n + 0.5,
  (n) => `${n}`.padStart(300, 'x'),
]

function firstSeenIds(keys) {
  const ids = new Map()
  return Int32Array.from(keys, (key) => {
    if (key === null) return ABSENT
    const text = keyText(key)
    if (!ids.has(text)) ids.set(text, ids.size)
    return ids.get(text)
  })
}

const random = seededRandom('key table')
const column = times(ROWS, () => (random.below(50) ? SPELLINGS[random.below(9)](random.below(10_000)) : null))

test('a large table numbers a column as a Map of its texts does, leaving out the rows that it is told to', () => {
  const among = Int32Array.from(column, (_, row) => (row % 7 ? 0 : ABSENT))
  const ids = new Int32Array(ROWS)
  expect(new KeyTable(ROWS, '').findAll(column, ids, true, among)).toBe(-1)
  expect(ids.join()).toBe(firstSeenIds(column.map((key, row) => (row % 7 ? key : null))).join())
})

test('a large table adds nothing unless it may, and names the first row that is no key', () => {
  const table = new KeyTable(ROWS, '')
  table.findAll(column, new Int32Array(ROWS), true)
  const { size } = table
  const ids = new Int32Array(5)
  expect(table.findAll(['stranger', 7, column[0], {}, []], ids, false)).toBe(3)
  expect([ids[0], ids[1], ids[2], table.size]).toEqual([ABSENT, ABSENT, 0, size])
})

test('integers that share their lower half, or a place among the recent ones, stay distinct', () => {
  const integers = Float64Array.from(column, () => (random.below(9) - 4) * 2 ** 32 + random.below(9000) * 7919)
  const ids = new Int32Array(ROWS)
  new KeyTable(ROWS, '').idsOfIntegers(integers, ids)
  expect(ids.join()).toBe(firstSeenIds(integers).join())
})
