import fc from 'fast-check'
import { expect, test } from 'vitest'
import { roomFor } from '../../src/cli/release/room.js'
import { toCsv, toHtml } from '../../src/files.js'
import { histogram, parseRelease, tabulate } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { releaseBehind } from '../../src/write/html.js'
import { formatFor } from '../../src/write/page/labels.js'
import { jsonOfPage } from '../../src/write/page/stored.js'
import { EVERY_KIND, HOSTILE, hostileRelease, ROWS, released } from './pages.js'

const textOf = (markup) => markup.replace(/<[^>]*>/g, ' ').replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
const rowsOf = (page) =>
  (page.match(/<tr><th scope="row".*/g) ?? []).map((row) => textOf(row).trim().replace(/ +/g, ' '))
const counts = (options, rows, page = {}) =>
  toHtml(
    histogram({ epsilon: 1e9, rowIsUnit: true, ...options })
      .add(rows)
      .release(),
    page,
  )

test('a page has each row with its interval, and the JSON of the release', () => {
  const result = histogram({ epsilon: 1, rowIsUnit: true, by: { shop: ['a', 'b'] } })
    .add(ROWS)
    .release()
  for (const beta of [0.05, 0.001]) {
    const page = toHtml(result, { intervals: beta })
    const expected = [...result.rows()].map(({ shop, value }, row) => {
      const { lower, upper } = result.interval(row, { beta })
      return `${shop} ${value} ${lower} to ${upper}`
    })
    expect(rowsOf(page)).toEqual(expected)
    expect(page).toContain(`${100 - 100 * beta}% interval`)
    expect(JSON.parse(jsonOfPage(page) as string)).toEqual(result.toJSON())
  }
})

test('a page is the same from a stored release, and so holds nothing more than that does', () => {
  const result = released(EVERY_KIND)
  const page = toHtml(result)
  expect(toHtml(parseRelease(jsonOfPage(page) as string))).toBe(page)
  expect(page).not.toMatch(/NaN|undefined|Infinity%|\[object/)
})

test('the methods note states the unit, the guarantee, the caps, the thresholds and the reach of the intervals', () => {
  const result = released(EVERY_KIND)
  const text = textOf(toHtml(result))
  for (const phrase of [
    'Each "user" in the data',
    'ε = 5, δ = 1e-6',
    'keeps at most 2 rows',
    '"spend" is clipped to between 0 and 50',
    `noisy count is at least ${result.tables.found.threshold}`,
    'Rows where count is below 3 are left out',
    'It does not cover what the caps and bounds cut off',
    'the rank of one median is off by at most',
    'rounded to a step of 0.5',
    'except that "Other" has its own count',
    'fitted to agree',
  ]) {
    expect(text).toContain(phrase)
  }
  expect(text).not.toContain('Treat this page as private')
  expect(counts({ by: {} }, ROWS)).toContain('Treat this page as private')
})

test('time and running counts get lines, and keys get bars', () => {
  const sections = toHtml(released(EVERY_KIND)).split('<section').slice(1, -1)
  const drawn = sections.map((section) => [section.includes('class="plot"'), section.includes('class="bar"')].join())
  expect(drawn).toEqual(['false,false', 'false,true', 'true,false', 'true,false', 'false,true', 'false,true'])
})

test('a line runs through the released values, and breaks where a row is hidden', () => {
  const by = { at: { time: 'day', from: '2026-01-01', to: '2026-01-06' } }
  const at = [1, 1, 2, 2, 2, 2, 4, 5, 5, 5].map((day) => `2026-01-0${day}`)
  expect(counts({ by }, { at })).toContain('class="line s0" d="M0 50L25 0L50 100L75 75L100 25"')
  expect(counts({ by, hideBelow: 1 }, { at })).toContain('class="line s0" d="M0 50L25 0M75 75L100 25"')
})

test('bars start at zero, on either side of it', () => {
  const sum = { column: 'x', lower: -10, upper: 10 }
  const page = counts({ by: { k: ['a', 'b'] }, sum }, { k: ['a', 'b'], x: [-1, 3] })
  expect(page.match(/<rect[^>]*width="[^"]*"/g)).toEqual([
    '<rect x="0%" width="25.00%"',
    '<rect x="25%" width="75.00%"',
  ])
})

