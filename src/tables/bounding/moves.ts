// Working arrays, and loops that move numbers between them. Each type of array has its own loop, since V8 runs a loop more
// slowly once it has seen several.
import { newDoubles, withRoom } from '../../base/growth.js'

export const NO_INTEGERS: Int32Array = /* @__PURE__ */ new Int32Array(0)

/** Arrays that serve one shard after another. Asking for one again overwrites what it held. */
export class Scratch {
  readonly #integers = new Map<string, Int32Array>()
  readonly #reals: Float64Array[] = []

  integers(name: string, length: number): Int32Array {
    const integers = withRoom(this.#integers.get(name) ?? NO_INTEGERS, length)
    this.#integers.set(name, integers)
    return integers.subarray(0, length)
  }

  reals(column: number, length: number): Float64Array {
    this.#reals[column] = withRoom(this.#reals[column] ?? newDoubles(0), length)
    return this.#reals[column].subarray(0, length)
  }
}

export function gatherIntegers(integers: Int32Array, places: Int32Array, target: Int32Array): Int32Array {
  for (let at = 0; at < places.length; at++) target[at] = integers[places[at]]
  return target
}

export function gatherReals(reals: Float64Array, places: Int32Array, target: Float64Array): Float64Array {
  for (let at = 0; at < places.length; at++) target[at] = reals[places[at]]
  return target
}

export function scatterReals(reals: Float64Array, places: Int32Array, target: Float64Array): Float64Array {
  for (let at = 0; at < places.length; at++) target[places[at]] = reals[at]
  return target
}
