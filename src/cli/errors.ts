import { getSystemErrorMap } from 'node:util'
import { LaplaceError, messageOf } from '../base/errors.js'

/** The error for a wrong command line, which ends with status 2. */
export function usageError(message: string): LaplaceError {
  return new LaplaceError('INVALID_OPTION', message)
}

/** Puts a failed system call in words. `action` is such as "read events.csv". */
export function ioError(action: string, cause: unknown): LaplaceError {
  if (cause instanceof LaplaceError) return cause
  const reason = getSystemErrorMap().get((cause as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(cause)
  return new LaplaceError('IO_FAILED', `Cannot ${action}: ${reason}.`, { cause })
}

/** Gives a handler for the failed import of an optional package. `user` is what needs it. */
export function missingPackage(name: string, user: string): (cause: NodeJS.ErrnoException) => never {
  return (cause) => {
    const isAbsent = cause.code === 'ERR_MODULE_NOT_FOUND'
    const fault = isAbsent ? 'which is not installed' : `which failed to load (${messageOf(cause).split('\n')[0]})`
    const remedy = `Install it beside laplace-dp, with -g if that is global: npm install ${name}`
    throw new LaplaceError('MISSING_DEPENDENCY', `${user} needs a package ${fault}. ${remedy}`, { cause })
  }
}

const USAGE_CODES = ['INVALID_OPTION', 'UNKNOWN_OPTION', 'SCALE_OUT_OF_RANGE']

export function exitStatusOf(error: unknown): number {
  return error instanceof LaplaceError && USAGE_CODES.includes(error.code) ? 2 : 1
}
