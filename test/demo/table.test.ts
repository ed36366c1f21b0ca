import { expect, test } from 'vitest'
import { ColumnCache } from '../../demo/worker/columns.js'
import { openFile } from '../../demo/worker/open.js'

const CLEAN = 'user,city\nann,Zürich\nbob,"Paris, TX"\ncid,\n'

/** Reads each column in turn, as the key. */
async function read(contents, reading = {}) {
  const file = new File([Buffer.from(contents)], 'it')
  const opened = await openFile(file, reading)
  const cache = new ColumnCache(file, opened, () => {})
  const columns = []
  for (const key of opened.names) {
    const { batches } = await cache.read({ columns: { key }, publicKeys: [] })
    columns.push(batches.flatMap((batch) => batch.key))
  }
  return { names: opened.names, columns, rows: columns[0].length }
}

test.each([
  ['a clean file', CLEAN],
  ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16()],
  ['semicolons, declared as Excel does', 'sep=;\nuser;city\nann;Zürich\nbob;Paris, TX\ncid;'],
  ['tabs and padding', 'user \t city\nann\t Zürich \nbob\tParis, TX\ncid\t\n'],
  ['comments', `# made today, by hand\n\n${CLEAN}`],
  ['empty rows', CLEAN.replace('bob', '\n,\n  \nbob')],
  ['a separator at the end of each line', CLEAN.replaceAll('\n', ',\n')],
  ['two files joined', CLEAN.replace('bob', 'user,city\nbob')],
])('the playground reads %s', async (_, file) => {
  expect(await read(file)).toMatchObject({
    names: ['user', 'city'],
    columns: [
      ['ann', 'bob', 'cid'],
      ['Zürich', 'Paris, TX', null],
    ],
    rows: 3,
  })
})

test.each([
  ['pandas', ',city\n0,Oslo\n1,Bern\n'],
  ['R', '"","city"\n"1","Oslo"\n"2","Bern"\n'],
])('the unnamed row numbers of %s do not make a row the header', async (_, file) => {
  const { names, columns } = await read(file)
  expect([names, columns[1]]).toEqual([
    ['column 1', 'city'],
    ['Oslo', 'Bern'],
  ])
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
  expect((await read('a,b\n1,2\n', { separator: ';' })).columns).toEqual([['1,2']])
})

test('columns of one name are told apart', async () => {
  expect(await read('a,A,a\n1,2,3\n')).toMatchObject({ names: ['a', 'A (2)', 'a (3)'], columns: [['1'], ['2'], ['3']] })
})

test('a file of one column is read, and its keys stay text', async () => {
  expect((await read('code\n01\n1\n\n"a,b"\n')).columns).toEqual([['01', '1', 'a,b']])
})

test.each([
  ['', 'is empty'],
  ['user,city\n', 'no rows'],
  ['PK\x03\x04\0\0secret', 'Excel workbook'],
  ['{"city":"secret"}\n{"city":"secret"}\n', 'It is JSON'],
  ['user,city\nann,"two\nlines"\nsecret\n', 'Lines 2 to 3 of the file are ambiguous'],
  ['user,city\nann,Oslo\nbob,secret,secret\n', 'Line 3 of the file has 3 fields'],
  ['user,city\nann,secret,secret\nbob,secret,secret\ncid,Oslo\n', 'Line 2 of the file has 3 fields'],
  ['user,city\nann\nsecret,secret\ncid,Oslo\n', 'Line 2 of the file has 1 field'],
  [`a\n${'1\n'.repeat(1e7 + 1)}`, 'ten million rows'],
  ['\n<!DOCTYPE html>\n<title>secret</title>\n', 'a web page'],
  ['%PDF-1.7\nsecret\n', 'a PDF'],
  ['\x89PNG\r\n\x1a\n\0\0\0\rsecret', 'not text'],
  ['This is a secret note, and it is all on one line.', 'prose'],
  ['Notes\n\nWe met at the secret place on Monday, and\nthen we all went home again for the night.\n', 'prose'],
  [`a,b\n${'1,'.repeat(1e5)}`, 'Line 2 of the file has 100001 fields'],
  ['# Title\nuser,city\nann,Oslo\nbob,"secret\n', 'Line 4 of the file opens a quote'],
  [Buffer.from('city\nsecr\xe9t\n', 'latin1'), 'Line 2 of the file is not valid UTF-8'],
  ['Report\n\ncity\nsecret\n', 'Line 1 and line 3 of the file could each be the header'],
  [`${'a,'.repeat(1001)}a\n${'1,'.repeat(1001)}1\n`, 'a thousand columns'],
])('a fault is named, and no value is quoted (case %#)', async (file, cause) => {
  const reading = read(file)
  await expect(reading).rejects.toThrow(cause)
  await expect(reading).rejects.not.toThrow('secret')
})
