import { readFileSync, writeFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { queryServer } from '../../src/index.js'
import { fileLedger } from '../../src/node.js'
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
    return queryServer(COUNTS, { ...SETTINGS, ...settings, ledger })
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

test('the ledger holds the released value, and a charge with no stored answer is paid again', () => {
  const { path, open } = opener()
  const { value } = open().ask(QUERIES[0])
  const lines = readFileSync(path, 'utf8').split(/(?<=\n)/)
  expect(JSON.parse(lines[4].slice(17))).toEqual({ query: expect.stringMatching(/^count \S+ 0,2$/), answer: value })
  writeFileSync(path, lines.slice(0, 4).join(''))
  const server = open()
  expect(server.ask(QUERIES[0]).value).not.toBe(value)
  expect(server.jointSensitivity).toBe(2)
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
  open().ask(QUERIES[0])
  expect(open({ dataset: 'visits 2026-12' }).jointSensitivity).toBe(1)
  const text = readFileSync(path, 'utf8')
  for (const dataset of ['visits 2027-01', undefined]) {
    expect(() => open({ dataset })).toThrow(laplaceError('LEDGER_MISMATCH', /dataset.*visits 2026-12/))
  }
  expect(open({ dataset: 'visits 2026-12' }).jointSensitivity).toBe(1)
  expect(readFileSync(path, 'utf8')).toBe(text)
})

test.each([{ dataset: 7 }, { remember: 'yes' }])('%o is refused', (options) => {
  const refusal = laplaceError('INVALID_OPTION', Object.keys(options)[0])
  expect(() => queryServer(COUNTS, { epsilon: 1, ...options })).toThrow(refusal)
})
