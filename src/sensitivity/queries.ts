import { allocateOrRefuse, type NumberArray, typedArrayName } from '../base/arrays.js'
import { describeSetting, describeType, listInWords, nearestName } from '../base/describe.js'
import { LaplaceError } from '../base/errors.js'

/** A list of numbers: an array or a typed array. */
export type Numbers = readonly number[] | NumberArray

/** A query whose answer is one whole number. */
export type CountQuery =
  | {
      /** The total of the cells from the first number up to, but without, the second. */
      readonly range: readonly [start: number, end: number] | readonly number[]
    }
  | {
      /** The total of these cells, each listed once. */
      readonly indices: Numbers
    }

/** The sum of weight · count over all cells, computed exactly. */
export interface WeightedQuery {
  /** One finite weight for each cell. */
  readonly weights: Numbers
}

/** The totals of disjoint groups of cells. */
export interface PartitionQuery {
  /** For each cell, its group's number from 0, or −1 for none. */
  readonly partition: Numbers
}

/** A function of the data holder's own. It sees the true counts, so never take one from an analyst. */
export interface ComputeQuery<Result extends number | Numbers = number | Numbers> {
  /** Given a copy of the counts. If it returns a list, the list's length must not depend on them. */
  readonly compute: (counts: Float64Array) => Result
  /** The most that the result moves, in L1, between neighbours: for a whole unit, with all its records. Trusted. */
  readonly sensitivity: number
}

/** A question about a vector of counts. */
export type Query = CountQuery | WeightedQuery | PartitionQuery | ComputeQuery

/** Starts and ends, in turn, of ascending runs of cells that do not overlap. */
export type Spans = readonly number[] | Uint32Array

/** A private copy of a well-formed query, which its sender can no longer change. */
export type CheckedQuery =
  | { readonly kind: 'count'; readonly spans: Spans }
  | { readonly kind: 'partition'; readonly spans: Spans; readonly groupOf: Int32Array; readonly groups: number }
  | { readonly kind: 'weights'; readonly weights: Float64Array; readonly heaviest: number }
  | { readonly kind: 'compute'; readonly compute: ComputeQuery['compute']; readonly sensitivity: number }

const MAX_CELLS = 2 ** 28
/** A partition may name as many groups as there are cells, within these limits. */
const GROUPS_ALWAYS_ALLOWED = 2 ** 16
const MAX_GROUPS = 2 ** 24
const KINDS = ['range', 'indices', 'weights', 'partition', 'compute']

export function checkCellCount(cells: number): number {
  if (cells <= MAX_CELLS) return cells
  throw new LaplaceError('LIMIT_EXCEEDED', `Queries can span 2^28 (${MAX_CELLS}) cells, but there are ${cells}.`)
}

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || typedArrayName(value) !== undefined
}

/** Reads every part of `query` once, and checks what it read. */
export function readQuery(query: unknown, cells: number): CheckedQuery {
  const { kind, body, sensitivity } = partsOf(query)
  if (kind === 'range') return readRange(body, cells)
  if (kind === 'indices') return readIndices(body, cells)
  if (kind === 'weights') return readWeights(body, cells)
  if (kind === 'partition') return readPartition(body, cells)
  return readCompute(body, sensitivity)
}

function invalidQuery(message: string): LaplaceError {
  return new LaplaceError('INVALID_QUERY', message)
}

/** A part that is undefined is left out, as an option is. */
function partsOf(query: unknown): { kind: string; body: unknown; sensitivity: unknown } {
  if (typeof query !== 'object' || query === null || isList(query)) {
    throw invalidQuery(`A query must be an object such as { range: [0, 10] }, but it is ${describeType(query)}.`)
  }
  let kind: string | undefined
  let body: unknown
  let sensitivity: unknown
  for (const name in query) {
    if (name !== 'range' && name !== 'sensitivity' && !KINDS.includes(name)) throw unknownPart(name)
    const part = (query as Record<string, unknown>)[name]
    if (part === undefined) continue
    if (name === 'sensitivity') sensitivity = part
    else if (kind !== undefined) throw invalidQuery(`A query is of one kind, but this has both ${kind} and ${name}.`)
    else {
      kind = name
      body = part
    }
  }
  if (kind === undefined) throw invalidQuery(`A query needs one of ${listInWords(KINDS, 'or')}.`)
  if (sensitivity !== undefined && kind !== 'compute') {
    throw invalidQuery(`Only a compute query states its sensitivity. That of ${kind} is worked out.`)
  }
  return { kind, body, sensitivity }
}

function unknownPart(name: string): LaplaceError {
  const nearest = nearestName(name, [...KINDS, 'sensitivity'])
  let hint = nearest ? `Did you mean "${nearest}"?` : `It takes one of ${listInWords(KINDS, 'or')}.`
  if (name === 'epsilon') hint = 'Pass it apart: ask(query, { epsilon }).'
  return invalidQuery(`A query has no part ${JSON.stringify(name.slice(0, 60))}. ${hint}`)
}

function isWholeBetween(value: unknown, least: number, most: number): value is number {
  return typeof value === 'number' && value >= least && value <= most && Math.floor(value) === value
}

