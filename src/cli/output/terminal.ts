// Text for people to read.
import type { Screen } from '../session.js'

/** Control codes, line separators, and the marks that reorder text. */
export const UNPRINTABLE: RegExp = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu
const WIDEST = 100
const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303f\u30fc\uff01-\uff60]/u

export function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
}

/** Spells out whatever a terminal would act on. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, escapeCharacter)
}

export function widthOf(screen: Screen): number {
  return Math.min(screen.columns || 80, WIDEST)
}

/** The text, cut or padded to fill this many columns. */
export function toWidth(text: string, columns: number): string {
  const isCut = displayWidth(text) > columns
  let kept = ''
  let used = isCut ? 1 : 0
  for (const character of text) {
    const width = displayWidth(character)
    if (used + width > columns) break
    kept += character
    used += width
  }
  return `${kept}${isCut ? '…' : ''}${' '.repeat(Math.max(0, columns - used))}`
}

export function displayWidth(text: string): number {
  let width = 0
  for (const character of text) width += /[\p{Mn}\p{Cf}]/u.test(character) ? 0 : WIDE.test(character) ? 2 : 1
  return width
}

/** A paragraph after its label. It is wrapped on a terminal, and is one line in a log. */
export function paragraph(screen: Screen, label: string, text: string): string {
  if (!screen.isTTY) return `${label}${printable(text)}\n`
  const room = widthOf(screen) - label.length - 1
  const lines: string[] = []
  for (const word of printable(text).split(' ')) {
    const last = lines.at(-1)
    if (last !== undefined && last.length + 1 + word.length <= room) lines[lines.length - 1] = `${last} ${word}`
    else lines.push(word)
  }
  return `${label}${lines.join(`\n${' '.repeat(label.length)}`)}\n`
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
  return value !== 0 && (Math.abs(value) < 1e-3 || Math.abs(value) >= 1e9) ? shorter(value) : String(value)
}

function shorter(value: number): string {
  const exponential = value.toExponential().replace('+', '')
  return exponential.length < String(value).length ? exponential : String(value)
}

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`
}
