// Noise that is drawn ahead, in a batch, for a sampler that gets many small calls. docs/exactness.md has the argument.
//
// Draws are taken from the end. `left` is lowered before a draw is read, and is zero while a refill writes, so neither an
// error nor a call from inside an entropy source can make a draw serve twice. A draw is zeroed as it is read.
import type { NumberArray } from '../base/arrays.js'
import type { BitSource } from '../base/entropy.js'
import { saturatingAdd } from './backend/js-kernel.js'
import type { Workspace } from './backend/workspace.js'
import { type Draws, drawIntegers, integerRung } from './ladder.js'
import { realTestOf } from './run-rung.js'
import { type ContinuousCell, type DiscreteCell, plusNoise } from './rungs/cell.js'
import { decideSteps, nearestOnGrid } from './rungs/scalar-rung.js'

/** Enough that the cost of a call to the kernel is small beside that of its cells. It is one chunk on both back ends. */
export const RESERVE_DRAWS = 4096

/** Holds K itself, which does not depend on the value. Callers make sure that enough draws are left. */
export class IntegerReserve {
  left = 0
  #draws: Draws['draws'] | undefined
  /** The draws that are too large for `#draws`, by their places. There are almost never any. */
  #far: Map<number, bigint> | undefined

  refill(workspace: Workspace, law: DiscreteCell, bits: BitSource): void {
    this.left = 0
    const rung = integerRung(workspace, law.margins.scale, RESERVE_DRAWS)
    const { draws, far } = drawIntegers(workspace, rung, law, bits, RESERVE_DRAWS)
    this.#draws ??= draws.slice()
    this.#draws.set(draws)
    this.#far = far.length > 0 ? new Map(far) : undefined
    this.left = RESERVE_DRAWS
  }

  /** The next K. */
  take(): number | bigint {
    const draws = this.#draws as Draws['draws']
    const at = --this.left
    const k = draws[at]
    draws[at] = 0
    if (this.#far === undefined) return k
    const far = this.#far.get(at)
    this.#far.delete(at)
    return far ?? k
  }

  /** x plus the next K. The usual case calls nothing, since V8 does not reliably inline `take`. */
  release(x: number): number {
    if (this.#far !== undefined) return plusNoise(x, this.take())
    const draws = this.#draws as Draws['draws']
    const at = --this.left
    const y = x + draws[at]
    draws[at] = 0
    return y
  }

  /** As `release` on each value in turn, in a loop with no calls. If a draw is far, it does nothing and gives false. */
  releaseList(list: number[]): boolean {
    if (this.#far !== undefined) return false
    const draws = this.#draws as Draws['draws']
    const { length } = list
    let at = this.left
    this.left -= length
    for (let index = 0; index < length; index++) {
      list[index] += draws[--at]
      draws[at] = 0
    }
    return true
  }

  /** The same from narrow integers into an `Int32Array`, saturating. */
  releaseInt32(values: NumberArray, out: Int32Array): boolean {
    if (this.#far !== undefined) return false
    const draws = this.#draws as Int32Array
    const { length } = values
    let at = this.left
    this.left -= length
    for (let index = 0; index < length; index++) {
      out[index] = saturatingAdd(values[index], draws[--at])
      draws[at] = 0
    }
    return true
  }
}

interface RealStore {
  readonly law: ContinuousCell
  readonly bits: BitSource
  readonly words: DataView
  readonly noise: Float64Array
  readonly step: number
  readonly room: number
  readonly spread: number
}

/** Holds each draw's word of 5 bytes and its ±λE. The rounding depends on the value, so it is left for the call. */
export class RealReserve {
  left = 0
  #store: RealStore | undefined

  refill(workspace: Workspace, law: ContinuousCell, bits: BitSource): void {
    this.left = 0
    const { margins } = law
    const { room, spread } = realTestOf(margins)
    this.#store ??= {
      law,
      bits,
      words: new DataView(new ArrayBuffer(5 * RESERVE_DRAWS)),
      noise: new Float64Array(RESERVE_DRAWS),
      step: margins.step,
      room,
      spread,
    }
    workspace.reserve(0, RESERVE_DRAWS)
    bits.fill(workspace.bits, 5 * RESERVE_DRAWS)
    workspace.tables.logs.prepare(margins)
    workspace.kernel.realsAhead(RESERVE_DRAWS, margins.scale)
    new Uint8Array(this.#store.words.buffer).set(workspace.bits.subarray(0, 5 * RESERVE_DRAWS))
    this.#store.noise.set(workspace.wideNoise.subarray(0, RESERVE_DRAWS))
    this.left = RESERVE_DRAWS
  }

  release(x: number): number {
    const store = this.#store as RealStore
    const { words, noise, step } = store
    const at = --this.left
    const high = words.getInt32(5 * at + 1, true)
    const lastByte = words.getInt8(5 * at)
    const base = nearestOnGrid(x, step)
    const y = x - base + noise[at]
    words.setInt32(5 * at + 1, 0)
    words.setInt8(5 * at, 0)
    noise[at] = 0
    // Leaving out the last byte can only lower u, which makes the test stricter.
    const steps = decideSteps(y, (high & 0x7fffffff) * 2 ** -31, step, store.room, store.spread)
    // The plus sign tells V8 that both results are numbers, so that it allocates neither.
    return Number.isNaN(steps) ? +handOver(store, x, high, lastByte) : base + steps
  }
}

/** The draw keeps its 5 bytes, and gets 3 fresh ones. */
function handOver({ law, bits }: RealStore, x: number, high: number, lastByte: number): number {
  return law.release(x, high, (lastByte << 24) | (bits.uint32() & 0xffffff))
}
