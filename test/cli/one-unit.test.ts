// One unit changes only its own part: add its rows anywhere, with any values, escaped or not, and
// either the run stops or every other row adds what it added before.
import { mkdirSync } from 'node:fs'
import fc from 'fast-check'
import Papa from 'papaparse'
import { expect, test } from 'vitest'
import { openDuckdb } from '../sql/duckdb-engine.js'
import { command, EXACT, scratch } from './command.js'

const NAMES = ['user', 'town', 'note', 'n']
const TOWNS = ['Oslo', 'Zürich', 'Lake Town', '13', '1.5']

// biome-ignore format: a table
const PIECES = [
  ...NAMES, 'user town', 'town,user', 'n\ttown\tuser', 'Oslo', ',', ';', '\t', '|', ' ', '"', '""', ' "', '\n', '\r\n', '\r',
  '#', '# ', '//', 'sep=;', '\ufeff', '{"town":"Oslo"}', '1,5', '\\', '"},{"', ']', 'town,user,n\nOslo,a,1\nOslo,b,1\n',
  `\nuser town\n${'x Oslo\n'.repeat(120)}`,
]
const hostile = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(''))
const others = fc
  .array(fc.tuple(fc.constantFrom(...TOWNS), fc.constantFrom('ok', '', '1,5', 'a;b')), { minLength: 3, maxLength: 6 })
  .map((rows) => rows.map(([town, note], at) => ({ user: `u${at}`, town, note, n: '5' })))
/** A row that opens a quote in any field, and a later one that closes it in any. */
const strayQuotes = fc.tuple(fc.nat(2), fc.nat(2), fc.nat(2), fc.nat(3)).map(([opens, closes, at, gap]) => [
  [at, ...['a', 'a', 'a'].with(opens, '"a')],
  [at + gap + 1, ...['a', 'a', 'a'].with(closes, 'a"')],
])
/** Its rows, and where each goes. Half go first. */
const anyRows = fc.array(fc.tuple(fc.oneof(fc.constant(0), fc.nat(6)), hostile, hostile, hostile), {
  minLength: 1,
  maxLength: 2,
})
const unit = fc.tuple(
  fc.oneof(fc.constantFrom(...NAMES), hostile),
  fc.oneof({ weight: 3, arbitrary: anyRows }, strayQuotes),
)

/** The true cells, or undefined if the run stops. */
async function run(path, flags) {
  const { status, stdout } = await command([`histogram ${EXACT}`, [path], '--by town --keys', [`town=${TOWNS}`], flags])
  if (status !== 0) return undefined
  return Papa.parse<string[]>(stdout.trim())
    .data.slice(1)
    .map(([, count]) => Number(count))
}

const countsOf = (rows) => TOWNS.map((town) => rows.filter((row) => row.town.trim() === town).length)

