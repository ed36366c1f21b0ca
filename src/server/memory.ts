// The answers that a server remembers, in memory and in its ledger.
import { LaplaceError } from '../base/errors.js'
import type { LedgerEntry } from '../budget/entries.js'
import type { CheckedQuery } from '../sensitivity/queries.js'

/** A key is one string, and this many numbers keep it within what every engine allows. */
const MAX_KEY_NUMBERS = 2 ** 24
/** V8's limit on the size of a Map. */
const MAX_PIECES = 2 ** 24
/** V8 hashes a string of over 16,383 characters by its length alone, so a key is looked up in pieces of this length. */
const PIECE_LENGTH = 8192
/** The most characters that JSON takes for a number, with its comma. */
const NUMBER_LENGTH = 26

/** A value that was released, and the ε of its own that its query had, if any. */
export interface Remembered {
  readonly value: number | readonly number[]
  readonly share: number | undefined
}

/** The answers that a server has released, by query. It holds released values only, and never noise. */
export class Memory {
  /** A trie of keys: from the number of a node and the next piece, to the number of the next node. The root is 0. */
  readonly #nodes = new Map<string, number>()
  readonly #answers = new Map<number, Remembered>()

  get(key: string): Remembered | undefined {
    let node: number | undefined = 0
    for (let at = 0; at < key.length; at += PIECE_LENGTH) {
      node = this.#nodes.get(edgeOf(node, key, at))
      if (node === undefined) return undefined
    }
    return this.#answers.get(node)
  }

  set(key: string, answer: Remembered): void {
    let node = 0
    for (let at = 0; at < key.length; at += PIECE_LENGTH) {
      const edge = edgeOf(node, key, at)
      node = this.#nodes.get(edge) ?? this.#nodes.size + 1
      this.#nodes.set(edge, node)
    }
    this.#answers.set(node, answer)
  }

  /** Called before the charge, so that no answer is paid for and then lost for want of room. */
  checkRoomFor(key: string): void {
    if (this.#nodes.size + key.length / PIECE_LENGTH <= MAX_PIECES) return
    throw new LaplaceError('LIMIT_EXCEEDED', 'A server remembers 2^24 answers at most, and this one is full.')
  }
}

function edgeOf(node: number, key: string, at: number): string {
  return `${node} ${key.slice(at, at + PIECE_LENGTH)}`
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

/** What a charge's entry holds as `remembered`. */
export function storedAnswer(key: string, { value, share }: Remembered): LedgerEntry {
  // JSON has no infinity, which a weighted sum can reach.
  const answer = typeof value === 'number' && !Number.isFinite(value) ? String(value) : value
  // A write that fails costs nothing, so whether the entry fits on the disk must not depend on the answer's digits.
  const longest = NUMBER_LENGTH * (typeof value === 'number' ? 1 : value.length) + 2
  return { query: key, share, answer, padding: ' '.repeat(longest - JSON.stringify(answer).length) }
}

/** Reads what `storedAnswer` gave. It gives undefined for anything else. */
export function readAnswer(stored: unknown): [key: string, answer: Remembered] | undefined {
  const { query, share, answer } = (stored ?? {}) as LedgerEntry
  const value = answer === 'Infinity' || answer === '-Infinity' ? Number(answer) : answer
  const isValue = typeof value === 'number' || (Array.isArray(value) && value.every(Number.isFinite))
  const isShare = share === undefined || (typeof share === 'number' && share > 0)
  return typeof query === 'string' && isValue && isShare ? [query, { value, share }] : undefined
}
