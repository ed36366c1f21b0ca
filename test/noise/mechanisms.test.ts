import { runInNewContext } from 'node:vm'
import { describe, expect, test } from 'vitest'
import { discreteLaplace, discreteLaplaceMechanism, LaplaceError, laplace, laplaceMechanism } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'

const makers = [discreteLaplaceMechanism, laplaceMechanism]

/** `toEqual` and `join` take far longer on arrays of this length. */
function expectSame(actual, expected) {
  expect(actual.length).toBe(expected.length)
  expect(actual.findIndex((value, index) => !Object.is(value, expected[index]))).toBe(-1)
}

describe('settings', () => {
  test('the scale is rounded up', () => {
    for (const make of makers) {
      expect(make({ epsilon: 3, sensitivity: 1 })).toMatchObject({
        epsilon: 3,
        sensitivity: 1,
        scale: 1 / 3 + 2 ** -54,
        backend: 'wasm',
      })
      expect(make({ epsilon: 0.5, sensitivity: 100 }).noise.scale).toBe(200)
    }
  })

  test.each([0, -1, Number.NaN, Number.POSITIVE_INFINITY, '0.5', 1n, null, undefined])(
    '%s is no ε, sensitivity or scale',
    (bad) => {
      for (const make of makers) {
        expect(() => make({ epsilon: bad, sensitivity: 1 })).toThrow(laplaceError('INVALID_OPTION', 'epsilon must'))
        expect(() => make({ epsilon: 1, sensitivity: bad })).toThrow(laplaceError('INVALID_OPTION', 'sensitivity must'))
      }
      for (const law of [laplace, discreteLaplace])
        expect(() => law(bad)).toThrow(laplaceError('INVALID_OPTION', 'scale must'))
    },
  )

  test('scales are accepted to the ends of their range, and no further', () => {
    for (const [law, largest] of [
      [discreteLaplace, 2 ** 40],
      [laplace, 2 ** 60],
    ]) {
      for (const scale of [2 ** -40, largest])
        expect(law(scale).fill(new Float64Array(99)).every(Number.isFinite)).toBe(true)
      for (const scale of [2 ** -40 * (1 - 2 ** -53), largest * (1 + 2 ** -52)])
        expect(() => law(scale)).toThrow(laplaceError('SCALE_OUT_OF_RANGE'))
    }
    expect(() => laplaceMechanism({ epsilon: 1e-10, sensitivity: 1e308 })).toThrow(laplaceError('SCALE_OUT_OF_RANGE'))
  })

  test('other options are checked, and a slip gets the nearest name', () => {
    const making = (options) => () => laplaceMechanism({ epsilon: 1, sensitivity: 1, ...options })
    expect(making({ sensitivty: 1 })).toThrow(laplaceError('UNKNOWN_OPTION', 'Did you mean "sensitivity"'))
    expect(making({ delta: 1e-6 })).toThrow(laplaceError('UNKNOWN_OPTION', 'It takes epsilon'))
    for (const name of ['backend', 'entropy', 'budget'])
      expect(making({ [name]: 'x' })).toThrow(laplaceError('INVALID_OPTION', name))
    expect(() => laplaceMechanism()).toThrow(LaplaceError)
    expect(() => making({})().release([1], { output: [0] })).toThrow(laplaceError('UNKNOWN_OPTION', '"out"'))
    expect(() => making({})().release([1], new Float64Array(1))).toThrow(laplaceError('INVALID_OPTION', 'Float64Array'))
  })
})

