import { gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { countsIn } from '../../demo/page/counted-table.js'
import { lines, open, settingsOf } from './worker.js'

const CLEAN = 'user,city\nann,Zürich\nbob,"Paris, TX"\ncid,\n'

/** Gives the true count of each key, with each column in turn as the key. */
async function read(contents, reading = {}) {
  const { opened, preview } = await open(contents, reading)
  const columns = []
  let rows = 0
  for (const key of opened.names) {
    const { bars, diagnostics } = await preview(settingsOf({ columns: { key } }))
    columns.push(Object.fromEntries(bars.map(({ key, truth }) => [key, truth])))
    rows = diagnostics.rows
  }
  return { names: opened.names, columns, rows }
}

const problemOf = (work) =>
  work.then(
    () => expect.unreachable('it was read with no message'),
    ({ fields }) => fields,
  )

/** Reads the file, and meets each question with the next answer, which is matched by its label. */
async function answering(contents, labels, work = read) {
  const reading = {}
  for (const label of labels) {
    const { answers, message } = await problemOf(work(contents, reading))
    const answer = answers.find((one) => one.label.includes(label))
    expect(answer, `${message} ${JSON.stringify(answers)}`).toBeDefined()
    Object.assign(reading, answer.reading)
  }
  return work(contents, reading)
}

const WHOLE = {
  names: ['user', 'city'],
  columns: [
    { ann: 1, bob: 1, cid: 1 },
    { Zürich: 1, 'Paris, TX': 1 },
  ],
  rows: 3,
}
const utf16 = (text) => Buffer.from(text, 'utf16le')

test.each([
  ['a clean file', CLEAN],
  ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['UTF-16', utf16(`\ufeff${CLEAN}`)],
  ['big-endian UTF-16', utf16(`\ufeff${CLEAN}`).swap16()],
  ['gzip', gzipSync(CLEAN)],
  ['semicolons, declared as Excel does', 'sep=;\nuser;city\nann;Zürich\nbob;Paris, TX\ncid;'],
  ['tabs and padding', 'user \t city\nann\t Zürich \nbob\tParis, TX\ncid\t\n'],
  ['comments', `# made today, by hand\n\n${CLEAN}`],
  ['empty rows', CLEAN.replace('bob', '\n,\n  \nbob')],
  ['a separator at the end of each line', CLEAN.replaceAll('\n', ',\n')],
])('%s is read with no question', async (_, file) => {
  expect(await read(file)).toEqual(WHOLE)
})

describe('a question', () => {
  test.each([
    ['a title', `Visits\n${CLEAN}`, ['line 2 is the header']],
    ['titles and an empty line', `Visits\nby city\n\n${CLEAN}`, ['line 4 is the header']],
    ['two files joined', CLEAN.replace('bob', 'user,city\nbob'), ['Yes, it names']],
    ['Windows-1252', Buffer.from(CLEAN, 'latin1'), ['Western']],
    ['UTF-16 with no BOM', utf16(CLEAN), ['UTF-16']],
    ['a footer', `${CLEAN}Source: a survey\n`, ['leave it out']],
    ['a footer of two lines, with CR', `${CLEAN}\nSource: a, b, c\n,\nMade today\n\n`.replaceAll('\n', '\r'), ['them']],
    ['a footer in UTF-16', utf16(`\ufeff${CLEAN}Source: a survey`).swap16(), ['leave it out']],
    ['a title and a footer', `Visits\n\n${CLEAN}Source: a, b, c\n`, ['line 3 is', 'leave it out']],
  ])('settles %s', async (_, file, labels) => {
    expect(await answering(file, labels)).toEqual(WHOLE)
  })

  const TOWNS = { 'Austin, TX': 40, Bern: 30, Oslo: 30 }
  const towns = Object.entries(TOWNS).map(([town, rows]) => `${town}\n`.repeat(rows))
  test.each([
    ['a header', `Wohnort\n${towns.join('')}`, ['Yes, it names']],
    ['a header, and the commas come late', `Wohnort\n${towns.toReversed().join('')}`, ['Yes, it names']],
    ['no header', towns.join(''), ['no header', 'one value']],
    ['no header, and the commas come late', towns.toReversed().join(''), ['no header']],
  ])('keeps every row of one column with commas and %s', async (_, file, labels) => {
    expect((await answering(file, labels)).columns).toEqual([TOWNS])
  })

  test.each([
    ['is repeated far below', `flu,f\n${'cold,m\n'.repeat(300)}flu,f\n`, 302],
    ['shares a value with a row', 'flu,ann\ncold,bob\nflu,cid\n', 3],
    ['holds a number', 'ann,23\nbob,31\n', 2],
    ['holds a date', 'ann,2026-01-02\nbob,2026-01-03\n', 2],
    ['holds an e-mail address', 'ann@example.com,flu\nbob@example.com,cold\n', 2],
  ])('saves a first row that %s', async (_, file, rows) => {
    expect((await answering(file, ['no header'])).rows).toBe(rows)
  })

  test('settles quotes that span lines, either way', async () => {
    const file = 'user,note\nann,"a\nbob,b\ncid,c"\ndan,d\n'
    expect((await answering(file, ['One row'])).rows).toBe(2)
    expect((await answering(file, ['Several'])).rows).toBe(4)
    expect((await answering('user,note\nann,"a\nbob,b\n', ['plain text'])).rows).toBe(2)
  })

  const sumOf = (statistic) => async (file, reading) => {
    const settings = settingsOf({ statistic, columns: { key: 'city', value: 'amount' }, publicKeys: ['Oslo'] })
    return (await (await open(file, reading)).preview(settings)).bars[0].truth
  }
  test.each([
    ['a decimal mark', 'sum', 'city;amount\nOslo;1,250\nOslo;2\n', 'A comma', 3.25],
    ['a footer that is no number', 'sum', 'city,amount\nOslo,1\nOslo,2\nSource: a, b\n', 'leave it out', 3],
    ['a last row of totals', 'counted', 'city,sex,amount\nOslo,f,1\nOslo,m,2\nOslo,Total,3\n', 'leave it out', 3],
  ])('settles %s once the numbers are read', async (_, statistic, file, label, sum) => {
    expect(await answering(file, [label], sumOf(statistic))).toBe(sum)
  })
})

test('lines that repeat a header which the user chose are owned up to, and so is a last row of totals', async () => {
  expect((await open('flu,f\ncold,m\nflu,f\n', { header: 1 })).opened.repeatsHeader).toBe(true)
  const { opened, preview } = await open('city,amount\nOslo,1\nTotal,1\n')
  const { warnings } = await preview(settingsOf({ columns: { key: 'city' } }))
  expect([opened.repeatsHeader, warnings]).toEqual([false, [expect.stringContaining('leave it out with “Footer”')]])
})

test.each([
  ['pandas', ',city\n0,Oslo\n1,Bern\n'],
  ['R', '"","city"\n"1","Oslo"\n"2","Bern"\n'],
])('the unnamed row numbers of %s do not make a row the header', async (_, file) => {
  const { names, columns } = await read(file)
  expect([names, columns[1]]).toEqual([['column 1', 'city'], { Oslo: 1, Bern: 1 }])
})

test.each([
  [
    'long questions',
    'How do you get to work, Why do you go that way\nI take the bus, It is the cheapest\nI walk there, It is good for me\n',
  ],
  ['long answers', 'id,answer\n1,I take the bus on most days.\n2,"I walk, if it is not raining too hard."\n'],
  ['many words between spaces', 'a b c d e f\ng h i j k l\nm n o p q r\n'],
])('a table of %s is not taken for prose', async (_, file) => {
  expect((await read(file)).rows).toBe(2)
})

test('a separator that is chosen overrules the look of prose', async () => {
  const file = 'comment\nWe met at the usual place on Monday.\nThen we all went home again for the night.\n'
  await expect(read(file)).rejects.toThrow('prose')
  expect((await read(file, { separator: '\t' })).rows).toBe(2)
})

test('under a wrong separator the file is one column', async () => {
  expect((await read('a,b\n1,2\n', { separator: ';' })).columns).toEqual([{ '1,2': 1 }])
})

test('columns of one name are told apart', async () => {
  expect(await read('a,A,a\n1,2,3\n')).toMatchObject({
    names: ['a', 'A (2)', 'a (3)'],
    columns: [{ 1: 1 }, { 2: 1 }, { 3: 1 }],
  })
})

test('a file of one column is read, and its keys stay text', async () => {
  expect((await read('code\n01\n1\n\n"a,b"\n')).columns).toEqual([{ '01': 1, 1: 1, 'a,b': 1 }])
})

const GOOD_ROWS = lines(40, (at) => `p${at},Oslo`)
test.each([
  ['', 'is empty'],
  ['user,city\n', 'no rows'],
  ['PK\x03\x04\0\0secret', 'Excel workbook'],
  ['{"city":"secret"}\n{"city":"secret"}\n', 'is JSON'],
  ['user,city\nann,"two\nsecret,lines"\n', 'Are lines 2 to 3 one row'],
  ['user,city\nann,Oslo\nbob,secret,secret\n', 'Line 3 has 3 fields'],
  ['user,city\nann,secret,secret\nbob,secret,secret\ncid,Oslo\n', 'Line 2 has 3 fields'],
  [`user,city\n${GOOD_ROWS}secret\n${GOOD_ROWS}`, 'Line 42 of the file has 1 field, too few'],
  [`user,city\n${GOOD_ROWS}a,secret,b\n${GOOD_ROWS}`, 'Line 42 of the file has 3 fields'],
  [`a\n${'1\n'.repeat(1e7 + 1)}`, 'ten million rows', { header: 1 }],
  ['\n<!DOCTYPE html>\n<title>secret</title>\n', 'a web page'],
  ['%PDF-1.7\nsecret\n', 'a PDF'],
  ['\x89PNG\r\n\x1a\n\0\0\0\rsecret', 'not text'],
  ['This is a secret note, and it is all on one line.', 'prose'],
  ['Notes\n\nWe met at the secret place on Monday, and\nthen we all went home again for the night.\n', 'prose'],
  [`a,b\n${'1,'.repeat(1e5)}`, 'Line 2 has 100001 fields'],
  ['# Title\nuser,city\nann,Oslo\nbob,"secret\n', 'Line 4 of the file opens a quote'],
  [Buffer.from('city\nsecr\xe9t\n', 'latin1'), 'not in UTF-8'],
  ['Report\n\ncity\nsecret\n', 'Is line 1 the header? Line 3 could be'],
  ['city\nsecret\n', 'has no header on line 9', { header: 9 }],
  ['city\nsecret\n', 'cannot be left out', { footer: 3 }],
  [gzipSync('city\nsecret\nsecret\n'), 'is compressed', { footer: 1 }],
  [`${'a,'.repeat(1001)}a\n${'1,'.repeat(1001)}1\n`, 'a thousand columns'],
])('a fault is named in the words of the page, and no value is quoted (case %#)', async (file, cause, reading = {}) => {
  const { message } = await problemOf(read(file, reading))
  expect(message).toContain(cause)
  expect(message).not.toMatch(/secret|headerLine|headerRows|\w: '|[gG]ive [a-z]+[.,]/)
})

test.each([
  ['city,visits\nOslo,700\nBern,400\n', 'visits', true],
  ['city,year,cases\nOslo,2025,7\nOslo,2026,9\nBern,2025,<5\n', 'cases', true],
  ['cases,city,year\n7,Oslo,2025\n9,Oslo,2026\n', 'cases', true],
  ['city,count,age\nOslo,7,30\nOslo,7,30\n', 'count', true],
  ['city,sex,age\nOslo,f,30\nOslo,f,41\n', 'age', false],
  ['user,age\nann,30\nbob,41\n', 'age', false],
  ['city,sex\nOslo,f\nBern,m\n', undefined, false],
])('a table that may be counted already is noticed (case %#)', async (file, column, isLikely) => {
  expect(countsIn((await open(file)).opened)).toEqual({ column, isLikely })
})
