/** Writes an option, with or without a value, as the caller would give it: `quotes: 'none'`, or `--quotes none`. */
export type Spell = (option: string, value?: string | number | boolean) => string

export const spellOption: Spell = (option, value) =>
  value === undefined ? option : `${option}: ${typeof value === 'string' ? `'${value}'` : value}`
