import fc from 'fast-check'
import stringWidth from 'string-width'
import { describe, expect, test } from 'vitest'
import { jsonText } from '../../src/write/json.js'
import { cells, command, EXACT, failure } from './command.js'

const NOISE = 'noise --keys-are-public --by key --column n --sensitivity 1'

describe('keys', () => {
  test('a formula is written as text, and a negative number as a number', async () => {
    const keys = ['=1+1', "'=1+1", '+A1', '-A1', '@SUM(A1)', '-1', '-1.5', '-1+1', 'a;=b']
    const table = `=key,n\n${keys.map((key) => `${key},-2\n`).join('')}`
    const { stdout } = await command(`noise --keys-are-public --by =key --column n --sensitivity 1 ${EXACT}`, {
      input: table,
    })
    const written = ["''=1+1", "'+A1", '-1', "'-1+1", '-1.5', "'-A1", "'=1+1", "'@SUM(A1)", '"a;=b"']
    expect(stdout).toBe(`'=key,n\n${written.map((key) => `${key},-2\n`).join('')}`)
  })

  test('control codes reach a file, but never a terminal', async () => {
    const key = 'a\x1b[2J\x07\x9b\u202eb'
    const table = `key,n\n${key},5\nc,1\n`
    expect(await cells([NOISE, EXACT], { input: table })).toEqual({ [key]: 5, c: 1 })
    const { stdout, stderr } = await command([NOISE, EXACT], { input: table, terminal: true })
    const error = await failure(1, [NOISE, EXACT], { input: `${key},n\n` })
    for (const text of [stdout, stderr.replaceAll('\r\x1b[K', ''), error]) {
      expect(text).toContain('a\\u001b[2J')
      expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u)
    }
  })
})

test('on a terminal, the bars line up after wide and long keys, and the summary fits', async () => {
  const table = `key,n\n東京,5\n👩‍👩‍👧,5\ne\u0301,5\n${'長'.repeat(60)},5\n`
  const lines = (await command([NOISE, EXACT], { input: table, terminal: true })).stderr.split('\n')
  const starts = lines.filter((line) => line.includes('█')).map((line) => stringWidth(line.split('█')[0]))
  expect(starts).toEqual([39, 39, 39, 39])
  expect(lines.filter((line) => stringWidth(line) > 80)).toEqual([])
})

describe('JSON in pieces', () => {
  const text = (data) => [...jsonText(data)].join('')

  test('means what JSON.stringify gives, and holds no control code', () => {
    const property = fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) => {
      const data = { absent: undefined, value, marks: '\x9b\u202e' }
      expect(JSON.stringify(JSON.parse(text(data)))).toBe(JSON.stringify(data))
      expect(text(data)).toMatch(/^[^\p{Cc}\u202e]*\n$/u)
    })
    fc.assert(property, { seed: 1, numRuns: 300 })
  })

  test('writes long lists and typed arrays alike, and never in one piece', () => {
    const values = Array.from({ length: 50_000 }, (_, at) => at / 7)
    const keys = [values.map(String), values.map((value, at) => (at % 5000 ? value : 'text'))]
    expect(text({ keys, values: Float64Array.from(values) })).toBe(`${JSON.stringify({ keys, values })}\n`)
    expect(Math.max(...[...jsonText({ keys, values })].map(({ length }) => length))).toBeLessThan(200_000)
  })
})
