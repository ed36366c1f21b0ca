// Checks on the shape of what a stored release holds.
import { describeSetting, describeType } from '../../base/describe.js'
import { invalidOption } from '../../base/options.js'

/** A file whose noise does not follow from its terms would report a false ε, or give false intervals. */
export function checkFollows(path: string, stored: unknown, expected: unknown): void {
  if (typeof expected === 'object' && expected !== null) {
    const fields = object(path, stored) as Record<string, unknown>
    for (const [field, value] of Object.entries(expected)) checkFollows(`${path}.${field}`, fields[field], value)
  } else if (stored !== expected) {
    const due = expected === undefined ? 'none' : JSON.stringify(expected)
    throw new Error(`${path} is ${describeSetting(stored)}, but its epsilon, delta, caps and bounds call for ${due}.`)
  }
}

/** Turns a stored list of named things into an object of options. */
export function byName<Item extends { name: string }>(
  path: string,
  stored: unknown,
  read: (item: Item) => unknown,
): Record<string, unknown> {
  const entries = list<Item>(path, stored).map((item, at) => {
    const { name } = object(`${path}[${at}]`, item)
    if (typeof name !== 'string') throw invalidOption(`${path}[${at}].name`, 'a string', name)
    return [name, read(item)] as const
  })
  if (new Map(entries).size < entries.length) throw new Error(`two entries of ${path} have the same name.`)
  return Object.fromEntries(entries)
}

export function list<Item>(name: string, value: unknown, length?: number): Item[] {
  if (!Array.isArray(value)) throw invalidOption(name, 'a list', value)
  if (length === undefined || value.length === length) return value
  throw new Error(`${name} has ${value.length} entries, but it must have ${length}.`)
}

export function object<Value>(name: string, value: Value | undefined): Value {
  if (describeType(value) !== 'an object') throw invalidOption(name, 'an object', value)
  return value as Value
}
