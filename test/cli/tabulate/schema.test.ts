import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import Ajv from 'ajv'
import { expect, test } from 'vitest'
import { LaplaceError } from '../../../src/base/errors.js'
import { startSession } from '../../../src/cli/session.js'
import { PLAN_FILE_OPTIONS, readPlanFile } from '../../../src/cli/tabulate/plan-file.js'
import { TIME_PARTS } from '../../../src/tables/keys/time/dimension.js'
import { MEASURE_KINDS } from '../../../src/tables/measures/kinds.js'
import { planReport } from '../../../src/tables/plan/report-plan.js'
import { scratch } from '../command.js'

const schema = createRequire(import.meta.url)('laplace-dp/plan.schema.json')
const { definitions } = schema
const validate = new Ajv({ strictTypes: false }).compile(schema)

/** Makes a function that reads and checks a plan as the command does, and gives its error, or '' if it has none. */
function explainer() {
  const { file } = scratch()
  file('keys.csv', 'k,a,b\n1,x,y\n')
  return async (plan) => {
    const path = file('plan.json', JSON.stringify(plan))
    try {
      planReport((await readPlanFile(path, () => false, startSession({ stderr: {} }))).options)
      return ''
    } catch (error) {
      if (!(error instanceof LaplaceError)) throw error
      return error.message
    }
  }
}

const base = { epsilon: 1, rowIsUnit: true, tables: { t: { by: [] } } }
const capped = { ...base, rowIsUnit: undefined, unit: 'u', maxCells: 2, maxPerCell: 2 }
const withTable = (t) => ({ ...capped, dimensions: { k: [1] }, tables: { t } })
const withMeasure = (m) => withTable({ by: [], measures: { m } })
const withDimension = (k) => ({ ...base, dimensions: { k } })
const bounds = { column: 'x', lower: 0, upper: 10 }

const namesOf = (...objects) => [...new Set(objects.flatMap(({ properties }) => Object.keys(properties)))].sort()

test('the schema, which comes from the types, has the names that the code takes', () => {
  expect(namesOf(schema)).toEqual([...PLAN_FILE_OPTIONS].sort())
  expect(definitions.TimeKeys.properties.time.enum).toEqual(TIME_PARTS)
  for (const [kind, { options }] of Object.entries(MEASURE_KINDS)) {
    const forms = definitions.TableMeasure.anyOf.filter(({ properties }) =>
      (properties.kind.enum ?? [properties.kind.const]).includes(kind),
    )
    expect(namesOf(...forms)).toEqual([...options, 'kind', 'weight'].sort())
  }
  expect(validate(JSON.parse(readFileSync('examples/report/plan.json', 'utf8')))).toBe(true)
})

const VALID = [
  { ...base, $schema: 's', delta: 0, missing: 'skip', backend: 'js' },
  { ...capped, maxCells: undefined, maxPerCell: undefined, maxContributions: 3, rowIsUnit: false },
  { ...base, rowIsUnit: undefined, counted: { column: 'n', sensitivity: 2 } },
  { ...base, delta: 1e-6, dimensions: { k: 'unknown' }, tables: { 'Städte 2.x': { by: ['k'] } } },
  { ...base, outside: 'skip', consistent: true },
  withTable({ by: ['k'], measures: { n: { kind: 'cumulative', along: 'k' } } }),
  withTable({ by: ['k'], hideBelow: 5, measures: { n: { kind: 'count', weight: 2 } } }),
  ...[
    ['a', 2.5, true],
    { file: 'keys.csv' },
    { file: 'keys.csv', column: 'a', other: 'Other' },
    { keys: ['a'], column: 'c', other: 'Other' },
    { keys: 'unknown', column: 'c' },
    { count: 24 },
    { edges: ['-Infinity', 5, 'Infinity'] },
    { columns: ['a', 'b'], tuples: [['x', 1]] },
    { columns: ['a', 'b'], tuples: { file: 'keys.csv' } },
    { column: 'at', time: 'day', from: '2026-12-01', to: '2027-01-01', zone: 'Europe/Berlin' },
    { time: 'month', from: '2026-01', to: '2027-01' },
    { time: 'hour' },
    { time: 'weekday', from: '2026-12-01', to: '2027-01-01' },
  ].map(withDimension),
  ...[
    { kind: 'sum', ...bounds },
    { kind: 'sum', ...bounds, clip: 'cellTotal' },
    { kind: 'sum', column: 'x', maxTotal: 5 },
    { kind: 'distinct' },
    { kind: 'mean', ...bounds },
    { kind: 'variance', ...bounds },
    { kind: 'quantile', ...bounds, at: 0.5, step: 0.5 },
  ].map(withMeasure),
].map((plan) => JSON.parse(JSON.stringify(plan)))

