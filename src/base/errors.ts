/** Why a call failed. Codes are stable; messages are not. */
export type ErrorCode =
  | 'INVALID_OPTION'
  | 'UNKNOWN_OPTION'
  | 'SCALE_OUT_OF_RANGE'
  | 'INVALID_INPUT'
  | 'INVALID_VALUE'
  | 'INVALID_OUTPUT'
  | 'DETACHED_BUFFER'
  | 'LIMIT_EXCEEDED'
  | 'ENTROPY_FAILED'
  | 'BACKEND_UNAVAILABLE'
  | 'ABORTED'
  | 'INVALID_QUERY'
  | 'BUDGET_EXCEEDED'
  | 'ALREADY_SPENT'
  | 'LEDGER_DAMAGED'
  | 'LEDGER_MISMATCH'
  | 'LEDGER_IN_USE'
  | 'LEDGER_CLOSED'
  | 'IO_FAILED'
  | 'MISSING_COLUMN'
  | 'ALREADY_RELEASED'
  | 'INVALID_RELEASE'
  | 'UNSUPPORTED_VERSION'
  | 'INVALID_FILE'
  | 'ENGINE_FAILED'
  | 'MISSING_DEPENDENCY'

/**
 * Every error that this package throws. One about the data names a position and never a value, but it is still for the
 * data's holder alone: do not show it to those who get the release.
 */
export class LaplaceError extends Error {
  /** The cause, for programs. */
  readonly code: ErrorCode

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options)
    // Callers of abortable platform functions test for this name.
    this.name = code === 'ABORTED' ? 'AbortError' : 'LaplaceError'
    this.code = code
  }
}

/** The message of anything that was thrown, from any realm. */
export function messageOf(thrown: unknown): string {
  const message = (thrown as { message?: unknown } | null | undefined)?.message
  return typeof message === 'string' ? message : String(thrown)
}
