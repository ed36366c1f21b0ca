import { project } from './projection.js'

/** Remainders are compared in these parts of 1, so that those which differ by rounding alone count as equal. */
const PARTS = 2 ** 20

function countAtLeast(remainders: Float64Array, level: number): number {
  let count = 0
  for (let index = 0; index < remainders.length; index++) if (remainders[index] >= level) count++
  return count
}

/** The `rank`th largest remainder. It takes one pass for each binary digit, where a sort would not be linear. */
function rankedRemainder(remainders: Float64Array, rank: number): number {
  let level = 0
  for (let digit = PARTS; digit >= 1; digit /= 2) if (countAtLeast(remainders, level + digit) >= rank) level += digit
  return level
}

/**
 * Makes estimates into whole numbers, none negative, that add up to a whole `total`. They are projected, and then rounded
 * by largest remainder.
 */
export function apportion(cells: Float64Array, total: number): void {
  project(cells, total)
  const remainders = new Float64Array(cells.length)
  let left = total
  let largest = 0
  for (let index = 0; index < cells.length; index++) {
    const whole = Math.floor(cells[index])
    remainders[index] = Math.round((cells[index] - whole) * PARTS)
    cells[index] = whole
    left -= whole
    if (whole > cells[largest]) largest = index
  }
  const level = rankedRemainder(remainders, left)
  const above = countAtLeast(remainders, level + 1)
  const tied = countAtLeast(remainders, level) - above
  const forTied = left - above
  // Leaves of one parent all have the same remainder. Favouring the first would bias every sum over a range of them,
  // so the tied cells that round up are evenly spaced.
  let owed = tied / 2
  for (let index = 0; index < cells.length; index++) {
    if (remainders[index] < level) continue
    if (remainders[index] === level) {
      owed += forTied
      if (owed < tied) continue
      owed -= tied
    }
    cells[index]++
    left--
  }
  // Near 2⁵³ the projection's own rounding can miss the total by whole units.
  cells[largest] += left
}

/** Whole counts near `means`, none negative, in which each parent's children add up to its entry in `totals`. */
export function wholeChildren(
  means: Float64Array,
  parents: Int32Array,
  totals: Float64Array,
): Float64Array<ArrayBuffer> {
  // A counting sort puts each family together.
  const next = new Int32Array(totals.length + 1)
  for (let cell = 0; cell < parents.length; cell++) next[parents[cell] + 1]++
  for (let parent = 0; parent < totals.length; parent++) next[parent + 1] += next[parent]
  const places = parents.map((parent) => next[parent]++)
  const families = new Float64Array(means.length)
  for (let cell = 0; cell < means.length; cell++) families[places[cell]] = means[cell]
  for (let parent = 0, start = 0; parent < totals.length; start = next[parent++]) {
    apportion(families.subarray(start, next[parent]), totals[parent])
  }
  return new Float64Array(means.length).map((_, cell) => families[places[cell]])
}
