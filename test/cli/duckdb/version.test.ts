import * as installed from '@duckdb/node-api'
import { expect, test } from 'vitest'
import { checkDuckdbVersion } from '../../../src/cli/duckdb/database.js'

const refusal = (found) =>
  expect.objectContaining({
    code: 'MISSING_DEPENDENCY',
    message: expect.stringContaining(`needs DuckDB 1.4, 1.5 or 2.0, but found ${found}. `),
  })

test('the DuckDB that the tests run on is supported', () => {
  expect(() => checkDuckdbVersion(installed)).not.toThrow()
})

test.each(['v1.4.0', 'v1.4.12', 'v1.5.6', 'v2.0.0', 'v2.0.3'])('%s is supported', (version) => {
  expect(() => checkDuckdbVersion({ version: () => version })).not.toThrow()
})

test.each(['v0.10.3', 'v1.3.4', 'v1.40.0', 'v2.1.0', 'v12.0.0'])('%s is refused by name', (version) => {
  expect(() => checkDuckdbVersion({ version: () => version })).toThrow(refusal(version))
})

test('a package that does not tell its version is refused', () => {
  expect(() => checkDuckdbVersion({})).toThrow(refusal('an older one'))
})
