// The 8- and 16-bit rungs look |K| up by the first 7 or 14 digits of U. Each writes its noise as i16, and gives the number
// of undecided cells. Those are a few in a hundred, too many for a branch, so they are marked first and listed afterwards.
import { pinned } from './lanes'
import { BITS, BLOCK, EDGES, MASKS, NOISE, OFFSETS, SHORT_BITS, SHORT_NOISE, SHORT_UNDECIDED, TABLE } from './layout'

/** The 14 digits that pick an entry are its offset as they stand. */
const OFFSET_MASK: i16 = 0x7ffe

/**
 * A swizzle looks up 16 entries, so only the first 16 of the 128 are read as they are. The rest go in groups of eight, in
 * which |K| is the group's base above its edge, one more below it, and undecided at it. A negative size is undecided too.
 */
function edgeSizes(words: v128, digits: v128, groupMask: v128, firstSizes: v128, bases: v128, edges: v128): v128 {
  const groups = v128.and(i16x8.shr_u(words, 3), groupMask)
  const edge = i8x16.swizzle(edges, groups)
  const base = v128.or(i8x16.swizzle(firstSizes, digits), i8x16.swizzle(bases, groups))
  return v128.or(i8x16.sub(base, i8x16.gt_s(edge, digits)), i8x16.eq(edge, digits))
}

function withSigns(sizes: v128, words: v128, digits: v128): v128 {
  const signs = i8x16.gt_s(digits, words)
  return i8x16.sub(v128.xor(sizes, signs), signs)
}

export function edgeRung(count: i32): i32 {
  const firstSizes = v128.load(EDGES)
  const bases = v128.load(EDGES + 128)
  const edges = v128.load(EDGES + 144)
  const digitMask = pinned(i8x16.splat(0x7f))
  const groupMask = pinned(i8x16.splat(0x0f))
  for (let cell = 0; cell < count; cell += 32) {
    const wordsA = v128.load(cell, SHORT_BITS)
    const wordsB = v128.load(cell, SHORT_BITS + 16)
    const digitsA = v128.and(wordsA, digitMask)
    const digitsB = v128.and(wordsB, digitMask)
    const sizesA = inline.always(edgeSizes(wordsA, digitsA, groupMask, firstSizes, bases, edges))
    const sizesB = inline.always(edgeSizes(wordsB, digitsB, groupMask, firstSizes, bases, edges))
    const noiseA = inline.always(withSigns(sizesA, wordsA, digitsA))
    const noiseB = inline.always(withSigns(sizesB, wordsB, digitsB))
    store<u16>(cell >> 3, i8x16.bitmask(sizesA), MASKS)
    store<u16>(cell >> 3, i8x16.bitmask(sizesB), MASKS + 2)
    v128.store(2 * cell, i16x8.extend_low_i8x16_s(noiseA), SHORT_NOISE)
    v128.store(2 * cell, i16x8.extend_high_i8x16_s(noiseA), SHORT_NOISE + 16)
    v128.store(2 * cell, i16x8.extend_low_i8x16_s(noiseB), SHORT_NOISE + 32)
    v128.store(2 * cell, i16x8.extend_high_i8x16_s(noiseB), SHORT_NOISE + 48)
  }
  return listMarked(count)
}

/** An entry of −1 hands the cell over. */
export function tableRung(count: i32): i32 {
  const offsetMask = pinned(i16x8.splat(OFFSET_MASK))
  for (let first = 0; first < 2 * count; first += 2 * BLOCK) {
    const bytes = min(2 * count - first, 2 * BLOCK)
    for (let at = 0; at < bytes; at += 64) {
      v128.store(at, v128.and(v128.load(first + at, SHORT_BITS), offsetMask), OFFSETS)
      v128.store(at, v128.and(v128.load(first + at, SHORT_BITS + 16), offsetMask), OFFSETS + 16)
      v128.store(at, v128.and(v128.load(first + at, SHORT_BITS + 32), offsetMask), OFFSETS + 32)
      v128.store(at, v128.and(v128.load(first + at, SHORT_BITS + 48), offsetMask), OFFSETS + 48)
    }
    for (let at = 0; at < bytes; at += 32) {
      const sizesA = inline.always(gather(at))
      const sizesB = inline.always(gather(at + 16))
      const signsA = i16x8.shr_s(v128.load(first + at, SHORT_BITS), 15)
      const signsB = i16x8.shr_s(v128.load(first + at, SHORT_BITS + 16), 15)
      v128.store(first + at, i16x8.sub(v128.xor(sizesA, signsA), signsA), SHORT_NOISE)
      v128.store(first + at, i16x8.sub(v128.xor(sizesB, signsB), signsB), SHORT_NOISE + 16)
      store<u16>((first + at) >> 4, i8x16.bitmask(i8x16.narrow_i16x8_s(sizesA, sizesB)), MASKS)
    }
  }
  return listMarked(count)
}

