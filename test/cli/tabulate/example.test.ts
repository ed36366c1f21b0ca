import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { project } from './plans.js'

test("the manual's plan runs", async () => {
  const [, plan] = /```json\r?\n(.*?)```/s.exec(readFileSync('docs/cli.md', 'utf8'))
  const { release, rows, file } = project(plan, 'user,campaign,age\na,sale,30\n')
  file('campaigns.txt', 'spring\nsale\n')
  await release()
  expect(rows('ages')).toHaveLength(6)
})
