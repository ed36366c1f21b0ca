import { invalidOption } from '../base/options.js'

/** Checks a limit on δ, or a share of one. */
export function readDelta(delta: unknown = 0): number {
  if (typeof delta === 'number' && delta >= 0 && delta < 1) return delta
  throw invalidOption('delta', 'a number of at least 0 and below 1', delta)
}

/** Checks an option that is off unless it is true. */
export function readSwitch(option: string, value: unknown = false): boolean {
  if (typeof value === 'boolean') return value
  throw invalidOption(option, 'true or false', value)
}
