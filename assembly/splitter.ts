// Finds the fields of plain delimited text, 64 bytes at a time. It is a module of its own, which only the reader of
// files loads. Papaparse defines what the fields are: for a block in which the two could differ, this gives no answer.
//
// A block is plain if it is whole lines, each as wide as the header, with quotes only around whole fields and no line
// break inside them, and if no line could be blank or the header again.

const LF: u8 = 10
const CR: u8 = 13
const QUOTE: u8 = 34

/** The most bytes in a block. */
export const CAPACITY: i32 = 1 << 19
export const LONGEST_NAME: i32 = 256

/** For each byte, whether it is solid: no quote, no separator, and no part of any white space. */
export const SOLID: usize = 0
/** The name of the header's first column. */
export const NAME: usize = SOLID + 256
export const BLOCK: usize = NAME + LONGEST_NAME
/** Where each field ends. The word before them ends the line before the block. */
const ENDS: usize = BLOCK + CAPACITY + 128
/** One column's fields, end to end, and where each starts. */
export const OFFSETS: usize = ENDS + 4 * CAPACITY + 256
export const FIELDS: usize = OFFSETS + 4 * CAPACITY + 64

/** A dictionary for each of the first columns in use, which lasts from block to block. */
export const DICTIONARIES: usize = FIELDS + CAPACITY + 64
export const MOST_DICTIONARIES: i32 = 8
export const DICTIONARY_SIZE: usize = 1 << 17
const MOST_ENTRIES: i32 = 1 << 12
const MOST_ENTRY_BYTES: i32 = 1 << 16
const SLOT_BITS: i32 = 14
/** The parts of a dictionary, after its count of entries: a hash table, where each entry starts, and their bytes. */
const SLOTS: usize = 4
export const ENTRY_OFFSETS: usize = SLOTS + (2 << SLOT_BITS)
export const ENTRY_BYTES: usize = ENTRY_OFFSETS + 4 * (MOST_ENTRIES + 1)

let hasHighBytes = false
let hasCarriageReturns = false
let hasQuotes = false
let hasDoubledQuotes = false

/** Whether the last block that was split had only ASCII. */
export function isAscii(): bool {
  return !hasHighBytes
}

/** A bit for each of 64 bytes that equals `wanted`. */
function bitsOf(a: v128, b: v128, c: v128, d: v128, wanted: v128): u64 {
  const low = i8x16.bitmask(i8x16.eq(a, wanted)) | (i8x16.bitmask(i8x16.eq(b, wanted)) << 16)
  const high = i8x16.bitmask(i8x16.eq(c, wanted)) | (i8x16.bitmask(i8x16.eq(d, wanted)) << 16)
  return u64(u32(low)) | (u64(u32(high)) << 32)
}

function eitherIn(bytes: v128, one: v128, other: v128): v128 {
  return v128.or(i8x16.eq(bytes, one), i8x16.eq(bytes, other))
}

/** Each bit becomes the parity of itself and those below it, so the bits from an opening quote up to its close are set. */
function runningParity(bits: u64): u64 {
  let parity = bits ^ (bits << 1)
  parity ^= parity << 2
  parity ^= parity << 4
  parity ^= parity << 8
  parity ^= parity << 16
  return parity ^ (parity << 32)
}

/** Lists the places of the lowest four bits, and gives the other bits. Where there are fewer, it writes to spare words. */
function listFour(bits: u64, base: i32, to: usize): u64 {
  let rest = bits
  store<i32>(to, base + i32(ctz(rest)))
  rest &= rest - 1
  store<i32>(to, base + i32(ctz(rest)), 4)
  rest &= rest - 1
  store<i32>(to, base + i32(ctz(rest)), 8)
  rest &= rest - 1
  store<i32>(to, base + i32(ctz(rest)), 12)
  return rest & (rest - 1)
}

/**
 * Splits a block, and gives its number of rows, or −1 if it is not plain. Where quotes are text, `quote` is a byte that
 * UTF-8 does not have.
 */
export function split(length: i32, separator: u8, quote: u8, width: i32, nameLength: i32): i32 {
  const rows = listEnds(length, separator, quote, width)
  store<i32>(ENDS - 4, -1)
  for (let row = 0, ends = ENDS; row < rows; row++, ends += 4 * width) {
    const start = load<i32>(ends - 4) + 1
    const lineEnd = load<i32>(ends + 4 * width - 4)
    if (load<u8>(lineEnd, BLOCK) !== LF) return -1
    const end = load<i32>(ends)
    // Nearly every row is settled by the edges and the length of its first field.
    const padding = i32(load<u8>(start, BLOCK) === quote)
    const isTrim = isSolid(BLOCK + start + padding) & isSolid(BLOCK + end - 1 - padding) & i32(end > start)
    if (isTrim !== 0 && end - start - 2 * padding !== nameLength) continue
    if (nextSolid(BLOCK + start, BLOCK + lineEnd) === BLOCK + lineEnd || maySpellName(start, end, nameLength)) return -1
  }
  return rows
}

