import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { parseRelease } from '../../src/index.js'
import { cells, command, EXACT, failure, scratch } from './command.js'

const input = `user,shop,hour,age,spent
ann,a,0,17,10
ann,a,0,17,20
ann,a,1,17,70
bob,b,1,30,-5
cy,b,2,65,1e9
`
const exact = (flags, options = { input }) => cells(['histogram', EXACT, ...[flags].flat()], options)
const near = (value) => expect.closeTo(value, 3)

describe('dimensions', () => {
  test('public keys come back as listed, the empty ones too', async () => {
    const { stdout } = await command(['histogram --row-is-unit --by shop --keys shop=z,b', EXACT], { input })
    expect(stdout).toBe('shop,value\nz,0\nb,2\n')
  })

  test('a file of keys may be saved by a spreadsheet', async () => {
    const keys = scratch().file('keys.csv', Buffer.from('\ufeffShop\r\n"a"\r\n\r\n b \r\nc, d', 'utf16le'))
    const flags = ['--row-is-unit --by shop', ['--keys', `shop=${keys}`]]
    expect(await exact(flags)).toEqual({ a: 3, b: 2, 'c, d': 0 })
  })

  test.for([
    'Shop,name\na,"Ann, Ltd"\nb,Bo\n',
    'Our shops\n\nname;shop\nAnn;a\nBo;b',
    'shop,\na,\nb,\n',
    '{"shop":"a"}\n{"shop":"b"}\n',
  ])('keys may be a column of the table %j', async (table) => {
    expect(await exact(['--row-is-unit --by shop', ['--keys', `shop=${scratch().file('k', table)}`]])).toEqual({
      a: 3,
      b: 2,
    })
  })

  test('a long file of keys is read whole, from a pipe too', async () => {
    const keys = ['a', ...Array.from({ length: 30_000 }, (_, key) => `k${key}`), 'b']
    const counts = await exact(['--row-is-unit --by shop --keys shop=-', [scratch().file('in.csv', input)]], {
      input: keys.join('\n'),
    })
    expect(Object.keys(counts)).toEqual(keys)
    expect(counts).toMatchObject({ a: 3, b: 2 })
  })

  test('a lone key is taken for a file, and the message has the way out', async () => {
    const args = 'histogram --row-is-unit --by shop --keys shop=a --epsilon 1'
    expect(await failure(1, args, { input })).toContain('--keys shop=a,')
  })

  test('a file of keys that repeats one, lists none, or is the input or the output is refused', async () => {
    const { file } = scratch()
    const withKeys = (path, ...rest) => [
      'histogram --row-is-unit --by shop',
      EXACT,
      ['--keys', `shop=${path}`, ...rest],
    ]
    expect(await failure(1, withKeys(file('k', 'a\nb\na\n')), { input })).toMatch(/line 3 .* repeated/)
    expect(await failure(1, withKeys(file('k', '\n')), { input })).toContain('lists no keys')
    expect(await failure(1, withKeys(file('a,b.txt')), { input })).toContain('Cannot read')
    expect(await failure(2, withKeys(file('k', 'a\n'), '-o', file('k')), { input })).toContain('a file of keys')
    expect(await failure(2, withKeys(file('k', 'shop\na\n'), file('k')))).toContain('private data')
  })

  test('listed pairs, with another dimension between their columns', async () => {
    const pairs = scratch().file('pairs.csv', 'hour;shop\n0;a\n2;b\n')
    const flags = ['--row-is-unit --by shop,age,hour --edges age=-inf,18,Infinity', ['--keys', `shop,hour=${pairs}`]]
    expect(await exact(flags)).toEqual({ 'a|-Infinity|0': 2, 'a|18|0': 0, 'b|-Infinity|2': 0, 'b|18|2': 1 })
  })

  test('bins are closed on the left, and leave out what is missing or outside', async () => {
    const ages = 'id,age\n1,\n2,NA\n3,17\n4,18\n5,"29,9"\n6,30\n'
    expect(await exact('--row-is-unit --by age --edges age=18,30 --missing-marker NA', { input: ages })).toEqual({
      18: 2,
    })
  })

  test('01 is not 1, and --count says so', async () => {
    const options = { input: 'hour\n1\n01\n1\n' }
    expect(await exact('--row-is-unit --by hour --keys hour=1,01', options)).toEqual({ 1: 2, '01': 1 })
    const { stdout, stderr } = await command(['histogram --row-is-unit --by hour --count hour=2', EXACT], options)
    expect(stdout).toBe('hour,value\n0,0\n1,2\n')
    expect(stderr).toContain('leading zero')
  })

  test('unknown keys are shown only above the threshold', async () => {
    const pages = `page\nrare\n${'common\n'.repeat(100)}`
    const { stdout, stderr } = await command('histogram --row-is-unit --by page --delta 1e-9 --epsilon 1', {
      input: pages,
    })
    expect(stdout).toMatch(/^page,value\ncommon,\d+\n$/)
    expect(stderr).toContain('at least 22')
  })

  test.for(['# note\nid\n1\n2\n', ',shop\n0,a\n1,b\n', '#,shop\n1,a\n2,b\n'])(
    'with no column in use, %j has two rows',
    async (text) => {
      expect(await exact('--row-is-unit', { input: text })).toEqual({ '': 2 })
    },
  )

  test.for(['Report\n\nid,shop\n1,a\n2,b\n', 'Report,,\n,,\nid,shop,n\n1,a,1\n\n2,b,1'])(
    'with no column in use, the title of %j needs --header-line',
    async (text) => {
      expect(await failure(1, 'histogram --row-is-unit --epsilon 1', { input: text })).toContain('--header-line')
      expect(await exact('--row-is-unit --header-line 3', { input: text })).toEqual({ '': 2 })
    },
  )

  test.for(['Sales, March\n', 'Made,Monday\nBy,us\n\n', 'Sales by shop\n'])('%j is a title', async (title) => {
    expect(await exact('--row-is-unit --by shop --keys shop=a,', { input: `${title}id,shop\n1,a\n` })).toEqual({ a: 1 })
  })

  test('a key given in place of its column is not taken for the header', async () => {
    const args = 'histogram --row-is-unit --by a --delta 1e-6 --epsilon 1'
    expect(await failure(1, args, { input })).toContain('Its columns are user, shop, hour, age and spent.')
  })

  test('a file of one column is not split', async () => {
    const options = { input: 'home town\nNew York\nWashington, DC\n"New York"\n' }
    const flags = [['--by', 'home town', '--keys', 'home town=New York,"Washington, DC"'], '--row-is-unit']
    expect(await exact(flags, options)).toEqual({ 'New York': 2, 'Washington, DC': 1 })
  })
})

