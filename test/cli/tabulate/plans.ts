import { readFileSync } from 'node:fs'
import Papa from 'papaparse'
import { expect } from 'vitest'
import { command, scratch } from '../command.js'

export const ENGINES = ['stream', 'duckdb']

export const EVENTS = `user,state,county,age,amount
a,OH,Adams,20,1
a,OH,Adams,20,2
b,OH,Allen,40,30
c,UT,Cache,60,500
d,UT,Cache,70,7
e,UT,Cache,80,9
f,NV,Clark,30,1
`
const tuples = [
  ['OH', 'Adams'],
  ['OH', 'Allen'],
  ['UT', 'Cache'],
]

/** At this ε a count's noise is zero but for a chance below e^−10000. */
export const PLAN = {
  epsilon: 1e9,
  rowIsUnit: true,
  outside: 'skip',
  dimensions: { place: { columns: ['state', 'county'], tuples } },
  tables: { total: { by: [] }, states: { by: ['state'] }, counties: { by: ['place'] } },
}

export const rowsOf = (text) => Papa.parse(text, { header: true, skipEmptyLines: true, dynamicTyping: true }).data

/** A folder with a plan and its data. `args` name both, and the folder `out`. */
export function project(plan: unknown = PLAN, data = EVENTS) {
  const { folder, file } = scratch()
  const planPath = file('plan.json', typeof plan === 'string' || plan instanceof Buffer ? plan : JSON.stringify(plan))
  const dataPath = file('events.csv', data)
  const out = file('out')
  const text = (table) => readFileSync(file(`out/${table}.csv`), 'utf8')
  const args = ['tabulate', [planPath, dataPath, '-o', out]]
  async function release(...more) {
    const { status, stderr } = await command([...args, ...more])
    expect(status, stderr).toBe(0)
    return stderr
  }
  return { folder, file, planPath, dataPath, out, args, release, text, rows: (table) => rowsOf(text(table)) }
}
