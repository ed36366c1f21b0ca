// A report on people aged 15 or over: a total, states and areas, each with a count, mean age and median income.
//
//   npx tsx examples/report/main.ts national2019.csv
import { readFileSync } from 'node:fs'
import { type ReportOptions, tabulate } from 'laplace-dp'
import { consistentCounts } from 'laplace-dp/analysis'
import Papa from 'papaparse'

const [path] = process.argv.slice(2)
if (path === undefined) {
  console.error(
    "Give the path of national2019.csv, NIST's excerpt of the US Census Bureau's American Community Survey:\n" +
      'https://github.com/usnistgov/SDNist/blob/76b74a1ed2725f35980b786b8f00764117cd9bdb/BenchmarkData/ACSDataExcerpts/national/national2019.csv',
  )
  process.exit(2)
}

function readCsv(file: string | URL): Record<string, string>[] {
  return Papa.parse<Record<string, string>>(readFileSync(file, 'utf8'), { header: true, skipEmptyLines: true }).data
}

// The areas are those of the excerpt's published data dictionary. A list read off the rows could give a person away.
const areas = readCsv(new URL('areas.csv', import.meta.url))
// The same plan serves the command, which reads areas.csv by itself.
const plan: ReportOptions = JSON.parse(readFileSync(new URL('plan.json', import.meta.url), 'utf8'))
const report = tabulate({
  epsilon: plan.epsilon,
  rowIsUnit: true,
  outside: 'skip',
  dimensions: { place: { columns: ['STATE', 'PUMA'], tuples: areas.map(({ STATE, PUMA }) => [STATE, PUMA]) } },
  tables: plan.tables,
})

const people = readCsv(path).filter(({ AGEP }) => Number(AGEP) >= 15)
report.add({
  // An area's code, such as 06-07502, starts with its state's.
  STATE: people.map(({ PUMA }) => PUMA.slice(0, 2)),
  PUMA: people.map(({ PUMA }) => PUMA),
  AGEP: people.map(({ AGEP }) => Number(AGEP)),
  PINCP: people.map(({ PINCP }) => Number(PINCP)),
})

const result = report.release()
const names = ['total', 'states', 'areas']
const agreed = consistentCounts(result, names)

console.log(`People aged 15 or over in the sample, without its survey weights, at ε = ${result.epsilon}`)
for (const name of names) {
  console.log(`\n${name.padEnd(10)}  people  mean age  median income`)
  for (const [cell, row] of [...result.tables[name].rows()].entries()) {
    const place = String(row.PUMA ?? row.STATE ?? 'all').padEnd(10)
    const count = String(agreed[name].values[cell]).padStart(6)
    console.log(
      `${place}  ${count}  ${Number(row.meanAge).toFixed(1).padStart(8)}  ${String(row.medianIncome).padStart(13)}`,
    )
  }
}
