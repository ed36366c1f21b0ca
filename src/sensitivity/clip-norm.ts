import { type NumberArray, typedArrayName } from '../base/arrays.js'
import { positiveNumber } from '../base/options.js'
import { exactDotProduct } from '../exact/dot-product.js'
import { compare, type Dyadic, multiply, toDouble, toDyadic } from '../exact/dyadic.js'
import { copyReals } from './vectors.js'

/**
 * A copy of `vector` whose L1 norm is at most `norm` in exact arithmetic. A longer vector is scaled down, and any other
 * is copied as it is. An array or a `Float32Array` keeps its type, and other typed arrays give a `Float64Array`.
 *
 * Adding the clipped vectors as doubles can still pass the bound. `histogram`'s `sum` adds exactly.
 *
 * @example clipNorm([3, -5], 4) // [1.5, -2.5]
 */
export function clipNorm(vector: readonly number[], norm: number): number[]
export function clipNorm(vector: Float32Array, norm: number): Float32Array<ArrayBuffer>
export function clipNorm(vector: Exclude<NumberArray, Float32Array>, norm: number): Float64Array<ArrayBuffer>
export function clipNorm(
  vector: readonly number[] | NumberArray,
  norm: number,
): number[] | Float32Array<ArrayBuffer> | Float64Array<ArrayBuffer>
export function clipNorm(
  vector: readonly number[] | NumberArray,
  norm: number,
): number[] | Float32Array | Float64Array {
  const isSingle = typedArrayName(vector) === 'Float32Array'
  const clipped = clip(copyReals('vector', vector), positiveNumber('norm', norm), isSingle)
  if (Array.isArray(vector)) return Array.from(clipped)
  return isSingle ? new Float32Array(clipped) : clipped
}

function exactNorm(values: Float64Array): Dyadic {
  return exactDotProduct(values, (index) => (values[index] < 0 ? -1 : 1))
}

function clip(values: Float64Array, norm: number, isSingle: boolean): Float64Array {
  const bound = toDyadic(norm)
  const length = exactNorm(values)
  if (compare(length, bound) <= 0) return values

  const prescale = Number.isFinite(toDouble(length)) ? 1 : 2 ** -64
  const divisor = toDouble(multiply(length, toDyadic(prescale)))
  const clipped = new Float64Array(values.length)
  // Rounding may leave the result too long, so aim lower until the exact norm agrees. At worst the aim reaches 0.
  for (let margin = 0; ; margin = 2 * margin || (isSingle ? 2 ** -24 : 2 ** -52)) {
    const aim = norm * (1 - margin)
    for (let index = 0; index < values.length; index++) {
      const size = Math.abs(values[index])
      const scaled = Math.sign(values[index]) * Math.min(size, ((size * prescale) / divisor) * aim)
      clipped[index] = isSingle ? Math.fround(scaled) : scaled
    }
    if (compare(exactNorm(clipped), bound) <= 0) return clipped
  }
}
