// What needs a browser. test/demo has the many kinds of file, the noise, and the code and the command that are shown.
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import Papa from 'papaparse'
import { describe, expect, onTestFinished, test } from 'vitest'
import { toHtml } from '../../src/files.js'
import { parseRelease } from '../../src/index.js'
import { projectWith } from '../demo/project.js'
import { lines, near, numberOf } from '../demo/worker.js'
import {
  cellsOf,
  chartOf,
  download,
  folder,
  load,
  page,
  press,
  reload,
  set,
  settled,
  shown,
  textOf,
  truthsOf,
  url,
  usePlayground,
} from './playground-page.js'

usePlayground()

const RELEASE = 'Release, and spend'
const ONE_ROW_EACH = 'Yes, one row each'
const SAMPLE = 'Use the sample'
const KEPT = '#release-list li'
const rowsOf = (csv) => Papa.parse(csv, { skipEmptyLines: true, delimiter: ',' }).data
const valuesOf = (selector) => page.$$eval(selector, (controls) => controls.map(({ value }) => value))
const focused = () => page.evaluate(() => document.activeElement.id)

describe('reading a file', () => {
  test('a header or an encoding that is in doubt is asked about, and no row is lost', async () => {
    const towns = `${'Austin, TX\n'.repeat(400)}${'Bern\n'.repeat(300)}${'Zürich\n'.repeat(300)}`
    const truths = { 'Austin, TX': '400', Bern: '300', Zürich: '300' }
    await load(`Wohnort\n${towns}`)
    expect(await textOf('#file-problem')).toMatch(/^Is line 1 the header\? Line 2 has 2 fields.*Wohnort\nAustin, TX/s)
    expect(await shown('#release')).toEqual([])
    await press('Yes, it names the columns')
    expect([await truthsOf(), await textOf('#file-problem'), await focused()]).toEqual([truths, '', 'header'])

    await load(Buffer.from(towns, 'latin1'))
    expect(await textOf('#file-problem')).toMatch(/^How were the letters of this file saved\?/)
    await press('Western European', 'No, there is no header', 'Each whole line is one value')
    expect(await truthsOf()).toEqual(truths)

    await load('user,note\nann,"a\nbob,b\ncid,c"\n')
    await press('Several')
    expect(await textOf('#rows')).toBe('3 rows')
  })

  test('the first rows are shown as they were read, and the separator and the header can be set', async () => {
    await load('# Visits\n\ncity|kind;size\n Oslo |a;1\nBern|b;2\n')
    const chosen = await page.$$eval('.reading option:checked', (options) => options.map(({ text }) => text))
    expect(chosen.slice(0, 2)).toEqual(['Semicolon (found)', 'Line 3 (found)'])
    expect((await cellsOf('#first tr'))[0]).toEqual(['city|kind', 'size'])
    await set({ separator: 'Bar' })
    expect((await cellsOf('#first tr')).join(' ')).toBe('city,kind;size Oslo,a;1 Bern,b;2')
    await set({ header: 'Line 4' })
    expect((await cellsOf('#first tr')).join(' ')).toBe('Oslo,a;1 Bern,b;2')

    await load('flu;f\ncold;m\nflu;f\n')
    await press('Yes, it names the columns')
    expect(await textOf('#repeats')).toContain('same as the header are not counted')
    await set({ header: 'None' })
    expect(await shown('#rows, #first th, #repeats')).toEqual(['3 rows', 'column 1', 'column 2'])

    await load('<!DOCTYPE html>\n<html>\n<body>Sign in</body>\n</html>\n')
    expect(await textOf('#file-problem')).toContain('is a web page')
    expect(await shown('#first, #bars, #release, #code')).toEqual([])
  })

  test('a footer can be left out, and the code that is shown reads the file as the page does', async () => {
    const file = Buffer.from(`city;amount\nKöln;NA\nKöln;-\n${'Köln;1,250\n'.repeat(400)}Source: a survey\n`, 'latin1')
    await load(file)
    await press('Western European')
    expect(await textOf('#file-problem')).toMatch(/^Is the last line a footer.*Source: a survey/s)
    await press('Yes, leave it out', ONE_ROW_EACH)
    await set({ statistic: 'sum', lower: '0', upper: '2', keys: 'Köln', epsilon: 'max' })
    expect(await textOf('#release-problem')).toMatch(/line 2 .* name it with “Missing value”\.$/)
    await set({ marker: 'NA, -' })
    expect(await textOf('#release-problem')).toMatch(/line 4 .* Which is the decimal mark\?/)
    await press('A comma')
    // At scale 0.4, noise of 10 or more comes once in 10¹⁰ runs.
    expect([await chartOf(), await textOf('.problem')]).toEqual([[['Köln', '500', near(500, 10)]], ''])

    await press('Copy the code')
    const code = await page.evaluate(() => navigator.clipboard.readText())
    expect(code).toContain('await readInto(')
    expect(rowsOf(projectWith('visits.csv', file).node(code))[1].slice(0, 2)).toEqual(['Köln', near(500, 10)])
  })

  test('a dropped file is read in a worker, with progress, and is capped by person', async () => {
    await page.evaluate(() => {
      const bar = document.getElementById('reading')
      globalThis.parts = new Set()
      // An observer runs only between tasks, so each part that it sees is a moment when the page was free.
      new MutationObserver(() => bar.hidden || parts.add(bar.value)).observe(bar, { attributes: true })
      for (const method of ['arrayBuffer', 'slice', 'stream', 'text']) File.prototype[method] = undefined
      const text = `value;user;note\n${`home;ann;${'x'.repeat(25_000)}\n`.repeat(100)}home;bob;\nhome;;\nother;bob;\n`
      const dataTransfer = new DataTransfer()
      dataTransfer.items.add(new File([text], 'dropped.csv'))
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }))
    })
    await settled()
    expect([await page.evaluate(() => parts.size), await shown('#reading')]).toEqual([3, []])
    await set({ unit: 'Each user', cap: '2', keys: 'home\nshop', epsilon: 'max' })
    // As above, once in 10¹⁰ runs.
    expect(await chartOf()).toEqual([
      ['home', '102', near(3, 10)],
      ['shop', '0', near(0, 10)],
    ])
    expect(await textOf('#notes')).toMatch(/cap left out 98 rows.*unlisted key: 1 row.*or number: 1 row/s)

    await set({ cap: '0' })
    expect(await shown('#release-problem, #release')).toEqual([expect.stringContaining('whole number')])
  })
})

