import { runInNewContext } from 'node:vm'
import * as arrow from 'apache-arrow'
import { describe, expect, test } from 'vitest'
import { laplaceError } from '../helpers/errors.js'
import { noiseless, rowsOf, times, valuesOf } from '../tables/cases.js'

const each = { rowIsUnit: true }

describe('dimensions', () => {
  test('the last varies fastest, and rows name each cell', () => {
    const options = { by: { campaign: ['spring', 'sale'], hour: { count: 2 }, age: { edges: [18, 30, 65] } }, ...each }
    const records = { campaign: ['sale', 'sale', 'spring'], hour: [0, '0', 1n], age: [30, 64.9, 18] }
    expect(valuesOf(options, records)).toEqual([0, 0, 1, 0, 0, 2, 0, 0])
    expect(Object.entries(rowsOf(options, records)[5])).toEqual([
      ['campaign', 'sale'],
      ['hour', 0],
      ['age', 30],
      ['value', 2],
    ])
  })

  test('no dimension gives one cell', () => {
    expect(rowsOf({ by: {}, ...each }, { anything: [1, 2, 3] })).toEqual([{ value: 3 }])
    expect(valuesOf({ by: {}, ...each }, [{}, {}])).toEqual([2])
  })

  test('what is missing or out of range slips into no bin', () => {
    const age = [Number.NaN, null, undefined, -Infinity, Infinity, 17, 30, '', ' ', 'N', '0x14']
    expect(valuesOf({ by: { age: { edges: [18, 30] } }, ...each }, { age })).toEqual([0])
    expect(valuesOf({ by: { age: { edges: [-Infinity, 0, Infinity] } }, ...each }, { age })).toEqual([0, 2])
    expect(valuesOf({ by: { age: { edges: [18, 30] } }, ...each }, { age: ['18', '29.5', '2e1', 20n] })).toEqual([4])
  })

  test('a count matches only the text of its integers', () => {
    const key = [1, '1', 1n, -0, '01', '1.0', 1.5, -1, 2, 2 ** 32, true, '', null, new Date(0)]
    expect(valuesOf({ by: { key: { count: 2 } }, ...each }, { key })).toEqual([1, 3])
  })

  test.each([-2, 3, 2 ** 31 - 1, -(2 ** 31)])('the index %i is left out wherever it is in an Int32Array', (outside) => {
    const options = { by: { key: { count: 3 } }, unit: 'unit', maxContributions: 1 }
    for (let at = 0; at < 11; at++) {
      // The row outside shares its unit with one inside, whose place under the cap it must not take.
      const key = Int32Array.from(times(11, (row) => (row === at ? outside : 2)))
      const unit = Int32Array.from(times(11, (row) => (row === at ? (row + 1) % 11 : row)))
      const made = noiseless(options).add({ key, unit })
      expect(made.diagnostics()).toMatchObject({ rowsKept: 10, unitsCapped: 0 })
      expect([...made.release().values]).toEqual([0, 0, 10])
    }
  })

  test('listed keys stay distinct, and come back as listed', () => {
    const keys = [
      '__proto__',
      'constructor',
      '',
      2n ** 127n,
      2n ** 127n + 1n,
      1,
      '01',
      'e\u0301',
      new Date('2026-08-19'),
      false,
    ]
    const key = [
      '__proto__',
      'constructor',
      '',
      String(2n ** 127n),
      2n ** 127n + 1n,
      '1',
      '01',
      'é',
      '2026-08-19',
      'false',
    ]
    expect(rowsOf({ by: { key: keys }, ...each }, { key: [...key, 'toString'] })).toEqual(
      keys.map((key) => ({ key, value: 1 })),
    )
  })

  test('the domain is copied', () => {
    const keys = [new Date(0), 'b']
    const made = noiseless({ by: { key: keys }, ...each })
    keys[0].setTime(5)
    keys[1] = 'c'
    expect([...made.release().rows()].map(({ key }) => key)).toEqual([new Date(0), 'b'])
  })

  test('tuples list only the combinations that matter', () => {
    const by = {
      pages: {
        columns: ['site', 'page'],
        tuples: [
          ['en', 1],
          ['de', 2],
          ['en', 3],
        ],
      },
      country: ['FR'],
    }
    const records = { site: ['en', 'en', 'de', 'xx'], page: ['3', 2, 2, 1], country: times(4, () => 'FR') }
    expect(rowsOf({ by, ...each }, records)).toEqual([
      { site: 'en', page: 1, country: 'FR', value: 0 },
      { site: 'de', page: 2, country: 'FR', value: 1 },
      { site: 'en', page: 3, country: 'FR', value: 1 },
    ])
  })

  test.each([[{ count: 7 }], [[9, '-3', 'x', '04', 5n, '']], [{ edges: [-2.5, 0, 4.5, 8] }]])(
    'a long integer column counts as its rows do one by one: %o',
    (dimension) => {
      const numbers = [...times(40_000, (row) => ((row * row) % 23) - 8), 2 ** 31 - 1, -(2 ** 31)]
      const types = [Int32Array, Int8Array, Uint16Array, Uint32Array, Float32Array, Float64Array]
      for (const key of [numbers, [...numbers, 0.5, null, '5'], ...types.map((type) => type.from(numbers))]) {
        const texts = Array.from(key, (value) => (value === null ? null : String(value)))
        const [fast, slow] = [key, texts].map((key) => noiseless({ by: { key: dimension }, ...each }).add({ key }))
        expect(fast.diagnostics()).toEqual(slow.diagnostics())
        expect(fast.release().values).toEqual(slow.release().values)
      }
    },
  )
})

