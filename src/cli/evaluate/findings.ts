// Trials as rows of text, a group for each measure, for the terminal and for the page.
import type { MeasureErrors, Trial } from '../../evaluate/types.js'
import type { Line } from '../../write/in-words.js'
import { counted, figure } from '../../write/text.js'

export const STEPS = ['cap', 'clipping', 'threshold', 'noise'] as const

export interface Outcome extends MeasureErrors {
  readonly settings: Trial['settings']
  readonly keysShown: number
}

export interface Finding {
  /** The table and the measure. */
  readonly title: string
  readonly outcomes: readonly Outcome[]
  /** The steps that cost anything in some trial. */
  readonly steps: readonly (typeof STEPS)[number][]
}

export function findingsOf(trials: readonly Trial[]): Finding[] {
  const groups = new Map<string, Outcome[]>()
  for (const { settings, tables } of trials) {
    for (const [table, { keysShown, measures }] of Object.entries(tables)) {
      for (const [measure, errors] of Object.entries(measures)) {
        const title = `${table}: ${measure}`
        groups.set(title, [...(groups.get(title) ?? []), { ...errors, settings, keysShown }])
      }
    }
  }
  return Array.from(groups, ([title, outcomes]) => ({
    title,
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
  const textsOf = (tried: readonly { isBest: boolean; settings: Trial['settings'] }[]): string[] =>
    tried.filter(({ isBest }) => isBest).map(({ settings }) => settingsText(settings))
  const best = textsOf(trials)
  const others = findingsOf(trials).flatMap(({ title, outcomes }) => {
    const own = textsOf(outcomes)
    return best.every((text) => own.includes(text))
      ? []
      : own.map((text): Line => ['Or', `For ${title} alone, ${text}`])
  })
  return [...best.map((text): Line => ['Best', `In the plan, set ${text}`]), ...others]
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
