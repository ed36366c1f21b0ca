const naturally = new Intl.Collator('en', { numeric: true })

const numberOf = (key: string): number => (Number.isFinite(Number(key)) ? Number(key) : Number.MAX_VALUE)

/**
 * Numbers come first, by size: the collator alone would put −1 before −2, and 0.5 before 0.25. No two keys tie, so
 * the order never shows which of them came first in the file.
 */
export function compareKeys(a: string, b: string): number {
  return numberOf(a) - numberOf(b) || naturally.compare(a, b) || (a < b ? -1 : 1)
}
