// A release's settings in JSON, for both formats. They are read back as options, to pass the same checks.
import { invalidOption, oneOf } from '../../base/options.js'
import type { LawKind } from '../../kernel/sampler.js'
import type { Protection } from '../bounding/protection.js'
import type { Calibration } from '../measures/measure.js'
import type { Plan } from '../plan/plan.js'
import { object } from './shapes.js'

/** The noise on one total. */
export interface PartJson {
  /** Its share of ε. */
  epsilon: number
  /** The most that one unit changes all of its cells together. */
  sensitivity: number
  /** The distribution of its noise. */
  noise: { kind: LawKind; scale: number }
}

/** What both formats say of the whole release. */
export interface SettingsJson {
  /** The privacy loss of the whole release. */
  epsilon: number
  /** The δ spent. */
  delta: number
  /** Neighbouring data sets differ by adding or removing one unit. */
  neighbours: 'add-remove'
  /** Who is protected, and the caps. */
  protection: Protection
  /** Whether it was charged to a budget, which widens each scale a little. Versions 1 and 2 of a histogram lack it. */
  budgeted?: boolean
  /** As in the plan. */
  missing?: 'skip'
}

export function settingsJson({ epsilon, delta, protection, isBudgeted, skipsMissing }: Plan): SettingsJson {
  return {
    epsilon,
    delta,
    neighbours: 'add-remove',
    protection,
    budgeted: isBudgeted,
    ...(skipsMissing && { missing: 'skip' }),
  }
}

export function readBudgeted({ budgeted }: SettingsJson): boolean {
  if (typeof budgeted === 'boolean') return budgeted
  throw invalidOption('budgeted', 'true or false', budgeted)
}

export function partJson({ epsilon, sensitivity, sampler }: Calibration): PartJson {
  return { epsilon, sensitivity, noise: { kind: sampler.kind, scale: sampler.scale } }
}

/** `planOf` makes a plan from the stored settings and the rest of its options. */
export function readPlan<Planned extends Plan>(file: SettingsJson, planOf: (settings: object) => Planned): Planned {
  const { kind, ...cap } = object('protection', file.protection)
  const who = kind === 'rowIsUnit' ? { rowIsUnit: true } : kind === 'counted' ? { counted: cap } : cap
  const plan = planOf({ ...who, epsilon: file.epsilon, delta: file.delta, missing: file.missing })
  if (plan.protection.kind !== kind) throw new Error('protection does not have the fields of its kind.')
  oneOf('neighbours', file.neighbours, ['add-remove'])
  if (plan.delta !== file.delta) throw invalidOption('delta', '0 for public keys', file.delta)
  return plan
}
