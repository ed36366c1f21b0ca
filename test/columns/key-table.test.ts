import * as arrow from 'apache-arrow'
import { expect, test } from 'vitest'
import { ABSENT, chunkOf } from '../../src/columns/column.js'
import { keyText } from '../../src/columns/key-text.js'
import { KeyTable } from '../../src/columns/numbering/key-table.js'
import { TEXT } from '../../src/columns/numbering/packed-keys.js'
import { readBatch } from '../../src/columns/records.js'
import { seededRandom } from '../helpers/strings.js'
import { times } from '../tables/cases.js'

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
  expect(new KeyTable(ROWS, '').findAll([chunkOf(column)], ids, true, among)).toBe(-1)
  expect(ids.join()).toBe(firstSeenIds(column.map((key, row) => (row % 7 ? key : null))).join())
})

test('a large table adds nothing unless it may, and names the first row that is no key', () => {
  const table = new KeyTable(ROWS, '')
  table.findAll([chunkOf(column)], new Int32Array(ROWS), true)
  const { size } = table
  const ids = new Int32Array(5)
  expect(table.findAll([chunkOf(['stranger', 7, column[0], {}, []])], ids, false)).toBe(3)
  expect([ids[0], ids[1], ids[2], table.size]).toEqual([ABSENT, ABSENT, 0, size])
})

test('texts with one hash are told apart by each of their words', () => {
  const keys = times(12, (size) =>
    times(size + 1, (odd) => [TEXT + 4 * size, 7, ...times(size, (at) => (at === odd ? 0x62626262 : 0x61616161))]),
  ).flat()
  const ids = new Int32Array(2 * keys.length)
  new KeyTable(ROWS, '').findPacked(Int32Array.from([...keys, ...keys].flat()), ids, 0, ids.length, true)
  expect([...ids]).toEqual([...keys.keys(), ...keys.keys()])
})

test('integers that share their lower half stay distinct', () => {
  const integers = Float64Array.from(column, () => (random.below(9) - 4) * 2 ** 32 + random.below(9000) * 7919)
  const ids = new Int32Array(ROWS)
  new KeyTable(ROWS, '').findAll([chunkOf(integers)], ids, true)
  expect(ids.join()).toBe(firstSeenIds(integers).join())
})

test('an integer near any boundary has one id in every form, and gives its text back', () => {
  const near = [0n, 10n ** 9n, 10n ** 19n, 10n ** 20n, ...[31n, 32n, 33n, 53n, 54n, 63n, 64n].map((bits) => 2n ** bits)]
  const integers = [...new Set(near.flatMap((at) => [at - 1n, at, at + 1n]).flatMap((at) => [at, -at]))]
  const table = new KeyTable(1000, '')
  expect(integers.map((integer) => table.textOf(table.idOf(String(integer), true)))).toEqual(integers.map(String))
  const forms = [
    [(all) => [chunkOf(all)], () => true],
    [(all) => [chunkOf(all.map(Number))], (integer) => Number.isSafeInteger(Number(integer))],
    [(all) => [chunkOf(Int32Array.from(all, Number))], (integer) => BigInt.asIntN(32, integer) === integer],
    [(all) => [chunkOf(BigInt64Array.from(all))], (integer) => BigInt.asIntN(64, integer) === integer],
    [(all) => [chunkOf(BigUint64Array.from(all))], (integer) => BigInt.asUintN(64, integer) === integer],
    [(all) => chunksOf(all.map(String), new arrow.Utf8()), () => true],
  ]
  for (const [make, fits] of forms) {
    const some = integers.filter(fits)
    const ids = new Int32Array(some.length)
    table.findAll(make(some), ids, false)
    expect([...ids]).toEqual(some.map((integer) => integers.indexOf(integer)))
  }
})

test.each([
  ['Utf8', new arrow.Utf8()],
  ['a dictionary', new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32())],
  ['Binary', new arrow.Binary()],
])('%s read from its buffers is numbered as its values are', (name, type) => {
  const pieces = ['a', '\\', ']', '\0', '1', '0', '-', '.', 'é', 'e\u0301', 'ÿ', '語', 'abcde']
  for (const longest of [2, 7]) {
    const texts = times(3000, () => times(random.below(longest + 1), () => pieces[random.below(13)]).join(''))
    const keys = texts.map((text, row) => (row % 50 === 9 ? null : name === 'Binary' ? Buffer.from(text) : text))
    const among = Int32Array.from(keys, (_, row) => (row % 7 ? 0 : ABSENT))
    const table = new KeyTable(ROWS, '')
    const ids = new Int32Array(keys.length)
    expect(table.findAll(chunksOf(keys, type), ids, true, among)).toBe(-1)
    const read = keys.map((key, row) => (row % 7 ? key : null))
    expect(ids).toEqual(firstSeenIds(read))
    expect(Array.from(ids, (id) => (id < 0 ? null : table.textOf(id)))).toEqual(read.map((key) => key && keyText(key)))
  }
})

test('random bytes have the id of their text, as values and in an Arrow column', () => {
  const keys = times(5000, () => Uint8Array.from(times(random.below(18), () => random.below(256))))
  const table = new KeyTable(ROWS, '')
  const expected = Int32Array.from(keys, (key) => table.idOf(keyText(key), true))
  for (const column of [[chunkOf(keys)], chunksOf(keys, new arrow.Binary())]) {
    const ids = new Int32Array(keys.length)
    table.findAll(column, ids, false)
    expect(ids.join()).toBe(expected.join())
  }
})

function chunksOf(values, type) {
  const vector = arrow.vectorFromArray(values, type)
  return readBatch({ x: vector.slice(0, 3).concat(vector.slice(3)) }, ['x']).keys('x')
}

test('pairs are numbered in a large table as they are one at a time', () => {
  const [firsts, seconds] = [0, 1].map(() => Int32Array.from(column, () => random.below(400) - 1))
  const table = new KeyTable(ROWS, '')
  const expected = seconds.map((second, row) =>
    firsts[row] < 0 || second < 0 ? ABSENT : table.idOfPair(firsts[row], second, true),
  )
  new KeyTable(ROWS, '').findPairs(firsts, seconds, true)
  expect(seconds.join()).toBe(expected.join())
})

test("what is known of a dictionary's entries never outlasts a change in the table", () => {
  const chunk = { type: 'values', entries: ['a', 'b', {}], rows: 6, indices: Int32Array.of(1, 1, 0, -1, 0, 1) }
  const table = new KeyTable(9, '')
  const idsOf = (mayAdd) => {
    const ids = new Int32Array(6)
    expect(table.findAll([chunk], ids, mayAdd)).toBe(-1)
    return [ids[2], ids[0]]
  }
  expect(idsOf(false)).toEqual([ABSENT, ABSENT])
  table.idOf('a', true)
  expect([idsOf(false), idsOf(true)]).toEqual([
    [0, ABSENT],
    [0, 1],
  ])
  table.truncate(0)
  expect(idsOf(true)).toEqual([1, 0])
  const bad = { ...chunk, indices: Int32Array.of(1, 1, 2, 0, 2, 1) }
  for (const _ of [1, 2]) expect(table.findAll([bad], new Int32Array(6), true)).toBe(2)
})
