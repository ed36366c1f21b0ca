import { readFileSync } from 'node:fs'
import * as flechette from '@uwdata/flechette'
import * as arrow from 'apache-arrow'
import { describe, expect, test } from 'vitest'
import { readBatch } from '../../../src/columns/records.js'
import { histogram, parseRelease, tabulate } from '../../../src/index.js'
import { CellFinder } from '../../../src/tables/keys/cell-finder.js'
import { domainOf, keyAt } from '../../../src/tables/keys/domain.js'
import { readDimensions } from '../../../src/tables/keys/read-dimensions.js'
import { KNOWN_TIMES, NO_TIMES, randomTimes, referenceIn, SPELLINGS, ZONES } from './time-cases.js'

/** The key of each value, or null where it is left out. */
function keysOf(at, options) {
  const domain = domainOf(
    readDimensions('by', { key: { column: 'at', epoch: 'milliseconds', assumeUtc: true, ...options } }, []),
  )
  const cells = new CellFinder(domain).find(readBatch({ at }, ['at']))
  return Array.from(cells, (cell) => (cell < 0 ? null : keyAt(domain.dimensions[0], 0, cell)))
}

const DECEMBER = { from: '2026-12-01', to: '2027-01-01' }
const EXACT = { epsilon: 1e6, rowIsUnit: true }

describe('keys of times', () => {
  test.each(KNOWN_TIMES)('in %s, %s is on %s at hour %i of weekday %i', (zone, text, day, hour, weekday) => {
    const values = [text, new Date(text), Date.parse(text), BigInt(Date.parse(text))]
    const oneDay = { from: day, to: new Date(Date.parse(day) + 864e5).toISOString().slice(0, 10) }
    for (const [time, key] of Object.entries({ day, month: day.slice(0, 7), hour, weekday })) {
      expect(keysOf(values, { time, zone, ...oneDay })).toEqual(values.map(() => key))
    }
  })

  test.each(ZONES)('agree with Intl in %s, over eight thousand years', (zone) => {
    const times = randomTimes(5000)
    const expected = times.map(referenceIn(zone))
    for (const time of ['hour', 'weekday']) {
      expect(keysOf(Float64Array.from(times), { time, zone })).toEqual(expected.map((keys) => keys[time]))
    }
    const [from, to] = ['2003-02-11', '2021-07-02']
    for (const time of ['day', 'month', 'hour']) {
      expect(keysOf(times, { time, zone, from, to })).toEqual(
        expected.map((keys) => (keys.day >= from && keys.day < to ? keys[time] : null)),
      )
    }
  })

  test.each(SPELLINGS)('%s is %s', (text, iso) => {
    for (const time of ['hour', 'weekday']) {
      expect(keysOf([text], { time })).toEqual([referenceIn('UTC')(new Date(iso))[time]])
    }
  })

  test('under assumeUtc a time with no zone is in UTC, and a bare date is the start of that day in every zone', () => {
    const values = ['2026-12-02T00:00', '2026-12-02', '2026-11-30', '2027-01-01']
    const zone = 'America/Los_Angeles'
    expect(keysOf(values, { time: 'day', zone, ...DECEMBER })).toEqual(['2026-12-01', '2026-12-02', null, null])
    expect(keysOf(values, { time: 'hour', zone, ...DECEMBER })).toEqual([16, 0, null, null])
  })

  test('a week belongs to the year of its Thursday', () => {
    const days = ['2026-12-27', '2026-12-28', '2027-01-03', '2027-01-04']
    expect(keysOf(days, { time: 'week', from: '2026-W52', to: '2027-02' })).toEqual([
      '2026-W52',
      '2026-W53',
      '2026-W53',
      '2027-W01',
    ])
    expect(keysOf(days, { time: 'year', from: '2026', to: '2028' })).toEqual(['2026', '2026', '2027', '2027'])
  })

  test('nothing is assumed of a number outside 1980 to 2200, or of a time with no zone', () => {
    const strictly = (at, options) => () =>
      keysOf([at], { time: 'hour', epoch: undefined, assumeUtc: false, ...options })
    expect(strictly(1796115600)).toThrow("epoch: 'seconds'")
    expect(strictly(1796115600, { epoch: 'seconds' })()).toEqual([9])
    expect(strictly('2026-12-01 09:00', { zone: 'Europe/Berlin' })).toThrow('assumeUtc: true')
    expect(strictly('2026-12-01 09:00')()).toEqual([9])
  })

  test('what is missing is left out', () => {
    const values = [null, undefined, '', Number.NaN, 1 / 0, new Date(Number.NaN), new Date(8e15)]
    expect(keysOf(values, { time: 'hour' })).toEqual(values.map(() => null))
  })

  test.each([...NO_TIMES, 1796083200000000, '1e99', true, {}])('%j is refused by its row, and not quoted', (value) => {
    const counter = histogram({ ...EXACT, by: { at: { time: 'hour' } } })
    expect(() => counter.add({ at: [1e12, value] })).toThrow(
      /^at\[1\] is (text that is not a time|a number that as|a value that is not a time)/,
    )
    expect(counter.diagnostics().rows).toBe(0)
  })

  test('Arrow dates stay on their day, and timestamps are rounded down', () => {
    const day = Date.parse('2026-12-02') / 864e5
    const data = (type, values) =>
      arrow.makeData({ type, data: values, length: 4, nullBitmap: Uint8Array.of(0b0111), nullCount: 1 })
    const around = (perSecond) => {
      const midnight = BigInt(day * 86400 + 8 * 3600) * perSecond
      return BigInt64Array.of(midnight - 1n, midnight, -16n * 3600n * perSecond - 1n, 0n)
    }
    const days = [day - 1, day, -2, 0]
    const columns = [
      data(new arrow.DateDay(), Int32Array.from(days)),
      data(
        new arrow.DateMillisecond(),
        BigInt64Array.from(days, (count) => BigInt(count * 864e5)),
      ),
      ...[0, 1, 2, 3].map((unit) =>
        data(new arrow.Timestamp(unit, unit % 2 ? 'Asia/Tokyo' : null), around(1000n ** BigInt(unit))),
      ),
    ]
    const options = { time: 'day', zone: 'America/Los_Angeles', from: '1969-01', to: '2027-01' }
    const expected = ['2026-12-01', '2026-12-02', '1969-12-30', null]
    for (const column of columns) {
      const at = arrow.makeVector(column)
      expect(keysOf(at.slice(1).concat(at), options)).toEqual([...expected.slice(1), ...expected])
      const bytes = arrow.tableToIPC(new arrow.Table({ at }))
      expect(keysOf(flechette.tableFromIPC(bytes).getChild('at'), options)).toEqual(expected)
    }
  })
})