describe('the questions', () => {
  test('nothing is spent on the mere default that each row is one person, and a mended error goes away', async () => {
    await load('user_id,time,score,amount\n1,9,a,5\n1,9,a,6\n')
    // The names alone pick the column to group by.
    expect(await textOf('#key-name')).toBe('score')
    await press(RELEASE)
    expect(await textOf('#budget-problem')).toContain('First answer the question')
    await set({ statistic: 'mean', lower: '0', upper: '100' })
    await press('Choose privately')
    expect(await textOf('#choice-problem')).toContain('First answer the question')
    expect(await shown(`#spent, ${KEPT}`)).toEqual(['ε = 0 of 5 spent'])

    await press('No, a column names the person')
    expect(await focused()).toBe('unit')
    await set({ unit: 'Each amount' })
    await press('Choose privately')
    expect(await textOf('#choice-problem')).toContain('chosen twice')
    await set({ unit: 'Each user_id' })
    expect(await textOf('#ask-unit, .problem, #choice')).toBe('')

    // Bounds are found in so few rows once in 10⁶ runs.
    await press('Choose privately')
    expect(await shown('#choice, #spent')).toEqual([
      expect.stringMatching(/too few people.*spent ε = 0\.2/),
      'ε = 0.2 of 5 spent',
    ])
    await set({ upper: '10' })
    expect(await textOf('#choice')).toBe('')
  })

  test('a counted table of three columns is asked about, and any other can be called one', async () => {
    await load('city,year,cases\nOslo,2025,300\nOslo,2026,400\nBern,2025,400\n')
    expect(await textOf('#ask-counted')).toContain('Is this table already counted? “cases”')
    await press('Yes, it holds counts')
    expect(await textOf('#release-problem')).toContain('needs its “Groups to publish”')
    await set({ keys: 'Bern\nOslo', cap: '2', epsilon: 'max' })
    // As above, once in 10¹⁰ runs.
    expect(await chartOf()).toEqual([
      ['Bern', '400', near(400, 10)],
      ['Oslo', '700', near(700, 10)],
    ])

    await load('count,city\n7,Oslo\n4,Oslo\n')
    await press('No, each row is a record')
    expect(await shown('#ask-counted')).toEqual([])
    await press('No, a row counts many people')
    expect(await valuesOf('#statistic, #value, #column')).toEqual(['counted', 'count', 'city'])
  })
})