test('a long table is cut and says so: in order, or to its largest rows where keys were found', () => {
  const k = [...'aabbbbcccdd']
  const listed = counts({ by: { k: [...'abcd'] } }, { k }, { maxRows: 2 })
  expect(rowsOf(listed)).toEqual(['a 2 2 to 2', 'b 4 4 to 4'])
  expect(listed).toContain('Of 4 rows, the table shows the first 2.')
  const found = counts({ by: { k: 'unknown' }, delta: 1e-6 }, { k }, { maxRows: 3 })
  expect(rowsOf(found)).toEqual(['b 4 4 to 4', 'c 3 3 to 3', 'a 2 2 to 2'])
  expect(found).toContain('the 3 with the largest count')
  expect(toCsv(parseRelease(jsonOfPage(found) as string) as never)).toContain('d,2')
  expect(counts({ by: { k: 'unknown' }, delta: 1e-6 }, { k: ['a'] })).toContain('No row reached the threshold')
})

test('the mean of an empty cell is a dash', () => {
  const page = counts(
    { by: { k: ['a'] }, mean: { column: 'x', lower: 0, upper: 1 }, epsilon: 1, entropy: insecureSeededEntropy(1) },
    { k: ['b'], x: [1] },
  )
  expect(rowsOf(page)).toEqual(['a –'])
})

test('a written interval holds the exact one', () => {
  const number = fc.double({ min: -1e9, max: 1e9, noNaN: true })
  fc.assert(
    fc.property(number, fc.double({ min: 1e-4, max: 1e6, noNaN: true }), (value, error) => {
      const interval = { lower: value - error, upper: value + error }
      const [lower, upper] = formatFor([{ value, interval }])
        .interval(interval)
        .replaceAll(',', '')
        .split(' to ')
        .map(Number)
      const slack = Math.abs(value) * 1e-15
      return lower <= interval.lower + slack && upper >= interval.upper - slack
    }),
    { seed: 1 },
  )
})

test('keys, names and titles stay text, in the page and in its JSON', () => {
  const result = hostileRelease()
  const page = toHtml(result, { title: HOSTILE.join(' ') })
  expect(page.match(/<\/?script|<!--|<img|<iframe|\u202e/gi)).toEqual(['<script', '</script'])
  expect(page.replace(/="[^"]*"/g, '').match(/<[^>]*\bon\w+/g)).toBeNull()
  for (const key of HOSTILE.slice(0, -1)) expect(textOf(page)).toContain(key)
  expect(JSON.parse(jsonOfPage(page) as string)).toEqual(result.toJSON())
})

test('no page is larger than the room that is taken for it', () => {
  const days = { time: 'day', from: '2020-01-01', to: '2027-01-01' }
  const huge = { column: 'spend', lower: -1e14, upper: 1e14 }
  const results = [
    released(EVERY_KIND),
    hostileRelease(),
    histogram({ epsilon: 1e-3, rowIsUnit: true, by: { at: days, shop: [...'abcdefg'] }, sum: huge })
      .add(ROWS)
      .release(),
    histogram({ epsilon: 1, rowIsUnit: true, by: { shop: ['<'.repeat(5000), '"'], user: { count: 99 } } }).release(),
  ]
  for (const result of results) {
    const options = { title: '<'.repeat(9000) }
    const [room] = roomFor(releaseBehind(result).plan, { ...options, format: 'html' })
    const bytes = Buffer.byteLength(toHtml(result, options))
    expect(bytes).toBeLessThan(room)
    expect(bytes).toBeGreaterThan(room / 6)
  }
})

test('anything but a whole result is refused, and so are wrong options', () => {
  const result = released(EVERY_KIND)
  for (const wrong of [undefined, {}, result.toJSON(), result.tables.total, tabulate(EVERY_KIND as never)]) {
    expect(() => toHtml(wrong as never)).toThrow(expect.objectContaining({ code: 'INVALID_INPUT' }))
  }
  expect(() => toHtml(result, { titel: '' } as never)).toThrow('Did you mean "title"?')
  for (const wrong of [{ title: 1 }, { intervals: 0.95 }, { maxRows: 0 }]) {
    expect(() => toHtml(result, wrong as never)).toThrow(expect.objectContaining({ code: 'INVALID_OPTION' }))
  }
})
