import { expect, test } from 'vitest'
import { ISOLATION_HEADERS } from '../../scripts/web/server.js'
import { useChromium } from '../helpers/browser.js'

const { run } = useChromium()

/** P(K = 0) at scale 1. Over 2¹⁸ cells or more, missing it by 0.01 is ten standard errors: under 1e-20 by chance. */
const UNCHANGED = Math.tanh(0.5)
const unchangedShare = { asymmetricMatch: (share) => Math.abs(share - UNCHANGED) < 0.01 }

test('arrays on a SharedArrayBuffer are noised, though getRandomValues refuses them', async () => {
  const shares = await run(
    ({ discreteLaplaceMechanism, laplaceMechanism }) =>
      ['wasm', 'js'].flatMap((backend) => {
        const shared = (Type) => new Type(new SharedArrayBuffer(2 ** 18 * Type.BYTES_PER_ELEMENT)).fill(7)
        const options = { epsilon: 1, sensitivity: 1, backend }
        const [inPlace, out, reals] = [shared(Int32Array), shared(Int32Array).fill(0), shared(Float64Array)]
        discreteLaplaceMechanism(options).release(inPlace, { out: inPlace })
        discreteLaplaceMechanism(options).release(new Int32Array(2 ** 18).fill(7), { out })
        laplaceMechanism(options).release(reals, { out: reals })
        // A real stays within this distance as often as an integer stays the same.
        const reach = -Math.log(1 - Math.tanh(0.5))
        return [inPlace, out, reals].map((cells) => cells.filter((x) => Math.abs(x - 7) < reach).length / cells.length)
      }),
    { headers: ISOLATION_HEADERS },
  )
  expect(shares).toEqual(Array(6).fill(unchangedShare))
})

test('200 allocated arrays and 200 mechanisms work at once, though live memories run out', async () => {
  const results = await run(({ allocate, discreteLaplaceMechanism }) => {
    const arrays = Array.from({ length: 200 }, (_, index) => allocate(Int32Array, 2 ** 18).fill(index))
    const mechanisms = arrays.map(() => discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 }))
    for (const [index, cells] of arrays.entries()) mechanisms[index].release(cells, { out: cells })
    return arrays.map((cells, index) => {
      let unchanged = 0
      for (let cell = 0; cell < cells.length; cell++) unchanged += +(cells[cell] === index)
      return { backend: mechanisms[index].backend, share: unchanged / cells.length }
    })
  })
  expect(results).toEqual(Array(200).fill({ backend: 'wasm', share: unchangedShare }))
})

test('getRandomValues serves as the entropy option for a million cells', async () => {
  const share = await run(({ discreteLaplaceMechanism }) => {
    const entropy = (bytes) => crypto.getRandomValues(bytes)
    const released = discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1, entropy }).release(new Int32Array(1e6))
    return released.filter((x) => x === 0).length / released.length
  })
  expect(share).toEqual(unchangedShare)
})

test('an array from another frame is accepted', async () => {
  const share = await run(({ discreteLaplaceMechanism }) => {
    const { contentWindow } = document.body.appendChild(document.createElement('iframe'))
    const cells = new contentWindow.Int32Array(2 ** 18)
    discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 }).release(cells, { out: cells })
    return cells.filter((x) => x === 0).length / cells.length
  })
  expect(share).toEqual(unchangedShare)
})

test('a module worker noises a transferred array on the kernel, and hands it back', async () => {
  const worker = `
    import { discreteLaplaceMechanism } from './laplace-dp.js'
    const counts = discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 })
    onmessage = ({ data }) =>
      postMessage({ cells: counts.release(data, { out: data }), backend: counts.backend }, [data.buffer])`
  const result = await run(
    async ({ discreteLaplaceMechanism }) => {
      const worker = new Worker('worker.js', { type: 'module' })
      const sent = new Int32Array(2 ** 18).fill(7)
      worker.postMessage(sent, [sent.buffer])
      const { cells, backend } = await new Promise((resolve, reject) => {
        worker.onmessage = ({ data }) => resolve(data)
        worker.onerror = ({ message }) => reject(new Error(message))
      })
      const mechanism = discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 })
      const leftBehind = await mechanism.releaseAsync(sent).catch((error) => error.code)
      return { backend, share: cells.filter((x) => x === 7).length / cells.length, leftBehind }
    },
    { files: { 'worker.js': worker } },
  )
  expect(result).toEqual({ backend: 'wasm', share: unchangedShare, leftBehind: 'DETACHED_BUFFER' })
})

test('an allocated array cannot be transferred, but its slice and a new result can', async () => {
  const outcomes = await run(({ allocate, discreteLaplaceMechanism }) => {
    const cells = allocate(Int32Array, 2 ** 18)
    const released = discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 }).release(cells)
    return [cells, cells.slice(), released].map((array) => {
      try {
        return structuredClone(array, { transfer: [array.buffer] }).buffer.byteLength
      } catch {
        return `refused, with ${array.length} cells left`
      }
    })
  })
  expect(outcomes).toEqual([`refused, with ${2 ** 18} cells left`, 2 ** 20, 2 ** 20])
})

test('a timer on the page can abort releaseAsync part of the way through', async () => {
  const result = await run(async ({ laplaceMechanism }) => {
    const values = new Int32Array(2 ** 24).fill(7)
    const out = new Float64Array(values.length)
    const controller = new AbortController()
    let finished = 0
    const onProgress = (done) => {
      if (finished === 0) setTimeout(() => controller.abort())
      finished = done
    }
    const { name } = await laplaceMechanism({ epsilon: 1, sensitivity: 1 })
      .releaseAsync(values, { out, signal: controller.signal, onProgress })
      .catch((error) => error)
    return { name, isPartWay: finished > 0 && finished < values.length, isZeroed: out.every((x) => x === 0) }
  })
  expect(result).toEqual({ name: 'AbortError', isPartWay: true, isZeroed: true })
})
