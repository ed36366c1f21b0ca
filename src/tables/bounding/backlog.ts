// Rows that have been accepted but not yet sampled. With a million units, a row's unit is almost never in the processor's
// cache. So units are split by hash into shards, each small enough for the cache, and a shard's rows are sampled many at a
// time. All the rows of a unit go to one shard, in their order, and what it keeps does not depend on which.
import { newDoubles, withRoom } from '../../base/growth.js'
import { int32sOf } from '../../columns/numbering/pack-column.js'
import { type PackedKeys, sizeOf } from '../../columns/numbering/packed-keys.js'
import { packUnits, type UnitColumn } from '../../columns/units.js'
import type { Rows } from '../rows.js'
import { NO_INTEGERS, type Scratch } from './moves.js'

/** Some rows of one shard. */
export interface Page extends Rows {
  /** Their units as packed keys, end to end: one for each row, unless there is a `dictionary`. */
  readonly keys: Int32Array
  /** How many keys there are, and which of them is each row's. */
  readonly dictionary?: { readonly size: number; readonly keyOfRow: Int32Array }
}

export interface Layout {
  /** A power of two, up to 128. */
  readonly shards: number
  /** A page holds rows of one shard. It has two words of keys for each, the least that a key takes, so its keys fill it first. */
  readonly pageRows: number
  /** How many pages are allocated at once. */
  readonly pages: number
}

/** Room for pages. `words` has all their cells and then all their keys, since V8 checks each array in a loop at every turn. */
interface Memory {
  readonly words: Int32Array
  readonly values: readonly Float64Array[]
}

/** A shard's full pages, latest first. */
interface PageList {
  readonly page: Page
  readonly earlier: PageList | undefined
}

/**
 * The words that describe a shard's open page. The build writes an enum's values into the loops, where a constant would be
 * loaded and checked for every row.
 */
enum Cursor {
  Row = 0,
  Key = 1,
  KeysEnd = 2,
  FirstRow = 3,
  Size = 4,
}

/** How many rows are placed before their values are copied. */
const BLOCK = 1024
/** The place of each row of a block. */
const PLACES = /* @__PURE__ */ new Int32Array(BLOCK)

/** Joins pages end to end, in `scratch`. It leaves out their dictionaries. */
export function joinPages(pages: readonly Page[], scratch: Scratch): Page {
  const length = pages.reduce((sum, { cells }) => sum + cells.length, 0)
  const joined = {
    keys: scratch.integers(
      'keys',
      pages.reduce((sum, { keys }) => sum + keys.length, 0),
    ),
    cells: scratch.integers('cells', length),
    values: (pages[0]?.values ?? []).map((_, column) => scratch.reals(column, length)),
  }
  let [row, word] = [0, 0]
  for (const { keys, cells, values } of pages) {
    joined.keys.set(keys, word)
    joined.cells.set(cells, row)
    for (let column = 0; column < values.length; column++) joined.values[column].set(values[column], row)
    row += cells.length
    word += keys.length
  }
  return joined
}

export class Backlog {
  readonly layout: Layout
  /** How many rows it has been given since it was last empty. */
  rows = 0
  readonly #seed: number
  /** The memory that holds all the open pages. */
  #memory: Memory
  #pagesOpened = 0
  /** About how many words it has in pages that lie outside that memory. */
  #wordsApart = 0
  readonly #cursors: Int32Array
  #full: (PageList | undefined)[] = []
  /** The word at which the next of a block's keys starts. */
  #keyAt = 0

  /** `memory` is that of a backlog with the same layout, which is no longer needed, or else a number of columns of values. */
  constructor(layout: Layout, seed: number, memory: Memory | number) {
    this.layout = layout
    this.#seed = seed
    this.#memory = typeof memory === 'number' ? newMemory(layout, memory) : memory
    this.#cursors = new Int32Array(Cursor.Size * layout.shards)
  }

  /** A backlog with the same rows. It writes only past them, so this one stays whole, but only one of the two may grow. */
  copy(): Backlog {
    const copy = this.emptied()
    copy.rows = this.rows
    copy.#pagesOpened = this.#pagesOpened
    copy.#wordsApart = this.#wordsApart
    copy.#cursors.set(this.#cursors)
    copy.#full = this.#full.slice()
    return copy
  }

