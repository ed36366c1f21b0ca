import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { cells, command, EXACT, failure, scratch } from '../cli/command.js'

const NOISE = `noise --keys-are-public --by city --column visits --sensitivity 1 ${EXACT}`
const CLEAN = 'id,city,visits\n1,Zürich,12\n2,São Paulo,3400\n3,A – B,0\n'
const TRUTH = { Zürich: 12, 'São Paulo': 3400, 'A – B': 0 }
const western = (text) => Buffer.from(text.replaceAll('–', '\x96'), 'latin1')
const byteByByte = (bytes) => [...Buffer.from(bytes)].map((byte) => Buffer.of(byte))

const SAVED = {
  semicolons: CLEAN.replaceAll(',', ';'),
  tabs: CLEAN.replaceAll(',', '\t'),
  bars: CLEAN.replaceAll(',', ' | '),
  'runs of spaces': '  id   city  visits \n 1 Zürich\t12\n2  "São Paulo"   3400  \n3 "A – B" 0\n',
  'spaces before quotes': 'id, "city", visits\n"1, a", "Zürich", 12\n2, "São Paulo" , 3400\n3, A – B, 0\n',
  BOM: `\ufeff${CLEAN.replace('id', '"id"')}`,
  'UTF-16LE': Buffer.from(`\ufeff${CLEAN}`, 'utf16le'),
  'UTF-16BE': Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16(),
  CRLF: CLEAN.replaceAll('\n', '\r\n'),
  CR: CLEAN.replaceAll('\n', '\r'),
  'mixed line ends': CLEAN.replace('\n', '\r\n'),
  'no last line end': CLEAN.trimEnd(),
  'quoted line breaks': CLEAN.replace('visits', 'visits,"a\nnote"').replace('3400', '3400,"two\r\n""lines"""'),
  'blank rows': `\n${CLEAN.replace('\n2', '\n\n  \n,,\n2')},,,,\n\n`,
  'a title': `Report,,\n,,\n${CLEAN}`,
  'a title with a stray quote': `"Disks of 5 inches\n${CLEAN}`,
  'a title that names the columns': `Total visits by city\nMade on Monday\n\n${CLEAN}`,
  comments: `# Source: a, b; c\n# city visits\n${CLEAN}`,
  'a comment that names the columns': `# columns: id, city, visits\n${CLEAN}`,
  'a header in a comment': `# ${CLEAN}`,
  'group names above': `Place,,Count\n${CLEAN}`,
  "Excel's sep line": `sep=:\n${CLEAN.replaceAll(',', ':')}`,
  'case and spaces in the header': CLEAN.replace('city,visits', ' CITY ,Visits\u00a0'),
  'decomposed accents': CLEAN.normalize('NFD'),
  'trailing separators': CLEAN.replaceAll(/(\d)\n/g, '$1,,\n'),
  'two files joined': CLEAN.replace('\n2', '\n\ufeffid,city,visits\n2'),
  'grouped digits': CLEAN.replace('3400', '"3,400.0"'),
  'a decimal comma': CLEAN.replaceAll(',', ';').replace('3400', '3.400,00'),
  gzip: gzipSync(CLEAN),
  'gzip in two members': Buffer.concat([gzipSync(CLEAN.slice(0, 20)), gzipSync(CLEAN.slice(20))]),
}

