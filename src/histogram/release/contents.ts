// What a result was made from, for the command, which writes more of it than the public members give. None is secret.
import type { Plan } from '../plan/plan.js'
import type { NoisyTable } from './noisy-cells.js'

export interface Contents {
  readonly plan: Plan
  readonly tables: readonly NoisyTable[]
  /** What `toJSON` gives, with no limit on its size, and with typed arrays for the lists of values. */
  json(): object
}

const contents = /* @__PURE__ */ new WeakMap<object, Contents>()

export function keepContents<Result extends object>(result: Result, madeFrom: Contents): Result {
  contents.set(result, madeFrom)
  return result
}

/** Of a result that this copy of the package made. */
export function contentsOf(result: object): Contents {
  return contents.get(result) as Contents
}

/** Adds `members` to `target`, and freezes it. Descriptors are copied, so that getters stay lazy. */
export function frozenWith<Target extends object, Members extends object>(
  target: Target,
  members: Members,
): Target & Members {
  return Object.freeze(Object.defineProperties(target, Object.getOwnPropertyDescriptors(members))) as Target & Members
}
