import { allocateOrRefuse } from '../base/arrays.js'
import { LaplaceError } from '../base/errors.js'
import type { LedgerEntry } from '../budget/entries.js'
import { isUnits, MAX_UNITS, UNITS_IN_LIMIT } from '../budget/units.js'
import type { Spans } from '../sensitivity/queries.js'

/** What a query costs: the same units in every cell of some spans, or a number of its own in each cell. */
export type Charge =
  { readonly spans: Spans; readonly units: number } | { readonly spans?: undefined; readonly units: Float64Array }

/** Eight steps, or four nodes, are 64 bytes: the size of a cache line. */
const STEPS_IN_LEAF = 8
/** Node 0 is the root, and the children of node n are 4n + 1 to 4n + 4. Each is two doubles, a sum and then a peak. */
const CHILDREN = 4
/** With more span edges than one in this many cells, rebuilding the tree is quicker than climbing it for each. */
const CELLS_PER_CLIMB = 64
/** An entry is one string, and this many numbers keep it within what every engine allows. */
const MAX_ENTRY_NUMBERS = 2 ** 24

/**
 * The units spent on each cell, and the largest of them.
 *
 * Only the steps from each load to the next are stored, so a span of any length changes two numbers. A tree over the
 * steps keeps, for each node, their sum and their largest running total. At the root the latter is the largest load.
 * Loads stay within 2 · MAX_UNITS, so all of this arithmetic is exact, and a charge can be taken back.
 */
export class Loads {
  readonly #cells: number
  readonly #steps: Float64Array
  readonly #nodes: Float64Array
  readonly #firstLeaf: number
  readonly #leaves: number
  /** The largest load in the spans of the charge just refused, until the next change. It spares `roomIn` two climbs. */
  #refused: { readonly spans: Spans; readonly load: number } | undefined

