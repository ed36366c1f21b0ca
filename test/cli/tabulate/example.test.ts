import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { command, scratch } from '../command.js'
import { project, rowsOf } from './plans.js'

const ACS = '../shared/data/acs-national2019.csv'
const ABSENT = `${ACS} is absent`
const total = (rows) => rows.reduce((sum, { people }) => sum + people, 0)

/** The truth is 23,006 people aged 15 or over. Each margin is missed with probability below 10⁻⁹. */
function expectSound([all], states, areas) {
  expect([states.length, areas.length]).toEqual([16, 20])
  expect([total(states), total(areas)]).toEqual([all.people, all.people])
  for (const { place, people } of states) {
    expect(total(areas.filter((area) => area.place.startsWith(place)))).toBe(people)
  }
  const adults = rowsOf(readFileSync(ACS, 'utf8')).filter(({ PINCP }) => PINCP !== 'N')
  const incomes = adults.map(({ PINCP }) => PINCP).sort((a, b) => a - b)
  const middle = adults.length / 2
  expect(Math.abs(all.people - adults.length)).toBeLessThan(300)
  expect(Math.abs(all.meanAge - adults.reduce((sum, { AGEP }) => sum + AGEP, 0) / adults.length)).toBeLessThan(1.1)
  expect(all.medianIncome).toBeGreaterThanOrEqual(incomes[middle - 400] - 250)
  expect(all.medianIncome).toBeLessThanOrEqual(incomes[middle + 400] + 250)
}

test('the example reports on the survey, with counts that agree', ({ skip }) => {
  skip(!existsSync(ACS), ABSENT)
  const printed = execFileSync(process.execPath, ['--import', 'tsx', 'examples/report/main.ts', ACS], {
    encoding: 'utf8',
  })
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
  expectSound(...tables)
})

test("the command does too, from the example's plan", async ({ skip }) => {
  skip(!existsSync(ACS), ABSENT)
  const { folder, file } = scratch()
  const input = readFileSync(ACS, 'utf8').replace(/^PUMA|^(\d\d)/gm, (start, state) => `${state ?? 'STATE'},${start}`)
  const flags = '--where AGEP>=15 --consistent total,states,areas'
  const { status, stderr } = await command(['tabulate examples/report/plan.json', flags, ['-o', folder]], { input })
  expect(status, stderr).toBe(0)
  const read = (name) =>
    rowsOf(readFileSync(file(`${name}.csv`), 'utf8')).map((row) => ({
      ...row,
      place: row.PUMA ?? `${row.STATE}`.padStart(2, '0'),
    }))
  expectSound(...['total', 'states', 'areas'].map(read))
})

test("the manual's plan runs", async () => {
  const [, plan] = /```json\r?\n(.*?)```/s.exec(readFileSync('docs/reports.md', 'utf8'))
  const { release, rows, file } = project(plan, 'user,campaign,age\na,sale,30\n')
  file('campaigns.txt', 'spring\nsale\n')
  await release()
  expect(rows('ages')).toHaveLength(6)
})
