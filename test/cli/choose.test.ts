import { existsSync } from 'node:fs'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { countCells } from '../../src/cli/release/engine.js'
import { chunkOf } from '../../src/columns/column.js'
import { batchOf } from '../../src/columns/records.js'
import { Sampler } from '../../src/kernel/sampler.js'
import { boundsRule } from '../../src/tables/choose/bounds.js'
import { openDuckdb } from '../sql/duckdb-engine.js'
import { cells, command, EXACT, failure, scratch } from './command.js'

const CAP = 'choose-cap --unit user --at-most 50 --cells 1 --release-epsilon 2'
const BOUNDS = 'choose-bounds --column amount --unit user --max-contributions 9'
// The two spellings of Zoë are one person.
const EVENTS = 'user,amount,shop\nZo\u00eb,3,a\nbo,5,a\nZoe\u0308,-3,b\nbo,6,a\nZo\u00eb,70,b\n7,7,a\n'
const oneLine = (text) => text.replace(/\s+/g, ' ')

describe.for(['stream', 'duckdb'])('--engine %s', (name) => {
  const on = (content) => [[scratch().file('events.csv', content)], `--engine ${name}`]
  const flagsOf = async (...args) => {
    const { status, stdout, stderr } = await command(args.flat())
    expect(status, stderr).toBe(0)
    return stdout
  }
  const flagsFor = (job, content, more = EXACT) => flagsOf([job, ...on(content), more])

  test('prints flags alone, which histogram takes', async () => {
    const [cap, bounds] = [await flagsFor(CAP, EVENTS), await flagsFor(BOUNDS, EVENTS)]
    expect([cap, bounds]).toEqual(['--max-contributions 3\n', '--lower -4 --upper 128\n'])
    const sums = await cells(['histogram --unit user --sum amount', ...on(EVENTS), EXACT, cap.trim(), bounds.trim()])
    expect(sums['']).toBeCloseTo(88, 2)
  })

  test('takes the flags for the input', async () => {
    expect(await flagsFor(CAP, EVENTS, `${EXACT} --where shop=a`)).toBe('--max-contributions 2\n')
    expect(await flagsFor(BOUNDS, EVENTS, `${EXACT} --where shop=a`)).toBe('--lower 2 --upper 8\n')
    expect((await command([CAP, ...on(EVENTS), EXACT, '--where shop=c'])).stderr).toContain('No row passed')
    const own = 'choose-bounds --column user --unit user --max-contributions 1'
    expect(await flagsFor(own, 'user\n3\n9\n')).toBe('--lower 2 --upper 16\n')
  })

  test('refuses a missing unit or value at no cost, or skips it', async () => {
    const gaps = `${EVENTS}${',900,a\n'.repeat(5)}`
    const ledger = scratch().file('ledger')
    const charged = [EXACT, '--new-ledger --budget 1e9 --ledger', [ledger]]
    for (const job of [CAP, BOUNDS]) {
      expect(oneLine(await failure(1, [job, ...on(gaps), ...charged]))).toMatch(/"user".*--skip-missing/)
    }
    expect(oneLine(await failure(1, [BOUNDS, ...on(`${EVENTS}cy,,a\n`), ...charged]))).toMatch(/"amount"/)
    expect(await flagsOf([CAP, ...on(gaps), ...charged, '--skip-missing'])).toBe('--max-contributions 3\n')
    expect(await flagsFor(BOUNDS, `${gaps}cy,,a\n`, `${EXACT} --skip-missing`)).toBe('--lower -4 --upper 128\n')
  })

  test('reads Parquet, with units that are bytes', async () => {
    const path = scratch().file('events.parquet')
    const rows = 'SELECT unhex(hex(254 + i % 2)) AS user, i * 1.5::DOUBLE AS amount FROM range(7) AS t(i)'
    await (await openDuckdb()).run(`COPY (${rows}) TO '${path}'`)
    expect(await flagsOf([CAP, [path], `--engine ${name}`, EXACT])).toBe('--max-contributions 4\n')
    expect(await flagsOf([BOUNDS, [path], `--engine ${name}`, EXACT])).toBe('--lower 0 --upper 16\n')
  })

  test('charges a ledger once a run, for noise of the right scale, even where there are too few rows', async () => {
    const draws = ['noiseBigInt', 'noiseArray'].map((method) => vi.spyOn(Sampler.prototype, method))
    onTestFinished(() => vi.restoreAllMocks())
    const rest = [...on(EVENTS), '--epsilon 0.001 --budget 0.002 --ledger', [scratch().file('ledger')]]
    const first = await command([CAP, ...rest, '--new-ledger'])
    expect(first.stdout).toMatch(/^--max-contributions \d+\n$/)
    expect(oneLine(first.stderr)).toMatch(/Keep at most .* of each "user".*Spent so far: ε = 0.001 of 0.002/)
    // A false alarm has a chance of about 1e-6.
    const second = oneLine(await failure(1, [BOUNDS, ...rest]))
    expect(second).toMatch(/ε = 0.002 of 0.002.*too few rows to choose bounds for "amount".*--max-contributions 1/)
    expect(oneLine(await failure(1, [CAP, ...rest]))).toContain('Nothing was released or charged')
    const scales = draws.map(({ mock }) => [...new Set(mock.contexts.map(({ scale }) => Math.round(scale)))])
    expect(scales).toEqual([[2000], [9000]])
  })

  // A false alarm has a chance of about 1e-6.
  test('one person with many rows moves no bound', async () => {
    const rows = Array.from({ length: 400 }, (_, user) => `${user},20\nwhale,1e9\n`).join('')
    const job = 'choose-bounds --column amount --unit user --max-contributions 1'
    const [, lower, , upper] = (await flagsFor(job, `user,amount\n${rows}`, '--epsilon 1')).split(' ').map(Number)
    // The noise may pass for a tail, of six bins at most.
    expect([lower >= 16 / 64, lower <= 16, upper >= 32, upper <= 32 * 64]).toEqual([true, true, true, true])
  })
})

