// Keys and numbers for people to read.

/** Control codes, line separators, and the marks that reorder text. */
const UNPRINTABLE: RegExp = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu

function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
}

/** Spells out whatever a terminal would act on. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, escapeCharacter)
}

/** A figure to read, not to compute with: whole numbers in full, and others to about three digits. */
export function figure(value: number): string {
  const size = Math.abs(value)
  if (size !== 0 && (size < 1e-3 || size >= 1e15)) return Number(value.toPrecision(3)).toExponential()
  // Formatting by locale would load ICU's data, which takes longer than a small release.
  if (size >= 100) return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',')
  return String(Number(value.toPrecision(3)))
}

/** The least number of so many digits that is not below a positive value. */
export function roundedUp(value: number, digits: number): number {
  const nearest = Number(value.toPrecision(digits))
  if (nearest >= value) return nearest
  return Number((nearest + 10 ** (Math.floor(Math.log10(value)) - digits + 1)).toPrecision(digits))
}

/** A figure that errs upward. */
export function bound(value: number): string {
  return figure(value >= 100 && value < 1e15 ? Math.ceil(value) : roundedUp(value, 3))
}

/** A setting, with every digit. */
export function setting(value: number): string {
  if (value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e9)) return String(value)
  const exponential = value.toExponential().replace('+', '')
  return exponential.length < String(value).length ? exponential : String(value)
}

/** 95% for a `beta` of 0.05. */
export function confidence(beta: number): string {
  return beta < 1e-6 ? `1 − ${setting(beta)}` : `${Number((100 - 100 * beta).toPrecision(12))}%`
}

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`
}
