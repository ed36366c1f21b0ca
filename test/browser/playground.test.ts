import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import Papa from 'papaparse'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { buildSite } from '../../demo/site.js'
import { type Site, serve } from '../../scripts/web/server.js'
import { parseRelease } from '../../src/index.js'
import { useChromium } from '../helpers/browser.js'
import { run } from '../package/shell.js'
import { cellsOf, chartOf, download, load, near, numberOf, press, set, settled } from './playground-page.js'
import { projectWith, termsOf } from './playground-snippets.js'

const { newPage } = useChromium()
let site: Site
beforeAll(async () => {
  site = await serve(new Map([...(await buildSite()), ['other.html', '<title>Elsewhere</title>']]))
})
afterAll(() => site.close())

async function open(options = {}, before = () => {}) {
  const page = await newPage(options)
  await page.addInitScript(before)
  await page.goto(site.url)
  await settled(page)
  return page
}

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'laplace-dp-site-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return folder
}

const RELEASE = /^Release, and spend/
const rowsOf = (csv) => Papa.parse(csv, { skipEmptyLines: true, delimiter: ',' }).data
const lines = (count, lineAt) => Array.from({ length: count }, (_, at) => `${lineAt(at)}\n`).join('')

describe('reading a file', () => {
  test('the first rows are shown as they were read, and the separator and the header can be set', async () => {
    const page = await open()
    await load(page, 'Visits\n\ncity|kind;size\n Oslo |a;1\nBern|b;2\n')
    const firstRows = () => cellsOf(page, '#first tr')
    expect(await page.locator('.reading select option:checked').allTextContents()).toEqual([
      'Semicolon (found)',
      'Line 3 (found)',
      'Either',
    ])
    expect((await firstRows())[0]).toEqual(['city|kind', 'size'])
    await set(page, { separator: 'Bar' })
    expect(await firstRows()).toEqual([
      ['city', 'kind;size'],
      ['Oslo', 'a;1'],
      ['Bern', 'b;2'],
    ])
    await set(page, { header: 'Line 4' })
    expect(await firstRows()).toEqual([
      ['Oslo', 'a;1'],
      ['Bern', 'b;2'],
    ])

    await load(page, 'flu;ann\ncold;bob\nflu;cid\n')
    expect(await page.textContent('#file-problem')).toMatch(/^Line 1 was read as the header, but it looks like a row/)
    await set(page, { header: 'None' })
    expect((await firstRows()).slice(0, 2)).toEqual([
      ['column 1', 'column 2'],
      ['flu', 'ann'],
    ])
    expect(await page.locator('#file-problem, #rows').allTextContents()).toEqual(['3 rows', ''])
  })

  test('what is no table is refused by its cause, and nothing stays drawn under its name', async () => {
    const page = await open()
    const cases = [
      ['', /is empty/],
      ['PK\x03\x04\0\0', /Excel workbook\. .*save the sheet as CSV/],
      ['<!DOCTYPE html>\n<html>\n<body>Sign in</body>\n</html>\n', /is a web page/],
      [
        'Dear Ann,\n\nThe figures that you asked for are attached, as promised.\nTell me if they are not what you need.\n',
        /reads as prose/,
      ],
      ['Report\n\ncity\nOslo\n', /could each be the header\. Say which with “Header”/],
    ]
    for (const [text, cause] of cases) {
      await load(page, text)
      expect(await page.textContent('#file-problem')).toMatch(cause)
      expect(await page.locator('#bars:visible, #release:visible, #code:visible').count()).toBe(0)
    }
    await set(page, { header: 'Line 3' })
    expect(await chartOf(page)).toEqual([['Oslo', '1', 'withheld']])
  })

  test('a field that is no number names the control that mends it', async () => {
    const page = await open()
    await load(page, 'city;amount\nOslo;NA\nOslo;1,250\nOslo;2\n')
    await set(page, { statistic: 'sum' })
    expect(await page.textContent('#release-problem')).toMatch(/line 2 .* name it with “Missing value”\./)
    await set(page, { marker: 'NA' })
    expect(await page.textContent('#release-problem')).toMatch(/line 3 .* Choose the “Decimal mark”\.$/)
    await set(page, { decimal: 'Comma' })
    expect(await chartOf(page)).toEqual([['Oslo', '3.25', 'withheld']])
  })

  test('a file of 24 MiB is read in a worker, with progress, while the page answers', async () => {
    const path = join(newFolder(), 'big.csv')
    writeFileSync(path, `city,note\n${`Oslo,${'x'.repeat(122)}\n`.repeat(200_000)}`)
    const page = await open()
    await page.evaluate(() => {
      const bar = document.getElementById('reading')
      globalThis.shown = new Set()
      // An observer runs only between tasks, so each part that it sees is a moment when the page was free.
      new MutationObserver(() => bar.hidden || shown.add(bar.value)).observe(bar, { attributes: true })
      for (const method of ['arrayBuffer', 'slice', 'stream', 'text']) Blob.prototype[method] = undefined
    })
    await page.setInputFiles('#file', path)
    await settled(page)
    expect((await chartOf(page))[0].slice(0, 2)).toEqual(['Oslo', '200,000'])
    expect(await page.evaluate(() => shown.size)).toBeGreaterThan(50)
    expect(await page.isVisible('#reading')).toBe(false)
  })

  test('a dropped file is capped by person, and a listed key with no rows is released too', async () => {
    const page = await open()
    await page.evaluate(
      (text) => {
        const dataTransfer = new DataTransfer()
        dataTransfer.items.add(new File([text], 'dropped.csv'))
        document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }))
      },
      `value;user\n${'home;ann\n'.repeat(100)}home;bob\nhome;\nother;bob\n`,
    )
    await settled(page)
    await set(page, { unit: 'Each user', cap: '2', keys: 'home\nshop', epsilon: 'End' })

    // At scale 0.4, noise of 10 or more comes once in 10¹⁰ runs.
    expect(await chartOf(page)).toEqual([
      ['home', '102', near(3, 10)],
      ['shop', '0', near(0, 10)],
    ])
    expect(await page.textContent('#notes')).toMatch(/cap left out 98 rows.*unlisted key: 1 row.*or number: 1 row/)

    await set(page, { cap: '0' })
    expect(await page.textContent('#release-problem')).toContain('whole number')
    expect(await page.isVisible('#release')).toBe(false)
  })
})

