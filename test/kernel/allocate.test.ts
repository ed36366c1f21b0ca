import { execFileSync } from 'node:child_process'
import { describe, expect, test } from 'vitest'
import { allocate, discreteLaplaceMechanism, laplaceMechanism } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'

const LENGTH = 300_003
const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength)

function isZeroOutside(array) {
  const all = Buffer.from(array.buffer)
  const outside = Buffer.concat([all.subarray(0, array.byteOffset), all.subarray(array.byteOffset + array.byteLength)])
  return outside.length > 0 && outside.equals(Buffer.alloc(outside.length))
}

describe.each([
  [discreteLaplaceMechanism, Int32Array, 1],
  [discreteLaplaceMechanism, Int32Array, 30],
  [discreteLaplaceMechanism, Int32Array, 5000],
  [discreteLaplaceMechanism, Float64Array, 2 ** 30],
  [discreteLaplaceMechanism, BigInt64Array, 2],
  [laplaceMechanism, Float64Array, 1],
  [laplaceMechanism, Float32Array, 1],
])('an allocate array noised in place (case %#)', (make, Cells, sensitivity) => {
  const release = (cells, entropy = insecureSeededEntropy(1)) =>
    make({ epsilon: 1, sensitivity, entropy }).release(cells, { out: cells })
  const filled = (cells) => cells.fill(Cells === BigInt64Array ? 1234n : 1234)

  test('gets what an ordinary array gets, and leaves nothing else in its buffer', () => {
    const cells = release(filled(allocate(Cells, LENGTH)))
    expect(bytesOf(cells).equals(bytesOf(release(filled(new Cells(LENGTH)))))).toBe(true)
    expect(isZeroOutside(cells)).toBe(true)
  })

  test('leaves nothing there when the entropy fails halfway', () => {
    const cells = filled(allocate(Cells, LENGTH))
    const first = bytesOf(cells).subarray(0, 800)
    const untouched = Buffer.from(first)
    const failing = (bytes) => {
      if (!first.equals(untouched)) throw new Error('unplugged')
      crypto.getRandomValues(bytes)
    }
    expect(() => release(cells, failing)).toThrow(laplaceError('ENTROPY_FAILED', /unplugged.*do not publish/))
    expect(bytesOf(cells).equals(bytesOf(filled(new Cells(LENGTH))))).toBe(false)
    expect(isZeroOutside(cells)).toBe(true)
  })

  test('keeps the neighbours of a subarray', () => {
    for (const length of [8, 13, 70_000, 70_001]) {
      const [cells, ordinary] = [filled(allocate(Cells, LENGTH)), filled(new Cells(LENGTH))]
      release(cells.subarray(3, 3 + length))
      ordinary.set(release(ordinary.slice(3, 3 + length)), 3)
      expect(bytesOf(cells).equals(bytesOf(ordinary))).toBe(true)
    }
  })

  test('is not affected by what was written to the rest of its buffer', () => {
    const cells = allocate(Cells, LENGTH)
    new Uint8Array(cells.buffer).fill(0x55)
    expect(bytesOf(release(filled(cells))).equals(bytesOf(release(filled(new Cells(LENGTH)))))).toBe(true)
  })
})

test('a NaN in an allocate array is found, and nothing is written', () => {
  const cells = allocate(Float64Array, LENGTH)
  cells[40_000] = Number.NaN
  const mechanism = laplaceMechanism({ epsilon: 1, sensitivity: 1 })
  expect(() => mechanism.release(cells, { out: cells })).toThrow(laplaceError('INVALID_VALUE', 'values[40000]'))
  expect(cells.filter((x) => x !== 0)).toHaveLength(1)
})

test('earlier arrays stay attached when a huge one is released', () => {
  const kept = [allocate(Int32Array, 10).fill(5), allocate(Int32Array, LENGTH).fill(5)]
  discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 }).release(allocate(Int32Array, 2e7))
  expect(kept.map((cells) => cells.reduce((sum, x) => sum + x))).toEqual([50, 5 * LENGTH])
})

test('a small array is an ordinary one', () => {
  expect(allocate(Float64Array, 3).buffer.byteLength).toBe(24)
})

test('a bad type or length is refused', () => {
  expect(() => allocate(Uint8Array, 5)).toThrow(laplaceError('INVALID_OPTION', 'Uint8Array'))
  for (const length of [-1, 1.5, Number.NaN, '5', undefined]) {
    expect(() => allocate(Int32Array, length)).toThrow(laplaceError('INVALID_OPTION', 'length'))
  }
  expect(() => allocate(Float64Array, 2 ** 50)).toThrow(laplaceError('LIMIT_EXCEEDED'))
})

test.each([
  ['is absent', 'delete globalThis.WebAssembly', 'no WebAssembly'],
  [
    'will not compile',
    'WebAssembly.Module = function () { attempts++; throw new RangeError("too large") }',
    'too large',
  ],
])('where WebAssembly %s, auto falls back after one attempt and wasm says why', (_, sabotage, cause) => {
  const program = `let attempts = 0; ${sabotage}
    const { allocate, laplaceMechanism } = await import('laplace-dp')
    const made = (backend) => laplaceMechanism({ epsilon: 1, sensitivity: 1, backend })
    const cells = allocate(Float64Array, 1e6)
    let refusal
    try { made('wasm') } catch ({ code, message }) { refusal = { code, message } }
    console.log(JSON.stringify([made('auto').backend, made('auto').release(cells).some(Boolean), attempts <= 1, refusal]))`
  const output = execFileSync(process.execPath, ['--input-type=module', '--eval', program], { encoding: 'utf8' })
  expect(JSON.parse(output)).toEqual(['js', true, true, laplaceError('BACKEND_UNAVAILABLE', cause)])
})

test("a view of an array's whole buffer, scratch included, still gives its cells the right noise", () => {
  const cells = allocate(Float64Array, 2 ** 18)
  const all = new Float64Array(cells.buffer)
  discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 }).release(all, { out: all })
  // The share of zeros has a standard deviation of 0.001, so a false alarm has a probability under 10⁻²⁰.
  expect(Math.abs(cells.filter((cell) => cell === 0).length / cells.length - Math.tanh(0.5))).toBeLessThan(0.01)
})
