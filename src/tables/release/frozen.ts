/** Adds `members` to `target`, and freezes it. Descriptors are copied, so that getters stay lazy. */
export function frozenWith<Target extends object, Members extends object>(
  target: Target,
  members: Members,
): Target & Members {
  return Object.freeze(Object.defineProperties(target, Object.getOwnPropertyDescriptors(members))) as Target & Members
}
