import * as flechette from '@uwdata/flechette'
import * as arrow from 'apache-arrow'
import { describe, expect, test } from 'vitest'
import { isFloat32, valueAt } from '../../src/columns/column.js'
import { readBatch } from '../../src/columns/records.js'
import { valuesOf } from '../tables/cases.js'

function columnOf(table) {
  const batch = readBatch(table, ['x'])
  return Array.from({ length: batch.rows }, (_, row) => valueAt(batch.keys('x'), row))
}

/** A table of two record batches, as each library reads it from the same bytes. */
function readings(vector) {
  const table = new arrow.Table({ x: vector })
  const inTwo = table.slice(0, 1).concat(table.slice(1))
  const bytes = arrow.tableToIPC(table.concat(table))
  const twice = [
    arrow.tableFromIPC(bytes),
    flechette.tableFromIPC(bytes),
    flechette.tableFromIPC(bytes, { useDecimalInt: true, useBigInt: true }),
  ]
  return [table, inTwo.concat(table), ...twice]
}

function expectValues(vector, values) {
  const [once, ...twice] = readings(vector)
  expect([...columnOf(once)]).toEqual(values)
  for (const table of twice) expect([...columnOf(table)]).toEqual([...values, ...values])
}

function decimals(bitWidth, scale, stored) {
  const words = (digits) =>
    Array.from({ length: bitWidth / 32 }, (_, at) => Number(BigInt.asUintN(32, digits >> BigInt(32 * at))))
  return arrow.makeVector(
    arrow.makeData({
      type: new arrow.Decimal(scale, 9, bitWidth),
      length: stored.length,
      data: Uint32Array.from(stored.flatMap((digits) => words(digits ?? 77n))),
      nullBitmap: Uint8Array.of(stored.reduce((bits, digits, row) => bits | (digits === null ? 0 : 1 << row), 0)),
    }),
  )
}

describe.each([32, 64, 128, 256])('decimals of %i bits', (bitWidth) => {
  test('are exact when whole, and otherwise the nearest double', () => {
    const least = -(2n ** BigInt(bitWidth - 1))
    const whole = -least / 100n
    const vector = decimals(bitWidth, 2, [1250n, -115n, null, 1300n, whole * 100n, least])
    expectValues(vector, [12.5, -1.15, null, 13n, whole, Number(`${least}e-2`)])
  })

  test('add up', () => {
    const options = { by: {}, rowIsUnit: true, sum: { column: 'x', lower: 0, upper: 20 } }
    for (const table of readings(decimals(bitWidth, 2, [650n, 650n])).slice(1)) {
      expect(valuesOf(options, table)[0]).toBeCloseTo(26, 4)
    }
  })
})

test.each([
  [[0.1, 2], new arrow.Float32()],
  [[0.1, null, 2], new arrow.Float32()],
  [[0.1, null, 0.1], new arrow.Dictionary(new arrow.Float32(), new arrow.Int8())],
])('32-bit floats stay such: %j', (values, type) => {
  const vector = arrow.vectorFromArray(values, type)
  expectValues(
    vector,
    values.map((value) => value && Math.fround(value)),
  )
  for (const table of readings(vector)) {
    expect(isFloat32(readBatch(table, ['x']).keys('x'))).toBe(true)
  }
})

const texts = ['a', null, '', '\ufeffa', 'é語', 'a']
const bytes = [Uint8Array.of(0xff, 1), null, Uint8Array.of(0xfe, 1)]

