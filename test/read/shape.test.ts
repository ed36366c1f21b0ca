// `JSON.parse` defines what a record holds. The pattern for a shape gives the same, or hands the record over.
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { shapeReaderOf } from '../../src/read/json/shape.js'
import { follow } from '../../src/read/names.js'

const template = ([a, b, c, d], space) =>
  `{"a.(":${a},${space}"b"${space}:[${b}, {"C":${space}${c}}],"e":{},"__proto__":${d}${space}}`
const PATHS = [['b', '1', 'c'], ['absent'], ['a.('], ['__proto__'], ['b', '0', 'deeper'], ['a.(']]
const valuesIn = (record) => PATHS.map((path) => follow(record, path))

const token = fc.oneof(
  {
    weight: 12,
    arbitrary: fc
      .oneof(fc.string({ unit: 'binary', maxLength: 3 }), fc.string(), fc.integer(), fc.constantFrom(true, null, 0.5))
      .map((value) => JSON.stringify(value)),
  },
  fc.constantFrom(
    '-0',
    '1E+2',
    '1e999',
    '9007199254740993',
    '01',
    '1.',
    '+1',
    'NaN',
    '"\\x"',
    '"\t"',
    '"\\u00e9"',
    '"\\u00"',
    '[]',
    '1,"a.(":2',
    '',
  ),
  fc.string({ unit: fc.constantFrom(...'"\\,:{}1a'), maxLength: 5 }),
)

test('a record of the shape gives what the parser would, and invalid JSON is never taken', () => {
  const first = template([1, 2, 3, 4], '')
  const read = shapeReaderOf(JSON.parse(first), first, valuesIn)
  let taken = 0
  const space = fc.constantFrom('', '', ' ', '\r\n\t', '\u00a0')
  const property = fc.property(fc.tuple(token, token, token, token), space, (tokens, gap) => {
    const [text, columns] = [template(tokens, gap), PATHS.map(() => [])]
    const isTaken = read(text, columns)
    expect(columns.flat()).toEqual(isTaken ? valuesIn(JSON.parse(text)) : [])
    expect(columns.flat()).not.toContain(2 ** 53)
    if (isTaken) taken++
  })
  fc.assert(property, { seed: 1, numRuns: 3000 })
  expect(taken).toBeGreaterThan(1000)
})
