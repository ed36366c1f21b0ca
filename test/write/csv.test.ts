import { expect, test } from 'vitest'
import { toCsv } from '../../src/files.js'
import { parseRelease, tabulate } from '../../src/index.js'
import { command, EXACT } from '../cli/command.js'
import { laplaceError } from '../helpers/errors.js'
import { noiseless } from '../tables/cases.js'

test('a histogram is written as the command writes it', async () => {
  const result = noiseless({ by: { k: ['=1+1', 'a"b', '-2'] }, rowIsUnit: true }).add({ k: ['-2', '-2', '=1+1'] })
  const args = ['histogram --row-is-unit --by k --intervals 0.05', EXACT, ['--keys', 'k==1+1,"a""b",-2']]
  const { stdout } = await command(args, { input: 'k\n-2\n-2\n=1+1\n' })
  expect(stdout).toBe('k,value,value_lower,value_upper\n\'=1+1,1,1,1\n"a""b",0,0,0\n-2,2,2,2\n')
  expect(toCsv(result.release(), { intervals: 0.05 })).toBe(stdout)
})

test('each row has its own interval, though others are hidden, and a stored table gives the same', () => {
  const result = tabulate({
    epsilon: 1e9,
    rowIsUnit: true,
    dimensions: { k: ['a', 'b', 'c'] },
    tables: { t: { by: ['k'], hideBelow: 2 } },
  })
    .add({ k: ['a', 'c', 'c'] })
    .release()
  for (const { tables } of [result, parseRelease(JSON.stringify(result))]) {
    expect(toCsv(tables.t, { intervals: 0.05 })).toBe('k,count,count_lower,count_upper\nc,2,2,2\n')
  }
  expect(() => toCsv(result)).toThrow(laplaceError('INVALID_INPUT', "one of a result's tables"))
  expect(() => toCsv(result.tables.t, { intervals: 0.95 })).toThrow(laplaceError('INVALID_OPTION', '0.05'))
})

test('a histogram with no rows still has its header', () => {
  expect(toCsv(noiseless({ by: { page: 'unknown' }, delta: 1e-6, rowIsUnit: true }).release())).toBe('page,value\n')
})
