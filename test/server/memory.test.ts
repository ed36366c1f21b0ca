import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { queryServer } from '../../src/index.js'
import { fileLedger } from '../../src/node.js'
import { storedAnswer } from '../../src/server/memory.js'
import { scratchPath } from '../budget/ledger/scratch.js'
import { laplaceError } from '../helpers/errors.js'

const COUNTS = [4, 0, 9, 1]
/** The scale is 10¹⁰, so two fresh answers agree less than once in 10¹⁰ runs. */
const SETTINGS = { epsilon: 1e-9, sensitivityLimit: 10, remember: true }
const QUERIES = [{ range: [0, 2] }, { indices: [3, 1] }, { partition: [0, 1, -1, 1] }, { weights: [0.5, 0, -1, 0] }]
const shown = ({ value, noise }) => ({ value, scale: noise.scale })

function opener() {
  const path = scratchPath()
  let ledger: ReturnType<typeof fileLedger> | undefined
  onTestFinished(() => ledger?.close())
  const open = (settings = {}) => {
    ledger?.close()
    ledger = fileLedger(path)
    return queryServer(COUNTS, { ...SETTINGS, dataset: 'visits', ...settings, ledger })
  }
  return { path, open }
}

test('a repeated query gets the same answer at no cost, after a restart too', () => {
  const { open } = opener()
  const askAll = ({ ask }) => QUERIES.flatMap((query) => [ask(query), ask(query, { epsilon: 2e-10 })]).map(shown)
  const server = open()
  const first = askAll(server)
  const { epsilonSpent } = server
  expect(new Set(first.map(({ value }) => String(value))).size).toBe(8)
  expect([askAll(server), server.epsilonSpent]).toEqual([first, epsilonSpent])
  const restarted = open()
  expect([askAll(restarted), restarted.epsilonSpent]).toEqual([first, epsilonSpent])
  const forgetful = open({ remember: false })
  expect(forgetful.ask(QUERIES[0]).value).not.toBe(first[0].value)
  expect(forgetful.epsilonSpent).toBeGreaterThan(epsilonSpent)
})

test('the same cells at the same ε are one query, however they are written, even with nothing left', () => {
  const server = queryServer(COUNTS, { epsilon: 1e-10, remember: true })
  const { value } = server.ask({ range: [0, 2] })
  expect(server.ask({ indices: Int8Array.of(1, 0) }).value).toBe(value)
  expect(server.ask({ range: [0, 2] }, { epsilon: 1e-10 }).value).toBe(value)
  expect(
    [
      [0, 2],
      [0, 3],
    ].map((range) => server.wouldAnswer({ range })),
  ).toEqual([true, false])
})

test('queries that differ in kind or in one number are not confused, and a function is never remembered', () => {
  const server = queryServer([1, 2], { epsilon: 1e12, sensitivityLimit: 100, remember: true })
  const compute = (counts) => counts[1]
  const queries = [
    { range: [0, 1] },
    { weights: [0, 1] },
    { partition: [0, 1] },
    { partition: [1, 0] },
    { weights: [0, 2] },
  ]
  const values = [...queries, ...Array(2).fill({ compute, sensitivity: 1 })].map((query) => server.ask(query).value)
  expect(values.flat().map(Math.round)).toEqual([1, 2, 1, 2, 2, 1, 4, 2, 2])
  expect(server.jointSensitivity).toBeCloseTo(7, 6)
})

test('changing an answer does not change what is remembered', () => {
  const { ask } = queryServer(COUNTS, SETTINGS)
  const { value } = ask(QUERIES[2])
  const original = [...value]
  value.fill(0)
  ask(QUERIES[2]).value.fill(0)
  expect(ask(QUERIES[2]).value).toEqual(original)
})

test('wherever a crash cuts its record, a query is either free or has its answer', () => {
  const { path, open } = opener()
  open()
  const start = readFileSync(path).length
  const { value } = open().ask(QUERIES[0])
  const whole = readFileSync(path)
  expect(whole.toString()).toContain(`"answer":${value},`)
  for (const length of [start, start + 20, whole.indexOf('"remembered"'), whole.length - 2, whole.length - 1]) {
    writeFileSync(path, whole.subarray(0, length))
    const server = open()
    const isKept = length === whole.length - 1
    expect(server.jointSensitivity).toBe(isKept ? 1 : 0)
    expect([server.ask(QUERIES[0]).value === value, server.jointSensitivity]).toEqual([isKept, 1])
  }
})

test('the length of a record, and so whether it fits on the disk, does not depend on its answer', () => {
  const lengths = [0, -1.2345678901234567e-6, Number.NEGATIVE_INFINITY].map(
    (value) => JSON.stringify(storedAnswer('key', { value, share: 1 })).length,
  )
  expect(new Set(lengths).size).toBe(1)
})

test('long queries that share a start, or differ in one place, are told apart with no long key in a Map', () => {
  const server = queryServer(new Int32Array(20_000), { ...SETTINGS, sensitivityLimit: 100 })
  const queries = [0, 4090, 19_999].map((cell) => ({
    weights: new Float64Array(20_000).fill(1).fill(2, cell, cell + 1),
  }))
  const set = vi.spyOn(Map.prototype, 'set')
  const first = queries.map((query) => server.ask(query).value)
  const longest = Math.max(...set.mock.calls.map(([key]) => key.length ?? 0))
  set.mockRestore()
  expect([new Set(first).size, longest < 16_384]).toEqual([3, true])
  expect(queries.map((query) => server.ask(query).value)).toEqual(first)
})

test('with a ledger, remember needs a dataset, and starts no file without one', () => {
  const { path, open } = opener()
  for (const dataset of [undefined, '']) {
    expect(() => open({ dataset })).toThrow(laplaceError('INVALID_OPTION', 'needs dataset'))
  }
  expect(existsSync(path)).toBe(false)
})

test('an answer past the largest double is remembered as it was given', () => {
  const { open } = opener()
  const settings = { epsilon: 1e300, sensitivityLimit: 1e308 }
  const query = { weights: [0, 0, -1e308, 0] }
  const { value } = open(settings).ask(query)
  expect(value).toBeLessThanOrEqual(-Number.MAX_VALUE)
  expect(open(settings).ask(query).value).toBe(value)
})

test('a ledger adopts the first dataset, and refuses any other, or none', () => {
  const { path, open } = opener()
  open({ remember: false, dataset: undefined }).ask(QUERIES[0])
  expect(open({ dataset: 'visits 2026-12' }).jointSensitivity).toBe(1)
  const text = readFileSync(path, 'utf8')
  for (const dataset of ['visits 2027-01', undefined]) {
    expect(() => open({ remember: false, dataset })).toThrow(laplaceError('LEDGER_MISMATCH', /dataset.*visits 2026-12/))
  }
  expect(open({ dataset: 'visits 2026-12' }).jointSensitivity).toBe(1)
  expect(readFileSync(path, 'utf8')).toBe(text)
})

test.each([{ dataset: 7 }, { remember: 'yes' }])('%o is refused', (options) => {
  const refusal = laplaceError('INVALID_OPTION', Object.keys(options)[0])
  expect(() => queryServer(COUNTS, { epsilon: 1, ...options })).toThrow(refusal)
})
