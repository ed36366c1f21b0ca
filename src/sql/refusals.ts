// Rows that `histogram` would refuse make the engine fail. Its message then tells which refusal it was.
import { LaplaceError, messageOf } from '../base/errors.js'
import type { Dialect } from './dialect.js'
import { textLiteral } from './syntax.js'

/** A fault in some row of a column. The parts of its message stand apart, for callers that word the remedy their way. */
export class ColumnError extends LaplaceError {
  /** A sentence that names the column, and quotes no value. */
  readonly fault: string
  /** Whether `missing: 'skip'` would have left the row out. */
  readonly isMissing: boolean

  constructor({ fault, isMissing }: Refusal, cause: unknown) {
    super('INVALID_VALUE', `${fault}${isMissing ? " To leave such rows out, pass missing: 'skip'." : ''}`, { cause })
    this.fault = fault
    this.isMissing = isMissing
  }
}

type Refusal = Pick<ColumnError, 'fault' | 'isMissing'>

/** The refusals that one query may raise. */
export class Refusals {
  readonly #refusals: Refusal[] = []

  /** `name` is a word that tells them from the refusals of a view under the query. */
  constructor(
    private readonly dialect: Dialect,
    private readonly name = 'refusal',
  ) {}

  /** An expression that ends the query. `problem` finishes a sentence about the column. */
  raise(column: string, problem: string, isMissing = false): string {
    const number = this.#refusals.push({ fault: `The column ${JSON.stringify(column)} ${problem}`, isMissing })
    // In two pieces, so that a message which only quotes the query is not taken for it.
    return this.dialect.fail(`'laplace-dp ' || ${textLiteral(`${this.name} ${number}: a column ${problem}`)}`)
  }

  /** The error to throw for whatever the user's client threw. */
  explain(thrown: unknown): LaplaceError {
    const message = messageOf(thrown)
    const refusal = this.#refusals[Number(message.match(`laplace-dp ${this.name} (\\d+):`)?.[1]) - 1]
    if (refusal !== undefined) return new ColumnError(refusal, thrown)
    return new LaplaceError('ENGINE_FAILED', `The query failed, so nothing was released: ${message}`, { cause: thrown })
  }
}
