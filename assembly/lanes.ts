import { PIN, UNDECIDED } from './layout'

/** V8 rebuilds a v128 constant at every use in a loop, but keeps a loaded value in a register. */
export function pinned(constant: v128): v128 {
  v128.store(PIN, constant)
  return v128.load(PIN)
}

export function pinnedF32(constant: f64): v128 {
  return pinned(f32x4.splat(<f32>constant))
}

export function pinnedF64(constant: f64): v128 {
  return pinned(f64x2.splat(constant))
}

/** Lists cell `first + lane` as undecided for each set bit of `lanes`, and gives the list's new length. */
export function handOver(listed: i32, first: i32, lanes: i32): i32 {
  do {
    store<i32>(4 * listed++, first + ctz(lanes), UNDECIDED)
    lanes &= lanes - 1
  } while (lanes)
  return listed
}
