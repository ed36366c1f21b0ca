// What `histogram` and `noise` share with `tabulate`: intervals, clipped totals and large domains.
import { describe, expect, test } from 'vitest'
import { discreteLaplace, parseRelease } from '../../src/index.js'
import { cells, command, EXACT, failure, scratch } from './command.js'
import { ENGINES, EVENTS, rowsOf } from './tabulate/plans.js'

describe.each(ENGINES)('histogram on the %s engine', (engine) => {
  const on = (data, flags) => ['histogram', [scratch().file('events.csv', data)], `--engine ${engine}`, flags]

  test.each(['cell-total', 'cellTotal'])("--clip %s clips a person's total in a cell", async (spelling) => {
    const flags = `--by k --keys k=x,y --sum v --lower 0 --upper 10 --unit u --max-cells 2 --clip ${spelling} ${EXACT}`
    const args = on('u,k,v\na,x,8\na,x,8\na,y,30\na,y,-26\nb,x,1\n', flags)
    expect(await cells(args)).toEqual({ x: expect.closeTo(11), y: expect.closeTo(4) })
    expect((await command(args)).stderr).toContain(
      `Each "u" keeps at most 2 cells, picked at random. Each person's total of "v" in a cell is clipped to between 0 and 10.`,
    )
  })

  // At scale 1, an empty cell reaches 25 with probability e^−25/(1 + 1/e). The false alarm rate is below 10⁻⁹.
  test('releases 10¹² cells, and bounds the error of them all', async () => {
    const flags = '--by a,b --count a=1000000 --count b=1000000 --hide-below 25 --row-is-unit --epsilon 1'
    const args = on(`a,b\n${'7,999999\n'.repeat(100)}`, flags)
    const { stdout, stderr } = await command([...args, '--intervals 0.05'])
    const stored = [...parseRelease((await command([...args, '--format json'])).stdout).rows()]
    for (const rows of [rowsOf(stdout), stored]) {
      expect(rows.length).toBeLessThan(45)
      expect(Math.abs(rows.find(({ a, b }) => a === 7 && b === 999999).value - 100)).toBeLessThan(25)
    }
    expect(rowsOf(stdout).filter(({ value, value_lower }) => value_lower !== value - 3)).toEqual([])
    expect(stderr).toContain('Of 1,000,000,000,000 cells, about 10.2 would be shown')
    const all = discreteLaplace(1).errorBound({ beta: 0.05, cells: 1e12 })
    expect(stderr).toContain(`for all 1,000,000,000,000 at once within ±${all} `)
  })
})

test("a mean's interval comes before its count and its sum", async () => {
  const flags = '--by state --keys state=UT, --mean age --lower 0 --upper 100 --row-is-unit --epsilon 1000'
  const { stdout, stderr } = await command(`histogram ${flags} --intervals 1e-12`, { input: EVENTS })
  expect(stdout).toMatch(/^state,value,value_lower,value_upper,count,sum\n/)
  const [{ value_lower, value_upper }] = rowsOf(stdout)
  expect([value_lower <= 70, value_upper >= 70, value_upper - value_lower < 5]).toEqual([true, true, true])
  expect(stderr).toContain('with 1 − 1e-12 confidence')
})

test('noise gives each column its interval', async () => {
  const args = 'noise --keys-are-public --by k --column a,b --epsilon 1 --sensitivity 1 --intervals 0.01'
  const { stdout, stderr } = await command(args, { input: 'k,a,b\nx,10,2000\n' })
  const [row] = rowsOf(stdout)
  const { a, b } = row
  expect(row).toEqual({ k: 'x', a, a_lower: a - 4, a_upper: a + 4, b, b_lower: b - 4, b_upper: b + 4 })
  expect(stderr).toContain('With 99% confidence, the noise in one value is within ±4')
})

const SUM = 'histogram --epsilon 1 --sum v --lower 0 --upper 1 --unit u'
test.each([
  [`${SUM} --max-contributions 1 --clip cell-total`, 'needs --sum, --lower and --upper, and --unit with --max-cells'],
  [`${SUM} --max-cells 1 --clip cell-total --by k --delta 1e-6`, 'needs --max-per-cell too'],
  [`${SUM} --max-cells 1 --clip total`, 'It must be cell-total'],
  [`${SUM} --max-cells 1`, 'go together'],
  ['histogram --epsilon 1 --row-is-unit --intervals 0.95', '0.05 for 95% intervals'],
  ['histogram --epsilon 1 --row-is-unit --intervals 0.05 --format json', 'adds columns to CSV'],
  ['histogram --epsilon 1 --row-is-unit --intervals 0.05 --by value_upper --count value_upper=2', 'already'],
  ['histogram --epsilon 1 --counted n --sensitivity 1 --by h --time h=N:hour', 'cannot be a key too'],
  ['noise --epsilon 1 --sensitivity 1 --column a,a_lower --intervals 0.05', 'there is "a_lower" already'],
])('%s is refused', async (args, message) => {
  expect(await failure(2, args)).toContain(message)
})
