// The same records in memory and in a database.
//
// Data is a list of blocks, `{ firstKey, keys, rowsEach, amount, visits?, isOneUnit? }`. A block puts `rowsEach` rows on
// each of its keys, highest key first. Every row is a unit of its own, unless all of them are one unit. The columns are
// `person`, `key`, `side` (always 'a'), `amount` and `visits`.
import { allRows } from '../sql/tables.js'

const UNITS_IN_BLOCK = 1_000_000

function remembered(make) {
  const made = new Map()
  return (argument) => {
    const name = JSON.stringify(argument)
    if (!made.has(name)) made.set(name, make(argument))
    return made.get(name)
  }
}

function columnsOf(blocks) {
  const records = { person: [], key: [], side: [], amount: [], visits: [] }
  for (const [at, { firstKey, keys, rowsEach, amount, visits = 1, isOneUnit }] of blocks.entries()) {
    for (let i = 0; i < keys * rowsEach; i++) {
      records.person.push(isOneUnit ? -1 : at * UNITS_IN_BLOCK + i)
      records.key.push(firstKey + keys - 1 - (i % keys))
      records.side.push('a')
      records.amount.push(amount)
      records.visits.push(visits)
    }
  }
  return records
}

/** An engine turns data into a source: `{ records }` in memory, and `{ dialect, table, run }` in a database. */
export const memory = { name: 'memory', sourceOf: remembered((blocks) => ({ records: columnsOf(blocks) })) }

/** `database` has the form that test/sql/cases.ts describes. */
export function inDatabase(database) {
  let tables = 0
  // Releases that differ only in their noise send the same query, so it is run once.
  const fetch = remembered((sql) => allRows(database, sql))
  const select = ({ firstKey, keys, rowsEach, amount, visits = 1, isOneUnit }, at) =>
    `SELECT CAST(${isOneUnit ? -1 : `${at * UNITS_IN_BLOCK} + i`} AS bigint) AS person,
       ${firstKey + keys - 1} - i % ${keys} AS "key", CAST('a' AS varchar) AS side,
       CAST('${amount}' AS double) AS amount, CAST(${visits} AS bigint) AS visits
     FROM ${database.numbers(keys * rowsEach)}`
  const sourceOf = remembered(async (blocks) => {
    const table = `matrix_${tables++}`
    await allRows(database, `CREATE TABLE ${table} AS ${blocks.map(select).join(' UNION ALL ')}`)
    return { dialect: database.dialect, table, run: fetch }
  })
  return { name: database.dialect, sourceOf }
}
