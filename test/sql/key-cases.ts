// Cases on how keys are read, which every engine passes. An engine is as in cases.ts.
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { KNOWN_TIMES, NO_TIMES, randomTimes, SPELLINGS } from '../tables/keys/time-cases.js'
import { allRows, cellsInEngine, cellsInMemory, countsOf, load, stored } from './tables.js'

const each = (values) => values.map((value) => [value])

export function defineKeyCases(engine) {
  const isDuckdb = engine.dialect === 'duckdb'

  /** Returns the counts, once they have been found equal in the engine and in memory. */
  async function agreed(data, by) {
    const cells = await cellsInEngine(engine, data, { by, rowIsUnit: true })
    expect(cells).toEqual(cellsInMemory(data, { by, rowIsUnit: true }))
    return countsOf(cells)
  }

  describe('32-bit floats', () => {
    /** `x` holds the values as 32-bit floats, and `wide` holds those same floats as doubles. */
    async function floats(values) {
      const rows = values.map((value, at) => [value, Math.fround(value), at % 2 ? 'odd' : 'even'])
      const data = await load(engine, { x: 'real', wide: 'double', k: 'varchar' }, rows)
      return { ...data, records: { ...data.records, x: Float32Array.from(values) } }
    }

    test('match the keys, tuples and edges that round to them, and doubles do not', async () => {
      const data = await floats([0.1, 0.7, 0.7, 0.5, 3, Number.NaN])
      const keys = [0.1, '0.7', 0.5, '3.0', 'a']
      expect(await agreed(data, { x: keys })).toEqual({ 0: 1, 1: 2, 2: 1 })
      expect(await agreed(data, { wide: keys })).toEqual({ 2: 1 })
      const tuples = [
        [0.7, 'odd', Math.fround(0.7)],
        [0.7, 'even', 0.7],
        [0.1, 'even', Math.fround(0.1)],
      ]
      expect(await agreed(data, { t: { columns: ['x', 'k', 'wide'], tuples } })).toEqual({ 0: 1, 2: 1 })
      expect(await agreed(data, { x: { edges: [0.1, 0.7, 1] } })).toEqual({ 0: 2, 1: 2 })
      expect(await agreed(data, { wide: { edges: [0.1, 0.7, 1] } })).toEqual({ 0: 4 })
      expect(await agreed(data, { x: { edges: [0, 0.7] } })).toEqual({ 0: 2 })
    })

    test('count once where several keys or edges round to one float', async () => {
      const data = await floats([0.1, 0, 16777216])
      expect(await agreed(data, { x: [0.1000000001, 0.1, 16777217, 16777216, -1e-60] })).toEqual({ 0: 1, 3: 1, 4: 1 })
      const edges = [-1e300, -1e-60, 1e-60, 0.1, 0.1000000001, 0.1000000002, 1, 1e39, 1e40]
      expect(await agreed(data, { x: { edges } })).toEqual({ 2: 1, 5: 1, 6: 1 })
      const many = Array.from({ length: 400 }, (_, at) => 0.1 + at * 1e-10)
      const last = many.findLastIndex((edge) => Math.fround(edge) === Math.fround(0.1))
      expect(await agreed(data, { x: { edges: many } })).toEqual({ [last]: 1 })
    })
  })

  describe('times', () => {
    const ZONED = isDuckdb ? 'timestamptz' : 'timestamp(6) with time zone'
    const RULES = { epoch: 'milliseconds', assumeUtc: true }
    const parts = (column, zone, range) => ({
      day: { column, time: 'day', zone, ...RULES, ...range },
      month: { column, time: 'month', zone, ...RULES, ...range },
      hour: { column, time: 'hour', zone, ...RULES, ...range },
      weekday: { column, time: 'weekday', zone, ...RULES, ...range },
    })
    const total = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0)
    /** Each row has a cell of its own, so no two faults can cancel. */
    const byRow = (data, by) => agreed(data, { row: 'unknown', ...by })
    const numbered = (types, rows) =>
      load(
        engine,
        { ...types, row: 'bigint' },
        rows.map((row, at) => [...row, at]),
      )

    /** The same times in each type that can hold them. */
    function inEveryType(texts) {
      const rows = texts.map((text) => {
        const [date, plain] = [new Date(text), text.replace('T', ' ').replace('Z', '')]
        return [text, stored(plain, date), stored(`${plain}+00:00`, date), BigInt(date.getTime()), date.getTime()]
      })
      const types = { text: 'varchar', plain: 'timestamp(6)', zoned: ZONED, whole: 'bigint', double: 'double' }
      return numbered(types, [...rows, Array(5).fill(null)])
    }

    test.each(['UTC', 'America/Sao_Paulo', 'America/St_Johns', 'Asia/Kathmandu'])(
      'around changes of the clock in %s',
      async (zone) => {
        const texts = KNOWN_TIMES.filter((known) => known[0] === zone).map(([, text]) => text)
        const data = await inEveryType(texts)
        const columns = ['text', 'plain', 'zoned', 'whole', 'double']
        for (const time of ['day', 'hour']) {
          const by = Object.fromEntries(
            columns.map((name) => [name, { time, zone, ...RULES, from: '1969-12', to: '2027-01' }]),
          )
          expect(total(await byRow(data, by))).toBe(texts.length)
        }
      },
    )

    test('over eight thousand years, with and without a range', async () => {
      const zone = 'Europe/Berlin'
      const known = KNOWN_TIMES.map(([, text]) => text)
      const texts = [...known, ...randomTimes(200).map((time) => new Date(time).toISOString())]
      const data = await inEveryType(texts)
      for (const column of ['text', 'zoned']) {
        const { hour, weekday } = parts(column, zone)
        expect(total(await byRow(data, { hour, weekday }))).toBe(texts.length)
      }
      expect(total(await byRow(data, parts('plain', zone, { from: '1945-06-02', to: '2026-12-01' })))).toBeGreaterThan(
        50,
      )
    })

    test('text in every spelling, and dates, which no zone moves', async () => {
      const texts = [...SPELLINGS.map(([text]) => text), '2026-12-01', '1969-12-31', '', null]
      const data = await numbered({ at: 'varchar' }, each(texts))
      const range = { from: '1969-12', to: '2027-01' }
      for (const zone of ['UTC', 'America/Los_Angeles']) {
        expect(total(await byRow(data, parts('at', zone, range)))).toBe(texts.length - 2)
      }
      const dates = await numbered({ at: 'date' }, each(['2026-12-01', '1969-12-01', '2027-01-01', null]))
      expect(total(await byRow(dates, parts('at', 'America/Los_Angeles', range)))).toBe(2)
    })

    test('a nanosecond before midnight is in the day before', async () => {
      const rows = ['2026-12-01', '1969-12-31'].map((day) => stored(`${day} 23:59:59.999999999`, `${day}T23:59`))
      const data = await load(engine, { at: 'timestamp(9)' }, each(rows))
      expect(await agreed(data, { at: { time: 'hour' } })).toEqual({ 23: 2 })
    })

    test('epoch names the unit of a number, and none is rounded into the next hour', async () => {
      const last = 1796119200n
      for (const [place, epoch] of ['seconds', 'milliseconds', 'microseconds', 'nanoseconds'].entries()) {
        const count = last * 1000n ** BigInt(place) - 1n
        const data = await load(engine, { whole: 'bigint', text: 'varchar' }, [[count, String(count)]])
        const by = { whole: { time: 'hour', epoch }, text: { time: 'hour', epoch } }
        expect(await agreed(data, by)).toEqual({ [9 * 24 + 9]: 1 })
      }
    })

    test('a time with no zone is moved to a zone only under assumeUtc', async () => {
      const plain = '2026-12-01 09:00:00'
      const data = await load(engine, { text: 'varchar', plain: 'timestamp(6)' }, [[plain, plain]])
      for (const column of ['text', 'plain']) {
        const at = { column, time: 'hour', zone: 'Europe/Berlin' }
        await expect(agreed(data, { at })).rejects.toThrow('assumeUtc: true')
        expect(await agreed(data, { at: { ...at, assumeUtc: true } })).toEqual({ 10: 1 })
        expect(await agreed(data, { at: { ...at, zone: 'UTC' } })).toEqual({ 9: 1 })
      }
    })

    test('weeks and years turn on their own days', async () => {
      const data = await load(engine, { at: 'date' }, each(['2026-12-27', '2026-12-28', '2027-01-03', '2027-01-04']))
      expect(await agreed(data, { at: { time: 'week', from: '2026-W52', to: '2027-02' } })).toEqual({
        0: 1,
        1: 2,
        2: 1,
      })
      expect(await agreed(data, { at: { time: 'year', from: '2026', to: '2028' } })).toEqual({ 0: 2, 1: 2 })
    })

    test('what is no time is refused', async () => {
      const refused = (type, value) => async () =>
        cellsInEngine(engine, await load(engine, { at: type }, [[value]]), {
          by: { at: { time: 'hour' } },
          rowIsUnit: true,
        })
      for (const text of NO_TIMES)
        await expect(refused('varchar', text)).rejects.toThrow(/"at" holds text that is not a time/)
      await expect(refused('bigint', 1796083200000000n)).rejects.toThrow(/"at" holds a number that as milliseconds/)
      await expect(refused('boolean', true)).rejects.toThrow(/"at" must hold timestamps/)
    })
  })

  test('booleans are summed as 0 and 1', async () => {
    const data = await load(engine, { x: 'boolean' }, each([true, false, true]))
    const options = { by: {}, rowIsUnit: true, sum: { column: 'x', lower: 0, upper: 1 } }
    const numbers = cellsInMemory({ records: { x: [1, 0, 1] } }, options)
    expect([await cellsInEngine(engine, data, options), cellsInMemory(data, options)]).toEqual([numbers, numbers])
  })

  test('a run of more than 256 combining marks is refused, as a key and as a unit', async () => {
    const marks = (count) => 'a'.concat('\u0301\u0323'.repeat(count).slice(0, count))
    const fine = await load(engine, { k: 'varchar' }, each([marks(256) + marks(256), '\u4e00'.repeat(600)]))
    expect(Object.keys(await agreed(fine, { k: 'unknown' }))).toHaveLength(2)
    const data = await load(engine, { k: 'varchar' }, each(['a', marks(257)]))
    for (const options of [
      { by: { k: ['a'] }, rowIsUnit: true },
      { by: {}, unit: 'k', maxContributions: 1 },
    ]) {
      await expect(cellsInEngine(engine, data, options)).rejects.toThrow(/"k" holds more than 256 combining marks/)
    }
  })

  test.runIf(isDuckdb)('bytes have the text that they have in memory, as keys and as units', async () => {
    const pieces = '00 22 27 41 5c 7f 80 bf c0 c2 c3a9 65cc81 e0 e0a0 ed9f eda0 efbbbf efbfbd f09f98 f48f f490 ff'
    const random = fc.sample(fc.array(fc.constantFrom(...pieces.split(' ')), { maxLength: 3 }), {
      seed: 1,
      numRuns: 3000,
    })
    const hexes = [...new Set([...random.map((parts) => parts.join('')), 'f09f9880', 'f48fbfbf', '5c784646'])]
    await allRows(engine, `CREATE TABLE blobs AS SELECT from_hex(unnest(split('${hexes}', ','))) AS k`)
    const data = { table: 'blobs', records: { k: hexes.map((hex) => Buffer.from(hex, 'hex')) } }
    expect(Object.keys(await agreed(data, { k: 'unknown' }))).toHaveLength(hexes.length)
    expect(await agreed(data, { k: ['\u00e9', '\\xFF'] })).toEqual({ 0: 1, 1: 1 })
    const units = await cellsInEngine(engine, data, { by: {}, unit: 'k', maxContributions: 1 })
    expect(countsOf(units)).toEqual({ 0: hexes.length })
  })
}
