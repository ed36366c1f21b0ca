// The 64-bit rung: an f64 logarithm, two cells at a time, for reals and for large scales.
//
// The arithmetic can be wrong by half a step less `room`, and the unread digits can move the noise by `spread`/U. A cell
// is decided if both together cannot carry it to the next step.
import { handOver, pinnedF64 } from './lanes'
import { BLOCK, EXPONENTIALS, NOISE, SIGNS, UNIFORMS } from './layout'
import { doubleLogarithms } from './logarithm'

const TWO_TO_52: f64 = 4503599627370496

/** `size` with the sign of the two cells at byte `at` of the block. */
function signed(size: v128, at: i32, signMask: v128): v128 {
  return v128.xor(size, v128.and(v128.load(at, SIGNS), signMask))
}

function isDecided(y: v128, nearest: v128, at: i32, room: v128, spread: v128, signMask: v128): v128 {
  const spare = f64x2.sub(room, v128.andnot(f64x2.sub(y, nearest), signMask))
  return f64x2.gt(f64x2.mul(spare, v128.load(at, UNIFORMS)), spread)
}

/** A bit for each of four cells that is not decided. */
function undecidedLanes(first: v128, second: v128): i32 {
  return (i64x2.bitmask(first) | (i64x2.bitmask(second) << 2)) ^ 0b1111
}

/** ±max(λE + c − ½, 0). */
function unrounded(at: i32, scale: v128, offset: v128, zero: v128, signMask: v128): v128 {
  const size = f64x2.pmax(f64x2.add(f64x2.mul(v128.load(at, EXPONENTIALS), scale), offset), zero)
  return inline.always(signed(size, at, signMask))
}

/** Writes each cell's discrete noise as `Noise`, i32 or f64, and gives the number of undecided cells. */
function integers<Noise>(count: i32, wordBytes: i32, scale: f64, offset: f64, room: f64, spread: f64): i32 {
  const lambda = pinnedF64(scale)
  const offsets = pinnedF64(offset)
  const rooms = pinnedF64(room)
  const spreads = pinnedF64(spread)
  // Adding this rounds to an integer, and leaves it in the low bits.
  const rounder = pinnedF64(1.5 * TWO_TO_52)
  const zero = pinnedF64(0)
  const signMask = pinnedF64(-0)
  let listed = 0
  let to = NOISE
  for (let first = 0; first < count; first += BLOCK) {
    const cells = min(count - first, BLOCK)
    doubleLogarithms(first, cells, wordBytes)
    for (let at = 0; at < 8 * cells; at += 32, to += 4 * sizeof<Noise>()) {
      const yA = inline.always(unrounded(at, lambda, offsets, zero, signMask))
      const yB = inline.always(unrounded(at + 16, lambda, offsets, zero, signMask))
      const roundedA = f64x2.add(yA, rounder)
      const roundedB = f64x2.add(yB, rounder)
      const noiseA = f64x2.sub(roundedA, rounder)
      const noiseB = f64x2.sub(roundedB, rounder)
      if (isFloat<Noise>()) {
        v128.store(to, noiseA)
        v128.store(to, noiseB, 16)
      } else {
        v128.store(to, i32x4.shuffle(roundedA, roundedB, 0, 2, 4, 6))
      }
      const decidedA = inline.always(isDecided(yA, noiseA, at, rooms, spreads, signMask))
      const decidedB = inline.always(isDecided(yB, noiseB, at + 16, rooms, spreads, signMask))
      if (i64x2.bitmask(v128.and(decidedA, decidedB)) === 0b11) continue
      listed = inline.always(handOver(listed, first + (at >> 3), undecidedLanes(decidedA, decidedB)))
    }
  }
  return listed
}

/** Adding ±2⁵²·g, `coarse`, rounds x to the grid with no division to overflow. A larger x is on the grid already. */
function nearestOnGrid(x: v128, coarse: v128, signMask: v128): v128 {
  const isFine = f64x2.lt(v128.andnot(x, signMask), coarse)
  const lift = v128.and(v128.or(v128.and(x, signMask), coarse), isFine)
  return f64x2.sub(f64x2.add(x, lift), lift)
}

