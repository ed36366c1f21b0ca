import { describeSetting, describeType, listInWords, nearestName } from './describe.js'
import { LaplaceError } from './errors.js'

/** The error for a public setting that is not what it must be. */
export function invalidOption(name: string, expected: string, value: unknown): LaplaceError {
  return new LaplaceError('INVALID_OPTION', `${name} must be ${expected}, but it is ${describeSetting(value)}.`)
}

/** The error for settings that do not go together. */
export function conflict(message: string): LaplaceError {
  return new LaplaceError('INVALID_OPTION', message)
}

/** Checks that `options` is an object with no names but the `known` ones. `owner` is the function that takes it. */
export function checkOptions(owner: string, options: unknown, known: readonly string[]): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options) || ArrayBuffer.isView(options)) {
    // Data passed in the wrong position may land here, so it is not quoted.
    throw new LaplaceError(
      'INVALID_OPTION',
      `The options of ${owner} must be an object with ${listInWords(known, 'or')}, but they are ${describeType(options)}.`,
    )
  }
  for (const name in options) {
    if (known.includes(name)) continue
    const nearest = nearestName(name, known)
    const hint = nearest ? `Did you mean "${nearest}"?` : `It takes ${listInWords(known)}.`
    throw new LaplaceError('UNKNOWN_OPTION', `${owner} has no option ${JSON.stringify(name)}. ${hint}`)
  }
}

export function finiteNumber(name: string, value: unknown): number {
  if (typeof value === 'number' && Number.isFinite(value)) return value
  throw invalidOption(name, 'a finite number', value)
}

export function positiveNumber(name: string, value: unknown): number {
  if (typeof value === 'number' && value > 0 && Number.isFinite(value)) return value
  throw invalidOption(name, 'a positive finite number', value)
}

export function wholeNumber(name: string, value: unknown, least: number): number {
  if (typeof value === 'number' && Number.isSafeInteger(value) && value >= least) return value
  throw invalidOption(name, `a whole number of at least ${least}`, value)
}

/** A number strictly between 0 and 1. */
export function probability(name: string, value: unknown): number {
  if (typeof value === 'number' && value > 0 && value < 1) return value
  throw invalidOption(name, 'a number above 0 and below 1', value)
}

export function oneOf<const Choice extends string>(name: string, value: unknown, choices: readonly Choice[]): Choice {
  if (choices.includes(value as Choice)) return value as Choice
  const quoted = choices.map((choice) => `'${choice}'`)
  throw invalidOption(name, listInWords(quoted, 'or'), value)
}

/** Writes an option, with or without a value, as the caller would give it: `quotes: 'none'`, or `--quotes none`. */
export type Spell = (option: string, value?: string | number | boolean) => string

export const spellOption: Spell = (option, value) =>
  value === undefined ? option : `${option}: ${typeof value === 'string' ? `'${value}'` : value}`
