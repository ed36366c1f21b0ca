// Numbers as pandas saves them, files with no header, Parquet's rarer types, and input past the limits.
import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { BUILT, cells, EXACT, failure, scratch, words } from '../cli/command.js'
import { openDuckdb } from '../sql/duckdb-engine.js'

const HISTOGRAM = `histogram ${EXACT}`
const database = await openDuckdb()

async function parquet(query) {
  const path = scratch().file('a.parquet')
  await database.run(`COPY (${query}) TO '${path}'`)
  return path
}

describe.for(['stream', 'duckdb'])('on %s', (engine) => {
  const release = (path, flags) => cells([HISTOGRAM, `--engine ${engine}`, [path], flags])

  test('CSV and Parquet of one table give the same release', async () => {
    const csv = scratch().file('a.csv', 'k,h\n13.0,40.0\n13.0,99.0\n9.0,7.0\n1.5,0.0\n')
    const typed = await parquet(`FROM read_csv('${csv}')`)
    for (const path of [csv, typed]) {
      const flags = '--row-is-unit --by k,h --keys k=13,9.0,1.5 --edges h=0,200 --missing-marker 99 --where h!=0'
      expect(await release(path, flags)).toEqual({ '13|0': 1, '9.0|0': 1, '1.5|0': 0 })
    }
  })

  test('13.0 stays itself where it is listed, but as a unit it is 13', async () => {
    const path = scratch().file('a.csv', 'k\n13.0\n13\n13.00\n')
    expect(await release(path, '--row-is-unit --by k --keys k=13,13.0')).toEqual({ 13: 2, '13.0': 1 })
    expect(await release(path, '--unit k --max-contributions 1')).toEqual({ '': 1 })
  })

  test('--columns can replace a header', async () => {
    const path = scratch().file('a.csv', 'x;x\n1;0\n')
    expect(await release(path, '--row-is-unit --columns a,b --header-line 1 --by b --count b=1')).toEqual({ 0: 1 })
  })

  test('bytes are told apart, and those that spell text match it', async () => {
    const path = await parquet("SELECT unnest(['ff', '\\xFF', 'a', 'a ', 'e\\xCC\\x81', '\\xC3\\xA9']::blob[]) AS b")
    expect(await release(path, '--unit b --max-contributions 1')).toEqual({ '': 6 })
    expect(await release(path, '--row-is-unit --by b --keys b=a,6120,é')).toEqual({ a: 1, 6120: 1, é: 1 })
  })

  test('decimals, times and 32-bit floats are compared as they were written', async () => {
    const path = await parquet(
      "SELECT -0.07::decimal(38, 30) AS d, 9007199254740993::decimal(38, 2) AS id, TIME '01:02:03.25' AS t, 0.7::float AS f",
    )
    const flags =
      '--row-is-unit --where d=-0.07 --where id=9007199254740993 --where t=01:02:03.25 --where f=0.7 --where f>=0.7'
    expect(await release(path, flags)).toEqual({ '': 1 })
  })

  test('a long run of combining marks is refused where it is used, and passed over elsewhere', async () => {
    const path = scratch().file('a.csv', `k,note\na,e${'\u0301\u0316'.repeat(400_000)}\n`)
    expect(await release(path, '--row-is-unit --by k --keys k=a,')).toEqual({ a: 1 })
    expect(await failure(1, [HISTOGRAM, `--engine ${engine} --unit note --max-contributions 1`, [path]])).toContain(
      'combining marks',
    )
  })
})

