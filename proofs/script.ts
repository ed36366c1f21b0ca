// Reads a proof script's directives, and fills in its constants. proofs/README.md describes the directives.
import { readFileSync } from 'node:fs'
import { toDyadic } from '../src/exact/dyadic.js'
import { evaluate, type Hole, holesOf } from './source.js'

/** A Gappa or Sollya script, with `$name` in place of each constant. */
export interface Script {
  readonly path: string
  readonly text: string
  /** The runs of source lines that it models. */
  readonly quotations: readonly string[][]
  /** The bounds that it proves for other scripts to assume. */
  readonly bounds: ReadonlyMap<string, number>
  /** It is run once with each of these sets of constants. */
  readonly cases: readonly Record<string, number>[]
  /** Changes to the source that it must refuse: a constant, and what to multiply it by. */
  readonly faults: readonly { name: string; factor: string }[]
}

export function readScript(path: string): Script {
  const text = readFileSync(path, 'utf8')
  const directives = (pattern: RegExp): string[][] => [...text.matchAll(pattern)].map((match) => match.slice(1))
  return {
    path,
    text,
    quotations: directives(/((?:^#\|.*\n)+)/gm).map(([block]) =>
      block
        .trimEnd()
        .replace(/^#\| ?/gm, '')
        .split('\n'),
    ),
    bounds: new Map(directives(/^#bound (\w+) = (.+)/gm).map(([name, value]) => [name, evaluate(value, '')])),
    cases: directives(/^#each (\w+) from (\d+) to (\d+)/gm).reduce<Record<string, number>[]>(
      (cases, [name, from, to]) =>
        cases.flatMap((known) =>
          Array.from({ length: +to - +from + 1 }, (_, at) => ({ ...known, [name]: +from + at })),
        ),
      [{}],
    ),
    faults: directives(/^#refuses (\w+) \* (.+)/gm).map(([name, factor]) => ({ name, factor })),
  }
}

/** The one value of `$name`. Twins in WebAssembly and JavaScript share a name, and so must agree. */
function constantOf(name: string, scripts: readonly Script[], source: string): number {
  const values = new Set([
    ...scripts.flatMap(({ bounds }) => bounds.get(name) ?? []),
    ...holesNamed(name, scripts, source).map(({ value }) => value),
  ])
  if (values.size !== 1) throw new Error(`$${name} must have one value, but has [${[...values].join(', ')}].`)
  return [...values][0]
}

function holesNamed(name: string, scripts: readonly Script[], source: string): Hole[] {
  return scripts
    .flatMap(({ quotations }) => quotations)
    .filter((lines) => lines.some((line) => new RegExp(`\\$${name}\\b`).test(line)))
    .flatMap((lines) => holesOf(lines, source))
    .filter((hole) => hole.name === name)
}

/** The prover's input for each case. Constants are written in binary, so that nothing is rounded on the way. */
export function inputsOf(script: Script, scripts: readonly Script[], source: string): string[] {
  for (const { name } of script.quotations.flatMap((lines) => holesOf(lines, source))) constantOf(name, scripts, source)
  const known: Record<string, number> = {}
  return script.cases.map((constants) =>
    script.text.replace(/^#.*/gm, '').replace(/\$(\w+)/g, (_, name: string) => {
      known[name] ??= constants[name] ?? constantOf(name, scripts, source)
      const { mantissa, exponent } = toDyadic(constants[name] ?? known[name])
      return `${mantissa}b${exponent}`
    }),
  )
}

/** The source with a constant multiplied by `factor` wherever it is quoted. */
export function withFault(name: string, factor: string, scripts: readonly Script[], source: string): string {
  const holes = holesNamed(name, scripts, source).sort((a, b) => b.start - a.start)
  if (holes.length === 0) throw new Error(`No quotation has $${name}.`)
  return holes.reduce(
    (text, { value, start, end }) => text.slice(0, start) + value * evaluate(factor, '') + text.slice(end),
    source,
  )
}
