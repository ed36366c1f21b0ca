import { type BigIntArray, isBigIntArray, type ResultArray, type TypedArray } from '../base/arrays.js'
import { type Entropy, type EntropyPool, poolFor } from '../base/entropy.js'
import { type Dyadic, toDouble, toDyadic } from '../exact/dyadic.js'
import { continuousDecision, type Decision, discreteDecision, settle } from '../exact/specification.js'

/** Which of the two laws: for integers or for reals. */
export type LawKind = 'discrete' | 'continuous'

/** Where noise comes from. */
export interface NoiseOptions {
  /** `'auto'`, the default, takes the WebAssembly kernel where it can run. Both back ends give exactly the same law. */
  readonly backend?: 'auto' | 'wasm' | 'js' | undefined
  /** The source of random bytes. The default is the platform's secure generator. */
  readonly entropy?: Entropy | undefined
}

/** Adds the noise of one law at one scale. Callers check the scale and the values. */
export class Sampler {
  readonly kind: LawKind
  readonly scale: number
  readonly pool: EntropyPool
  readonly #discrete: Decision<bigint>

  constructor(kind: LawKind, scale: number, options: NoiseOptions) {
    this.kind = kind
    this.scale = scale
    this.pool = poolFor(options.entropy)
    this.#discrete = discreteDecision(scale)
  }

  get backend(): 'wasm' | 'js' {
    return 'js'
  }

  /** Noises one finite number, a whole one under the discrete law. */
  noiseNumber(x: number): number {
    return this.kind === 'discrete' ? Number(this.noiseBigInt(BigInt(x))) : this.noiseExact(toDyadic(x))
  }

  /** Noises one integer under the discrete law. */
  noiseBigInt(x: bigint): bigint {
    return x + this.#draw(this.#discrete)
  }

  /** Noises a value that no double need hold, such as an exact sum, under the continuous law. */
  noiseExact(x: Dyadic): number {
    return toDouble(this.#draw(continuousDecision(this.scale, x)))
  }

  /** The index of the first value that this law cannot noise, or −1. */
  firstInvalid(values: Float32Array | Float64Array): number {
    return values.findIndex((x) => !(this.kind === 'discrete' ? Number.isInteger(x) : Number.isFinite(x)))
  }

  /** Noises `values` into `out`, which has the same length and is either the same cells or wholly apart. */
  noiseArray(values: TypedArray, out: ResultArray): void {
    for (let index = 0; index < values.length; index++) {
      if (isBigIntArray(out)) out[index] = this.noiseBigInt((values as BigIntArray)[index])
      else out[index] = this.noiseNumber(Number(values[index]))
    }
  }

  #draw<Result>(decide: Decision<Result>): Result {
    const word = this.pool.uint32()
    const prefix = { isNegative: word >= 2 ** 31, digits: BigInt(word & 0x7fffffff), length: 31 }
    return settle(prefix, () => this.pool.uint32(), decide)
  }
}
