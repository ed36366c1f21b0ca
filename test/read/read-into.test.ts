import { execFileSync } from 'node:child_process'
import { createReadStream, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { readInto } from '../../src/files.js'
import { chooseCap, privacyBudget, tabulate } from '../../src/index.js'
import { scratch } from '../cli/command.js'
import { laplaceError } from '../helpers/errors.js'
import { noiseless } from '../tables/cases.js'

const CSV = 'user,shop\nann,a\nbo,a\nbo,a\ncy,b\n'
const PARQUET = 'test/cli/fixtures/files/flags.parquet'
const bytes = (text) => new TextEncoder().encode(text)
const shops = (options = {}) => noiseless({ by: { shop: ['a', 'b'] }, unit: 'user', maxContributions: 1, ...options })

async function counts(source, options?, target = shops()) {
  await readInto(target, source, options)
  return [...target.release().values]
}

describe('sources', () => {
  test.for([
    ['bytes', () => bytes(CSV)],
    ['a Blob', () => new Blob([CSV])],
    ['a gzipped Blob', () => new Blob([gzipSync(CSV)])],
    ['a stream', () => new Blob([CSV]).stream()],
    ["Node's stream", () => createReadStream(scratch().file('a.csv', CSV))],
    ['a path', () => scratch().file('a.csv', CSV)],
    ['a JSON array', () => bytes('[{"user":1,"shop":"a"},\n{"user":"}","shop":"a"}, {"shop":"b","user":3}]')],
  ])('%s', async ([, source]) => {
    expect(await counts(source())).toEqual([2, 1])
  })

  test('a cap holds across files, each of which has its own format and header', async () => {
    const { file, folder } = scratch()
    mkdirSync(file('deep/er'), { recursive: true })
    file('a.csv', 'user,shop\n13,a\n')
    file('deep/er/b.csv', 'Shop;User\na;13.0\nb;14.0\n')
    file('.hidden.csv', 'user,shop\n15,b\n')
    expect(await counts([`${folder}/**/*.csv`, bytes('{"user":14,"shop":"b"}')])).toEqual([1, 1])
  })

  test.skipIf(process.platform === 'win32')('a file that is named twice is read once', async () => {
    const { file, folder } = scratch()
    symlinkSync(file('a.csv', CSV), file('link.csv'))
    const everyRow = noiseless({ by: {}, rowIsUnit: true })
    expect(await counts([file('a.csv'), `${folder}/*.csv`], {}, everyRow)).toEqual([4])
  })

  test('Parquet is read from a path, bytes and a stream alike', async () => {
    const stored = readFileSync(PARQUET)
    for (const source of [PARQUET, stored, new Blob([stored]).stream()]) {
      expect(await counts(source, { where: ['bot!=True'] }, noiseless({ by: {}, rowIsUnit: true }))).toEqual([3])
    }
  })

  test('a gzip file is checked to its end', async () => {
    const whole = gzipSync(CSV + 'a,a\n'.repeat(300_000))
    for (const damaged of [
      whole.subarray(0, -5),
      whole.map((byte, at) => (at === whole.length - 6 ? byte ^ 1 : byte)),
    ]) {
      await expect(counts(damaged)).rejects.toThrow(laplaceError('INVALID_FILE', 'damaged'))
    }
  })

  test.for([[[]], [7], [{}], [new Blob(['a']).stream().pipeThrough(new TextDecoderStream())]])(
    '%o is refused',
    async ([source]) => {
      await expect(counts(source)).rejects.toThrow(laplaceError('INVALID_INPUT'))
    },
  )
})

test('it fills a report and a chooser', async () => {
  const terms = { epsilon: 1e9, unit: 'user' }
  const report = tabulate({ ...terms, maxContributions: 2, tables: { all: { by: [] } } })
  const chooser = chooseCap({ ...terms, atMost: 9, cells: 1, releaseEpsilon: 9 })
  for (const target of [report, chooser]) expect(await readInto(target, bytes(CSV))).toEqual({ warnings: [] })
  expect([...report.release().tables.all.rows()]).toEqual([{ count: 4 }])
  expect(chooser.release()).toEqual({ maxContributions: 2 })
})

test('messages name the options as a program gives them', async () => {
  await expect(counts(bytes('user,shop\n1,"a\n2,b"\n'))).rejects.toThrow("quotes: 'none'")
  await expect(counts(bytes('user,shop\n,a\n'))).rejects.toThrow('skipMissing: true')
  await expect(counts(bytes(CSV), { missingMarker: ['N'] })).rejects.toThrow('Did you mean "missingMarkers"?')
})

describe('a part of the data never passes for the whole', () => {
  test('after a failure the target refuses to release, and nothing is spent', async () => {
    const budget = privacyBudget({ epsilon: 1e9 })
    const target = shops({ budget })
    await expect(readInto(target, [bytes(CSV), bytes('user,shop\n1,a,b\n')])).rejects.toThrow('3 fields')
    expect(() => target.release()).toThrow('failed part way')
    expect(budget.epsilonSpent).toBe(0)
  })

  test('it refuses while a reading is under way', async () => {
    const target = shops()
    const reading = readInto(target, bytes(CSV))
    expect(() => target.release()).toThrow('still being filled')
    await reading
    expect([...target.release().values]).toEqual([2, 1])
    await expect(readInto(target, bytes(CSV))).rejects.toThrow(laplaceError('ALREADY_RELEASED'))
  })

  test('a wrong path or option can be tried again', async () => {
    const target = shops()
    await expect(readInto(target, scratch().file('absent.csv'))).rejects.toThrow(laplaceError('IO_FAILED'))
    await expect(readInto(target, bytes(CSV), { where: ['age>1'] })).rejects.toThrow(laplaceError('MISSING_COLUMN'))
    expect(await counts(bytes(CSV), {}, target)).toEqual([2, 1])
  })
})

test('a key that misses only by its letter case is noticed, however late it comes', async () => {
  const rows = Array.from({ length: 60_000 }, (_, row) => `${row},x${row}\n`).join('')
  expect((await readInto(shops(), bytes(CSV + rows))).warnings).toEqual([expect.stringMatching(/^Most rows/)])
  expect((await readInto(shops(), bytes(`${CSV}${rows}z,B\n`))).warnings).toEqual([
    expect.stringContaining('only in case'),
    expect.stringMatching(/^Most rows/),
  ])
})

test('an invalid byte far into a file stops the reading, even in a column that is not used', async () => {
  const file = Buffer.from(`user,shop,note\n${'1,a,\n'.repeat(100_000)}2,a,\xff\n`, 'latin1')
  await expect(counts(file)).rejects.toThrow('Line 100002 of the file is not valid UTF-8')
})

describe('a row of totals', () => {
  const counted = (by = {}) => noiseless({ by, counted: { column: 'n', sensitivity: 1 } })

  test.for([
    'region,sex,n\nTotal,,3\na,f,1\nb,m,2\n',
    'region,sex,n\na,f,1\na,Subtotal:,1\nb,m,2\n',
    'region,sex,n\na,f,1\nb,m,2\nAll,All,3\n',
    '{"region":{"name":"Insgesamt"},"n":3}\n{"n":1}\n{"n":2}\n',
  ])('stops the reading of %j', async (text) => {
    await expect(counts(bytes(text), {}, counted())).rejects.toThrow('looks like a total')
  })

  test('is settled by a condition or by the keys', async () => {
    const file = bytes('region,n\na,1\nTotal,3\nb,2\n')
    expect(await counts(file, { where: ['region!=Total'] }, counted())).toEqual([3])
    expect(await counts(file, { where: ['region=Total'] }, counted())).toEqual([3])
    expect(await counts(file, {}, counted({ region: ['a', 'b'] }))).toEqual([1, 2])
    expect(await counts(file, {}, counted({ region: ['a', 'Total'] }))).toEqual([1, 3])
  })
})

test('booleans are summed as 0 and 1', async () => {
  const sum = () => noiseless({ by: {}, rowIsUnit: true, sum: { column: 'bot', lower: 0, upper: 1 } })
  for (const source of [bytes('bot\nTRUE\nfalse\ntrue\n'), bytes('[{"bot":true},{"bot":false},{"bot":true}]')]) {
    expect(await counts(source, {}, sum())).toEqual([expect.closeTo(2)])
  }
  expect(
    sum()
      .add({ bot: [true, false, true] })
      .release().values[0],
  ).toBeCloseTo(2)
})

test.for([
  ['by require', ''],
  ['with no WebAssembly', 'delete globalThis.WebAssembly;'],
])('the built entry reads CSV and Parquet %s', ([, before]) => {
  const script = `${before}
    const { histogram } = require('laplace-dp')
    const count = async (source, where) => {
      const target = histogram({ epsilon: 1e9, by: {}, rowIsUnit: true })
      await require('laplace-dp/files').readInto(target, source, { where: [where] })
      return target.release().values[0]
    }
    Promise.all([count(Buffer.from(${JSON.stringify(CSV)}), 'shop=b'), count('${PARQUET}', 'bot!=True')])
      .then((counts) => console.log(String(counts)))`
  expect(execFileSync(process.execPath, ['-e', script], { encoding: 'utf8' })).toBe('1,3\n')
})

test('a reading in which most rows match no key says so, with the likely cause', async () => {
  const warningsFor = async (by) =>
    (await readInto(noiseless({ rowIsUnit: true, by }), new Blob(['k,at\na,2026-01-01\n']))).warnings
  expect(await warningsFor({ k: ['a'] })).toEqual([])
  expect(await warningsFor({ k: ['z'] })).toEqual([expect.stringMatching(/^Most rows.*as text/)])
  const at = { time: 'week', from: '2027-W01', to: '2027-W09' }
  expect(await warningsFor({ at })).toEqual(['Most rows matched no key. A time outside its range has no key.'])
})
