// The 64-bit rung: an f64 logarithm, two cells at a time, for reals and for large scales.
//
// The arithmetic can be wrong by half a step less `room`, and the unread digits can move the noise by `spread`/U. A cell
// is decided if both together cannot carry it to the next step.
import { handOver, pinnedF64 } from './lanes'
import { BLOCK, EXPONENTIALS, NOISE, SIGNS, UNIFORMS } from './layout'
import { doubleLogarithms } from './logarithm'

const TWO_TO_52: f64 = 4503599627370496

/** Writes each cell's discrete noise as `Noise`, i32 or f64, and gives the number of undecided cells. */
function integers<Noise>(count: i32, wordBytes: i32, scale: f64, offset: f64, room: f64, spread: f64): i32 {
  const lambda = pinnedF64(scale)
  const offsets = pinnedF64(offset)
  const rooms = pinnedF64(room)
  const spreads = pinnedF64(spread)
  const rounder = pinnedF64(1.5 * TWO_TO_52)
  const zero = pinnedF64(0)
  const signMask = pinnedF64(-0)
  let listed = 0
  for (let first = 0; first < count; first += BLOCK) {
    const cells = min(count - first, BLOCK)
    doubleLogarithms(first, cells, wordBytes)
    for (let cell = 0; cell < cells; cell += 2) {
      const size = f64x2.pmax(f64x2.add(f64x2.mul(v128.load(8 * cell, EXPONENTIALS), lambda), offsets), zero)
      const y = v128.xor(size, v128.and(v128.load(8 * cell, SIGNS), signMask))
      const rounded = f64x2.add(y, rounder)
      const noise = f64x2.sub(rounded, rounder)
      const spare = f64x2.sub(rooms, v128.andnot(f64x2.sub(y, noise), signMask))
      const decided = f64x2.gt(f64x2.mul(spare, v128.load(8 * cell, UNIFORMS)), spreads)
      const to = sizeof<Noise>() * (first + cell)
      if (isFloat<Noise>()) v128.store(to, noise, NOISE)
      else v128.store64_lane(to, i32x4.shuffle(rounded, rounded, 0, 2, 0, 2), 0, NOISE)
      const undecided = i64x2.bitmask(decided) ^ 0b11
      if (undecided) listed = inline.always(handOver(listed, first + cell, undecided))
    }
  }
  return listed
}

/** Noises the `Real` values, f32 or f64, at `values` in place. Undecided cells keep their value. */
function reals<Real>(values: i32, count: i32, wordBytes: i32, scale: f64, grid: f64, room: f64, spread: f64): i32 {
  const lambda = pinnedF64(scale)
  const rooms = pinnedF64(room)
  const spreads = pinnedF64(spread)
  const coarse = pinnedF64(TWO_TO_52 * grid)
  const rounder = pinnedF64(1.5 * TWO_TO_52 * grid)
  const signMask = pinnedF64(-0)
  let listed = 0
  for (let first = 0; first < count; first += BLOCK) {
    const cells = min(count - first, BLOCK)
    doubleLogarithms(first, cells, wordBytes)
    for (let cell = 0; cell < cells; cell += 2) {
      const at = values + sizeof<Real>() * (first + cell)
      const x = sizeof<Real>() === 8 ? v128.load(at) : f64x2.promote_low_f32x4(v128.load64_zero(at))
      // Adding ±2⁵²·g rounds x to the grid, with no division to overflow. A larger x is on the grid already.
      const isFine = f64x2.lt(v128.andnot(x, signMask), coarse)
      const lift = v128.and(v128.or(v128.and(x, signMask), coarse), isFine)
      const base = f64x2.sub(f64x2.add(x, lift), lift)
      const noise = v128.xor(f64x2.mul(v128.load(8 * cell, EXPONENTIALS), lambda), v128.and(v128.load(8 * cell, SIGNS), signMask))
      const y = f64x2.add(f64x2.sub(x, base), noise)
      const steps = f64x2.sub(f64x2.add(y, rounder), rounder)
      const spare = f64x2.sub(rooms, v128.andnot(f64x2.sub(y, steps), signMask))
      const decided = f64x2.gt(f64x2.mul(spare, v128.load(8 * cell, UNIFORMS)), spreads)
      let released = f64x2.add(base, steps)
      const undecided = i64x2.bitmask(decided) ^ 0b11
      if (undecided) {
        listed = inline.always(handOver(listed, first + cell, undecided))
        released = v128.bitselect(released, x, decided)
      }
      if (sizeof<Real>() === 8) v128.store(at, released)
      else v128.store64_lane(at, f32x4.demote_f64x2_zero(released), 0)
    }
  }
  return listed
}

export function doubleRungIntegers(
  count: i32, wordBytes: i32, isWide: bool, scale: f64, offset: f64, room: f64, spread: f64,
): i32 {
  return isWide
    ? integers<f64>(count, wordBytes, scale, offset, room, spread)
    : integers<i32>(count, wordBytes, scale, offset, room, spread)
}

export function doubleRungReals(
  values: i32, count: i32, wordBytes: i32, isSingle: bool, scale: f64, grid: f64, room: f64, spread: f64,
): i32 {
  return isSingle
    ? reals<f32>(values, count, wordBytes, scale, grid, room, spread)
    : reals<f64>(values, count, wordBytes, scale, grid, room, spread)
}
