import { getSystemErrorMap } from 'node:util'
import { LaplaceError, messageOf } from '../base/errors.js'

export { invalidFile, usageError } from '../table/errors.js'

/** Puts a failed system call in words. `action` is such as "read events.csv". */
export function ioError(action: string, cause: unknown): LaplaceError {
  if (cause instanceof LaplaceError) return cause
  const reason = getSystemErrorMap().get((cause as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(cause)
  return new LaplaceError('IO_FAILED', `Cannot ${action}: ${reason}.`, { cause })
}

const USAGE_CODES = ['INVALID_OPTION', 'UNKNOWN_OPTION', 'SCALE_OUT_OF_RANGE']

export function exitStatusOf(error: unknown): number {
  return error instanceof LaplaceError && USAGE_CODES.includes(error.code) ? 2 : 1
}
