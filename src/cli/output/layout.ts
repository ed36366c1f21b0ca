// Fitting text to a terminal. These libraries are slow to load, so this file is imported only by `loadLayout`.
import truncate from 'cli-truncate'
import displayWidth from 'string-width'

export { default as wrap } from 'wrap-ansi'
export { displayWidth, truncate }

/** The text, cut or padded to fill this many columns. */
export function toWidth(text: string, columns: number): string {
  let kept = truncate(text, columns)
  // It keeps a wide character that lies across the cut.
  if (displayWidth(kept) > columns) kept = truncate(text, columns - 1)
  return kept + ' '.repeat(Math.max(0, columns - displayWidth(kept)))
}
