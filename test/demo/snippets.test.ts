import Papa from 'papaparse'
import { describe, expect, test } from 'vitest'
import { fileOf } from '../../demo/page/downloads.js'
import { codeFor, commandFor } from '../../demo/page/snippets.js'
import { ONE_COLUMN } from '../../demo/shared/reading.js'
import { optionsOf } from '../../demo/shared/settings.js'
import { readInto, toCsv } from '../../src/files.js'
import { tabulate } from '../../src/index.js'
import { projectWith } from './project.js'
import { near, open, settingsOf } from './worker.js'

const rowsOf = (csv) => Papa.parse(csv, { skipEmptyLines: true, delimiter: ',' }).data
const figuresOf = (csv) => rowsOf(csv).map((row) => row.slice(0, 2))

/** All that a stored release says but its noisy values, with the file's names replaced by the download's. */
function termsOf(json, names = {}) {
  const renamed = Object.entries(names).reduce(
    (text, [job, name]) => text.replaceAll(JSON.stringify(name), `"${job}"`),
    JSON.stringify(JSON.parse(json)),
  )
  return JSON.parse(renamed, (name, value) => (name === 'values' || name === 'parts' ? undefined : value))
}

describe.skipIf(process.platform === 'win32')('the code and the command', () => {
  const names = { key: `it's a "key" $HOME`, unit: '`touch a` $(touch b), \\', value: '-net $ amount' }
  const keys = ['$(touch c) `touch d`', `O'Neil "Jr" \\`, 'PLAN']
  const fileName = `-my "visits" $HOME's.csv`
  // Each person has three like rows, so it does not matter which two the cap keeps.
  const rows = Array.from({ length: 2700 }, (_, at) => [keys[at % 3], `p${at % 900}`, [2, 5, 30][at % 3]])
  const file = `Title\n\n${Papa.unparse([Object.values(names), ...rows], { delimiter: ';' })}`

  // Each margin is over 20 scales of the noise, so a miss comes less than once in 10⁷ runs.
  test.each([
    ['count', [], [900, 900, 900], [600, 600, 600], 10],
    ['sum', keys, [1800, 4500, 27_000], [1200, 3000, 6000], 100],
    ['mean', keys, [2, 5, 30], [2, 5, 10], 0.4],
    ['median', [], [2, 5, 30], [2, 5, 10], 0.01],
  ])('give the release of the page for a %s', async (statistic, publicKeys, truths, expected, margin) => {
    const { opened, publish } = await open(file, { header: 3 }, fileName)
    const columns = { ...names, ...(statistic === 'count' && { value: undefined }) }
    const settings = settingsOf({ statistic, columns, publicKeys, cap: 2, upper: 10 })
    const { bars, json } = await publish(settings)
    const released = keys.map((key, place) => [key, near(expected[place], margin)])
    expect(bars.map(({ key, released }) => [key, released])).toEqual(released)
    expect(bars.map(({ truth, band }) => [truth, !band])).toEqual(truths.map((one) => [one, statistic === 'median']))
    const csv = await fileOf({ time: '', statistic, json }, 'csv').text()
    expect(figuresOf(csv)).toEqual([['key', statistic], ...released])

    // Starting Node is slow, so here the code runs in this process, and the command for one statistic.
    const project = projectWith(fileName, file)
    const code = codeFor({ ...opened, fileName: project.path }, settings).replace(/^import .*\n/gm, '')
    const printed = []
    const scope = { tabulate, readInto, toCsv, process: { stdout: { write: (text) => printed.push(text) } } }
    const run = new Function(...Object.keys(scope), `return (async () => { ${code}\nreturn report.release() })()`)
    expect(termsOf(JSON.stringify(await run(...Object.values(scope))), names)).toEqual(termsOf(json))
    expect([rowsOf(printed[0])[0], ...figuresOf(printed[0]).slice(1)]).toEqual([rowsOf(csv)[0], ...released])
    const command = commandFor(opened, settings)
    expect(JSON.parse(command.split('\n').slice(2, -1).join(''))).toEqual(optionsOf(settings))
    if (statistic !== 'median') return
    expect(project.shell(command)).toBe(csv)
    expect(project.files()).toEqual([fileName, 'node_modules'])
  })

  // Each margin is 25 scales of the noise.
  test.each([
    [
      'no header, UTF-16, decimal commas, marks for missing values and a footer',
      Buffer.from(`\ufeff${'13,0\t2,5\n13\tNA\n13\t-\n'.repeat(400)}Source: a survey\n`, 'utf16le'),
      { header: 'none', separator: '\t', decimal: 'comma', missingMarkers: ['NA', '-'], footer: 1 },
      { statistic: 'sum', columns: { key: 'column 1', value: 'column 2' }, publicKeys: ['13'], upper: 5 },
      ['13', near(1000, 25)],
    ],
    [
      'one column with commas, in Windows-1252, and quotes that are text',
      Buffer.from('"Zürich, ZH\n'.repeat(400), 'latin1'),
      { header: 'none', separator: ONE_COLUMN, encoding: 'windows-1252', quotes: 'none' },
      { columns: { key: 'column 1' }, publicKeys: ['"Zürich, ZH'] },
      ['"Zürich, ZH', near(400, 5)],
    ],
  ])('read a file with %s', async (_, contents, reading, changes, released) => {
    const { opened, preview } = await open(contents, reading, fileName)
    const settings = settingsOf(changes)
    expect((await preview(settings)).bars.map(({ key, released }) => [key, released])).toEqual([released])
    const project = projectWith(fileName, contents)
    for (const csv of [project.node(codeFor(opened, settings)), project.shell(commandFor(opened, settings))]) {
      expect(rowsOf(csv).slice(1)).toEqual([[...released, expect.any(String), expect.any(String)]])
    }
  })
})