describe('the release', () => {
  test('by keyboard alone, the downloads hold just what the chart shows as released', async () => {
    await press(SAMPLE)
    expect(await shown('#backend, .question')).toEqual(['WebAssembly'])
    expect(await textOf('#explanation')).toMatch(/ε \(epsilon\).*the smaller it is.*The band/)
    await page.evaluate(() => {
      globalThis.reached = []
      addEventListener('focusin', ({ target }) => reached.push(target.id || target.textContent))
      document.getElementById('release-link').focus()
    })
    const tab = async (times) => {
      for (let time = 0; time < times; time++) await page.keyboard.press('Tab')
    }
    await tab(16)
    await page.keyboard.press('Home')
    await tab(1)
    await page.keyboard.press('Enter')
    await settled()
    await tab(10)
    expect((await page.evaluate(() => reached)).join(' ')).toBe(
      'release-link benchmark-link choose sample separator header footer encoding quotes decimal marker first ' +
        'statistic column unit keys epsilon release again your releases title Download CSV Download web page ' +
        'Download JSON Remove save-sample copy-code copy-command',
    )
    expect(await shown('#guarantee, #error, #stage, #spent')).toEqual([
      'ε = 0.01',
      '± 300',
      'Released',
      'ε = 0.01 of 5 spent',
    ])

    const chart = await chartOf()
    expect(chart.reduce((sum, [, truth]) => sum + numberOf(truth), 0)).toBe(1200)
    // All ten counts come through unchanged once in 10²³ runs.
    expect(chart.some(([, truth, released]) => truth !== released)).toBe(true)
    const rows = chart.map(([key, , released]) => [key, numberOf(released)])
    // A preview is never what is downloaded.
    await press('Preview again')
    expect(await chartOf()).not.toEqual(chart)
    const withIntervals = rows.map(([key, count]) => [key, count, count - 300, count + 300])
    expect((await download('Download CSV')).text).toBe(
      `key,count,count_lower,count_upper\n${withIntervals.join('\n')}\n`,
    )
    const result = parseRelease((await download('Download JSON')).text)
    expect([result.epsilon, Array.from(result.tables.result.rows(), Object.values)]).toEqual([0.01, rows])

    const sample = await download('Save the sample')
    await press('Copy the command')
    expect(await page.evaluate(() => navigator.clipboard.readText())).toContain(`tabulate - ${sample.name} `)
    expect(rowsOf(sample.text)).toHaveLength(1201)
  })

  test('each is kept, under a name of its own, through another reading, another file and a reload, with its web page', async () => {
    await press(SAMPLE, RELEASE)
    const first = await download('Download CSV')
    expect(first.name).toMatch(/^release-count-\d{8}T\d{9}Z\.csv$/)
    await set({ decimal: 'Comma', marker: 'NA' })
    // The file is closed while this one is being paid for.
    await page.evaluate(() => {
      const { add } = IDBObjectStore.prototype
      IDBObjectStore.prototype.add = function (...record) {
        IDBObjectStore.prototype.add = add
        document.getElementById('sample').click()
        return add.apply(this, record)
      }
    })
    await press(RELEASE)
    await page.locator(KEPT).nth(1).waitFor()
    expect((await download('Download CSV')).name).not.toBe(first.name)

    page.once('dialog', (dialog) => dialog.accept())
    await press('Remove')
    await page.locator(KEPT).nth(1).waitFor({ state: 'detached' })
    await reload()
    await page.locator(KEPT).waitFor()
    expect(await textOf('#spent')).toBe('ε = 0.4 of 5 spent')
    expect(await shown(KEPT)).toEqual([expect.stringMatching(/count by “transport”.*error is ± 15\./)])
    expect(await download('Download CSV')).toEqual(first)
    await set({ title: 'Trips & <b>' })
    const { name, text } = await download('Download web page')
    expect(name).toBe(first.name.replace('.csv', '.html'))
    expect(text).toBe(toHtml(parseRelease((await download('Download JSON')).text), { title: 'Trips & <b>' }))
  })

  test('a second click that comes after the first was served spends nothing', async () => {
    await press(SAMPLE)
    await set({ unit: 'Each household', statistic: 'sum' })
    for (const [id, spent] of [
      ['choose-cap', 0.2],
      ['choose-bounds', 0.4],
      ['release', 0.6],
    ]) {
      for (let click = 0; click < 2; click++) {
        await page.click(`#${id}`, { force: true })
        await settled()
      }
      expect(await textOf('#spent')).toBe(`ε = ${spent} of 5 spent`)
    }
    await press('Preview again')
    await page.dblclick('#release', { delay: 75 })
    await settled()
    expect([await textOf('#spent'), (await shown(KEPT)).length]).toEqual(['ε = 0.8 of 5 spent', 2])
  })

  test('keys that hold HTML or formulas stay text, a rare key is withheld, and nothing is sent', async () => {
    const requests = []
    const note = (request) => /^blob:|\/icon\.svg$/.test(request.url()) || requests.push(request.url())
    page.on('request', note)
    onTestFinished(() => void page.off('request', note))
    const keys = ['-5', '__proto__', '</th><img src=x onerror="document.title=1">', '<b>bold</b> &amp;', '=1+1', 'a;=1']
    const rows = [...keys.flatMap((key) => Array(50).fill([key])), ['one person']]
    await load(Papa.unparse([['<i>page</i>'], ...rows], { quotes: true }), '<u>file.csv')
    const markup = () => page.locator('main :is(img, b, u, :not(.epsilon) > i)').count()
    expect([await textOf('#file-problem li'), await markup()]).toEqual([expect.stringContaining('<i>page</i>'), 0])
    await press('Yes, it names the columns', ONE_ROW_EACH)
    await set({ epsilon: 'max' })
    await press(RELEASE)

    // The rare key is released with probability under δ.
    expect(await chartOf()).toEqual([...keys.map((key) => [key, '50', near(50, 10)]), ['one person', '1', 'withheld']])
    expect(await shown('#guarantee, #key-name')).toEqual(['ε = 5, δ = 1e-6', '<i>page</i>'])
    expect(await markup()).toBe(0)
    const published = rowsOf((await download('Download CSV')).text).map(([key]) => key)
    expect(published.toSorted()).toEqual(['key', ...keys.with(4, "'=1+1")].sort())
    expect((await download('Download JSON')).text).not.toMatch(/one person|page/)
    expect(await textOf('#reproduce')).not.toMatch(/one person|bold/)
    expect(requests).toEqual([])
    // The policy binds the worker too, which holds the data.
    const fetchOwnPage = (own) =>
      fetch(own).then(
        ({ status }) => status,
        ({ name }) => name,
      )
    for (const scope of [page, page.workers().at(-1)]) expect(await scope.evaluate(fetchOwnPage, url)).toBe('TypeError')
  })

  test('an empty release is explained before anything is spent, and again above its download', async () => {
    // Each key is released with probability under δ.
    await load('city\nOslo\nBern\n')
    expect(await textOf('#empty')).toMatch(/^No key reached .* would have no rows\. List the groups/)
    await press(ONE_ROW_EACH, RELEASE)
    expect(await textOf(KEPT)).toContain('spent ε = 0.2, and has no groups')
    await set({ keys: 'Oslo' })
    expect(await textOf('#empty')).toBe('')
  })

  test('a median states the step of its grid, and a mean of no rows is no figure', async () => {
    await load(`team,salary\n${lines(2000, (at) => `a,${52_300 + (at % 50)}`)}`)
    await press(ONE_ROW_EACH)
    await set({ keys: 'a\nb', statistic: 'median', epsilon: '12' })
    expect(await textOf('#release-problem')).toMatch(/^Give a lowest and a highest value/)
    await set({ lower: '0', upper: '200000' })
    const [error, step] = /^± \d+ rows, in steps of ([\d,]+)$/.exec(await textOf('#error'))
    expect(await textOf('#notes')).toContain(`by up to ${numberOf(step) / 2},`)
    // Another point is picked less than once in 10¹⁰⁰ runs.
    expect((await chartOf())[0]).toEqual(['a', '52,325', near(52_325, numberOf(step) / 2)])
    await press(RELEASE)
    expect(await textOf(KEPT)).toContain(error)

    // Each empty group passes for a full one less than half of the time, so all 29 do less than once in 10⁸ runs.
    await set({ keys: lines(30, (at) => (at ? `none ${at}` : 'a')), statistic: 'mean' })
    expect((await chartOf()).map((row) => row.slice(1))).toContainEqual(['no rows', 'too few'])
    expect(await textOf('#chart')).not.toContain('NaN')
  })

  test('the cap and the bounds are chosen privately from the listed groups, and the budget pays', async () => {
    const listed = lines(4800, (at) => `${'abcd'[at % 4]},${300 + (at % 100)},p${at % 1600}`)
    await load(`city,amount,user\n${listed}${lines(12_000, (at) => `other,9000,q${at % 600}`)}`)
    await set({ keys: 'a\nb\nc\nd', statistic: 'mean', unit: 'Each user', lower: '', epsilon: 'min' })
    await press('Choose privately')
    await page.click('#choose-cap')
    await settled()
    // An empty range passes for a full one once in 10⁶ runs, and the cap misses far more seldom.
    expect(await valuesOf('#cap, #lower')).toEqual([expect.stringMatching(/^(256|128|64|32|16|8|4)$/), '3'])
    expect(numberOf((await valuesOf('#upper'))[0])).toBeLessThan(9000)
    expect(await textOf('#spent')).toBe('ε = 0.4 of 5 spent')
    expect(await textOf('#code')).toContain('maxContributions: 3,')
  })
})

