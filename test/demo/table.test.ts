import { expect, test } from 'vitest'
import { readTable } from '../../demo/page/table.js'

const CLEAN = 'user,city\nann,Zürich\nbob,"Paris, TX"\ncid,\n'
const read = (file) => readTable(Buffer.from(file))

test.each([
  ['a clean file', CLEAN],
  ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16()],
  ['Windows-1252', Buffer.from(CLEAN, 'latin1')],
  ['decomposed accents', CLEAN.normalize('NFD')],
  ['semicolons, declared as Excel does', 'sep=;\nuser;city\nann;Zürich\nbob;Paris, TX\ncid;'],
  ['tabs and padding', 'user \t city\nann\t Zürich \nbob\tParis, TX\ncid\t\n'],
  ['titles and comments', `Visits,\n# made today, by hand\n\n${CLEAN}`],
  ['a title with a semicolon', `Visits; all of them\n\n${CLEAN}`],
  ['empty rows', CLEAN.replace('bob', '\n,\n  \nbob')],
  ['a separator at the end of each line', CLEAN.replaceAll('\n', ',\n')],
  ['two files joined', CLEAN.replace('bob', 'user,city\nbob')],
])('the playground reads %s', (_, file) => {
  expect(read(file)).toMatchObject({
    names: ['user', 'city'],
    columns: [
      ['ann', 'bob', 'cid'],
      ['Zürich', 'Paris, TX', null],
    ],
    rows: 3,
  })
})

test('a line that is not UTF-8 changes the spelling of no other', () => {
  const lines = [
    Buffer.from('city\rZürich\r'),
    Buffer.from('Zürich \x96 Nord\r', 'latin1'),
    Buffer.from('Łódź\r\ufffd'),
  ]
  expect(read(Buffer.concat(lines)).columns).toEqual([['Zürich', 'Zürich – Nord', 'Łódź', '\ufffd']])
})

test.each([
  ['pandas', ',city\n0,Oslo\n1,Bern\n'],
  ['R', '"","city"\n"1","Oslo"\n"2","Bern"\n'],
])('the unnamed row numbers of %s do not make a row the header', (_, file) => {
  const { names, columns } = read(file)
  expect([names, columns[1]]).toEqual([
    ['column 1', 'city'],
    ['Oslo', 'Bern'],
  ])
})

test('a file of one column is read, and its keys stay text', () => {
  expect(read('code\n01\n1\n\n"a,b"\n').columns).toEqual([['01', '1', 'a,b']])
})

test.each([
  ['', 'no header'],
  ['user,city\n', 'no rows'],
  ['PK\x03\x04\0\0secret', 'not plain text'],
  ['{"city":"secret"}\n{"city":"secret"}\n', 'It is JSON'],
  ['user,city\nann,"two\nlines"\nsecret\n', 'Line 4 has 1 field, but the header on line 1 has 2.'],
  ['user,city\nann,Oslo\nbob,secret,secret\n', 'Line 3 has 3 fields'],
  ['user,city\nann,secret,secret\nbob,secret,secret\ncid,Oslo\n', 'Line 2 has 3 fields'],
  ['user,city\nann\nsecret,secret\ncid,Oslo\n', 'Line 2 has 1 field'],
  [`a,b\n${'\n'.repeat(2e6)}`, 'two million lines'],
  [`a,b\n${'1,'.repeat(1e5)}`, 'characters on line 2'],
  ['Title\nuser,city\nann,Oslo\nbob,"secret\n', 'Line 4 has a quote'],
  ['city\nOslo\nsecret, TX\nParis\n', 'Line 3 has 2 fields'],
  ['Report\n\ncity\nsecret\n', 'Line 1 or line 3 could be its header'],
  [`${'a,'.repeat(1001)}a\n${'1,'.repeat(1001)}1\n`, 'a thousand columns'],
])('a fault is named, and no value is quoted (case %#)', (file, cause) => {
  expect(() => read(file)).toThrow(cause)
  expect(() => read(file)).not.toThrow('secret')
})