describe('a release over times', () => {
  const at = ['2026-12-01T10:00Z', '2026-12-01T23:30Z', '2026-12-02T10:59Z', '2026-12-02T23:00Z']
  const day = { column: 'at', time: 'day', from: '2026-12', to: '2026-12-03', zone: 'Europe/Berlin' }
  const hour = { column: 'at', time: 'hour', zone: 'Europe/Berlin' }

  test('two dimensions read one column', () => {
    const result = histogram({ ...EXACT, by: { day, hour } })
      .add({ at })
      .release()
    expect([...result.rows()].filter(({ value }) => value > 0)).toEqual([
      { day: '2026-12-01', hour: 11, value: 1 },
      { day: '2026-12-02', hour: 0, value: 1 },
      { day: '2026-12-02', hour: 11, value: 1 },
    ])
    expect(result.toJSON()).toMatchObject({
      by: [
        { name: 'day', ...day, from: '2026-12-01' },
        { name: 'hour', ...hour },
      ],
    })
    expect([...parseRelease(JSON.stringify(result)).rows()]).toEqual([...result.rows()])
  })

  test('a report takes them, and is restored', () => {
    const report = tabulate({ ...EXACT, dimensions: { day, hour }, tables: { days: { by: ['day'] } } })
    const result = report.add({ at }).release()
    for (const { tables } of [result, parseRelease(JSON.stringify(result))]) {
      expect([...tables.days.rows()]).toEqual([
        { day: '2026-12-01', count: 1 },
        { day: '2026-12-02', count: 2 },
      ])
    }
  })

  test('a stored histogram of version 2 opens, and is written back unchanged', () => {
    const stored = JSON.parse(readFileSync(new URL('../stored/fixtures/version-2-times.json', import.meta.url), 'utf8'))
    const result = parseRelease(stored)
    expect(JSON.parse(JSON.stringify(result))).toEqual(stored)
    expect([...result.rows()].at(-1)).toEqual({ month: '2027-01', weekday: 7, value: stored.values[13] })
  })

  test.each([
    [{ time: 'quarter' }, /by.at.time must be 'day', 'week', 'month', 'year', 'hour' or 'weekday'/],
    [{ column: 'at' }, /by.at must be exactly one of/],
    [{ column: null, time: 'hour' }, /by.at.column must be the name of a column, but it is null/],
    [{ time: 'day' }, /by.at needs from and to/],
    [{ time: 'hour', from: '2026-12-01' }, /by.at.to must be a date/],
    [{ time: 'day', from: '2026-02-30', to: '2027-01' }, /by.at.from must be a date/],
    [{ time: 'day', from: new Date(0), to: '2027-01' }, /by.at.from must be a date as text/],
    [{ time: 'day', from: '2027-01-01', to: '2027-01' }, /by.at.to must be after from/],
    [{ time: 'hour', zone: 'Berlin' }, /by.at.zone must be the name of a time zone/],
    [{ time: 'hour', zone: 'BST' }, /IANA/],
    [{ time: 'hour', zones: 'UTC' }, /Did you mean "zone"/],
    [{ time: 'hour', timezone: 'UTC' }, /by.at has no option "timezone". Did you mean "zone"/],
    [{ time: 'hour', timeZone: 'UTC' }, /Did you mean "zone"/],
    [{ time: 'hour', tz: 'UTC' }, /Did you mean "zone"/],
  ])('%j is refused', (form, message) => {
    expect(() => histogram({ ...EXACT, by: { at: form } })).toThrow(message)
  })

  test('a counted column cannot be read as a time', () => {
    const counted = { column: 'at', sensitivity: 1 }
    expect(() => histogram({ epsilon: 1, counted, by: { hour } })).toThrow(/cannot be a dimension too/)
  })
})
