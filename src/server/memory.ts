import { LaplaceError } from '../base/errors.js'
import type { LedgerEntry } from '../budget/entries.js'
import type { CheckedQuery } from '../sensitivity/queries.js'

/** A key is one string, and this many numbers keep it within what every engine allows. */
const MAX_KEY_NUMBERS = 2 ** 24
/** V8's limit on the size of a Map. */
const MAX_ANSWERS = 2 ** 24

/** A value that was released, and the ε of its own that its query had, if any. */
export interface Remembered {
  readonly value: number | readonly number[]
  readonly share: number | undefined
}

/** The answers that a server has released, by query. It holds released values only, and never noise. */
export type Memory = Map<string, Remembered>

/** Called before the charge, so that no answer is paid for and then lost for want of room. */
export function checkRoom(memory: Memory): void {
  if (memory.size < MAX_ANSWERS) return
  throw new LaplaceError('LIMIT_EXCEEDED', 'A server remembers 2^24 answers at most, and this one has that many.')
}

/**
 * The whole of a linear query at an ε, as text. It is not a hash, so no query can get another's answer. A function has
 * no key, since two of them cannot be compared.
 */
export function keyOf(query: CheckedQuery, epsilon: number): string | undefined {
  if (query.kind === 'compute') return undefined
  const numbers = query.kind === 'count' ? query.spans : query.kind === 'weights' ? query.weights : query.groupOf
  if (numbers.length <= MAX_KEY_NUMBERS) return `${query.kind} ${epsilon} ${numbers.join()}`
  const message = 'This query is too large to remember. The limit is 2^24 weights or groups, or 2^23 runs of cells.'
  throw new LaplaceError('LIMIT_EXCEEDED', message)
}

export function toAnswerEntry(key: string, { value, share }: Remembered): LedgerEntry {
  // JSON has no infinity, which a weighted sum can reach.
  return { query: key, share, answer: typeof value === 'number' && !Number.isFinite(value) ? String(value) : value }
}

/** Reads what `toAnswerEntry` wrote. It gives undefined for anything else. */
export function fromAnswerEntry({ query, share, answer }: LedgerEntry): [key: string, answer: Remembered] | undefined {
  const value = answer === 'Infinity' || answer === '-Infinity' ? Number(answer) : answer
  const isValue = typeof value === 'number' || (Array.isArray(value) && value.every(Number.isFinite))
  const isShare = share === undefined || (typeof share === 'number' && share > 0)
  return typeof query === 'string' && isValue && isShare ? [query, { value, share }] : undefined
}
