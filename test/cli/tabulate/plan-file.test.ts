import { mkdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { failure } from '../command.js'
import { EVENTS, PLAN, project } from './plans.js'

const pretty = JSON.stringify(PLAN, null, 2)

test.each([
  ['a BOM and CRLF', `\ufeff${pretty.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${pretty}`, 'utf16le')],
  ['$schema', { $schema: 'plan.schema.json', ...PLAN }],
])('a plan with %s opens', async (_, plan) => {
  const { release, text } = project(plan)
  await release()
  expect(text('total')).toBe('count\n6\n')
})

test('keys and tuples come from files beside the plan, and edges may be infinite', async () => {
  const dimensions = {
    place: { columns: ['state', 'county'], tuples: { file: 'lists/places.csv' } },
    user: { file: 'users.txt' },
    age: { edges: ['-Infinity', 65, 'Infinity'] },
  }
  const { release, text, file } = project({ ...PLAN, dimensions, tables: { t: { by: ['state', 'age'] } } })
  mkdirSync(file('lists'))
  file('lists/places.csv', 'county;state\r\nCache;UT\r\n')
  file('users.txt', 'a\nd\ne\n')
  await release()
  expect(text('t')).toBe('state,age,count\nUT,-Infinity,0\nUT,65,2\n')
})

test.each([
  ['{\n  "epsilon": 1,\n}', 'at line 3, column 1. Remove the comma'],
  ['{\n  "a": [1, 2,]\n}', 'at line 2, column 14. Remove the comma'],
  ['{\n  // ε\n}', 'at line 2, column 3. JSON has no comments'],
  ['{ "a": [0, Infinity] }', 'at line 1, column 12. Write an infinite edge in quotes'],
  ['{ "a": [-Infinity] }', 'at line 1, column 9. Write an infinite edge in quotes'],
  ['{ "a": true, "b": 1.5e3,\n "c": “x” }', 'at line 2, column 7. Names and text go in straight double quotes'],
  ['{ "a": "lists\\keys.txt" }', 'at line 1, column 8. Write a backslash twice'],
  ['{ "a": { "b": 1 }', 'at its end'],
  ['{ "a": { "a": "}", "b": [{ "b": 1 }] },\n "\\u0061": 2 }', 'a second time, at line 2, column 2'],
  ['', 'is not a plan'],
  ['[]', 'is not a plan'],
])('the fault in %j is placed', async (plan, message) => {
  expect(await failure(2, project(plan).args)).toContain(message)
})

test.each([EVENTS, '{"user":"Adams"}\n{"user":"Adams"}\n'])('data given as the plan is not quoted', async (data) => {
  expect(await failure(2, project(data).args)).not.toContain('Adams')
})

test.each([
  [{ budget: 2 }, 'budget cannot be set in a file. Give --ledger'],
  [{ entropy: 1 }, 'entropy cannot be set in a file'],
  [{ epsilom: 1 }, 'The plan has no option "epsilom". Did you mean "epsilon"?'],
  [{ tables: { states: { by: ['stat'] } } }, 'tables.states.by[0] is'],
  [{ tables: { '../up': { by: [] } } }, 'tables cannot have one named "../up"'],
  [
    { tables: { t: { by: [], measures: { m: { kind: 'mean', column: 'x', lower: 0 } } } } },
    'tables.t.measures.m.upper',
  ],
  [{ dimensions: { a: { edges: [0, null] } } }, 'dimensions.a.edges[1] must be a number, "Infinity" or "-Infinity"'],
  [{ dimensions: { a: ['x', ' '] } }, 'dimensions.a[1] is empty'],
  [{ dimensions: { a: { file: 3 } } }, 'dimensions.a.file must be a path'],
  [{ dimensions: { a: { file: 'k', count: 3 } } }, 'dimensions.a has no option "count"'],
  [{ dimensions: { a: { tuples: { file: 'k' } } } }, 'dimensions.a.columns must be a list of names'],
  [{ dimensions: { a: { columns: ['x'], file: 'k' } } }, 'dimensions.a takes its file of tuples as "tuples"'],
  [{ dimensions: { state: { file: 'events.csv' } } }, 'dimensions.state.file names the input'],
])('%j is refused by its path', async (change, message) => {
  expect(await failure(2, project({ ...PLAN, ...change }).args)).toContain(`plan.json: ${message}`)
})

test('a file of keys that is absent is named by its path', async () => {
  const { args } = project({ ...PLAN, dimensions: { state: { file: 'absent.txt' } } })
  expect(await failure(1, args)).toMatch(/dimensions\.state\.file: Cannot read .*absent\.txt/)
})

test('the plan and the data cannot share standard input', async () => {
  expect(await failure(2, 'tabulate -', { input: pretty })).toContain('cannot both')
})

test('--epsilon is pointed to the plan, and is never taken for a slip for --version', async () => {
  expect(await failure(2, [...project().args, '--epsilon 1'])).toContain('Set "epsilon" in the plan')
  expect(await failure(2, 'ledger spent --epsilon 1')).toBe("error: unknown option '--epsilon'\n")
  expect(await failure(2, '--verison')).toContain('Did you mean --version?')
})

test('a plan that is not UTF-8 is to be saved anew, since --encoding is for the data', async () => {
  const western = Buffer.from(JSON.stringify({ $schema: 'é', ...PLAN }), 'latin1')
  const plain = await failure(1, project(western).args)
  const refused = await failure(1, project(Buffer.concat([Buffer.from('\ufeff'), western])).args)
  for (const message of [plain, refused]) {
    expect(message).toContain('Save it as UTF-8.')
    expect(message).not.toContain('--encoding')
  }
})