describe('caps and measures', () => {
  const byShop = '--by shop --keys shop=a,b'

  test.for([
    ['--unit user --max-contributions 2', { a: 2, b: 2 }],
    ['--unit user --max-cells 1 --max-per-cell 1', { a: 1, b: 2 }],
    ['--counted age --sensitivity 100', { a: 51, b: 95 }],
    ['--row-is-unit --hide-below 3', { a: 3 }],
    ['--row-is-unit --sum spent --lower -1 --upper 50', { a: near(80), b: near(49) }],
    ['--unit user --sum spent --max-total 50', { a: near(50), b: near(45) }],
  ])('%s', async ([flags, expected]) => {
    expect(await exact([byShop, flags])).toEqual(expected)
  })

  test('a mean comes with its count and its sum', async () => {
    const flags = '--row-is-unit --mean spent --lower 0 --upper 100'
    const [header, first] = (await command(['histogram', EXACT, byShop, flags], { input })).stdout.split('\n')
    expect(header).toBe('shop,value,count,sum')
    expect(first.split(',').slice(1).map(Number)).toEqual([near(100 / 3), near(3), near(100)])
  })

  test('a column can be both a key and the measure', async () => {
    const flags = '--row-is-unit --by n --keys n=1,01 --sum n --lower 0 --upper 1'
    expect(await exact(flags, { input: 'n\n1\n01\n01\n' })).toEqual({ 1: near(1), '01': near(2) })
  })

  test('the cap holds across the chunks of a long file', async () => {
    const long = `user,shop\n${'ann,a\n bob ,b\n'.repeat(30_000)}`
    expect(await exact([byShop, '--unit user --max-contributions 3'], { input: long })).toEqual({ a: 3, b: 3 })
  })

  test('a row without a unit is never a new person', async () => {
    const options = { input: 'user,shop\nann,a\n\n ,a\nNULL,b\n' }
    const flags = [byShop, '--unit user --max-contributions 1 --missing-marker NULL']
    expect(await failure(1, ['histogram', EXACT, ...flags], options)).toMatch(/"user" on line 4 .* missing/)
    expect(await exact([...flags, '--skip-missing'], options)).toEqual({ a: 1, b: 0 })
  })

  test('a negative count names its line', async () => {
    const stderr = await failure(1, ['histogram --counted spent --sensitivity 1', EXACT], { input })
    expect(stderr).toMatch(/"spent" on line 5 .* not a count/)
  })
})

