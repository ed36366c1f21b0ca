/** Why a call failed. Codes are stable; messages are not. */
export type ErrorCode =
  /** An option is missing, has the wrong type, is out of range, or cannot go with another. */
  | 'INVALID_OPTION'
  /** An option has a name that is not known, as when it is misspelt. */
  | 'UNKNOWN_OPTION'
  /** The scale of the noise, sensitivity/ε, is too small or too large to be drawn exactly. */
  | 'SCALE_OUT_OF_RANGE'
  /** The data is not of a type or a shape that the call takes. */
  | 'INVALID_INPUT'
  /** A value in the data cannot be used, such as NaN, or a fraction where an integer is needed. */
  | 'INVALID_VALUE'
  /** `out` has the wrong type or length, or partly overlaps the input. */
  | 'INVALID_OUTPUT'
  /** An array's buffer was transferred away, as by `postMessage`. */
  | 'DETACHED_BUFFER'
  /** The job is past a stated limit of size, or there is no room for its result. */
  | 'LIMIT_EXCEEDED'
  /** There is no secure generator, or the source of random bytes threw or did not fill its buffer. */
  | 'ENTROPY_FAILED'
  /** The `'wasm'` back end was asked for, and cannot run here. */
  | 'BACKEND_UNAVAILABLE'
  /** The call's `signal` fired. The error's `name` is then `'AbortError'`. */
  | 'ABORTED'
  /** A query, or the list of queries, is malformed. */
  | 'INVALID_QUERY'
  /** The charge does not fit in what is left of the budget, so nothing was released. */
  | 'BUDGET_EXCEEDED'
  /** A charge with this `id` was made before, so a retried job cannot publish the same figures twice. */
  | 'ALREADY_SPENT'
  /** The ledger is empty, cut short, edited or not a ledger, or was removed while in use. */
  | 'LEDGER_DAMAGED'
  /** The ledger or the account was started with other settings. */
  | 'LEDGER_MISMATCH'
  /** Another process or another owner holds the ledger, or something else wrote to it. */
  | 'LEDGER_IN_USE'
  /** A charge came after the ledger was closed. */
  | 'LEDGER_CLOSED'
  /** A file or a store could not be read or written, as when it is absent or the disk is full. */
  | 'IO_FAILED'
  /** The data has no column of a name that the options give. */
  | 'MISSING_COLUMN'
  /** The histogram has been released or is being released. Each one is released only once. */
  | 'ALREADY_RELEASED'
  /** What was given as a stored release is not one, or is damaged. */
  | 'INVALID_RELEASE'
  /** A ledger or a stored release has a version of its format that this package cannot read. */
  | 'UNSUPPORTED_VERSION'
  /** A file cannot be read as a table: it is damaged or of another format, or a column's name is repeated. */
  | 'INVALID_FILE'
  /** The SQL engine failed, or its result was not whole, so nothing was released. */
  | 'ENGINE_FAILED'
  /** An optional package that the job needs is absent, fails to load, or is of an unsupported version. */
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
