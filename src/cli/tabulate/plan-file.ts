// From a plan's file to the options of the library's `tabulate`. What JSON cannot say is filled in here, and whatever
// has another shape is passed on as it is, for the library to refuse by its path.

import { dirname, resolve } from 'node:path'
import { describeType } from '../../base/describe.js'
import { LaplaceError } from '../../base/errors.js'
import { checkOptions, invalidOption } from '../../base/options.js'
import { readKeyFile } from '../../read/key-file.js'
import type { ReportOptions } from '../../tables/options.js'
import { REPORT_OPTIONS } from '../../tables/plan/report-plan.js'
import { usageError } from '../errors.js'
import { nameOf, spellFlag, withPublicFile } from '../input/source.js'
import type { Session } from '../session.js'
import { readJsonObject } from './json-file.js'

/** The library's options that are objects of a running program, and what to do instead. */
const NOT_IN_A_FILE: Readonly<Record<string, string>> = {
  budget: 'Give --ledger and --budget.',
  entropy: "The command always takes its random bits from the system's secure source.",
}

export const PLAN_FILE_OPTIONS: readonly string[] = [
  ...REPORT_OPTIONS.filter((name) => !(name in NOT_IN_A_FILE)),
  '$schema',
]

export interface PlanFile {
  /** Not yet checked. */
  readonly options: ReportOptions
  readonly keyFiles: readonly string[]
}

type ReadKeys = (at: string, given: Record<string, unknown>, columns: readonly string[]) => Promise<string[][]>

const isObject = (value: unknown): value is Record<string, unknown> => describeType(value) === 'an object'

/** `isInput` tells whether a path names the private data. */
export async function readPlanFile(
  path: string,
  isInput: (path: string) => boolean,
  session: Session,
): Promise<PlanFile> {
  const json = await withPublicFile(path, session, readJsonObject)
  const keyFiles: string[] = []

  const readKeys: ReadKeys = async (at, given, columns) => {
    checkOptions(at, given, ['file'])
    if (typeof given.file !== 'string' || given.file === '') throw invalidOption(`${at}.file`, 'a path', given.file)
    const file = resolve(dirname(path), given.file)
    if (isInput(file)) {
      throw usageError(
        `${at}.file names the input, but keys must not come from the private data. For that, use "unknown" and a delta.`,
      )
    }
    keyFiles.push(file)
    return prefixed(`${at}.file`, () =>
      withPublicFile(file, session, (input) => readKeyFile(input, columns, spellFlag, session.warnings)),
    )
  }

  return prefixed(nameOf(path), async () => {
    for (const [name, instead] of Object.entries(NOT_IN_A_FILE)) {
      if (name in json) throw usageError(`${name} cannot be set in a file. ${instead}`)
    }
    checkOptions('The plan', json, PLAN_FILE_OPTIONS)
    const { $schema = '', ...options } = json
    if (typeof $schema !== 'string') throw invalidOption('$schema', 'a path or a URL', $schema)
    if (isObject(options.dimensions)) {
      const dimensions: [string, unknown][] = []
      for (const [name, form] of Object.entries(options.dimensions)) {
        dimensions.push([name, await dimensionOf(name, form, readKeys)])
      }
      options.dimensions = Object.fromEntries(dimensions)
    }
    return { options: options as unknown as ReportOptions, keyFiles }
  })
}

/** Says where a fault of `work` lies. */
export async function prefixed<Result>(place: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work()
  } catch (error) {
    if (!(error instanceof LaplaceError)) throw error
    throw new LaplaceError(error.code, `${place}: ${error.message}`, { cause: error })
  }
}

async function dimensionOf(name: string, form: unknown, readKeys: ReadKeys): Promise<unknown> {
  const at = `dimensions.${name}`
  if (Array.isArray(form)) return trimmedKeys(at, form)
  if (!isObject(form)) return form
  if ('file' in form) {
    if ('columns' in form) throw usageError(`${at} takes its file of tuples as "tuples": { "file": "keys.csv" }.`)
    checkOptions(at, form, ['file', 'column', 'other'])
    const { file, ...rest } = form
    const keys = await readKeys(at, { file }, [typeof rest.column === 'string' ? rest.column : name])
    return { ...rest, keys: keys.map(([key]) => key) }
  }
  const { keys, edges, columns, tuples } = form
  if (Array.isArray(keys)) return { ...form, keys: trimmedKeys(`${at}.keys`, keys) }
  if (isObject(keys)) throw usageError(`${at} takes its file of keys as "file": "keys.txt", in place of "keys".`)
  if (Array.isArray(edges)) return { ...form, edges: edges.map((edge, index) => edgeOf(`${at}.edges[${index}]`, edge)) }
  if (Array.isArray(tuples)) {
    const trimmed = tuples.map((tuple, index) =>
      Array.isArray(tuple) ? trimmedKeys(`${at}.tuples[${index}]`, tuple) : tuple,
    )
    return { ...form, tuples: trimmed }
  }
  if (!isObject(tuples)) return form
  if (!Array.isArray(columns) || columns.length === 0 || columns.some((column) => typeof column !== 'string')) {
    throw invalidOption(`${at}.columns`, 'a list of names', columns)
  }
  return { ...form, tuples: await readKeys(`${at}.tuples`, tuples, columns) }
}

/** Fields of the data are trimmed, and an empty one is missing, so no other key could match. */
function trimmedKeys(at: string, keys: readonly unknown[]): unknown[] {
  const trimmed = keys.map((key) => (typeof key === 'string' ? key.trim() : key))
  const empty = trimmed.indexOf('')
  if (empty >= 0) throw usageError(`${at}[${empty}] is empty. For the rows that have no key, give other.`)
  return trimmed
}

function edgeOf(at: string, edge: unknown): number {
  if (typeof edge === 'number' || edge === 'Infinity' || edge === '-Infinity') return Number(edge)
  throw invalidOption(at, 'a number, "Infinity" or "-Infinity"', edge)
}
