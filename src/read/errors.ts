import { LaplaceError, messageOf } from '../base/errors.js'

/** The most that a line may hold, in bytes, and a row that spans lines, in characters. */
export const MAX_ROW_LENGTH: number = 4 * 2 ** 20
export const MAX_ROW_IN_WORDS = '4 MiB'

export function invalidFile(message: string, cause?: unknown): LaplaceError {
  return new LaplaceError('INVALID_FILE', message, { cause })
}

export function pastLimit(message: string): LaplaceError {
  return new LaplaceError('LIMIT_EXCEEDED', message)
}

export function cannotRead(name: string, cause: unknown): LaplaceError {
  if (cause instanceof LaplaceError) return cause
  // Node writes "ENOENT: no such file or directory, open 'a.csv'".
  const reason = /^E[A-Z]+: ([^,]+),/.exec(messageOf(cause))?.[1] ?? messageOf(cause)
  return new LaplaceError('IO_FAILED', `Cannot read ${name}: ${reason}.`, { cause })
}
