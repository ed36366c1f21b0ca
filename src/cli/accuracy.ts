// laplace-dp accuracy: planning, with no data.
import type { Command } from 'commander'
import { readLimits, type SeriesLimits, seriesEpsilon } from '../budget/limits.js'
import { multiplyUp } from '../exact/rounding.js'
import { epsilonFor } from '../noise/accuracy.js'
import { discreteLaplaceMechanism, laplaceMechanism } from '../noise/mechanisms.js'
import { histogram } from '../tables/histogram.js'
import { bound, counted, figure, roundedUp, setting } from '../write/text.js'
import { usageError } from './errors.js'
import { addExamples, chance, notNegative, positive, whole } from './flags.js'
import { addCapFlags, type CapFlags, capOf } from './histogram/options.js'
import { allowance, eachInWords } from './ledger/in-words.js'
import { standardOutput } from './output/destination.js'
import type { Session } from './session.js'

interface AccuracyFlags extends CapFlags {
  readonly epsilon?: number
  readonly error?: number
  readonly delta?: number
  readonly releases?: number
  readonly cells: number
  readonly beta: number
  readonly sensitivity?: number
  readonly real?: boolean
}

export function defineAccuracy(command: Command, { streams }: Session): void {
  command
    .summary('the error at an ε, the ε for an error, the threshold for a δ')
    .description('Work out the error to expect, before touching any data. It spends nothing.')
    .option('--epsilon <number>', 'find the error at this ε', positive)
    .option('--error <number>', 'find the ε that keeps every cell within this', notNegative)
    .option('--delta <number>', 'also find the count from which a key in the data is shown', chance)
    .option('--releases <n>', 'for one of a series of releases, which share --epsilon and --delta', whole)
    .option('--cells <n>', 'how many values are released', whole, 1)
    .option('--beta <number>', 'the chance allowed that a bound fails', chance, 0.05)
    .option('--real', 'continuous noise, as for sums')
    .option(
      '--sensitivity <number>',
      'the most that one person changes all cells (default: from the cap, or 1)',
      positive,
    )
  addCapFlags(command)
  addExamples(command, {
    'The error in a million counts': 'accuracy --epsilon 1 --cells 1000000',
    'The ε that keeps 1,000 counts within 10': 'accuracy --error 10 --cells 1000',
    'How common a key must be to be shown': 'accuracy --epsilon 1 --delta 1e-6 --max-contributions 3',
    'Each day of a year, under one budget': 'accuracy --epsilon 10 --delta 1e-6 --releases 365',
  })
  command.action(async (flags: AccuracyFlags) => {
    const rows = accuracyRows(flags)
    const width = Math.max(...rows.map(([label]) => label.length)) + 2
    const text = rows.map(([label, value]) => `${label.padEnd(width)}${value}\n`).join('')
    await standardOutput({}, [], streams).write([text])
  })
}

function accuracyRows(flags: AccuracyFlags): [label: string, value: string][] {
  const { error, releases, cells, beta, real } = flags
  if ((flags.epsilon === undefined) === (error === undefined)) {
    throw usageError('Give either --epsilon, to find the error, or --error, to find the ε.')
  }
  const cap = capOf(flags)
  if (cap && flags.sensitivity) throw usageError('Give --sensitivity or a cap, not both: the cap sets the sensitivity.')
  const sensitivity = flags.sensitivity ?? cap?.maxContributions ?? multiplyUp(cap?.maxCells ?? 1, cap?.maxPerCell ?? 1)
  const kind = real ? 'continuous' : 'discrete'
  const asked = flags.epsilon ?? roundedUp(epsilonFor({ error: error ?? 0, beta, cells, sensitivity, noise: kind }), 4)
  const series = releases === undefined ? undefined : seriesOf(asked, releases, flags)
  const { epsilon, delta = 0 } = series?.each ?? { epsilon: asked, delta: flags.delta }
  const { noise } = (real ? laplaceMechanism : discreteLaplaceMechanism)({ epsilon, sensitivity })
  const confidence = `with ${Number((100 * (1 - beta)).toPrecision(14))}% confidence`
  const within = (count: number): string => `±${bound(noise.errorBound({ beta, cells: count }))} ${confidence}`

  const rows: [string, string][] = [
    ['Epsilon', setting(series?.epsilon ?? epsilon)],
    ['Sensitivity', setting(sensitivity)],
    ['Noise', `${kind} Laplace of scale ${figure(noise.scale)}`],
    ['Standard deviation', figure(noise.standardDeviation)],
    ['Error in one cell', within(1)],
  ]
  if (series) rows.splice(1, 0, [`Each of ${counted(series.releases, 'release')}`, eachInWords(series.each)])
  if (cells > 1) rows.push([`Error in all ${figure(cells)} cells`, within(cells)])
  if (delta === 0) return rows

  if (real || !Number.isInteger(sensitivity)) {
    // A series has a use for δ even where there is no threshold.
    if (series) return rows
    throw usageError('--delta gives a threshold on counts, so it cannot go with --real or a fractional --sensitivity.')
  }
  const { threshold } = histogram({
    epsilon,
    delta,
    by: { key: 'unknown' },
    unit: 'unit',
    ...(cap ?? { maxContributions: sensitivity }),
  })
  return [
    ...rows,
    [`Threshold at δ = ${setting(delta)}`, `${figure(threshold as number)} (the least noisy count shown)`],
  ]
}

/** `asked` is the ε of the whole series, or with --error that of one release. `each` has the digits that are printed. */
function seriesOf(asked: number, releases: number, { error, delta = 0 }: AccuracyFlags): SeriesLimits {
  const epsilon = error === undefined ? asked : roundedUp(seriesEpsilon(releases, asked, delta) * (1 + 1e-9), 4)
  const limits = readLimits({ epsilon, delta, releases }) as SeriesLimits
  const each = {
    epsilon: error === undefined ? allowance(limits.each.epsilon) : asked,
    delta: allowance(limits.each.delta),
  }
  return { ...limits, each }
}
