import type { Reading } from './reading.js'

/** One way to settle a question about the file. */
export interface Answer {
  readonly label: string
  readonly reading: Reading
}

/** A fault in plain words, or a question if it has answers. */
export interface ProblemFields {
  /** It quotes no value from the file. */
  readonly message: string
  /** The lines that the question is about. */
  readonly lines?: readonly NumberedLine[]
  readonly answers?: readonly Answer[]
}

export interface NumberedLine {
  readonly line: number
  readonly text: string
}

export class Problem extends Error {
  constructor(readonly fields: ProblemFields) {
    super(fields.message)
  }
}

export const fieldsOf = (error: unknown): ProblemFields =>
  error instanceof Problem ? error.fields : { message: (error as Error).message }
