import * as fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { parseRelease, tabulate } from '../../../src/index.js'
import { command, failure } from '../command.js'
import { ENGINES, EVENTS, PLAN, project, rowsOf } from './plans.js'

const age = { column: 'age', lower: 0, upper: 100 }
const measures = {
  n: { kind: 'count' },
  spend: { kind: 'sum', column: 'amount', lower: 0, upper: 100 },
  mean: { kind: 'mean', ...age },
  spread: { kind: 'variance', ...age },
  median: { kind: 'quantile', ...age, at: 0.5, step: 1 },
}
const near = (value) => expect.closeTo(value, 2)

describe.each(ENGINES)('on the %s engine', (name) => {
  const engine = `--engine ${name}`

  test('writes a file a table, with every measure', async () => {
    const { release, rows, text, out } = project({
      ...PLAN,
      tables: { ...PLAN.tables, states: { by: ['state'], measures } },
    })
    const summary = await release(engine, '--diagnostics')
    expect(fs.readdirSync(out).sort()).toEqual(['counties.csv', 'states.csv', 'total.csv'])
    expect(text('total')).toBe('count\n6\n')
    expect(text('counties')).toBe('state,county,count\nOH,Adams,2\nOH,Allen,1\nUT,Cache,3\n')
    expect(rows('states')).toEqual([
      { state: 'OH', n: 3, spend: near(33), mean: near(80 / 3), spread: near(800 / 9), median: 20 },
      { state: 'UT', n: 3, spend: near(116), mean: near(70), spread: near(200 / 3), median: 70 },
    ])
    expect(summary).toMatch(/Released {2}3 tables.*states, by state: 2 rows.*SECRET.*1 {2}matched no key/s)
  })

  test('caps each unit once, for all the tables', async () => {
    const { release, text } = project({ ...PLAN, rowIsUnit: false, unit: 'user', maxContributions: 1 })
    expect(await release(engine)).toContain('Each "user" keeps at most 1 row')
    expect([text('total'), text('states')]).toEqual(['count\n5\n', 'state,count\nOH,2\nUT,3\n'])
  })

  test('measures a column that is a key too, under its own name', async () => {
    const tables = { ages: { by: ['age'], measures: { mean: measures.mean } } }
    const data = 'age\n13.0\n13\n 14 \n15\n'
    const { planPath, dataPath } = project({ ...PLAN, dimensions: { age: [13, ' 14'] }, tables }, data)
    const { stdout, stderr } = await command(['tabulate', [planPath, dataPath], engine, '--format json'])
    const { ages } = parseRelease(stdout).tables
    expect([...ages.rows()]).toEqual([
      { age: 13, mean: near(13) },
      { age: '14', mean: near(14) },
    ])
    expect(stdout + stderr).not.toContain('as a number')
  })

  test('takes the day and the hour of one time column', async () => {
    const at = { column: 'at', zone: 'Europe/Berlin' }
    const dimensions = {
      day: { ...at, time: 'day', from: '2026-12-01', to: '2026-12-03' },
      hour: { ...at, time: 'hour' },
    }
    const tables = { days: { by: ['day'] }, hours: { by: ['hour'], hideBelow: 1 } }
    const { release, text } = project(
      { ...PLAN, dimensions, tables },
      'at\n2026-12-01T23:30:00Z\n2026-12-02T09:00:00Z\n',
    )
    await release(engine)
    expect([text('days'), text('hours')]).toEqual([
      'day,count\n2026-12-01,0\n2026-12-02,2\n',
      'hour,count\n0,1\n10,1\n',
    ])
  })

  test('picks unknown keys', async () => {
    const tables = { states: { by: ['state'], measures: { mean: measures.mean } } }
    const { release, rows } = project({ ...PLAN, delta: 1e-6, dimensions: { state: 'unknown' }, tables })
    expect(await release(engine)).toMatch(/noisy count is at least 2.* not written, and takes ε = 500,000,000/)
    expect(rows('states').map(({ state }) => state)).toEqual(['OH', 'UT'])
  })

  test('skips a missing value in the measures that read it, if the plan or the flag says so', async () => {
    const plan = { ...PLAN, tables: { total: { by: [] }, states: { by: ['state'], measures } } }
    const data = `${EVENTS}g,OH,Adams,,1\n`
    const strict = project(plan, data)
    expect(await failure(1, [...strict.args, engine])).toContain('--skip-missing')
    expect(fs.existsSync(strict.out)).toBe(false)
    expect(await strict.release(engine, '--skip-missing')).toContain('counts in the rest')
    const lenient = project({ ...plan, missing: 'skip' }, data)
    await lenient.release(engine)
    expect([strict.text('total'), lenient.text('total')]).toEqual(['count\n7\n', 'count\n7\n'])
  })

  test('counts everyone, with other, distinct, a running total and a mean that is left empty', async () => {
    const dimensions = {
      home: { column: 'state', file: 'states.txt', other: 'Other' },
      county: { keys: ['Cache', 'Nowhere'] },
      band: { column: 'age', edges: [0, 50, 75], other: 'Older' },
    }
    const tables = {
      total: { by: [], measures: { n: measures.n, people: { kind: 'distinct' } } },
      homes: { by: ['home'] },
      counties: { by: ['county'], measures: { mean: measures.mean } },
      bands: { by: ['band'], measures: { upTo: { kind: 'cumulative', along: 'band' } } },
    }
    const { release, text, rows, file } = project({
      epsilon: 1e9,
      unit: 'user',
      maxContributions: 2,
      dimensions,
      tables,
    })
    file('states.txt', 'state\nUT\n')
    expect(await release(engine)).toContain('A row counts in every table for which it has keys')
    expect(['total', 'homes', 'bands'].map(text)).toEqual([
      'n,people\n7,6\n',
      'home,count\nUT,3\nOther,4\n',
      'band,upTo\n0,4\n50,6\nOlder,1\n',
    ])
    expect(rows('counties')[0].mean).toEqual(near(70))
    // An empty cell gets a mean once in 40 times, so none of these is left empty with probability 6·10⁻¹².
    const empties = []
    for (let run = 0; run < 7 && !empties.includes(true); run++) {
      await release(engine, '--intervals 0.05')
      empties.push(text('counties').endsWith('\nNowhere,,,\n'))
    }
    expect(empties).toContain(true)
  })

  // The mean of 4,000 magnitudes has a standard error of 1.6% of the scale, so 12% is a false alarm under 1 in 10¹².
  test('adds noise of the stated scale to each table, with a ledger too', async () => {
    const tables = { one: { by: ['age'] }, three: { by: ['age'], measures: { count: { kind: 'count', weight: 3 } } } }
    const { release, rows, file } = project({
      epsilon: 0.01,
      rowIsUnit: true,
      dimensions: { age: { count: 4000 } },
      tables,
    })
    await release(engine, ['--ledger', file('ledger')], '--new-ledger --budget 1')
    const size = (table) => rows(table).reduce((total, { count }) => total + Math.abs(count), 0) / 4000
    expect(Math.abs(size('one') / 400 - 1)).toBeLessThan(0.12)
    expect(Math.abs(size('three') / (400 / 3) - 1)).toBeLessThan(0.12)
  })

  test('charges a ledger once, and states the noise that a budget calls for', async () => {
    const { planPath, dataPath, file } = project({ ...PLAN, epsilon: 1 })
    const args = ['tabulate', [planPath, dataPath, '--ledger', file('l'), '-o', file('r.json')], '--budget 1.5', engine]
    expect((await command([...args, '--new-ledger'])).stderr).toContain('Spent so far: ε = 1 of 1.5')
    const written = fs.readFileSync(file('r.json'), 'utf8')
    expect(JSON.parse(written).budgeted).toBe(true)
    expect(parseRelease(written).tables.total.measures.count.noise.scale).toBeGreaterThan(3 * (1 + 2 ** -31))
    expect(await failure(1, args)).toContain('has spent 1 of its budget')
    expect(fs.readFileSync(file('r.json'), 'utf8')).toBe(written)
  })

  test('releases a domain too large to list, as CSV and as JSON', async () => {
    const dimensions = { age: { count: 1e6 }, amount: { count: 1e6 } }
    const tables = { pairs: { by: ['age', 'amount'], hideBelow: 2 }, total: { by: [] } }
    const { release, text, planPath, dataPath } = project(
      { ...PLAN, dimensions, tables },
      'age,amount\n7,999999\n7,999999\n1,1\n',
    )
    expect(await release(engine)).toContain('Of 1,000,000,000,000 cells, about 0 would be shown')
    expect([text('pairs'), text('total')]).toEqual(['age,amount,count\n7,999999,2\n', 'count\n3\n'])
    const { stdout } = await command(['tabulate', [planPath, dataPath], engine, '--format json'])
    expect([...parseRelease(stdout).tables.pairs.rows()]).toEqual([{ age: 7, amount: 999999, count: 2 }])
  })
})

