import { LaplaceError, messageOf } from './errors.js'
import { invalidOption } from './options.js'

/** Fills all of `bytes`, 65,536 at most, with secure random bits before it returns. */
export type Entropy = (bytes: Uint8Array<ArrayBuffer>) => unknown

/** The most that `crypto.getRandomValues` gives at once. */
const REQUEST_BYTES = 65_536
/**
 * Each request ends in a mark that the source must overwrite. Those bytes never become noise, so the check says
 * nothing about the bits that do.
 */
const MARK_BYTES = 16
const MARK_BYTE = 0x5e
const POOL_BYTES = REQUEST_BYTES - MARK_BYTES

/** Fair bits, each handed out once. */
export interface BitSource {
  fill(target: Uint8Array, count: number): void
  uint32(): number
}

/** Hands out the bytes of one source, in order. */
export class EntropyPool implements BitSource {
  readonly #source: Entropy
  readonly #buffer: ArrayBuffer = new ArrayBuffer(REQUEST_BYTES)
  readonly #bytes: Uint8Array<ArrayBuffer> = new Uint8Array(this.#buffer)
  readonly #words: Int32Array = new Int32Array(this.#buffer)
  /** This and `#end` count bytes, and stay multiples of 4. */
  #next = 0
  #end = 0
  #wipedTo = 0
  #isFirstRequest = true
  #isRefilling = false

  constructor(source: Entropy) {
    this.#source = source
  }

  /** Fails now if the source is broken, so that a caller can find out before it spends a budget. */
  check(): void {
    if (this.#next < this.#end) return
    this.#refill(4)
    // A refill of only these four bytes means that the pool must keep none, as in a snapshot, so they are thrown away.
    if (this.#end === 4) this.uint32()
  }

  /**
   * Fills the first `count` bytes of `target`. Call `wipeUsed` when they have served. No source is given `target` itself:
   * its buffer may be linear memory, with tables and true values in it, and even `getRandomValues` can be replaced.
   */
  fill(target: Uint8Array, count: number = target.length): void {
    for (let filled = 0; filled < count; ) {
      if (this.#next === this.#end) this.#refill(inWholeWords(count - filled))
      const taken = Math.min(count - filled, this.#end - this.#next)
      target.set(new Uint8Array(this.#buffer, this.#next, taken), filled)
      this.#next += inWholeWords(taken)
      filled += taken
    }
  }

  /** 32 fair bits, as an unsigned integer. */
  uint32(): number {
    return this.int32() >>> 0
  }

  /** The same, signed. Where a call is not inlined, V8 boxes an unsigned result half of the time, and this one never. */
  int32(): number {
    if (this.#next === this.#end) this.#refill(4)
    const at = this.#next >> 2
    this.#next += 4
    const word = this.#words[at]
    this.#words[at] = 0
    return word
  }

  /** Erases the bytes that `fill` has handed out: they would undo the noise that they made. */
  wipeUsed(): void {
    if (this.#wipedTo < this.#next) this.#bytes.fill(0, this.#wipedTo, this.#next)
    this.#wipedTo = this.#next
  }

  #refill(needed: number): void {
    if (this.#isRefilling) throw entropyFailure('The entropy source must not draw noise itself.')
    // Bytes kept in a start-up snapshot would repeat at every start. Asking Node about that takes milliseconds, so the
    // first request keeps nothing and need not ask.
    const size = this.#isFirstRequest || isBuildingSnapshot() ? Math.min(needed, POOL_BYTES) : POOL_BYTES
    if (size < this.#end) this.#bytes.fill(0, size, this.#end)
    this.#next = this.#end = this.#wipedTo = 0
    this.#isRefilling = true
    try {
      this.#request(this.#bytes.subarray(0, size + MARK_BYTES))
    } catch (error) {
      this.#bytes.fill(0)
      throw error
    } finally {
      this.#isRefilling = false
    }
    this.#isFirstRequest = false
    this.#end = size
  }

  #request(bytes: Uint8Array<ArrayBuffer>): void {
    const source = this.#source
    let returned: unknown
    try {
      bytes.fill(MARK_BYTE, -MARK_BYTES)
      returned = source(bytes)
    } catch (cause) {
      throw entropyFailure(`The entropy source failed: ${messageOf(cause)}`, cause)
    }
    if (typeof (returned as PromiseLike<unknown> | undefined)?.then === 'function') {
      Promise.resolve(returned).catch(() => {})
      throw entropyFailure('The entropy source is asynchronous. It must fill its argument before it returns.')
    }
    let marked = 0
    while (marked < 8 && bytes[bytes.length - 1 - marked] === MARK_BYTE) marked++
    if (marked === 8) {
      throw entropyFailure('The entropy source left bytes untouched. It must fill all of its argument, in place.')
    }
  }
}

function inWholeWords(bytes: number): number {
  return 4 * Math.ceil(bytes / 4)
}

export function entropyFailure(message: string, cause?: unknown): LaplaceError {
  return new LaplaceError('ENTROPY_FAILED', message, cause === undefined ? undefined : { cause })
}

function platformEntropy(bytes: Uint8Array<ArrayBuffer>): void {
  if (typeof globalThis.crypto?.getRandomValues !== 'function') {
    throw new Error('this platform has no crypto.getRandomValues. Pass a secure generator as the entropy option.')
  }
  globalThis.crypto.getRandomValues(bytes)
}

interface NodeProcess {
  execArgv?: string[]
  getBuiltinModule?(name: 'v8'): { startupSnapshot?: { isBuildingSnapshot?(): boolean } } | undefined
}

/** Whatever is drawn ahead while this is true would repeat at every start. Once it is false, it stays so. */
export function isBuildingSnapshot(): boolean {
  const node = (globalThis as { process?: NodeProcess }).process
  try {
    if (node?.getBuiltinModule) return Boolean(node.getBuiltinModule('v8')?.startupSnapshot?.isBuildingSnapshot?.())
  } catch {
    // Other runtimes imitate Node with functions that throw.
  }
  // Node before 20.16 can be asked only by its flags.
  return node?.execArgv?.some((flag) => /^--(build-snapshot|experimental-sea-config)/.test(flag)) ?? false
}

const pools = /* @__PURE__ */ new WeakMap<Entropy, EntropyPool>()

/** The one pool of an `entropy` option. Nothing is drawn until bytes are asked for. */
export function poolFor(entropy: Entropy | undefined = platformEntropy): EntropyPool {
  if (typeof entropy !== 'function') throw invalidOption('entropy', 'a function that fills a Uint8Array', entropy)
  let pool = pools.get(entropy)
  if (pool === undefined) {
    pool = new EntropyPool(entropy)
    pools.set(entropy, pool)
  }
  return pool
}
