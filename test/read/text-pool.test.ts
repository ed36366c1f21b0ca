import { DuckDBInstance } from '@duckdb/node-api'
import { expect, test } from 'vitest'
import { cells, command, EXACT, scratch } from '../cli/command.js'

/** A row group holds 2,048 rows. The first has only plain texts, and the second has the odd ones among them. */
async function filesWith(odd) {
  const { file } = scratch()
  const oddOne = `[${odd.map((text) => (text === null ? 'NULL' : `'${text}'`))}][1 + (i // 2) % ${odd.length}]`
  const orOdd = (plain) => `CASE WHEN i >= 2048 AND i % 2 = 1 THEN ${oddOne} ELSE ${plain} END`
  const rows = `SELECT ${orOdd("'u' || i % 1500")} AS id, ${orOdd("'u' || i % 3")} AS tag, CAST(i % 7 AS varchar) AS n
    FROM range(4096) AS t(i)`
  const instance = await DuckDBInstance.create()
  const connection = await instance.connect()
  await connection.run(`COPY (${rows}) TO '${file('t.parquet')}' (ROW_GROUP_SIZE 2048)`)
  await connection.run(`COPY (${rows}) TO '${file('t.csv')}'`)
  connection.closeSync()
  instance.closeSync()
  return { parquet: file('t.parquet'), csv: file('t.csv'), keys: file('keys.txt', 'u0\nu1\nu2\n13\né\n') }
}

test.for([[['u1']], [[null]], [['']], [[' u1']], [['u1\t']], [['13.0', '13']], [['é', 'e\u0301', 'u1\u00a0']]])(
  'Parquet text gives the release that CSV does, with %j among it',
  async ([odd]) => {
    const { parquet, csv, keys } = await filesWith(odd)
    const byTag = ['--by tag --keys', [`tag=${keys}`]]
    for (const flags of [
      [...byTag, '--row-is-unit'],
      [...byTag, '--row-is-unit --where n>2 --where id!=u4'],
      [...byTag, '--row-is-unit --missing-marker u2'],
      ['--unit id --max-contributions 1 --skip-missing'],
      ['--by n --count n=7 --unit id --max-contributions 4096 --skip-missing'],
    ]) {
      const expected = await cells(['histogram', EXACT, [csv], ...flags])
      expect(Math.max(...Object.values(expected))).toBeGreaterThan(400)
      expect(await cells(['histogram', EXACT, [parquet], ...flags])).toEqual(expected)
    }
  },
)

test('a missing unit is named by its row, and a near miss is warned of', async () => {
  const { parquet, keys } = await filesWith([null, 'U1'])
  const capped = await command(['histogram --unit id --max-contributions 1', EXACT, [parquet]])
  expect(capped.stderr).toMatch(/"id" on row 2050 of .* is\s+missing/s)
  const listed = await command(['histogram --row-is-unit --by tag --keys', [`tag=${keys}`], EXACT, [parquet]])
  expect(listed.stderr).toContain('only in case')
})
