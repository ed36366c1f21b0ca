// A plan in words, for summaries, for --explain and for the published page. All of it is known before any data.
import { listInWords } from '../base/describe.js'
import { textOfDay } from '../columns/time/calendar.js'
import type { Accuracy } from '../noise/accuracy.js'
import type { Protection } from '../tables/bounding/protection.js'
import { PERIODS, type TimeDimension } from '../tables/keys/time/dimension.js'
import { expectedEmptyShown } from '../tables/plan/large-domain.js'
import type { Plan } from '../tables/plan/plan.js'
import type { PlannedMeasure, Table } from '../tables/plan/table.js'
import { bound, confidence, counted, figure, setting } from './text.js'

export type Line = readonly [label: string, text: string]

export const BETA = 0.05
/** Above this, e^ε is too large a factor to mean anything. */
export const WEAK_EPSILON = 10
/** The sizes of cell for which an error that depends on it is given. */
const TYPICAL_ROWS = [100, 1000, 10_000]
/** Where the error differs from cell to cell, it is averaged over this many. */
const MOST_SAMPLED_CELLS = 1009

export function privacyInWords({ epsilon, delta, protection }: Plan): Line {
  return ['Privacy', guaranteeInWords(epsilon, delta, changeInWords(protection))]
}

function changeInWords(protection: Protection): string {
  if (protection.kind === 'rowIsUnit') return 'Adding or removing any one row'
  if (protection.kind !== 'counted') return `Adding or removing all the rows of any one "${protection.unit}"`
  return `Adding or removing a person, who counts ${setting(protection.sensitivity)} at most,`
}

/** The cap and the bounds of all the measures, in one line, or in none. */
export function capsInWords({ protection, tables }: Plan): Line[] {
  const bounds = tables.flatMap(({ measures }) => measures.map(boundsInWords))
  const sentences = [...new Set([capInWords(protection), ...bounds])].filter(Boolean)
  return sentences.length > 0 ? [['Caps', sentences.join(' ')]] : []
}

function capInWords(protection: Protection): string | undefined {
  if (protection.kind === 'maxContributions') {
    return `Each "${protection.unit}" keeps at most ${counted(protection.maxContributions, 'row')}, picked at random.`
  }
  if (!('maxCells' in protection)) return undefined
  const rows = 'maxPerCell' in protection ? `, with ${counted(protection.maxPerCell, 'row')} in each` : ''
  return `Each "${protection.unit}" keeps at most ${counted(protection.maxCells, 'cell')}${rows}, picked at random.`
}

function boundsInWords({ clip, boundsInWords }: PlannedMeasure): string | undefined {
  if (boundsInWords) return boundsInWords(setting)
  return clip && `"${clip.column}" is clipped to between ${setting(clip.lower)} and ${setting(clip.upper)}.`
}

export function binsInWords({ dimensions }: Plan): Line[] {
  return dimensions.flatMap((dimension): Line[] => {
    if (dimension.kind === 'time') {
      return [['Times', timeInWords(dimension)]]
    }
    const top = dimension.kind === 'edges' ? dimension.edges.at(-1) : undefined
    if (top === undefined || top === Number.POSITIVE_INFINITY) return []
    const value = `A value of "${dimension.reads[0]}" equal to the top edge, ${setting(top)},`
    return [
      [
        'Bins',
        `${value} ${dimension.other === undefined ? 'is left out' : `goes to "${dimension.other}"`}: a bin includes only its lower edge.`,
      ],
    ]
  })
}

function timeInWords({ name, time, column, zone, days }: TimeDimension): string {
  const meaning = `"${name}" is the ${time} of "${column}" in ${zone}.`
  if (days === undefined) return meaning
  const period = time === 'hour' || time === 'weekday' ? undefined : PERIODS[time]
  const cuts = (day: number): boolean => period !== undefined && period.of(day - 1) === period.of(day)
  const partial = [cuts(days.from) && 'first', cuts(days.to) && 'last'].filter(Boolean)
  const range = `It counts the days from ${textOfDay(days.from)} to ${textOfDay(days.to - 1)}`
  return `${meaning} ${range}${partial.length > 0 ? `, so only part of the ${partial.join(' and ')} ${time}` : ''}.`
}

