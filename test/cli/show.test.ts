import { existsSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { toCsv, toHtml } from '../../src/files.js'
import { parseRelease, tabulate } from '../../src/index.js'
import { jsonOfPage } from '../../src/write/page/stored.js'
import { EVERY_KIND, hostileRelease, ROWS } from '../write/pages.js'
import { command, failure, scratch } from './command.js'

const input = ROWS.map((row) => JSON.stringify(row)).join('\n')
const COUNT = 'histogram --by shop --keys shop=a,b --row-is-unit --epsilon 1'
const read = (path) => readFileSync(path, 'utf8')
const releaseIn = (page) => parseRelease(jsonOfPage(page) as string)

async function output(args, options?) {
  const { status, stdout, stderr } = await command(args, options)
  expect(status, stderr).toBe(0)
  return stdout
}

test('histogram and tabulate write the page that toHtml does, for one charge', async () => {
  const { file } = scratch()
  const ledger = ['--ledger', file('ledger'), '--budget 6 --budget-delta 1e-6']
  const flags = ['-o', file('page.html'), '--title Shops --intervals 0.1 --max-rows 7']
  for (const args of [
    [COUNT, '--new-ledger'],
    ['tabulate', file('plan.json', JSON.stringify(EVERY_KIND))],
  ]) {
    await output([...args, ...ledger, ...flags], { input })
    const page = read(file('page.html'))
    expect(page).toBe(toHtml(releaseIn(page), { title: 'Shops', intervals: 0.1, maxRows: 7 }))
  }
  expect(await failure(1, [COUNT, ...ledger, ...flags], { input })).toMatch(/budget|left/i)
})

test('show writes a page, CSV or JSON, from JSON or from a page', async () => {
  const { file } = scratch()
  const result = hostileRelease()
  await output(['show', file('a.json', JSON.stringify(result)), '-o', file('a.html')])
  expect(read(file('a.html'))).toBe(toHtml(result))
  expect(JSON.parse(await output(['show', file('a.html'), '--format json']))).toEqual(result.toJSON())
  await output(['show', file('a.html'), '-o', file('tables'), '--intervals 0.05'])
  for (const [name, table] of Object.entries(result.tables)) {
    expect(read(file(`tables/${name}.csv`))).toBe(toCsv(table, { intervals: 0.05 }))
  }
})

test("show takes a histogram's release, also from a pipe", async () => {
  const json = await output([COUNT, '--mean spend --lower 0 --upper 70 --format json'], { input })
  const page = await output('show - --format html', { input: json })
  expect(await output('show -', { input: page })).toBe(toCsv(parseRelease(json) as never))
  expect(await output('show - --format json', { input: page })).toBe(json)
})

test('show refuses what is no release, and never overwrites one', async () => {
  const { file } = scratch()
  const page = toHtml(hostileRelease())
  for (const text of ['secret,b\n1,2\n', '{"epsilon": 1}', '<p>secret</p>', page.slice(0, -200), '']) {
    const message = await failure(1, ['show', file('in', text), '-o', file('out.html')])
    expect(message).toContain('This is not a release')
    expect(message).not.toContain('secret')
  }
  expect(existsSync(file('out.html'))).toBe(false)
  expect(await failure(2, ['show', file('a.html', page), '-o', file('a.html')])).toContain('overwrite the release')
})

test('flags that do not suit the output are refused before any data is read', async () => {
  const { file } = scratch()
  expect(await failure(2, [COUNT, '--title Shops'])).toContain('--title is for a page')
  const plan = file('plan.json', JSON.stringify(EVERY_KIND))
  expect(await failure(2, ['tabulate', plan, '--format html --consistent total,shops'])).toContain('is for CSV')
  const noise = 'noise --by k --keys-are-public --column n --epsilon 1 --sensitivity 1 -o'
  expect(await failure(2, [noise, file('a.html')])).toContain('laplace-dp show')
})

test.for(['73838bb', 'de35df5'])('each release that %s stored goes into a page and comes out whole', async (commit) => {
  const lines = read(`test/released/fixtures/releases-${commit}.ndjson`).trim().split('\n')
  for (const { name, json } of lines.map((line) => JSON.parse(line))) {
    const page = await output('show - --format html', { input: JSON.stringify(json) })
    expect(page, name).not.toMatch(/NaN|undefined/)
    expect(JSON.parse(jsonOfPage(page) as string), name).toEqual(json)
  }
})

test('show makes the same page again, with its title and its note on missing values, or counts that add up', async () => {
  const { file } = scratch()
  const mean = { kind: 'mean', column: 'x', lower: 0, upper: 1 }
  const tables = { all: { by: [] }, shops: { by: ['shop'], measures: { count: { kind: 'count' }, mean } } }
  const plan = { epsilon: 0.1, rowIsUnit: true, outside: 'skip', dimensions: { shop: ['a', 'b'] }, tables }
  const flags = ['--skip-missing -o', file('a.html'), ['--title', 'A & <b>"c"']]
  await output(['tabulate', file('plan.json', JSON.stringify(plan)), ...flags], { input: 'shop,x\na,1\nb,\n' })
  await output(['show', file('a.html'), '-o', file('b.html')])
  expect(read(file('a.html'))).toContain('A row with no value')
  expect(read(file('b.html'))).toBe(read(file('a.html')))

  await output(['show', file('a.html'), '--consistent all,shops -o', file('out')])
  const [[total], [a, b]] = [0, 1].map((at) => {
    const lines = read(file(`out/${Object.keys(tables)[at]}.csv`))
      .trim()
      .split('\n')
    return lines.slice(1).map((line) => Number(line.split(',')[at]))
  })
  expect(a + b).toBe(total)
})

test('a page names the bins that a running count takes in, and says where a week is cut short', () => {
  const dimensions = { days: { edges: [0, 7, 14, 28] }, week: { time: 'week', from: '2027-01-04', to: '2027-02-03' } }
  const tables = {
    loans: { by: ['days'], measures: { upTo: { kind: 'cumulative', along: 'days' } } },
    weeks: { by: ['week'] },
  }
  const page = toHtml(tabulate({ epsilon: 1, rowIsUnit: true, dimensions, tables }).release())
  expect(page.match(/\d+ to under \d+/g)).toEqual(['0 to under 7', '0 to under 14', '0 to under 28'])
  expect(page).toContain('from 2027-01-04 to 2027-02-02, so only part of the last week.')
})
