import { conflict, oneOf, positiveNumber } from '../../base/options.js'
import { columnName } from '../keys/read-dimensions.js'
import type { ScaledColumn, SummedColumn } from '../options.js'
import { cellTotalSum } from './cell-total-sum.js'
import { FINDING_BOUNDS, readClipped } from './measure.js'
import { scaledSum } from './scaled-sum.js'
import { clippedSum } from './sum.js'

export const SUM_OPTIONS: readonly string[] = ['column', 'lower', 'upper', 'clip', 'maxTotal']

/** The kind of sum that the options call for. */
export function readSum(
  path: string,
  given: Partial<SummedColumn & ScaledColumn>,
): ReturnType<typeof clippedSum | typeof cellTotalSum | typeof scaledSum> {
  const { column, lower, upper, maxTotal } = given
  if ((maxTotal === undefined) === (lower === undefined && upper === undefined)) {
    const hint = maxTotal === undefined ? ` ${FINDING_BOUNDS}` : ''
    throw conflict(`${path} needs one kind of bound: lower and upper for each value, or maxTotal for each unit.${hint}`)
  }
  if (given.clip !== undefined) oneOf(`${path}.clip`, given.clip, ['cellTotal'])
  if (maxTotal === undefined) return (given.clip ? cellTotalSum : clippedSum)(readClipped(path, given))
  if (given.clip) throw conflict(`${path}.clip goes with lower and upper, and not with maxTotal.`)
  return scaledSum({
    column: columnName(`${path}.column`, column),
    maxTotal: positiveNumber(`${path}.maxTotal`, maxTotal),
  })
}
