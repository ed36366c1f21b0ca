import { execFileSync } from 'node:child_process'
import { randomFillSync } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { buildSync } from 'esbuild'
import { describe, expect, test, vi } from 'vitest'
import { EntropyPool } from '../../src/base/entropy.js'
import { allocate, discreteLaplaceMechanism, laplaceMechanism } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { laplaceError } from '../helpers/errors.js'

describe.each([
  ['wasm', discreteLaplaceMechanism],
  ['wasm', laplaceMechanism],
  ['js', discreteLaplaceMechanism],
  ['js', laplaceMechanism],
])('entropy on the %s back end (case %#)', (backend, make) => {
  const using = (entropy) => make({ epsilon: 1, sensitivity: 1, backend, entropy })

  test('a long run of zeros gives a finite value far out', () => {
    for (const input of [0, [0]]) {
      let zeros = 200
      const seeded = insecureSeededEntropy(1)
      const released = using((bytes) => {
        seeded(bytes)
        bytes.fill(0, 0, zeros)
        zeros = Math.max(0, zeros - bytes.length)
      }).release(input)
      expect(Math.abs(Number(released))).toBeGreaterThan(900)
      expect(Math.abs(Number(released))).toBeLessThan(1200)
    }
  })

  test.each([
    ['only zeros', (bytes) => bytes.fill(0), 'not random'],
    ['nothing', () => {}, 'untouched'],
    ['a new array', (bytes) => crypto.getRandomValues(bytes.slice()), 'untouched'],
    ['only the start', (bytes) => crypto.getRandomValues(bytes.subarray(0, 4)), 'untouched'],
    ['a promise', async (bytes) => crypto.getRandomValues(bytes), 'asynchronous'],
    ['noise of its own', () => laplaceMechanism({ epsilon: 1, sensitivity: 1 }).release([1]), /itself|untouched/],
  ])('a source that gives %s is an error, and nothing is written', (_, entropy, cause) => {
    const out = new Float64Array(20_000).fill(7)
    expect(() => using(entropy).release(5)).toThrow(laplaceError('ENTROPY_FAILED', cause))
    expect(() => using(entropy).release(new Float64Array(20_000), { out })).toThrow(
      laplaceError('ENTROPY_FAILED', cause),
    )
    expect(out.every((x) => x === 7)).toBe(true)
  })

  test('a source that fails halfway leaves no partial release in out', () => {
    let requests = 0
    const mechanism = using((bytes) => (++requests > 6 ? undefined : crypto.getRandomValues(bytes)))
    const out = new Float64Array(1e6)
    expect(() => mechanism.release(new Float64Array(1e6).fill(9), { out })).toThrow(
      laplaceError('ENTROPY_FAILED', 'zeroed'),
    )
    expect(out.some(Boolean)).toBe(false)
  })

  test('nothing is drawn before a release, and never over 65,536 bytes', () => {
    const sizes = []
    const mechanism = using((bytes) => sizes.push(crypto.getRandomValues(bytes).length))
    expect([mechanism.backend, mechanism.noise.scale, sizes]).toEqual([backend, 1, []])
    mechanism.release(new Int32Array(1e6))
    expect(Math.max(...sizes)).toBe(65_536)
  })

  test('a seed repeats its results, whatever was released before', () => {
    const run = (seed) => using(insecureSeededEntropy(seed)).release(new Int32Array(999))
    const first = run(1)
    using(undefined).release(new Int32Array(1e5))
    expect(run(1)).toEqual(first)
    expect(run(2)).not.toEqual(first)
  })
})

test("a user's source is never given linear memory", () => {
  const buffers = new Set()
  const entropy = (bytes) => buffers.add(crypto.getRandomValues(bytes).buffer)
  const cells = allocate(Int32Array, 2 ** 18)
  for (const out of [cells, undefined])
    discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1, entropy }).release(cells, { out })
  expect([...buffers].map((buffer) => buffer.byteLength)).toEqual([65_536])
})