  /** An empty backlog in the same memory. */
  emptied(): Backlog {
    return new Backlog(this.layout, this.#seed, this.#memory)
  }

  /** Whether it is near to needing more memory than it was made with. */
  isFull(): boolean {
    const { pages, pageRows } = this.layout
    return this.#pagesOpened + this.#wordsApart / (2 * pageRows) >= (15 / 16) * pages
  }

  /** Checks the unit of each row that has a cell, and adds the row. One that is skipped for having no unit loses its cell. */
  add(units: UnitColumn, rows: Rows, keys: PackedKeys): void {
    let first = 0
    for (const chunk of units.column) {
      const integers = int32sOf(chunk)
      if (integers) this.#addIntegers(integers, rows, first)
      else packUnits(units, chunk, first, rows.cells, keys, (start, end) => this.addKeyed(keys.words, rows, start, end))
      first += chunk.rows
    }
  }

  /** Adds those of the rows from `start` to `end` that have a cell. `keys` has a key for every one of the rows. */
  addKeyed(keys: Int32Array, rows: Rows, start: number, end: number): void {
    this.#keyAt = 0
    for (let row = start; row < end; ) {
      const blockEnd = Math.min(row + BLOCK, end)
      const stop = this.#placeKeys(keys, rows.cells, row, blockEnd)
      this.#copyValues(rows, row, stop)
      row = stop
      if (stop === blockEnd) continue
      const at = this.#keyAt
      const shard = this.#shardOf(keys[at], keys[at + 1])
      const size = sizeOf(keys[at])
      if (size <= 2 * this.layout.pageRows) {
        this.#openPage(shard)
        continue
      }
      // A key that is longer than a page gets one of its own.
      const values = rows.values.map((column) => column.slice(row, row + 1))
      this.addPage(shard, { keys: keys.slice(at, at + size), cells: rows.cells.slice(row, row + 1), values })
      this.#keyAt += size
      row++
    }
  }

  /** Adds a page that has memory of its own. */
  addPage(shard: number, page: Page): void {
    this.#closePage(shard)
    this.#append(shard, page)
    this.rows += page.cells.length
    this.#wordsApart += page.keys.length + page.cells.length
  }

  /** A shard's rows, in order. */
  pagesOf(shard: number): Page[] {
    const pages = [this.#openRows(shard)]
    for (let list = this.#full[shard]; list; list = list.earlier) pages.push(list.page)
    return pages.reverse().filter(({ cells }) => cells.length > 0)
  }

  /** Forgets a shard's rows. */
  clear(shard: number): void {
    this.#full[shard] = undefined
    this.#cursors.fill(0, Cursor.Size * shard, Cursor.Size * (shard + 1))
  }

  /** The same as `addKeyed` for the commonest units, which need no check and are packed on the way. */
  #addIntegers(units: Int32Array, rows: Rows, first: number): void {
    const end = first + units.length
    for (let row = first; row < end; ) {
      const blockEnd = Math.min(row + BLOCK, end)
      const stop = this.#placeIntegers(units, first, rows.cells, row, blockEnd)
      this.#copyValues(rows, row, stop)
      row = stop
      if (stop < blockEnd) this.#openPage(this.#shardOf(units[row - first] >> 31, units[row - first]))
    }
  }

  #shardOf(tag: number, word: number): number {
    return shardOf(tag, word, this.#seed) & (this.layout.shards - 1)
  }

  /** Copies keys and cells to their pages, until one does not fit. Returns the row at which it stopped. */
  #placeKeys(given: Int32Array, givenCells: Int32Array, start: number, stop: number): number {
    const { words, values } = this.#memory
    const cursors = this.#cursors
    const places = values.length > 0 ? PLACES : undefined
    const seed = this.#seed | 0
    const mask = (this.layout.shards - 1) | 0
    const end = stop | 0
    let at = this.#keyAt | 0
    let row = start | 0
    let placed = 0
    for (; row < end; row++) {
      const tag = given[at]
      const size = sizeOf(tag)
      const cell = givenCells[row]
      if (cell >= 0) {
        const word = given[(at + 1) | 0]
        const cursor = Math.imul(shardOf(tag, word, seed) & mask, Cursor.Size)
        const to = cursors[cursor | Cursor.Key]
        if (size > cursors[cursor | Cursor.KeysEnd] - to) break
        const place = cursors[cursor | Cursor.Row]
        cursors[cursor | Cursor.Row] = place + 1
        cursors[cursor | Cursor.Key] = to + size
        words[place] = cell
        if (places !== undefined) places[placed] = place
        placed++
        words[to] = tag
        words[(to + 1) | 0] = word
        if (size > 2) copyText(given, at, words, to, size)
      }
      at = (at + size) | 0
    }
    this.#keyAt = at
    this.rows += placed
    return row
  }

  #placeIntegers(units: Int32Array, first: number, givenCells: Int32Array, start: number, stop: number): number {
    const { words, values } = this.#memory
    const cursors = this.#cursors
    const places = values.length > 0 ? PLACES : undefined
    const seed = this.#seed | 0
    const mask = (this.layout.shards - 1) | 0
    const end = stop | 0
    let row = start | 0
    let placed = 0
    for (let at = (start - first) | 0; row < end; row++, at++) {
      const cell = givenCells[row]
      if (cell < 0) continue
      const unit = units[at]
      const tag = unit >> 31
      const cursor = Math.imul(shardOf(tag, unit, seed) & mask, Cursor.Size)
      const to = cursors[cursor | Cursor.Key]
      if (((to + 2) | 0) > cursors[cursor | Cursor.KeysEnd]) break
      const place = cursors[cursor | Cursor.Row]
      cursors[cursor | Cursor.Row] = place + 1
      cursors[cursor | Cursor.Key] = to + 2
      words[place] = cell
      if (places !== undefined) places[placed] = place
      placed++
      words[to] = tag
      words[(to + 1) | 0] = unit
    }
    this.rows += placed
    return row
  }

