// What the two choosers have in common.
import { inspect } from 'node:util'
import { tableFromArrays } from 'apache-arrow'
import { describe, expect, test } from 'vitest'
import { chooseBounds, chooseCap, histogram, privacyBudget, tabulate } from '../../../src/index.js'
import { insecureSeededEntropy } from '../../../src/testing.js'
import { laplaceError } from '../../helpers/errors.js'

const user = ['ann', 'bo', 'ann', 'bo', 'ann', 'cy']
const amount = [3, 5, 3, 6, 3, 7]
const rows = user.map((name, row) => ({ user: name, amount: amount[row] }))

describe.for([
  {
    name: 'chooseCap',
    make: (more?) => chooseCap({ epsilon: 1e6, unit: 'user', atMost: 99, cells: 1, releaseEpsilon: 2, ...more }),
    expected: { maxContributions: 3 },
  },
  {
    name: 'chooseBounds',
    make: (more?) => chooseBounds({ epsilon: 1e6, column: 'amount', unit: 'user', maxContributions: 9, ...more }),
    expected: { lower: 2, upper: 8 },
  },
])('$name', ({ make, expected }) => {
  test('reads rows, columns and Arrow, in any batches, on either back end', () => {
    const ids = [1, 2, 1, 2, 1, 3]
    for (const batches of [
      [rows],
      [rows.slice(0, 3), [], rows.slice(3)],
      [{ user, amount }],
      [{ user: BigInt64Array.from(ids, BigInt), amount: Float32Array.from(amount) }],
      [{ user: [1, 2n, '1', '2', 1n, 3], amount: amount.map(BigInt) }],
      [{ user: ids.map((id) => Uint8Array.of(id)), amount }],
      [tableFromArrays({ user, amount })],
    ]) {
      for (const backend of ['wasm', 'js']) {
        expect(batches.reduce((chooser, batch) => chooser.add(batch), make({ backend })).release()).toEqual(expected)
      }
    }
  })

  test('takes in nothing of a batch with a missing unit, unless such rows are skipped', () => {
    const nobody = Array.from({ length: 9 }, () => ({ user: null, amount: 1000 }))
    const chooser = make().add(rows)
    const refused = [{ user: 'ann', amount: 1000 }, { user: 'di', amount: 1000 }, ...nobody]
    expect(() => chooser.add(refused)).toThrow(laplaceError('INVALID_VALUE', /^user\[2\] is missing.*'skip'/))
    expect(() => chooser.add([{ usr: 1, amount: 1 }])).toThrow(laplaceError('MISSING_COLUMN', '"user"'))
    expect(chooser.release()).toEqual(expected)
    expect(make({ missing: 'skip' }).add(nobody).add(rows).release()).toEqual(expected)
  })

  test('is charged once, by release, and then keeps its answer', () => {
    const budget = privacyBudget({ epsilon: 0.015 })
    const [chooser, late] = [0, 1].map(() => make({ epsilon: 0.01, budget }).add(rows))
    expect(budget.epsilonSpent).toBe(0)
    const choice = chooser.release()
    expect(chooser.release()).toBe(choice)
    expect(budget.epsilonSpent).toBeCloseTo(0.01, 12)
    expect(() => chooser.add(rows)).toThrow(laplaceError('ALREADY_RELEASED'))
    for (const _ of [1, 2]) expect(() => late.release()).toThrow(laplaceError('BUDGET_EXCEEDED'))
  })

  test('a broken entropy source costs nothing', () => {
    const budget = privacyBudget({ epsilon: 1e6 })
    const seeded = insecureSeededEntropy(1)
    let isBroken = true
    const entropy = (bytes) => (isBroken ? expect.unreachable() : seeded(bytes))
    const chooser = make({ budget, entropy })
    expect(() => chooser.release()).toThrow(laplaceError('ENTROPY_FAILED'))
    expect(budget.epsilonSpent).toBe(0)
    isBroken = false
    expect(chooser.add(rows).release()).toEqual(expected)
  })

  test('shows nothing but the choice', () => {
    const chooser = make().add(rows)
    expect(Reflect.ownKeys(chooser)).toEqual(['add', 'addAll', 'release', Symbol.for('laplace-dp.fill')])
    expect(Object.getPrototypeOf(chooser)).toBe(Object.prototype)
    expect(inspect(chooser.release(), { showHidden: true })).toBe(inspect(expected))
    expect(Object.isFrozen(chooser.release())).toBe(true)
  })

  test.for([
    [{ epsilon: 0 }, 'INVALID_OPTION', 'epsilon must be'],
    [{ epsilon: 1e-15 }, 'SCALE_OUT_OF_RANGE', 'scale'],
    [{ unit: 7 }, 'INVALID_OPTION', 'unit must be'],
    [{ missing: 'drop' }, 'INVALID_OPTION', 'missing must be'],
    [{ backend: 'gpu' }, 'INVALID_OPTION', 'backend must be'],
    [{ budget: {} }, 'INVALID_OPTION', 'budget must be'],
    [{ epsilom: 1 }, 'UNKNOWN_OPTION', 'Did you mean "epsilon"?'],
    [{ delta: 1e-6 }, 'UNKNOWN_OPTION', '"delta"'],
  ])('refuses %o before any data', ([options, code, message]) => {
    expect(() => make(options)).toThrow(laplaceError(code, message))
  })
})

test('the error for a missing cap or bound names its chooser', () => {
  const base = { epsilon: 1, by: {}, rowIsUnit: true }
  expect(() => histogram({ epsilon: 1, by: {}, unit: 'user' })).toThrow(laplaceError('INVALID_OPTION', 'chooseCap'))
  const column = 'amount'
  for (const measure of [{ sum: { column } }, { sum: { column, lower: 0 } }, { mean: { column, upper: 1 } }]) {
    expect(() => histogram({ ...base, ...measure })).toThrow(laplaceError('INVALID_OPTION', 'chooseBounds'))
  }
  for (const kind of ['sum', 'mean', 'variance']) {
    const tables = { all: { by: [], measures: { it: { kind, column } } } }
    expect(() => tabulate({ epsilon: 1, rowIsUnit: true, tables })).toThrow(/chooseBounds/)
  }
})