test('--explain gives the figures of the library, and reads, writes and spends nothing', async () => {
  const plan = {
    epsilon: 8,
    delta: 1e-6,
    rowIsUnit: true,
    dimensions: { page: 'unknown', hour: { count: 1000 } },
    tables: {
      all: { by: [], measures },
      pages: { by: ['page'] },
      hours: { by: ['hour'], hideBelow: 3, measures: { n: { kind: 'count', weight: 2 } } },
    },
  }
  const { planPath, file, folder } = project(plan)
  const others = [file('absent.csv'), '-o', file('out'), '--ledger', file('ledger')]
  const { status, stdout } = await command(['tabulate', [planPath, ...others], '--new-ledger --budget 9 --explain'])
  expect(status).toBe(0)
  expect(fs.readdirSync(folder).sort()).toEqual(['events.csv', 'plan.json'])

  const { all, pages, hours } = tabulate(plan).tables
  const expectBound = (pattern, least) => {
    const stated = Number(pattern.exec(stdout)[1].replaceAll(',', ''))
    expect(stated).toBeGreaterThanOrEqual(least)
    expect(stated).toBeLessThan(least * 1.011)
  }
  expectBound(/spend: ε = 1\. .* one sum is within ±([\d,]+)/, all.measures.spend.errorBound({ beta: 0.05 }))
  expectBound(/mean: ε = 1\. .*±([\d.]+) for 1,000 rows/, all.measures.mean.errorBound({ beta: 0.05, rows: 1000 }))
  expectBound(/spread: .*±([\d.]+) for 10,000 rows/, all.measures.spread.errorBound({ beta: 0.05, rows: 10_000 }))
  expectBound(/one median is off by at most ([\d.]+) rows/, all.measures.median.rankError({ beta: 0.05 }))
  expect(stdout).toContain('n: ε = 2.')
  expect(stdout).toContain(`at least ${pages.threshold},`)
  expect(stdout).toContain(`about ${hours.expectedEmptyShown.toPrecision(3)} would be shown`)
})

