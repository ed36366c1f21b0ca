// The examples that take a census file.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { command, scratch } from '../cli/command.js'
import { rowsOf } from '../cli/tabulate/plans.js'
import { sharedFile } from './shared.js'

const ACS = 'acs-national2019.csv'
const runExample = (name, path) =>
  execFileSync(process.execPath, ['--import', 'tsx', `examples/${name}/main.ts`, path], { encoding: 'utf8' })
const total = (rows) => rows.reduce((sum, { people }) => sum + people, 0)

/** The truth is 23,006 people aged 15 or over. Each margin is missed with probability below 10⁻⁹. */
function expectSound(path, [all], states, areas) {
  expect([states.length, areas.length]).toEqual([16, 20])
  expect([total(states), total(areas)]).toEqual([all.people, all.people])
  for (const { place, people } of states) {
    expect(total(areas.filter((area) => area.place.startsWith(place)))).toBe(people)
  }
  const adults = rowsOf(readFileSync(path, 'utf8')).filter(({ PINCP }) => PINCP !== 'N')
  const incomes = adults.map(({ PINCP }) => PINCP).sort((a, b) => a - b)
  const middle = adults.length / 2
  expect(Math.abs(all.people - adults.length)).toBeLessThan(300)
  expect(Math.abs(all.meanAge - adults.reduce((sum, { AGEP }) => sum + AGEP, 0) / adults.length)).toBeLessThan(1.1)
  expect(all.medianIncome).toBeGreaterThanOrEqual(incomes[middle - 400] - 250)
  expect(all.medianIncome).toBeLessThanOrEqual(incomes[middle + 400] + 250)
}

test('the example reports on the survey, with counts that agree', (context) => {
  const path = sharedFile(context, ACS)
  const printed = runExample('report', path)
  const tables = printed
    .trim()
    .split('\n\n')
    .slice(1)
    .map((table) =>
      table
        .split('\n')
        .slice(1)
        .map((line) => {
          const [place, ...figures] = line.split(/ +/)
          const [people, meanAge, medianIncome] = figures.map(Number)
          return { place, people, meanAge, medianIncome }
        }),
    )
  expectSound(path, ...tables)
})

test("the command does too, from the example's plan", async (context) => {
  const path = sharedFile(context, ACS)
  const { folder, file } = scratch()
  const input = readFileSync(path, 'utf8').replace(/^PUMA|^(\d\d)/gm, (start, state) => `${state ?? 'STATE'},${start}`)
  const flags = '--where AGEP>=15 --consistent total,states,areas'
  const { status, stderr } = await command(['tabulate examples/report/plan.json', flags, ['-o', folder]], { input })
  expect(status, stderr).toBe(0)
  const read = (name) =>
    rowsOf(readFileSync(file(`${name}.csv`), 'utf8')).map((row) => ({
      ...row,
      place: row.PUMA ?? `${row.STATE}`.padStart(2, '0'),
    }))
  expectSound(path, ...['total', 'states', 'areas'].map(read))
})

test("npm start gives a census file's true counts, and released ones near them", (context) => {
  const stdout = runExample('start', sharedFile(context, ACS))
  const countsOf = (label) =>
    [...stdout.matchAll(new RegExp(`${label} +(-?[\\d,]+)`, 'g'))].map((match) => Number(match[1].replaceAll(',', '')))
  const { aggregates } = JSON.parse(readFileSync(sharedFile(context, 'truth.json'), 'utf8'))[ACS]
  const truth = Object.values(aggregates[0].value)
  expect(stdout).toContain('27,253 people')
  expect(countsOf('true')).toEqual(truth)
  // Noise of scale 2 passes 50 in one of eight cells with a probability below 1e-9.
  expect(countsOf('released').map((count, cell) => Math.abs(count - truth[cell]) <= 50)).toEqual(truth.map(() => true))
})
