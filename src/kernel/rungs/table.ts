// What the rungs look up: |K| by the first digits of U, the edges at which it first steps up, and logarithms.
import { powerOfTwo } from '../../exact/dyadic.js'
import type { DoubleMargins } from './margins.js'
import { decideSize, negativeLog } from './scalar-rung.js'

/** One for each value of the first 15 digits of U. */
export const TABLE_ENTRIES = 32768

/** |K| at U = u, or −1 if that is not certain. */
function sizeAt(u: number, { scale, offset, room }: DoubleMargins): number {
  return decideSize(negativeLog(u) * scale, u, offset, room, 0)
}

/** Sets each entry to the |K| that all of its strings share, or to −1. Sizes fit 16 bits up to scale 3,000. */
export function buildTable(table: Int16Array, margins: DoubleMargins): void {
  // |K| is monotone in U, so a range whose two edges agree has one size throughout.
  const fill = (start: number, startSize: number, end: number, endSize: number): void => {
    if (startSize === endSize && startSize >= 0) {
      table.fill(startSize, start, end)
    } else if (end - start === 1) {
      table[start] = -1
    } else {
      const middle = (start + end) >> 1
      const middleSize = sizeAt(middle / table.length, margins)
      fill(start, startSize, middle, middleSize)
      fill(middle, middleSize, end, endSize)
    }
  }
  fill(0, -1, table.length, sizeAt(1, margins))
}

/**
 * Sets each edge k to the entry below which |K| is above k, and above which it is not. It gives false if a step lies
 * too near the end of an entry to be sure of that.
 */
function findEdges(edges: Int16Array, margins: DoubleMargins): boolean {
  for (let k = 0; k < edges.length; k++) {
    // Math.exp only guesses; the bounded logarithm confirms.
    const edge = Math.floor(TABLE_ENTRIES * Math.exp((margins.offset - k - 0.5) / margins.scale))
    const above = sizeAt((edge + 1) / TABLE_ENTRIES, margins)
    if (edge >= TABLE_ENTRIES || above < 0 || above > k || (edge > 0 && sizeAt(edge / TABLE_ENTRIES, margins) <= k))
      return false
    edges[k] = edge
  }
  return true
}

/** 128 for each of 16 binades. */
export const LOG_ENTRIES = 2048

/** The middle of the range of U that an entry stands for. Its top four bits are the last of U's biased exponent. */
export function centreOf(entry: number): number {
  return (1 + ((entry & 127) + 0.5) / 128) * powerOfTwo((((entry >> 7) + 1) & 15) - 16)
}

/**
 * The tables in one kernel's memory, built when they are first needed. Each is marked unbuilt while it is rebuilt: a
 * call can be cut short, and a half-built table would add too little noise.
 */
export class Tables {
  readonly #sizes: Int16Array
  readonly #edges: Int16Array | undefined
  readonly #logs: Float64Array
  #sizesScale = 0
  #edgesScale = 0
  #hasLogs = false

  constructor(buffer: ArrayBuffer, sizesAt: number, logsAt: number, edgesAt?: number) {
    this.#sizes = new Int16Array(buffer, sizesAt, TABLE_ENTRIES)
    this.#edges = edgesAt ? new Int16Array(buffer, edgesAt, 8) : undefined
    this.#logs = new Float64Array(buffer, logsAt, LOG_ENTRIES)
  }

  sizes(margins: DoubleMargins): Int16Array {
    if (this.#sizesScale !== margins.scale) {
      this.#sizesScale = 0
      buildTable(this.#sizes, margins)
      this.#sizesScale = margins.scale
    }
    return this.#sizes
  }

  edges(margins: DoubleMargins): Int16Array | undefined {
    if (this.#edgesScale !== margins.scale) {
      this.#edgesScale = 0
      if (this.#edges === undefined || !findEdges(this.#edges, margins)) return undefined
      this.#edgesScale = margins.scale
    }
    return this.#edges
  }

  logs(): Float64Array {
    if (!this.#hasLogs) {
      for (let entry = 0; entry < LOG_ENTRIES; entry++) this.#logs[entry] = negativeLog(centreOf(entry))
      this.#hasLogs = true
    }
    return this.#logs
  }
}