describe('--intervals', () => {
  test('holds each true value, and gives a quantile no columns', async () => {
    const { release, rows, text } = project({ ...PLAN, epsilon: 1000, tables: { states: { by: ['state'], measures } } })
    expect(await release('--intervals 1e-12')).toMatch(/rank of one median .* It has no interval/)
    const names = ['n', 'spend', 'mean', 'spread']
    const header = ['state', ...names.flatMap((name) => [name, `${name}_lower`, `${name}_upper`]), 'median']
    expect(text('states').split('\n')[0]).toBe(header.join())
    const utah = rows('states')[1]
    for (const [name, truth, widest] of [
      ['n', 3, 1],
      ['spend', 116, 30],
      ['mean', 70, 15],
      ['spread', 200 / 3, 1500],
    ]) {
      expect(utah[`${name}_lower`]).toBeLessThanOrEqual(truth)
      expect(utah[`${name}_upper`]).toBeGreaterThanOrEqual(truth)
      expect(utah[`${name}_upper`] - utah[`${name}_lower`]).toBeLessThan(widest)
    }
  })

  test('stays with its row where others are hidden', async () => {
    const { release, rows } = project({ ...PLAN, tables: { counties: { by: ['place'], hideBelow: 2, measures } } })
    expect(await release('--intervals 0.05')).toContain('miss more often')
    expect(rows('counties')).toMatchObject([
      { county: 'Adams', n_lower: 2, mean_upper: near(20) },
      { county: 'Cache', n_lower: 3, mean_upper: near(70) },
    ])
  })

  test('refuses a name that is taken, and JSON', async () => {
    const { args } = project({
      ...PLAN,
      tables: { t: { by: [], measures: { n: measures.n, N_Lower: measures.median } } },
    })
    expect(await failure(2, [...args, '--intervals 0.05'])).toContain('there is "N_Lower" in tables.t already')
    expect(await failure(2, [...args, '--intervals 0.05 --format json'])).toContain('adds columns to CSV')
  })
})

