import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { readInto } from '../../src/files.js'
import { scratch } from '../cli/command.js'
import { openDuckdb } from '../sql/duckdb-engine.js'
import { noiseless } from '../tables/cases.js'

const csvOf = (times) => Buffer.from(`id,at\n${times.map((at) => `1,"${at}"\n`).join('')}`)

/** The day and the hour of one time, in UTC. */
async function dayAndHour(text, options = {}) {
  const day = { column: 'at', time: 'day', from: '2026-04', to: '2026-05' }
  const target = noiseless({ rowIsUnit: true, by: { day, at: { time: 'hour' } }, hideBelow: 1 })
  await readInto(target, csvOf([text]), options)
  return Array.from(target.release().rows(), (row) => `${row.day} ${row.at}`).join()
}

// biome-ignore format: short items
test.for([
  '2026-04-03T17:05', '2026/4/3 17:05', '2026.04.03 5:05 PM', '3.4.2026 17:05:00', '3 Apr 2026, 5 p.m.', '03-APR-2026 17:05',
  'April 3rd, 2026 at 5:05 pm', 'Fri, 03 Apr 2026 19:05:00 +0200', 'Fri Apr  3 17:05:00 2026', '20260403T170500Z',
  'Fri Apr 03 2026 12:05:00 GMT-0500 (Central Daylight Time)', '03/Apr/2026:17:05:00 +0000', '1775235900000',
])('%s has one meaning', async (text) => {
  expect(await dayAndHour(text)).toBe('2026-04-03 17')
})

test.for([
  ['04/03/2026 17:05', { timeFormat: '%m/%d/%Y %H:%M' }, 'timeFormat'],
  ['3-4-26 5:05 pm', { timeFormat: '%d-%m-%y %I:%M %p' }, 'timeFormat'],
  ['2026040317', { timeFormat: '%Y%m%d%H' }, 'timeFormat'],
  ['1775235900', { epoch: 'seconds' }, "epoch: 'seconds'"],
  ['1775237999999999999', { epoch: 'nanoseconds' }, 'epoch'],
])('%s needs %j', async ([text, options, named]) => {
  await expect(dayAndHour(text)).rejects.toThrow(named)
  expect(await dayAndHour(text, options)).toBe('2026-04-03 17')
})

test.for([
  ['31.04.2026', {}],
  ['2026-04-03 17:05 CET', {}],
  ['2026-04-03 13:05 PM', {}],
  ['13/04/2026', { timeFormat: '%m/%d/%Y' }],
])('%s is refused under %j, and never rolled over', async ([text, options]) => {
  await expect(dayAndHour(text, options)).rejects.toThrow('not a time')
})

test('a marker or a format gives its own meaning even to ISO 8601', async () => {
  const rows = Array.from({ length: 5000 }, (_, row) => `2026-04-03 17:05:00.${row}`)
  const months = async (options) => {
    const target = noiseless({ rowIsUnit: true, by: { at: { time: 'month', from: '2026-03', to: '2026-05' } } })
    await readInto(target, csvOf(rows), options)
    return [...target.release().values]
  }
  expect(await months({ missingMarkers: [rows[4999]] })).toEqual([0, 4999])
  expect(await months({ timeFormat: '%Y-%d-%m %H:%M:%S.%f' })).toEqual([5000, 0])
})

describe('a condition on a time picks the same rows in every format', async () => {
  const TIMES = ['2026-05-06T03:59:59Z', '2026-05-06T06:00:00+02:00', '2026-05-06T12:00:00Z', '2026-05-07T00:00:00Z']
  const { run } = await openDuckdb()

  test.for([
    ['at>=2026-05-06 12:00:00', undefined, 2],
    ['at>2026-05-06T13:00+01:00', undefined, 1],
    ['at=2026-05-06T04:00Z', undefined, 1],
    ['at=2026-05-06', undefined, 3],
    ['at<=2026-05-06', undefined, 3],
    ['at>2026-05-06', undefined, 1],
    ['at!=2026-05', undefined, 0],
    ['at>=04:00', undefined, 2],
    ['at<2026-05-06', 'America/New_York', 1],
    ['at=2026-05-06', 'America/New_York', 3],
    ['at>=2026-05-06 08:00', 'America/New_York', 2],
    ['at>=20:00', 'America/New_York', 2],
  ])('%s in %s', async ([condition, zone, passing]) => {
    const path = scratch().file('a.parquet')
    await run(`COPY (SELECT unnest(${JSON.stringify(TIMES).replaceAll('"', "'")})::timestamptz AS "at") TO '${path}'`)
    for (const source of [csvOf(TIMES), Buffer.from(JSON.stringify(TIMES.map((at) => ({ at })))), readFileSync(path)]) {
      const target = noiseless({ rowIsUnit: true, by: {} })
      await readInto(target, source, { where: [condition], zone })
      expect(target.release().values[0]).toBe(passing)
    }
  })
})
