// Text for people to read.
import type { Writable } from 'node:stream'
import { printable } from '../../write/text.js'

export type Screen = Writable & { readonly fd?: number; readonly isTTY?: boolean; readonly columns?: number }
export type Layout = typeof import('./layout.js')

const WIDEST = 100

let layout: Layout | undefined

/** Call it before writing to a screen, which until then is treated as a log. */
export async function loadLayout(screen: Screen): Promise<void> {
  if (screen.isTTY) layout ??= await import('./layout.js')
}

/** Undefined for a log or a pipe. */
export function layoutOf(screen: Screen): Layout | undefined {
  return screen.isTTY ? layout : undefined
}

export function widthOf(screen: Screen): number {
  return Math.min(screen.columns || 80, WIDEST)
}

/** A paragraph after its label. It is wrapped on a terminal, and is one line in a log. */
export function paragraph(screen: Screen, label: string, text: string): string {
  const line = printable(text)
  // A long word, such as a path, is left whole so that it can be copied.
  const wrapped = layoutOf(screen)?.wrap(line, widthOf(screen) - label.length - 1) ?? line
  return `${label}${wrapped.replaceAll('\n', `\n${' '.repeat(label.length)}`)}\n`
}
