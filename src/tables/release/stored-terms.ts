// A release's settings in JSON, for both formats. They are read back as options, to pass the same checks.
import { invalidOption, oneOf } from '../../base/options.js'
import type { LawKind } from '../../kernel/sampler.js'
import type { Protection } from '../bounding/protection.js'
import type { Part } from '../measures/measure.js'
import type { Plan } from '../plan/plan.js'
import { object } from './stored-shapes.js'

/** The noise on one total. */
export interface PartJson {
  /** Its share of ε. */
  epsilon: number
  /** The most that one unit changes all of its cells together. */
  sensitivity: number
  /** The law of its noise. */
  noise: { kind: LawKind; scale: number }
}

interface SettingsJson {
  epsilon: number
  delta: number
  neighbours: string
  protection: Protection
}

export function settingsJson({ epsilon, delta, protection }: Plan): SettingsJson {
  return { epsilon, delta, neighbours: 'add-remove', protection }
}

export function partJson({ epsilon, sensitivity, sampler }: Part): PartJson {
  return { epsilon, sensitivity, noise: { kind: sampler.kind, scale: sampler.scale } }
}

/** `planOf` makes a plan from the stored settings and the rest of its options. */
export function readPlan<Planned extends Plan>(file: SettingsJson, planOf: (settings: object) => Planned): Planned {
  const { kind, ...cap } = object('protection', file.protection)
  const who = kind === 'rowIsUnit' ? { rowIsUnit: true } : kind === 'counted' ? { counted: cap } : cap
  const plan = planOf({ ...who, epsilon: file.epsilon, delta: file.delta })
  if (plan.protection.kind !== kind) throw new Error('protection does not have the fields of its kind.')
  oneOf('neighbours', file.neighbours, ['add-remove'])
  if (plan.delta !== file.delta) throw invalidOption('delta', '0 for public keys', file.delta)
  return plan
}