describe('the questions', () => {
  test('nothing is released on the mere default that each row is one person', async () => {
    const page = await open()
    expect(await page.isVisible('#ask-unit')).toBe(false)
    await load(page, 'city,user\nOslo,ann\nOslo,ann\n')
    await press(page, RELEASE)
    expect(await page.textContent('#budget-problem')).toContain('First answer the question')
    expect([await page.textContent('#spent'), await page.isVisible('#downloads')]).toEqual(['ε = 0 of 5 spent', false])
    await press(page, 'No, a column names the person')
    expect(await page.evaluate(() => document.activeElement.id)).toBe('unit')
    await set(page, { unit: 'Each user' })
    expect(await page.isVisible('#ask-unit')).toBe(false)
    await set(page, { unit: '' })
    await press(page, 'Yes, one row each')
    await press(page, RELEASE)
    expect(await page.isVisible('#downloads')).toBe(true)
  })

  test('a table that is already counted is asked about, and then its counts are released', async () => {
    const page = await open()
    await load(page, 'city,visits\nOslo,700\nBern,400\n')
    expect(await page.innerText('#ask-counted')).toContain('Is this table already counted? “visits”')
    await press(page, 'Yes, it holds counts')
    expect(await page.textContent('#release-problem')).toContain('needs public keys')
    await set(page, { keys: 'Bern\nOslo', cap: '2', epsilon: 'End' })
    // As above, once in 10¹⁰ runs.
    expect(await chartOf(page)).toEqual([
      ['Bern', '400', near(400, 10)],
      ['Oslo', '700', near(700, 10)],
    ])

    await load(page, 'city,sex,count\nOslo,f,7\nOslo,m,4\n')
    await press(page, 'No, each row is a record')
    expect([await page.isVisible('#ask-counted'), await page.isVisible('#ask-unit')]).toEqual([false, true])
  })
})

