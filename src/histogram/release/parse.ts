import { describeSetting, describeType } from '../../base/describe.js'
import { LaplaceError, messageOf } from '../../base/errors.js'
import { invalidOption, oneOf } from '../../base/options.js'
import { divideUp } from '../../exact/rounding.js'
import { widenedForBudget } from '../../noise/scale.js'
import type { Dimension, Domain } from '../keys/domain.js'
import type { HistogramOptions } from '../options.js'
import { type HistogramPlan, planHistogram } from '../plan/histogram-plan.js'
import type { KeyColumn } from '../tally/true-cells.js'
import {
  CALIBRATION_FIELDS,
  calibrationJson,
  type DimensionJson,
  FORMAT,
  type KeyJson,
  type PartJson,
  type ReleaseJson,
  VERSION,
} from './format.js'
import { compareKeys, type NoisyTable, noisyTableOf } from './noisy-cells.js'
import { type HistogramResult, resultOf } from './result.js'

/**
 * Restores a released histogram from its JSON, as text or already parsed. Where `hideBelow` left public cells out of
 * the file, `values` holds NaN. It checks that the file agrees with itself, but cannot tell whether noise was added.
 */
export function parseRelease(json: string | object): HistogramResult {
  const file = (typeof json === 'string' ? parseText(json) : json) as ReleaseJson
  if (describeType(file) !== 'an object') {
    throw invalidRelease(`it is ${describeType(file)}. Pass the JSON as a string, or the object that it parses to.`)
  }
  if (file.format !== FORMAT) throw invalidRelease(`its format is not "${FORMAT}".`)
  if (file.version !== VERSION) {
    if (!Number.isInteger(file.version) || file.version < 1) throw invalidRelease('it has no version number.')
    const message = `This release has version ${file.version}, but only ${VERSION} can be read. Upgrade laplace-dp.`
    throw new LaplaceError('UNSUPPORTED_VERSION', message)
  }
  try {
    const plan = readPlan(file)
    return resultOf(plan, [readCells(file, plan)])
  } catch (cause) {
    throw invalidRelease(messageOf(cause), cause)
  }
}

function parseText(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ''))
  } catch {
    // The parser's message quotes the text, which could be private data passed by mistake.
    throw invalidRelease('it is not valid JSON. Is it cut short?')
  }
}

/** Turns the stored terms back into options, so that they pass the same checks. */
function readPlan(file: ReleaseJson): HistogramPlan {
  const { kind: who, ...cap } = object('protection', file.protection)
  const { kind: what, ...bounds } = object('measure', file.measure)
  const forms = list('by', file.by).map(dimensionOption)
  const options = {
    ...(who === 'rowIsUnit' ? { rowIsUnit: true } : who === 'counted' ? { counted: cap } : cap),
    ...(what === 'count' ? {} : what === 'mean' ? { mean: bounds } : { sum: bounds }),
    epsilon: file.epsilon,
    delta: file.delta,
    by: Object.fromEntries(forms),
    hideBelow: file.hideBelow,
  }
  const plan = planHistogram(options as HistogramOptions, 'protection', { wasBudgeted: wasBudgeted(file) })
  if (plan.domain.dimensions.length !== forms.length) throw new Error('two dimensions have the same name.')
  if (plan.protection.kind !== who) throw new Error('protection does not have the fields of its kind.')
  if (plan.tables[0].measures[0].terms.kind !== what) throw new Error('measure does not have the fields of its kind.')
  oneOf('neighbours', file.neighbours, ['add-remove'])
  if (plan.delta !== file.delta) throw invalidOption('delta', '0 for public keys', file.delta)
  const expected = calibrationJson(plan)
  for (const field of CALIBRATION_FIELDS) checkFollows(field, file[field], expected[field])
  return plan
}

/** A budget widens the scale a little, and leaves no other mark on the file. */
function wasBudgeted(file: ReleaseJson): boolean {
  const { epsilon, sensitivity, noise } = (file.count ?? file) as PartJson
  const isUsable = [epsilon, sensitivity].every((number) => Number.isFinite(number) && number > 0)
  return isUsable && noise?.scale === widenedForBudget(divideUp(sensitivity, epsilon))
}

/** A file whose noise does not follow from its terms would report a false ε, or give false intervals. */
function checkFollows(path: string, stored: unknown, expected: unknown): void {
  if (typeof expected === 'object' && expected !== null) {
    const fields = object(path, stored) as Record<string, unknown>
    for (const [field, value] of Object.entries(expected)) checkFollows(`${path}.${field}`, fields[field], value)
  } else if (stored !== expected) {
    const due = expected === undefined ? 'none' : JSON.stringify(expected)
    throw new Error(`${path} is ${describeSetting(stored)}, but its epsilon, delta, caps and bounds call for ${due}.`)
  }
}

