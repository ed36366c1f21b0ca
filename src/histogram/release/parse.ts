import { describeSetting, describeType } from '../../base/describe.js'
import { LaplaceError, messageOf } from '../../base/errors.js'
import { finiteNumber, invalidOption, oneOf, positiveNumber, probability } from '../../base/options.js'
import { BUDGET_SLACK } from '../../base/spending.js'
import { divideUp, multiplyUp } from '../../exact/rounding.js'
import { type Dimension, type Domain, readDomain } from '../keys/domain.js'
import { calibrate, type Description } from '../plan/plan.js'
import { outputFieldsOf, readMeasure, readProtection, type TermOptions } from '../plan/terms.js'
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
import { compareKeys, type KeyColumn, type NoisyCells, valuesOf } from './noisy-cells.js'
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
    const description = readDescription(file)
    return resultOf(description, readCells(file, description))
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

function readDescription(file: ReleaseJson): Description {
  const options = termOptions(file)
  const measure = readMeasure(options)
  const forms = list('by', file.by).map(dimensionOption)
  const domain = readDomain(Object.fromEntries(forms), outputFieldsOf(measure))
  if (domain.dimensions.length !== forms.length) throw new Error('two dimensions have the same name.')
  const protection = readProtection(options, measure, domain.isPublic)
  if (protection.kind !== file.protection.kind) throw new Error('protection does not have the fields of its kind.')
  if (measure.kind !== file.measure.kind) throw new Error('measure does not have the fields of its kind.')
  oneOf('neighbours', file.neighbours, ['add-remove'])
  if (domain.isPublic && file.delta !== 0) throw invalidOption('delta', '0 for public keys', file.delta)

  const epsilon = positiveNumber('epsilon', file.epsilon)
  const delta = domain.isPublic ? 0 : probability('delta', file.delta)
  const terms = { epsilon, delta, domain, protection, measure }
  const description = {
    ...terms,
    ...calibrate(terms, wasBudgeted(file), {}),
    hideBelow: file.hideBelow === undefined ? undefined : finiteNumber('hideBelow', file.hideBelow),
  }
  const expected = calibrationJson(description)
  for (const field of CALIBRATION_FIELDS) checkFollows(field, file[field], expected[field])
  return description
}

/** A budget widens the scale a little, and leaves no other mark on the file. */
function wasBudgeted(file: ReleaseJson): boolean {
  const { epsilon, sensitivity, noise } = (file.count ?? file) as PartJson
  const isUsable = [epsilon, sensitivity].every((number) => Number.isFinite(number) && number > 0)
  return isUsable && noise?.scale === multiplyUp(divideUp(sensitivity, epsilon), 1 + BUDGET_SLACK)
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

/** Turns the stored terms back into options, so that they pass the same checks. */
function termOptions(file: ReleaseJson): TermOptions {
  const { kind: who, ...cap } = object('protection', file.protection)
  const { kind: what, ...bounds } = object('measure', file.measure)
  return {
    ...(who === 'rowIsUnit' ? { rowIsUnit: true } : who === 'counted' ? { counted: cap } : cap),
    ...(what === 'count' ? {} : what === 'mean' ? { mean: bounds } : { sum: bounds }),
  } as TermOptions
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

function readCells(file: ReleaseJson, { domain, measure, threshold, hideBelow }: Description): NoisyCells {
  const isWhole = domain.isPublic && hideBelow === undefined
  const size = isWhole ? domain.size : list('values', file.values).length
  const isMean = measure.kind === 'mean'
  const values = readNumbers('values', file.values, size, measure.kind === 'count')
  const counts = isMean ? readNumbers('counts', file.counts, size, true) : undefined
  const sums = isMean ? readNumbers('sums', file.sums, size, false) : undefined
  checkAtLeast(values, 'hideBelow', hideBelow)
  checkAtLeast(measure.kind === 'count' ? values : counts, 'the threshold', threshold)
  const misfit = isMean ? valuesOf(measure, counts, sums).values.findIndex((mean, at) => mean !== values[at]) : -1
  if (misfit >= 0) throw new Error(`values[${misfit}] is not the mean that its count and sum give.`)
  if (isWhole && file.keys !== undefined) throw new Error('it has keys, but no hideBelow and no unknown dimension.')
  return { keys: isWhole ? undefined : readKeys(file, domain, size), values, counts, sums }
}

function checkAtLeast(numbers: Float64Array | undefined, name: string, least: number | undefined): void {
  if (least !== undefined && numbers?.some((number) => number < least)) throw new Error(`a cell is below ${name}.`)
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
