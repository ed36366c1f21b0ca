import { afterEach, describe, expect, test, vi } from 'vitest'
import { allocate, discreteLaplaceMechanism, laplaceMechanism, privacyBudget } from '../../src/index.js'
import { jsWorkspace, wasmWorkspace } from '../../src/kernel/backend/backends.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'

const LENGTH = 300_001
const UNIT = { epsilon: 1, sensitivity: 1 }
const isAll = (cells, value) => cells.every((x) => x === value)
const sevens = (Type = Int32Array) => new Type(LENGTH).fill(7)

afterEach(() => vi.unstubAllGlobals())

describe.each(['wasm', 'js'])('on the %s back end', (backend) => {
  const seeded = () => ({ ...UNIT, backend, entropy: insecureSeededEntropy('async') })

  test.each([
    [discreteLaplaceMechanism, (cells) => Int32Array.from(cells), Int32Array],
    [discreteLaplaceMechanism, (cells) => Uint32Array.from(cells), Float64Array],
    [discreteLaplaceMechanism, (cells) => BigInt64Array.from(cells, BigInt), BigInt64Array],
    [discreteLaplaceMechanism, (cells) => cells, Array],
    [laplaceMechanism, (cells) => Float32Array.from(cells), Float32Array],
    [laplaceMechanism, (cells) => Int32Array.from(cells), Float64Array],
  ])('each cell gets noise of its own, and the input stays as it was (case %#)', async (mechanism, convert, Result) => {
    const truth = Array.from({ length: LENGTH }, (_, cell) => (cell % 1009) * 100)
    const values = convert(truth)
    const released = await mechanism(seeded()).releaseAsync(values)

    expect(released).toBeInstanceOf(Result)
    expect(truth.every((x, cell) => Number(values[cell]) === x)).toBe(true)
    const noise = truth.map((x, cell) => Number(released[cell]) - x)
    const meanProduct = (lag) => noise.reduce((sum, y, cell) => sum + y * noise[(cell + lag) % LENGTH], 0) / LENGTH
    // Each limit is six standard errors or more: under 1e-8 for a new seed.
    expect(Math.abs(meanProduct(0) - mechanism(UNIT).noise.variance)).toBeLessThan(0.05)
    expect(Math.abs(meanProduct(2 ** 16))).toBeLessThan(0.025)
  })

  test('no bits, noise or true values lie in scratch while other code runs', async () => {
    const out = allocate(Int32Array, LENGTH)
    const { shortBits: bits, shortNoise: noise } = backend === 'wasm' ? wasmWorkspace() : jsWorkspace()
    const marker = 0x12345678
    const leftOver = []
    const inspect = () => {
      const hasTrueValue = new Int32Array(bits.buffer).some((word) => Math.abs(word - marker) < 50)
      const outside = new Uint8Array(out.buffer, 0, out.byteOffset)
      leftOver.push(hasTrueValue || !isAll(bits, 0) || !isAll(noise, 0) || outside.some((x, at) => x !== before[at]))
    }
    const before = new Uint8Array(out.buffer.slice(0, out.byteOffset))
    await discreteLaplaceMechanism(seeded()).releaseAsync(sevens().fill(marker), { out, onProgress: inspect })
    expect(leftOver).toEqual([false, false, false, false, false])
  })

  test('releases that take turns keep their own scales', async () => {
    const mechanisms = [1, 0.1].map((epsilon) => discreteLaplaceMechanism({ ...seeded(), epsilon }))
    const results = await Promise.all(mechanisms.map((mechanism) => mechanism.releaseAsync(sevens())))
    for (const [index, released] of results.entries()) {
      // Ten standard errors or more.
      const unchanged = released.filter((x) => x === 7).length / LENGTH
      expect(Math.abs(unchanged - mechanisms[index].noise.pmf(0))).toBeLessThan(0.01)
    }
  })
})

test('progress rises to the total, and out is what comes back', async () => {
  const out = new Int32Array(LENGTH)
  const calls = []
  const onProgress = (...call) => calls.push(call)
  expect(await discreteLaplaceMechanism(UNIT).releaseAsync(sevens(), { out, onProgress })).toBe(out)
  expect(calls.length).toBeGreaterThan(1)
  expect(calls.every(([done, total], at) => total === LENGTH && done > (calls[at - 1]?.[0] ?? 0))).toBe(true)
  expect(calls.at(-1)).toEqual([LENGTH, LENGTH])
})

test('an empty array gives an empty array', async () => {
  expect(await laplaceMechanism(UNIT).releaseAsync([])).toEqual([])
})

test.each([[[]], [['setImmediate']], [['setImmediate', 'MessageChannel']]])(
  'the event loop turns before the end, on a platform without %j',
  async (absent) => {
    const { setImmediate } = globalThis
    for (const name of absent) vi.stubGlobal(name, undefined)
    let turns = 0
    setImmediate(() => turns++)
    let turnsAtEnd = 0
    const onProgress = () => {
      turnsAtEnd = turns
    }
    await discreteLaplaceMechanism(UNIT).releaseAsync(new Int32Array(2 ** 22), { onProgress })
    expect(turnsAtEnd).toBe(1)
  },
)

