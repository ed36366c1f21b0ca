// `consistent: true`. The counts of the tables pool their ε and share it out anew, from the plan alone. Each is noised at
// its share as any count is, and the released values are the least-squares fit to all of those draws.
import { listInWords } from '../../base/describe.js'
import { LaplaceError } from '../../base/errors.js'
import { newDoubles } from '../../base/growth.js'
import { conflict } from '../../base/options.js'
import { addDown, addUp, divideDown, multiplyDown } from '../../exact/rounding.js'
import { bestShares } from '../../fit/allocation.js'
import { type LinearError, linearErrorBound } from '../../fit/error-bound.js'
import { fitMarginals, marginalErrors, type ResidualGroup, residualGroups } from '../../fit/marginals.js'
import { leastSquares, usableVariance } from '../../fit/nested.js'
import type { AccuracyOptions } from '../../noise/accuracy.js'
import type { DiscreteLaplaceLaw } from '../../noise/laws.js'
import type { Dimension, PublicDimension, PublicDomain } from '../keys/domain.js'
import type { Axis } from '../keys/projection.js'
import { countPart } from '../measures/count.js'
import type { CellValues, Estimate, Method, Share } from '../measures/measure.js'
import { areRelated, parentsIn, whyRowsDiffer } from './nesting.js'
import type { Table } from './table.js'

const MOST_CELLS = 2 ** 24
/** The part of the total of all the counts that covers the rounding in the fit. */
const ROUNDING = 2 ** -40

/** One count that takes part. */
export interface PooledCount {
  readonly table: Pick<Table, 'name' | 'domain' | 'axes' | 'requires'>
  readonly weight: number
  readonly share: Share
}

/** Each list is parallel to the counts. */
export interface Pool {
  readonly methods: readonly (Method & { readonly epsilon: number })[]
  /** Nothing is drawn for a count whose share is 0. */
  fit(drawn: readonly (CellValues | undefined)[]): Estimate[]
}

/** How the tables overlap. A variance is infinite for a table that is not measured. */
interface Overlap {
  readonly groups: readonly ResidualGroup[]
  /** Replaces the noisy tables by their fit. */
  fit(tables: Float64Array[], variances: readonly number[]): void
  /** For each table, the variance of each fitted cell, or one for all, and a bound on each table's coefficients there. */
  errors(variances: readonly number[]): { variances: ArrayLike<number>; coefficients?: readonly number[] }[]
}

export function poolCounts(dimensions: readonly Dimension[], counts: readonly PooledCount[]): Pool {
  const tables = counts.map(({ table }) => table)
  if (tables.length === 0) throw conflict('consistent needs a count in a table with public keys and no hideBelow.')
  const why = whyRowsDiffer(dimensions, tables)
  if (why) throw conflict(`consistent needs tables that describe the same rows, but ${why}`)
  const cells = tables.map(({ domain }) => (domain as PublicDomain).size)
  const total = cells.reduce((sum, size) => sum + size)
  if (total > MOST_CELLS) {
    throw new LaplaceError(
      'LIMIT_EXCEEDED',
      `The tables have ${total} cells, but consistent takes ${MOST_CELLS} at most.`,
    )
  }
  const overlap = asMarginals(tables, cells) ?? asNested(dimensions, tables, cells)
  const epsilons = shareOut(counts, overlap, cells)
  const parts = counts.map(({ share }, at) =>
    epsilons[at] > 0 ? [countPart({ ...share, epsilon: epsilons[at] }, false)] : [],
  )
  const laws = parts.map(([part]) => part?.noise as DiscreteLaplaceLaw | undefined)
  const variances = laws.map((law) => (law ? usableVariance(law.variance) : Number.POSITIVE_INFINITY))
  // A fitted cell's variance is Σc²v over the draws, so Σc²λ² is at most that times the largest λ²/v.
  const ratio = Math.max(...laws.map((law, at) => (law?.scale ?? 0) ** 2 / variances[at]))
  let errors: ReturnType<Overlap['errors']> | undefined
  const errorsOf = (table: number): ReturnType<Overlap['errors']>[number] => {
    errors ??= overlap.errors(variances)
    return errors[table]
  }
  const varianceAt = (table: number, cell: number): number =>
    errorsOf(table).variances[cell] ?? errorsOf(table).variances[0]

  function boundOn(table: number, variance: number, { beta, cells = 1 }: AccuracyOptions): number {
    const [{ coefficients }, own] = [errorsOf(table), laws[table]]
    const error: LinearError = {
      variance,
      squaredScales: variance * ratio,
      largestScale: Math.max(
        ...(coefficients?.map((most, at) => most * (laws[at]?.scale ?? 0)) ?? [Number.POSITIVE_INFINITY]),
      ),
      // In least squares, a cell's own draw has the coefficient (variance after)/(variance before).
      main: own && { coefficient: variance / variances[table], scale: own.scale },
    }
    return linearErrorBound(error, beta, cells)
  }

  return {
    methods: counts.map((_, table) => ({
      epsilon: epsilons[table],
      parts: parts[table],
      standardError: (cell) => Math.sqrt(varianceAt(table, cell)),
      errorBound(options) {
        const distinct = [...new Set(Array.from(errorsOf(table).variances))]
        return distinct.reduce((most, variance) => Math.max(most, boundOn(table, variance, options)), 0)
      },
    })),
    fit(drawn) {
      const fitted = cells.map((size) => newDoubles(size))
      for (const [at, values] of drawn.entries()) if (values) fitted[at].set(values)
      const rounding =
        ROUNDING * fitted.reduce((sum, values) => values.reduce((own, one) => own + Math.abs(one), sum), 0)
      overlap.fit(fitted, variances)
      return fitted.map((values, table) => ({
        values,
        intervalAt(cell, options) {
          const error = boundOn(table, varianceAt(table, cell), options) + rounding
          return { lower: values[cell] - error, upper: values[cell] + error }
        },
      }))
    },
  }
}

