// laplace-dp histogram --engine duckdb
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { describe, expect, test } from 'vitest'
import { BUILT, cells, command, EXACT, failure, scratch, words } from '../cli/command.js'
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

  test('a path into plain text is no column, and bad text stays bytes', async () => {
    const { file } = scratch()
    const path = file('a.parquet')
    await engine.run(`COPY (SELECT 'x7731x' AS k) TO '${path}' (COMPRESSION uncompressed)`)
    expect(await failure(1, [DUCKDB, [path], '--by k[0] --delta 0.1 --row-is-unit'])).toContain('no column')
    file('a.parquet', Buffer.from(readFileSync(path, 'latin1').replaceAll('x7731x', 'x7731\xff'), 'latin1'))
    expect(await cells([DUCKDB, [path], '--by k --keys k=7837373331ff, --row-is-unit'])).toEqual({ '7837373331ff': 1 })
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
      'id>9007199254740992': 21, 'id=9007199254740993': 1, 'k=a': 8, 'k=\u00e9': 4, 'k!=': 16, 'k<b': 12,
      "k=x' OR '1": 0, 'd>=2026-08-20': 16, 'b=true': 12, 't=2026-08-19': 24, 't=2026-08-19T01:00': 12,
    }
    for (const [condition, rows] of Object.entries(passing)) {
      expect(await agreed(path, '--row-is-unit --where', [condition]), condition).toEqual({ '': rows })
    }
    const sum = '--sum x --lower -10 --upper 10 --unit id --max-contributions 1 --skip-missing --missing-marker -9'
    expect(await agreed(path, sum)).toEqual({ '': expect.closeTo(15) })
  })
})

describe('the run', () => {
  test('tells units of every length apart, in more rows than a chunk holds', async () => {
    const spellings = [(n) => n, (n) => -n, (n) => 2n ** 62n + BigInt(n), (n) => `é${n}`, (n) => `${n}é`]
    for (let length = 4; length <= 18; length++) spellings.push((n) => `${n}`.padStart(length, 'u'))
    const units = spellings.flatMap((spell) => Array.from({ length: 300 }, (_, n) => spell(n + 1)))
    const lines = units.map((unit, at) => `${unit},${at % 2 ? 3 : ''}\n`).join('')
    const path = scratch().file('a.csv', `u,x\n${lines.repeat(2)}`)
    const cap = '--unit u --max-contributions 1'
    expect(await agreed(path, cap)).toEqual({ '': units.length })
    const sums = await agreed(path, cap, '--sum x --lower 0 --upper 3 --skip-missing')
    expect(sums['']).toBeCloseTo(1.5 * units.length, 2)
  })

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
    const flags = ['--unit k --max-contributions 1', ['--ledger', file('ledger')]]
    await command(['ledger --new-ledger --budget 1e9', flags[1]])
    expect(await failure(2, [DUCKDB, [folder], ...flags])).toContain('*.parquet')
    expect(await failure(1, [DUCKDB, [`${folder}/*.parquet`], ...flags])).toContain('no file')
    expect(await failure(1, [DUCKDB, [file('cut.parquet', 'PAR1\0 and no more of it')], ...flags])).toContain('damaged')
    const args = [DUCKDB, [file('a.csv', 'k\na\n')], ...flags]
    expect(await cells(args)).toEqual({ '': 1 })
    expect(await failure(1, args)).toContain('budget')
  })

  test.skipIf(process.platform === 'win32')('removes its spill folder when it is interrupted', async () => {
    const { file } = scratch()
    const [path, temporary] = [file('big.parquet'), file('tmp')]
    mkdirSync(temporary)
    await writeParquet(path, 'SELECT i % 1000 AS u FROM range(1000000) t(i)')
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
    const args = words([DUCKDB, [file('a.csv', 'k\na\n')], '--unit k --max-contributions 1'])
    const { status, stderr } = spawnSync(process.execPath, [file('dist/esm/cli/main.js'), ...args], {
      encoding: 'utf8',
    })
    expect([status, stderr]).toEqual([1, expect.stringContaining('npm install @duckdb/node-api')])
  })
})