describe('files as people save them', () => {
  test.for(Object.entries(SAVED))('%s', async ([, content]) => {
    expect(await cells([NOISE, [scratch().file('saved.csv', content)]])).toEqual(TRUTH)
    expect(await cells(NOISE, { input: byteByByte(content) })).toEqual(TRUTH)
  })

  test('runs of spaces with no quotes', async () => {
    expect(await cells(NOISE, { input: ' city   visits\n  a   1 \n \nb\t2\t\n' })).toEqual({ a: 1, b: 2 })
  })

  test('flags settle the separator, the encoding and the header', async () => {
    const input = Buffer.concat([
      Buffer.from('city~visits\ncity~visits\n'),
      Buffer.of(0xcc, 0xe8, 0xf0),
      Buffer.from('~4'),
    ])
    expect(await cells([NOISE, '--separator ~ --encoding windows-1251 --header-line 2'], { input })).toEqual({ Мир: 4 })
  })

  test('a header of two rows is joined, and either part will do', async () => {
    const input = '# note\nHome;Number of\ncity;visits\nOslo;5\n'
    const flags = `noise --keys-are-public --sensitivity 1 ${EXACT} --header-rows 2`
    expect(await cells([flags, ['--by', 'home city', '--column', 'Number of visits']], { input })).toEqual({ Oslo: 5 })
    expect(await cells([flags, '--by Home --column visits'], { input })).toEqual({ Oslo: 5 })
    const alias = [flags, '--by Home --column visits', ['--where', 'Number of>1']]
    expect(await failure(2, alias, { input })).toContain('the same column')
  })

  test('the exact spelling picks between columns that differ in case', async () => {
    expect(await cells(NOISE, { input: 'City,city,visits\na,b,1\n' })).toEqual({ b: 1 })
  })

  test('any table survives quoting and any cutting into chunks', async () => {
    const text = fc.string({ unit: fc.constantFrom(...'a1,;"\n é#😀'), maxLength: 6 }).map((inner) => `<${inner}>`)
    const table = fc.uniqueArray(fc.tuple(text, text, fc.nat()), { minLength: 1, selector: ([key]) => key })
    const property = fc.asyncProperty(table, fc.constantFrom(...',;\t '), fc.nat(40), async (rows, separator, size) => {
      const quoted = (field) => `"${String(field).replaceAll('"', '""')}"`
      const lines = [['city', 'note', 'visits'], ...rows].map((row) => row.map(quoted).join(separator))
      const bytes = Buffer.from(`${lines[0]}\n${lines.slice(1).join('\r\n')}`)
      const input = []
      for (let at = 0; at < bytes.length; at += size + 1) input.push(bytes.subarray(at, at + size + 1))
      expect(await cells([NOISE, '--quotes double'], { input })).toEqual(
        Object.fromEntries(rows.map(([key, , count]) => [key, count])),
      )
    })
    await fc.assert(property, { seed: 1, numRuns: 150 })
  })
})

test('lines are still numbered rightly far into a file', async () => {
  const plain = 'a,1\r\n'.repeat(40_000)
  const input = `city,visits\r\n${plain}"b\r\nc",1\r\n\r\n${plain}d,oops\r\n`
  expect(await failure(1, [NOISE, '--quotes double'], { input })).toContain('line 80005 ')
})