describe('the release', () => {
  test('by keyboard alone, the downloads hold just what the chart shows as released', async () => {
    const page = await open()
    expect(await page.textContent('#backend')).toBe('WebAssembly')
    expect(await page.innerText('#explanation')).toMatch(/ε \(epsilon\).*the smaller it is.*The band/)
    const reached = []
    while (reached.length < 30 && reached.at(-1) !== 'copy-command') {
      await page.keyboard.press('Tab')
      reached.push(await page.evaluate(() => document.activeElement.id))
      const key = { epsilon: 'Home', release: 'Enter' }[reached.at(-1)]
      if (key) await page.keyboard.press(key)
      await settled(page)
    }
    expect(reached.join(' ')).toBe(
      'release-link benchmark-link choose sample separator header decimal marker first statistic column unit keys ' +
        'epsilon release again download-csv download-json save-sample copy-code copy-command',
    )
    expect(await page.locator('#guarantee, #error, #stage').allTextContents()).toEqual([
      'ε = 0.01',
      '± 300',
      'Released',
    ])

    const chart = await chartOf(page)
    expect(chart.reduce((sum, [, truth]) => sum + numberOf(truth), 0)).toBe(1200)
    // All ten counts come through unchanged once in 10²³ runs.
    expect(chart.some(([, truth, released]) => truth !== released)).toBe(true)
    const rows = chart.map(([key, , released]) => [key, numberOf(released)])
    expect(await download(page, 'Download CSV')).toBe(`key,count\n${rows.join('\n')}\n`)
    const result = parseRelease(await download(page, 'Download JSON'))
    expect([result.epsilon, Array.from(result.tables.result.rows(), Object.values)]).toEqual([0.01, rows])
    expect(await page.textContent('#spent')).toBe('ε = 0.01 of 5 spent')

    // A preview is never what is downloaded.
    await press(page, 'Preview again')
    expect(await chartOf(page)).not.toEqual(chart)
    expect(await download(page, 'Download CSV')).toBe(`key,count\n${rows.join('\n')}\n`)
  })

  test('the downloads of each release have a name of their own', async () => {
    const page = await open()
    const names = []
    page.on('download', (file) => names.push(file.suggestedFilename()))
    for (let release = 0; release < 2; release++) {
      await press(page, /^Release, and spend/)
      for (const button of ['Download CSV', 'Download JSON']) await download(page, button)
    }
    expect(new Set(names).size).toBe(4)
    expect(names[0]).toMatch(/^release-count-\d{8}T\d{9}Z\.csv$/)
    expect(names[1]).toBe(names[0].replace('.csv', '.json'))
  })

  test('keys that hold HTML or formulas stay text, a rare key is withheld, and nothing is sent', async () => {
    const page = await open()
    const requests = []
    page.on('request', (request) => /^blob:|\/icon\.svg$/.test(request.url()) || requests.push(request.url()))
    const keys = ['-5', '__proto__', '</th><img src=x onerror="document.title=1">', '<b>bold</b> &amp;', '=1+1', 'a;=1']
    const rows = [...keys.flatMap((key) => Array(50).fill([key])), ['one person']]
    await load(page, Papa.unparse([['<i>page</i>'], ...rows], { quotes: true }), '<u>file.csv')
    await set(page, { epsilon: 'End' })
    await press(page, 'Yes, one row each')
    await press(page, RELEASE)

    const chart = await chartOf(page)
    expect(chart.map(([key, truth]) => [key, truth])).toEqual([...keys.map((key) => [key, '50']), ['one person', '1']])
    expect(await page.textContent('#key-name')).toBe('<i>page</i>')
    expect(await page.locator('main :is(img, b, u, :not(.epsilon) > i)').count()).toBe(0)
    expect(await page.textContent('#guarantee')).toBe('ε = 5, δ = 1e-6')

    // The rare key is released with probability under δ.
    expect(chart).toContainEqual(['one person', '1', 'withheld'])
    expect(rowsOf(await download(page, 'Download CSV')).map(([key]) => key)).toEqual(['key', ...keys.with(4, "'=1+1")])
    expect(await download(page, 'Download JSON')).not.toContain('one person')
    expect(await page.textContent('#reproduce')).not.toMatch(/one person|bold/)
    expect(requests).toEqual([])
    // The policy binds the worker too, which holds the data.
    const fetchOwnPage = (url) =>
      fetch(url).then(
        ({ status }) => status,
        ({ name }) => name,
      )
    for (const scope of [page, page.workers().at(-1)]) {
      expect(await scope.evaluate(fetchOwnPage, site.url)).toBe('TypeError')
    }
  })

  test('the first row of a file with no header is in neither download', async () => {
    const page = await open()
    await load(page, `secret-illness,secret-name\n${lines(50, (at) => `flu,p${at}`)}`)
    await set(page, { unit: { index: 2 }, epsilon: 'End' })
    await press(page, RELEASE)
    for (const button of ['Download CSV', 'Download JSON']) {
      const text = await download(page, button)
      expect(text).toContain('flu')
      expect(text).not.toContain('secret')
    }
  })

  test('the names alone pick the first column, and numbers are in order in the chart and the download', async () => {
    const page = await open()
    await load(page, 'user_id,time,score,city\n1,9,1,a\n1,9,1,b\n2,8,1,a\n')
    expect(await page.textContent('#key-name')).toBe('score')
    await load(page, `score\n${'none\n0.5\n-1\n10\n9\n0.25\n-2\n'.repeat(50)}`)
    await set(page, { epsilon: 'End' })
    await press(page, 'Yes, one row each')
    await press(page, RELEASE)
    const sorted = ['-2', '-1', '0.25', '0.5', '9', '10', 'none']
    expect((await chartOf(page)).map(([key]) => key)).toEqual(sorted)
    expect(rowsOf(await download(page, 'Download CSV')).map(([key]) => key)).toEqual(['key', ...sorted])
  })

  test('an empty release is explained before anything is spent, and again above its download', async () => {
    const page = await open()
    expect(await page.textContent('#empty')).toBe('')
    // Each key is released with probability under δ.
    await load(page, 'city\nOslo\nBern\n')
    expect(await page.innerText('#empty')).toMatch(/^No key reached .* would have no rows\. List public keys/)
    await press(page, 'Yes, one row each')
    await press(page, RELEASE)
    expect(await page.innerText('#published')).toContain('has no rows')
  })

  test('the cap and the bounds are chosen privately, and the budget pays', async () => {
    const page = await open()
    await load(page, `city,amount,user\n${lines(9000, (at) => `Oslo,${300 + (at % 100)},p${at % 3000}`)}`)
    await set(page, { keys: lines(100, (at) => `town ${at}`), statistic: 'mean', unit: 'Each user', lower: '' })
    await page.click('#choose-cap')
    await settled(page)
    await page.click('#choose-bounds')
    await settled(page)
    // An empty range passes for a full one once in 10⁶ runs, and the cap misses far more seldom.
    const values = await Promise.all(['#cap', '#lower', '#upper'].map((id) => page.inputValue(id)))
    expect(values).toEqual(['3', '256', '512'])
    expect(await page.textContent('#spent')).toBe('ε = 0.4 of 5 spent')
    expect(await page.textContent('#code')).toMatch(/maxContributions: 3,.*lower: 256,\s+upper: 512/s)
  })

  test('after Back, the controls match what is drawn', async () => {
    const page = await open()
    await set(page, {
      epsilon: 'End',
      statistic: 'sum',
      upper: '7',
      column: 'district',
      unit: 'Each household',
      separator: 'Comma',
    })
    await page.goto(`${site.url}other.html`)
    await page.goBack()
    await settled(page)
    const value = (id) => page.inputValue(`#${id}`)
    expect(await page.textContent('#key-name')).toBe(await value('column'))
    expect((await chartOf(page)).map(([key]) => key).join('\n')).toBe(await value('keys'))
    const plan = JSON.parse((await page.textContent('#command')).split('\n').slice(2, -1).join(''))
    expect(Object.keys(plan.tables.result.measures)).toEqual([await value('statistic')])
    expect(plan.unit ?? '').toBe(await value('unit'))
    expect(plan.epsilon).toBe({ 8: 0.2, 16: 5 }[await value('epsilon')])
    expect(await page.textContent('#guarantee')).toBe(`ε = ${plan.epsilon}`)
  })
})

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
  ])('give the release of the page for a %s', async (statistic, listed, truths, expected, margin) => {
    const page = await open()
    await load(page, file, fileName)
    await set(page, { header: 'Line 3' })
    await set(page, {
      column: names.key,
      keys: listed.join('\n'),
      unit: names.unit,
      cap: '2',
      statistic,
      epsilon: 'End',
    })
    if (statistic !== 'count') await set(page, { value: names.value, upper: '10' })
    await press(page, RELEASE)
    const released = keys.map((key, place) => [key, near(expected[place], margin)])
    expect(await chartOf(page)).toEqual(released.map(([key, value], place) => [key, near(truths[place], 1e-9), value]))
    expect(await page.locator('#bars .band').count()).toBe(statistic === 'median' ? 0 : 3)
    expect(rowsOf(await download(page, 'Download CSV'))).toEqual([['key', statistic], ...released])
    const terms = termsOf(await download(page, 'Download JSON'))

    const project = projectWith(fileName, file)
    const [code, command] = await page.locator('#code, #command').allTextContents()
    const [printed, stored] = project.node(`${code}\nconsole.log(JSON.stringify(report.release()))`).split('\n')
    expect(JSON.parse(printed).map((row) => [row[names.key], row[statistic]])).toEqual(released)
    expect(termsOf(stored, names)).toEqual(terms)
    expect(rowsOf(project.shell(command))).toEqual([[names.key, statistic], ...released])
    expect(termsOf(project.shell(command, '--format json'), names)).toEqual(terms)
    expect(project.files()).toEqual([fileName, 'node_modules'])
  })

  test('read a file with no header, in UTF-16, with decimal commas and a mark for missing values', async () => {
    const page = await open()
    const odd = Buffer.from(`\ufeff${'13.0\t2,5\n13\tNA\n'.repeat(400)}`, 'utf16le')
    await load(page, odd)
    await set(page, {
      separator: 'Tab',
      header: 'None',
      marker: 'NA',
      keys: '13',
      statistic: 'sum',
      upper: '5',
      epsilon: 'End',
    })
    const released = [['13', near(1000, 25)]]
    expect((await chartOf(page)).map(([key, , value]) => [key, value])).toEqual(released)
    const project = projectWith('visits.csv', odd)
    expect(rowsOf(project.shell(await page.textContent('#command'))).slice(1)).toEqual(released)
    // The code does not pretend that a plain parser could read it.
    const call = `console.log(JSON.stringify(release(Array(400).fill({ 'column 1': '13', 'column 2': 2.5 }))))`
    expect(JSON.parse(project.node(`${await page.textContent('#code')}\n${call}`)).map(Object.values)).toEqual(released)
  })

  test('run on the sample, once it is saved, and can be copied', async () => {
    const page = await open({ permissions: ['clipboard-read', 'clipboard-write'] })
    await set(page, { epsilon: 'End' })
    const project = projectWith('made-up-survey.csv', await download(page, 'Save the sample'))
    const released = (await chartOf(page)).map(([key, truth]) => [key, near(numberOf(truth), 6)])
    const copied = (button) => press(page, button).then(() => page.evaluate(() => navigator.clipboard.readText()))
    expect(JSON.parse(project.node(await copied('Copy the code'))).map(Object.values)).toEqual(released)
    expect(rowsOf(project.shell(await copied('Copy the command'))).slice(1)).toEqual(released)
  })
})