describe('what is said', () => {
  const flags = 'histogram --by shop --unit user --max-contributions 2 --epsilon 1'

  test('the JSON is the library’s, with nothing else in it', async () => {
    const path = scratch().file('release.json')
    const { stdout } = await command([flags, '--keys shop=a,b --format json --diagnostics'], { input })
    await command([flags, '--keys shop=a,b', ['-o', path]], { input })
    for (const text of [stdout, readFileSync(path, 'utf8')]) {
      const release = parseRelease(text)
      expect(release).toMatchObject({ epsilon: 1, sensitivity: 2, protection: { unit: 'user' } })
      expect(`${JSON.stringify(release)}\n`).toBe(text)
    }
  })

  test('without --diagnostics, the summary has no figure from the data', async () => {
    const other = `${input}${'dee,a,0,1,1\n'.repeat(777)}`
    const [one, another] = await Promise.all(
      [input, other].map((text) => command([flags, '--keys shop=a,b'], { input: text })),
    )
    expect(one.stderr).toBe(another.stderr)
    expect(one.stderr).toMatch(/ε = 1\. .* any one "user" .* 2\.72 times.*±6, and for all 2 at once within ±7/s)
  })

  test('--diagnostics is marked as secret', async () => {
    const { stderr } = await command([flags, '--keys shop=a,z --diagnostics'], { input })
    expect(stderr).toMatch(/SECRET.*5 {2}rows read.*2 {2}matched no key.*1 {2}dropped by the cap.*2 {2}kept/s)
  })

  test('it says that the top edge is in no bin', async () => {
    const { stdout, stderr } = await command(['histogram --row-is-unit --by age --edges age=30,65', EXACT], { input })
    expect(stdout).toBe('age,value\n30,1\n')
    expect(stderr).toContain('equal to the top edge, 65, is left out')
  })

  test('it warns when most rows matched no key', async () => {
    expect((await command([flags, '--keys shop=A,b'], { input })).stderr).toContain('Most rows matched no key')
    expect((await command([flags, '--keys shop=a,z'], { input })).stderr).not.toContain('Warning')
    expect((await command([flags, '--keys shop=a,B'], { input })).stderr).toContain('only in case')
  })

  test('only a terminal gets a chart, of released values', async () => {
    const args = 'histogram --row-is-unit --by age --edges age=0,18,99 --epsilon 0.001'
    const { stdout, stderr } = await command(args, { input, terminal: true })
    const released = Number(/^18,(.*)$/m.exec(stdout)[1]).toLocaleString('en-US')
    expect(stderr).toMatch(new RegExp(`\\[18, 99\\) +${released}\\b`))
    expect((await command(args, { input })).stderr).not.toContain('[18, 99)')
  })
})