function dimensionOption(stored: DimensionJson, axis: number): [string, unknown] {
  const { name, ...form } = object(`by[${axis}]`, stored)
  if (typeof name !== 'string') throw invalidOption(`by[${axis}].name`, 'a string', name)
  if ('keys' in form) return [name, form.keys === 'unknown' ? form.keys : list(`by.${name}`, form.keys).map(readKey)]
  if ('edges' in form) {
    const edges = list(`by.${name}.edges`, form.edges)
    return [name, { edges: edges.map((edge) => (edge === 'Infinity' || edge === '-Infinity' ? Number(edge) : edge)) }]
  }
  if (!('tuples' in form)) return [name, form]
  const tuples = list(`by.${name}.tuples`, form.tuples).map((tuple) => list('A tuple', tuple).map(readKey))
  return [name, { ...form, tuples }]
}

/** What it does not recognise is left for `readDomain` to refuse. */
function readKey(key: KeyJson): unknown {
  if (typeof key !== 'object' || key === null) return key
  if ('bigint' in key && typeof key.bigint === 'string' && /^-?\d+$/.test(key.bigint)) return BigInt(key.bigint)
  if (!('date' in key) || typeof key.date !== 'string') return key
  // `Date` reads much else, and some of it by the local time zone.
  const date = new Date(key.date)
  if (date.toJSON() !== key.date) throw new Error('a date is not in the form 2026-08-19T00:00:00.000Z.')
  return date
}

function readCells(file: ReleaseJson, { domain, tables: [table] }: HistogramPlan): NoisyTable {
  const isWhole = domain.isPublic && table.hide === undefined
  const size = isWhole ? domain.size : list('values', file.values).length
  const [{ terms, estimate }] = table.measures
  const values = readNumbers('values', file.values, size, terms.kind === 'count')
  checkAtLeast(values, 'hideBelow', table.hide?.least)
  if (isWhole && file.keys !== undefined) throw new Error('it has keys, but no hideBelow and no unknown dimension.')
  const noisy = noisyTableOf(table, isWhole ? undefined : readKeys(file, domain, size), (part) => {
    const field = part.name === 'count' ? 'counts' : 'sums'
    const numbers = estimate ? readNumbers(field, file[field], size, field === 'counts') : values
    if (part === table.selection?.count) checkAtLeast(numbers, 'the threshold', table.selection.threshold)
    return numbers
  })
  const misfit = noisy.measures[0].values.findIndex((mean, at) => mean !== values[at])
  if (misfit >= 0) throw new Error(`values[${misfit}] is not the mean that its count and sum give.`)
  return noisy
}

function checkAtLeast(numbers: Float64Array, name: string, least: number | undefined): void {
  if (least !== undefined && numbers.some((number) => number < least)) throw new Error(`a cell is below ${name}.`)
}

function readKeys(file: ReleaseJson, { dimensions }: Domain, size: number): KeyColumn[] {
  const keys = list('keys', file.keys, dimensions.length).map((column, axis) => {
    const misfit = list(`keys[${axis}]`, column, size).findIndex((entry) => !isEntryOf(dimensions[axis], entry))
    if (misfit >= 0) throw new Error(`keys[${axis}][${misfit}] is not a key of its dimension.`)
    return [...column]
  })
  for (let at = 1; at < size; at++) {
    if (compareKeys(keys, at - 1, at) >= 0) throw new Error(`the key of cell ${at} is repeated or out of order.`)
  }
  return keys
}

function isEntryOf(dimension: Dimension, entry: string | number): boolean {
  if (dimension.kind === 'unknown') return typeof entry === 'string'
  return typeof entry === 'number' && Number.isInteger(entry) && entry >= 0 && entry < dimension.size
}

function readNumbers(name: string, given: number[] | undefined, size: number, areWhole: boolean): Float64Array {
  const numbers = list(name, given, size)
  const misfit = numbers.findIndex((number) => !(areWhole ? Number.isInteger(number) : Number.isFinite(number)))
  if (misfit >= 0) throw new Error(`${name}[${misfit}] is not a ${areWhole ? 'whole' : 'finite'} number.`)
  return Float64Array.from(numbers)
}

function list<Item>(name: string, value: Item[] | string | undefined, length?: number): Item[] {
  if (!Array.isArray(value)) throw invalidOption(name, 'a list', value)
  if (length === undefined || value.length === length) return value
  throw new Error(`${name} has ${value.length} entries, but it must have ${length}.`)
}

function object<Value>(name: string, value: Value): Value {
  if (describeType(value) !== 'an object') throw invalidOption(name, 'an object', value)
  return value
}

function invalidRelease(reason: string, cause?: unknown): LaplaceError {
  const options = cause === undefined ? undefined : { cause }
  return new LaplaceError('INVALID_RELEASE', `This is not a released histogram: ${reason}`, options)
}