function gather(at: i32): v128 {
  let sizes = v128.load32_zero(load<u16>(at, OFFSETS), TABLE)
  sizes = v128.load16_lane(load<u16>(at, OFFSETS + 2), sizes, 1, TABLE)
  sizes = v128.load16_lane(load<u16>(at, OFFSETS + 4), sizes, 2, TABLE)
  sizes = v128.load16_lane(load<u16>(at, OFFSETS + 6), sizes, 3, TABLE)
  sizes = v128.load16_lane(load<u16>(at, OFFSETS + 8), sizes, 4, TABLE)
  sizes = v128.load16_lane(load<u16>(at, OFFSETS + 10), sizes, 5, TABLE)
  sizes = v128.load16_lane(load<u16>(at, OFFSETS + 12), sizes, 6, TABLE)
  return v128.load16_lane(load<u16>(at, OFFSETS + 14), sizes, 7, TABLE)
}

/** Writes entries four at a time, needed or not, since a branch for each would be mispredicted. Later ones overwrite the surplus. */
function listMarked(count: i32): i32 {
  const last = (count >> 6) << 3
  store<u64>(last, load<u64>(last, MASKS) & ((<u64>1 << <u64>count) - 1), MASKS)
  let end = 0
  for (let first = 0; first < count; first += 64) {
    let marks = load<u64>(first >> 3, MASKS)
    let at = end
    end += 4 * <i32>popcnt(marks)
    do {
      store<i32>(at, first + <i32>ctz(marks), SHORT_UNDECIDED)
      marks &= marks - 1
      store<i32>(at, first + <i32>ctz(marks), SHORT_UNDECIDED + 4)
      marks &= marks - 1
      store<i32>(at, first + <i32>ctz(marks), SHORT_UNDECIDED + 8)
      marks &= marks - 1
      store<i32>(at, first + <i32>ctz(marks), SHORT_UNDECIDED + 12)
      marks &= marks - 1
      at += 16
    } while (marks)
  }
  return end >> 2
}

/**
 * Makes a 32-bit word for each undecided cell: its own word, then a fresh one of the same length, then zeros. The fresh
 * words are in `BITS`, and are spread out from the last so that none is overwritten before it is read.
 */
export function extendUndecided(listed: i32, wordBytes: i32): void {
  if (wordBytes === 1) spreadWords<u8>(listed)
  else spreadWords<u16>(listed)
}

function spreadWords<Word>(listed: i32): void {
  const size = <i32>sizeof<Word>()
  while (listed--) {
    const own = <i32>load<Word>(size * load<i32>(4 * listed, SHORT_UNDECIDED), SHORT_BITS)
    store<i32>(4 * listed, (own << (32 - 8 * size)) | (<i32>load<Word>(size * listed, BITS) << (32 - 16 * size)), BITS)
  }
}

/**
 * In place of `extendUndecided`, takes the 8-bit rung's undecided cells through the 16-bit rung, and keeps in the list only
 * those that it does not decide either. The fresh bytes are at the address `fresh`.
 */
export function lookUpUndecided(listed: i32, fresh: i32): i32 {
  let kept = 0
  for (let entry = 0; entry < listed; entry++) {
    const cell = load<i32>(4 * entry, SHORT_UNDECIDED)
    const word = (<i32>load<i8>(cell, SHORT_BITS) << 8) | load<u8>(fresh + entry)
    const size = <i32>load<i16>(word & OFFSET_MASK, TABLE)
    store<i16>(2 * cell, (size ^ (word >> 31)) - (word >> 31), SHORT_NOISE)
    if (size >= 0) continue
    store<i32>(4 * kept, cell, SHORT_UNDECIDED)
    store<i32>(4 * kept++, word << 16, BITS)
  }
  return kept
}

/** Gives each undecided cell the noise that the rungs below have found for it. */
export function returnUndecided(listed: i32): void {
  for (let at = 0; at < 4 * listed; at += 4) store<i16>(2 * load<i32>(at, SHORT_UNDECIDED), load<i32>(at, NOISE), SHORT_NOISE)
}
