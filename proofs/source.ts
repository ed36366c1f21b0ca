// Finds the lines that a script quotes in the product's source, and reads constants out of them.
import { readdirSync, readFileSync } from 'node:fs'
import { runInNewContext } from 'node:vm'

const FOLDERS = ['assembly', 'src/kernel', 'src/exact', 'src/noise']

/** A hole takes a product of numbers and names. A sum could bind to its neighbours, and so change the formula. */
const FACTOR = String.raw`-?(?:[\d.]+e-\d+|[\w.]+)`
const HOLE = String.raw`(${FACTOR}(?: \*\*? ${FACTOR})*?)`

/** A constant that a quotation's `$name` stands for, and where in the source it is written. */
export interface Hole {
  readonly name: string
  readonly value: number
  readonly start: number
  readonly end: number
}

/** All the code that proofs may quote, as one text with no comments. */
export function readSource(): string {
  return FOLDERS.flatMap((folder) => filesIn(folder, /(?<!\.generated)\.ts$/))
    .map((path) => readFileSync(path, 'utf8'))
    .join('\n')
    .replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, '')
}

/** The paths under a folder that match, in a fixed order. */
export function filesIn(folder: string, pattern: RegExp): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  return names.flatMap((name) => (pattern.test(name) ? `${folder}/${name}` : [])).sort()
}

/** Every place where these whole lines stand one after another, however they are spaced. */
export function occurrences(lines: readonly string[], source: string): RegExpExecArray[] {
  const tokens = lines.join(' ').match(/\$?\w+|\S/g) ?? []
  const parts = tokens.map((token) => (token.startsWith('$') ? HOLE : token.replace(/\W/, '\\$&')))
  return [...source.matchAll(new RegExp(`^ *${parts.join('\\s*')} *$`, 'dgm'))]
}

/** The constants in a quotation. It throws unless the source has the quoted lines exactly once. */
export function holesOf(lines: readonly string[], source: string): Hole[] {
  const found = occurrences(lines, source)
  if (found.length > 1) throw new Error(`Quote more lines, since the source has these twice:\n${lines.join('\n')}`)
  if (found.length === 0) {
    const changed = lines.find((_, at) => occurrences(lines.slice(0, at + 1), source).length === 0)
    throw new Error(
      `The source has changed at or just before this line. Update the quotation and its model:\n${changed}`,
    )
  }
  const [match] = found
  return (lines.join(' ').match(/\$\w+/g) ?? []).map((hole, at) => {
    const [start, end] = match.indices?.[at + 1] ?? []
    if (start === undefined || end === undefined) throw new Error(`${hole} matches nothing.`)
    return { name: hole.slice(1), value: evaluate(match[at + 1], source), start, end }
  })
}

/** The value of a constant expression, in which upper-case names are the source's own constants. */
export function evaluate(expression: string, source: string): number {
  const written = expression.replace(/(?<![.\w])[A-Z][A-Z\d_]+\b/g, (name) => {
    const definitions = [...source.matchAll(new RegExp(`\\bconst ${name}(?:: \\w+)? = (.+)`, 'g'))]
    const values = new Set(definitions.map(([, definition]) => evaluate(definition, source)))
    if (values.size !== 1) throw new Error(`The source gives ${name} ${values.size} values, and must give it one.`)
    return `(${[...values][0]})`
  })
  const value: unknown = runInNewContext(written)
  if (typeof value !== 'number' || !Number.isFinite(value)) throw new Error(`${expression} is not a finite number.`)
  return value
}
