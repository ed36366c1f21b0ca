// The public files through `readInto`, in Node and in Chromium.
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { bundle } from '../../scripts/web/bundle.js'
import { readInto } from '../../src/files.js'
import { histogram } from '../../src/index.js'
import { useChromium } from '../helpers/browser.js'
import { sharedFile } from './shared.js'

const { run } = useChromium()
const counted = (column) => ({ counted: { column, sensitivity: 1 } })

/** Each file, which of its true aggregates to make, and the options of the histogram and of the reading. */
const FILES = [
  ['rki-deaths-by-state-week.csv', 1, (keys) => ({ by: { Region_Id: keys }, ...counted('Todesfaelle') }), {}],
  ['polis-uberx-votes.csv', 0, (keys) => ({ by: { vote: keys }, unit: 'voter-id', maxContributions: 132 }), {}],
  [
    'acs-national2019.csv',
    0,
    () => ({ by: { SEX: [1, 2], AGEP: { edges: [0, 18, 30, 65, 120] } }, rowIsUnit: true }),
    {},
  ],
  [
    'btw1949-results.csv',
    1,
    (keys) => ({ by: { Land: keys }, ...counted('Wähler') }),
    { encoding: 'windows-1252', headerRows: 2, where: ['Wahlkreis<900'] },
  ],
  [
    'mimic-demo-conditions.ndjson',
    0,
    () => ({
      by: { 'code.coding[0].code': 'unknown' },
      delta: 1e-6,
      unit: 'subject.reference',
      maxCells: 447,
      maxPerCell: 1,
      hideBelow: 15,
    }),
    {},
  ],
  [
    'cdc-covid-time-series.parquet',
    1,
    (keys) => ({ by: { location: keys }, rowIsUnit: true, sum: { column: 'observation', lower: 0, upper: 1e5 } }),
    { where: ['target=wk inc covid hosp', 'as_of=2026-08-19'] },
  ],
]

async function rowsOf({ histogram, readInto }, source, terms, options) {
  const target = histogram({ epsilon: 1e9, ...terms })
  await readInto(target, source, options)
  return [...target.release().rows()]
}

test.for(FILES)('%s', async ([name, aggregate, termsFor, options], context) => {
  const path = sharedFile(context, name)
  const truth = JSON.parse(readFileSync(sharedFile(context, 'truth.json'), 'utf8'))[name].aggregates[aggregate].value
  const terms = termsFor(Object.keys(truth))
  const files = {
    'laplace-dp.js': await bundle(new URL('../browser/files-page.ts', import.meta.url)),
    'data.bin': readFileSync(path),
  }
  const settings = [terms, options].map((one) => JSON.stringify(one))
  const script = `async (library) => (${rowsOf})(library, await (await fetch('data.bin')).blob(), ${settings})`
  // The sums have a scale of 1e-4, so one misses by 0.005 with a chance far under 1e-9.
  const expected = Object.entries(truth).map(([key, value]) => [key, expect.closeTo(value, 2)])
  for (const rows of [await rowsOf({ histogram, readInto }, path, terms, options), await run(script, { files })]) {
    const found = rows.map((row) => [
      Object.keys(terms.by)
        .map((column) => row[column])
        .join('|'),
      row.value,
    ])
    expect(Object.fromEntries(found)).toEqual(Object.fromEntries(expected))
  }
})