describe.each(['wasm', 'js'])('releases on the %s back end', (backend) => {
  const seeded = (make, sensitivity = 3) =>
    make({ epsilon: 1, sensitivity, backend, entropy: insecureSeededEntropy(5) })

  test.each([
    [Array, Array, Array],
    ...[Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array].map((Type) => [
      Type,
      Int32Array,
      Float64Array,
    ]),
    [Uint32Array, Float64Array, Float64Array],
    [Float64Array, Float64Array, Float64Array],
    [Float32Array, Float64Array, Float32Array],
  ])('the result follows the type of the input (case %#)', (Input, ...Results) => {
    for (const [index, make] of makers.entries()) {
      for (const length of [0, 1, 7, 9, 32_767, 32_769, 70_001]) {
        const plain = Array.from({ length }, (_, cell) => cell % 100)
        const input = Input.from(plain)
        const expected = seeded(make).release(Float64Array.from(plain))
        const released = seeded(make).release(input)
        expect(released.constructor).toBe(Results[index])
        expectSame(released, Results[index].from(expected))
        expectSame(seeded(make).release(input, { out: new Float64Array(length) }), expected)
        expectSame(input, plain)
      }
    }
  })

  test('bigints stay bigints of any size, and reals refuse them', () => {
    const noise = seeded(discreteLaplaceMechanism).release(0)
    expect(seeded(discreteLaplaceMechanism).release(10n ** 30n)).toBe(10n ** 30n + BigInt(noise))
    const expected = BigInt64Array.from(seeded(discreteLaplaceMechanism).release([1, 2, 3]), BigInt)
    for (const Input of [BigInt64Array, BigUint64Array]) {
      expect(seeded(discreteLaplaceMechanism).release(Input.of(1n, 2n, 3n))).toEqual(expected)
      expect(() => seeded(laplaceMechanism).release(Input.of(1n))).toThrow(
        laplaceError('INVALID_INPUT', 'discreteLaplaceMechanism'),
      )
    }
  })

  test('subarrays, shared memory, other realms and plain arrays work in place', () => {
    for (const make of makers) {
      const expected = [...seeded(make).release(new Float64Array(11))]
      const whole = new Float64Array(15)
      const foreign = runInNewContext('[new Float64Array(11), new Array(11).fill(0)]')
      for (const cells of [whole.subarray(1, 12), new Float64Array(new SharedArrayBuffer(88)), ...foreign]) {
        expect(seeded(make).release(cells, { out: cells })).toBe(cells)
        expect([...cells]).toEqual(expected)
      }
      expect([...whole]).toEqual([0, ...expected, 0, 0, 0])
    }
  })

  test('a subclass with a constructor of its own works', async () => {
    class Fixed extends Float64Array {
      constructor() {
        super(70_000)
      }
    }
    const expected = seeded(laplaceMechanism).release(new Float64Array(70_000).fill(1000))
    expectSame(seeded(laplaceMechanism).release(new Fixed().fill(1000), { out: new Fixed() }), expected)
    expectSame(await seeded(laplaceMechanism).releaseAsync(new Fixed().fill(1000)), expected)
  })

  test('cells at the ends of their type saturate, and never wrap', () => {
    for (const scale of [1, 20, 5000, 2 ** 24]) {
      const noise = seeded(discreteLaplaceMechanism, scale).release(new Int32Array(70_000))
      const ends = noise.map((_, cell) => (cell % 3 ? 2 ** 31 - 1 : -(2 ** 31)))
      const expected = ends.map((x, cell) => Math.max(-(2 ** 31), Math.min(x + noise[cell], 2 ** 31 - 1)))
      expectSame(seeded(discreteLaplaceMechanism, scale).release(ends), expected)
    }
  })

  test('above scale 2^24 an Int32Array result is refused, and a Float64Array serves', () => {
    const mechanism = seeded(discreteLaplaceMechanism, 2 ** 24 + 1)
    expect(() => mechanism.release(new Int16Array(3))).toThrow(laplaceError('INVALID_OUTPUT', 'Float64Array as out'))
    expect(mechanism.release(new Int16Array(3), { out: new Float64Array(3) }).every(Number.isInteger)).toBe(true)
  })

  test.each([Float64Array, Float32Array, Array])(
    'a bad value is named by index, and nothing is written (case %#)',
    (Input) => {
      for (const make of makers) {
        for (const bad of [
          Number.NaN,
          Number.POSITIVE_INFINITY,
          Number.NEGATIVE_INFINITY,
          ...(make === laplaceMechanism ? [] : [31337.5]),
        ]) {
          for (const length of [1, 8, 32_769, 70_003]) {
            const values = new Input(length).fill(1)
            values[length - 1] = bad
            const fitsInPlace = Input !== Float32Array || make === laplaceMechanism
            for (const out of [undefined, new Float64Array(length).fill(1), ...(fitsInPlace ? [values] : [])]) {
              expect(() => seeded(make).release(values, { out })).toThrow(
                laplaceError('INVALID_VALUE', new RegExp(`^values\\[${length - 1}\\]\\D*$`)),
              )
              expect((out ?? values).slice(0, -1).every((x) => x === 1)).toBe(true)
            }
          }
          expect(() => seeded(make).release(bad)).toThrow(laplaceError('INVALID_VALUE'))
        }
      }
    },
  )

  test('a bad value in an early chunk is found, though a new result is checked and noised in one pass', () => {
    const values = new Float64Array(140_000).fill(Number.NaN, 5, 6)
    for (const make of makers)
      expect(() => seeded(make).release(values)).toThrow(laplaceError('INVALID_VALUE', 'values[5]'))
  })

  test('what is not numbers is refused without being quoted', () => {
    for (const make of makers) {
      for (const input of ['secret', null, undefined, { secret: 1 }, new DataView(new ArrayBuffer(8)), new Set()]) {
        expect(() => seeded(make).release(input)).toThrow(laplaceError('INVALID_INPUT', /^(?!.*secret)/))
      }
      for (const element of ['secret', null, undefined, 1n]) {
        expect(() => seeded(make).release([1, element])).toThrow(
          laplaceError('INVALID_VALUE', /^values\[1\](?!.*secret)/),
        )
      }
    }
  })

  test('a bad out is refused, with both arrays untouched', () => {
    const whole = new Int32Array(20).fill(7)
    const values = whole.subarray(0, 8)
    for (const [out, cause] of [
      [new Int32Array(9), 'length'],
      [new Uint32Array(8), 'Uint32Array'],
      [new Array(8), 'an array'],
      [null, 'null'],
      [whole.subarray(7, 15), 'overlaps'],
      [new Float64Array(whole.buffer, 0, 8), 'overlaps'],
    ]) {
      expect(() => seeded(discreteLaplaceMechanism).release(values, { out })).toThrow(
        laplaceError('INVALID_OUTPUT', cause),
      )
    }
    expect(whole.every((x) => x === 7)).toBe(true)
    expect(() => seeded(laplaceMechanism).release(1, { out: [0] })).toThrow(laplaceError('INVALID_OUTPUT', 'one value'))
    expect(() => seeded(laplaceMechanism).release([1], { out: Object.freeze([0]) })).toThrow(
      laplaceError('INVALID_OUTPUT', 'frozen'),
    )
    expect(() => laplace(1).fill(values)).toThrow(laplaceError('INVALID_OUTPUT', 'Int32Array'))
  })

  test('a detached buffer is not taken for an empty array', () => {
    const detached = new Float64Array(4)
    structuredClone(detached.buffer, { transfer: [detached.buffer] })
    expect(() => seeded(laplaceMechanism).release(detached)).toThrow(laplaceError('DETACHED_BUFFER', 'values'))
    expect(() => seeded(laplaceMechanism).release([1, 2, 3, 4], { out: detached })).toThrow(
      laplaceError('DETACHED_BUFFER', 'out'),
    )
  })

  test('mechanisms that take turns do not use each other’s tables', () => {
    const scales = [0.5, 1, 5, 20]
    const alone = scales.map((scale) => {
      const mechanism = seeded(discreteLaplaceMechanism, scale)
      return [0, 1].map(() => mechanism.release(new Int32Array(20_000)).join())
    })
    const mechanisms = scales.map((scale) => seeded(discreteLaplaceMechanism, scale))
    for (const turn of [0, 1]) {
      expect(mechanisms.map((mechanism) => mechanism.release(new Int32Array(20_000)).join())).toEqual(
        alone.map((turns) => turns[turn]),
      )
    }
  })
})
