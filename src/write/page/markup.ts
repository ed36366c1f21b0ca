// HTML in which every value is text, unless it is `Markup` already.
import { printable } from '../text.js'

export interface Markup {
  readonly markup: string
}

/** `false` and `undefined` write nothing. */
export type Content = string | number | Markup | false | undefined | readonly Content[]

/** A template whose values are escaped. One in an attribute must stand between double quotes. */
export function html(parts: TemplateStringsArray, ...values: readonly Content[]): Markup {
  return { markup: values.reduce<string>((text, value, at) => text + markupOf(value) + parts[at + 1], parts[0]) }
}

export function markupOf(content: Content): string {
  if (content === false || content === undefined) return ''
  if (typeof content === 'object') return 'markup' in content ? content.markup : content.map(markupOf).join('')
  return printable(String(content)).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`)
}