describe('the budget', () => {
  test('outlasts a reload, refuses what does not fit, and can be started again with the old total in sight', async () => {
    const page = await open()
    const reload = () => page.reload().then(() => settled(page))
    await set(page, { epsilon: 'End' })
    await page.evaluate(() => {
      for (let click = 0; click < 2; click++) document.getElementById('release').click()
    })
    await settled(page)
    expect(await page.textContent('#budget-problem')).toBe('')
    await reload()
    expect(await page.textContent('#spent')).toBe('ε = 5 of 5 spent')
    expect(await page.innerText('#storage')).toContain('cleared storage, starts afresh')
    await press(page, RELEASE)
    expect(await page.textContent('#budget-problem')).toContain('too little left')
    expect(await page.isVisible('#downloads')).toBe(false)

    await press(page, 'Start a new budget')
    await press(page, RELEASE)
    await reload()
    expect(await page.textContent('#spent')).toBe('ε = 0.2 of 5 spent, and ε = 5 in earlier budgets')
    expect(await page.isVisible('#renew')).toBe(false)
    await load(page, 'city\nOslo\n')
    expect(await page.textContent('#spent')).toBe('ε = 0 of 5 spent')
  })

  test('is kept in the page, which says so, where storage is denied', async () => {
    const page = await open({}, () => {
      IDBFactory.prototype.open = () => {
        throw new DOMException('Access is denied.', 'SecurityError')
      }
    })
    expect([await page.isVisible('#no-storage'), await page.isVisible('#storage')]).toEqual([true, false])
    await press(page, RELEASE)
    expect(await download(page, 'Download CSV')).toContain('Ferry')
    await press(page, 'Use the sample')
    expect(await page.textContent('#spent')).toBe('ε = 0.2 of 5 spent')
  })
})