test.each([
  ['Utf8', texts, new arrow.Utf8()],
  ['LargeUtf8', texts, new arrow.LargeUtf8()],
  ['a dictionary', texts, new arrow.Dictionary(new arrow.Utf8(), new arrow.Int16())],
  ['Binary', bytes, new arrow.Binary()],
  ['LargeBinary', bytes, new arrow.LargeBinary()],
  ['FixedSizeBinary', bytes, new arrow.FixedSizeBinary(2)],
  ['Int64', [2n ** 62n + 1n, -1n], new arrow.Int64()],
  ['Uint64 with nulls', [null, 2n ** 64n - 1n], new arrow.Uint64()],
  ['Bool', [true, null, false], new arrow.Bool()],
])('%s reads alike from both libraries, as values and as units', (_, values, type) => {
  const vector = arrow.vectorFromArray(values, type)
  expectValues(vector, values)
  const options = { by: {}, unit: 'x', maxContributions: 1, missing: 'skip' }
  const units = new Set(values.filter((value) => value !== null)).size
  expect(valuesOf(options, ...readings(vector), { x: values })).toEqual([units])
})

test('a dictionary may come in parts, and hold nulls', () => {
  const part = (values) => arrow.vectorFromArray(values, new arrow.Utf8())
  const type = new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32())
  const dictionary = part(['a', null]).concat(part(['b']))
  const x = arrow.makeVector(arrow.makeData({ type, length: 4, data: Int32Array.of(2, 1, 0, 2), dictionary }))
  expect(columnOf({ x })).toEqual(['b', null, 'a', 'b'])
})

describe('times', () => {
  const countsOf = (by, table) => valuesOf({ by: { x: by }, rowIsUnit: true }, table)
  const inFlechette = (values, type, options) =>
    flechette.tableFromColumns({ x: flechette.columnFromArray(values, type, options) })
  const stored = (type, values) => arrow.makeVector(arrow.makeData({ type, length: values.length, data: values }))

  test.each([
    [new arrow.TimeSecond(), Int32Array.of(55_800)],
    [new arrow.TimeMillisecond(), Int32Array.of(55_800e3)],
    [new arrow.TimeMicrosecond(), BigInt64Array.of(55_800_000_000n)],
    [new arrow.TimeNanosecond(), BigInt64Array.of(55_800_000_000_000n)],
  ])('15:30 as %s is in hour 15, and matches its key', (type, values) => {
    for (const table of readings(stored(type, values)).slice(2)) {
      expect(countsOf({ time: 'hour' }, table).indexOf(2)).toBe(15)
      expect(countsOf(['15:30:00'], table)).toEqual([2])
    }
  })

  test('values in runs keep their type', () => {
    const inRuns = (values, type) => inFlechette(values, flechette.runEndEncoded(flechette.int32(), type))
    const days = inRuns(
      ['2026-12-01', '2026-12-01', '2026-12-02'].map((day) => new Date(day)),
      flechette.dateDay(),
    )
    expect(countsOf({ time: 'day', from: '2026-11-30', to: '2026-12-03', zone: 'America/New_York' }, days)).toEqual([
      0, 2, 1,
    ])
    expect(countsOf(['2026-12-01'], days)).toEqual([2])
    expect(countsOf([0.7], inRuns([0.7, 0.7, 1], flechette.float32()))).toEqual([2])
  })

  test('a timestamp is its key whatever Flechette would convert it to, in a dictionary too', () => {
    const at = '2026-12-01T09:30:00.000Z'
    const type = flechette.timestamp(flechette.TimeUnit.MICROSECOND, 'UTC')
    for (const own of [type, flechette.dictionary(type)]) {
      const bytes = flechette.tableToIPC(inFlechette([new Date(at)], own), {})
      const table = flechette.tableFromIPC(bytes, { useBigIntTimestamp: true })
      expect([countsOf([at], table), countsOf({ time: 'hour' }, table).indexOf(1)]).toEqual([[1], 9])
    }
  })

  test('the last nanosecond of a day stays in it, and an infinite timestamp is missing', () => {
    const values = BigInt64Array.of(86_400n * 10n ** 9n - 1n, 2n ** 63n - 1n, 1n - 2n ** 63n)
    for (const table of readings(stored(new arrow.TimestampNanosecond('UTC'), values)).slice(2)) {
      expect(countsOf(['1970-01-01T23:59:59.999Z', '1970-01-02'], table)).toEqual([2, 0])
      expect(columnOf(table).slice(1, 3)).toEqual([null, null])
    }
  })
})
