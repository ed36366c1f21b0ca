// Public files as they stand, against aggregates that other programs worked out.
import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { cells, command, EXACT } from '../cli/command.js'
import { sharedFile } from './shared.js'

function realFile(context, name) {
  const truth = JSON.parse(readFileSync(sharedFile(context, 'truth.json'), 'utf8'))[name]
  const args = ['histogram', [sharedFile(context, name)], EXACT]
  return {
    truth,
    aggregates: truth.aggregates.map(({ value }) => value),
    release: (...flags) => cells([...args, ...flags]),
    diagnostics: async (...flags) => (await command([...args, '--diagnostics', ...flags])).stderr,
    keys: (column, aggregate) => `--by ${column} --keys ${column}=${Object.keys(aggregate)}`,
  }
}

/** Within 0.005. The sums below have a scale of 3e-4 at most, so all together miss with a chance under 1e-6. */
const closeTo = (sums) => Object.fromEntries(Object.entries(sums).map(([key, sum]) => [key, expect.closeTo(sum, 2)]))
const total = (values) => Object.values<number>(values).reduce((sum, value) => sum + value, 0)

test('deaths by state and week, already counted', async (context) => {
  const name = 'rki-deaths-by-state-week.csv'
  const { truth, aggregates, release, keys } = realFile(context, name)
  const counted = '--counted Todesfaelle --sensitivity 1'
  expect(await release(counted)).toEqual({ '': aggregates[0] })
  expect(await release(counted, keys('Region_Id', aggregates[1]))).toEqual(aggregates[1])

  const flags = `--by Datum,Region_Id --keys-are-public --column Todesfaelle --sensitivity 1 ${EXACT}`
  const table = await cells(['noise', [sharedFile(context, name)], flags])
  expect(Object.keys(table)).toHaveLength(truth.dataRows)
  expect(Object.values(table).filter((value) => value === 0)).toHaveLength(truth.zeroCells)
  expect(total(table)).toBe(aggregates[0])
})

test('votes, with and without caps', async (context) => {
  const { truth, aggregates, release, diagnostics } = realFile(context, 'polis-uberx-votes.csv')
  const byVote = '--by vote --keys vote=-1,0,1 --unit voter-id --max-contributions'
  expect(await release(byVote, `${truth.maxRowsPerUnit}`)).toEqual(aggregates[0])
  for (const [cap, kept] of Object.entries(truth.rowsKeptAtCap)) expect(total(await release(byVote, cap))).toBe(kept)
  const voters = await release(
    '--by comment-id --count comment-id=197 --unit voter-id --max-cells 197 --max-per-cell 1',
  )
  expect(voters).toEqual(aggregates[1])
  expect(total(voters)).toBe(truth.distinctVoterCommentPairs)
  expect(await diagnostics(byVote, '1')).toMatch(/49,997 {2}rows read.*1,921 {2}units/s)
})

test('a survey, with bins and a marker for missing values', async (context) => {
  const { truth, aggregates, release } = realFile(context, 'acs-national2019.csv')
  expect(await release('--row-is-unit --by SEX,AGEP --keys SEX=1,2 --edges AGEP=0,18,30,65,120')).toEqual(aggregates[0])
  const income = '--row-is-unit --sum PINCP --lower 0 --upper 200000'
  expect(await release(income, '--missing-marker N --skip-missing')).toEqual(closeTo({ '': aggregates[1] }))
  expect(await release(income, '--where PINCP!=N')).toEqual(closeTo({ '': aggregates[1] }))
  expect(await release('--row-is-unit')).toEqual({ '': truth.dataRows })
  expect(await release('--row-is-unit --where PINCP=N')).toEqual({ '': truth.rowsWithPincpN })
  expect(await release('--row-is-unit --where PINCP<0 --missing-marker N')).toEqual({ '': truth.rowsWithNegativePincp })
})

test.for([
  ['--header-rows 2', 'Wahlkreis Nr.'],
  ['--header-rows 2', 'Wahlkreis'],
])('an untidy election table, with "%s" and "%s"', async ([rowsFlag, number], context) => {
  const header = `${rowsFlag} --encoding windows-1252`
  const { truth, aggregates, release, keys } = realFile(context, 'btw1949-results.csv')
  const rows = [header, ['--where', `${number}<900`]]
  expect(await release(...rows, '--counted Wähler --sensitivity 1')).toEqual({ '': aggregates[0] })
  expect(await release(...rows, '--counted Wähler --sensitivity 1', keys('Land', aggregates[1]))).toEqual(aggregates[1])
  expect(await release(...rows, '--row-is-unit')).toEqual({ '': truth.dataRows })
  expect(await release(header, ['--where', `${number}>900`], '--row-is-unit')).toEqual({ '': truth.totalRows })
})

test('diagnoses in nested JSON, with unknown keys', async (context) => {
  const { truth, aggregates, release } = realFile(context, 'mimic-demo-conditions.ndjson')
  const codes = '--by code.coding[0].code --delta 1e-6 --unit subject.reference'
  expect(await release(codes, '--max-cells 447 --max-per-cell 1 --hide-below 15')).toEqual(aggregates[0])
  // With a second copy of each row, as another person's, even the rarest code reaches the threshold of 2.
  const input = readFileSync(sharedFile(context, 'mimic-demo-conditions.ndjson'), 'utf8').repeat(2)
  const all = await cells(['histogram --row-is-unit --by code.coding[0].code --delta 1e-6', EXACT], { input })
  expect(Object.keys(all)).toHaveLength(truth.distinctCodes)
  for (const [cap, kept] of Object.entries({ ...truth.rowsKeptAtCap, [truth.maxRowsPerUnit]: truth.dataRows })) {
    expect(await release('--unit subject.reference --max-contributions', cap)).toEqual({ '': kept })
  }
})

test('a Parquet time series, picked by text and by date', async (context) => {
  const { truth, aggregates, release, keys } = realFile(context, 'cdc-covid-time-series.parquet')
  const rows = [['--where', 'target=wk inc covid hosp'], '--where as_of=2026-08-19 --where location!=US']
  const sum = '--row-is-unit --sum observation --lower 0 --upper 100000'
  expect(await release('--row-is-unit')).toEqual({ '': truth.dataRows })
  expect(await release(...rows, '--row-is-unit')).toEqual({ '': aggregates[0].count })
  expect(await release(...rows, sum)).toEqual(closeTo({ '': aggregates[0].sum }))
  expect(await release(...rows, sum, keys('location', aggregates[1]))).toEqual(closeTo(aggregates[1]))
})

describe('DuckDB gives the same cells as the default engine', () => {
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
    const args = ['histogram', [sharedFile(context, name)], EXACT, flags]
    const found = await cells([...args, '--engine duckdb'])
    const roughly = Object.entries(await cells(args)).map(([key, value]) => [key, expect.closeTo(value, 2)])
    expect(found).toEqual(Object.fromEntries(roughly))
    expect(Object.values(found).filter((value) => value > 1000).length).toBeGreaterThan(1)
  })
})
