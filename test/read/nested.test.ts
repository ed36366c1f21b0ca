import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { DuckDBInstance } from '@duckdb/node-api'
import { describe, expect, test } from 'vitest'
import { cells, command, EXACT, failure, scratch } from '../cli/command.js'

const noise = (by) => `noise --keys-are-public --by ${by} --column n --sensitivity 1 ${EXACT}`

describe('NDJSON', () => {
  test('paths, dotted names, letter case and numbers as text', async () => {
    const input = '{"a":{"b":[{"c":"x"}]},"n":1}\r\n\n{"a.b[0].c":"y","n":"2"}\n{"A":{"B":[{"C":3}]},"N":3}'
    for (const form of [input, gzipSync(input), Buffer.from(`\ufeff${input}`, 'utf16le')]) {
      expect(await cells(noise('a.b[0].c'), { input: form })).toEqual({ x: 1, y: 2, 3: 3 })
    }
  })

  test.for(['{}\n', '# exported\n\n// on Monday\n'])('with no file name, it is known after %j', async (top) => {
    const input = [top, '{"a":1}\n'.repeat(2)].map((text) => Buffer.from(text.padStart(20)))
    expect(await cells(['histogram --row-is-unit --by a --count a=2', EXACT], { input })).toEqual({ 0: 0, 1: 2 })
  })

  test('64-bit ids keep their digits', async () => {
    const input = '{"id":9007199254740993,"n":1,"note":"\\" 12345678901234567"}\n{"id":9007199254740992,"n":2}\n'
    expect(await cells(noise('id'), { input })).toEqual({ '9007199254740993': 1, '9007199254740992': 2 })
  })

  test("Python's NaN is a missing value", async () => {
    const input = '{"id":"NaN","n":1,"other":NaN}\n{"id":"b","n":-Infinity}\n'
    expect(await failure(1, noise('id'), { input })).toMatch(/line 2 .* missing/)
    expect(await cells([noise('id'), '--skip-missing'], { input })).toEqual({ NaN: 1 })
  })

  test('what every object inherits is no field', async () => {
    expect(await failure(1, noise('constructor.name'), { input: '{"n":1}\n' })).toContain('no column')
    expect(await cells(noise('__proto__'), { input: '{"__proto__":"a","n":1}\n' })).toEqual({ a: 1 })
  })

  test('a file with no rows is released like any other', async () => {
    const { stdout, stderr } = await command(['histogram --row-is-unit', EXACT, [scratch().file('none.jsonl', '')]])
    expect(stdout).toBe('value\n0\n')
    expect(stderr).toContain('has no rows')
  })

  test.for([
    ['{"who":{"id":["SECRET"]},"n":1}', /no column "id".*who.id\[0\] and n/],
    ['{"id":"a","m":"SECRET"}', /"n" on line 1 .* missing.*Its columns are id and m/],
    ['{"id":{"a":"SECRET"},"n":1}', /"id" on line 1 .* a list or an object.*such as id\.a\./],
    ['{"id":"a","n":1}\n{"id":SECRET}', /Line 2 .* not valid JSON/],
    ['{"id":"a","n":1}\n"SECRET"', /Line 2 .* not one whole object/],
    ['[\n{"id":"SECRET","n":1},\n2]', /not one JSON array of objects, from item 2/],
    ['[\n{"id":"SECRET","n":1}', /JSON array that is cut short/],
    [`{"id":${'['.repeat(1e6)}`, /Line 1 .* deeper than the limit of 64/],
  ])('fault %# is named, and no value is quoted', async ([input, message]) => {
    const stderr = await failure(1, noise('id'), { input })
    expect(stderr).toMatch(message)
    expect(stderr).not.toContain('SECRET')
  })

  test('brackets in a string, or side by side, are not depth', async () => {
    const input = JSON.stringify({ id: 'a', n: 1, text: '['.repeat(99), list: Array(99).fill([]) })
    expect(await cells(noise('id'), { input })).toEqual({ a: 1 })
  })
})

describe('Parquet', () => {
  async function parquet(query, options = '') {
    const path = scratch().file('data.parquet')
    const instance = await DuckDBInstance.create()
    const connection = await instance.connect()
    await connection.run(`COPY (${query}) TO '${path}' (FORMAT parquet ${options})`)
    connection.closeSync()
    instance.closeSync()
    return path
  }

  test.for(['zstd', 'gzip', 'uncompressed'])('several row groups in %s', async (codec) => {
    const path = await parquet('SELECT range % 3 AS k FROM range(9000)', `, COMPRESSION ${codec}, ROW_GROUP_SIZE 2048`)
    const counts = await cells(['histogram --row-is-unit --by K --count K=3', EXACT, [path]])
    expect(counts).toEqual({ 0: 3000, 1: 3000, 2: 3000 })
  })

  test('each type is spelled as the library spells it', async () => {
    const columns = {
      day: ["DATE '2026-08-19'", '2026-08-19'],
      moment: ["TIMESTAMP '2026-08-19 10:30:00'", '2026-08-19T10:30:00.000Z'],
      big: ['9007199254740993', '9007199254740993'],
      price: ['1.5::DECIMAL(9, 2)', '1.5'],
      yes: ['true', 'true'],
      bytes: ["'\\xFF\\x01'::BLOB", 'ff01'],
      'code.coding[1].code': ["{coding: [{code: 'a'}, {code: 'b'}]}", 'b'],
      'tags.os': ["MAP {'os': 'linux'}", 'linux'],
    }
    const select = Object.entries(columns).map(([path, [sql]]) => `${sql} AS "${path.split('.')[0]}"`)
    const path = await parquet(`SELECT ${select}, 7::BIGINT AS n`)
    const key = Object.values(columns).map(([, text]) => text)
    expect(await cells([noise(Object.keys(columns)), [path]])).toEqual({ [key.join('|')]: 7 })
  })

  test('faults are named', async () => {
    const path = await parquet("FROM (VALUES ({id: 'a'}, 1.0::DOUBLE), ({id: 'b'}, 'NaN'::DOUBLE)) AS t(who, n)")
    expect(await failure(1, [noise('who.name'), [path]])).toContain('Its columns are who.id and n.')
    expect(await failure(1, [noise('who.id'), [path]])).toMatch(/"n" on row 2 .* missing/)
    const bytes = readFileSync(path)
    expect(await cells([noise('who.id'), '--skip-missing'], { input: bytes })).toEqual({ a: 1 })
    expect(await failure(1, [noise('who.id'), [scratch().file('cut', bytes.subarray(0, -9))]])).toContain('cut short')
  })
})
