// test/noise/mechanisms.test.ts shows that a plain array gets the noise of a typed one. These are its own hazards.
import { describe, expect, test } from 'vitest'
import { discreteLaplaceMechanism, laplaceMechanism } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'
import { workspaces } from '../helpers/rungs.js'
import { farEntropy } from '../helpers/strings.js'

test('noise that is too large for an Int32Array is added exactly, to values of any size', () => {
  const values = [0, -0, 5, 2 ** 31, -(2 ** 53), 2 ** 60, Number.MAX_VALUE].flatMap((x) => new Array(20).fill(x))
  const [list, typed] = [values, Float64Array.from(values)].map((input) =>
    discreteLaplaceMechanism({ epsilon: 1, sensitivity: 2 ** 24, entropy: farEntropy(1) }).release(input),
  )
  expect(list).toEqual([...typed])
  expect(Math.max(...list.slice(0, 40))).toBeGreaterThan(2 ** 33)
})

describe.each([discreteLaplaceMechanism, laplaceMechanism])('a plain array (case %#)', (make) => {
  const using = (entropy = insecureSeededEntropy(1), backend = 'wasm') =>
    make({ epsilon: 1, sensitivity: 100, entropy, backend })

  test.each(['wasm', 'js'])('gets the noise of a typed array in every chunk on the %s back end', (backend) => {
    const values = Array.from({ length: 66_003 }, (_, index) => index)
    const released = using(undefined, backend).release(values)
    expect(workspaces[backend]().staging.cells('Float64Array', 4096).some(Boolean)).toBe(false)
    const out = new Float64Array(values.length)
    using(undefined, backend).release(Float64Array.from(values), { out })
    expect(out.every((y, index) => y === released[index])).toBe(true)
  })

  test('has each element read once, and gives a plain array whatever its class', () => {
    class Counts extends Array {}
    let reads = 0
    const values = Object.defineProperty(Counts.of(1, 2, 3), 1, { get: () => (reads++ === 0 ? 2 : Number.NaN) })
    expect(using().release(Object.freeze(values))).toStrictEqual(using().release([1, 2, 3]))
    expect(reads).toBe(1)
  })

  test('is refused at its first hole, however long it is', () => {
    const sparse = [1]
    sparse[2 ** 32 - 2] = 1
    expect(() => using().release(sparse)).toThrow(laplaceError('INVALID_VALUE', 'values[1]'))
  })

  test('is left as it was if the entropy fails partway, even in place', () => {
    let requests = 0
    const values = new Array(200_000).fill(9)
    const failing = using((bytes) => ++requests > 6 || crypto.getRandomValues(bytes))
    expect(() => failing.release(values, { out: values })).toThrow(laplaceError('ENTROPY_FAILED'))
    expect(values.every((x) => x === 9)).toBe(true)
  })
})