/** Fills `ENDS`, and gives the number of lines, or −1 unless their quotes are in order and they have `width` fields each on average. */
function listEnds(length: i32, separator: u8, quote: u8, width: i32): i32 {
  memory.fill(BLOCK + length, separator === 97 ? 98 : 97, 64)
  // V8 would rebuild a constant vector at every turn of the loop, so the line ends are made from a value it cannot know.
  const lineFeed = load<u8>(BLOCK + length - 1)
  if (lineFeed !== LF) return -1
  const lineFeeds = i8x16.splat(lineFeed)
  const returns = i8x16.splat(lineFeed + (CR - LF))
  const separators = i8x16.splat(separator)
  const quotes = i8x16.splat(quote)

  let everyByte = i8x16.splat(0)
  let everyReturn: u64 = 0
  let everyQuote: u64 = 0
  let doubled: u64 = 0
  let faults: u64 = 0
  // What the last byte of the 64 before was.
  let wasInside: u64 = 0
  let wasEnd: u64 = 1
  let wasClose: u64 = 0
  let wasReturn: u64 = 0
  let lines = 0
  let to = ENDS
  for (let at = 0; at < length; at += 64) {
    const a = v128.load(at, BLOCK)
    const b = v128.load(at, BLOCK + 16)
    const c = v128.load(at, BLOCK + 32)
    const d = v128.load(at, BLOCK + 48)
    everyByte = v128.or(everyByte, v128.or(v128.or(a, b), v128.or(c, d)))
    const feeds = inline.always(bitsOf(a, b, c, d, lineFeeds))
    let ends = inline.always(bitsOf(a, b, c, d, separators)) | feeds
    const rare = v128.or(
      v128.or(inline.always(eitherIn(a, quotes, returns)), inline.always(eitherIn(b, quotes, returns))),
      v128.or(inline.always(eitherIn(c, quotes, returns)), inline.always(eitherIn(d, quotes, returns))),
    )
    if (v128.any_true(rare) || (wasInside | wasClose | wasReturn) !== 0) {
      const marks = inline.always(bitsOf(a, b, c, d, quotes))
      const carriageReturns = inline.always(bitsOf(a, b, c, d, returns))
      const inside = inline.always(runningParity(marks)) ^ wasInside
      const opens = marks & inside
      const closes = marks & ~inside
      const afterClose = (closes << 1) | wasClose
      ends &= ~inside
      // A doubled quote reads as a close and an opening. Any other opening starts a field, and any other close ends one.
      faults |= opens & ~((ends << 1) | wasEnd | afterClose)
      faults |= afterClose & ~(ends | carriageReturns | opens)
      faults |= (feeds | carriageReturns) & inside
      faults |= ((carriageReturns << 1) | wasReturn) & ~feeds
      doubled |= opens & afterClose
      everyQuote |= marks
      everyReturn |= carriageReturns
      wasInside = u64(i64(inside) >> 63)
      wasClose = closes >> 63
      wasReturn = carriageReturns >> 63
    }
    wasEnd = ends >> 63
    lines += i32(popcnt(feeds))
    const next = to + 4 * usize(popcnt(ends))
    // Listing eight whether or not they are there saves a branch that the processor would often guess wrongly.
    ends = inline.always(listFour(ends, at, to))
    ends = inline.always(listFour(ends, at, to + 16))
    for (to += 32; ends !== 0; to += 16) ends = inline.always(listFour(ends, at, to))
    to = next
  }
  hasHighBytes = i8x16.bitmask(everyByte) !== 0
  hasCarriageReturns = everyReturn !== 0
  hasQuotes = everyQuote !== 0
  hasDoubledQuotes = doubled !== 0
  return faults === 0 && u64(to - ENDS) === 4 * u64(lines) * u64(width) ? lines : -1
}

function isSolid(address: usize): i32 {
  return load<u8>(load<u8>(address), SOLID)
}

function nextSolid(start: usize, end: usize): usize {
  let at = start
  while (at < end && isSolid(at) === 0) at++
  return at
}

/** Whether a field has the solid bytes of the first name, as it must if it is that name once trimmed. */
function maySpellName(start: i32, end: i32, nameLength: i32): bool {
  const fieldEnd = BLOCK + end
  const nameEnd = NAME + nameLength
  let inField = nextSolid(BLOCK + start, fieldEnd)
  let inName = nextSolid(NAME, nameEnd)
  while (inField < fieldEnd && inName < nameEnd && load<u8>(inField) === load<u8>(inName)) {
    inField = nextSolid(inField + 1, fieldEnd)
    inName = nextSolid(inName + 1, nameEnd)
  }
  return inField === fieldEnd && inName === nameEnd
}

/** Where the field whose end is listed at `ends` starts, inside any quotes. */
function startOf(ends: usize, mayBeQuoted: bool): i32 {
  const start = load<i32>(ends - 4) + 1
  return mayBeQuoted ? start + i32(load<u8>(start, BLOCK) === QUOTE) : start
}

