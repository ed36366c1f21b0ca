import { expect, test } from 'vitest'
import { scaleSteps } from '../../../src/tables/measures/scale-steps.js'
import { seededRandom } from '../../helpers/strings.js'
import { times } from '../cases.js'

test('steps are scaled exactly as BigInt scales them, also where the quotient is whole or nearly so', () => {
  const random = seededRandom('steps')
  const any = () => random.below(2 ** 26) * 2 ** 26 + random.below(2 ** 26)
  const wrong = []
  for (let trial = 0; trial < 20_000; trial++) {
    const most = [2 ** 51, 2 ** 52 - 1, 5 * 2 ** 49, Math.max(any(), 9), 1000][trial % 5]
    const kinds = [() => any() % most, () => most, () => most - random.below(3), () => random.below(3)]
    const [first, others] = times(2, () => kinds[random.below(4)])
    const steps = [first(), ...times(1 + random.below(trial % 100 ? 6 : 500), () => others() * (random.below(2) || -1))]
    const total = steps.reduce((sum, step) => sum + BigInt(Math.abs(step)), 0n)
    if (total <= most) continue
    const scaled = Float64Array.of(7, ...steps, 7)
    scaleSteps(scaled, 1, steps.length + 1, most)
    const expected = [7, ...steps.map((step) => (BigInt(step) * BigInt(most)) / total), 7]
    if (scaled.join() !== expected.join()) wrong.push({ steps, most })
  }
  expect(wrong.slice(0, 1)).toEqual([])
})
