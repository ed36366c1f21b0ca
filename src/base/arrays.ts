import { LaplaceError } from './errors.js'

/** The integer arrays whose every value fits an `Int32Array`. */
export type NarrowIntegerArray = Int8Array | Uint8Array | Uint8ClampedArray | Int16Array | Uint16Array | Int32Array
/** The typed arrays that hold numbers. */
export type NumberArray = NarrowIntegerArray | Uint32Array | Float32Array | Float64Array
/** The typed arrays that hold bigints. */
export type BigIntArray = BigInt64Array | BigUint64Array
/** Any typed array that can be released. */
export type TypedArray = NumberArray | BigIntArray

/** The types that noised values are stored in. */
export interface ResultArrays {
  Int32Array: Int32Array
  Float32Array: Float32Array
  Float64Array: Float64Array
  BigInt64Array: BigInt64Array
}
export type ResultType = keyof ResultArrays
export type ResultArray = ResultArrays[ResultType]

/** The built-in type of a typed array, such as "Int32Array". Unlike `instanceof`, it holds across realms. */
export function typedArrayName(value: unknown): string | undefined {
  if (!ArrayBuffer.isView(value)) return undefined
  const name = (value as TypedArray)[Symbol.toStringTag] as string
  return name === 'DataView' ? undefined : name
}

export function isBigIntArray(array: TypedArray): array is BigIntArray {
  const name = array[Symbol.toStringTag]
  return name === 'BigInt64Array' || name === 'BigUint64Array'
}

export function isFloatArray(array: TypedArray): array is Float32Array | Float64Array {
  const name = array[Symbol.toStringTag]
  return name === 'Float64Array' || name === 'Float32Array'
}

/** A view of some cells. `subarray` would call a subclass's constructor, which may ignore its arguments. */
export function viewOf<Cells extends TypedArray>(cells: Cells, start: number, end: number): Cells {
  const type = globalThis[cells[Symbol.toStringTag]] as Int8ArrayConstructor
  return new type(cells.buffer, cells.byteOffset + start * type.BYTES_PER_ELEMENT, end - start) as Cells
}

export function zeroBytes(array: TypedArray): void {
  if (array.length > 0) new Uint8Array(array.buffer, array.byteOffset, array.byteLength).fill(0)
}

/** An array whose buffer was transferred away looks empty, and must not pass for an empty input. */
export function checkAttached(name: string, array: TypedArray): void {
  if (array.length > 0) return
  try {
    array.keys()
  } catch {
    throw new LaplaceError('DETACHED_BUFFER', `The buffer of ${name} is detached: it was transferred or shrunk.`)
  }
}

/** Runs an allocation, and turns the engine's refusal into a typed error. */
export function allocateOrRefuse<Allocated>(length: number, allocation: () => Allocated): Allocated {
  try {
    return allocation()
  } catch (cause) {
    const message = `There is no room for an array of ${length} values. Work in smaller parts.`
    throw new LaplaceError('LIMIT_EXCEEDED', message, { cause })
  }
}
