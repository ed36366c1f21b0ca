// A sum under `maxTotal`. Each unit's values are scaled down until their magnitudes add up to at most that, which is
// then the sensitivity:
//
// 1. With peak = max |x|: if peak > bound, each x becomes (x / peak) · bound. The proportions stay, and all is in range.
// 2. Each x becomes n = stepsOf(x).
// 3. With total = Σ|n|: if total > mostSteps, each n becomes n · mostSteps / total, in integers, rounded toward zero.
import type { ScaledColumn } from '../options.js'
import { type Grid, gridFor, StepTotals, stepsOf } from './grid.js'
import type { Measure, Method, Part, RowSql, Share } from './measure.js'
import { scaleSteps } from './scale-steps.js'
import { sumPart } from './sum.js'

export function scaledSum({ column, maxTotal }: ScaledColumn): Measure<{ readonly kind: 'scaledSum' } & ScaledColumn> {
  const wording: Partial<Method> = {
    noun: 'sum',
    boundsInWords: (number) => `Each person's "${column}" is scaled down to ${number(maxTotal)} in all.`,
  }
  function plan(share: Share): Method {
    // Scaling down a unit of one row is clipping it.
    const clip = { column, lower: -maxTotal, upper: maxTotal }
    if (!('unit' in share.protection)) return { ...wording, parts: [sumPart(clip, share)], clip }
    const grid = gridFor(maxTotal)
    const calibration = share.calibrate('continuous', maxTotal, share.epsilon)
    const part: Part = {
      ...calibration,
      name: 'sum',
      column,
      amountsOf(values, { cells, units }) {
        const steps = values.slice(0, cells.length)
        for (let unit = 0, start = 0; units && unit < units.ends.length; start = units.ends[unit++]) {
          if (scaleToTotal(grid, steps, start, units.ends[unit])) units.isCapped[unit] = 1
        }
        return steps
      },
      amountSql: (value, sql) => scaledSql(grid, sql.inTable(value), sql),
      newTotals: (size) => new StepTotals(calibration.sampler, grid, size),
    }
    return { ...wording, parts: [part] }
  }
  return { terms: { kind: 'scaledSum', column, maxTotal }, needs: 'nothing', plan }
}

/** Replaces one unit's values by their steps, and returns whether it had to scale them down. */
function scaleToTotal(grid: Grid, values: Float64Array, start: number, end: number): boolean {
  const { bound, mostSteps } = grid
  let peak = 0
  for (let at = start; at < end; at++) peak = Math.max(peak, Math.abs(values[at]))
  let roundedTotal = 0
  for (let at = start; at < end; at++) {
    values[at] = stepsOf(grid, peak > bound ? (values[at] / peak) * bound : values[at])
    roundedTotal += Math.abs(values[at])
  }
  // This sum is exact up to 2⁵³, and never falls back once it is past that.
  if (roundedTotal <= mostSteps) return peak > bound

  scaleSteps(values, start, end, mostSteps)
  return true
}

function scaledSql({ bound, stepsInOne, mostSteps }: Grid, value: string, sql: RowSql): string {
  const peak = sql.define(`max(abs(${value})) ${sql.overUnit}`)
  const inRange = `CASE WHEN ${peak} > ${sql.double(bound)} THEN ${value} / ${peak} * ${sql.double(bound)} ELSE ${value} END`
  const steps = sql.define(sql.wide(`${inRange} * ${sql.double(stepsInOne)}`))
  const total = sql.define(`sum(abs(${steps})) ${sql.overUnit}`)
  return `CASE WHEN ${total} > ${mostSteps} THEN ${sql.quotient(`${steps} * ${mostSteps}`, total)} ELSE ${steps} END`
}
