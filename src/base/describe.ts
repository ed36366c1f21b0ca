/** Names the type of something that may be private, and never its content. */
export function describeType(value: unknown): string {
  if (value === null || value === undefined) return String(value)
  if (Array.isArray(value)) return 'an array'
  const tag = typeof value === 'object' ? Object.prototype.toString.call(value).slice(8, -1) : typeof value
  return withArticle(tag === 'Object' ? 'object' : tag)
}

/** Quotes a public setting. Private data goes through `describeType`. */
export function describeSetting(value: unknown): string {
  if (value === undefined) return 'missing'
  if (typeof value === 'string') return `the string ${JSON.stringify(value.slice(0, 60))}`
  if (typeof value === 'bigint') return `the bigint ${value}n`
  if (typeof value === 'number' || typeof value === 'boolean') return String(value)
  return describeType(value)
}

export function withArticle(noun: string): string {
  return `${/^[aeio]/i.test(noun) ? 'an' : 'a'} ${noun}`
}

/** Writes "a, b and c". */
export function listInWords(items: readonly string[], conjunction: 'and' | 'or' = 'and'): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1)}`
}

/** The name that `typed` is most likely a slip for, if any is close. */
export function nearestName(typed: string, names: readonly string[]): string | undefined {
  const lowered = typed.slice(0, 100).toLowerCase()
  let nearest: string | undefined
  let least = Math.max(2, lowered.length / 2)
  for (const name of names) {
    const candidate = name.slice(0, 100).toLowerCase()
    const isPrefix = lowered.length > 2 && (candidate.startsWith(lowered) || lowered.startsWith(candidate))
    const distance = Math.min(editDistance(lowered, candidate), isPrefix ? 1.5 : Number.POSITIVE_INFINITY)
    if (distance < least) [nearest, least] = [name, distance]
  }
  return nearest
}

function editDistance(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, column) => column)
  for (let row = 0; row < from.length; row++) {
    const current = [row + 1]
    for (let column = 0; column < to.length; column++) {
      const substitution = above[column] + (from[row] === to[column] ? 0 : 1)
      current.push(Math.min(substitution, above[column + 1] + 1, current[column] + 1))
    }
    above = current
  }
  return above[to.length]
}
