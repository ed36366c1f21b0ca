// SQL that every dialect spells alike. Users' text enters a query through `identifier` and `textLiteral` only.
import { LaplaceError } from '../base/errors.js'

/** UTF-8 cannot hold a lone surrogate, so a client would send U+FFFD in its place, and that is another name or key. */
export function isWellFormed(text: string): boolean {
  return !/\p{Surrogate}/u.test(text)
}

export function identifier(name: string): string {
  if (name === '' || name.includes('\0') || !isWellFormed(name)) {
    const message = `${JSON.stringify(name)} cannot name a table or a column: it is empty, or holds a NUL or half a character.`
    throw new LaplaceError('INVALID_OPTION', message)
  }
  return `"${name.replaceAll('"', '""')}"`
}

/** A backslash is an ordinary character in both dialects. A NUL would end the query in DuckDB, so it is spelled out. */
export function textLiteral(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`
  return text.includes('\0') ? `(${quoted.replaceAll('\0', "' || chr(0) || '")})` : quoted
}

/** Without an exponent, an engine would read the number as a decimal. */
export function doubleLiteral(value: number): string {
  return value.toExponential()
}

export type Branch = readonly [condition: string, result: string]

/** A CASE expression, which is NULL if no branch holds and there is no `otherwise`. */
export function firstOf(branches: readonly Branch[], otherwise?: string): string {
  const lines = branches.map(([condition, result]) => `WHEN ${condition} THEN ${result}`)
  if (otherwise !== undefined) lines.push(`ELSE ${otherwise}`)
  return branches.length === 1 ? `CASE ${lines.join(' ')} END` : `CASE\n${indent(lines.join('\n'))}\nEND`
}

export function indent(text: string): string {
  // A line break between quotes is part of a name or a key.
  return `  ${text.replace(/"[^"]*"|'[^']*'|\n/g, (part) => (part === '\n' ? '\n  ' : part))}`
}

/** Expressions by the names that they are given. */
export type Outputs = Readonly<Record<string, string>>

/** Outputs that pass columns on as they are. */
export function carried(names: readonly string[]): Outputs {
  return Object.fromEntries(names.map((name) => [name, name]))
}

/**
 * A chain of steps, each of which reads the one before it once. Engines inline a step wherever it is named, so one that
 * was named twice could give two different sets of rows, and a cap worked out on one would not hold for the other.
 */
export class Chain {
  readonly #steps: { readonly name: string; readonly select: string }[] = []
  #last: string

  constructor(source: string) {
    this.#last = source
  }

  /** Adds a step. `clauses` follow its FROM. */
  step(name: string, outputs: Outputs, ...clauses: string[]): void {
    this.#steps.push({ name: `dp_${name}`, select: this.#select(outputs, clauses) })
    this.#last = `dp_${name}`
  }

  /** The whole query, with this as its last step. */
  finish(outputs: Outputs, ...clauses: string[]): string {
    const steps = this.#steps.map(({ name, select }) => `${name} AS (\n${indent(select)}\n)`)
    return `WITH ${steps.join(',\n')}\n${this.#select(outputs, clauses)}`
  }

  #select(outputs: Outputs, clauses: readonly string[]): string {
    const list = Object.entries(outputs).map(([name, value]) => (name === value ? name : `${value} AS ${name}`))
    const line = list.join(', ') || '1 AS one'
    const select = line.length < 100 && !line.includes('\n') ? `SELECT ${line}` : `SELECT\n${indent(list.join(',\n'))}`
    return [select, `FROM ${this.#last}`, ...clauses].join('\n')
  }
}
