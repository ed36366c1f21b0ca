import fc from 'fast-check'
import { expect, test } from 'vitest'
import { AMBIGUOUS, parseNumber, plainNumber, shortNumber } from '../../src/read/fields/numbers.js'
import { cells, command, EXACT, failure } from '../cli/command.js'

test.for([
  ['-12', -12],
  ['+.5', 0.5],
  ['1.5E3', 1500],
  ['1.234', 1.234],
  ['12,5', 12.5],
  ['0,125', 0.125],
  ['1234,567', 1234.567],
  ['1,5E+03', 1500],
  ['1,234.5', 1234.5],
  ['1.234,5', 1234.5],
  ['1,234,567', 1234567],
  ['1.234.567', 1234567],
  ['1\u202f234,5', 1234.5],
  ['1’234.5', 1234.5],
  ['12,34,567', 1234567],
  ['−3', -3],
  ['１２', 12],
  ['1,234', AMBIGUOUS],
  ['-999,000', AMBIGUOUS],
])('%s is %s', ([text, value]) => {
  expect(parseNumber(text, {})).toBe(value)
})

test.for(['', '-', '.', ',', 'e5', '0x10', '1_000', 'Infinity', '1 2', '1,2,3', '31.01.2024', '5%', '$5', '(5)', '2²'])(
  '"%s" is no number',
  (text) => {
    expect(parseNumber(text, {})).toBeNaN()
  },
)

test('a flag settles the mark, and the other mark must then group digits', () => {
  expect(['1,234', '1.234', '1,5'].map((text) => parseNumber(text, { decimal: '.' }))).toEqual([1234, 1.234, NaN])
  expect(['1,234', '1.234', '1.5'].map((text) => parseNumber(text, { decimal: ',' }))).toEqual([1.234, 1234, NaN])
})

test('a number in any locale is read rightly or called ambiguous', () => {
  const locales = { 'en-US': '.', 'en-IN': '.', 'de-CH': '.', 'de-DE': ',', 'fr-FR': ',', 'sv-SE': ',' }
  const anyLocale = fc.constantFrom(...Object.entries(locales))
  const property = fc.property(fc.integer(), fc.nat(4), anyLocale, (digits, places, [locale, decimal]) => {
    const value = digits / 10 ** places
    const text = value.toLocaleString(locale, { maximumFractionDigits: 4 })
    expect(parseNumber(text, { decimal })).toBe(value)
    expect([value, AMBIGUOUS]).toContain(parseNumber(text, { pointMayGroup: true }))
  })
  fc.assert(property, { seed: 1, numRuns: 1000 })
})

test('plain numbers are the doubles that Number gives', () => {
  const text = fc.oneof(fc.stringMatching(/^-?\d{1,9}(\.\d{0,9})?$/), fc.stringMatching(/^[\d.e+-]{1,6}$/))
  fc.assert(
    fc.property(text, (one) => {
      expect(plainNumber(one)).toBe(Number(one))
      expect([Number(one), Number.NaN]).toContainEqual(shortNumber(Buffer.from(one), 0, one.length))
    }),
    { seed: 1, numRuns: 5000 },
  )
})

test('1.234 beside a decimal comma stops the run', async () => {
  const args = `noise --keys-are-public --by id --column n --real --sensitivity 1 ${EXACT}`
  const mixed = { input: 'id\tn\na\t1.234\nb\t2,5\n' }
  expect(await failure(1, args, mixed)).toContain('--decimal comma')
  expect((await cells([args, '--decimal comma'], mixed)).a).toBeCloseTo(1234, 4)
  expect((await command(args, { input: 'id\tn\na\t1.234\nb\t1,234.5\n' })).stderr).not.toContain('Warning')
})

const NOISE = `noise --keys-are-public --by id --column n --sensitivity 1 ${EXACT}`
const input = `id,code,age,day,n
a,01,9,2024-01-31,1
b,1,10,2024-02-01,1
c,Zürich,N,,1
d,,"10,5",31.01.2024,1
e,9007199254740993,,2024-02-01T10:00,1
`

test.for([
  [['code=01'], 'a'],
  [['code = 1'], 'b'],
  [["code=='1'"], 'b'],
  [['code!=1'], 'acde'],
  [['code='], 'd'],
  [['code=Zürich'.normalize('NFD')], 'c'],
  [['code>9007199254740992', 'id!=c'], 'e'],
  [['age<10'], 'a'],
  [['age<=10'], 'ab'],
  [['age>10'], 'd'],
  [['AGE>=10', 'code!='], 'b'],
  [['day>=2024-02-01'], 'be'],
  [['day<2024-02-01'], 'ad'],
])('--where %s keeps %s', async ([conditions, kept]) => {
  const flags = conditions.flatMap((condition) => ['--where', condition])
  expect(Object.keys(await cells([NOISE, flags, '--missing-marker N'], { input })).join('')).toBe(kept)
})

test('--where runs before values are checked', async () => {
  expect(await cells([NOISE, '--where id!=b'], { input: 'id,n\na,1\nb,oops\n' })).toEqual({ a: 1 })
})

test('--where stops at something that it cannot compare, unless that is the missing marker', async () => {
  expect(await failure(1, [NOISE, '--where age>1'], { input })).toMatch(/"age" on line 4 .* not a number/)
  expect((await command([NOISE, '--where age>1 --missing-marker N'], { input })).stderr).not.toContain('Warning')
})

test.for(['age', '=1', 'age=>1', 'age>', 'age>1,000'])('--where %s is wrong usage', async (condition) => {
  expect(await failure(2, [NOISE, '--where', condition], { input })).toContain('--where')
})