describe('--consistent', () => {
  test('makes the first counts add up, inside their intervals', async () => {
    const states = { by: ['state'], measures: { mean: measures.mean, count: measures.n } }
    const { release, rows } = project({ ...PLAN, epsilon: 1e-4, tables: { ...PLAN.tables, states } })
    await release('--consistent total,states,counties --intervals 0.5')
    const [[total], [ohio, utah], [adams, allen, cache]] = ['total', 'states', 'counties'].map((name) => rows(name))
    expect([total.count, ohio.count, utah.count]).toEqual([
      ohio.count + utah.count,
      adams.count + allen.count,
      cache.count,
    ])
    for (const { count, count_lower, count_upper } of [total, ohio, utah, adams, allen, cache]) {
      expect(count).toBeGreaterThanOrEqual(Math.max(0, count_lower))
      expect(count).toBeLessThanOrEqual(count_upper)
    }
    expect(ohio).toHaveProperty('mean')
  })

  test.each([
    ['states,total', {}, 'does not nest'],
    ['total,stats', {}, 'Did you mean "states"?'],
    ['total,states', { hideBelow: 1 }, 'has hideBelow'],
    ['total,states', { measures: { mean: measures.mean } }, 'has no count'],
    ['total,states --format json', {}, 'is for CSV'],
  ])('refuses %s with %j before a ledger is started', async (names, table, message) => {
    const { args, file } = project({ ...PLAN, tables: { ...PLAN.tables, states: { by: ['state'], ...table } } })
    const ledger = ['--ledger', file('ledger'), '--new-ledger', '--budget', '1e9']
    expect(await failure(2, [...args, `--consistent ${names}`, ledger])).toContain(message)
    expect(fs.existsSync(file('ledger'))).toBe(false)
  })
})

describe('the output', () => {
  test('of one table may be standard output or a CSV file, and of several may not', async () => {
    const one = project({ ...PLAN, tables: { total: { by: [] } } })
    expect((await command(['tabulate', [one.planPath]], { input: EVENTS })).stdout).toBe('count\n6\n')
    await command(['tabulate', [one.planPath, one.dataPath, '-o', one.file('t.csv')]])
    expect(rowsOf(fs.readFileSync(one.file('t.csv'), 'utf8'))).toEqual([{ count: 6 }])
    const { planPath, dataPath, file } = project()
    expect(await failure(2, ['tabulate', [planPath, dataPath]])).toContain('Several tables need -o')
    expect(await failure(2, ['tabulate', [planPath, dataPath, '-o', file('t.csv')]])).toContain('must name a folder')
  })

  test('never overwrites the input, the plan, a file of keys or the ledger', async () => {
    const named = (table) => ({ ...PLAN, dimensions: { state: { file: 'keys.csv' } }, tables: { [table]: { by: [] } } })
    for (const [table, output, ledger, role] of [
      ['events', '.', 'ledger', 'the input'],
      ['keys', '.', 'ledger', 'a file of keys'],
      ['t', 'plan.json', 'ledger', 'the plan'],
      ['t', '.', 't.csv', 'the ledger'],
      ['t', 'ledger', 'ledger', 'the ledger'],
      ['t', 'ledger/inside', 'ledger', 'the ledger'],
    ]) {
      const { planPath, dataPath, file, folder } = project(named(table))
      file('keys.csv', 'OH\n')
      const args = [
        'tabulate',
        [planPath, dataPath, '-o', file(output), '--ledger', file(ledger)],
        '--new-ledger --budget 1e9',
      ]
      expect(await failure(2, args)).toContain(`would overwrite ${role}`)
      expect(fs.readdirSync(folder).sort()).toEqual(['events.csv', 'keys.csv', 'plan.json'])
    }
  })

  test('is refused before any charge if a table cannot be written', async () => {
    const { args, file } = project()
    fs.mkdirSync(file('out/states.csv'), { recursive: true })
    expect(await failure(2, [...args, ['--ledger', file('ledger')], '--new-ledger --budget 1e9'])).toContain(
      'is in the way',
    )
    expect([fs.existsSync(file('ledger')), fs.readdirSync(file('out'))]).toEqual([false, ['states.csv']])
  })

  test('is refused at once if it is too large for JSON', async () => {
    const { args } = project({
      ...PLAN,
      dimensions: { age: { count: 1e7 } },
      tables: { a: { by: ['age'] }, b: { by: ['age'] } },
    })
    expect(await failure(2, [...args, '--format json'])).toContain('20,000,000 cells')
  })
})

test('rows cannot be picked or grouped by a counted column', async () => {
  const plan = { epsilon: 1, counted: { column: 'amount', sensitivity: 1 }, tables: { total: { by: [] } } }
  expect(await failure(2, [...project(plan).args, '--where amount>5'])).toContain('give its true values away')
  const grouped = project({ ...plan, dimensions: { AMOUNT: { count: 9 } } })
  expect(await failure(2, grouped.args)).toContain('give its true values away')
  const timed = project({ ...plan, dimensions: { hour: { column: 'AMOUNT', time: 'hour' } } })
  expect(await failure(2, timed.args)).toContain('give its true values away')
})