  /** Copies the values of the rows that have just been placed. */
  #copyValues({ cells, values }: Rows, start: number, end: number): void {
    for (let column = 0; column < values.length; column++) {
      const [given, target, places] = [values[column], this.#memory.values[column], PLACES]
      for (let row = start, placed = 0; row < end; row++) if (cells[row] >= 0) target[places[placed++]] = given[row]
    }
  }

  #openPage(shard: number): void {
    const { layout } = this
    const page = this.#pagesOpened % layout.pages
    if (page === 0 && this.#pagesOpened > 0) {
      for (let other = 0; other < layout.shards; other++) this.#closePage(other)
      this.#memory = newMemory(layout, this.#memory.values.length)
    }
    this.#closePage(shard)
    const firstRow = page * layout.pageRows
    const firstKey = firstKeyOf(layout, firstRow)
    this.#cursors.set([firstRow, firstKey, firstKey + 2 * layout.pageRows, firstRow], Cursor.Size * shard)
    this.#pagesOpened++
  }

  #closePage(shard: number): void {
    this.#append(shard, this.#openRows(shard))
    this.#cursors.fill(0, Cursor.Size * shard, Cursor.Size * (shard + 1))
  }

  #append(shard: number, page: Page): void {
    if (page.cells.length > 0) this.#full[shard] = { page, earlier: this.#full[shard] }
  }

  #openRows(shard: number): Page {
    const { words, values } = this.#memory
    const cursor = Cursor.Size * shard
    const [start, end] = [this.#cursors[cursor + Cursor.FirstRow], this.#cursors[cursor + Cursor.Row]]
    return {
      keys: words.subarray(firstKeyOf(this.layout, start), this.#cursors[cursor + Cursor.Key]),
      cells: words.subarray(start, end),
      values: values.map((column) => column.subarray(start, end)),
    }
  }
}

function newMemory({ pages, pageRows }: Layout, valueColumns: number): Memory {
  const rows = pages * pageRows
  return {
    words: withRoom(NO_INTEGERS, 3 * rows),
    values: Array.from({ length: valueColumns }, () => newDoubles(rows)),
  }
}

function firstKeyOf({ pages, pageRows }: Layout, firstRow: number): number {
  return pages * pageRows + 2 * firstRow
}

/** Multiply-shift hashing of a key's first two words, to 7 bits. */
function shardOf(tag: number, word: number, seed: number): number {
  return (Math.imul(word, seed | 1) + Math.imul(tag, Math.imul(seed | 1, seed ^ 0x2c1b3c6c) | 1)) >>> 25
}

/** Copies the words of a key past its first two. The first, middle and last are all of a short one, and need no loop. */
function copyText(keys: Int32Array, at: number, target: Int32Array, to: number, size: number): void {
  const middle = (size + 1) >> 1
  target[(to + 2) | 0] = keys[(at + 2) | 0]
  target[(to + middle) | 0] = keys[(at + middle) | 0]
  target[(to + size - 1) | 0] = keys[(at + size - 1) | 0]
  for (let low = 3, high = (size - 2) | 0; low < high; low++, high--) {
    target[(to + low) | 0] = keys[(at + low) | 0]
    target[(to + high) | 0] = keys[(at + high) | 0]
  }
}