test('a ledger adds up δ as well, across commands', async () => {
  const ledger = [['--ledger', scratch().file('ledger')], '--budget 10 --budget-delta 1.5e-6 --epsilon 1']
  const unknown = ['histogram --row-is-unit --by shop --delta 1e-6', ...ledger]
  expect((await command([...unknown, '--new-ledger'], { input })).stderr).toContain(
    'ε = 1 of 10, and δ = 1e-6 of 1.5e-6',
  )
  expect(await failure(1, unknown, { input })).toContain('needs delta')
  const noise = await command(['noise --column n --sensitivity 1', ...ledger], { input: 'n\n1\n' })
  expect(noise.stderr).toContain('ε = 2 of 10')
})

test.for([
  ['', 'Say who is protected'],
  ['--row-is-unit --unit user', 'one way only'],
  ['--unit user', 'needs a cap'],
  ['--unit user --max-cells 2', 'go together'],
  ['--unit user --max-contributions 1.5', 'whole number'],
  ['--row-is-unit --max-contributions 2', 'needs --unit'],
  ['--row-is-unit --sensitivity 2', 'go together'],
  ['--counted age', 'go together'],
  ['--counted age --sensitivity 1 --by shop --delta 1e-6', 'public keys'],
  ['--counted age --sensitivity 1 --where age>=10', 'true values'],
  ['--counted age --sensitivity 1 --by age --edges age=0,50,99', 'cannot be a dimension'],
  ['--counted age --sensitivity 1 --by Age --count age=99', 'true values'],
  ['--unit user --unit shop --max-contributions 1', 'one value'],
  ['--row-is-unit --sum age --sum spent --lower 0 --upper 1', 'one value'],
  ['--row-is-unit --by shop --keys shop=,', 'no keys'],
  ['--row-is-unit --by hour --count hour=16777217 --format json', 'Write CSV'],
  ['--row-is-unit --by hour --count hour=4194305 --mean age --lower 0 --upper 1 --format json', 'Write CSV'],
  ['--row-is-unit --by shop', '--delta'],
  ['--row-is-unit --by shop --delta 1', 'below 1'],
  ['--row-is-unit --keys shop=a,b', 'not in --by'],
  ['--row-is-unit --by shop --keys shop', 'takes the form'],
  ['--row-is-unit --by shop --keys shop=a,a', 'twice'],
  ['--row-is-unit --by age --edges age=5,1', 'increasing'],
  ['--row-is-unit --by age --edges age=1,5 --count age=3', 'twice'],
  ['--row-is-unit --sum spent', '--lower and --upper'],
  ['--row-is-unit --sum spent --lower 2 --upper 1', 'above --lower'],
  ['--row-is-unit --mean spent --max-total 1', '--lower and --upper'],
  ['--row-is-unit --upper 1', '--sum or --mean'],
  ['--unit user --sum spent --max-total 1 --by shop --delta 1e-6', 'needs a cap'],
  ['--row-is-unit --format xml', 'csv, json'],
  ['--row-is-unit --by shop --delta 1e-6 --ledger unused --new-ledger --budget 1', '--budget-delta'],
])('"%s" is wrong usage', async ([flags, message]) => {
  expect(await failure(2, ['histogram --epsilon 1', flags], { input })).toContain(message)
})

test('--other takes the rows that have none of the keys', async () => {
  const input = 'shop,age,note\na,5,\nz,5,\n,,x\n'
  const run = (flags) => command(['histogram --epsilon 1e9 --row-is-unit', flags], { input })
  expect((await run('--by shop --keys shop=a, --other shop=Other')).stdout).toBe('shop,value\na,1\nOther,2\n')
  expect((await run('--by age --edges age=0,9 --other AGE=None')).stdout).toBe('age,value\n0,2\nNone,1\n')
  expect(await run('--by shop --delta 0.1 --other shop=Other')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--other needs --keys'),
  })
})
