// The controls that say what to release.
import type { Opened } from '../shared/messages.js'
import { needsBounds, type Settings, type Statistic } from '../shared/settings.js'
import { byId, show } from './dom.js'

/** The stops of the slider. */
const EPSILONS = [0.01, 0.015, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5]

const slider = byId<HTMLInputElement>('epsilon')
const statisticChoice = byId<HTMLSelectElement>('statistic')
const keyChoice = byId<HTMLSelectElement>('column')
const valueChoice = byId<HTMLSelectElement>('value')
const unitChoice = byId<HTMLSelectElement>('unit')
const keys = byId<HTMLTextAreaElement>('keys')
const [cap, lower, upper] = ['cap', 'lower', 'upper'].map((id) => byId<HTMLInputElement>(id))

/** The public keys of each column, as typed. */
let typedKeys = new Map<string, string>()

export function readSettings(): Settings {
  const statistic = statisticChoice.value as Statistic
  const listed = keys.value.split('\n').map((key) => key.trim().normalize('NFC'))
  return {
    epsilon: EPSILONS[slider.valueAsNumber],
    statistic,
    columns: {
      key: keyChoice.value,
      unit: statistic === 'counted' ? undefined : unitChoice.value || undefined,
      value: statistic === 'count' ? undefined : valueChoice.value,
    },
    cap: cap.valueAsNumber,
    lower: lower.valueAsNumber,
    upper: upper.valueAsNumber,
    publicKeys: [...new Set(listed.filter(Boolean))],
  }
}

const hasCap = ({ statistic, columns }: Settings): boolean => statistic === 'counted' || columns.unit !== undefined

export function checkColumns({ columns }: Settings): void {
  const names = Object.values(columns).filter((name) => name !== undefined)
  const twice = names.find((name, place) => names.indexOf(name) < place)
  if (twice !== undefined) throw new Error(`“${twice}” is chosen twice. Choose another column for one of the two.`)
}

/** Says what is wrong in the words of the page, where the library would name its options. */
export function checkSettings(settings: Settings): void {
  const { statistic, publicKeys } = settings
  checkColumns(settings)
  if (hasCap(settings) && !cap.validity.valid) throw new Error('The cap must be a whole number from 1 to 1,000,000.')
  if (needsBounds(statistic) && !(settings.lower < settings.upper)) {
    throw new Error('Give a lowest and a highest value, the first below the second, or choose them privately.')
  }
  if (statistic === 'counted' && publicKeys.length === 0) {
    throw new Error(
      'A table that is already counted needs its “Groups to publish”. List every group that could have been counted.',
    )
  }
}

/** Shows the controls that these settings need, and no others. */
export function showControls(settings: Settings): void {
  const { epsilon, statistic } = settings
  const isCounted = statistic === 'counted'
  show('epsilon-value', String(epsilon))
  slider.ariaValueText = String(epsilon)
  byId('value-field').hidden = statistic === 'count'
  byId('bounds-field').hidden = !needsBounds(statistic)
  byId('unit-field').hidden = isCounted
  byId('cap-field').hidden = !hasCap(settings)
  byId('choose-cap').hidden = isCounted
  show('cap-label', isCounted ? 'Cap: the most that one person adds in all' : 'Cap: the most rows kept of each person')
}

/** It goes by the name alone. Were it to look at the values, one row could decide which column is released. */
function suitsChart(name: string): boolean {
  return !/(^|[^a-z])(id|user|e?mail|time|dat(e|um))|^column \d+$/i.test(name)
}

/** The same goes for the column of numbers. */
function suitsSum(name: string): boolean {
  return /amount|price|cost|spend|income|salary|\bage\b|minutes|seconds|duration|score|value|total|count\b/i.test(name)
}

export function useColumns({ names }: Opened, publicKeys: ReadonlyMap<string, readonly string[]>): void {
  typedKeys = new Map(Array.from(publicKeys, ([name, list]) => [name, list.join('\n')]))
  for (const choice of [keyChoice, valueChoice]) choice.replaceChildren(...names.map((name) => new Option(name, name)))
  unitChoice.replaceChildren(
    new Option('Each row is one person', ''),
    ...names.map((name) => new Option(`Each ${name}`, name)),
  )
  keyChoice.value = names.find(suitsChart) ?? names[0]
  const others = names.filter((name) => name !== keyChoice.value)
  valueChoice.value = others.find(suitsSum) ?? others.at(-1) ?? names[0]
  keys.value = typedKeys.get(keyChoice.value) ?? ''
  cap.value = cap.defaultValue
  // Only the sample comes with public keys. For any other file, bounds that were never chosen would waste a release.
  for (const bound of [lower, upper]) bound.value = publicKeys.size > 0 ? bound.defaultValue : ''
  statisticChoice.value = 'count'
}

/** Turns to a table that is already counted. Its column of counts cannot be the one to group by as well. */
export function useCounts(column = valueChoice.value): void {
  const other = [...keyChoice.options].find(({ value }) => value !== column)
  if (keyChoice.value === column && other) setControl('column', other.value)
  setControl('value', column)
  setControl('statistic', 'counted')
}

/** Sets a control, by its id, as if the user had. */
export function setControl(id: string, value: string | number): void {
  const control = byId<HTMLInputElement>(id)
  control.value = String(value)
  control.dispatchEvent(new Event('input'))
}

export function startControls(onChange: () => void): void {
  slider.max = String(EPSILONS.length - 1)
  slider.valueAsNumber = EPSILONS.indexOf(0.2)
  keyChoice.addEventListener('input', () => {
    keys.value = typedKeys.get(keyChoice.value) ?? ''
  })
  keys.addEventListener('input', () => typedKeys.set(keyChoice.value, keys.value))
  for (const control of [slider, statisticChoice, keyChoice, valueChoice, unitChoice, keys, cap, lower, upper]) {
    control.addEventListener('input', onChange)
  }
}