test('a repeated field with no list annotation is a list', async () => {
  // The schema is `repeated int32 n`, and the rows are [7, 8] and [9].
  const page = '02000000 0302 02000000 0307 07000000 08000000 09000000'
  const header = '1500 1530 1530 2c 1506 1500 1506 1506 00 00'
  const schema = '19 2c 48016d 1502 00 1502 2504 18016e 00'
  const chunk = '2608 1c 1502 191500 1918016e 1500 1606 1652 1652 2608 00 00'
  const [body, footer] = [header + page, `1502 ${schema} 1604 191c 191c ${chunk} 1652 1604 00 00`].map((hex) =>
    Buffer.from(hex.replaceAll(' ', ''), 'hex'),
  )
  const bytes = Buffer.concat([
    Buffer.from('PAR1'),
    body,
    footer,
    Buffer.of(footer.length, 0, 0, 0),
    Buffer.from('PAR1'),
  ])
  const flags = '--row-is-unit --by n[0] --keys n[0]=7,8,9'
  expect(await cells([HISTOGRAM, [scratch().file('a.parquet', bytes)], flags])).toEqual({ 7: 1, 8: 0, 9: 1 })
})

test('a row group of lists past the limit is refused before it is read', async () => {
  const path = await parquet('SELECT [1] AS k FROM range(1100001) LIMIT 70001')
  // The footer's counts of 70,001, as varints, are raised to over 2^26.
  const bytes = readFileSync(path)
  const start = bytes.length - 8 - bytes.readInt32LE(bytes.length - 8)
  const footer = Buffer.from(
    bytes.toString('latin1', start, bytes.length - 8).replaceAll('\xe2\xc5\x08', '\xe2\xc5\x88\x7f'),
    'latin1',
  )
  const tail = Buffer.from('....PAR1')
  tail.writeInt32LE(footer.length)
  const huge = scratch().file('huge.parquet', Buffer.concat([bytes.subarray(0, start), footer, tail]))
  expect(await failure(1, [HISTOGRAM, [huge], '--row-is-unit --by k[0] --count k[0]=2'])).toMatch(
    /row group.*smaller row groups/,
  )
})

test.for(['', '--by k --count k=2'])('a header past the limit is refused as that, under "%s"', async (flags) => {
  const input = `k${',a'.repeat(100_000)}\n1,2\n`
  expect(await failure(1, [HISTOGRAM, '--row-is-unit', flags], { input })).toContain('limit for a header')
})

test('noise refuses a table that would not fit the heap', () => {
  const input = `k,n\n${Array.from({ length: 40_000 }, (_, key) => `${'k'.repeat(1500)}${key},1\n`).join('')}`
  const args = words(['noise --keys-are-public --by k --column n --sensitivity 1', EXACT])
  const { status, stderr } = spawnSync(process.execPath, ['--max-old-space-size=48', BUILT, ...args], { input })
  expect([status, String(stderr)]).toEqual([1, expect.stringContaining("Node's heap")])
})

test.for(['ann,SECRET\nbob,Rome\n', 'SECRET,NA\nbob,5\n', 'SECRET\nbob\n', '1,SECRET\n2,x\n'])(
  'the first line of %j may be a record, and is not shown',
  async (input) => {
    const message = await failure(1, [HISTOGRAM, '--row-is-unit --by town --keys town=a,'], { input })
    expect(message).toContain('--columns')
    expect(message).not.toContain('SECRET')
  },
)

test.for([
  ['--where income=>50K', "income='>50K'"],
  ['--sum n --lower 0 --upper 0', 'both 0'],
  ['--where day<1/10/2026', 'ISO'],
])('%s is refused by its cause', async ([flags, cause]) => {
  expect(await failure(2, [HISTOGRAM, '--row-is-unit', flags])).toContain(cause)
})

test('= compares as keys do, so 13.0 is 13 and 013 is not', async () => {
  expect(await cells([HISTOGRAM, '--row-is-unit --where k=13'], { input: 'k\n13.0\n13\n013\n' })).toEqual({ '': 2 })
})

test('a negative marker is no count, so it may be skipped', async () => {
  const flags = '--counted n --sensitivity 1 --missing-marker -99 --skip-missing'
  expect(await cells([HISTOGRAM, flags], { input: 'n\n4\n-99.0\n' })).toEqual({ '': 4 })
})
