// Least squares on marginals: noisy tables that each add up one set of rows by some of the same dimensions.
//
// A table splits into a residual for each subset A of its dimensions: its marginal on A, centred along each axis. The
// residuals are orthogonal, and the residual on A is the same quantity in every table that holds A. So the fit averages
// each residual over those tables, with the weight 1/(variance · cells), and puts each table together again.
import { LaplaceError } from '../base/errors.js'

/** The dimensions of a table, as indices into a list of sizes. The last varies fastest. */
export type Shape = readonly number[]

/** All the residuals that one set of tables holds. */
export interface ResidualGroup {
  readonly tables: readonly number[]
  /** Their degrees of freedom: the sum, over their subsets A, of the product of size − 1 over A. */
  readonly freedom: number
}

const MOST_GROUPS = 2 ** 14

export function cellsOf(shape: Shape, sizes: readonly number[]): number {
  return shape.reduce((cells, dimension) => cells * sizes[dimension], 1)
}

/** Builds the subsets up a dimension at a time and merges those that the same tables hold, so that none is listed. */
export function residualGroups(shapes: readonly Shape[], sizes: readonly number[]): ResidualGroup[] {
  const all = shapes.map((_, table) => table)
  const groups = new Map([[all.join(), { tables: all, freedom: 1 }]])
  for (const [dimension, size] of sizes.entries()) {
    for (const group of size > 1 ? [...groups.values()] : []) {
      const tables = group.tables.filter((table) => shapes[table].includes(dimension))
      const freedom = (groups.get(tables.join())?.freedom ?? 0) + group.freedom * (size - 1)
      if (tables.length > 0) groups.set(tables.join(), { tables, freedom })
    }
    if (groups.size <= MOST_GROUPS) continue
    const message = `These tables overlap in more than ${MOST_GROUPS} ways, the limit for consistent. Ask for fewer tables.`
    throw new LaplaceError('LIMIT_EXCEEDED', message)
  }
  return [...groups.values()]
}

/** The error in any one cell of a fitted table. */
export interface MarginalError {
  readonly variance: number
  /** For each table, the largest magnitude of the coefficient that any of its noisy cells has in the estimate. */
  readonly coefficients: readonly number[]
}

/** `weights` has 1/(variance · cells) for each table, which is 0 for one that is not measured. */
export function marginalErrors(
  groups: readonly ResidualGroup[],
  cells: readonly number[],
  weights: readonly number[],
): MarginalError[] {
  const errors = cells.map(() => ({ variance: 0, coefficients: cells.map(() => 0) }))
  for (const { tables, freedom } of groups) {
    const precision = tables.reduce((total, table) => total + weights[table], 0)
    for (const table of tables) {
      const part = freedom / (cells[table] * precision)
      errors[table].variance += part / cells[table]
      // Centring gives a cell the factor (n − 1)/n on an axis where it has the same key, and −1/n where it has another.
      for (const other of tables) errors[table].coefficients[other] += part * weights[other]
    }
  }
  return errors
}

/** Replaces noisy tables by their fit. One whose weight is 0 may hold any finite numbers. */
export function fitMarginals(
  tables: readonly Float64Array[],
  shapes: readonly Shape[],
  sizes: readonly number[],
  weights: readonly number[],
): void {
  const strides = shapes.map(
    (shape) => new Map(shape.map((dimension, axis) => [dimension, cellsOf(shape.slice(axis + 1), sizes)])),
  )
  const alongEachAxis = (change: typeof toResiduals): void => {
    for (const [table, values] of tables.entries()) {
      for (const [dimension, stride] of strides[table]) {
        const span = stride * sizes[dimension]
        for (let block = 0; block < values.length; block += span) {
          for (let first = block; first < block + stride; first++) change(values, first, stride, sizes[dimension])
        }
      }
    }
  }

  /** Averages the entry that each of `holders` has at its place, and those with an index above 0 on later dimensions. */
  function average(holders: readonly number[], places: readonly number[], firstDimension: number): void {
    let [total, precision] = [0, 0]
    for (const [at, table] of holders.entries()) {
      total += weights[table] * tables[table][places[at]]
      precision += weights[table]
    }
    for (const [at, table] of holders.entries()) tables[table][places[at]] = total / precision
    for (let dimension = firstDimension; dimension < sizes.length; dimension++) {
      const kept = [...holders.keys()].filter((at) => strides[holders[at]].has(dimension))
      // What one table alone holds has nothing to be averaged with.
      if (kept.length < 2) continue
      const [inner, moved] = [kept.map((at) => holders[at]), kept.map((at) => places[at])]
      for (let index = 1; index < sizes[dimension]; index++) {
        for (const [at, table] of inner.entries()) moved[at] += strides[table].get(dimension) as number
        average(inner, moved, dimension + 1)
      }
    }
  }

  alongEachAxis(toResiduals)
  average([...tables.keys()], new Array(tables.length).fill(0), 0)
  alongEachAxis(fromResiduals)
}

/** Replaces the first of some cells by their total, and each other by its distance from their mean. */
function toResiduals(values: Float64Array, first: number, stride: number, size: number): void {
  let total = 0
  for (let index = 0; index < size; index++) total += values[first + index * stride]
  for (let index = 1; index < size; index++) values[first + index * stride] -= total / size
  values[first] = total
}

function fromResiduals(values: Float64Array, first: number, stride: number, size: number): void {
  const mean = values[first] / size
  for (let index = 1; index < size; index++) {
    values[first + index * stride] += mean
    values[first] -= values[first + index * stride]
  }
}
