/** What people write in place of a library. It is not private: its low bits tell true values apart. */
export function oneLiner(values: Float64Array, scale: number, out: Float64Array): void {
  for (let index = 0; index < values.length; index++) {
    const u = Math.random() - 0.5
    out[index] = values[index] - scale * Math.sign(u) * Math.log(1 - 2 * Math.abs(u))
  }
}
