import { describe, expect, test } from 'vitest'
import { toDouble } from '../../src/exact/dyadic.js'
import { ContinuousCell } from '../../src/kernel/rungs/cell.js'
import {
  awkwardReals,
  caseOf,
  DOUBLE_RUNG,
  ladderFrom,
  marginsOf,
  rungsAt,
  runRealReserve,
  runRung,
  WIDE_RUNG,
  workspaces,
} from '../helpers/rungs.js'
import {
  boundaryStrings,
  randomString,
  seededRandom,
  sourceOf,
  specifiedNoise,
  specifiedRelease,
  tailString,
  wordOf,
} from '../helpers/strings.js'

const SCALES = {
  discrete: [
    2 ** -40,
    0.01,
    0.1,
    1 / Math.LN2,
    1,
    10 / 3,
    100,
    1399.9,
    6553.6,
    1e6,
    2 ** 20,
    2 ** 24,
    2 ** 24 + 1,
    2 ** 30,
    2 ** 40,
  ],
  continuous: [2 ** -40, 0.1, 1, 2 - 2 ** -52, 10 / 3, 1000, 1e6, 2 ** 60],
}

const madeCases = new Map()

function casesAt(kind, scale) {
  const key = `${kind} ${scale}`
  if (!madeCases.has(key)) madeCases.set(key, makeCases(kind, scale))
  return madeCases.get(key)
}

function makeCases(kind, scale) {
  const random = seededRandom(`${kind} ${scale}`)
  const nextToBoundary = boundaryStrings(kind, scale, random)
  const awkward = awkwardReals(marginsOf(kind, scale).step)
  const trueValue = () => {
    if (kind === 'discrete') return random.below(2001) - 1000
    return random.below(2) ? awkward[random.below(awkward.length)] : scale * 100 * (random.fraction() - 0.5)
  }
  const make = (count, stringFor) =>
    Array.from({ length: count }, () => {
      const x = trueValue()
      return caseOf(kind, scale, stringFor(x), x)
    })
  return {
    random: make(601, () => randomString(random)),
    boundary: make(1003, nextToBoundary),
    tail: [...make(150, () => tailString(random, 60)), ...make(25, () => tailString(random, 900))],
  }
}

describe.each(Object.keys(SCALES))('the %s law', (kind) => {
  test.each(SCALES[kind])('every rung of both back ends gives the specified value at scale %d', (scale) => {
    const cases = casesAt(kind, scale)
    for (const [backend, workspace] of Object.entries(workspaces)) {
      for (const rung of rungsAt(kind, scale, backend)) {
        const ladder = ladderFrom(workspace(), rung, kind, scale)
        for (const [family, members] of Object.entries(cases)) {
          const label = `${backend} ${rung.name} rung of ${rung.wordBytes} bytes, ${family} strings`
          const { decided, wrong } = runRung(workspace(), rung, kind, scale, members)
          expect(wrong, label).toBe(0)
          // A rung that decided nothing would agree trivially.
          const steps = scale / marginsOf(kind, scale).step
          // At the least scale λE + c is too near 0 for the kernel's logarithms, which do not know that it stays above it.
          const isTooSmall = steps < 0.01 && backend === 'wasm' && rung.wordBytes > 2
          const isWithinReach = !isTooSmall && steps < Math.max(4, 2 ** (8 * rung.wordBytes - 8))
          if (family === 'random' && isWithinReach) expect(decided, label).toBeGreaterThan(members.length / 2)

          const sample = members.filter((_, index) => index % 4 === 0)
          const released = sample.map(({ string, x }) => ladder(string, Float64Array.of(x), new Float64Array(1)))
          expect(released, label).toEqual(sample.map(({ expected }) => expected))
        }
      }
    }
  })
})

test.each(SCALES.continuous)('a reserve of reals gives the specified value at scale %d', (scale) => {
  const { random, boundary, tail } = casesAt('continuous', scale)
  for (const [backend, workspace] of Object.entries(workspaces)) {
    const { decided, wrong } = runRealReserve(workspace(), scale, [...random, ...boundary, ...tail])
    expect(wrong, backend).toBe(0)
    expect(decided, backend).toBeGreaterThan(0.9 * random.length)
  }
})