describe('the page', () => {
  test('works when opened from the folder that --out writes', async () => {
    const folder = newFolder()
    run('.', process.execPath, '--import', 'tsx', 'demo/serve.ts', '--out', folder)
    const page = await newPage()
    await page.goto(pathToFileURL(join(folder, 'index.html')).href)
    await settled(page)
    expect(await chartOf(page)).toHaveLength(10)
    await page.click('#benchmark-link')
    await page.click('#run')
    expect(await page.textContent('#benchmark-problem')).toContain('Serve the page over HTTP')
  })

  test.each([320, 1200])('shows long keys in full at a width of %i, and follows dark mode', async (width) => {
    const page = await open({ viewport: { width, height: 640 }, colorScheme: 'dark' })
    const long = 'w'.repeat(300)
    await load(page, `${long},count\n${long}x,1\n`, `${long.slice(200)}.csv`)
    expect(await page.innerText('#bars th')).toBe(`${long}x`)
    const { scrollWidth, background, hidden } = await page.$eval('#bars th', (key) => ({
      scrollWidth: document.documentElement.scrollWidth,
      background: getComputedStyle(document.documentElement).backgroundColor,
      hidden: [key.scrollWidth - key.clientWidth, key.scrollHeight - key.clientHeight],
    }))
    expect([scrollWidth, hidden]).toEqual([width, [0, 0]])
    expect(Math.max(...background.match(/\d+/g).map(Number))).toBeLessThan(50)
  })

  test('stops the benchmark, and runs it again to the ratio of the kernel to JavaScript', async () => {
    const page = await open()
    await page.press('#benchmark-link', 'Enter')
    // A key press does not wait for its target to be shown.
    await page.locator('#run').waitFor()
    const [worker] = await Promise.all([page.waitForEvent('worker'), page.press('#run', 'Enter')])
    await Promise.all([new Promise((resolve) => worker.on('close', resolve)), page.press('#stop', 'Enter')])
    expect(await page.locator('#progress, #benchmark-problem, #timings').allTextContents()).toEqual([
      'Stopped.',
      '',
      '',
    ])

    await page.press('#run', 'Enter')
    await page.locator('#run:not([aria-disabled])').waitFor({ timeout: 0 })
    expect(await page.textContent('#benchmark-problem')).toBe('')
    expect(await page.isVisible('#release-view')).toBe(false)
    const rows = await cellsOf(page, '#timings tbody tr')
    expect(rows).toHaveLength(12)
    const ratios = await page.locator('.ratio').allTextContents()
    expect(ratios).toHaveLength(3)
    for (const [chart, text] of ratios.entries()) {
      const [js, wasm] = [1, 2].map((row) => numberOf(rows[4 * chart + row][2]))
      // All three figures are rounded.
      expect(numberOf(/at ([\d.,]+)× the speed of exact JavaScript/.exec(text)[1]) / (js / wasm)).toEqual(near(1, 0.15))
    }
    expect(await page.innerText('#benchmark-view')).not.toMatch(/Array|into out|floor|scale/)
  }, 600_000)
})