describe('forms of input', () => {
  const columns = { key: ['a', 'b', 'a'], x: [1e9, 0.5, -3] }
  const rows = times(3, (row) => ({ key: columns.key[row], x: columns.x[row] }))
  const table = arrow.tableFromArrays(columns)

  test.each([
    ['columns', columns],
    ['rows', rows],
    ['an Arrow table', table],
    ['an Arrow table in chunks', table.slice(0, 1).concat(table.slice(1))],
    ['Arrow vectors', { key: table.getChild('key'), x: table.getChild('x') }],
    ['Arrow rows', table.toArray()],
    ['another realm', runInNewContext('({ key: ["a", "b", "a"], x: Float32Array.of(1e9, 0.5, -3) })')],
  ])('%s: the clipped value is the one added', (_, records) => {
    const options = { by: { key: ['a', 'b'] }, ...each, sum: { column: 'x', lower: 0, upper: 1 } }
    expect(valuesOf(options, records)).toEqual([expect.closeTo(1, 5), expect.closeTo(0.5, 5)])
    expect(columns.x[0]).toBe(1e9)
  })

  test('Arrow nulls, dates, half floats, decimals and 64-bit integers keep their meaning', () => {
    const count = (keys, values, type) =>
      valuesOf({ by: { key: keys }, ...each }, new arrow.Table({ key: arrow.vectorFromArray(values, type) }))
    expect(count({ count: 2 }, [null, 1], new arrow.Int32())).toEqual([0, 1])
    expect(count(['2026-08-19'], [new Date('2026-08-19'), null], new arrow.DateDay())).toEqual([1])
    expect(count([new Date(1500)], [1500], new arrow.TimestampMillisecond())).toEqual([1])
    expect(count([1.5], [1.5], new arrow.Float16())).toEqual([1])
    expect(count([1.5], [Uint32Array.of(150, 0, 0, 0)], new arrow.Decimal(2, 10))).toEqual([1])
    const decimal = (digits) => new Uint32Array(BigInt64Array.of(digits, digits >> 64n).buffer)
    const id = 2n ** 62n + 1n
    expect(count([id - 1n, id], [decimal(id * 10n ** 9n)], new arrow.Decimal(9, 38))).toEqual([0, 1])
    expect(count([-1.5, -2], [decimal(-150n), decimal(-200n)], new arrow.Decimal(2, 10))).toEqual([1, 1])
    expect(count([1500], [decimal(15n)], new arrow.Decimal(-2, 10))).toEqual([1])
    expect(count([2n ** 62n, 2n ** 62n + 1n], [2n ** 62n + 1n], new arrow.Int64())).toEqual([0, 1])
  })

  test('counts may be whole doubles or bigints, and do not wrap', () => {
    const options = { by: { key: ['a', 'b'] }, counted: { column: 'n', sensitivity: 2 } }
    expect(valuesOf(options, { key: ['a', 'a'], n: Float64Array.of(2e9, 2e9) }, [{ key: 'b', n: 2n ** 40n }])).toEqual([
      4e9,
      2 ** 40,
    ])
  })
})