test('a value that no double holds is noised as the specification says', () => {
  const random = seededRandom('exact')
  for (const scale of SCALES.continuous) {
    const nextToBoundary = boundaryStrings('continuous', scale, random)
    for (let trial = 0; trial < 200; trial++) {
      const x = {
        mantissa: random.bits(100) - (1n << 99n),
        exponent: Math.round(Math.log2(scale)) - 40 - random.below(90),
      }
      const string = trial % 2 ? nextToBoundary(x) : randomString(random)
      const released = new ContinuousCell(scale, sourceOf(string, 8)).releaseExact(
        x,
        wordOf(string, 0),
        wordOf(string, 1),
      )
      expect(released).toBe(toDouble(specifiedRelease(scale, x, string)))
    }
  }
})

describe.each(Object.keys(workspaces))('what the %s back end stores', (backend) => {
  const clamp = (exact, bits) => {
    const limit = 1n << BigInt(bits - 1)
    return exact < -limit ? -limit : exact >= limit ? limit - 1n : exact
  }
  const stored = {
    Int32Array: (exact) => Number(clamp(exact, 32)),
    BigInt64Array: (exact) => clamp(exact, 64),
    Float64Array: Number,
  }
  const near = (ends) => ends.flatMap((end) => [-2n, -1n, 0n, 1n].map((offset) => end + offset))
  const longs = near([0n, 2n ** 32n, -(2n ** 32n), 2n ** 53n, 2n ** 62n, 2n ** 63n, 2n ** 64n])
  const ints = near([0n, 2n ** 31n]).map(Number)

  test.each([
    [Int32Array.from(ints), Int32Array],
    [Int32Array.from(ints), Float64Array],
    [Uint32Array.from(ints), Float64Array],
    [Int8Array.of(-128, 127), Int32Array],
    [Float32Array.of(2 ** 24, -3e38), Float64Array],
    [Float64Array.of(2 ** 53, 2 ** 53 + 2, -(2 ** 54), 1e300, -0), Float64Array],
    [BigInt64Array.from(longs), BigInt64Array],
    [BigUint64Array.from(longs), BigInt64Array],
    [BigInt64Array.from(longs), Float64Array],
    [BigUint64Array.from(longs), Float64Array],
  ])('is the exact x + K, saturated or rounded once (case %#)', (values, Out) => {
    const random = seededRandom('ends')
    for (const scale of Out === Int32Array ? [2, 2 ** 24] : [2, 2 ** 24, 2 ** 40]) {
      // With enough zeros the noise outgrows 32 bits at scale 2²⁴, and 53 bits at scale 2⁴⁰.
      const strings = [900, 900, 900, 40_000, 40_000, 40_000].map((zeros) => tailString(random, zeros))
      strings.push(...Array.from({ length: 10 }, () => randomString(random)))
      for (const string of strings) {
        const noise = specifiedNoise(scale, string)
        for (const rung of rungsAt('discrete', scale, backend)) {
          if (rung === WIDE_RUNG && Out === Int32Array) continue
          const ladder = ladderFrom(workspaces[backend](), rung, 'discrete', scale)
          const released = Array.from(values, (_, cell) => ladder(string, values.slice(cell, cell + 1), new Out(1)))
          expect(released).toEqual(Array.from(values, (x) => stored[Out.name](BigInt(x) + noise)))
        }
      }
    }
  })

  test('is the exact real, rounded to a double and then to a float', () => {
    const random = seededRandom('floats')
    for (const scale of SCALES.continuous) {
      const ladder = ladderFrom(workspaces[backend](), DOUBLE_RUNG, 'continuous', scale)
      const nextToBoundary = boundaryStrings('continuous', scale, random)
      for (const x of Float32Array.of(0, -0, 0.1, 1e-45, -scale, 1000 * scale, 3.4028234e38)) {
        for (const string of [randomString(random), nextToBoundary(x), tailString(random, 100)]) {
          const expected = Math.fround(toDouble(specifiedRelease(scale, x, string)))
          expect(ladder(string, Float32Array.of(x), new Float32Array(1))).toBe(expected)
        }
      }
    }
  })

  test('is never −0', () => {
    const tinyNegativeNoise = { isNegative: true, digits: (1n << 127n) - (1n << 90n), length: 127 }
    for (const [kind, scale] of [
      ['continuous', 1],
      ['discrete', 1],
      ['discrete', 2 ** 30],
    ]) {
      for (const rung of rungsAt(kind, scale, backend)) {
        const ladder = ladderFrom(workspaces[backend](), rung, kind, scale)
        expect(ladder(tinyNegativeNoise, Float64Array.of(-0), new Float64Array(1))).toBe(0)
      }
    }
  })
})
