// Cases on how keys are read, which every engine passes. An engine is as in cases.ts.
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { allRows, cellsInEngine, cellsInMemory, countsOf, load } from './tables.js'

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
