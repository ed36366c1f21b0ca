// Puts the same records in an engine and in memory. It shares no quoting with the code that it tests.

import { readBatch } from '../../src/columns/records.js'
import { columnsOf } from '../../src/columns/target.js'
import { histogramJob } from '../../src/sql/options.js'
import { fetchTrueCells } from '../../src/sql/true-cells.js'
import { Tally } from '../../src/tables/tally/tally.js'
import { plainCells, planHistogram } from '../tables/cases.js'

export async function allRows(engine, sql) {
  const rows = []
  for await (const row of await engine.run(sql)) rows.push(row)
  return rows
}

const quoted = (name) => `"${name.split('"').join('""')}"`

/** A value that the engine stores as `text` says, and that JavaScript knows as `value`. */
export const stored = (text, value) => ({ text, value })
const isStored = (field) => field?.text !== undefined

function inHex(field) {
  if (field === null) return 'none'
  return Buffer.from(isStored(field) ? field.text : Object.is(field, -0) ? '-0.0' : String(field)).toString('hex')
}

let tables = 0

/** `types` gives each column's SQL type, and each row is an array. */
export async function load(engine, types, rows, table = `records_${tables++}`) {
  const names = Object.keys(types)
  const decode = engine.dialect === 'trino' ? 'from_utf8' : 'decode'
  const casts = names.map((name, at) => {
    const text = `${decode}(from_hex(nullif(split_part(line, ';', ${at + 1}), 'none')))`
    return `CAST(${text} AS ${types[name]}) AS ${quoted(name)}`
  })
  const lines = `UNNEST(split('${rows.map((row) => `${row.map(inHex).join(';')};`)}', ',')) AS lines(line)`
  await allRows(engine, `CREATE TABLE ${quoted(table)} AS SELECT ${casts} FROM ${lines} WHERE line <> ''`)
  const column = (at) => rows.map((row) => (isStored(row[at]) ? row[at].value : row[at]))
  return { table, records: Object.fromEntries(names.map((name, at) => [name, column(at)])) }
}

/** The cells that are not empty, as `{ key: { count, steps } }`. A key is a cell's number, or its keys as JSON. */
function listed(plan, truth) {
  const { keys, counts, sums } = plainCells(truth)
  const cells = Object.create(null)
  for (let cell = 0; cell < (keys ? keys[0].length : plan.domain.size); cell++) {
    const [count, steps] = [counts?.[cell] ?? 0, sums?.get(cell) ?? 0n]
    if (count > 0 || steps !== 0n) cells[keys ? JSON.stringify(keys.map((key) => key[cell])) : cell] = { count, steps }
  }
  return cells
}

export function cellsInMemory({ records }, options) {
  const plan = planHistogram({ epsilon: 1, delta: 1e-6, ...options })
  const tally = new Tally(plan)
  tally.add(readBatch(records, columnsOf(tally.needs)))
  return listed(plan, tally.total().cells)
}

export async function cellsInEngine({ dialect, run }, { table }, options) {
  const job = histogramJob('releaseFromSql', { dialect, table, epsilon: 1, delta: 1e-6, ...options })
  return listed(job.plan, await fetchTrueCells(job, run))
}

export const countsOf = (cells) => Object.fromEntries(Object.entries(cells).map(([key, { count }]) => [key, count]))