describe('a budget', () => {
  test('is charged once, before any cell is written', async () => {
    const budget = privacyBudget({ epsilon: 4 })
    const spent = new Set()
    const onProgress = () => spent.add(budget.epsilonSpent)
    await laplaceMechanism({ ...UNIT, budget }).releaseAsync(sevens(Float64Array), { onProgress })
    expect([...spent]).toEqual([1])
  })

  test('lets only one of two simultaneous releases through, and the other writes nothing', async () => {
    const mechanism = laplaceMechanism({ ...UNIT, budget: privacyBudget({ epsilon: 1 }) })
    const outs = [sevens(Float64Array), sevens(Float64Array)]
    const results = await Promise.allSettled(outs.map((out) => mechanism.releaseAsync(sevens(Float64Array), { out })))
    const refused = results.findIndex(({ status }) => status === 'rejected')
    expect(results[refused].reason).toEqual(laplaceError('BUDGET_EXCEEDED'))
    expect([isAll(outs[refused], 7), isAll(outs[1 - refused], 7)]).toEqual([true, false])
  })

  test('is not charged for a NaN in the last cell, and out is untouched', async () => {
    const budget = privacyBudget({ epsilon: 1 })
    const out = sevens(Float64Array)
    const values = sevens(Float64Array).fill(Number.NaN, -1)
    await expect(laplaceMechanism({ ...UNIT, budget }).releaseAsync(values, { out })).rejects.toEqual(
      laplaceError('INVALID_VALUE', `values[${LENGTH - 1}]`),
    )
    expect([budget.epsilonSpent, isAll(out, 7)]).toEqual([0, true])
  })
})

describe('stopping', () => {
  test.each([
    ['a typed array', () => sevens()],
    ['a plain array', () => Array(LENGTH).fill(7)],
  ])('an abort zeroes out when it is %s, and refunds nothing', async (_, make) => {
    const budget = privacyBudget({ epsilon: 2 })
    const controller = new AbortController()
    const [values, out] = [make(), make()]
    const options = { out, signal: controller.signal, onProgress: () => controller.abort('enough') }
    const error = await discreteLaplaceMechanism({ ...UNIT, budget })
      .releaseAsync(values, options)
      .catch((thrown) => thrown)
    expect(error).toMatchObject({ name: 'AbortError', code: 'ABORTED', cause: 'enough' })
    expect([isAll(out, 0), isAll(values, 7), budget.epsilonSpent]).toEqual([true, true, 1])
  })

  test('a signal that is aborted already costs nothing', async () => {
    const budget = privacyBudget({ epsilon: 1 })
    const release = discreteLaplaceMechanism({ ...UNIT, budget }).releaseAsync(sevens(), {
      signal: AbortSignal.abort(),
    })
    await expect(release).rejects.toEqual(laplaceError('ABORTED'))
    expect(budget.epsilonSpent).toBe(0)
  })

  const fail = () => {
    throw new RangeError('from the caller')
  }
  test.each([
    ['onProgress throws', fail, expect.any(RangeError)],
    ['a value turns to NaN', (values) => values.fill(Number.NaN, -1), laplaceError('INVALID_VALUE')],
    [
      'the input is transferred away',
      ({ buffer }) => structuredClone(buffer, { transfer: [buffer] }),
      laplaceError('DETACHED_BUFFER'),
    ],
  ])('out is zeroed when %s part of the way through', async (_, interfere, expected) => {
    const [values, out] = [sevens(Float64Array), sevens(Float64Array)]
    const onProgress = () => interfere(values)
    await expect(laplaceMechanism(UNIT).releaseAsync(values, { out, onProgress })).rejects.toEqual(expected)
    expect(isAll(out, 0)).toBe(true)
  })
})

test('it refuses to work in place, however the cells are named', async () => {
  const cells = Int32Array.of(1, 2, 3, 4)
  const plain = [1, 2]
  for (const [values, out] of [
    [cells, cells],
    [cells, cells.subarray()],
    [cells.subarray(0, 3), cells.subarray(1)],
    [plain, plain],
  ]) {
    await expect(discreteLaplaceMechanism(UNIT).releaseAsync(values, { out })).rejects.toEqual(
      laplaceError('INVALID_OUTPUT'),
    )
  }
  expect([...cells, ...plain]).toEqual([1, 2, 3, 4, 1, 2])
})

test.each([
  [5, {}, laplaceError('INVALID_INPUT', 'use release')],
  [[1], { signal: new AbortController() }, laplaceError('INVALID_OPTION', 'AbortSignal')],
  [[1], { onProgress: true }, laplaceError('INVALID_OPTION', 'onProgress')],
  [[1], { onprogress: () => {} }, laplaceError('UNKNOWN_OPTION', '"onProgress"')],
])('bad input rejects the promise (case %#)', async (values, options, expected) => {
  await expect(discreteLaplaceMechanism(UNIT).releaseAsync(values, options)).rejects.toEqual(expected)
})