describe('bad records', () => {
  const options = {
    by: { key: 'unknown' },
    delta: 1e-6,
    unit: 'user',
    maxContributions: 9,
    sum: { column: 'x', lower: 0, upper: 9 },
  }
  const good = { key: ['a', 'a'], user: [1, 2], x: [1, 2] }
  const fresh = { key: ['new', 'a'], user: ['new', 1], x: [1, 99] }
  const detached = new Float64Array(2)
  structuredClone(detached, { transfer: [detached.buffer] })

  test.each([
    [{ ...fresh, x: [1] }, 'INVALID_INPUT', '"key" has 2 rows and "x" has 1'],
    [
      { key: [], users: [], x: [] },
      'MISSING_COLUMN',
      'no column "user". The columns are key, users and x. Did you mean "users"?',
    ],
    [[{ key: 'a', x: 1 }], 'MISSING_COLUMN', 'no column "user"'],
    [arrow.tableFromArrays({ key: ['a'], x: [1] }), 'MISSING_COLUMN', 'no column "user"'],
    [{ key: 'a', user: 1, x: 1 }, 'INVALID_INPUT', 'put it in an array'],
    [[{ key: 'a', user: 1, x: 1 }, null], 'INVALID_INPUT', 'Row 1'],
    [[[{ key: 'a', user: 1, x: 1 }]], 'INVALID_INPUT', 'Row 0 must be an object, but it is an array'],
    [null, 'INVALID_INPUT', 'but got null'],
    [new Map(), 'INVALID_INPUT', 'one batch of records'],
    [{ ...fresh, x: detached }, 'DETACHED_BUFFER', '"x"'],
    [{ ...fresh, key: ['new', {}] }, 'INVALID_VALUE', 'key[1] is an object'],
    [{ ...fresh, key: ['new', 2 ** 53] }, 'INVALID_VALUE', 'key[1] is an integer too large'],
    [{ ...fresh, user: ['new', 1e21] }, 'INVALID_VALUE', 'user[1] is an integer too large'],
    [{ ...fresh, user: ['new', null] }, 'INVALID_VALUE', /user\[1\] is missing.*missing: 'skip'/],
    [{ ...fresh, user: ['new', Number.NaN] }, 'INVALID_VALUE', 'user[1] is missing'],
    [{ ...fresh, x: [1, Infinity] }, 'INVALID_VALUE', 'x[1] is missing or not finite'],
    [{ ...fresh, x: [1, '4711'] }, 'INVALID_VALUE', /^x\[1\] is a string, but it must be a number\.$/],
  ])('case %#: is refused by its cause, and changes nothing', (records, code, message) => {
    const [failed, clean] = times(2, () => noiseless(options).add(good))
    expect(() => failed.add(records)).toThrow(laplaceError(code, message))
    for (const made of [failed, clean])
      made.add({ key: times(12, () => 'b'), user: times(12, String), x: times(12, Number) })
    expect(failed.diagnostics()).toEqual(clean.diagnostics())
    expect(JSON.stringify(failed.release())).toBe(JSON.stringify(clean.release()))
  })

  test.each([1.5, -1, 2 ** 53])('%d is no count, even when missing values are skipped', (n) => {
    const made = noiseless({ by: {}, counted: { column: 'n', sensitivity: 1 }, missing: 'skip' })
    expect(() => made.add({ n: [1, n] })).toThrow(
      expect.objectContaining({ code: 'INVALID_VALUE', column: 'n', row: 1 }),
    )
    expect([...made.release().values]).toEqual([0])
  })

  test('what every object inherits is no column', () => {
    for (const records of [{ key: [1] }, [{ key: 1 }]]) {
      expect(() => valuesOf({ by: { constructor: [1] }, ...each }, records)).toThrow(laplaceError('MISSING_COLUMN'))
    }
  })

  test('diagnostics account for every row, before the release and after', () => {
    const made = noiseless({ ...options, by: { key: ['a'] }, maxContributions: 1, missing: 'skip' })
    made.add({
      key: ['a', 'a', 'a', 'a', 'a', 'z', null],
      user: [1, 1, 2, null, 3, 4, null],
      x: [50, 50, 1, 50, null, 1, null],
    })
    const expected = {
      rows: 7,
      rowsOutsideDomain: 2,
      rowsMissing: 2,
      rowsOverCap: 1,
      rowsKept: 2,
      valuesClipped: 2,
      units: 2,
      unitsCapped: 1,
    }
    expect(made.diagnostics()).toEqual(expected)
    expect(made.release().values[0]).toBeCloseTo(10, 4)
    expect(made.diagnostics()).toEqual(expected)
  })
})
