// Papaparse defines what the fields of delimited text are. The splitter gives the same, or hands the block over.
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { valueAt } from '../../src/columns/column.js'
import { isBlank, parserFor } from '../../src/read/delimited/parser.js'
import { splitterFor } from '../../src/read/delimited/splitter.js'

const LAYOUTS = [
  [',', undefined, ['h', 'b', 'c']],
  [',', 'none', ['h', 'b', 'c']],
  ['\t', undefined, ['é h', 'b']],
  [';', 'double', ['', 'b', 'c', 'd']],
  ['a', undefined, ['h', 'b']],
  [',', undefined, ['h']],
] as const

/** Fields of many lengths, so that every kind of byte comes to lie at the edge of a run of 64. */
const plain = fc.oneof(
  fc.constantFrom('x', 'é', '12', 'hh', 'x y', '"x"', '"x,\t;x"', '"x""y"', '"""x"', '語'),
  fc.nat(70).map((length) => 'y'.repeat(length + 1)),
)
const odd = fc.oneof(
  fc.constantFrom('', '""', 'h', ' h', '"h "', 'é h', '\u00a0', ' "x"', '"x" ', 'x"', '"x\ny"', '"x\r\ny"', '\ufeffh'),
  fc.string({ unit: fc.constantFrom(...'"h" ",;\t\n\r\u2003\0'), maxLength: 5 }),
)
const line = fc.tuple(
  fc.array(fc.oneof({ weight: 15, arbitrary: plain }, odd), { minLength: 5, maxLength: 5 }),
  fc.oneof({ weight: 20, arbitrary: fc.constant(0) }, fc.constantFrom(-1, 1)),
  fc.oneof({ weight: 20, arbitrary: fc.constantFrom('\n', '\r\n') }, fc.constant('\r')),
)

test.for(LAYOUTS)('between %j, with quotes %s and the names %j', async ([separator, quotes, names]) => {
  const parse = parserFor(separator, quotes)
  const places = [...names.keys()].reverse()
  // Past the first eight, columns have no dictionary, so both ways of copying one are compared.
  const split = await splitterFor({ separator, quotes, names }, [...places, ...Array(8).fill(0), ...places])
  let taken = 0
  const property = fc.property(fc.array(line, { minLength: 1, maxLength: 6 }), (lines) => {
    const text = lines
      .map(([fields, extra, end]) => fields.slice(0, names.length + extra).join(separator) + end)
      .join('')
    const found = split(Buffer.from(text))
    if (!found) return
    taken++
    const { rows, rest, badRow } = parse(text.replace(/\r\n?/g, '\n'))
    expect([rest, badRow, found.isAscii]).toEqual(['', undefined, /^[\0-\x7f]*$/.test(text)])
    for (const columns of [found.columns.slice(0, names.length), found.columns.slice(-names.length)]) {
      const fieldsOf = (row) => columns.map((chunk) => valueAt([chunk], row)).reverse()
      expect(Array.from({ length: found.rows }, (_, row) => fieldsOf(row))).toEqual(rows)
    }
    // Each row takes one line, and none is of a kind that the reader passes over.
    expect(rows).toHaveLength(text.split('\n').length - 1)
    expect(rows.filter((row) => isBlank(row) || row[0].trim() === names[0])).toEqual([])
  })
  fc.assert(property, { seed: 1, numRuns: 1500 })
  expect(taken).toBeGreaterThan(100)
})

test('the largest block is split even if every byte of it ends a field', async () => {
  const names = ['h', ...Array(1022).fill('')]
  const split = await splitterFor({ separator: ',', names }, [0, 1022])
  const block = Buffer.from(`x${','.repeat(1022)}\n`.repeat(512))
  expect(split(block).columns.map((chunk) => valueAt([chunk], 511))).toEqual(['x', ''])
  expect(split(Buffer.concat([block, block]))).toBeUndefined()
})

test.for([1, 20])(
  'a column is the same before and after its dictionary fills, with fields of %i bytes more',
  async (pad) => {
    const split = await splitterFor({ separator: ',', names: ['h'] }, Array(8).fill(0))
    const blocks = Array.from({ length: 5 }, (_, block) =>
      Array.from({ length: 3000 }, (_, row) => `${'x'.repeat(pad)}${500 * block + (row % (900 * (block + 1)))}`),
    )
    const chunks = blocks.map((fields) => split(Buffer.from(`${fields.join('\n')}\n`)).columns[7])
    expect([Boolean(chunks[0].indices), Boolean(chunks[4].indices)]).toEqual([true, false])
    expect(chunks.map((chunk, block) => blocks[block].map((_, row) => valueAt([chunk], row)))).toEqual(blocks)
  },
)