  constructor(cells: number) {
    this.#cells = cells
    this.#leaves = Math.ceil((cells + 1) / STEPS_IN_LEAF)
    this.#firstLeaf = 1
    for (let width = CHILDREN; width < this.#leaves; width *= CHILDREN) this.#firstLeaf += width
    // Filling maps the pages now, so that no query pays for it.
    const zeros = (length: number): Float64Array => allocateOrRefuse(cells, () => new Float64Array(length).fill(0))
    this.#steps = zeros(this.#leaves * STEPS_IN_LEAF)
    this.#nodes = zeros(2 * (this.#firstLeaf + this.#leaves + CHILDREN))
  }

  get largest(): number {
    return this.#nodes[1]
  }

  /** Adds the charge if every load then stays within the limit, and otherwise changes nothing. */
  tryAdd(charge: Charge): boolean {
    if (!fitsAlone(charge)) return false
    this.#apply(charge, 1)
    const peak = this.largest
    if (peak <= MAX_UNITS) return true
    this.takeBack(charge)
    // Only a cell that was charged can have passed the limit.
    if (charge.spans) this.#refused = { spans: charge.spans, load: peak - charge.units }
    return false
  }

  takeBack(charge: Charge): void {
    this.#apply(charge, -1)
  }

  /** The units of the limit that are free in every cell of the spans, which must hold a cell. */
  roomIn(spans: Spans): number {
    if (this.#refused?.spans === spans) return UNITS_IN_LIMIT - this.#refused.load
    // Raised by the most that any load can be, these cells hold the largest.
    const lift = { spans, units: MAX_UNITS }
    this.#apply(lift, 1)
    const load = this.largest - MAX_UNITS
    this.takeBack(lift)
    return UNITS_IN_LIMIT - load
  }

  /** The most units that the heaviest weight can cost, when each other cell is charged in proportion. */
  roomFor(weights: Float64Array, heaviest: number): number {
    let room = UNITS_IN_LIMIT
    for (let cell = 0, load = 0; cell < this.#cells; cell++) {
      load += this.#steps[cell]
      if (weights[cell] === 0) continue
      if (load >= UNITS_IN_LIMIT) return 0
      room = Math.min(room, (UNITS_IN_LIMIT - load) * (heaviest / Math.abs(weights[cell])))
    }
    return room
  }

  /** Adds a charge that `toEntry` wrote. It returns false for anything else, and for a charge that does not fit. */
  restore({ spans, units }: LedgerEntry): boolean {
    if (spans === undefined) {
      const isSound = Array.isArray(units) && units.length === this.#cells && units.every(isUnits)
      return isSound && this.tryAdd({ units: Float64Array.from(units) })
    }
    if (!Array.isArray(spans) || spans.length % 2 !== 0 || !isUnits(units)) return false
    const ascends = spans.every((edge, at) => Number.isInteger(edge) && edge >= (spans[at - 1] ?? 0))
    return ascends && (spans.at(-1) ?? 0) <= this.#cells && this.tryAdd({ spans, units })
  }

  #apply(charge: Charge, sign: number): void {
    this.#refused = undefined
    const steps = this.#steps
    if (charge.spans === undefined) {
      for (let cell = 0; cell < this.#cells; cell++) {
        steps[cell] += sign * charge.units[cell]
        steps[cell + 1] -= sign * charge.units[cell]
      }
      this.#rebuild()
      return
    }
    const { spans } = charge
    const change = sign * charge.units
    const climbs = spans.length <= 2 + this.#cells / CELLS_PER_CLIMB
    for (let at = 0; at < spans.length; at += 2) {
      steps[spans[at]] += change
      steps[spans[at + 1]] -= change
      if (climbs) this.#climb(spans[at] >>> 3, spans[at + 1] >>> 3)
    }
    if (!climbs) this.#rebuild()
  }

  /** Renews two leaves and all above them. The paths go in step, so that their cache misses overlap. */
  #climb(leftLeaf: number, rightLeaf: number): void {
    const nodes = this.#nodes
    let left = this.#firstLeaf + leftLeaf
    let right = this.#firstLeaf + rightLeaf
    renewLeaf(nodes, left, this.#steps, leftLeaf * STEPS_IN_LEAF)
    renewLeaf(nodes, right, this.#steps, rightLeaf * STEPS_IN_LEAF)
    while (left > 0) {
      left = (left - 1) >> 2
      right = (right - 1) >> 2
      renewParent(nodes, left)
      renewParent(nodes, right)
    }
  }

  #rebuild(): void {
    for (let leaf = 0; leaf < this.#leaves; leaf++) {
      renewLeaf(this.#nodes, this.#firstLeaf + leaf, this.#steps, leaf * STEPS_IN_LEAF)
    }
    for (let node = (this.#firstLeaf + this.#leaves - 2) >> 2; node >= 0; node--) renewParent(this.#nodes, node)
  }
}

export function fitsAlone(charge: Charge): boolean {
  return charge.spans ? charge.units <= MAX_UNITS : charge.units.every((units) => units <= MAX_UNITS)
}

export function toEntry({ spans, units }: Charge): LedgerEntry {
  if ((spans ?? units).length > MAX_ENTRY_NUMBERS) {
    const message = 'This query is too large for a ledger, which stores 2^24 weights or 2^23 runs of cells at a time.'
    throw new LaplaceError('LIMIT_EXCEEDED', message)
  }
  return spans === undefined ? { units: Array.from(units) } : { spans: Array.from(spans), units }
}

/** `Math.max` branches, and these branches cannot be predicted. This is exact for whole numbers below 2⁵². */
function larger(a: number, b: number): number {
  return 0.5 * (a + b + Math.abs(a - b))
}

function renewLeaf(nodes: Float64Array, node: number, steps: Float64Array, first: number): void {
  let sum = steps[first]
  let peak = sum
  for (let at = first + 1; at < first + STEPS_IN_LEAF; at++) {
    sum += steps[at]
    peak = larger(peak, sum)
  }
  nodes[2 * node] = sum
  nodes[2 * node + 1] = peak
}

function renewParent(nodes: Float64Array, node: number): void {
  const at = 2 * (CHILDREN * node + 1)
  const leftSum = nodes[at] + nodes[at + 2]
  const leftPeak = larger(nodes[at + 1], nodes[at] + nodes[at + 3])
  const rightPeak = larger(nodes[at + 5], nodes[at + 4] + nodes[at + 7])
  nodes[2 * node] = leftSum + (nodes[at + 4] + nodes[at + 6])
  nodes[2 * node + 1] = larger(leftPeak, leftSum + rightPeak)
}
