import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'

test('both back ends hold the coefficients that the script derives', () => {
  const derived = execFileSync(process.execPath, ['--import', 'tsx', 'scripts/coefficients.ts'], { encoding: 'utf8' })
  const [single, near, double] = derived.split('\n\n')
  expect(readFileSync('assembly/coefficients.ts', 'utf8')).toContain(`${single}\n\n${near}\n`)
  const coefficientsIn = (text) => text.match(/\d\.\d{12,}/g).sort()
  expect(coefficientsIn(readFileSync('src/kernel/rungs/scalar-rung.ts', 'utf8'))).toEqual(coefficientsIn(near + double))
})
