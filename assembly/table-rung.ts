// The 16-bit rung: |K| is looked up by the first 15 digits of U. An entry of −1 hands the cell over.
import { handOver } from './lanes'
import { BITS, NOISE, TABLE } from './layout'

function entryAt(at: usize): usize {
  return <usize>load<u16>(at, NOISE)
}

/** Writes each cell's noise as i32, and gives the number of undecided cells. */
export function tableRung(count: i32): i32 {
  let listed = 0
  for (let at = 0; at < 2 * count; at += 16) {
    const words = v128.load(at, BITS)
    // Shifting out the sign leaves each entry's offset. The cells' own noise slots hold them for a moment.
    const slot = 2 * at
    v128.store(slot, i16x8.shl(words, 1), NOISE)
    let sizes = v128.load16_splat(inline.always(entryAt(slot)), TABLE)
    sizes = v128.load16_lane(inline.always(entryAt(slot + 2)), sizes, 1, TABLE)
    sizes = v128.load16_lane(inline.always(entryAt(slot + 4)), sizes, 2, TABLE)
    sizes = v128.load16_lane(inline.always(entryAt(slot + 6)), sizes, 3, TABLE)
    sizes = v128.load16_lane(inline.always(entryAt(slot + 8)), sizes, 4, TABLE)
    sizes = v128.load16_lane(inline.always(entryAt(slot + 10)), sizes, 5, TABLE)
    sizes = v128.load16_lane(inline.always(entryAt(slot + 12)), sizes, 6, TABLE)
    sizes = v128.load16_lane(inline.always(entryAt(slot + 14)), sizes, 7, TABLE)
    const signs = i16x8.shr_s(words, 15)
    const noise = i16x8.sub(v128.xor(sizes, signs), signs)
    v128.store(slot, i32x4.extend_low_i16x8_s(noise), NOISE)
    v128.store(slot, i32x4.extend_high_i16x8_s(noise), NOISE + 16)
    const undecided = i16x8.bitmask(sizes)
    if (undecided) listed = inline.always(handOver(listed, at >> 1, undecided))
  }
  return listed
}
