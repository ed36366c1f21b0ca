// Small files that are easy to misread in silence, each with its right answer or the message that will do instead.
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import { command } from './command.js'

const folder = fileURLToPath(new URL('fixtures/', import.meta.url))
const runs = JSON.parse(readFileSync(`${folder}cases.json`, 'utf8')).flatMap((one) =>
  one.engines.map((engine) => ({ ...one, engine })),
)
const withPath = (word) => word.replace(/[^=]+\.(csv|tsv|txt|json|parquet)$/, (name) => `${folder}files/${name}`)
const rounded = (line) =>
  line.replace(/(?<=^|,)-?\d[\d.e+-]*$/, (value) => String(Number(Number(value).toFixed(3)) + 0))

test.for(runs)('$fault ($engine)', async ({ command: words, engine, right, orStopsWith, orWarnsWith, neverPrints }) => {
  const flags = `--epsilon 1e9 ${engine === 'duckdb' ? '--engine duckdb' : ''}`
  const { status, stdout, stderr } = await command([words.map(withPath), flags])
  if (neverPrints) expect(stderr).not.toContain(neverPrints)
  if (orWarnsWith) expect(stderr).toContain(orWarnsWith)
  else if (status !== 0 && orStopsWith) expect(stderr).toMatch(new RegExp(orStopsWith, 'i'))
  else expect(stdout.trim().split('\n').slice(1).map(rounded), stderr).toEqual(right)
})
