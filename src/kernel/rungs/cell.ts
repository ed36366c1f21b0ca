// The last two rungs of the ladder, for one cell whose first 64 bits are known.
import type { BitSource } from '../../base/entropy.js'
import { add, type Dyadic, floor, subtract, toDouble, toDyadic } from '../../exact/dyadic.js'
import {
  continuousDecision,
  type Decision,
  discreteDecision,
  gridExponent,
  type Prefix,
  settle,
} from '../../exact/specification.js'
import { continuousMargins, type DoubleMargins, discreteMargins, spreadOf } from './margins.js'
import { decideSize, decideSteps, nearestOnGrid, negativeLog, signOf, uniformOf } from './scalar-rung.js'

function prefixOf(high: number, low: number): Prefix {
  return { isNegative: signOf(high) < 0, digits: (BigInt(high & 0x7fffffff) << 32n) | BigInt(low >>> 0), length: 63 }
}

/** Rounds an exact result for storing. No finite input may give an infinity. */
export function storedDouble(exact: Dyadic): number {
  return Math.max(-Number.MAX_VALUE, Math.min(toDouble(exact), Number.MAX_VALUE)) + 0
}

/** A whole number plus noise of any size, rounded once. */
export function plusNoise(x: number, k: number | bigint): number {
  return typeof k === 'number' ? x + k : storedDouble(toDyadic(BigInt(x) + k))
}

export class DiscreteCell {
  readonly margins: DoubleMargins
  /** For a cell whose first 64 bits are known. */
  readonly spread: number
  readonly #bits: BitSource
  readonly #specification: Decision<bigint>

  constructor(scale: number, bits: BitSource) {
    this.margins = discreteMargins(scale)
    this.spread = spreadOf(scale, 8)
    this.#bits = bits
    this.#specification = discreteDecision(scale)
  }

  /** K, as a number if the 64-bit rung decides it, when it is under 37λ + 1 in size, and otherwise as a bigint. */
  noise(high: number, low: number): number | bigint {
    const { scale, offset, room } = this.margins
    const u = uniformOf(high, low)
    const size = decideSize(negativeLog(u) * scale, u, offset, room, this.spread)
    return size >= 0 ? signOf(high) * size + 0 : this.specified(high, low)
  }

  /** K from the last rung, for a cell that the 64-bit rung has not decided. */
  specified(high: number, low: number): bigint {
    return settle(prefixOf(high, low), () => this.#bits.uint32(), this.#specification)
  }
}

export class ContinuousCell {
  readonly margins: DoubleMargins
  readonly #spread: number
  readonly #bits: BitSource

  constructor(scale: number, bits: BitSource) {
    this.margins = continuousMargins(scale)
    this.#spread = spreadOf(scale, 8)
    this.#bits = bits
  }

  release(x: number, high: number, low: number): number {
    // This repeats `#steps`, because V8 would not inline that call and would allocate each double that crosses it.
    const { scale, step, room } = this.margins
    const base = nearestOnGrid(x, step)
    const u = uniformOf(high, low)
    const steps = decideSteps(x - base + negativeLog(u) * (signOf(high) * scale), u, step, room, this.#spread)
    // Both terms are exact, so their sum is the exact result rounded once.
    return Number.isNaN(steps) ? this.#specified(toDyadic(x), high, low) : base + steps
  }

  releaseExact(x: Dyadic, high: number, low: number): number {
    const grid = gridExponent(this.margins.scale)
    const base = { mantissa: floor({ mantissa: x.mantissa, exponent: x.exponent - grid }), exponent: grid }
    // Rounding the fraction moves it by at most 2⁻⁵³ of a step, which the margin covers.
    const steps = this.#steps(toDouble(subtract(x, base)), high, low)
    return Number.isNaN(steps) ? this.#specified(x, high, low) : storedDouble(add(base, toDyadic(steps)))
  }

  #steps(fraction: number, high: number, low: number): number {
    const { scale, step, room } = this.margins
    const u = uniformOf(high, low)
    return decideSteps(fraction + negativeLog(u) * (signOf(high) * scale), u, step, room, this.#spread)
  }

  #specified(x: Dyadic, high: number, low: number): number {
    const specification = continuousDecision(this.margins.scale, x)
    return storedDouble(settle(prefixOf(high, low), () => this.#bits.uint32(), specification))
  }
}
