const TIME = 'test/tables/keys/time.test.ts'
const SQL = 'test/sql/keys.test.ts'

// biome-ignore format: a table
export const FAULTS = [
  ['an offset changes a second late', 'src/columns/time/zone.ts', 'this.changes.push(after)', 'this.changes.push(after + 1)', TIME, 'Sao_Paulo'],
  ['a time before 1970 is rounded up', 'src/columns/time/clock.ts', 'Math.floor(milliseconds / 1000)', 'Math.trunc(milliseconds / 1000)', TIME, 'in UTC'],
  ['a zone moves a date in SQL', 'src/sql/times.ts', 'firstOf([[isDate, second]],', "firstOf([['false', second]],", SQL, 'every spelling'],
  ['the first listed key takes a float that another equals', 'src/tables/keys/float32.ts', 'float === number || ', '', SQL, 'count once'],
  ['an index past the end goes unseen in every fourth row', 'src/tables/keys/cell-finder.ts', ' | (last - d)', '', 'test/columns/records.test.ts', 'wherever it is'],
]
