import { expect, test } from 'vitest'
import { histogram } from '../../../src/tables/histogram.js'
import { laplaceError } from '../../helpers/errors.js'

const unit = { rowIsUnit: undefined, unit: 'user' }
const counted = { rowIsUnit: undefined, counted: { column: 'n', sensitivity: 1 } }
const unknown = { by: { key: 'unknown' }, delta: 1e-6 }
const bounds = { column: 'x', lower: 0, upper: 1 }
const make = (options) => () => histogram({ epsilon: 1, by: { key: ['a'] }, rowIsUnit: true, ...options })

test.each([
  [{ epsilon: Infinity }, 'epsilon must be'],
  [{ epsilon: '1' }, 'epsilon must be'],
  [{ rowIsUnit: undefined }, 'Say who is protected'],
  [{ rowIsUnit: false }, 'Say who is protected'],
  [{ rowIsUnit: 'yes' }, 'rowIsUnit must be'],
  [{ unit: 'user', maxContributions: 1 }, 'one way only'],
  [{ maxContributions: 2 }, 'maxContributions needs unit'],
  [unit, 'unit needs a cap'],
  [{ ...unit, unit: ['ann', 'bo'], maxContributions: 1 }, 'unit must be the name of a column, but it is an array'],
  [{ ...unit, maxContributions: 1.5 }, 'maxContributions must be'],
  [{ ...unit, maxCells: 2 }, 'maxPerCell must be'],
  [{ ...unit, maxCells: 2, maxPerCell: 1, maxContributions: 2 }, 'not both'],
  [{ ...unit, ...unknown, sum: { column: 'x', maxTotal: 1 } }, 'Nothing else limits'],
  [{ ...counted, ...unknown }, 'counted needs public keys'],
  [{ ...counted, by: { n: { count: 9 } } }, 'cannot be a dimension'],
  [{ ...counted, by: { n: { edges: [0, 9] } } }, 'cannot be a dimension'],
  [{ ...counted, by: { pair: { columns: ['key', 'n'], tuples: [['a', 1]] } } }, 'cannot be a dimension'],
  [{ ...counted, sum: bounds }, 'cannot go with sum'],
  [{ ...counted, counted: { column: 'n' } }, 'counted.sensitivity must be'],
  [{ sum: { column: 'x' } }, 'sum needs one kind of bound'],
  [{ sum: { ...bounds, maxTotal: 1 } }, 'sum needs one kind of bound'],
  [{ sum: { ...bounds, upper: Infinity } }, 'sum.upper must be'],
  [{ sum: { ...bounds, upper: 0 } }, 'both 0'],
  [{ mean: { ...bounds, lower: 2 } }, 'above mean.upper'],
  [{ sum: bounds, mean: bounds }, 'not both'],
  [{ by: undefined }, 'by must be'],
  [{ by: ['key'] }, 'by must be'],
  [{ by: { key: 'unknown' } }, 'delta must be'],
  [{ ...unknown, delta: 0 }, 'delta must be'],
  [{ delta: 1 }, 'delta must be'],
  [{ by: { key: [] } }, 'by.key is empty'],
  [{ by: { key: 5 } }, 'by.key must be'],
  [{ by: { key: [1, 2, '1'] } }, 'by.key[2] repeats by.key[0]'],
  [{ by: { key: ['é', 'e\u0301'] } }, 'repeats'],
  [{ by: { key: [null] } }, 'by.key[0] is missing'],
  [{ by: { key: [['a']] } }, 'by.key[0] is an array'],
  [{ by: { key: { count: 0 } } }, 'by.key.count must be'],
  [{ by: { key: { count: 2, edges: [1, 2] } } }, 'exactly one of'],
  [{ by: { key: { edges: [1] } } }, 'at least two'],
  [{ by: { key: { edges: [1, 3, 2] } } }, 'increasing order, but 2 follows 3'],
  [{ by: { key: { edges: [1, 1] } } }, 'increasing order'],
  [{ by: { key: { edges: [1, Number.NaN] } } }, 'edges[1] must be'],
  [
    {
      by: {
        key: {
          columns: ['a', 'b'],
          tuples: [
            [1, 2],
            ['1', 2n],
          ],
        },
      },
    },
    'tuples[1] repeats',
  ],
  [{ by: { key: { columns: ['a', 'b'], tuples: [[1]] } } }, 'a list of 2 keys'],
  [{ by: { a: [1], key: { columns: ['a'], tuples: [[1]] } } }, '"a" twice'],
  [{ by: { value: [1] } }, 'named "value"'],
  [{ by: { count: [1] }, mean: bounds }, 'named "count"'],
  [{ by: { 2024: [1] } }, 'reorders'],
  [{ by: JSON.parse('{"__proto__":[1]}') }, 'named "__proto__"'],
  [{ hideBelow: Number.NaN }, 'hideBelow must be'],
  [{ missing: 'drop' }, 'missing must be'],
  [{ backend: 'gpu' }, 'backend must be'],
  [{ budget: { epsilon: 1 } }, 'budget must be'],
])('%o is refused: %s', (options, message) => {
  expect(make(options)).toThrow(laplaceError('INVALID_OPTION', message))
})

test('an unknown option suggests the nearest, at every depth', () => {
  expect(make({ maxContribution: 1 })).toThrow(laplaceError('UNKNOWN_OPTION', '"maxContributions"'))
  expect(make({ sum: { column: 'x', maxtotal: 1 } })).toThrow(laplaceError('UNKNOWN_OPTION', '"maxTotal"'))
  expect(make({ by: { key: { edge: [1, 2] } } })).toThrow(laplaceError('UNKNOWN_OPTION', '"edges"'))
})

test('a domain past the limit is refused, with what to do', () => {
  for (const by of [{ a: { count: 2 ** 28 + 1 } }, { a: { count: 1e6 }, b: { count: 1e6 } }]) {
    expect(make({ by })).toThrow(laplaceError('LIMIT_EXCEEDED', /limit is 268435456.*coarser/))
  }
  expect(make({ by: { a: new Int32Array(2 ** 24 + 1) } })).toThrow(laplaceError('LIMIT_EXCEEDED', '{ count }'))
})

test('settings whose noise would overflow are refused when they are made', () => {
  const options = { ...unit, maxContributions: 10, sum: { ...bounds, upper: 1e308 } }
  expect(make(options)).toThrow(laplaceError('SCALE_OUT_OF_RANGE'))
})

test('a dimension written as __proto__ is refused, not lost', () => {
  expect(() => histogram({ epsilon: 1, by: { __proto__: ['a'] }, rowIsUnit: true })).toThrow(
    laplaceError('INVALID_OPTION', '__proto__'),
  )
})

test('a part of a dimension that is undefined is not given', () => {
  const by = { key: { count: 2, edges: undefined } }
  expect(histogram({ epsilon: 1, by, rowIsUnit: true }).release().values).toHaveLength(2)
})