function notBetween(name: string, value: unknown, least: number, most: number): LaplaceError {
  return invalidQuery(`${name} must be a whole number from ${least} to ${most}, but it is ${describeSetting(value)}.`)
}

function readList(name: string, list: unknown): ArrayLike<unknown> {
  if (isList(list)) return list
  throw invalidQuery(`${name} must be an array of numbers, but it is ${describeType(list)}.`)
}

function readOneForEachCell(name: string, value: unknown, cells: number): ArrayLike<unknown> {
  const list = readList(name, value)
  if (list.length === cells) return list
  throw invalidQuery(`${name} must have one number for each of the ${cells} cells, but it has ${list.length}.`)
}

function readRange(value: unknown, cells: number): CheckedQuery {
  const range = readList('range', value)
  if (range.length !== 2) throw invalidQuery(`range must be [start, end], but its length is ${range.length}.`)
  const start = range[0]
  const end = range[1]
  if (!isWholeBetween(start, 0, cells)) throw notBetween('The start of range', start, 0, cells)
  if (!isWholeBetween(end, start, cells)) throw notBetween('The end of range', end, start, cells)
  return { kind: 'count', spans: start < end ? [start, end] : [] }
}

function readIndices(value: unknown, cells: number): CheckedQuery {
  const list = readList('indices', value)
  const { length } = list
  if (length > cells) {
    throw invalidQuery(`indices lists ${length} cells of ${cells}, so one is listed twice or does not exist.`)
  }
  const sorted = allocateOrRefuse(length, () => new Uint32Array(length))
  for (let at = 0; at < length; at++) {
    const cell = list[at]
    if (!isWholeBetween(cell, 0, cells - 1)) throw notBetween(`indices[${at}]`, cell, 0, cells - 1)
    sorted[at] = cell
  }
  sorted.sort()
  const spans = new SpanList(length)
  for (let at = 0; at < length; at++) {
    if (at > 0 && sorted[at] === sorted[at - 1]) throw invalidQuery(`indices lists cell ${sorted[at]} twice.`)
    spans.include(sorted[at])
  }
  return { kind: 'count', spans: spans.finish() }
}

function readWeights(value: unknown, cells: number): CheckedQuery {
  const list = readOneForEachCell('weights', value, cells)
  const weights = allocateOrRefuse(cells, () => new Float64Array(cells))
  let heaviest = 0
  for (let cell = 0; cell < cells; cell++) {
    const weight = list[cell]
    if (typeof weight !== 'number' || !Number.isFinite(weight)) {
      throw invalidQuery(`weights[${cell}] must be a finite number, but it is ${describeSetting(weight)}.`)
    }
    weights[cell] = weight
    heaviest = Math.max(heaviest, Math.abs(weight))
  }
  return { kind: 'weights', weights, heaviest }
}

function readPartition(value: unknown, cells: number): CheckedQuery {
  const list = readOneForEachCell('partition', value, cells)
  const lastGroup = Math.min(Math.max(cells, GROUPS_ALWAYS_ALLOWED), MAX_GROUPS) - 1
  const groupOf = allocateOrRefuse(cells, () => new Int32Array(cells))
  const spans = new SpanList(Math.ceil(cells / 2))
  let groups = 0
  for (let cell = 0; cell < cells; cell++) {
    const group = list[cell]
    if (!isWholeBetween(group, -1, lastGroup)) throw notBetween(`partition[${cell}]`, group, -1, lastGroup)
    groupOf[cell] = group
    if (group >= groups) groups = group + 1
    if (group >= 0) spans.include(cell)
  }
  return { kind: 'partition', spans: spans.finish(), groupOf, groups }
}

function readCompute(compute: unknown, sensitivity: unknown): CheckedQuery {
  if (typeof compute !== 'function') {
    throw invalidQuery(`compute must be a function, but it is ${describeType(compute)}.`)
  }
  // An async function is refused here, since its result would be refused only after the budget was charged.
  if (Object.prototype.toString.call(compute) === '[object AsyncFunction]') {
    throw invalidQuery('compute must return its result at once, but it is an async function.')
  }
  if (typeof sensitivity !== 'number' || !Number.isFinite(sensitivity) || sensitivity <= 0) {
    const found = describeSetting(sensitivity)
    throw invalidQuery(`The sensitivity of compute must be a positive finite number, but it is ${found}.`)
  }
  return { kind: 'compute', compute: compute as ComputeQuery['compute'], sensitivity }
}

/** Joins ascending cells into spans. */
class SpanList {
  readonly #edges: Uint32Array
  #length = 0

  constructor(mostSpans: number) {
    this.#edges = allocateOrRefuse(2 * mostSpans, () => new Uint32Array(2 * mostSpans))
  }

  include(cell: number): void {
    if (this.#length === 0 || this.#edges[this.#length - 1] !== cell) {
      this.#edges[this.#length] = cell
      this.#length += 2
    }
    this.#edges[this.#length - 1] = cell + 1
  }

  finish(): Spans {
    return this.#edges.subarray(0, this.#length)
  }
}
