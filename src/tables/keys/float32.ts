// A column of 32-bit floats holds 0.1 as 0.10000000149…, so public keys and edges are rounded as it was. Only the
// column's type decides this, never its values.
import type { HistogramKey } from '../../columns/key-text.js'
import { keyText } from '../../columns/key-text.js'

/**
 * The text of the listed key that each 32-bit float matches. Where several keys round to one float, it is the key that
 * equals it, or else the first listed. It is undefined if rounding changes no key.
 */
export function keysByFloat32(keys: readonly HistogramKey[]): Map<number, string> | undefined {
  const texts = new Map<number, string>()
  let isAnyRounded = false
  for (const key of keys) {
    const text = keyText(key)
    const number = Number(text)
    const float = Math.fround(number)
    if (String(number) !== text || !Number.isFinite(float)) continue
    if (float === number || !texts.has(float)) texts.set(float, text)
    isAnyRounded ||= float !== number
  }
  return isAnyRounded ? texts : undefined
}

/**
 * The edges for a column of 32-bit floats. Where several round to one float, the earlier ones are put just below it, so
 * that they still increase and the bins between them hold no float.
 */
export function float32Edges(edges: readonly number[]): number[] {
  const rounded = edges.map((edge) => (Number.isFinite(Math.fround(edge)) ? Math.fround(edge) : edge))
  for (let at = rounded.length - 2; at >= 0; at--) {
    const next = rounded[at + 1]
    // Even 2²⁴ of these steps, the most that a list can need, fall short of the float below.
    if (rounded[at] >= next) rounded[at] = next - Math.max(Math.abs(next) * 2 ** -52, 2 ** -1000)
  }
  return rounded
}
