import { allocateOrRefuse, checkAttached, type TypedArray } from '../base/arrays.js'
import { describeType } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { isList } from './queries.js'

/** Refuses anything but an array, or a typed array that still has its buffer. */
export function checkList(name: string, list: unknown, items = 'numbers'): asserts list is ArrayLike<unknown> {
  if (!isList(list)) {
    throw new LaplaceError('INVALID_INPUT', `${name} must be an array of ${items}, but it is ${describeType(list)}.`)
  }
  if (!Array.isArray(list)) checkAttached(name, list as TypedArray)
}

/** Copies a private list of finite numbers. An error names the position, never the value. */
export function copyReals(name: string, list: unknown): Float64Array<ArrayBuffer> {
  checkList(name, list)
  const { length } = list
  const copy = allocateOrRefuse(length, () => new Float64Array(length))
  for (let index = 0; index < length; index++) {
    const value = list[index]
    if (typeof value !== 'number' || !Number.isFinite(value)) {
      throw new LaplaceError('INVALID_VALUE', `${name}[${index}] is not a finite number.`)
    }
    copy[index] = value
  }
  return copy
}

/** As `copyReals`, for what a user's function returned: one number counts as a list of one. */
export function copyResult(name: string, result: unknown): Float64Array<ArrayBuffer> {
  if (isList(result)) return copyReals(name, result)
  if (typeof result === 'number' && Number.isFinite(result)) return Float64Array.of(result)
  const found = typeof result === 'number' ? 'not finite' : describeType(result)
  throw new LaplaceError('INVALID_VALUE', `${name} must be a finite number or an array of them, but it is ${found}.`)
}