/** Which rows count where, and whether the tables agree. */
export function rowsInWords(plan: Plan): Line[] {
  const lines: Line[] = []
  if (plan.skipsMissing && plan.valueColumns.length > 0) {
    lines.push(['Missing', 'A row with no value is left out of the measures that read it, and counts in the rest.'])
  }
  if (plan.skipsOutside) lines.push(['Rows', 'A row that lacks a key in any dimension is left out of every table.'])
  else if (plan.tables.some(({ requires }) => requires.length > 0)) {
    const which = plan.fitCounts ? 'tables whose counts are not pooled' : 'the tables'
    lines.push(['Rows', `A row counts in every table for which it has keys, so ${which} may have different totals.`])
  }
  if (plan.fitCounts) {
    lines.push([
      'Pooled',
      'The counts pool their ε and are fitted to agree, so they may be fractional or negative. One with ε = 0 is worked out from the others.',
    ])
  }
  return lines
}

export function hidingInWords({ hide, measures, path }: Table): string | undefined {
  if (hide === undefined) return undefined
  const measure = measures[hide.measure]
  return `Rows where ${path === '' ? `the ${nounOf(measure)}` : measure.name} is below ${setting(hide.least)} are left out.`
}

/** Which keys are shown, where that depends on the noise. */
export function keysInWords(table: Table): string | undefined {
  const { selection, domain } = table
  if (selection) {
    return `A key is shown only if its noisy count is at least ${figure(selection.threshold)}, so rare keys are absent.`
  }
  const expected = expectedEmptyShown(table)
  if (expected === undefined || !domain.isPublic) return undefined
  return `Of ${counted(domain.size, 'cell')}, about ${figure(expected)} would be shown by their noise alone if all were empty.`
}

export function nounOf({ noun, terms }: PlannedMeasure): string {
  return noun ?? terms.kind
}

/** The error to expect, in the strongest form that the measure has. */
export function accuracyInWords({ domain }: Table, measure: PlannedMeasure, beta: number = BETA): string {
  const { terms, parts, errorBound, errorBoundAt, standardError, rankError } = measure
  const [sure, noun] = [`With ${confidence(beta)} confidence`, nounOf(measure)]
  if (rankError) {
    const step = `values are rounded to a step of ${setting((terms as typeof terms & { step: number }).step)}`
    return `${sure}, the rank of one ${noun} is off by at most ${bound(rankError({ beta }))} rows, and ${step}. It has no interval.`
  }
  if (errorBoundAt) {
    const errors = TYPICAL_ROWS.map((rows) => `±${bound(errorBoundAt(rows, { beta }))} for ${figure(rows)} rows`)
    return `${sure}, the noise in one ${noun} is within ${listInWords(errors)}. A cell that may be empty has none.`
  }
  if (errorBound && standardError && domain.isPublic) {
    const sampled = Math.min(domain.size, MOST_SAMPLED_CELLS)
    const variances = Array.from(
      { length: sampled },
      (_, at) => standardError(Math.floor(((at + 0.5) * domain.size) / sampled)) ** 2,
    )
    const typical = Math.sqrt(variances.reduce((sum, variance) => sum + variance) / sampled)
    return `${sure}, the noise in one ${noun} is within ±${bound(errorBound({ beta }))}. Its standard error is about ${figure(typical)}.`
  }
  // Every public cell has its draw, shown or not. Unknown keys are picked by their noise, so no bound holds for all.
  return errorInWords(parts[0].noise, domain.isPublic ? domain.size : 1, noun, beta)
}

/** The guarantee. `change` is what it hides, such as "Adding or removing any one row". */
export function guaranteeInWords(epsilon: number, delta: number, change: string): string {
  const settings = `ε = ${setting(epsilon)}${delta > 0 ? `, δ = ${setting(delta)}` : ''}.`
  if (epsilon > WEAK_EPSILON) return `${settings} So large an ε protects almost nothing: treat the output as private.`
  const factor = Math.exp(epsilon)
  // It is a bound, so it is rounded up.
  const places = 10 ** Math.min(12, Math.max(0, 2 - Math.floor(Math.log10(Math.expm1(epsilon)))))
  const exception = delta > 0 ? `, but for a chance of ${setting(delta)}` : ''
  return `${settings} ${change} makes no output more than ${Math.ceil(factor * places) / places} times as likely${exception}.`
}

export interface Law extends Accuracy {
  readonly scale: number
}

const margin = (law: Law, beta: number, cells = 1): string => `±${bound(law.errorBound({ beta, cells }))}`

export function errorInWords(law: Law, cells: number, noun = 'value', beta: number = BETA): string {
  const all = cells > 1 ? `, and for all ${figure(cells)} at once within ${margin(law, beta, cells)}` : ''
  return (
    `With ${confidence(beta)} confidence, the noise in one ${noun} is within ${margin(law, beta)}${all} ` +
    `(Laplace scale ${figure(law.scale)}).`
  )
}