function loadPair<Real>(at: i32): v128 {
  return sizeof<Real>() === 8 ? v128.load(at) : f64x2.promote_low_f32x4(v128.load64_zero(at))
}

function storePair<Real>(at: i32, pair: v128): void {
  if (sizeof<Real>() === 8) v128.store(at, pair)
  else v128.store64_lane(at, f32x4.demote_f64x2_zero(pair), 0)
}

/** Noises the `Real` values, f32 or f64, at `values` in place. Undecided cells keep their value. */
function reals<Real>(values: i32, count: i32, wordBytes: i32, scale: f64, grid: f64, room: f64, spread: f64): i32 {
  const lambda = pinnedF64(scale)
  const rooms = pinnedF64(room)
  const spreads = pinnedF64(spread)
  const coarse = pinnedF64(TWO_TO_52 * grid)
  const halfCoarse = pinnedF64(0.5 * TWO_TO_52 * grid)
  const rounder = pinnedF64(1.5 * TWO_TO_52 * grid)
  const signMask = pinnedF64(-0)
  const pair = 2 * <i32>sizeof<Real>()
  let listed = 0
  for (let first = 0; first < count; first += BLOCK) {
    const cells = min(count - first, BLOCK)
    doubleLogarithms(first, cells, wordBytes)
    for (let at = 0; at < 8 * cells; at += 32, values += 2 * pair) {
      const xA = inline.always(loadPair<Real>(values))
      const xB = inline.always(loadPair<Real>(values + pair))
      // Under 2⁵¹·g, as nearly all values are, one constant rounds both signs.
      let baseA = f64x2.sub(f64x2.add(xA, rounder), rounder)
      let baseB = f64x2.sub(f64x2.add(xB, rounder), rounder)
      // The sum is at least either size. A NaN in the padding fails the test, and so hides no neighbour.
      const sizes = f64x2.add(v128.andnot(xA, signMask), v128.andnot(xB, signMask))
      if (i64x2.bitmask(f64x2.lt(sizes, halfCoarse)) !== 0b11) {
        baseA = inline.always(nearestOnGrid(xA, coarse, signMask))
        baseB = inline.always(nearestOnGrid(xB, coarse, signMask))
      }
      const noiseA = inline.always(signed(f64x2.mul(v128.load(at, EXPONENTIALS), lambda), at, signMask))
      const noiseB = inline.always(signed(f64x2.mul(v128.load(at + 16, EXPONENTIALS), lambda), at + 16, signMask))
      const yA = f64x2.add(f64x2.sub(xA, baseA), noiseA)
      const yB = f64x2.add(f64x2.sub(xB, baseB), noiseB)
      const stepsA = f64x2.sub(f64x2.add(yA, rounder), rounder)
      const stepsB = f64x2.sub(f64x2.add(yB, rounder), rounder)
      const decidedA = inline.always(isDecided(yA, stepsA, at, rooms, spreads, signMask))
      const decidedB = inline.always(isDecided(yB, stepsB, at + 16, rooms, spreads, signMask))
      let releasedA = f64x2.add(baseA, stepsA)
      let releasedB = f64x2.add(baseB, stepsB)
      if (i64x2.bitmask(v128.and(decidedA, decidedB)) !== 0b11) {
        releasedA = v128.bitselect(releasedA, inline.always(loadPair<Real>(values)), decidedA)
        releasedB = v128.bitselect(releasedB, inline.always(loadPair<Real>(values + pair)), decidedB)
        listed = inline.always(handOver(listed, first + (at >> 3), undecidedLanes(decidedA, decidedB)))
      }
      inline.always(storePair<Real>(values, releasedA))
      inline.always(storePair<Real>(values + pair, releasedB))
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