const VALUES = [undefined, null, true, false, -1, 0, 1, 1.5, 1e16, '', 'z', [], ['z'], {}]

/** The data with one field or item changed, removed or added, in every way. */
function* changesOf(data) {
  if (typeof data !== 'object') return
  if (!Array.isArray(data)) yield { ...data, extra: 1 }
  for (const [name, value] of Object.entries(data)) {
    for (const other of [...VALUES, ...changesOf(value)]) {
      yield Array.isArray(data) ? data.with(Number(name), other ?? null) : { ...data, [name]: other }
    }
  }
}

/** Faults that lie between two values, or outside the plan, which a schema cannot see. */
const BEYOND_A_SCHEMA = new RegExp(
  [
    'which is no dimension',
    'Cannot read',
    'There is no column',
    'which is above',
    'leaves nothing',
    'increasing order',
    'one a column',
    'name of a time zone.* but it is the string',
    'more than the distance',
    'but the limit is',
    'one of its keys',
    'along must name',
    'unit needs a cap',
    'maxPerCell must be .* but it is (missing|undefined)',
    'needs unit and maxCells',
    'delta must be .* but it is (missing|undefined|0)\\.',
    '[Ss]cale',
  ].join('|'),
)

test('the schema and the command agree on valid plans, and on every small change to them', async () => {
  const explain = explainer()
  for (const plan of VALID) expect([validate(plan), await explain(plan)], JSON.stringify(plan)).toEqual([true, ''])
  const verdicts = { valid: 0, invalid: 0, beyond: 0 }
  const disagreements = []
  const seen = new Set()
  for (const plan of VALID) {
    for (const [name, value] of Object.entries(plan)) {
      // Plans share most of their settings, and each is changed in the first that has it.
      if (seen.has(name + JSON.stringify(value))) continue
      seen.add(name + JSON.stringify(value))
      for (const change of changesOf({ [name]: value })) {
        const text = JSON.stringify({ ...plan, ...change })
        const [isValid, error] = [validate(JSON.parse(text)), await explain(JSON.parse(text))]
        if (isValid === !error) verdicts[isValid ? 'valid' : 'invalid']++
        else if (isValid && BEYOND_A_SCHEMA.test(error)) verdicts.beyond++
        else disagreements.push([text, error])
      }
    }
  }
  expect(disagreements).toEqual([])
  expect(verdicts.valid).toBeGreaterThan(150)
  expect(verdicts.invalid).toBeGreaterThan(1000)
  expect(verdicts.beyond).toBeLessThan(150)
})

test.each([
  ...['a/b', '..', 'con', 'NUL.x', ' a', 'a.', 'x'.repeat(61)].map((name) => ({
    ...base,
    tables: { [name]: { by: [] } },
  })),
  withTable({ by: [], measures: { 7: { kind: 'count' } } }),
  withTable({ by: ['k', 'k'] }),
  withDimension(['a', 'a']),
  withDimension({ count: 2, edges: [0, 1] }),
  withMeasure({ kind: 'sum', ...bounds, maxTotal: 1 }),
  withMeasure({ kind: 'sum', column: 'x', maxTotal: 1, clip: 'cellTotal' }),
  { ...base, dimensions: { 2020: [1] } },
  { ...base, unit: 'u', maxContributions: 1 },
  { ...base, maxContributions: 1 },
  { ...capped, maxContributions: 1 },
  { ...base, budget: 1 },
])('both refuse %j', async (plan) => {
  expect(validate(JSON.parse(JSON.stringify(plan)))).toBe(false)
  expect(await explainer()(plan)).not.toBe('')
})
