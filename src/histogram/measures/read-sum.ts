import { checkOptions, conflict, positiveNumber } from '../../base/options.js'
import { columnName } from '../keys/domain.js'
import type { ClippedColumn, ScaledColumn } from '../options.js'
import { readClipped } from './measure.js'
import { scaledSum } from './scaled-sum.js'
import { clippedSum } from './sum.js'

/** The kind of sum that the options call for. */
export function readSum(
  path: string,
  given: Partial<ClippedColumn & ScaledColumn>,
): ReturnType<typeof clippedSum | typeof scaledSum> {
  checkOptions(path, given, ['column', 'lower', 'upper', 'maxTotal'])
  const { column, lower, upper, maxTotal } = given
  if ((maxTotal === undefined) === (lower === undefined && upper === undefined)) {
    throw conflict(`${path} needs one kind of bound: lower and upper for each value, or maxTotal for each unit.`)
  }
  if (maxTotal === undefined) return clippedSum(readClipped(path, given))
  return scaledSum({
    column: columnName(`${path}.column`, column),
    maxTotal: positiveNumber(`${path}.maxTotal`, maxTotal),
  })
}
