import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'

test('both back ends hold the coefficients that the script derives', () => {
  const derived = execFileSync(process.execPath, ['--import', 'tsx', 'scripts/coefficients.ts'], { encoding: 'utf8' })
  const [linear, double] = derived.split('\n\n')
  expect(readFileSync('assembly/logarithm.ts', 'utf8')).toContain(`${linear}\n`)
  const coefficientsIn = (text) => new Set(text.match(/\d\.\d{11,}/g))
  expect(coefficientsIn(readFileSync('src/kernel/rungs/scalar-rung.ts', 'utf8'))).toEqual(
    coefficientsIn(linear + double),
  )
})
