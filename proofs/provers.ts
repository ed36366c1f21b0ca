// Runs Gappa and Sollya, and tells a claim that they refuse from a script that they cannot read.
import { spawnSync } from 'node:child_process'

/** What a prover said of a claim that it could not prove, or undefined if it proved them all. */
export type Refusal = string | undefined

/** The provers that are not installed. */
export function missingProvers(): string[] {
  return ['gappa', 'sollya'].filter((program) => spawnSync(program, ['--version']).error !== undefined)
}

function run(program: string, flags: string[], input: string): { status: number | null; output: string } {
  const { status, stdout, stderr, error } = spawnSync(program, flags, { input, encoding: 'utf8', timeout: 120_000 })
  if (error) throw error
  return { status, output: (stdout + stderr).trim() }
}

function gappa(input: string): Refusal {
  const { status, output } = run('gappa', ['-Eprecision=120', '-Edichotomy=12', '-Eno-auto-dichotomy'], input)
  // Gappa only warns of a rewriting hint that is no identity, and then trusts it. So a proof must be silent.
  if (status === 0 && output === '') return undefined
  if (output.includes('some properties were not satisfied') && !/not trivially equal/.test(output)) return output
  throw new Error(output)
}

function sollya(input: string): Refusal {
  // Sollya's exit status says nothing of the claims, so each prints its own verdict.
  const claim =
    'procedure claim(found, bound) { if sup(abs(found)) <= bound then print("proved") else print("refused:", found, "is not within", bound); };'
  const { output } = run('sollya', [], `prec = 120!; verbosity = 0!; ${claim}\n${input}\nquit;\n`)
  const verdicts = output.split('\n')
  const claims = input.match(/^claim\(/gm)?.length
  if (verdicts.length !== claims || !verdicts.every((line) => /^(proved|refused: \[[-\d])/.test(line)))
    throw new Error(output)
  return verdicts.find((line) => line !== 'proved')
}

/** Proves each input with the tool that the script's name calls for, up to the first that is refused. */
export function firstRefusal(path: string, inputs: readonly string[]): Refusal {
  for (const [at, input] of inputs.entries()) {
    const refusal = path.endsWith('.sollya') ? sollya(input) : gappa(input)
    if (refusal !== undefined) return `Case ${at + 1} of ${inputs.length}: ${refusal}`
  }
  return undefined
}