test('DuckDB puts each power of two, and the doubles beside it, in the bin that the library does', async () => {
  const powers = Array.from({ length: 90 }, (_, at) => 2 ** (at - 35))
  const magnitudes = powers.flatMap((power) => [power * (1 - 2 ** -53), power, power * (1 + 2 ** -52)])
  const x = [0, Number.MIN_VALUE, Number.MAX_VALUE, ...magnitudes].flatMap((value) => [value, -value, -value])
  const { plan } = boundsRule({ epsilon: 1e9, column: 'x', unit: 'user', maxContributions: 1 })
  const columns = new Map(Object.entries({ x: [chunkOf(x)], user: [chunkOf([...x.keys()])] }))
  const binsOn = async (engine) => {
    const { cells } = await countCells(plan, { engine }, async (target) => target.add(batchOf(x.length, columns)))
    const [{ table, totalsOf }] = cells.tables
    return totalsOf(table.parts[0]).noise(undefined)
  }
  const [inDuckdb, inMemory] = [await binsOn('duckdb'), await binsOn('stream')]
  expect(inMemory.every((count) => count >= 3)).toBe(true)
  expect(inDuckdb).toEqual(inMemory)
})

test('reads standard input, and says when the search met a limit', async () => {
  const said = async (args, input) => oneLine((await command([args, EXACT], { input })).stderr)
  expect(await said(`${CAP} --at-most 2`, EVENTS)).toContain('reached --at-most')
  expect(await said(CAP, 'user\na\nb\n')).toContain('Too few people')
  expect(await said(BOUNDS, 'user,amount\na,-1e30\n')).toContain('beyond 2^50')
  expect(await said(BOUNDS, EVENTS)).not.toContain('Note')
})

test.for([
  ['choose-cap --unit user --cells 1 --release-epsilon 1 --epsilon 1', '--at-most'],
  [`${CAP} --epsilon 1e-15`, 'scale'],
  ['choose-bounds --column amount --epsilon 1', 'Say who is protected'],
  ['choose-bounds --column amount --epsilon 1 --unit user', 'Say who is protected'],
  ['choose-bounds --column amount --epsilon 1 --row-is-unit --max-contributions 2', 'Say who is protected'],
  [`${BOUNDS} --epsilon 1 --row-is-unit`, 'Say who is protected'],
  [`${BOUNDS} --epsilon 1e-15`, 'scale'],
  ['histogram --epsilon 1 --unit user', 'laplace-dp choose-cap'],
  ['histogram --epsilon 1 --row-is-unit --mean amount', 'laplace-dp choose-bounds'],
])('%s is wrong usage, and starts no ledger', async ([args, message]) => {
  const ledger = scratch().file('ledger')
  expect(oneLine(await failure(2, [args, '--new-ledger --budget 1 --ledger', [ledger]], { input: EVENTS }))).toContain(
    message,
  )
  expect(existsSync(ledger)).toBe(false)
})

test('bounds that span one bin come with a note', async () => {
  const noteFor = async (input) =>
    (await command(['choose-bounds --column x --row-is-unit', EXACT], { input })).stderr.includes('Only one range')
  expect([await noteFor('x\n9\n'), await noteFor('x\n-9\n'), await noteFor('x\n9\n90\n')]).toEqual([true, true, false])
})

test.each(['stream', 'duckdb'])(
  'choose-cap counts only the rows in the cells of --by, on the %s engine',
  async (engine) => {
    const rows = Array.from({ length: 1000 }, (_, row) => `${row % 10},${row < 50 ? 'a' : 'z'}\n`)
    const path = scratch().file('rows.csv', `user,shop\n${rows.join('')}`)
    const run = (flags) =>
      command([
        'choose-cap',
        [path],
        `--engine ${engine} --epsilon 1e9 --unit user --at-most 999 --release-epsilon 1`,
        flags,
      ])
    expect((await run('--by shop --keys shop=a,b')).stdout).toBe('--max-contributions 5\n')
    expect((await run('--cells 2')).stdout).toBe('--max-contributions 104\n')
    expect((await run('--by shop')).stderr).toContain('or --cells')
  },
)
