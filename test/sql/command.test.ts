// laplace-dp histogram --engine duckdb
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { BUILT, cells, command, EXACT, failure, scratch, words } from '../cli/command.js'
import { sharedFile } from '../helpers/shared.js'
import { openDuckdb } from './duckdb-engine.js'

const DUCKDB = `histogram --engine duckdb ${EXACT}`
const engine = await openDuckdb()
const writeParquet = (path, select) =>
  engine.run(`COPY (${select}) TO '${path.replaceAll("'", "''")}' (FORMAT parquet)`)

/** Returns the cells, once both engines have given the same. */
async function agreed(path, ...flags) {
  const found = await cells([DUCKDB, [path], ...flags])
  const streamed = await cells([`histogram ${EXACT}`, [path], ...flags])
  const roughly = Object.entries(streamed).map(([key, value]) => [key, expect.closeTo(value, 2)])
  expect(found).toEqual(Object.fromEntries(roughly))
  return found
}

describe('Parquet', () => {
  test('a cap holds across all the files of a pattern, whatever their names', async () => {
    const { file, folder } = scratch()
    for (const name of ['a1', "it's", 'a[1]', 'a*']) {
      await writeParquet(file(`${name}.parquet`), `SELECT i % 5 AS user_id, 'sale' AS campaign FROM range(10) t(i)`)
    }
    const flags = '--by campaign --keys campaign=spring,sale'
    const pattern = [`${folder}/*.parquet`]
    expect(await cells([DUCKDB, pattern, flags, '--unit User_ID --max-contributions 3'])).toEqual({
      spring: 0,
      sale: 15,
    })
    expect(await cells([DUCKDB, pattern, flags, '--row-is-unit'])).toEqual({ spring: 0, sale: 40 })
    expect(await cells([DUCKDB, [file('a*.parquet')], '--row-is-unit'])).toEqual({ '': 10 })
  })

  test("one file's types do not settle another's, and folders give text", async () => {
    const { file, folder } = scratch()
    for (const [day, x] of [
      ['01', '1'],
      ['02', '0.25::double'],
    ]) {
      mkdirSync(file(`day=${day}`))
      await writeParquet(file(`day=${day}/part.parquet`), `SELECT ${x} AS x`)
    }
    const flags = '--by day --keys day=01,02 --sum x --lower 0 --upper 1 --row-is-unit'
    expect(await cells([DUCKDB, [`${folder}/**/*.parquet`], flags])).toEqual({
      '01': expect.closeTo(1),
      '02': expect.closeTo(0.25),
    })
  })

  test.each([
    ['1::double', "'x'", '1', 'x'],
    ['true', '2', 'true', '2'],
    ['1.25::decimal(10, 2)', '1::decimal(38, 0)', '1.25', '1'],
    ["TIMESTAMP '2026-08-19'", "'x'", '2026-08-19', 'x'],
    ["DATE '2026-08-19'", "TIMESTAMPTZ '2026-08-19 01:00:00+00'", '2026-08-19', '2026-08-19T01:00:00.000Z'],
    ["'7731 \u00e9'", "'x'::blob", '7731 \u00e9', 'x'],
  ])('%s keeps its value beside a file with %s', async (one, other, oneKey, otherKey) => {
    const { file, folder } = scratch()
    await writeParquet(file('a.parquet'), `SELECT ${one} AS k, {x: ${one}} AS nested FROM range(3)`)
    await writeParquet(file('b.parquet'), `SELECT ${other} AS k, {x: ${other}} AS nested FROM range(4)`)
    await writeParquet(file('c.parquet'), 'SELECT 1 AS u')
    const found = await cells([DUCKDB, [`${folder}/*.parquet`], '--by k,nested.x --delta 0.1 --row-is-unit'])
    expect(found).toEqual({ [`${oneKey}|${oneKey}`]: 3, [`${otherKey}|${otherKey}`]: 4 })
  })

  test.each([
    ['0.5::float', '--by k --delta 0.1 --row-is-unit', 'FLOAT'],
    ["'x'::blob", '--unit k --max-contributions 1', 'BLOB'],
  ])('%s is refused beside another type, under %s', async (value, flags, type) => {
    const { file, folder } = scratch()
    await writeParquet(file('a.parquet'), `SELECT ${value} AS k`)
    await writeParquet(file('b.parquet'), 'SELECT 16777217 AS k')
    expect(await failure(1, [DUCKDB, [`${folder}/*.parquet`], flags])).toContain(`"k" is ${type} in`)
  })

  test('a path into plain text is no column, and bad text is not quoted', async () => {
    const { file } = scratch()
    const path = file('a.parquet')
    await engine.run(`COPY (SELECT 'x7731x' AS k) TO '${path}' (COMPRESSION uncompressed)`)
    expect(await failure(1, [DUCKDB, [path], '--by k[0] --delta 0.1 --row-is-unit'])).toContain('no column')
    file('a.parquet', Buffer.from(readFileSync(path, 'latin1').replaceAll('x7731x', 'x7731\xff'), 'latin1'))
    const message = await failure(1, [DUCKDB, [path], '--by k --delta 0.1 --row-is-unit'])
    expect(message).toContain('UTF-8')
    expect(message).not.toContain('7731')
  })

  test('every type, nested path and kind of --where is read as by the default engine', async () => {
    const path = scratch().file('typed.parquet')
    await writeParquet(
      path,
      `SELECT i + 9007199254740990 AS id, nullif(i % 4, 3)::integer AS n, [0.5, 2, -9, 'nan'::double][1 + i % 4] AS x,
        [' a', 'a', 'NA', '', NULL, 'e\u0301'][1 + i % 6] AS k, DATE '2026-08-19' + (i % 3)::integer AS d, i % 2 = 0 AS b,
        TIMESTAMP '2026-08-19' + INTERVAL (i % 2) HOUR AS t, {list: [{code: i % 2}]} AS nested, from_hex('f' || i % 3) AS bytes
      FROM range(24) t(i)`,
    )
    for (const by of ['n', 'k', 'd', 'b', 't', 'nested.list[0].code', 'bytes']) {
      const found = await agreed(path, `--by ${by} --delta 0.1 --row-is-unit --missing-marker NA --missing-marker 2`)
      expect(Object.keys(found).length).toBeGreaterThan(1)
    }
    // biome-ignore format: a table
    const passing = {
      'n=1.0': 6, 'n!=1': 18, 'n=': 6, "n='2'": 6, 'n=one': 0, 'n>=1': 12, 'x>0.5': 6, 'x=0.5': 6, 'x<1e999': 18, 'x=': 6,
      'id>9007199254740992': 21, 'id=9007199254740993': 1, 'k=a': 8, 'k=\u00e9': 4, 'k!=': 16, 'k<b': 12, 'k>1': 0,
      "k=x' OR '1": 0, 'd>=2026-08-20': 16, 'k>2026-01': 0, 'b=true': 12, 't=2026-08-19': 12,
    }
    for (const [condition, rows] of Object.entries(passing)) {
      expect(await agreed(path, '--row-is-unit --where', [condition]), condition).toEqual({ '': rows })
    }
    const sum = '--sum x --lower -10 --upper 10 --unit id --max-contributions 1 --skip-missing --missing-marker -9'
    expect(await agreed(path, sum)).toEqual({ '': expect.closeTo(15) })
  })
})

