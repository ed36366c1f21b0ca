import { allocateOrRefuse, type ResultArrays, type ResultType, type TypedArray } from '../base/arrays.js'
import { describeSetting } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { wholeNumber } from '../base/options.js'
import { ownInstances, wasmWorkspace } from './backend/backends.js'
import { instantiate } from './backend/loader.js'

const TYPES: readonly string[] = ['Int32Array', 'Float32Array', 'Float64Array', 'BigInt64Array']
/** Below this a copy costs less than a memory does, and a browser allows only about 125 memories at a time. */
const LEAST_OWN_BYTES = 2 ** 20
/** The kernel's addresses are signed 32-bit integers. */
const MOST_OWN_BYTES = 2 ** 31 - 2 ** 22

/**
 * A zeroed array that the kernel noises in place, with no copy. It is an ordinary array if it is under 1 MiB or over
 * about 2 GiB, or if no WebAssembly memory can be had. There is nothing to free.
 *
 * Its `buffer` may be longer than the array and may not be transferable: to send it to a worker, send a `slice()`.
 *
 * @example const cells = allocate(Int32Array, 1e8); mechanism.release(cells, { out: cells })
 */
export function allocate<Cells extends ResultArrays[ResultType]>(
  type: new (length: number) => Cells,
  length: number,
): Cells {
  if (typeof type !== 'function' || !TYPES.includes(type.name)) {
    const given = typeof type === 'function' ? type.name : describeSetting(type)
    const message = `allocate makes the types that can be noised in place (${TYPES.join(', ')}), but was asked for ${given}.`
    throw new LaplaceError('INVALID_OPTION', message)
  }
  wholeNumber('length', length, 0)
  const anyType = type as unknown as ArrayType
  return (inOwnMemory(anyType, length) as Cells | undefined) ?? allocateOrRefuse(length, () => new type(length))
}

interface ArrayType {
  readonly BYTES_PER_ELEMENT: number
  new (buffer: ArrayBuffer, byteOffset: number, length: number): TypedArray
}

function inOwnMemory(type: ArrayType, length: number): TypedArray | undefined {
  const bytes = length * type.BYTES_PER_ELEMENT
  if (bytes < LEAST_OWN_BYTES || bytes > MOST_OWN_BYTES || !wasmWorkspace()) return undefined
  try {
    const instance = instantiate(bytes)
    ownInstances.set(instance.buffer, instance)
    return new type(instance.buffer, +instance.kernel.VALUES, length)
  } catch {
    return undefined
  }
}
