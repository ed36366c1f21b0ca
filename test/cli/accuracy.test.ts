import { expect, test } from 'vitest'
import { discreteLaplace } from '../../src/index.js'
import { command, failure } from './command.js'

test.for([
  // ⌈ln(2k/((1 + 1/e)·0.05))⌉ − 1, for k = 1 and 10⁶.
  ['--epsilon 1 --cells 1000000', /one cell +±3 with 95%.*1,000,000 cells +±17 /s],
  // 100·ln 100 is 460.5, and a bound is rounded up.
  ['--epsilon 0.5 --sensitivity 50 --real --beta 0.01', /±461 with 99%/],
  ['--epsilon 1 --delta 1e-6', /Threshold.* 15 /],
  ['--epsilon 1 --delta 0.01', /Threshold.* 6 /],
  ['--epsilon 1 --delta 1e-6 --max-contributions 3', /Threshold.* 45 /],
  ['--epsilon 1 --delta 1e-6 --sensitivity 10', /Threshold.* 156 /],
  ['--epsilon 1 --delta 1e-6 --max-cells 4 --max-per-cell 2', /Threshold.* 119 /],
  ['--epsilon 10 --delta 1e-6 --releases 365', /365 releases +ε = 0.09537\d+ and δ = 1.36986e-9.*Threshold.* 209 /s],
  ['--epsilon 10 --delta 1e-6 --releases 365 --real', /scale 10.5.*confidence\n$/s],
  ['--epsilon 1 --releases 4', /4 releases +ε = 0.25\n.*scale 4\n/s],
  // An error of 10·ln 20 needs ε = 0.1, and 365 such releases come to a little over 10.
  ['--error 29.958 --real --delta 1e-6 --releases 365', /Epsilon +10.6\d*\n.*ε = 0.1 and/],
])('accuracy %s', async ([flags, expected]) => {
  expect((await command(['accuracy', flags])).stdout).toMatch(expected)
})

test.for([0, 10, 12_345])('the ε printed for an error of %d reaches it, and little less would not', async (error) => {
  const epsilon = Number(/Epsilon +(\S+)/.exec((await command(`accuracy --error ${error} --cells 1000`)).stdout)[1])
  const errorAt = (value) => discreteLaplace(1 / value).errorBound({ beta: 0.05, cells: 1000 })
  expect(errorAt(epsilon)).toBeLessThanOrEqual(error)
  expect(errorAt(0.998 * epsilon)).toBeGreaterThan(error)
})

test.for(['', '--epsilon 1 --error 1', '--epsilon 1 --real --delta 1e-6', '--epsilon 1 --cells 0'])(
  'accuracy "%s" is wrong usage',
  async (flags) => {
    expect(await failure(2, ['accuracy', flags])).toContain('--')
  },
)
