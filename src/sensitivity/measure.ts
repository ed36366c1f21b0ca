import { describeSetting } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { checkOptions, invalidOption, wholeNumber } from '../base/options.js'
import { exactDotProduct } from '../exact/dot-product.js'
import { toDouble } from '../exact/dyadic.js'
import { isList } from './queries.js'
import type { Neighbours } from './units.js'
import { readNeighbours } from './units.js'
import { copyResult } from './vectors.js'

/** The options of `sensitivity.measure`. */
export interface MeasureOptions<Unit, Output> {
  /** What one unit can be. A database holds any of these, any number of times, in this order. */
  readonly universe: ArrayLike<Unit>
  /** The most units in a database. */
  readonly maxSize: number
  /** The distance between two outputs. The default is L1, on numbers or arrays of numbers. */
  readonly metric?: ((a: Output, b: Output) => number) | undefined
  /** The default is `'add-remove'`. */
  readonly neighbours?: Neighbours | undefined
}

/** What `sensitivity.measure` found. */
export interface Measurement<Unit> {
  /** A lower bound on the sensitivity. Larger databases may need more, so it is no basis for noise. */
  readonly atLeast: number
  /** Two neighbouring databases whose outputs are that far apart. */
  readonly witness: readonly [Unit[], Unit[]]
}

/** Limits on a search: the pairs of neighbours compared, and the units handed to the function. */
const MAX_PAIRS = 5e6
const MAX_UNITS = 1e8

/** The distance between two outputs. It may return any value up to `toBeat` for a pair that is no farther apart. */
type Distance = (a: unknown, b: unknown, toBeat: number) => number

export function measureSensitivity<Unit, Output>(
  f: (database: Unit[]) => Output,
  options: MeasureOptions<Unit, Output>,
): Measurement<Unit> {
  if (typeof f !== 'function') throw invalidOption('f', 'a function of an array of units', f)
  checkOptions('sensitivity.measure', options, ['universe', 'maxSize', 'metric', 'neighbours'])
  const { universe, metric } = options
  const maxSize = wholeNumber('maxSize', options.maxSize, 1)
  const replaces = readNeighbours(options.neighbours) === 'replace'
  if (!isList(universe) || universe.length === 0)
    throw invalidOption('universe', 'an array that is not empty', universe)
  if (metric !== undefined && typeof metric !== 'function') throw invalidOption('metric', 'a function', metric)
  checkSearchSize(universe.length, maxSize, replaces)

  const units = Array.from(universe)
  const database = (members: readonly number[]): Unit[] => members.map((member) => units[member])
  const outputOf = (members: readonly number[]): unknown => {
    const output = f(database(members))
    return metric ? output : copyResult(members.length === 0 ? 'f of the empty database' : 'f(database)', output)
  }
  const distance = metric ? checkedMetric(metric) : (l1RoundedDown as Distance)

  let atLeast = -1
  let witness: (readonly number[])[] = []
  // Two neighbours are a shared part and that part with one more unit, or the part with each of two units.
  for (const shared of multisets(units.length, maxSize - 1)) {
    const rivals = replaces ? [] : [{ members: shared, output: outputOf(shared) }]
    for (let added = 0; added < units.length; added++) {
      const members = withMember(shared, added)
      const output = outputOf(members)
      if (replaces) rivals.push({ members, output })
      for (const rival of rivals) {
        // Replacing a unit by an equal one changes nothing, so it is skipped unless the universe has only that unit.
        if (rival.members === members && units.length > 1) continue
        const found = distance(rival.output, output, atLeast)
        if (found > atLeast) [atLeast, witness] = [found, [rival.members, members]]
      }
    }
  }
  return { atLeast, witness: [database(witness[0]), database(witness[1])] }
}

function checkSearchSize(kinds: number, maxSize: number, replaces: boolean): void {
  // There are C(kinds + maxSize − 1, kinds) shared parts.
  let parts = 1
  for (let step = 1; step <= Math.min(kinds, maxSize - 1) && parts <= MAX_PAIRS; step++) {
    parts = (parts * (Math.max(kinds, maxSize - 1) + step)) / step
  }
  const pairs = parts * (replaces ? (kinds * (kinds - 1)) / 2 : kinds)
  if (pairs <= MAX_PAIRS && parts * kinds * maxSize <= MAX_UNITS) return
  const excess = pairs > MAX_PAIRS ? 'compare over 5 million pairs' : 'build over 100 million units'
  throw new LaplaceError(
    'LIMIT_EXCEEDED',
    `A universe of ${kinds} with maxSize ${maxSize} is too large to search: it would ${excess}. Make either smaller.`,
  )
}

/** Every ascending list of up to `maxSize` numbers below `kinds`, shortest first, so that a witness is small. */
function* multisets(kinds: number, maxSize: number): Generator<number[]> {
  for (let size = 0; size <= maxSize; size++) {
    const members = new Array<number>(size).fill(0)
    for (;;) {
      yield members.slice()
      let raised = size - 1
      while (raised >= 0 && members[raised] === kinds - 1) raised--
      if (raised < 0) break
      members.fill(members[raised] + 1, raised)
    }
  }
}

function withMember(members: readonly number[], added: number): number[] {
  const joined = [...members, added]
  let at = members.length
  for (; at > 0 && members[at - 1] > added; at--) joined[at] = members[at - 1]
  joined[at] = added
  return joined
}

function checkedMetric<Output>(metric: (a: Output, b: Output) => number): Distance {
  return (a, b) => {
    const distance = metric(a as Output, b as Output)
    if (typeof distance === 'number' && distance >= 0) return distance
    const message = `metric must return a number of at least 0, but it returned ${describeSetting(distance)}.`
    throw new LaplaceError('INVALID_VALUE', message)
  }
}

function l1RoundedDown(a: Float64Array, b: Float64Array, toBeat: number): number {
  if (a.length !== b.length) {
    const message = `f returned ${a.length} values for one database and ${b.length} for its neighbour. L1 needs equal lengths.`
    throw new LaplaceError('INVALID_VALUE', message)
  }
  let estimate = 0
  let areWhole = true
  for (let at = 0; at < a.length; at++) {
    estimate += Math.abs(a[at] - b[at])
    areWhole &&= Number.isInteger(a[at]) && Number.isInteger(b[at])
  }
  if (areWhole && Number.isSafeInteger(estimate)) return estimate
  // Each of the 2n roundings loses at most one part in 2⁵³.
  if (estimate * (1 + a.length * 2 ** -51) < toBeat) return 0
  const terms = new Float64Array(2 * a.length)
  terms.set(a)
  terms.set(b, a.length)
  const signAt = (at: number): number => (at < a.length ? Math.sign(a[at] - b[at]) : -signAt(at - a.length))
  return toDouble(exactDotProduct(terms, signAt), 'down')
}
