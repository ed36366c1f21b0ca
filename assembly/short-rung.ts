// The 16-bit rung: |K| is read off the first 15 digits of U, eight cells at a time. Both of its forms add noise to the
// i32 cells at `values` and give the number of undecided cells, which keep their value.
import { saturatingAdd } from './addition'
import { handOver, pinned } from './lanes'
import { BITS, BLOCK, EDGES, TABLE, UNIFORMS } from './layout'

/**
 * For small scales, where comparing beats looking up. Edge k, from 0 to 7, is the entry inside which |K| passes from k
 * to k + 1. So |K| is the number of edges above the digits, unless they are at an edge or past the last.
 */
export function edgeRung(values: i32, count: i32): i32 {
  const edges = v128.load(EDGES)
  const edge0 = v128.load16_splat(EDGES)
  const edge1 = v128.load16_splat(EDGES + 2)
  const edge2 = v128.load16_splat(EDGES + 4)
  const edge3 = v128.load16_splat(EDGES + 6)
  const edge4 = v128.load16_splat(EDGES + 8)
  const edge5 = v128.load16_splat(EDGES + 10)
  const edge6 = v128.load16_splat(EDGES + 12)
  const digitMask = pinned(i16x8.splat(0x7fff))
  const byteSteps = pinned(i16x8.splat(-0x0202))
  const firstBytes = pinned(i16x8.splat(0x0100))
  let listed = 0
  for (let at = 0; at < 2 * count; at += 16, values += 32) {
    const words = v128.load(at, BITS)
    const digits = v128.and(words, digitMask)
    const near = i16x8.add(i16x8.add(i16x8.gt_s(edge0, digits), i16x8.gt_s(edge1, digits)), i16x8.gt_s(edge2, digits))
    const far = i16x8.add(i16x8.add(i16x8.gt_s(edge3, digits), i16x8.gt_s(edge4, digits)), i16x8.gt_s(edge5, digits))
    const minusSizes = i16x8.add(i16x8.add(near, far), i16x8.gt_s(edge6, digits))
    // Bytes 2|K| and 2|K| + 1 of `edges` are the next edge down.
    const nextEdges = i8x16.swizzle(edges, i16x8.add(i16x8.mul(minusSizes, byteSteps), firstBytes))
    const signs = i16x8.shr_s(words, 15)
    const noise = i16x8.sub(signs, v128.xor(minusSizes, signs))
    listed = inline.always(addEight(values, noise, i16x8.gt_s(digits, nextEdges), at >> 1, listed))
  }
  return listed
}

/** For larger scales. An entry of −1 hands the cell over. */
export function tableRung(values: i32, count: i32): i32 {
  const minusOne = pinned(i16x8.splat(-1))
  let listed = 0
  for (let first = 0; first < count; first += BLOCK) {
    const bytes = 2 * min(count - first, BLOCK)
    const words = BITS + 2 * first
    // Shifting out the sign leaves each entry's offset.
    for (let at = 0; at < bytes; at += 16) v128.store(at, i16x8.shl(v128.load(words + at), 1), UNIFORMS)
    for (let at = 0; at < bytes; at += 16, values += 32) {
      const sizes = inline.always(gather(at))
      const signs = i16x8.shr_s(v128.load(words + at), 15)
      const noise = i16x8.sub(v128.xor(sizes, signs), signs)
      listed = inline.always(addEight(values, noise, i16x8.gt_s(sizes, minusOne), first + (at >> 1), listed))
    }
  }
  return listed
}

function gather(at: i32): v128 {
  let sizes = v128.load16_splat(load<u16>(at, UNIFORMS), TABLE)
  sizes = v128.load16_lane(load<u16>(at, UNIFORMS + 2), sizes, 1, TABLE)
  sizes = v128.load16_lane(load<u16>(at, UNIFORMS + 4), sizes, 2, TABLE)
  sizes = v128.load16_lane(load<u16>(at, UNIFORMS + 6), sizes, 3, TABLE)
  sizes = v128.load16_lane(load<u16>(at, UNIFORMS + 8), sizes, 4, TABLE)
  sizes = v128.load16_lane(load<u16>(at, UNIFORMS + 10), sizes, 5, TABLE)
  sizes = v128.load16_lane(load<u16>(at, UNIFORMS + 12), sizes, 6, TABLE)
  return v128.load16_lane(load<u16>(at, UNIFORMS + 14), sizes, 7, TABLE)
}

/** Adds the i16 lanes of `noise` that are `decided` to cells `first` to `first + 7`, and lists the others. */
function addEight(values: i32, noise: v128, decided: v128, first: i32, listed: i32): i32 {
  const low = v128.load(values)
  const high = v128.load(values, 16)
  // A value whose top two bits are alike is within ±2³⁰, and cannot overflow.
  const nearAnEnd = v128.or(v128.xor(low, i32x4.add(low, low)), v128.xor(high, i32x4.add(high, high)))
  if (!((i8x16.bitmask(decided) ^ 0xffff) | i32x4.bitmask(nearAnEnd))) {
    v128.store(values, i32x4.add(low, i32x4.extend_low_i16x8_s(noise)))
    v128.store(values, i32x4.add(high, i32x4.extend_high_i16x8_s(noise)), 16)
    return listed
  }
  const kept = v128.and(noise, decided)
  v128.store(values, inline.always(saturatingAdd(low, i32x4.extend_low_i16x8_s(kept))))
  v128.store(values, inline.always(saturatingAdd(high, i32x4.extend_high_i16x8_s(kept))), 16)
  const undecided = i16x8.bitmask(decided) ^ 0xff
  return undecided ? inline.always(handOver(listed, first, undecided)) : listed
}