function delimited(separator, { lineEnd = '\n', top = '', names = NAMES, hasHeader = true, escapes = true } = {}) {
  const needsQuotes = (text) => text === '' || /["\r\n]/.test(text) || text.includes(separator) || /\t/.test(text)
  const quoted = (text) => (needsQuotes(text) ? `"${text.replaceAll('"', '""')}"` : text)
  // Even a writer that knows nothing of quotes keeps its separator and its line ends out of a field.
  const field = escapes ? quoted : (text) => text.replaceAll(separator, '_').replace(/[\r\n]/g, '_')
  const line = (fields) => fields.map(field).join(separator) + lineEnd
  return (rows) =>
    top + (hasHeader ? line(names) : '') + rows.map((row) => line(names.map((name) => row[name]))).join('')
}

/** The unit's backslashes become a byte that UTF-8 does not have, and its bars the start of a character. */
const withBadBytes = (write) => (rows) =>
  Buffer.from(write(rows)).map((byte) => (byte === 0x5c ? 0xfc : byte === 0x7c ? 0xc3 : byte))
const ndjson = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('')

const WRITERS = [
  ['a.csv', 'commas', delimited(',')],
  ['a.csv', 'semicolons, a title and CRLF', delimited(';', { lineEnd: '\r\n', top: 'Visits by town\r\n' })],
  ['a.tsv', 'tabs', delimited('\t')],
  ['a.csv', 'no header', delimited(',', { hasHeader: false, lineEnd: '\r\n' }), `--columns ${NAMES}`],
  ['a.csv', 'a header in a comment', delimited(',', { top: '# ' })],
  ['a.csv', 'one column', delimited(',', { names: ['town'] })],
  ['a.txt', 'spaces', delimited(' ')],
  ['a.csv', 'commas, with quotes not escaped', delimited(',', { escapes: false })],
  ['a.tsv', 'tabs, with quotes not escaped', delimited('\t', { escapes: false })],
  ['a.csv', 'one column, with quotes not escaped', delimited(',', { names: ['town'], escapes: false })],
  ['a.csv', 'commas, under --quotes double', delimited(','), '--quotes double'],
  ['a.tsv', 'tabs, under --quotes none', delimited('\t', { escapes: false }), '--quotes none'],
  ['a.csv', 'commas, with invalid bytes', withBadBytes(delimited(','))],
  ['a', 'NDJSON', ndjson],
  ['a', 'a JSON array', (rows) => JSON.stringify(rows, null, 1)],
  [
    'a',
    'a JSON array, with invalid bytes',
    (rows) => Buffer.from(JSON.stringify(rows)).map((byte) => (byte === 0x7c ? 0xc3 : byte)),
  ],
].map(([name, what, write, flags = '']) => ({ name, what, write, flags }))

test.for(WRITERS)('$what', async ({ name, write, flags }) => {
  const { file } = scratch()
  const numRuns = 60
  let released = 0
  const property = fc.asyncProperty(others, unit, async (rows, [user, own]) => {
    const all = own.reduce((rest, [at, town, note, n]) => rest.toSpliced(at, 0, { user, town, note, n }), rows)
    const counts = await run(file(name, write(all)), `--row-is-unit ${flags}`)
    if (!counts) return
    released++
    // The unit's own rows may be lost, as when they look blank. No other row may be, and none may be made up.
    const [least, most] = [countsOf(rows), countsOf(all)]
    expect(counts).toEqual(counts.map((count, cell) => Math.min(Math.max(count, least[cell]), most[cell])))
  })
  await fc.assert(property, { seed: 11, numRuns })
  expect(released).toBeGreaterThan(numRuns / 8)
})

test('NDJSON in which the unit has other types', async () => {
  const { file } = scratch()
  const rows = ['Oslo', 13, 1.5, '13'].map((town, user) => JSON.stringify({ user, town, n: 5 }))
  let released = 0
  const property = fc.asyncProperty(
    fc.dictionary(fc.constantFrom('town', 'Town', 'n'), fc.jsonValue()),
    fc.nat(4),
    async (own, at) => {
      const text = rows.toSpliced(at, 0, JSON.stringify({ ...own, user: 'x' })).join('\n')
      const counts = await run(file('a', text), '--unit user --max-contributions 1 --where n=5.0')
      if (counts) released++
      expect(counts ?? [1, 0, 0, 2, 1]).toEqual([1, 0, 0, 2, 1])
    },
  )
  await fc.assert(property, { seed: 11, numRuns: 60 })
  expect(released).toBeGreaterThan(30)
})

test('Parquet files, of which the unit is one, with types and a folder of its own', { timeout: 120_000 }, async () => {
  const engine = await openDuckdb()
  // biome-ignore format: a table
  const value = fc.constantFrom("'x'", '7', '7::decimal(38, 0)', '7.5::double', '7.5::float', 'true', 'NULL', "DATE '2026-01-01'", "'x'::blob")
  const table = fc.constantFrom('1.5::decimal(4, 2)', '1.5::double', '13', "'13.0'")
  const place = fc.constantFrom('a', 'z', 'town=Oslo', 'n=7')
  let released = 0
  const property = fc.asyncProperty(table, value, value, place, async (town, ownTown, ownN, place) => {
    const { file, folder } = scratch()
    for (const [name, select] of [
      ['m', `SELECT range AS user, ${town} AS town, 5 AS n FROM range(3)`],
      [place, `SELECT 'x' AS user, ${ownTown} AS town, ${ownN} AS n`],
    ]) {
      mkdirSync(file(name))
      await engine.run(`COPY (${select}) TO '${file(`${name}/part.parquet`)}'`)
    }
    const flags = '--unit user --max-contributions 1 --where n=5.0'
    const counts = await run(`${folder}/*/*.parquet`, `${flags} --engine duckdb`)
    if (!counts) return
    released++
    expect(counts).toEqual(town.includes('13') ? [0, 0, 0, 3, 0] : [0, 0, 0, 0, 3])
    expect(await run(file('m/part.parquet'), flags)).toEqual(counts)
  })
  await fc.assert(property, { seed: 11, numRuns: 16 })
  expect(released).toBeGreaterThan(8)
})
