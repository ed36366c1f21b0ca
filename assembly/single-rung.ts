// The 32-bit rung: discrete noise from an f32 logarithm, four cells at a time.
import { handOver, pinnedF32 } from './lanes'
import { BITS, BLOCK, EXPONENTIALS, NOISE, UNIFORMS } from './layout'
import { singleLogarithms } from './logarithm'

/** Adding 1.5·2²³ rounds to an integer, and leaves it in the low bits. */
const ROUNDER: f64 = 12582912

/**
 * Writes each cell's noise as i32, and gives the number of undecided cells.
 *
 * y = max(λE + c − ½, 0) rounds to |K|. The arithmetic can be wrong by ½ − room + drift·y, and the unread digits can
 * move y by spread/(2³¹·U). A cell is decided if both together cannot carry y across a half.
 */
export function singleRung(count: i32, scale: f64, offset: f64, room: f64, drift: f64, spread: f64): i32 {
  const lambda = pinnedF32(scale)
  const offsets = pinnedF32(offset)
  const rooms = pinnedF32(room)
  const drifts = pinnedF32(drift)
  const spreads = pinnedF32(spread)
  const rounder = pinnedF32(ROUNDER)
  const zero = pinnedF32(0)
  const signMask = pinnedF32(-0)
  let listed = 0
  for (let first = 0; first < count; first += BLOCK) {
    const cells = min(count - first, BLOCK)
    singleLogarithms(first, cells)
    for (let at = 0; at < 4 * cells; at += 16) {
      const cell = 4 * first + at
      const y = f32x4.pmax(f32x4.add(f32x4.mul(v128.load(at, EXPONENTIALS), lambda), offsets), zero)
      const rounded = f32x4.add(y, rounder)
      const distance = v128.andnot(f32x4.sub(y, f32x4.sub(rounded, rounder)), signMask)
      const spare = f32x4.sub(f32x4.sub(rooms, f32x4.mul(drifts, y)), distance)
      const decided = f32x4.gt(f32x4.mul(spare, v128.load(at, UNIFORMS)), spreads)
      const signs = i32x4.shr_s(v128.load(cell, BITS), 31)
      v128.store(cell, i32x4.sub(v128.xor(i32x4.sub(rounded, rounder), signs), signs), NOISE)
      const undecided = i32x4.bitmask(decided) ^ 0b1111
      if (undecided) listed = inline.always(handOver(listed, cell >> 2, undecided))
    }
  }
  return listed
}
