import { DuckDBInstance } from '@duckdb/node-api'
import { expect, test } from 'vitest'
import { keyText, MARK, MOST_MARKS, normalized } from '../../src/columns/key-text.js'
import { laplaceError } from '../helpers/errors.js'
import { noiseless, times, valuesOf } from '../tables/cases.js'

const utf8 = (text) => new TextEncoder().encode(text)

test.each([
  [utf8(''), ''],
  [utf8('it\'s "é"\n'), 'it\'s "é"\n'],
  [utf8('\ufeffa\ufffd'), '\ufeffa\ufffd'],
  [utf8('e\u0301'), 'e\\xCC\\x81'],
  [utf8('\\xFF\'"'), '\\x5CxFF\\x27\\x22'],
  [Uint8Array.of(0xff, 0, 0x20, 0x7e, 0x7f), '\\xFF\\x00 ~\\x7F'],
  [Uint8Array.of(0xf0, 0x90, 0x80), '\\xF0\\x90\\x80'],
  [Buffer.from([0xed, 0xa0, 0x80]), '\\xED\\xA0\\x80'],
])('the text of bytes, case %#', (bytes, text) => {
  expect(keyText(bytes)).toBe(text)
})

test('every byte is escaped as DuckDB escapes it', async () => {
  const bytes = Uint8Array.from(times(256, Number))
  const connection = await (await DuckDBInstance.create()).connect()
  const result = await connection.runAndReadAll(`SELECT unhex('${Buffer.from(bytes).toString('hex')}')::VARCHAR`)
  connection.closeSync()
  expect(keyText(bytes)).toBe(result.getRows()[0][0])
})

test('no two strings of bytes share a text, not even with the bytes of its own escape', () => {
  const pairs = times(65_536, (both) => Uint8Array.of(both >> 8, both))
  const escapes = pairs.map(keyText).filter((text) => text.includes('\\'))
  const all = [...pairs, ...escapes.map(utf8)]
  expect(new Set(all.map(keyText)).size).toBe(all.length)
})

test('bytes are units and keys in the data, but cannot be listed', () => {
  const user = [Uint8Array.of(0xff), Uint8Array.of(0xfe), Buffer.from([0xff]), utf8('7'), 7, utf8('é'), utf8('e\u0301')]
  expect(valuesOf({ by: {}, unit: 'user', maxContributions: 1 }, { user })).toEqual([5])
  expect(valuesOf({ by: { user: ['\\xFF', 7, 'é'] }, rowIsUnit: true }, { user })).toEqual([2, 2, 1])
  expect(() => noiseless({ by: { user: [utf8('a')] }, rowIsUnit: true })).toThrow(laplaceError('INVALID_OPTION'))
})

test('runs of marks are normalised up to the limit, and refused past it without being quoted', () => {
  const run = (length) => `secret${'\u0301\u0323'.repeat(length).slice(0, length)}`
  const longest = run(MOST_MARKS).repeat(100)
  expect(normalized(longest)).toBe(longest.normalize('NFC'))
  const refusal = laplaceError('LIMIT_EXCEEDED', /^A text has more than 256 combining marks in a row\. [\w ,]+\.$/)
  for (const text of [run(MOST_MARKS + 1), longest + run(1e6), '\u{1d165}'.repeat(MOST_MARKS + 1)]) {
    expect(() => normalized(text)).toThrow(refusal)
    for (const user of [text, utf8(text)]) {
      expect(() => valuesOf({ by: {}, unit: 'user', maxContributions: 1 }, { user: [user] })).toThrow(refusal)
    }
  }
})

test('a unit whose marks multiply under NFC is refused with its own batch, and not with a later one', () => {
  const made = noiseless({ by: {}, unit: 'user', maxContributions: 1 })
  expect(() => made.add({ user: [`x${'\u0344'.repeat(200)}`] })).toThrow(laplaceError('LIMIT_EXCEEDED'))
  made.add({ user: [`x${'\u0344'.repeat(128)}`] }).add({ user: times(40_000, (user) => user) })
  expect([...made.release().values]).toEqual([40_001])
})

test('every character that is reordered, or combines with itself, counts as a mark', () => {
  const mark = new RegExp(MARK, 'u')
  const missed = times(0x20000, (code) => String.fromCodePoint(code)).filter((one) => {
    const parts = one.normalize('NFD')
    const isReordered = !`\u0345${one}`.normalize('NFD').startsWith('\u0345')
    return !mark.test(one) && (isReordered || (parts + parts).normalize('NFC') !== one.normalize('NFC').repeat(2))
  })
  expect(missed).toEqual([])
})
