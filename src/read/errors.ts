import { LaplaceError } from '../base/errors.js'

/** The settings are wrong, whatever the data holds. It ends the command with exit status 2. */
export function usageError(message: string): LaplaceError {
  return new LaplaceError('INVALID_OPTION', message)
}

export function invalidFile(message: string, cause?: unknown): LaplaceError {
  return new LaplaceError('INVALID_FILE', message, { cause })
}

export function pastLimit(message: string): LaplaceError {
  return new LaplaceError('LIMIT_EXCEEDED', message)
}
