import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { bundle } from '../../scripts/web/bundle.js'
import { useChromium } from '../helpers/browser.js'

const { run } = useChromium()

test.for([
  ['WebAssembly', {}],
  ['a policy that forbids WebAssembly', { 'Content-Security-Policy': "script-src 'self'" }],
])('in Chromium readInto reads each format, with %s', async ([, headers]) => {
  const files = {
    'laplace-dp.js': await bundle(new URL('files-page.ts', import.meta.url)),
    'flags.parquet': readFileSync('test/cli/fixtures/files/flags.parquet'),
  }
  const script = async ({ histogram, readInto, toCsv }) => {
    const csv = new Blob(['id,bot\n1,true\n2,false\n3,"false"\n4,FALSE\n'])
    const json = new File(['[{"bot":false},{"bot":true},{"bot":false},{"bot":false}]'], 'a.json')
    const gzipped = csv.stream().pipeThrough(new CompressionStream('gzip'))
    const parquet = await (await fetch('flags.parquet')).blob()
    const texts = []
    for (const source of [csv, json, gzipped, parquet, 'a.csv']) {
      const target = histogram({ epsilon: 1e9, by: {}, rowIsUnit: true })
      const reading = readInto(target, source, { where: ['bot!=true'] })
      texts.push(await reading.then(() => toCsv(target.release()), String))
    }
    return texts
  }
  expect(await run(script, { files, headers })).toEqual([
    ...Array(4).fill('value\n3\n'),
    expect.stringContaining('give a Blob'),
  ])
})