describe('the budget', () => {
  test('refuses what does not fit, and can be started again with the old total in sight', async () => {
    await press(SAMPLE)
    await set({ epsilon: 'max' })
    await press(RELEASE)
    expect(await textOf('#spent')).toBe('ε = 5 of 5 spent')
    expect(await textOf('#storage')).toContain('cleared storage, starts afresh')
    await set({ unit: 'Each household', epsilon: '8' })
    await press('Choose privately')
    expect(await shown('#choice, #choice-problem')).toEqual(['', expect.stringContaining('too little left')])
    await press(RELEASE)
    expect(await textOf('#budget-problem')).toContain('too little left')
    expect([await textOf('#stage'), (await shown(KEPT)).length]).toEqual(['Preview', 1])

    await press('Start a new budget')
    expect(await textOf('.problem')).toBe('')
    await press(RELEASE, SAMPLE)
    expect(await shown('#spent, #renew')).toEqual(['ε = 0.2 of 5 spent, and ε = 5 in earlier budgets'])
    await load('city\nOslo\n')
    expect(await textOf('#spent')).toBe('ε = 0 of 5 spent')
  })
})

describe('the page', () => {
  test('after Back, the controls match what is drawn', async () => {
    await press(SAMPLE)
    await set({ separator: 'Comma', epsilon: 'max', statistic: 'sum', column: 'district', unit: 'Each household' })
    await page.goto(`${url}other.html`)
    await page.goBack()
    await settled()
    const [statistic, column, unit, keys, stop] = await valuesOf('#statistic, #column, #unit, #keys, #epsilon')
    expect([await textOf('#key-name'), Object.keys(await truthsOf()).join('\n')]).toEqual([column, keys])
    const plan = JSON.parse((await textOf('#command')).split('\n').slice(2, -1).join(''))
    expect([Object.keys(plan.tables.result.measures), plan.unit ?? '']).toEqual([[statistic], unit])
    expect(plan.epsilon).toBe({ 8: 0.2, 16: 5 }[stop])
    expect(await textOf('#guarantee')).toBe(`ε = ${plan.epsilon}`)
  })

  test('shows long keys and long sums in full, on a desktop and at 320 px, and follows dark mode', async () => {
    await page.emulateMedia({ colorScheme: 'dark' })
    onTestFinished(() => page.emulateMedia({ colorScheme: null }))
    const long = 'w'.repeat(300)
    await load(`${long},amount\n${long}x,1\nNorthampton,123456789012345\nNorthampton,1\n`, `${long.slice(200)}.csv`)
    await set({ keys: `Northampton\n${long}x`, statistic: 'sum', lower: '0', upper: '2e14' })
    await press(ONE_ROW_EACH, RELEASE)
    expect(await shown('#bars th')).toEqual(['Northampton', `${long}x`])
    for (const width of [1200, 320]) {
      await page.setViewportSize({ width, height: 640 })
      const layout = await page.evaluate(() => {
        const [name, , ...figures] = document.querySelector('#bars tr').cells
        const linesIn = (cell) => {
          const range = new Range()
          range.selectNodeContents(cell)
          return range.getClientRects().length
        }
        const longKey = document.querySelector('#bars tr:last-child th')
        return {
          width: document.documentElement.scrollWidth,
          lines: [name, ...figures].map(linesIn),
          hidden: [longKey.scrollWidth - longKey.clientWidth, longKey.scrollHeight - longKey.clientHeight],
        }
      })
      expect(layout).toEqual({ width, lines: [1, 1, 1], hidden: [0, 0] })
    }
    const background = await page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor)
    expect(Math.max(...background.match(/\d+/g).map(Number))).toBeLessThan(50)
  })

  test('stops the benchmark, and runs it again to the ratio of the kernel to JavaScript', async () => {
    await page.click('#benchmark-link')
    onTestFinished(() => page.click('#release-link'))
    const [worker] = await Promise.all([page.waitForEvent('worker'), page.click('#run')])
    await Promise.all([worker.waitForEvent('close'), press('Stop')])
    expect(await shown('#progress, #benchmark-problem, #timings')).toEqual(['Stopped.', '', ''])

    // Nothing here is judged by its speed, so short batches will do.
    await page.evaluate(() => {
      const { postMessage } = Worker.prototype
      Worker.prototype.postMessage = function (request) {
        Worker.prototype.postMessage = postMessage
        this.postMessage({ ...request, length: 2 ** 18, rounds: 1 })
      }
    })
    await press('Run the benchmark')
    await page.locator('#run:not([aria-disabled])').waitFor()
    expect(await shown('#benchmark-problem, #release-view')).toEqual([''])
    const [rows, ratios] = [await cellsOf('#timings tbody tr'), await shown('.ratio')]
    expect([rows.length, ratios.length]).toEqual([12, 3])
    for (const [chart, text] of ratios.entries()) {
      const [js, wasm] = [1, 2].map((row) => numberOf(rows[4 * chart + row][2]))
      // All three figures are rounded.
      expect(numberOf(/at ([\d.,]+)× the speed of exact JavaScript/.exec(text)[1]) / (js / wasm)).toEqual(near(1, 0.15))
    }
    expect(await textOf('#benchmark-view')).not.toMatch(/Array|into out|floor|scale/)
  })

  test('works from a folder, and where storage is denied says that the budget and releases last only as long as it', async () => {
    const script = await page.addInitScript(() => {
      IDBFactory.prototype.open = () => {
        throw new DOMException('Access is denied.', 'SecurityError')
      }
    })
    onTestFinished(() => script.dispose())
    await page.goto(pathToFileURL(join(folder, 'index.html')).href)
    await settled()
    expect(await shown('#no-storage, #storage')).toEqual([expect.stringContaining('denies the page storage')])
    await press(RELEASE, SAMPLE)
    expect(await textOf(KEPT)).toContain('Download it before you leave')
    expect((await download('Download CSV')).text).toContain('Ferry')
    expect(await textOf('#spent')).toBe('ε = 0.2 of 5 spent')

    await page.click('#benchmark-link')
    await page.click('#run')
    expect(await textOf('#benchmark-problem')).toContain('Serve the page over HTTP')
  })
})
