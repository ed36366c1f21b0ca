import { allocateOrRefuse } from './arrays.js'

type Growable = Uint8Array | Int32Array | Float64Array

/** `array` itself if it has `length` places, or else a copy with at least that many and room to spare, up to `most`. */
export function withRoom<Cells extends Growable>(array: Cells, length: number, most: number = 2 ** 31 - 1): Cells {
  if (length <= array.length) return array
  const roomy = Math.max(length, Math.min(2 * array.length, most))
  const grown = allocateOrRefuse(roomy, () => new (array.constructor as new (length: number) => Cells)(roomy))
  grown.set(array)
  return grown
}

export function newDoubles(size: number): Float64Array {
  return allocateOrRefuse(size, () => new Float64Array(size))
}
