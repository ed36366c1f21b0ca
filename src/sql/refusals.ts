// Rows that `histogram` would refuse make the engine fail. Its message then tells which refusal it was.
import { LaplaceError, messageOf } from '../base/errors.js'
import type { Dialect } from './dialect.js'
import { textLiteral } from './syntax.js'

/** The refusals that one query may raise. */
export class Refusals {
  /** The message of each. */
  readonly #messages: string[] = []

  constructor(private readonly dialect: Dialect) {}

  /** An expression that ends the query. `problem` finishes a sentence about the column. */
  raise(column: string, problem: string, isMissing = false): string {
    const remedy = isMissing ? " To leave such rows out, pass missing: 'skip'." : ''
    const number = this.#messages.push(`The column ${JSON.stringify(column)} ${problem}${remedy}`)
    // In two pieces, so that a message which only quotes the query is not taken for it.
    return this.dialect.fail(`'laplace-dp ' || ${textLiteral(`refusal ${number}: a column ${problem}`)}`)
  }

  /** The error to throw for whatever the user's client threw. */
  explain(thrown: unknown): LaplaceError {
    const message = messageOf(thrown)
    const refusal = this.#messages[Number(/laplace-dp refusal (\d+):/.exec(message)?.[1]) - 1]
    if (refusal !== undefined) return new LaplaceError('INVALID_VALUE', refusal, { cause: thrown })
    return new LaplaceError('ENGINE_FAILED', `The query failed, so nothing was released: ${message}`, { cause: thrown })
  }
}