test('nor is the platform generator, which may have been replaced by one that ignores offsets', () => {
  const cells = allocate(Int32Array, 2 ** 18).fill(5)
  const sizes = new Set()
  vi.stubGlobal('crypto', { getRandomValues: ({ buffer }) => sizes.add(randomFillSync(new Uint8Array(buffer)).length) })
  try {
    discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 }).release(cells, { out: cells })
  } finally {
    vi.unstubAllGlobals()
  }
  expect([...sizes]).toEqual([65_536])
  // Noise of scale 1 passes 60 in some cell with probability under 10⁻²⁰.
  expect(cells.every((cell) => Math.abs(cell - 5) <= 60)).toBe(true)
})

test('a platform generator that writes nothing is an error in a long batch too', () => {
  const mechanism = discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1 })
  vi.stubGlobal('crypto', { getRandomValues() {} })
  try {
    expect(() => mechanism.release(new Int32Array(65_536))).toThrow(laplaceError('ENTROPY_FAILED', 'untouched'))
  } finally {
    vi.unstubAllGlobals()
  }
})

test.each([0.5, 1, 2])('a long batch at scale %d takes under 9 bits a value', (sensitivity) => {
  const seeded = insecureSeededEntropy(1)
  let bytes = 0
  const entropy = (request) => {
    bytes += request.length
    seeded(request)
  }
  discreteLaplaceMechanism({ epsilon: 1, sensitivity, entropy }).release(new Int32Array(4e6))
  expect((8 * bytes) / 4e6).toBeLessThan(9)
})

test('no byte is handed out twice', () => {
  let counter = 0
  const pool = new EntropyPool((bytes) => {
    const words = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4)
    for (let at = 0; at < words.length; at++) words[at] = ++counter
  })
  const seen = []
  for (const count of [3, 0, 17, 70_000, 1, 65_520, 5, 200_001]) {
    const target = new Uint8Array(count)
    pool.check()
    pool.fill(target)
    pool.wipeUsed()
    seen.push(new Uint32Array(target.buffer, 0, count >> 2), [pool.uint32()])
  }
  const words = seen.flatMap((part) => [...part])
  expect(words.every((word, at) => word > (words[at - 1] ?? 0))).toBe(true)
})

test('with no secure generator there is an error, and no weaker one', async () => {
  vi.resetModules()
  const fresh = await import('../../src/index.js')
  vi.stubGlobal('crypto', undefined)
  try {
    expect(() => fresh.laplace(1).sample()).toThrow(laplaceError('ENTROPY_FAILED', 'getRandomValues'))
  } finally {
    vi.unstubAllGlobals()
  }
})

test('a start-up snapshot keeps no random bytes and no reserve of noise', () => {
  const folder = mkdtempSync(join(tmpdir(), 'laplace-dp-snapshot-'))
  const contents = `import { discreteLaplace, laplace } from 'laplace-dp'
    const laws = [laplace(1, { backend: 'js' }), discreteLaplace(1e8, { backend: 'js' })]
    for (const law of laws) {
      for (let draw = 0; draw < 3000; draw++) law.sample()
      law.fill(new Float64Array(99))
    }
    require('v8').startupSnapshot.setDeserializeMainFunction(() => {
      for (const law of laws) console.log(law.sample(), law.sample())
    })`
  const node = (...flags) =>
    execFileSync(process.execPath, ['--snapshot-blob', 'blob', ...flags], {
      cwd: folder,
      encoding: 'utf8',
      stdio: 'pipe',
    })
  try {
    buildSync({
      stdin: { contents, resolveDir: '.' },
      bundle: true,
      platform: 'node',
      outfile: join(folder, 'entry.js'),
    })
    node('--build-snapshot', 'entry.js')
    // Two starts give the same two values of either law with a probability below 1e-15.
    const [first, second] = [node(), node()].map((output) => output.trim().split('\n'))
    expect(first.map((line, law) => line === second[law])).toEqual([false, false])
  } finally {
    rmSync(folder, { recursive: true })
  }
})
