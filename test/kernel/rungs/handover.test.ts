import { describe, expect, test, vi } from 'vitest'
import { allocate, discreteLaplaceMechanism } from '../../../src/index.js'
import { finishReals } from '../../../src/kernel/rungs/handover.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { laplaceError } from '../../helpers/errors.js'
import { workspaces } from '../../helpers/rungs.js'

const LISTED = 300

describe.each(Object.keys(workspaces))('on the %s back end', (backend) => {
  test.each([2, 4, 5, 8])('each undecided cell keeps its %i bytes, and gets fresh ones of its own', (wordBytes) => {
    const workspace = workspaces[backend]()
    insecureSeededEntropy('words')(workspace.bits.subarray(0, 3 * LISTED * wordBytes))
    const fresh = new Uint8Array(8 * LISTED)
    insecureSeededEntropy('fresh')(fresh)
    const freshHalves = new Uint32Array(fresh.buffer)
    const expected = Array.from({ length: LISTED }, (_, entry) => {
      workspace.undecided[entry] = 3 * entry
      const word = workspace.bits.subarray(3 * entry * wordBytes, (3 * entry + 1) * wordBytes)
      const own = word.reduceRight((bits, byte) => (bits << 8n) | BigInt(byte), 0n)
      const drawn = (BigInt(freshHalves[2 * entry]) << 32n) | BigInt(freshHalves[2 * entry + 1])
      return (own << BigInt(64 - 8 * wordBytes)) | BigInt.asUintN(64 - 8 * wordBytes, drawn)
    })

    let used = 0
    const bits = {
      fill(target, count) {
        target.set(fresh.subarray(used, used + count))
        used += count
      },
    }
    const seen = []
    const law = { release: (_, high, low) => seen.push((BigInt(high >>> 0) << 32n) | BigInt(low >>> 0)) }
    finishReals(workspace, LISTED, wordBytes, law, bits, new Float64Array(3 * LISTED))
    expect(seen).toEqual(expected)
  })

  test('the bits and logarithms of undecided cells are wiped, also when a release fails', () => {
    const { handedHalves, handedExponentials } = workspaces[backend]()
    const isWiped = () => !handedHalves.some(Boolean) && !handedExponentials.some(Boolean)
    const release = (entropy) =>
      discreteLaplaceMechanism({ epsilon: 1, sensitivity: 100, backend, entropy }).release(new Int32Array(200_000))
    release(undefined)
    expect(isWiped()).toBe(true)
    const failingOnceUsed = (bytes) => {
      if (!isWiped()) throw new Error('unplugged')
      crypto.getRandomValues(bytes)
    }
    expect(() => release(failingOnceUsed)).toThrow(laplaceError('ENTROPY_FAILED', 'unplugged'))
    expect(isWiped()).toBe(true)
  })
})

test('after a wipe that was cut short, the next allocate array still gets its table', () => {
  const release = (cells) =>
    discreteLaplaceMechanism({ epsilon: 1, sensitivity: 10, entropy: insecureSeededEntropy(1) }).release(cells, {
      out: cells,
    })
  const expected = release(new Int32Array(2 ** 18)).join()
  vi.spyOn(workspaces.wasm(), 'wipe').mockImplementationOnce(() => {
    throw new RangeError('Maximum call stack size exceeded')
  })
  expect(() => release(allocate(Int32Array, 2 ** 18))).toThrow(RangeError)
  expect(release(allocate(Int32Array, 2 ** 18)).join()).toBe(expected)
})
