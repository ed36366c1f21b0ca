import { spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'

test('laws, queries, vectors and reports pass strict TypeScript', () => {
  const flags = '--ignoreConfig --noEmit --declaration --strict --exactOptionalPropertyTypes --module nodenext'
  const command = [
    'node_modules/typescript/bin/tsc',
    ...flags.split(' '),
    'test/types/laws-and-queries.ts',
    'test/types/reports.ts',
    'test/types/plans.ts',
  ]
  expect(spawnSync(process.execPath, command, { encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '' })
})