/** Where it ends, before any closing quote or CR. */
function endOf(ends: usize, mayBeQuoted: bool, mayEndInReturn: bool): i32 {
  const start = load<i32>(ends - 4) + 1
  let end = load<i32>(ends)
  if (mayEndInReturn) end -= i32(end > start) & i32(load<u8>(end, BLOCK - 1) === CR)
  return mayBeQuoted ? end - i32(load<u8>(start, BLOCK) === QUOTE) : end
}

/** Copies one column of the block that was split to `FIELDS`, with its quotes undone. */
export function gather(place: i32, width: i32, rows: i32): void {
  const mayEndInReturn = hasCarriageReturns && place === width - 1
  const mayBeQuoted = hasQuotes
  const mayHoldQuotes = hasDoubledQuotes
  let length = 0
  for (let row = 0, ends = ENDS + 4 * place; row < rows; row++, ends += 4 * width) {
    const start = inline.always(startOf(ends, mayBeQuoted))
    const end = inline.always(endOf(ends, mayBeQuoted, mayEndInReturn))
    store<i32>(4 * row, length, OFFSETS)
    if (mayHoldQuotes) {
      for (let at = start; at < end; at += 1 + i32(load<u8>(at, BLOCK) === QUOTE)) {
        store<u8>(length++, load<u8>(at, BLOCK), FIELDS)
      }
      continue
    }
    // What is copied past a field's end is overwritten by the next field.
    v128.store(length, v128.load(start, BLOCK), FIELDS)
    for (let at = 16; at < end - start; at += 16) v128.store(length + at, v128.load(start + at, BLOCK), FIELDS)
    length += end - start
  }
  store<i32>(4 * rows, length, OFFSETS)
}

/** What `encode` gives if this block needs `gather`, and if every block from now on does. */
const NOT_NOW: i32 = -1
export const FULL: i32 = -2

/**
 * Lists in `OFFSETS` which entry of a dictionary each field of one column is, adding those that are new, and gives the
 * number of entries. The hash only finds candidates: fields are told apart by their bytes.
 */
export function encode(place: i32, width: i32, rows: i32, dictionary: usize, seed: i32): i32 {
  if (hasDoubledQuotes) return NOT_NOW
  const mayEndInReturn = hasCarriageReturns && place === width - 1
  const mayBeQuoted = hasQuotes
  let count = load<i32>(dictionary)
  for (let row = 0, ends = ENDS + 4 * place; row < rows; row++, ends += 4 * width) {
    const start = inline.always(startOf(ends, mayBeQuoted))
    const length = inline.always(endOf(ends, mayBeQuoted, mayEndInReturn)) - start
    const field = BLOCK + start
    let entry: i32
    for (let slot = inline.always(slotOf(field, length, seed)); ; slot = (slot + 1) & ((1 << SLOT_BITS) - 1)) {
      entry = i32(load<u16>(dictionary + 2 * slot, SLOTS)) - 1
      if (entry < 0) {
        const used = load<i32>(dictionary + 4 * count, ENTRY_OFFSETS)
        if (count === MOST_ENTRIES || used + length > MOST_ENTRY_BYTES) return FULL
        for (let at = 0; at < length; at += 8) store<u64>(dictionary + used + at, load<u64>(field + at), ENTRY_BYTES)
        entry = count++
        store<i32>(dictionary + 4 * count, used + length, ENTRY_OFFSETS)
        store<u16>(dictionary + 2 * slot, count, SLOTS)
        break
      }
      const from = load<i32>(dictionary + 4 * entry, ENTRY_OFFSETS)
      const isAsLong = load<i32>(dictionary + 4 * entry, ENTRY_OFFSETS + 4) - from === length
      if (isAsLong && inline.always(areSame(field, dictionary + ENTRY_BYTES + from, length))) break
    }
    store<i32>(4 * row, entry, OFFSETS)
  }
  store<i32>(dictionary, count)
  return count
}

/** The lowest `count` bytes of a word, from none to all eight. */
function lowBytes(word: u64, count: i32): u64 {
  return word & (((u64(1) << (4 * count)) << (4 * count)) - 1)
}

function slotOf(field: usize, length: i32, seed: i32): i32 {
  const factor = (u64(0x9e3779b9) << 32) | 0x7f4a7c15
  let hash = u64(seed)
  let at = 0
  for (; at + 8 < length; at += 8) hash = rotl<u64>((hash ^ load<u64>(field + at)) * factor, 32)
  hash = (hash ^ inline.always(lowBytes(load<u64>(field + at), length - at))) * factor
  return i32((rotl<u64>(hash, 32) * factor) >> (64 - SLOT_BITS))
}

function areSame(one: usize, other: usize, length: i32): bool {
  let difference: u64 = 0
  let at = 0
  for (; at + 8 < length; at += 8) difference |= load<u64>(one + at) ^ load<u64>(other + at)
  return (difference | inline.always(lowBytes(load<u64>(one + at) ^ load<u64>(other + at), length - at))) === 0
}
