// Counts over a public domain too large to list. The result has exactly the law of noising every cell and hiding the
// small ones: the occupied cells are noised as usual, and the empty ones that would pass are drawn directly.
import { entropyFailure } from '../../base/entropy.js'
import { newDoubles } from '../../base/growth.js'
import { markingScale, thinning } from '../../exact/rare-events.js'
import { type NoiseOptions, Sampler } from '../../kernel/sampler.js'
import type { CellValues } from '../measures/measure.js'
import { firstAtLeast } from '../measures/point-counts.js'
import { repeatedKey } from './key-order.js'

const BLOCK = 1024

/** Cells by their number in the domain, in order, and a value for each. */
export interface NumberedCells {
  readonly cells: ArrayLike<number>
  readonly values: CellValues
}

/** Sorts cells by their numbers. Only a value of at least `least` is looked up and kept, and any other becomes −∞. */
export function inOrder(numbers: Float64Array, noisy: CellValues, least: number): NumberedCells {
  const cells = newDoubles(numbers.length)
  cells.set(numbers)
  // Doubles that are not negative sort as their bits do, which is quicker.
  new BigUint64Array(cells.buffer).sort()
  for (let at = 1; at < cells.length; at++) if (cells[at] === cells[at - 1]) throw repeatedKey()
  const values = newDoubles(cells.length).fill(Number.NEGATIVE_INFINITY)
  for (let at = 0; at < numbers.length; at++) {
    if (noisy[at] >= least) values[firstAtLeast(cells, numbers[at])] = noisy[at]
  }
  return { cells, values }
}

/** The cells of `size` whose noisy count is at least the whole number `least`, given those of the occupied ones. */
export function shownCells(
  occupied: NumberedCells,
  size: number,
  least: number,
  sampler: Sampler,
  source: NoiseOptions,
): NumberedCells {
  const { scale, pool } = sampler
  const gaps = geometrics(new Sampler('discrete', markingScale(scale, least), source))
  const isKept = thinning(scale, least, () => pool.uint32())
  // Given that noise reaches `least`, what it has beyond that is geometric too.
  const excesses = geometrics(sampler)
  const cells: number[] = []
  const values: number[] = []
  let next = 0
  for (let mark = gaps.next().value; ; mark += 1 + gaps.next().value) {
    for (; next < occupied.cells.length && occupied.cells[next] <= mark; next++) {
      if (occupied.values[next] < least) continue
      cells.push(occupied.cells[next])
      values.push(occupied.values[next])
    }
    if (mark >= size) return { cells, values: Float64Array.from(values) }
    if (occupied.cells[next - 1] === mark || !isKept()) continue
    values.push(least + excesses.next().value)
    // At most 2²⁴ are expected, so fair bits give this many with a probability far below 2⁻¹⁰⁰⁰.
    if (cells.push(mark) > 2 ** 25 + occupied.cells.length) throw notRandom()
  }
}

/** Discrete Laplace noise, given that it is not negative, is k with probability proportional to q^k. */
function* geometrics(sampler: Sampler): Generator<number, never> {
  for (const block = new Float64Array(BLOCK); ; block.fill(0)) {
    sampler.noiseArray(block, block)
    if (block.every((noise) => noise < 0)) throw notRandom()
    for (const noise of block) if (noise >= 0) yield noise
  }
}

function notRandom(): Error {
  return entropyFailure('The entropy source is not random: the empty cells that it shows cannot come from fair bits.')
}