describe('CSV', () => {
  const CLEAN = 'user,city,spend\n1,K\u00f6ln,1.5\n01,K\u00f6ln,2\n1,"a\nb",4\n2,007,8\n'
  const SUM = '--by city --unit user --max-contributions 9 --sum spend --lower 0 --upper 9 --keys city=K\u00f6ln,007,7'

  test.each([
    ['as it is', CLEAN],
    ['with a BOM', `\ufeff${CLEAN}`],
    ['with CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['with tabs', CLEAN.replaceAll(',', '\t').replace('a\nb', 'a b')],
    ['with titles', `Spend by city\n\n# a 5" note\n${CLEAN}`],
    ['with blank rows', `${CLEAN}\n,,\n\n`],
    [
      'with padding and decomposed accents',
      CLEAN.replace('user,city', ' User , CITY').replaceAll('K\u00f6ln', ' Ko\u0308ln '),
    ],
    ['with its header repeated', `${CLEAN}user,city,spend\n`],
    ['with a title of two lines', `"Spend\nby city"\n${CLEAN}`],
    ['with a BOM and a title of two lines', `\ufeff"Spend\nby city"\n${CLEAN}`],
    ['with a name of two lines', 'user,city,spend,"a\nnote"\n1,K\u00f6ln,3.5,\n2,007,8,\n'],
    ['with CRLF, and LF in a name', 'user,city,spend,"a\nnote"\r\n1,K\u00f6ln,3.5,\r\n2,007,8,\r\n'],
    ['with CR', CLEAN.replaceAll('\n', '\r')],
    ['with a NUL and quotes in a name', "user,city,spend,a\0'\\\n1,K\u00f6ln,3.5,\n2,007,8,\n"],
    ['with its header repeated after a BOM', `${CLEAN}\ufeffuser, City,spend\n`],
    ['gzipped', gzipSync(CLEAN), 'data.csv.gz'],
    ['gzipped, under a plain name', gzipSync(CLEAN)],
    ['plain, under the name of a gzip file', CLEAN, 'data.csv.gz'],
  ])('is read %s', async (_, content, name = 'data.csv') => {
    const found = await agreed(scratch().file(name, content), SUM)
    expect(found).toEqual({ 'K\u00f6ln': expect.closeTo(3.5), '007': expect.closeTo(8), 7: expect.closeTo(0) })
  })

  test("one person's quotes hide no rows of a TSV file", async () => {
    const path = scratch().file('a.tsv', 'k\tnote\na\t"x\nb\t\nb\t\na\ty"\n')
    const flags = '--by k --keys k=a,b --row-is-unit'
    expect(await failure(1, [DUCKDB, [path], flags])).toMatch(/^error: Some lines are ambiguous/)
    expect(await agreed(path, flags, '--quotes double')).toEqual({ a: 1, b: 0 })
  })

  test('a repeated header is no row', async () => {
    const path = scratch().file('a.csv', '\ufeffk,u\na,1\n\ufeffk,u\nk,1\nk,U\n')
    expect(await agreed(path, '--by k --keys k=a,k --row-is-unit')).toEqual({ a: 1, k: 1 })
  })

  test('--header-line counts lines, whatever they hold', async () => {
    const path = scratch().file('a.csv', `${'"a\nnote"\n'.repeat(200)}k,u\na,1\nb,1\n`)
    expect(await agreed(path, '--header-line 401 --by k --keys k=a,b --row-is-unit')).toEqual({ a: 1, b: 1 })
  })

  test('a gzip file is checked to its end', async () => {
    const whole = gzipSync(`k,u\n${'a,1\n'.repeat(500_000)}`)
    const altered = whole.map((byte, at) => (at === whole.length - 6 ? byte ^ 1 : byte))
    for (const content of [whole.subarray(0, -100), altered]) {
      expect(await failure(1, [DUCKDB, [scratch().file('a.csv.gz', content)], '--row-is-unit'])).toContain('damaged')
    }
  })

  test('each file of a pattern has its own header', async () => {
    const { file, folder } = scratch()
    file('a.csv', 'k,u\na,1\n')
    file('b.csv', 'u;k\n1;a\n2;a\n')
    expect(await cells([DUCKDB, [`${folder}/*.csv`], '--by k --keys k=a,b --unit u --max-contributions 1'])).toEqual({
      a: 2,
      b: 0,
    })
  })

  test('a decimal comma is read under --decimal, and a doubt is refused without it', async () => {
    const { file } = scratch()
    const flags = '--row-is-unit --sum x --lower 0 --upper 9'
    expect(await agreed(file('a.csv', 'k;x\na;1,25\n'), flags, '--decimal comma')).toEqual({ '': expect.closeTo(1.25) })
    expect(await failure(1, [DUCKDB, [file('b.csv', 'k;x\na;1.250\n')], flags])).toContain('--decimal')
  })

  test.each([
    ['k,x\na,1\n7731,\n', '--skip-missing'],
    ['k,x\na,1\na,7731 kg\n', '--missing-marker'],
    ['k,x\na,1\na,"7,731"\n', 'thousands'],
    ['k,x\na,1\n7731\n', 'Row 3'],
    ['k,x\na,1\n7731,1,1\n', 'Row 3'],
    ['k,x\na,1\n"7731,1\n', 'quote'],
    [Buffer.from('k,x\na,1\n7731\xf6,1\n', 'latin1'), 'UTF-8'],
    [Buffer.from('\ufeffk,x\na,1\n', 'utf16le'), 'UTF-16'],
    ['"title\nk,x\n7731,1\n', 'quote above'],
    ['k,x\na,1\r\n7731,1\n', 'line end'],
    ['title\r\nk,x\n7731,1\n', 'line end'],
    ['k,y\n7731,1\n', 'Its columns are k and y'],
    ['{"k": "7731", "x": 1}\n', 'JSON'],
    ['k x\n7731 1\n', 'spaces'],
  ])('%j is refused, with the cause and no value', async (content, cause) => {
    const path = scratch().file('data.csv', content)
    const message = await failure(1, [
      DUCKDB,
      [path],
      '--by k --keys k=a,7731 --row-is-unit --sum x --lower 0 --upper 9',
    ])
    expect(message.replace(/\s+/g, ' ')).toContain(cause)
    expect(message).not.toMatch(/7,?731/)
  })
})

describe('the real files give the same cells as by the default engine', () => {
  test.for([
    ['polis-uberx-votes.csv', '--by vote --keys vote=-1,0,1 --unit voter-id --max-contributions 132'],
    [
      'acs-national2019.csv',
      '--by AGEP --edges AGEP=0,18,65,120 --row-is-unit --sum PINCP --lower -1e4 --upper 1e5 --missing-marker N --skip-missing',
    ],
    [
      'cdc-covid-time-series.parquet',
      '--by location --delta 1e-6 --row-is-unit --where target_end_date>=2025-01-01 --where location!=US',
    ],
  ])('%s', async ([name, flags], context) => {
    const found = await agreed(sharedFile(context, name), flags)
    expect(Object.values(found).filter((value) => value > 1000).length).toBeGreaterThan(1)
  })
})

describe('the run', () => {
  test('warns of unmatched keys, and counts them under --diagnostics alone', async () => {
    const args = [
      DUCKDB,
      [scratch().file('a.csv', `k,u\n${'a,1\n'.repeat(5)}${'z,1\n'.repeat(77)}`)],
      '--by k --keys k=a,b --unit u --max-contributions 2',
    ]
    const { stderr } = await command(args)
    expect(stderr).toContain('Most rows matched no key')
    expect(stderr).not.toContain('77')
    expect((await command([...args, '--diagnostics'])).stderr).toMatch(/77.*matched no key|matched no key.*77/)
  })

  test('takes no file of the input for its output or its keys', async () => {
    const { file, folder } = scratch()
    const [input, args] = [file('a.csv', 'k\na\n'), [DUCKDB, [`${folder}/*.csv`], '--row-is-unit']]
    expect(await failure(2, [...args, ['-o', input]])).toContain('overwrite the input')
    expect(await failure(2, [...args, '--by k', ['--keys', `k=${input}`]])).toContain('--keys names')
    expect(readFileSync(input, 'utf8')).toBe('k\na\n')
  })

  test('names what it cannot read, and a failure costs no budget', async () => {
    const { file, folder } = scratch()
    const flags = ['--row-is-unit --budget 1e9', ['--ledger', file('ledger')]]
    expect(await failure(2, [DUCKDB, ...flags])).toContain('standard input')
    expect(await failure(2, [DUCKDB, [folder], ...flags])).toContain('*.parquet')
    expect(await failure(1, [DUCKDB, [`${folder}/*.parquet`], ...flags])).toContain('no file')
    expect(await failure(1, [DUCKDB, [file('cut.parquet', 'PAR1\0 and no more of it')], ...flags])).toContain(
      'magic bytes',
    )
    const args = [DUCKDB, [file('a.csv', 'k\na\n')], ...flags]
    expect(await cells(args)).toEqual({ '': 1 })
    expect(await failure(1, args)).toContain('budget')
  })

  test.skipIf(process.platform === 'win32')('removes its spill folder when it is interrupted', async () => {
    const { file } = scratch()
    const [path, temporary] = [file('big.parquet'), file('tmp')]
    mkdirSync(temporary)
    await writeParquet(path, 'SELECT i % 1000 AS u FROM range(3000000) t(i)')
    const args = words([DUCKDB, [path], '--unit u --max-contributions 1'])
    const child = spawn(process.execPath, [BUILT, ...args], { env: { ...process.env, TMPDIR: temporary } })
    const exit = once(child, 'exit')
    while (readdirSync(temporary).length === 0 && child.exitCode === null) await sleep(2)
    await sleep(20)
    child.kill('SIGINT')
    expect((await exit)[1]).toBe('SIGINT')
    expect(readdirSync(temporary)).toEqual([])
  })

  test('gives the install command where the package is absent', () => {
    const { file } = scratch()
    const root = fileURLToPath(new URL('../..', import.meta.url))
    for (const part of ['package.json', 'dist/esm']) cpSync(`${root}/${part}`, file(part), { recursive: true })
    mkdirSync(file('node_modules'))
    for (const name of Object.keys(JSON.parse(readFileSync(file('package.json'), 'utf8')).dependencies)) {
      symlinkSync(`${root}/node_modules/${name}`, file(`node_modules/${name}`), 'junction')
    }
    const args = words([DUCKDB, [file('a.csv', 'k\na\n')], '--row-is-unit'])
    const { status, stderr } = spawnSync(process.execPath, [file('dist/esm/cli/main.js'), ...args], {
      encoding: 'utf8',
    })
    expect([status, stderr]).toEqual([1, expect.stringContaining('npm install @duckdb/node-api')])
  })
})
