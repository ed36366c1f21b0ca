import type { Entropy } from './base/entropy.js'
import { invalidOption } from './base/options.js'

export { checkBudgetStore } from './budget/check-store.js'
export { memoryStore } from './budget/stores/memory.js'
export { evaluate } from './evaluate/evaluate.js'
export type { ErrorSize, EvaluateOptions, MeasureErrors, StandIn, TableErrors, Trial } from './evaluate/types.js'

/**
 * A repeatable `entropy` source for tests. **It gives no privacy**: whoever guesses the seed can remove the noise.
 * Results repeat within one version and one back end only.
 */
export function insecureSeededEntropy(seed: number | bigint | string): Entropy {
  if (typeof seed !== 'string' && typeof seed !== 'bigint' && !Number.isFinite(seed)) {
    throw invalidOption('seed', 'a finite number, a bigint or a string', seed)
  }
  // Chris Doty-Humphrey's sfc32 generator, with the seed's text stirred into its state.
  const state = Int32Array.of(0x243f6a88, 0x13198a2e, 0x299f31d0, 1)
  const nextWord = (): number => {
    const word = (state[0] + state[1] + state[3]++) | 0
    state[0] = state[1] ^ (state[1] >>> 9)
    state[1] = state[2] + (state[2] << 3)
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + word
    return word
  }
  for (const character of `${seed}.`) {
    state[0] ^= character.codePointAt(0) ?? 0
    for (let round = 0; round < 12; round++) nextWord()
  }
  return (bytes) => {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
    const wholeWords = bytes.length - (bytes.length % 4)
    for (let at = 0; at < wholeWords; at += 4) view.setInt32(at, nextWord(), true)
    for (let at = wholeWords; at < bytes.length; at++) bytes[at] = nextWord()
  }
}
