import { expect, test } from 'vitest'
import { useChromium } from '../helpers/browser.js'

const { run } = useChromium()
const policy = (sources) => ({ 'content-security-policy': `script-src ${sources}` })

/** Runs in the page. It uses three mechanisms on each back end, and counts the policy's reports. */
async function exercise({ allocate, discreteLaplaceMechanism }) {
  const violations = []
  document.addEventListener('securitypolicyviolation', ({ blockedURI }) => violations.push(blockedURI))
  // Reports arrive in order, so one that is provoked on purpose marks the end of the others.
  const countReports = async () => {
    await new Promise((resolve) => {
      document.addEventListener('securitypolicyviolation', ({ blockedURI }) => blockedURI === 'inline' && resolve())
      document.head.append(Object.assign(document.createElement('script'), { text: '0' }))
    })
    return violations.filter((blocked) => blocked !== 'inline').length
  }
  const outcomes = {}
  for (const backend of ['js', 'auto', 'wasm']) {
    try {
      for (const epsilon of [3, 2, 1]) {
        const mechanism = discreteLaplaceMechanism({ epsilon, sensitivity: 1, backend })
        const cells = backend === 'js' ? new Int32Array(2 ** 18) : allocate(Int32Array, 2 ** 18)
        const share = mechanism.release(cells).filter((x) => x === 0).length / cells.length
        // Ten standard errors: under 1e-20 by chance.
        outcomes[backend] = { used: mechanism.backend, fitsLaw: Math.abs(share - Math.tanh(epsilon / 2)) < 0.01 }
      }
    } catch ({ code, message }) {
      outcomes[backend] = { code, message }
    }
    outcomes[backend].reports = await countReports()
  }
  return outcomes
}

const ranOn = (used, reports = 0) => ({ used, fitsLaw: true, reports })
const explained = (pattern, reports = 0) => ({
  code: 'BACKEND_UNAVAILABLE',
  message: expect.stringMatching(pattern),
  reports,
})

test("under script-src 'self', 'auto' falls back after one attempt, and 'js' makes none", async () => {
  expect(await run(exercise, { headers: policy("'self'") })).toEqual({
    js: ranOn('js'),
    auto: ranOn('js', 1),
    wasm: explained(/wasm-unsafe-eval/, 1),
  })
})

test("'wasm-unsafe-eval' is all that the kernel needs", async () => {
  expect(await run(exercise, { headers: policy("'self' 'wasm-unsafe-eval'") })).toEqual({
    js: ranOn('js'),
    auto: ranOn('wasm'),
    wasm: ranOn('wasm'),
  })
})

test.each([
  ['is absent', () => delete globalThis.WebAssembly, /no WebAssembly/],
  [
    'refuses the size of a module',
    () => {
      WebAssembly.Module = class {
        constructor() {
          throw new RangeError('too large for the main thread')
        }
      }
    },
    /too large for the main thread/,
  ],
  [
    'does not know SIMD',
    () => {
      // Every SIMD instruction begins with 0xfd. To an engine without them it is as unknown as 0xff.
      const { Module } = WebAssembly
      WebAssembly.Module = class extends Module {
        constructor(bytes) {
          super(bytes.map((byte) => (byte === 0xfd ? 0xff : byte)))
        }
      }
    },
    /needs WebAssembly with SIMD/,
  ],
])("where WebAssembly %s, 'auto' falls back and 'wasm' says why", async (_, before, reason) => {
  expect(await run(exercise, { before, headers: policy("'self' 'wasm-unsafe-eval'") })).toEqual({
    js: ranOn('js'),
    auto: ranOn('js'),
    wasm: explained(reason),
  })
})

test('with no secure generator a release is an error, and nothing weaker is used', async () => {
  const before = () => Object.defineProperty(globalThis, 'crypto', { value: undefined })
  const refused = { code: 'ENTROPY_FAILED', message: expect.stringContaining('no crypto.getRandomValues'), reports: 0 }
  expect(await run(exercise, { before, headers: policy("'self' 'wasm-unsafe-eval'") })).toEqual({
    js: refused,
    auto: refused,
    wasm: refused,
  })
})
