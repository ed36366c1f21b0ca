import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { openDuckdb } from '../sql/duckdb-engine.js'
import { cells, command, EXACT, failure, scratch } from './command.js'

const { run } = await openDuckdb()
const writeParquet = (path, select) => run(`COPY (${select}) TO '${path.replaceAll("'", "''")}' (FORMAT parquet)`)
const held = (found) => Object.fromEntries(Object.entries(found).filter(([, count]) => count !== 0))

const BY = '--by day,at --time day=at:day,2026-12-01,2026-12-04 --time at=hour --zone America/New_York --assume-utc'
// The first is midnight in UTC, which is still the day before in New York.
const TIMES = ['2026-12-02T00:00:00Z', '2026-12-02T05:00:00Z', '2026-12-01T04:59:59Z']
const COUNTS = { '2026-12-01|19': 1, '2026-12-02|0': 1 }
const selectAs = (expression) =>
  `SELECT ${expression} AS "at" FROM unnest(${JSON.stringify(TIMES).replaceAll('"', "'")}) AS v(x)`

describe.each(['stream', 'duckdb'])('--time on the engine %s', (engine) => {
  const HISTOGRAM = `histogram --engine ${engine} --row-is-unit ${EXACT}`
  const counts = async (path, flags = BY) => held(await cells([HISTOGRAM, [path], flags]))

  test('reads text and milliseconds from CSV and NDJSON', async () => {
    const { file } = scratch()
    const values = [TIMES[0], Date.parse(TIMES[1]), TIMES[2], null]
    expect(await counts(file('a.csv', `id,at\n${values.map((at) => `1, ${at ?? ''}\n`).join('')}`))).toEqual(COUNTS)
    expect(await counts(file('a.ndjson', values.map((at) => `${JSON.stringify({ at })}\n`).join('')))).toEqual(COUNTS)
  })

  test.each(['x::timestamptz', 'x::timestamp', 'x::timestamp_ns', 'epoch_ms(x::timestamp)', 'x'])(
    'reads %s from Parquet',
    async (type) => {
      const path = scratch().file('a.parquet')
      await writeParquet(path, selectAs(type))
      expect(await counts(path)).toEqual(COUNTS)
    },
  )

  test('a date stays on its day, and may be a key too', async () => {
    const path = scratch().file('a.parquet')
    await writeParquet(path, selectAs('x::date'))
    expect(await counts(path)).toEqual({ '2026-12-01|0': 1, '2026-12-02|0': 2 })
    const flags = '--by at,weekday --keys at=2026-12-02, --time weekday=at:weekday --zone America/New_York'
    expect(await counts(path, flags)).toEqual({ '2026-12-02|3': 2 })
  })

  test('tabulate reads them too', async () => {
    const { file } = scratch()
    await writeParquet(file('a.parquet'), selectAs('x::timestamp'))
    const day = { column: 'at', time: 'day', from: '2026-12-01', to: '2026-12-03', zone: 'America/New_York' }
    const plan = { epsilon: 1e9, rowIsUnit: true, dimensions: { day }, tables: { days: { by: ['day'] } } }
    const paths = [file('plan.json', JSON.stringify(plan)), file('a.parquet'), '-o', file('out')]
    const { status, stderr } = await command([`tabulate --assume-utc --engine ${engine}`, paths])
    expect(status, stderr).toBe(0)
    expect(readFileSync(file('out/days.csv'), 'utf8')).toBe('day,count\n2026-12-01,1\n2026-12-02,1\n')
  })

  test('refuses text that is no time, unless it is a marker', async () => {
    const path = scratch().file('a.csv', `id,at\n1,${TIMES[0]}\n2,unknown\n`)
    expect(await failure(1, [HISTOGRAM, [path], BY])).toMatch(/"at".* text that is not a time/s)
    expect(await counts(path, `${BY} --missing-marker unknown`)).toEqual({ '2026-12-01|19': 1 })
  })
})

test('files that store their times in different types are each read by their own', async () => {
  const { file, folder } = scratch()
  for (const [at, type] of ['x::timestamp', 'x::timestamptz', 'epoch_ms(x::timestamp)', 'x::date'].entries()) {
    await writeParquet(file(`${at}.parquet`), selectAs(type))
  }
  const found = await cells([`histogram --engine duckdb --row-is-unit ${EXACT}`, [`${folder}/*.parquet`], BY])
  expect(held(found)).toEqual({ '2026-12-01|19': 3, '2026-12-02|0': 5, '2026-12-01|0': 1 })
})

test('numbers that look like seconds stop the run', async () => {
  const warnings = async (at) =>
    (await command(`histogram --row-is-unit ${EXACT} --by at --time at=hour`, { input: `id,at\n1,${at}\n` })).stderr
  expect(await warnings(1796083200)).toMatch(/^error: .*--epoch seconds/)
  expect(await warnings(1796083200000)).not.toMatch(/as milliseconds/)
})

test.each([
  ['--by at --time at=quarter', /day, week, month, year, hour or weekday/],
  ['--by at --time at=day', /--time at=day,2026-12-01,2027-01-01/],
  ['--by m --time m=at:month,2027-01,2026-01', /first day that counts/],
  ['--by at --time day=at:hour', /not in --by/],
  ['--by at --time at=hour --count at=24', /given twice/],
  ['--by at --time at=hour --zone Berlin', /--zone must be the name/],
  ['--zone UTC', /--zone needs a time/],
])('%s is a mistake', async (flags, message) => {
  expect(await failure(2, `histogram --row-is-unit ${EXACT} ${flags}`)).toMatch(message)
})
