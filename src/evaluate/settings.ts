// From a plan and the settings to vary, to a plan for each combination. No data is needed.
import { describeType, nearestName } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'
import { checkOptions, conflict, invalidOption, wholeNumber } from '../base/options.js'
import type { ReportFields } from '../tables/options.js'
import type { Plan } from '../tables/plan/plan.js'
import { planReport, REPORT_OPTIONS } from '../tables/plan/report-plan.js'
import type { EvaluateOptions } from './types.js'

export const DEFAULT_RUNS = 20
const MOST_COMBINATIONS = 200
const MOST_RELEASES = 100_000
/** Several numbers are kept for each cell of each measure, whether or not it has rows. */
const MOST_VALUES = 2 ** 24

export interface Candidate {
  readonly settings: Readonly<Record<string, unknown>>
  readonly plan: Plan
}

export interface Experiment {
  readonly runs: number
  /** The last path varies fastest. */
  readonly candidates: readonly Candidate[]
}

export function planExperiment(base: object, options: EvaluateOptions): Experiment {
  checkOptions('evaluate', options, ['runs', 'vary'])
  checkOptions('the plan', base, REPORT_OPTIONS)
  const { runs = DEFAULT_RUNS, vary = {} } = options
  wholeNumber('runs', runs, 1)
  if (describeType(vary) !== 'an object')
    throw invalidOption('vary', 'an object such as { maxContributions: [1, 3] }', vary)
  let count = 1
  for (const [path, values] of Object.entries(vary)) {
    if (!Array.isArray(values) || values.length === 0)
      throw invalidOption(`vary's ${path}`, 'a list of one or more values', values)
    if (!path.includes('.') && !REPORT_OPTIONS.includes(path)) {
      const nearest = nearestName(path, REPORT_OPTIONS)
      const hint = nearest
        ? `Did you mean "${nearest}"?`
        : `For a measure's, write tables.TABLE.measures.MEASURE.${path}.`
      throw new LaplaceError('UNKNOWN_OPTION', `vary names ${path}, but a plan has no such option. ${hint}`)
    }
    count *= values.length
  }
  if (count > MOST_COMBINATIONS) {
    throw tooMuch(
      `vary makes ${count} combinations, but the limit is ${MOST_COMBINATIONS}. Vary fewer settings at once.`,
    )
  }
  if (count * runs > MOST_RELEASES) {
    throw tooMuch(`That is ${count * runs} releases in all, but the limit is ${MOST_RELEASES}. Use fewer runs.`)
  }
  let combinations: Record<string, unknown>[] = [{}]
  for (const [path, values] of Object.entries(vary)) {
    combinations = combinations.flatMap((settings) => values.map((value) => ({ ...settings, [path]: value })))
  }
  return { runs, candidates: combinations.map((settings) => ({ settings, plan: planWith(base, settings) })) }
}

function planWith(base: object, settings: Candidate['settings']): Plan {
  const options = Object.entries(settings).reduce(
    (plan, [path, value]) => withSetting(plan, path, value),
    base,
  ) as ReportFields
  if (options.budget !== undefined)
    throw conflict('evaluate charges nothing and is not private, so its plan takes no budget.')
  const plan = planReport(options, 'the plan')
  const values = plan.tables.reduce(
    (all, { domain, measures }) => all + (domain.isDense ? domain.size * measures.length : 0),
    0,
  )
  if (values <= MOST_VALUES) return plan
  throw tooMuch(
    `The plan has ${values} values in its public cells, but evaluate takes ${MOST_VALUES} at most. Evaluate fewer keys.`,
  )
}

/** A copy with one setting replaced or added. A name may hold dots, so the longest one that fits is followed. */
function withSetting(holder: object, path: string, value: unknown, before = ''): object {
  if (Object.hasOwn(holder, path) || !path.includes('.')) return { ...holder, [path]: value }
  const inner = Object.entries(holder).filter(([, own]) => describeType(own) === 'an object')
  const [found] = inner.filter(([name]) => path.startsWith(`${name}.`)).sort(([a], [b]) => b.length - a.length)
  if (found === undefined) {
    const [first] = path.split('.')
    const nearest = nearestName(
      first,
      inner.map(([name]) => name),
    )
    throw conflict(
      `vary names ${before}${path}, but the plan has no object at ${before}${first}.${nearest ? ` Did you mean "${nearest}"?` : ''}`,
    )
  }
  const [name, own] = found
  return { ...holder, [name]: withSetting(own, path.slice(name.length + 1), value, `${before}${name}.`) }
}

function tooMuch(message: string): LaplaceError {
  return new LaplaceError('LIMIT_EXCEEDED', message)
}
