import { expect } from 'vitest'

/** Matches a `LaplaceError` with this code, and a message that holds this text or pattern. */
export function laplaceError(code, message = /./) {
  return expect.objectContaining({
    code,
    message: typeof message === 'string' ? expect.stringContaining(message) : expect.stringMatching(message),
  })
}
