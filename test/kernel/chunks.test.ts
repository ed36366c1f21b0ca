import { describe, expect, test, vi } from 'vitest'
import { discreteLaplaceMechanism } from '../../src/index.js'
import { noiseIntegers, noiseReals } from '../../src/kernel/ladder.js'
import { ContinuousCell, DiscreteCell } from '../../src/kernel/rungs/cell.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { caseOf, DOUBLE_RUNG, EDGES, EDGES_AND_TABLE, FIXED, TABLE, WIDE_RUNG, workspaces } from '../helpers/rungs.js'
import { boundaryStrings, randomString, seededRandom, writeWord } from '../helpers/strings.js'

describe.each(Object.keys(workspaces))('a chunk on the %s back end', (backend) => {
  test.each([
    ['discrete', 1, backend === 'wasm' ? EDGES : TABLE, Int32Array],
    ['discrete', 3, backend === 'wasm' ? EDGES : TABLE, Float64Array],
    ['discrete', 3, backend === 'wasm' ? EDGES_AND_TABLE : TABLE, Int32Array],
    ['discrete', 50, TABLE, Int32Array],
    ['discrete', 800, TABLE, Float64Array],
    ['discrete', 5000, FIXED, Int32Array],
    ['discrete', 2 ** 20, FIXED, Int32Array],
    ['discrete', 2 ** 24, DOUBLE_RUNG, Int32Array],
    ['discrete', 2 ** 35, WIDE_RUNG, Float64Array],
    ['continuous', 3, DOUBLE_RUNG, Float64Array],
    ['continuous', 3, DOUBLE_RUNG, Float32Array],
  ])('finishes each undecided cell with its own bits and value (case %#)', (kind, scale, rung, Cells) => {
    const random = seededRandom('chunks')
    const nextToBoundary = boundaryStrings(kind, scale, random)
    // Every string goes on in ones after its word, so one source serves whichever cells are handed over.
    const inOnes = ({ isNegative, digits, length }) => ({
      isNegative,
      digits: ((digits >> BigInt(length + 1 - 8 * rung.wordBytes)) << 256n) | BigInt.asUintN(256, -1n),
      length: 8 * rung.wordBytes - 1 + 256,
    })
    for (const count of [1, 7, 9, 511, 513, 1001]) {
      const values = Cells.from({ length: count }, (_, cell) => (kind === 'discrete' ? 1000 * cell : cell / 3))
      const strings = Array.from(values, (x, cell) => (cell % 3 ? randomString(random) : nextToBoundary(x)))
      let fills = 0
      const bits = {
        fill(target) {
          if (fills++ > 0) target.fill(0xff)
          else for (const [cell, string] of strings.entries()) writeWord(target, cell, rung.wordBytes, string)
        },
        uint32: () => 0xffffffff,
      }
      const expected = Cells.from(strings, (string, cell) => caseOf(kind, scale, inOnes(string), values[cell]).expected)
      if (kind === 'discrete')
        noiseIntegers(workspaces[backend](), rung, new DiscreteCell(scale, bits), bits, values, values)
      else noiseReals(workspaces[backend](), new ContinuousCell(scale, bits), bits, values, values)
      expect(values).toEqual(expected)
    }
  })
})

test('a table whose building was cut short is never used', () => {
  const cutShort = (build) => {
    const spy = vi.spyOn(Int16Array.prototype, 'fill').mockImplementation(function () {
      this.set(new Int16Array(this.length))
      throw new RangeError('Maximum call stack size exceeded')
    })
    expect(build).toThrow(RangeError)
    spy.mockRestore()
  }
  const seeded = (sensitivity) =>
    discreteLaplaceMechanism({ epsilon: 1, sensitivity, entropy: insecureSeededEntropy(1) })
  const before = seeded(10).release(new Int32Array(20_000))
  cutShort(() => seeded(11).release(new Int32Array(20_000)))
  expect(seeded(10).release(new Int32Array(20_000)).join()).toBe(before.join())
})
