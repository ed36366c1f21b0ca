// biome-ignore format: a table
export const FAULTS = [
  ['an index past the end goes unseen in every fourth row', 'src/tables/keys/cell-finder.ts', ' | (last - d)', '', 'test/columns/records.test.ts', 'wherever it is'],
  ['two texts with one hash are one key', 'src/columns/numbering/key-table.ts', 'return difference === 0', 'return true', 'test/columns/key-table.test.ts', 'one hash'],
]
