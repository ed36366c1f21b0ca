const CAPS = 'src/sql/caps.ts'
const DUCKDB = 'src/sql/duckdb.ts'
const AMOUNTS = 'src/sql/amounts.ts'
const TEST = 'test/sql/duckdb.test.ts'
const DRAW = "hash(seed, labels, 'random()')"

// biome-ignore format: one fault a line
export const FAULTS = [
  ['one row too many under maxContributions', CAPS, "'row_rank', most)", "'row_rank', most + 1)", TEST, 'count under maxContributions over public'],
  ['one cell too many under maxCells', CAPS, "'cell_rank', mostCells)", "'cell_rank', mostCells + 1)", TEST, 'count under maxCells over public'],
  ['one row too many under maxPerCell', CAPS, "'row_rank', mostRows)", "'row_rank', mostRows + 1)", TEST, 'count under maxCells over public'],
  ['no cap on cells without one on rows', AMOUNTS, 'if (maxCells) keepCells', 'if (maxCells && Number.isFinite(maxRows)) keepCells', TEST, 'cellTotal'],
  ['one draw for rows that are alike', CAPS, 'row_draw: dialect.draw(seed, unit)', 'row_draw: dialect.hash(seed, [...unit, ...rows.cell])', TEST, 'as likely to be kept'],
  ['rows kept in order of arrival', DUCKDB, DRAW, 'hash(seed, labels)', TEST, 'maxContributions, every set'],
  ["a cell's rows kept in order of arrival", CAPS, "values.length > 0 ? [...byCell, 'row_draw'] : byCell", 'byCell', TEST, 'maxPerCell, every set'],
  ['the same cells kept by every unit', CAPS, 'hash(seed, [...unit, ...cell])', 'hash(seed, cell)', TEST, 'as likely to be kept'],
  ["draws from the engine's generator alone", DUCKDB, DRAW, "'random()'", TEST, 'draws anew'],
]
