import { expect, test } from 'vitest'
import { parseRelease } from '../../src/index.js'
import { cells, command, EXACT, failure } from './command.js'

const NOISE = 'noise --keys-are-public --by key --column n --sensitivity 1'
const zeros = (count) => `key,n,m\n${Array.from({ length: count }, (_, key) => `${key},0,0\n`).join('')}`

test('writes only the keys and the noised columns, sorted by key', async () => {
  const input = 'total,week,n,region\n9,2,9,b\n14,1,5,b\n17,1,3,a\n18,01,1,a\n'
  const { stdout, stderr } = await command(
    `noise --keys-are-public --by region,week --column n --sensitivity 1 ${EXACT}`,
    { input },
  )
  expect(stdout).toBe('region,week,n\na,01,1\na,1,3\nb,1,5\nb,2,9\n')
  expect(stderr).toContain('you give them as public')
})

test.for([
  ['', (2 * Math.exp(-0.25)) / (1 - Math.exp(-0.25)) ** 2, true],
  ['--real', 32, false],
])('several columns each get noise of the one scale %s', async ([flag, variance, isWhole]) => {
  const args = `noise --keys-are-public --by key --column n --column m --sensitivity 2 --epsilon 0.5 ${flag}`
  const { stdout } = await command(args, { input: zeros(20_000) })
  const rows = stdout.trim().split('\n').slice(1)
  for (const place of [1, 2]) {
    const noise = rows.map((row) => Number(row.split(',')[place]))
    expect(noise.every(Number.isInteger)).toBe(isWhole)
    // The ratio has a standard error of 0.016, so a false alarm is a 6σ event: under 1e-7 for all four.
    expect(Math.abs(noise.reduce((sum, value) => sum + value ** 2, 0) / noise.length / variance - 1)).toBeLessThan(0.1)
  }
})

test('two runs draw different noise', async () => {
  const once = () => cells([NOISE, '--epsilon 1'], { input: zeros(100) })
  expect(await once()).not.toEqual(await once())
})

test('a repeated key is refused by its lines, however it is spelled', async () => {
  const stderr = await failure(1, [NOISE, EXACT], { input: `key,n\nsécret,1\nb,2\n${' sécret'.normalize('NFD')},3\n` })
  expect(stderr).toMatch(/line 2 .* repeated on line 4/)
  expect(stderr).not.toContain('cret')
})

test('one column of counts can be written as the library’s JSON', async () => {
  const args = `noise --keys-are-public --by a,b --column n --sensitivity 2 ${EXACT} --format json`
  const release = parseRelease((await command(args, { input: 'a,b,n,total\ny,1,5,5\nx,01,0,5\n' })).stdout)
  expect(release.sensitivity).toBe(2)
  expect([...release.rows()]).toEqual([
    { a: 'x', b: '01', value: 0 },
    { a: 'y', b: '1', value: 5 },
  ])
  expect(await failure(2, [args, '--real'])).toContain('write CSV')
})

test('with no --by the table is one cell', async () => {
  const args = `noise --column n --sensitivity 1 ${EXACT}`
  expect((await command(args, { input: 'n\n5\n' })).stdout).toBe('n\n5\n')
  expect(await failure(1, args, { input: 'n\n5\n6\n' })).toContain('--by')
})

test('missing values are skipped only when asked', async () => {
  const input = 'key,n\nNA,1\nb,NA\nc,\n'
  expect(await failure(1, [NOISE, EXACT, '--missing-marker NA'], { input })).toMatch(/line 3 .* missing/)
  expect(await cells([NOISE, EXACT, '--missing-marker NA --skip-missing'], { input })).toEqual({ NA: 1 })
  expect((await command([NOISE, EXACT, '--missing-marker NA --skip-missing'], { input })).stderr).toContain('blanked')
})

test.for([
  ['noise --keys-are-public --by key --column n --epsilon 1', '--sensitivity'],
  [NOISE, '--epsilon'],
  [`${NOISE} --epsilon 0`, 'above 0'],
  [`${NOISE} --epsilon Infinity`, 'above 0'],
  [`${NOISE} --epsilon 1e-300`, 'scale'],
  [`${NOISE} --epsilon 1 --by N`, 'cannot be a key too'],
  [`${NOISE} --epsilon 1 --column n`, 'twice'],
  [`${NOISE} --epsilon 1 --where n>5`, 'give its true values away'],
  [`${NOISE} --epsilon 1 --where n!=0`, 'give its true values away'],
  [`${NOISE} --epsilon 1 --where n!="0"`, 'give its true values away'],
  [`${NOISE} --epsilon 1 --where n!=1,000`, 'give its true values away'],
  [`${NOISE} --epsilon 1 --column m[0] --by M.0`, 'cannot be a key too'],
  [`${NOISE} --epsilon 1 --column m[0] --where m.0>5`, 'give its true values away'],
  [`${NOISE} --epsilon 1 --rael`, 'Did you mean --real'],
  [`${NOISE} --epsilon 1 a.csv -`, 'not both'],
  ['noise --by key --column n --sensitivity 1 --epsilon 1', '--keys-are-public'],
  ['', 'Usage'],
])('"%s" is wrong usage', async ([args, message]) => {
  expect(await failure(2, args, { input: zeros(1) })).toContain(message)
})
