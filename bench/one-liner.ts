// What people write in place of a library. It is not private: its low bits tell true values apart.
// Each type of result has a loop of its own, since V8 runs a loop more slowly once it has seen several.

function noised(x: number, scale: number): number {
  const u = Math.random() - 0.5
  return x - scale * Math.sign(u) * Math.log(1 - 2 * Math.abs(u))
}

export function oneLiner(values: Float64Array, scale: number, out: Float64Array): void {
  for (let index = 0; index < values.length; index++) out[index] = noised(values[index], scale)
}

export function newDoubles(values: Float64Array, scale: number): Float64Array {
  const out = new Float64Array(values.length)
  oneLiner(values, scale, out)
  return out
}

/** Storing truncates, which is quicker than rounding. */
export function newIntegers(values: Float64Array, scale: number): Int32Array {
  const out = new Int32Array(values.length)
  for (let index = 0; index < values.length; index++) out[index] = noised(values[index], scale)
  return out
}

export function newList(values: Float64Array, scale: number): number[] {
  const out = new Array<number>(values.length)
  for (let index = 0; index < values.length; index++) out[index] = noised(values[index], scale)
  return out
}
