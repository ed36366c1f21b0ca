// Running sums over ordered bins, from a tree of noisy counts (Hay, Rastogi, Miklau and Suciu, 2010). The leaves are the
// bins, each node above holds the total of up to `branching` nodes, and there is no root. All nodes have the same noise,
// so a level needs two variances where nested.ts keeps one a cell, and many trees can be fitted with no allocation.

/** One level. Variances are in units of that of a node's noise, and are of estimates from a node's own subtree. */
interface TreeLevel {
  /** Where its nodes begin among all the nodes. */
  readonly start: number
  readonly size: number
  /** The variance of every node but the last. */
  readonly full: number
  /** The last node may have fewer leaves. */
  readonly last: number
}

/** Past this many bins, a mean variance is taken over an even sample of them. */
const MOST_AVERAGED = 4099

export class CountTree {
  readonly bins: number
  readonly height: number
  readonly branching: number
  /** How many nodes there are. They are held level by level, the leaves first. */
  readonly nodes: number
  readonly #levels: TreeLevel[]

  constructor(bins: number, height: number) {
    this.bins = bins
    this.height = height
    this.branching = leastRoot(bins, height)
    this.#levels = [{ start: 0, size: bins, full: 1, last: 1 }]
    while (this.#levels.length < height) {
      const below = this.#levels[this.#levels.length - 1]
      const size = Math.ceil(below.size / this.branching)
      const [full, last] = [this.branching * below.full, this.#childVariance(below, size - 1)]
      this.#levels.push({ start: below.start + below.size, size, full: full / (full + 1), last: last / (last + 1) })
    }
    this.nodes = this.#levels.reduce((nodes, { size }) => nodes + size, 0)
  }

  /** Sets every node above the leaves to its total. A total stops at 2⁵³ − 1, since rounding could magnify a change. */
  addUp(nodes: Float64Array): void {
    for (let depth = 1; depth < this.height; depth++) {
      const [below, { start, size }] = [this.#levels[depth - 1], this.#levels[depth]]
      for (let node = 0; node < size; node++) {
        nodes[start + node] = Math.min(this.#childTotal(nodes, below, node), Number.MAX_SAFE_INTEGER)
      }
    }
  }

  /** Turns noisy nodes into the least-squares estimates of the running sums, in place of the leaves. */
  fit(nodes: Float64Array): void {
    const { branching } = this
    for (let depth = 1; depth < this.height; depth++) {
      const [below, { start, size, full, last }] = [this.#levels[depth - 1], this.#levels[depth]]
      for (let node = 0; node < size; node++) {
        // The weight of a node's own count, against the total of its children's, equals its new variance.
        const total = this.#childTotal(nodes, below, node)
        nodes[start + node] = total + (node < size - 1 ? full : last) * (nodes[start + node] - total)
      }
    }
    for (let depth = this.height - 1; depth > 0; depth--) {
      const [below, { start, size }] = [this.#levels[depth - 1], this.#levels[depth]]
      const lastChild = below.start + below.size - 1
      for (let node = 0; node < size; node++) {
        const gap = (nodes[start + node] - this.#childTotal(nodes, below, node)) / this.#childVariance(below, node)
        const first = below.start + node * branching
        const [end, share] = [Math.min(first + branching, lastChild), gap * below.full]
        for (let child = first; child < end; child++) nodes[child] += share
        if (node === size - 1) nodes[lastChild] += gap * below.last
      }
    }
    for (let bin = 1, sum = nodes[0]; bin < this.bins; bin++) {
      sum += nodes[bin]
      nodes[bin] = sum
    }
  }

  /**
   * The variance of the fitted sum up to and including a bin. A node's error is its share of its parent's, plus a
   * part that is uncorrelated with it and adds up to 0 over the siblings. So the variance is gathered level by level.
   */
  varianceAt(bin: number): number {
    let variance = 0
    let share = 1
    for (let depth = 0, node = bin; depth < this.height; depth++) {
      const level = this.#levels[depth]
      const own = node < level.size - 1 ? level.full : level.last
      const isTop = depth === this.height - 1
      const before = (isTop ? node : node % this.branching) * level.full
      variance += before + share * share * own
      if (isTop) break
      node = Math.floor(node / this.branching)
      const siblings = this.#childVariance(level, node)
      share = (before + share * own) / siblings
      variance -= share * share * siblings
    }
    return variance
  }

  meanVariance(): number {
    const count = Math.min(this.bins, MOST_AVERAGED)
    let total = 0
    for (let at = 0; at < count; at++) total += this.varianceAt(Math.floor(((at + 0.5) * this.bins) / count))
    return total / count
  }

  largestVariance(): number {
    let largest = 0
    for (let bin = 0; bin < this.bins; bin++) largest = Math.max(largest, this.varianceAt(bin))
    return largest
  }

  #childTotal(nodes: Float64Array, below: TreeLevel, parent: number): number {
    const first = below.start + parent * this.branching
    const end = Math.min(first + this.branching, below.start + below.size)
    let total = 0
    for (let child = first; child < end; child++) total += nodes[child]
    return total
  }

  #childVariance({ size, full, last }: TreeLevel, parent: number): number {
    const rest = size - parent * this.branching
    return rest > this.branching ? this.branching * full : (rest - 1) * full + last
  }
}

/** The least whole number whose `power`th power is at least `value`. Stored trees rest on it, so it is found exactly. */
function leastRoot(value: number, power: number): number {
  let root = Math.max(Math.floor(value ** (1 / power)) - 1, 1)
  while (BigInt(root) ** BigInt(power) < BigInt(value)) root++
  return root
}

/** The tree whose running sums have the least mean variance. `noiseVariance` gives that of a node, from the height. */
export function bestTree(bins: number, noiseVariance: (height: number) => number): CountTree {
  let best = new CountTree(bins, 1)
  let least = best.meanVariance() * noiseVariance(1)
  for (let height = 2; 4 ** height <= bins; height++) {
    const tree = new CountTree(bins, height)
    const variance = tree.meanVariance() * noiseVariance(height)
    if (variance < least) [best, least] = [tree, variance]
  }
  return best
}
