// Trials as rows of text, a group for each measure, for the terminal and for the page.
import type { MeasureErrors, Trial } from '../../evaluate/types.js'
import type { Line } from '../../write/in-words.js'
import { counted, figure } from '../../write/text.js'

export const STEPS = ['cap', 'clipping', 'threshold', 'noise'] as const

const OF_ONE_MEASURE = /^tables\..+\.measures\..+\.(lower|upper|maxTotal|step)$/

export interface Outcome extends MeasureErrors {
  readonly settings: Trial['settings']
  readonly keysShown: number
}

export interface Finding {
  /** The table and the measure. */
  readonly title: string
  /** What the paths of its own settings start with. */
  readonly prefix: string
  readonly outcomes: readonly Outcome[]
  /** The steps that cost anything in some trial. */
  readonly steps: readonly (typeof STEPS)[number][]
}

export function findingsOf(trials: readonly Trial[]): Finding[] {
  const groups = new Map<string, { prefix: string; outcomes: Outcome[] }>()
  for (const { settings, tables } of trials) {
    for (const [table, { keysShown, measures }] of Object.entries(tables)) {
      for (const [measure, errors] of Object.entries(measures)) {
        const title = `${table}: ${measure}`
        const outcomes = [...(groups.get(title)?.outcomes ?? []), { ...errors, settings, keysShown }]
        groups.set(title, { prefix: `tables.${table}.measures.${measure}.`, outcomes })
      }
    }
  }
  return Array.from(groups, ([title, { prefix, outcomes }]) => ({
    title,
    prefix,
    outcomes,
    steps: STEPS.filter((step) => step === 'noise' || outcomes.some(({ costs }) => costs[step].rmse > 0)),
  }))
}

export function valueText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value)
}

/** As the plan's file would have them. */
export function settingsText(settings: Trial['settings']): string {
  return Object.entries(settings)
    .map(([path, value]) => `${path} = ${JSON.stringify(value)}`)
    .join(', ')
}

const amount = (value: number): string => (Number.isFinite(value) ? figure(value) : '-')
const percent = (share: number): string =>
  Number.isFinite(share) ? `${figure(Number((100 * share).toPrecision(share < 0.1 ? 2 : 3)))}%` : '-'

/** The heading, and then a row for each outcome. The settings come first. */
export function gridOf({ outcomes, steps }: Finding): string[][] {
  const paths = Object.keys(outcomes[0].settings)
  const ends = paths.map((path) => path.split('.').slice(-2).join('.'))
  const names = new Set(ends).size === ends.length ? ends : paths
  const hidesKeys = outcomes.some(({ keysShown }) => keysShown < 1)
  const rows = outcomes.map(({ settings, overall, costs, bias, medianRelativeError, coverage, keysShown }) => [
    ...Object.values(settings).map(valueText),
    ...[overall.rmse, ...steps.map((step) => costs[step].rmse), bias].map(amount),
    ...[medianRelativeError, coverage, ...(hidesKeys ? [keysShown] : [])].map(percent),
  ])
  return [[...names, 'error', ...steps, 'bias', 'typical', 'coverage', ...(hidesKeys ? ['keys'] : [])], ...rows]
}

/** Which settings to put in the plan: for all measures together, and for each that would choose otherwise. */
export function adviceOf(trials: readonly Trial[]): Line[] {
  if (trials.every(({ isBest }) => isBest)) return []
  const textsOf = (
    tried: readonly Pick<Trial, 'isBest' | 'settings'>[],
    bears = (_: string): boolean => true,
  ): string[] =>
    tried
      .filter(({ isBest }) => isBest)
      .map(({ settings }) => settingsText(Object.fromEntries(Object.entries(settings).filter(([path]) => bears(path)))))
  const others = findingsOf(trials).flatMap(({ title, prefix, outcomes }) => {
    // Another measure's bounds change this one's error only by chance.
    const bears = (path: string): boolean => path.startsWith(prefix) || !OF_ONE_MEASURE.test(path)
    const own = textsOf(outcomes, bears)
    const agrees = textsOf(trials, bears).every((text) => own.includes(text))
    return agrees ? [] : own.map((text): Line => ['Or', `For ${title} alone, ${text}`])
  })
  return [...textsOf(trials).map((text): Line => ['Best', `In the plan, set ${text}`]), ...others]
}

export function keyOf(runs: number): Line[] {
  return [
    [
      'error',
      `The root mean square of released minus true, over every cell and ${counted(runs, 'run')}. A cell that is not shown is read as 0. The next columns are what each step costs by itself.`,
    ],
    ['bias', 'The mean of released minus true, in the cells shown.'],
    ['typical', 'The median error there, as a share of the truth.'],
    ['coverage', 'How often their 95% intervals held the truth.'],
    ['keys', 'Where some are not, the share of occupied cells that are shown.'],
  ]
}