describe('no row changes how another is read', () => {
  test.for([
    ['other separators', ',', 'a;b;c;d;e|f|g\th,x,1'],
    ['the names of the columns', ',', 'a;city;visits;b,x,1'],
    ['a comment mark', ',', '#,x,1'],
    ['commas among spaces', ' ', 'a,b,c,d,e x 1'],
  ])('a row with %s', async ([, separator, row]) => {
    const lines = ['id,city,visits', '1,Zürich,12.000', '2,Oslo,7'].map((line) => line.replaceAll(',', separator))
    for (const place of [1, 2, 3]) {
      const input = lines.toSpliced(place, 0, row).flatMap((line) => [Buffer.from(line), Buffer.from('\n')])
      expect(await cells(NOISE, { input })).toEqual({ Zürich: 12, Oslo: 7, x: 1 })
    }
  })

  test.for(['visits,id,city', 'a,b,city,visits', 'city,visits', 'city;visits'])(
    '%s is never the header',
    async (row) => {
      await failure(1, NOISE, { input: `id,city,visits\n${row}\n1,2,3\n4,5,6\n` })
      await failure(1, NOISE, { input: `id city visits\n${row}\n1 2 3\n4 5 6\n` })
    },
  )

  test.for([
    ['a header that starts with #', '#id,city,n\ncity,,\n1,Oslo,2\n2,Oslo,3\n'],
    ['the same, and a short row', '#id,city,n\ncity\n1,Oslo,2\n2,Oslo,3\n'],
    ['rows that start with #', '#tag,city\n#a,Oslo\n#b,Oslo\n#c,city\n'],
    ['the same, in another order', '#tag,n,city\n#a,city,x\n#b,1,Oslo\n#c,1,Oslo\n'],
    ['decimal commas', '#n;id;city\n1;a,city,;b\n1,5;2,5;Oslo\n1,5;2,5;Oslo\n'],
    ['spaces', 'city id\ncity, ,\nOslo 1\nOslo 2\n'],
    ['spaces and decimal commas', 'city n\nx 1,city\nOslo 1,5\nOslo 2,5\n'],
  ])('with %s, a row that names the column does not pass for the header', async ([, input]) => {
    const args = `histogram --row-is-unit --by city --keys city=Oslo, ${EXACT}`
    expect(await failure(1, args, { input })).toMatch(/Line 1 and line \d .*--header-line/)
  })

  test.for([
    ['city\nid city\n1 Oslo\n2 Oslo\n', 2],
    ['City\n\nid  city  n\n1  Oslo  5\n2  Oslo  6\n', 3],
    ['city\nMade on Monday\nid city\n1 Oslo\n2 Oslo\n', 3],
    ['city\nMade on Monday\nid,city\n1,Oslo\n2,Oslo\n', 3],
  ])('the title of %j, which is the one name in use, stops the run', async ([input, line]) => {
    const args = `histogram --row-is-unit --by city --keys city=Oslo, ${EXACT}`
    expect(await failure(1, args, { input })).toMatch(new RegExp(`Line 1 and line ${line} .*--header-line`))
    expect(await cells([args, `--header-line ${line}`], { input })).toEqual({ Oslo: 2 })
  })

  test.for(['Mexico City\nOslo\nRome\n', 'Mexico City\nKansas City\nOslo\n', 'Oslo\nMexico City\n'])(
    'one column is still read where its values %j hold its name',
    async (rows) => {
      const args = `histogram --row-is-unit --by city --keys city=Oslo, ${EXACT}`
      expect(await cells(args, { input: `city\n${rows}` })).toEqual({ Oslo: 1 })
    },
  )

  test('whatever one row holds, the others are counted as without it, or the run fails', async () => {
    const field = fc
      .array(fc.constantFrom('city', 'city', '#', 'id', '1', ',', ';', ' ', '"'), { maxLength: 3 })
      .map((parts) => parts.join(''))
    const layout = fc.tuple(fc.constantFrom(...',;\t '), fc.constantFrom('', '#', '# '), fc.constantFrom('', '#'))
    const args = `histogram --row-is-unit --by city --keys city=Oslo, ${EXACT}`
    let released = 0
    const row = fc.array(field, { minLength: 1, maxLength: 4 })
    const property = fc.asyncProperty(layout, row, fc.nat(3), async ([separator, mark, rowMark], own, place) => {
      const others = new Array(3).fill([`${rowMark}1`, 'Oslo', separator === ',' ? '' : '2,5'])
      const lines = [[`${mark}id`, 'city', 'note'], ...others.toSpliced(place, 0, own)]
      const { status, stdout } = await command(args, { input: lines.map((line) => line.join(separator)).join('\n') })
      if (status === 0) released++
      expect(stdout).toBe(status === 0 ? 'city,value\nOslo,3\n' : '')
    })
    await fc.assert(property, { seed: 1, numRuns: 400 })
    expect(released).toBeGreaterThan(50)
  })

  test('with no column in use, a header that starts with # is not silently lost', async () => {
    const args = `histogram --row-is-unit ${EXACT}`
    const input = '#tag,city\n#a,Oslo\nb,Oslo\n'
    expect(await failure(1, args, { input })).toContain('--header-line')
    expect(await cells([args, '--header-line 1'], { input })).toEqual({ '': 2 })
    expect(await cells(args, { input: '# Made on Monday, by us\ntag,city\nb,Oslo\n' })).toEqual({ '': 1 })
  })

  test("one person's two quotes do not hide the rows between them", async () => {
    const input = 'query\tcity\tvisits\n"a\tx\t1\nb\tOslo\t7\nc"\ty\t1\n'
    expect(await failure(1, NOISE, { input })).toMatch(/Lines 2 to 4 .* ambiguous.*--quotes none.*--quotes double/)
    expect(await cells([NOISE, '--quotes none'], { input })).toEqual({ x: 1, Oslo: 7, y: 1 })
    expect(await cells([NOISE, '--quotes double'], { input })).toEqual({ y: 1 })
    expect(await failure(1, NOISE, { input: input.replaceAll('\t', ',') })).toContain('--quotes')
    expect((await command(NOISE, { input: 'visits\tcity\n1\t"a\nb"\n' })).stdout).toBe('city,visits\n"a\nb",1\n')
  })

  test.for([...',\t '])('--quotes none keeps quotes as text, between %j', async (separator) => {
    const input = 'city,visits\n"a"b,1\n\n"c",2\n"d,3\n'.replaceAll(',', separator)
    expect(await failure(1, NOISE, { input })).toContain('--quotes none')
    expect(await cells([NOISE, '--quotes none'], { input })).toEqual({ '"a"b': 1, '"c"': 2, '"d': 3 })
    expect(await cells([NOISE, '--quotes none'], { input: `city${separator}visits\n"c"${separator}2` })).toEqual({
      '"c"': 2,
    })
  })

  test('a value that spells a missing column is not taken for it', async () => {
    const input = 'town,n\nOslo,1\ncity,visits\nRome,2\n'
    expect(await failure(1, NOISE, { input })).toContain('Its columns are town and n.')
  })
})

