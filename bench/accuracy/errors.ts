// The error of each way to release, beside that of the plain way, at ε = 1.
import { type ChosenBounds, chooseBounds, histogram, type TableMeasure, tabulate } from 'laplace-dp'
import type { People } from './people.js'

export interface Errors {
  readonly plain: number
  readonly ours: number
}

const ROW = { epsilon: 1, rowIsUnit: true }
const average = (numbers: readonly number[]): number => numbers.reduce((a, b) => a + b) / numbers.length
const rootMeanSquare = (numbers: readonly number[]): number => Math.sqrt(average(numbers.map((one) => one * one)))
const repeat = <Item>(runs: number, run: (at: number) => Item): Item[] =>
  Array.from({ length: runs }, (_, at) => run(at))

/** A thousand values, evenly spaced through the list from an offset. */
export function thousandOf(values: readonly number[], offset: number): number[] {
  const step = Math.floor(values.length / 1000)
  return repeat(1000, (at) => values[at * step + (offset % step)])
}

/** The plain way adds up noisy counts. */
export function distributionErrors({ incomes }: People): Errors {
  const bin = Int32Array.from(incomes, (income) => Math.min(Math.max(Math.floor(income / 50), 0), 4095))
  const dimensions = { bin: { count: 4096 } }
  const addedUp = (epsilon: number): number[] => {
    let total = 0
    return Array.from(
      histogram({ ...ROW, epsilon, by: dimensions })
        .add({ bin })
        .release().values,
      (count) => {
        total += count
        return total
      },
    )
  }
  const tables = { bins: { by: ['bin'], measures: { upTo: { kind: 'cumulative', along: 'bin' } } } } as const
  const fitted = (): number[] => [
    ...tabulate({ ...ROW, dimensions, tables })
      .add({ bin })
      .release().tables.bins.measures.upTo.values,
  ]
  const truth = addedUp(1e9)
  const errorOf = (release: () => number[]): number =>
    rootMeanSquare(repeat(300, () => rootMeanSquare(release().map((value, at) => value - truth[at]))))
  return { plain: errorOf(() => addedUp(1)), ours: errorOf(fitted) }
}

/** The plain way releases each quantile by itself, at an equal share of ε. */
export function rankErrors({ incomes }: People, parts: number): Errors {
  const ats = repeat(parts - 1, (at) => (at + 1) / parts)
  const step = 200
  const release = (x: readonly number[], some: readonly number[]): number[] => {
    const asked = some.map((at): [string, TableMeasure] => [
      `at ${at}`,
      { kind: 'quantile', column: 'x', lower: 0, upper: 200_000, step, at },
    ])
    const tables = { all: { by: [], measures: Object.fromEntries(asked) } }
    const result = tabulate({ ...ROW, epsilon: some.length / ats.length, tables })
      .add({ x })
      .release()
    return Object.values(result.tables.all.measures).map(({ values }) => values[0])
  }
  const errorOf = (method: (x: readonly number[]) => number[]): number =>
    average(
      repeat(Math.ceil(4000 / parts), (run) => {
        const x = thousandOf(incomes, run).map((income) =>
          Math.min(Math.max(Math.round(income / step) * step, 0), 200_000),
        )
        const distanceOf = (value: number, at: number): number => {
          const target = ats[at] * x.length
          return Math.max(
            0,
            x.filter((one) => one < value).length - target,
            target - x.filter((one) => one <= value).length,
          )
        }
        return average(method(x).map(distanceOf))
      }),
    )
  return { plain: errorOf((x) => ats.flatMap((at) => release(x, [at]))), ours: errorOf((x) => release(x, ats)) }
}

/** The plain way gives each table an equal share of ε. */
export function tableErrors({ keys }: People): Errors {
  const names = Object.keys(keys)
  const dimensions = Object.fromEntries(
    names.map((name) => [name, { count: keys[name].reduce((a, b) => Math.max(a, b)) + 1 }]),
  )
  const bys = [[], ...names.flatMap((name, at) => [[name], ...names.slice(at + 1).map((other) => [name, other])])]
  const tables = Object.fromEntries(bys.map((by) => [['all', ...by].join('-'), { by }]))
  const release = (epsilon: number, consistent: boolean): number[][] => {
    const result = tabulate({ ...ROW, epsilon, dimensions, tables, outside: 'skip', consistent })
      .add(keys)
      .release()
    return Object.values(result.tables).map(({ measures }) => [...measures.count.values])
  }
  const truth = release(1e9, false)
  const errorOf = (consistent: boolean): number =>
    rootMeanSquare(
      repeat(150, () => release(1, consistent)).flatMap((released) =>
        released.map((values, table) => rootMeanSquare(values.map((value, cell) => value - truth[table][cell]))),
      ),
    )
  return { plain: errorOf(false), ours: errorOf(true) }
}

/** From 0 outward, as `chooseBounds` has them: the bin of 0, and those between powers of two. */
const POWERS = [0, ...repeat(81, (at) => 2 ** (at - 30))]

/** Bounds that stop at the last bin whose noisy count no empty bin would reach, but for one chance in a million. */
function lastFullBins(x: readonly number[], epsilon: number): ChosenBounds | undefined {
  const bin = x.map((value) => 81 + Math.sign(value) * POWERS.findIndex((power) => Math.abs(value) <= power))
  const hideBelow = Math.ceil(Math.log(163e6 / (1 + Math.exp(-epsilon))) / epsilon)
  const full = Array.from(
    histogram({ ...ROW, epsilon, by: { bin: { count: 163 } }, hideBelow })
      .add({ bin })
      .release()
      .rows(),
    (row) => row.bin - 81,
  )
  if (full.length === 0) return undefined
  const [first, last] = [full[0], full[full.length - 1]]
  const [lower, upper] = [first > 0 ? POWERS[first - 1] : -POWERS[-first], last < 0 ? -POWERS[-last - 1] : POWERS[last]]
  return { lower, upper: lower === upper ? 1 : upper }
}

/** Bounds at ε = 0.25, and then a mean at 0.75. Runs in which no bounds are found are left out. */
export function boundsErrors(values: readonly number[]): Errors {
  const errorOf = (choose: (x: readonly number[]) => ChosenBounds | undefined): number =>
    rootMeanSquare(
      repeat(1500, (run) => {
        const x = thousandOf(values, run)
        const bounds = choose(x)
        const mean = bounds && histogram({ ...ROW, epsilon: 0.75, by: {}, mean: { column: 'x', ...bounds } })
        return mean ? [mean.add({ x }).release().values[0] - average(x)] : []
      }).flat(),
    )
  return {
    plain: errorOf((x) => lastFullBins(x, 0.25)),
    ours: errorOf((x) =>
      chooseBounds({ ...ROW, epsilon: 0.25, column: 'x' })
        .add({ x })
        .release(),
    ),
  }
}
