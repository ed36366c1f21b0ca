import { expect, test } from 'vitest'
import { EntropyPool } from '../../../src/base/entropy.js'
import { chooseSlots } from '../../../src/tables/bounding/choices.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { laplaceError } from '../../helpers/errors.js'
import { times } from '../cases.js'

/** Gives every 16-bit word once. Each second try gives the choice 0, and is counted. */
function everyWord() {
  let next = 0
  const pool = {
    retries: 0,
    fill(bytes, count) {
      const words = new Uint16Array(bytes.buffer, 0, count / 2)
      for (let at = 0; at < words.length; at++) words[at] = next++
    },
    int32() {
      pool.retries++
      return -1
    },
    wipeUsed() {},
  }
  return pool
}

test.each([3, 4, 1000, 32_769, 65_535, 65_536, 65_537, 2 ** 31 - 1])(
  'every 16-bit word gives each of %i choices equally often, or is refused',
  (count) => {
    const pool = everyWord()
    const items = new Int32Array(65_536).fill(count - 1)
    chooseSlots(items, 2, pool)
    const tallies = new Int32Array(Math.min(count, 65_536))
    for (const slot of items) tallies[slot]++
    tallies[0] -= pool.retries
    expect(pool.retries).toBe(65_536 % count)
    expect(new Set(tallies)).toEqual(new Set([Math.floor(65_536 / count)]))
  },
)

test('an item takes a free slot whatever the bits', () => {
  const items = Int32Array.from(times(65_536, (at) => at % 7))
  chooseSlots(items, 7, everyWord())
  expect(items.every((slot, at) => slot === at % 7)).toBe(true)
})

test('a choice among very many is not biased toward small ones', () => {
  const items = new Int32Array(1e4).fill(3 * 2 ** 29 - 1)
  chooseSlots(items, 1, new EntropyPool(insecureSeededEntropy(1)))
  // Within 5 standard deviations: a false alarm in 6·10⁻⁷ of seeds.
  expect(Math.abs(items.filter((slot) => slot < 2 ** 29).length - 1e4 / 3)).toBeLessThan(236)
})

test('a source of zeros is an error, not a hang', () => {
  const zeros = new EntropyPool((bytes) => bytes.fill(0))
  expect(() => chooseSlots(Int32Array.of(2), 2, zeros)).toThrow(laplaceError('ENTROPY_FAILED'))
})
