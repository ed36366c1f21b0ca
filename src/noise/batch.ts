// Everything that is checked about an array and its `out` before any noise is drawn.
import {
  allocateOrRefuse,
  checkAttached,
  isFloatArray,
  type ResultArray,
  type ResultType,
  type TypedArray,
  typedArrayName,
} from '../base/arrays.js'
import { describeType, withArticle } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { LARGEST_INT32_SCALE } from '../kernel/ladder.js'
import type { LawKind, Sampler } from '../kernel/sampler.js'

/** A checked pair of arrays to noise from and into. They are one array, or share no cell. */
export interface NoiseJob {
  readonly values: TypedArray
  readonly out: ResultArray
  /** What the caller gets: `out`, or a plain array that `deliver` copies it to. */
  readonly result: ResultArray | number[]
}

const DISCRETE_RESULTS: Readonly<Record<string, ResultType | undefined>> = {
  Int8Array: 'Int32Array',
  Uint8Array: 'Int32Array',
  Uint8ClampedArray: 'Int32Array',
  Int16Array: 'Int32Array',
  Uint16Array: 'Int32Array',
  Int32Array: 'Int32Array',
  Uint32Array: 'Float64Array',
  Float32Array: 'Float64Array',
  Float64Array: 'Float64Array',
  BigInt64Array: 'BigInt64Array',
  BigUint64Array: 'BigInt64Array',
}

/** The type of the result, which follows the type of the input and never its values. */
export function resultTypeOf(kind: LawKind, values: unknown): ResultType | 'array' {
  if (Array.isArray(values)) return 'array'
  const name = typedArrayName(values) ?? ''
  const discreteType = DISCRETE_RESULTS[name]
  if (kind === 'discrete' && discreteType) return discreteType
  if (discreteType && discreteType !== 'BigInt64Array') return name === 'Float32Array' ? name : 'Float64Array'
  const hint = discreteType || typeof values === 'bigint' ? ' For integers, use discreteLaplaceMechanism.' : ''
  const message = `values must be a number, an array of numbers or a typed array of them, but it is ${describeType(values)}.`
  throw new LaplaceError('INVALID_INPUT', message + hint)
}

/** Checks the types and shapes of `input` and `given`, the `out` option, and makes whatever arrays are missing. */
export function planBatch({ kind, scale }: Sampler, input: unknown, given: unknown): NoiseJob {
  const type = resultTypeOf(kind, input)
  const values = input as TypedArray | unknown[]
  if (!Array.isArray(values)) checkAttached('values', values)
  const isInPlace = given !== undefined && checkOut(values, given, type)
  const out = given as ResultArray | number[] | undefined

  if (Array.isArray(values)) {
    const copy = copyNumbers(values)
    if (out === undefined || Array.isArray(out)) return { values: copy, out: copy, result: out ?? [] }
    return { values: copy, out, result: out }
  }
  if ((typedArrayName(out) ?? type) === 'Int32Array' && scale > LARGEST_INT32_SCALE) {
    throw new LaplaceError(
      'INVALID_OUTPUT',
      `Noise of scale ${scale} does not fit an Int32Array, whose limit is scale 2^24. Pass a Float64Array as out.`,
    )
  }
  const result =
    (out as ResultArray) ?? allocateOrRefuse(values.length, () => new globalThis[type as ResultType](values.length))
  return { values: isInPlace ? result : values, out: result, result }
}

/** Hands over the result of a batch that has been noised. */
export function deliver({ out, result }: NoiseJob): ResultArray | number[] {
  if (Array.isArray(result)) for (let index = 0; index < out.length; index++) result[index] = out[index] as number
  return result
}

/** Also tells whether `given` is the very cells of a typed array. */
export function checkOut(values: TypedArray | unknown[], given: unknown, type: ResultType | 'array'): boolean {
  const givenType = Array.isArray(given) ? 'array' : typedArrayName(given)
  if (givenType !== type && givenType !== 'Float64Array') {
    const allowed = type === 'Float64Array' ? 'a Float64Array' : `${withArticle(type)} or a Float64Array`
    throw invalidOut(`out must be ${allowed} when values is ${describeType(values)}, but it is ${describeType(given)}.`)
  }
  const out = given as ResultArray | number[]
  if (!Array.isArray(out)) checkAttached('out', out)
  if (out.length !== values.length) {
    throw invalidOut(`out must have the length of values, ${values.length}, but it has ${out.length}.`)
  }
  if (Array.isArray(out)) {
    if (out.length > 0 && Object.isFrozen(out)) throw invalidOut('out is frozen, so it cannot be written to.')
    return false
  }
  if (values === out) return true
  if (Array.isArray(values) || !overlaps(values, out)) return false
  if (values.byteOffset === out.byteOffset && typedArrayName(values) === givenType) return true
  throw invalidOut('out partly overlaps values. It must be the very same cells, or share none with them.')
}

export function invalidOut(message: string): LaplaceError {
  return new LaplaceError('INVALID_OUTPUT', message)
}

export function overlaps(a: TypedArray, b: TypedArray): boolean {
  const start = Math.max(a.byteOffset, b.byteOffset)
  return a.buffer === b.buffer && start < Math.min(a.byteOffset + a.byteLength, b.byteOffset + b.byteLength)
}

/** Reads each element once, so that what is checked is what is noised. */
function copyNumbers(values: unknown[]): Float64Array {
  const copy = allocateOrRefuse(values.length, () => new Float64Array(values.length))
  for (let index = 0; index < copy.length; index++) {
    const value = values[index]
    if (typeof value !== 'number') throw invalidValue(`values[${index}]`, value)
    copy[index] = value
  }
  return copy
}

/** V8 makes a longer `new Array` a hash table. */
const LONGEST_READY_ARRAY = 2 ** 25

/** Copies and checks a plain array of whole numbers. Each element is read once, so that what is checked is what is noised. */
export function copyIntegerList(values: unknown[]): number[] {
  const { length } = values
  const copy = new Array<number>(length > LONGEST_READY_ARRAY ? 0 : length)
  for (let index = 0; index < length; index++) {
    const value = values[index]
    if (!Number.isInteger(value)) throw invalidValue(`values[${index}]`, value)
    copy[index] = value as number
  }
  return copy
}

/** The same for finite numbers. In a loop that had seen both, V8 would turn arrays of integers into doubles. */
export function copyRealList(values: unknown[]): number[] {
  const { length } = values
  const copy = new Array<number>(length > LONGEST_READY_ARRAY ? 0 : length)
  for (let index = 0; index < length; index++) {
    const value = values[index]
    if (!Number.isFinite(value)) throw invalidValue(`values[${index}]`, value)
    copy[index] = value as number
  }
  return copy
}

/** Refuses NaN, infinities and, under the discrete law, fractions. `offset` is the index of the first of `values`. */
export function checkValues(sampler: Sampler, values: TypedArray, offset = 0): void {
  const index = isFloatArray(values) ? sampler.firstInvalid(values) : -1
  if (index >= 0) throw invalidValue(`values[${offset + index}]`, values[index] as number)
}

export function invalidValue(name: string, value: unknown): LaplaceError {
  if (typeof value !== 'number') {
    return new LaplaceError('INVALID_VALUE', `${name} must be a number, but it is ${describeType(value)}.`)
  }
  const fault = Number.isFinite(value)
    ? 'is not a whole number. For real values, use laplaceMechanism.'
    : 'is not a finite number.'
  return new LaplaceError('INVALID_VALUE', `${name} ${fault}`)
}