/** Each is rounded down, so that together they are at most the pool. */
function shareOut(counts: readonly PooledCount[], { groups }: Overlap, cells: readonly number[]): number[] {
  const pool = counts.reduce((sum, { share }) => addDown(sum, share.epsilon), 0)
  const measuresAll = (epsilons: readonly number[]): boolean =>
    groups.every(({ tables }) => tables.some((at) => epsilons[at] > 0))
  if (counts[0].share.stored) {
    const stored = counts.map(({ share }) => share.stored?.epsilon as number)
    const spent = stored.reduce((sum, epsilon) => sum + epsilon, 0)
    if (stored.every((epsilon) => epsilon >= 0) && Math.abs(spent / pool - 1) < 1e-12 && measuresAll(stored))
      return stored
    throw conflict('the epsilons of its consistent counts are not a way to share their pool.')
  }
  const shares = bestShares(
    groups,
    cells,
    counts.map(({ weight }) => weight),
  )
  const whole = shares.reduce((sum, share) => addUp(sum, share), 0)
  const epsilons = shares.map((share) => divideDown(multiplyDown(pool, share), whole))
  if (measuresAll(epsilons)) return epsilons
  throw conflict(
    'The weights of the consistent counts are so far apart that a table gets no epsilon. Bring them closer.',
  )
}

/** Tables over dimensions that have nothing to do with each other. It is undefined for any others. */
function asMarginals(tables: readonly PooledCount['table'][], cells: readonly number[]): Overlap | undefined {
  const axes: Axis[] = []
  const nameOf = ({ dimension }: Axis): string => JSON.stringify(dimension.columns)
  const shapes = tables.map((table) =>
    table.axes.map((axis) => {
      const known = axes.findIndex((other) => nameOf(other) === nameOf(axis))
      return known >= 0 ? known : axes.push(axis) - 1
    }),
  )
  if (axes.some((axis, at) => axes.slice(0, at).some((other) => areRelated(axis, other)))) return undefined
  const sizes = axes.map(({ dimension }) => (dimension as PublicDimension).size)
  const groups = residualGroups(shapes, sizes)
  const weightsOf = (variances: readonly number[]): number[] =>
    variances.map((variance, at) => 1 / (variance * cells[at]))
  return {
    groups,
    fit: (noisy, variances) => fitMarginals(noisy, shapes, sizes, weightsOf(variances)),
    errors: (variances) =>
      marginalErrors(groups, cells, weightsOf(variances)).map(({ variance, coefficients }) => ({
        variances: [variance],
        coefficients,
      })),
  }
}

/** Tables of which each splits the cells of the one before. */
function asNested(
  dimensions: readonly Dimension[],
  tables: readonly PooledCount['table'][],
  cells: readonly number[],
): Overlap {
  const order = [...tables.keys()].sort((a, b) => cells[a] - cells[b])
  const depths = tables.map((_, table) => order.indexOf(table))
  const parents = order.map((table, depth) => {
    const [coarse, fine] = [tables[order[depth - 1]], tables[table]]
    const found = depth === 0 ? new Int32Array(0) : parentsIn(dimensions, coarse, fine)
    if (found) return found
    throw conflict(
      `consistent cannot fit ${listInWords([coarse.name, fine.name].map((name) => JSON.stringify(name)))} together. ` +
        'Where dimensions share a column, as parts of tuples, of a calendar or two sets of bins do, the tables must form ' +
        'a chain in which each splits the cells of the one before. Drop one of them, or release it apart.',
    )
  })
  const solve = (noisy: readonly Float64Array[], variances: readonly number[]): ReturnType<typeof leastSquares> =>
    leastSquares(
      order.map((table, depth) => ({ released: noisy[table], variance: variances[table], parents: parents[depth] })),
    )
  return {
    // For the shares alone, the levels are taken to branch evenly, which makes them marginals of one table.
    groups: residualGroups(
      depths.map((depth) => [...order.keys()].slice(0, depth + 1)),
      order.map((table, depth) => cells[table] / (cells[order[depth - 1]] ?? 1)),
    ),
    fit(noisy, variances) {
      for (const [depth, { means }] of solve(noisy, variances).entries()) noisy[order[depth]].set(means)
    },
    errors(variances) {
      const levels = solve(
        cells.map((size) => newDoubles(size)),
        variances,
      )
      return depths.map((depth) => levels[depth])
    },
  }
}
