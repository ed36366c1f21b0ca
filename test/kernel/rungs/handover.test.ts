import { describe, expect, test, vi } from 'vitest'
import { allocate, discreteLaplaceMechanism } from '../../../src/index.js'
import { Workspace } from '../../../src/kernel/backend/workspace.js'
import { finishReals } from '../../../src/kernel/rungs/handover.js'
import { discreteMargins } from '../../../src/kernel/rungs/margins.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { laplaceError } from '../../helpers/errors.js'
import { workspaces } from '../../helpers/rungs.js'

const LISTED = 300

describe.each(Object.keys(workspaces))('on the %s back end', (backend) => {
  test.each([4, 5, 6])('each undecided cell keeps its %i bytes, and gets fresh ones of its own', (wordBytes) => {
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
    finishReals(workspace, LISTED, { wordBytes }, law, bits, new Float64Array(3 * LISTED))
    expect(seen).toEqual(expected)
  })

  test.each(backend === 'wasm' ? [1, 2] : [2])(
    'each cell that a rung of %i bytes hands over keeps them, and gets as many fresh',
    (wordBytes) => {
      const { kernel, bits, words, shortBits, shortUndecided } = workspaces[backend]()
      const [own, fresh] = [3 * LISTED, LISTED].map((count) => Buffer.alloc(count * wordBytes))
      for (const bytes of [own, fresh]) insecureSeededEntropy(bytes.length)(bytes)
      shortBits.set(own)
      bits.set(fresh)
      const expected = Array.from({ length: LISTED }, (_, entry) => {
        shortUndecided[entry] = 3 * entry
        const first = own.readUIntLE(3 * entry * wordBytes, wordBytes)
        return (first * 256 ** wordBytes + fresh.readUIntLE(entry * wordBytes, wordBytes)) * 256 ** (4 - 2 * wordBytes)
      })
      kernel.extendUndecided(LISTED, wordBytes)
      expect(expected.map((_, entry) => words.getUint32(8 + 4 * entry, true))).toEqual(expected)
    },
  )

  test('the bits and logarithms of undecided cells are wiped, also when a release fails', () => {
    const { handedHalves, handedExponentials } = workspaces[backend]()
    const isWiped = () => !handedHalves.some(Boolean) && !handedExponentials.some(Boolean)
    const release = (entropy) =>
      discreteLaplaceMechanism({ epsilon: 1, sensitivity: 100, backend, entropy }).release(new Int32Array(2e6))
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

test('each cell that the 8-bit rung hands to the table is looked up by its byte and a fresh one', () => {
  const { kernel, tables, words, shortBits, shortNoise, shortUndecided, noiseBytes } = workspaces.wasm()
  const table = tables.sizes.prepare(discreteMargins(800))
  const [own, fresh] = [3 * LISTED, LISTED].map((count) => Buffer.alloc(count))
  for (const bytes of [own, fresh]) insecureSeededEntropy(bytes.length)(bytes)
  shortBits.set(own)
  noiseBytes.set(fresh)
  const cells = Array.from(fresh, (byte, entry) => {
    shortUndecided[entry] = 3 * entry
    const word = 256 * own[3 * entry] + byte
    return { cell: 3 * entry, word, size: table[(word % 2 ** 15) >> 1] }
  })
  const kept = kernel.lookUpUndecided(LISTED, noiseBytes.byteOffset)
  const left = cells.filter(({ size }) => size < 0)
  expect(left.length).toBeGreaterThan(10)
  expect(
    Array.from({ length: kept }, (_, entry) => [shortUndecided[entry], words.getUint32(8 + 4 * entry, true)]),
  ).toEqual(left.map(({ cell, word }) => [cell, word * 2 ** 16]))
  for (const { cell, word, size } of cells)
    if (size >= 0) expect(shortNoise[cell]).toBe(word < 2 ** 15 ? size : 0 - size)
})

test('a wipe that was cut short is redone by the next release', () => {
  const mechanism = discreteLaplaceMechanism({ epsilon: 1, sensitivity: 10 })
  const cells = allocate(Int32Array, 2 ** 18)
  const isWiped = () => !new Uint8Array(cells.buffer, 0, cells.byteOffset).some(Boolean)
  vi.spyOn(Workspace.prototype, 'wipe').mockImplementationOnce(() => {
    throw new RangeError('Maximum call stack size exceeded')
  })
  expect(() => mechanism.release(cells, { out: cells })).toThrow(RangeError)
  expect(isWiped()).toBe(false)
  mechanism.release([1])
  expect(isWiped()).toBe(true)
})