describe('what cannot be read', () => {
  test.for([
    ['a missing column', 'Title\nid,cty,visits\n1,SECRET,2\n', /no column "city".*id, cty and visits.*mean "cty"/],
    ['a column twice', 'city,city,visits\n', /more than one column called "city"/],
    ['two headers', 'city,visits\nvisits,city\n', /Line 1 and line 2 .*--header-line/],
    ['a bad number', 'visits,city\n1,"a\nb"\n\nSECRET,c\n', /"visits" on line 5 .* not a number/],
    ['an ambiguous comma', 'city,visits\na,"7,654"\n', /line 2 .* ambiguous.*--decimal/],
    ['an ambiguous point', 'city;visits\na;7.654\n', /line 2 .* ambiguous.*--decimal/],
    ['a fraction', 'city,visits\na,7.654\n', /line 2 .* not a whole number.*--real/],
    ['too large a count', 'city,visits\na,9007199254740993\n', /line 2 .* 2\^53/],
    ['a missing value', 'city,visits\nunit,\n', /line 2 .* missing.*--skip-missing.*--header-rows 2/],
    ['a short row', 'city,visits\na,1\nSECRET\n', /Line 3 .* 1 field, too few to hold the column "visits"/],
    ['a long row', 'city,visits\na,7,654\n', /Line 2 .* 3 fields, but the header on line 1 has 2/],
    ['an open quote', 'city,visits\na,1\n"SECRET,2\nb,3\n', /Line 3 .* never closed/],
    ['a stray quote', 'city,visits\na,1\n"SECRET,2\n"b",3\n', /Line 3 .* quote/],
    ['too long a header', 'a '.repeat(6e5), /limit for a header.* 1 MiB/],
    ['nothing', '', /is empty/],
    ['a cut gzip', gzipSync(CLEAN).subarray(0, 40), /damaged or cut short/],
    ['a workbook', Buffer.from('504b03041400', 'hex'), /Excel workbook/],
    ['Windows-1252', western(CLEAN), /Line 2 .* UTF-8.*--encoding windows-1252/],
    ['UTF-16 with no BOM', Buffer.from(CLEAN, 'utf16le'), /--encoding utf-16le/],
    ['a row of totals', `${CLEAN}Total,,3412\n`, /line 5 .* a total.*'id!=Total'/],
    ['a false BOM', Buffer.concat([Buffer.from('\ufeffcity,visits\n'), western('é,1\n')]), /Line 2 .* UTF-8/],
  ])('%s', async ([, input, message]) => {
    const stderr = await failure(1, NOISE, { input })
    expect(stderr).toMatch(message)
    expect(stderr).not.toMatch(/SECRET|654/)
  })

  test('a file that is absent, or a folder', async () => {
    const { folder, file } = scratch()
    expect(await failure(1, [NOISE, [file('absent.csv')]])).toMatch(/Cannot read .*absent.csv: no such file/)
    expect(await failure(2, [NOISE, [folder]])).toContain('is a folder')
  })

  test.for([
    ['line', 'city,visits\n', 'x', /Line 2 .* limit of 4 MiB/],
    ['header', '', 'x', /Line 1 .* limit of 4 MiB/],
    ['quote', 'city,visits\n"a,1\n', 'bc,2\n', /Line 2 .* quote .* limit of 4 MiB/],
    ['quote with quotes inside', 'city,visits\n"a,1\n', '"",2\n', /Line 2 .* quote .* limit of 4 MiB/],
  ])('an endless %s is refused at the limit', async ([, start, filler, message]) => {
    let given = 0
    function* input() {
      yield Buffer.from(start)
      for (; ; given += 65_000) yield Buffer.alloc(65_000, filler)
    }
    expect(await failure(1, NOISE, { input: input() })).toMatch(message)
    expect(given).toBeLessThan(6e6)
  })

  test('an empty key is pointed out, since it may be a total', async () => {
    expect((await command(NOISE, { input: `${CLEAN}4,,3412\n` })).stderr).toContain('A key is empty')
    expect((await command(NOISE, { input: CLEAN })).stderr).not.toContain('Warning')
  })
})
