import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'

test('both back ends hold the coefficients that the script derives', () => {
  const derived = execFileSync(process.execPath, ['--import', 'tsx', 'scripts/coefficients.ts'], { encoding: 'utf8' })
  expect(readFileSync('assembly/coefficients.ts', 'utf8')).toBe(derived)
  const doubles = [...derived.matchAll(/DOUBLE_\d+: f64 = (.+)/g)].map((match) => match[1])
  expect(
    readFileSync('src/kernel/scalar-rung.ts', 'utf8')
      .match(/\d\.\d{12,}/g)
      .sort(),
  ).toEqual(doubles.sort())
})
