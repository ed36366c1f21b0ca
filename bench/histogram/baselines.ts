// What one would write without the library.

export function bareCount(keys: ArrayLike<number>, cells: number): Int32Array {
  const counts = new Int32Array(cells)
  for (let row = 0; row < keys.length; row++) counts[keys[row]]++
  return counts
}

/** Groups the rows by unit, then shuffles just enough of each group to keep `cap` of its rows. */
export function mapOfArrays(units: ArrayLike<unknown>, keys: Int32Array, cells: number, cap: number): Int32Array {
  const byUnit = new Map<unknown, number[]>()
  for (let row = 0; row < keys.length; row++) {
    const own = byUnit.get(units[row])
    if (own) own.push(keys[row])
    else byUnit.set(units[row], [keys[row]])
  }
  const counts = new Int32Array(cells)
  for (const own of byUnit.values()) {
    for (let kept = 0; kept < Math.min(cap, own.length); kept++) {
      const pick = kept + Math.floor(Math.random() * (own.length - kept))
      counts[own[pick]]++
      own[pick] = own[kept]
    }
  }
  return counts
}

/** The unsafe textbook noise. */
export function oneLiner(values: Float64Array, out: Float64Array, scale: number): void {
  for (let cell = 0; cell < values.length; cell++) {
    const u = Math.random() - 0.5
    out[cell] = values[cell] - scale * Math.sign(u) * Math.log(1 - 2 * Math.abs(u))
  }
}
