// The 64-bit rung: noise in f64, two cells at a time, for reals and for large scales.
//
// The arithmetic can be wrong by half a step less `room`, and the unread digits can move the noise by `spread`/v. A cell
// is decided if both together cannot carry it to the next step.
import { handOver, pinned, pinnedF64 } from './lanes'
import { BLOCK, CENTRES, NOISE, QUOTIENTS } from './layout'
import { unroundedIntegers, unroundedReals } from './unrounded-noise'

const TWO_TO_52: f64 = 4503599627370496

/** `gap` is how far the unrounded result lies from the step that is proposed for it. */
function isDecided(gap: v128, v: v128, room: v128, spread: v128, sizeMask: v128): v128 {
  return f64x2.gt(f64x2.mul(f64x2.sub(room, v128.and(gap, sizeMask)), v), spread)
}

/** Writes each cell's discrete noise as `Noise`, i32 or f64, and gives the number of undecided cells. */
function integers<Noise>(count: i32, scale: f64, offset: f64, room: f64, spread: f64): i32 {
  const rooms = pinnedF64(room)
  const spreads = pinnedF64(spread)
  // Adding this rounds to an integer, and leaves it in the low bits.
  const rounder = pinnedF64(1.5 * TWO_TO_52)
  const sizeMask = pinned(i64x2.splat(i64.MAX_VALUE))
  let listed = 0
  let to = NOISE
  for (let first = 0; first < count; first += BLOCK) {
    const cells = min(count - first, BLOCK)
    unroundedIntegers(first, cells, isFloat<Noise>(), scale, offset)
    for (let at = 0; at < 8 * cells; at += 32, to += 4 * sizeof<Noise>()) {
      const yA = v128.load(at, QUOTIENTS)
      const yB = v128.load(at, QUOTIENTS + 16)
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
      const decidedA = inline.always(isDecided(f64x2.sub(yA, noiseA), v128.load(at, CENTRES), rooms, spreads, sizeMask))
      const decidedB = inline.always(isDecided(f64x2.sub(yB, noiseB), v128.load(at, CENTRES + 16), rooms, spreads, sizeMask))
      if (i64x2.bitmask(v128.and(decidedA, decidedB)) === 0b11) continue
      const undecided = (i64x2.bitmask(decidedA) | (i64x2.bitmask(decidedB) << 2)) ^ 0b1111
      listed = inline.always(handOver(listed, first + (at >> 3), undecided))
    }
  }
  return listed
}

/** Adding ±2⁵²·g, `coarse`, rounds x to the grid with no division to overflow. A larger x is on the grid already. */
function nearestOnGrid(x: v128, coarse: v128, sizeMask: v128): v128 {
  const isFine = f64x2.lt(v128.and(x, sizeMask), coarse)
  const lift = v128.and(v128.or(v128.andnot(x, sizeMask), coarse), isFine)
  return f64x2.sub(f64x2.add(x, lift), lift)
}

/** A point of the grid, and the nearest to x + noise unless x is very large. Below `least`, the rounder would miss the grid. */
function guess(x: v128, noise: v128, least: v128, rounder: v128): v128 {
  return f64x2.sub(f64x2.add(f64x2.pmax(f64x2.add(x, noise), least), rounder), rounder)
}

function loadPair<Real>(at: i32): v128 {
  return sizeof<Real>() === 8 ? v128.load(at) : f64x2.promote_low_f32x4(v128.load64_zero(at))
}

function storePair<Real>(at: i32, pair: v128): void {
  if (sizeof<Real>() === 8) v128.store(at, pair)
  else v128.store64_lane(at, f32x4.demote_f64x2_zero(pair), 0)
}

/** Noises the `Real` values, f32 or f64, at `values` in place. Undecided cells keep their value. */
function reals<Real>(values: i32, count: i32, scale: f64, grid: f64, room: f64, spread: f64): i32 {
  const rooms = pinnedF64(room)
  const spreads = pinnedF64(spread)
  const coarse = pinnedF64(TWO_TO_52 * grid)
  const least = pinnedF64(-0.5 * TWO_TO_52 * grid)
  const rounder = pinnedF64(1.5 * TWO_TO_52 * grid)
  const sizeMask = pinned(i64x2.splat(i64.MAX_VALUE))
  const pair = 2 * <i32>sizeof<Real>()
  let listed = 0
  for (let first = 0; first < count; first += BLOCK) {
    const cells = min(count - first, BLOCK)
    unroundedReals(first, cells, scale)
    for (let at = 0; at < 8 * cells; at += 32, values += 2 * pair) {
      const xA = inline.always(loadPair<Real>(values))
      const xB = inline.always(loadPair<Real>(values + pair))
      const noiseA = v128.load(at, QUOTIENTS)
      const noiseB = v128.load(at, QUOTIENTS + 16)
      const pointA = inline.always(guess(xA, noiseA, least, rounder))
      const pointB = inline.always(guess(xB, noiseB, least, rounder))
      // Taking the point from x first keeps the gap accurate however large x is, so a wrong guess fails the test.
      const gapA = f64x2.add(f64x2.sub(xA, pointA), noiseA)
      const gapB = f64x2.add(f64x2.sub(xB, pointB), noiseB)
      const decidedA = inline.always(isDecided(gapA, v128.load(at, CENTRES), rooms, spreads, sizeMask))
      const decidedB = inline.always(isDecided(gapB, v128.load(at, CENTRES + 16), rooms, spreads, sizeMask))
      if (i64x2.bitmask(v128.and(decidedA, decidedB)) === 0b11) {
        inline.always(storePair<Real>(values, pointA))
        inline.always(storePair<Real>(values + pair, pointB))
        continue
      }
      // A large x is split into a point of the grid and a fraction, and the noise is added to the fraction.
      for (let half = 0; half < 2; half++) {
        const x = inline.always(loadPair<Real>(values + half * pair))
        const base = inline.always(nearestOnGrid(x, coarse, sizeMask))
        const y = f64x2.add(f64x2.sub(x, base), v128.load(at + 16 * half, QUOTIENTS))
        const steps = f64x2.sub(f64x2.add(y, rounder), rounder)
        const decided = inline.always(isDecided(f64x2.sub(y, steps), v128.load(at + 16 * half, CENTRES), rooms, spreads, sizeMask))
        inline.always(storePair<Real>(values + half * pair, v128.bitselect(f64x2.add(base, steps), x, decided)))
        const undecided = i64x2.bitmask(decided) ^ 0b11
        if (undecided) listed = inline.always(handOver(listed, first + (at >> 3) + 2 * half, undecided))
      }
    }
  }
  return listed
}

/** Words of 5 bytes give i32 noise, and words of 6 give f64. */
export function doubleRungIntegers(count: i32, wordBytes: i32, scale: f64, offset: f64, room: f64, spread: f64): i32 {
  return wordBytes === 6 ? integers<f64>(count, scale, offset, room, spread) : integers<i32>(count, scale, offset, room, spread)
}

/** Words have 5 bytes. */
export function doubleRungReals(values: i32, count: i32, isSingle: bool, scale: f64, grid: f64, room: f64, spread: f64): i32 {
  return isSingle ? reals<f32>(values, count, scale, grid, room, spread) : reals<f64>(values, count, scale, grid, room, spread)
}
